// The weights with which the parts' scores are added: those of least out-of-fold loss, none of them negative.

import { choleskyFactor, choleskySubstitute, zeros } from '../../engine/dense.js';
import { dot, sum } from '../../linalg/matrix.js';
import type { Labelled, Loss } from '../../tasks/loss.js';
import type { Objective } from '../quasi-newton.js';
import { minimise } from '../quasi-newton.js';

/** The weights are pulled toward their priors as strongly as this many rows would, so that a small table gets a plain average. */
const PRIOR_ROWS = 5;
/** A part with less weight than this is dropped, which makes the model smaller and faster. */
const LEAST_WEIGHT = 0.04;

export interface Mix {
  readonly weights: readonly number[];
  /** Added to each output. */
  readonly intercepts: Float64Array;
}

export function mixScores(parts: readonly Float64Array[], { weights, intercepts }: Mix): Float64Array {
  const mixed = new Float64Array(parts[0].length);
  for (let at = 0; at < mixed.length; )
    for (let k = 0; k < intercepts.length; k++) mixed[at++] = intercepts[k];
  parts.forEach((scores, j) => {
    for (let at = 0; at < mixed.length; at++) mixed[at] += weights[j] * scores[at];
  });
  return mixed;
}

/** The weighted sum of the rows' losses. It replaces the scores with their gradients. */
export function totalLoss(loss: Loss, rows: Labelled, scores: Float64Array, hessians?: Float64Array): number {
  let total = 0;
  for (let row = 0; row < rows.count; row++)
    total += rows.weights[row] * loss.differentiate(rows.targets, row, scores, row * loss.outputs, hessians);
  return total;
}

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
  const { outputs } = loss;
  const hessians = new Float64Array(parts[0].length);
  const weighted = parts.map((scores) =>
    scores.map((score, at) => score * rows.weights[Math.floor(at / outputs)]),
  );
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
        const curved = scores.map((score, at) => score * hessians[at]);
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
  const centred = parts.map((scores) => scores.map((score, at) => score - constant[at % constant.length]));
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
