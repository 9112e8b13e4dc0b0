// The effect of each level of a large category on the outcome: one Newton step from the constant scores, shrunk toward 0.

import { mix } from '../../core/random.js';
import { LEAST_ROWS } from '../../data/column-survey.js';
import type { Rows } from '../../data/rows.js';
import type { CategoryInput } from '../../data/schema.js';
import { dot, sum } from '../../linalg/matrix.js';
import type { Dataset } from '../../tasks/dataset.js';
import { trainingOf } from '../../tasks/index.js';
import type { Run } from '../contract.js';

const FOLDS = 5;
/** A category is summed for as many outputs as keep its levels × outputs below this, and at least for one. */
const MAX_CELLS = 1_000_000;
/** An effect is kept if the levels differ by this many standard errors more than chance would make them. */
const LEAST_EVIDENCE = 2;
/** An effect is shrunk as if its level had some more rows with none. The data chooses how many, within these bounds. */
const PRIOR_ROWS = { least: 1, most: 1000 };
/** A level whose groups lie in fewer folds than this may be one person's. */
const LEAST_GROUP_FOLDS = 3;

/** A row's fold depends only on its group or, without groups, on its position in the table. */
export const effectFold = (seed: number, group: number): number => mix(seed + 2, group) % FOLDS;

/** The effects on one output. Index 0 is for unseen and rare levels, and level i is at i + 1. */
export interface Effect {
  readonly output: number;
  /** From all the rows. */
  readonly table: Float64Array;
  /** From the rows outside one fold. */
  without(fold: number, index: number): number;
}

export interface LevelEffects {
  /** The rows of each level, indexed as a table is. A level that may be one person's has 0. */
  readonly counts: Float64Array;
  /** The clearest come first. */
  readonly effects: readonly Effect[];
}

/** For some rows, each output's gradient and Hessian weight at the constant scores, row by row and unweighted. */
type Derivatives = (rows: Rows) => [gradients: Float64Array, hessians: Float64Array];

function derivativesOf({ outcome, followUp, sample, targetRanges, classWeights }: Dataset): Derivatives {
  if (followUp) {
    // Follow-up has no loss until its baseline is fitted, so this is the loss of a constant hazard.
    const { entry, weights } = followUp;
    const time = followUp.time.map((end, row) => end - (entry?.[row] ?? 0));
    const events = followUp.event.map((cause) => +(cause === 1));
    const rate = dot(events, weights) / dot(time, weights);
    return ({ targets }) => [
      targets.map((row) => rate * time[row] - events[row]),
      targets.map((row) => rate * time[row]),
    ];
  }
  const { loss, encode } = trainingOf(outcome).fittingScale(sample, targetRanges);
  const constant = loss.constantScores(encode(sample), classWeights);
  return (rows) => {
    const { targets } = encode(rows);
    const gradients = new Float64Array(rows.count * loss.outputs);
    const hessians = gradients.slice();
    for (let row = 0; row < rows.count; row++) {
      gradients.set(constant, row * loss.outputs);
      loss.differentiate(targets, row, gradients, row * loss.outputs, hessians);
    }
    return [gradients, hessians];
  };
}

/** One output's weighted sums, for each level and fold. */
interface Sums {
  readonly output: number;
  readonly gradients: Float64Array;
  readonly hessians: Float64Array;
}

/**
 * Shrinks the effects by the ratio of the noise within levels to the variance between them. Both are estimated from
 * how far a level's folds agree, so the rows of one group, which share a fold, do not count as agreeing.
 */
function shrink({ output, gradients, hessians }: Sums, counts: Float64Array): Effect & { evidence: number } {
  const [gradient, hessian] = [counts.map(() => 0), counts.map(() => 0)];
  let [within, degrees, agreement, overlap, pairs] = [0, 0, 0, 0, 0];
  for (let index = 0; index < counts.length; index++) {
    if (counts[index] === 0) continue;
    let [gradientPairs, hessianPairs] = [0, 0];
    for (let at = index * FOLDS; at < (index + 1) * FOLDS; at++) {
      if (!(hessians[at] > 0)) continue;
      gradientPairs += gradient[index] * gradients[at];
      hessianPairs += hessian[index] * hessians[at];
      gradient[index] += gradients[at];
      hessian[index] += hessians[at];
      within += gradients[at] ** 2 / hessians[at];
      degrees++;
    }
    if (hessian[index] === 0) continue;
    within -= gradient[index] ** 2 / hessian[index];
    degrees--;
    agreement += gradientPairs / hessian[index];
    overlap += hessianPairs / hessian[index];
    pairs += hessianPairs / hessian[index] ** 2;
  }
  const noise = Math.max(0, within / degrees);
  const rowHessian = sum(hessian) / sum(counts);
  const priorRows = noise / (agreement / overlap) / rowHessian;
  const prior = rowHessian * Math.min(PRIOR_ROWS.most, Math.max(PRIOR_ROWS.least, priorRows));
  return {
    output,
    evidence: agreement / (noise * Math.sqrt(pairs)),
    table: gradient.map((total, index) => Math.fround(-total / (hessian[index] + prior))),
    without(fold, index) {
      // Taking the fold's own sum from the total would leave a trace of it in the rounding, which trees can find.
      let [others, weight] = [0, prior];
      for (let at = index * FOLDS, k = 0; k < FOLDS && counts[index] > 0; at++, k++) {
        if (k === fold) continue;
        others += gradients[at];
        weight += hessians[at];
      }
      return Math.fround(-others / weight);
    },
  };
}

/** One pass over the rows, for the categories at `columns`. */
export async function levelEffects(
  data: Dataset,
  columns: readonly number[],
  run: Run,
): Promise<LevelEffects[]> {
  const derivatives = derivativesOf(data);
  const [, hessians] = derivatives(data.sample);
  const outputs = hessians.length / data.sample.count;
  const byWeight = Array.from({ length: outputs }, (_, k) => k).sort((a, b) => hessians[b] - hessians[a]);
  const tallies = columns.map((column) => {
    const size = (data.inputs[column] as CategoryInput).levels.length + 1;
    const chosen = byWeight.slice(0, Math.max(1, MAX_CELLS / size));
    const sums = chosen.map((output) => ({
      output,
      gradients: new Float64Array(size * FOLDS),
      hessians: new Float64Array(size * FOLDS),
    }));
    return { column, sums, counts: new Float64Array(size), folds: new Uint8Array(size) };
  });

  let seen = 0;
  for await (const rows of data.blocks()) {
    const [gradients, hessians] = derivatives(rows);
    for (let row = 0; row < rows.count; row++) {
      const fold = effectFold(run.seed, rows.groups[row]);
      const weight = rows.weights[row];
      for (const { column, sums, counts, folds } of tallies) {
        const index = rows.values[row * data.inputs.length + column] + 1;
        if (Number.isNaN(index)) continue;
        counts[index]++;
        folds[index] |= 1 << fold;
        for (const own of sums) {
          const at = row * outputs + own.output;
          own.gradients[index * FOLDS + fold] += weight * gradients[at];
          own.hessians[index * FOLDS + fold] += weight * hessians[at];
        }
      }
    }
    seen += rows.count;
    await run.report('reading', seen, data.rows);
  }

  const bitCount = (bits: number): number => (bits === 0 ? 0 : (bits & 1) + bitCount(bits >> 1));
  return tallies.map(({ sums, counts: all, folds }) => {
    const counts = all.map((rows, index) =>
      rows >= LEAST_ROWS && (data.groups === undefined || bitCount(folds[index]) >= LEAST_GROUP_FOLDS)
        ? rows
        : 0,
    );
    const effects = sums
      .map((own) => shrink(own, counts))
      .filter(({ evidence }) => evidence >= LEAST_EVIDENCE);
    return { counts, effects: effects.sort((a, b) => b.evidence - a.evidence) };
  });
}
