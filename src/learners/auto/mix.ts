// The weights with which the parts' scores are added: those of least out-of-fold loss, none of them negative.

import { choleskyFactor, choleskySubstitute, zeros } from '../../engine/dense.js';
import { dot, sum } from '../../linalg/matrix.js';
import type { Labelled, Loss } from '../../tasks/loss.js';
import type { Objective } from '../quasi-newton.js';
import { addScaled, minimise } from '../quasi-newton.js';

/** The weights are pulled toward their priors as strongly as this many rows would, so that a small table gets a plain average. */
const PRIOR_ROWS = 5;
/** A part with less weight than this is dropped, which makes the model smaller and faster. */
const LEAST_WEIGHT = 0.04;

export interface Mix {
  readonly weights: readonly number[];
  /** Added to each output. */
  readonly intercepts: Float64Array;
}

/** Repeats one row's values until there are `length` of them. */
function repeatRow(row: Float64Array, length: number): Float64Array {
  const all = new Float64Array(length);
  all.set(row.subarray(0, length));
  for (let filled = row.length; filled < length; filled *= 2) all.copyWithin(filled, 0, filled);
  return all;
}

/** Multiplies each row's values by the row's factor. */
function scaleRows(values: Float64Array, factors: Float64Array): Float64Array {
  const width = values.length / factors.length;
  const scaled = new Float64Array(values.length);
  for (let at = 0; at < values.length; at++) scaled[at] = values[at] * factors[(at / width) | 0];
  return scaled;
}

export const mixScores = (parts: readonly Float64Array[], { weights, intercepts }: Mix): Float64Array =>
  parts.reduce(
    (mixed, scores, j) => addScaled(mixed, weights[j], scores),
    repeatRow(intercepts, parts[0].length),
  );

function sumLosses(
  loss: Loss,
  targets: Float64Array,
  weights: Float64Array,
  scores: Float64Array,
  hessians?: Float64Array,
): number {
  let total = 0;
  for (let row = 0, step = scores.length / weights.length; row < weights.length; row++)
    total += weights[row] * loss.differentiate(targets, row, scores, row * step, hessians);
  return total;
}

/** The weighted sum of the rows' losses. It replaces the scores with their gradients. */
export const totalLoss = (
  loss: Loss,
  rows: Labelled,
  scores: Float64Array,
  hessians?: Float64Array,
): number => sumLosses(loss, rows.targets, rows.weights, scores, hessians);

/**
 * Fits a weight, which may be negative, for each part. The constant model's scores have been subtracted from each
 * part's.
 */
async function fitWeights(
  loss: Loss,
  rows: Labelled,
  parts: Float64Array[],
  constant: Float64Array,
  priors: number[],
  pause: () => Promise<void>,
): Promise<Float64Array> {
  const hessians = new Float64Array(parts[0].length);
  const weighted = parts.map((scores) => scaleRows(scores, rows.weights));
  const scoresAt = (weights: ArrayLike<number>): Float64Array =>
    mixScores(parts, { weights: Array.from(weights), intercepts: constant });
  // A loss in the target's units counts as a log likelihood once it is divided by its dispersion.
  const dispersion =
    loss.typicalHessian < 1 ? 1 : (2 * totalLoss(loss, rows, scoresAt(priors))) / hessians.length || 1;
  const pull = PRIOR_ROWS * dispersion;
  const objective: Objective = {
    async evaluate(weights) {
      await pause();
      const gradients = scoresAt(weights);
      const gaps = weights.map((weight, j) => weight - priors[j]);
      return {
        loss: totalLoss(loss, rows, gradients, hessians) + (pull * dot(gaps, gaps)) / 2,
        gradient: gaps.map((gap, j) => dot(gradients, weighted[j]) + pull * gap),
      };
    },
    async inverseHessian() {
      const hessian = zeros(parts.length, parts.length);
      weighted.forEach((scores, i) => {
        const curved = scaleRows(scores, hessians);
        for (let j = 0; j <= i; j++)
          hessian.data[i * parts.length + j] =
            dot(curved, parts[j]) * (i === j ? 1 + 1e-9 : 1) + (i === j ? pull : 0);
      });
      const factor = choleskyFactor(hessian);
      return (data) => choleskySubstitute(factor, { data, rows: data.length, cols: 1 }).data;
    },
  };
  return (
    await minimise(objective, Float64Array.from(priors), { tolerance: 1e-6, noise: 1e-12, maxIterations: 14 })
  ).theta;
}

/** `parts` has each part's out-of-fold scores of `rows`. If together they do no better than a constant, all weights are 0. */
export async function fitMix(
  loss: Loss,
  rows: Labelled,
  parts: readonly Float64Array[],
  priors: readonly number[],
  pause = async (): Promise<void> => {},
): Promise<Mix> {
  const constant = loss.constantScores(rows);
  const none = { weights: parts.map(() => 0), intercepts: constant };
  const constants = repeatRow(constant, parts[0].length);
  const centred = parts.map((scores) => addScaled(scores.slice(), -1, constants));
  // A column of ones. Its weight is an intercept, which corrects the mean prediction.
  const ones = new Float64Array(parts[0].length).fill(1);
  for (let used = [...parts.keys()]; used.length > 0; ) {
    // What a dropped part was expected to give goes to the others.
    const share = sum(used.map((j) => priors[j]));
    const own = used.map((j) => (share > 0 ? priors[j] / share : 1 / used.length));
    const [shift, ...found] = await fitWeights(
      loss,
      rows,
      [ones, ...used.map((j) => centred[j])],
      constant,
      [0, ...own],
      pause,
    );
    const least = Math.min(...found);
    if (least >= LEAST_WEIGHT) {
      await pause();
      const weights = parts.map((_, j) => found[used.indexOf(j)] ?? 0);
      const mix = { weights, intercepts: constant.map((score) => shift + score * (1 - sum(weights))) };
      const [mixed, flat] = [mix, none].map((one) => totalLoss(loss, rows, mixScores(parts, one)));
      return mixed < flat ? mix : none;
    }
    used = used.toSpliced(found.indexOf(least), 1);
  }
  return none;
}
