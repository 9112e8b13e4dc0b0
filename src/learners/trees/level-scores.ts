// Features that put a category's levels in order of their effect on the target, so that one split can part many levels.
import { numberBin } from '../../engine/trees/ensemble.js';
import { type BinnedColumn, cutPoints, type Feature, thresholds } from './bins.js';

/** Each model scores the levels for at most this many outputs. */
export const SCORED_OUTPUTS = 2;
/** A level's score is shrunk as if it had this many more rows with no effect. */
const PRIOR_ROWS = 5;
const LARGE_LEVEL_ROWS = 100;
const BINS = 64;
/** Cut points are chosen on this many rows. */
const SAMPLE_ROWS = 1000;

/** With three common levels or fewer, setting one level apart already gives every split. */
export const hasLevelScores = (column: BinnedColumn): column is Required<BinnedColumn> =>
  column.feature.categorical && column.feature.bins > 4;

/** One output's gradients and Hessian weights, for training rows in random order. */
interface Derivatives {
  readonly gradients: Float32Array;
  readonly hessians: Float32Array;
}

/**
 * A level's score is a Newton step on its rows, shrunk toward 0. A training row gets the score from the rows before
 * it, so that its own target cannot leak into it; that bin is written to `bins`. The table has the scores from all rows.
 */
export function levelScoreFeature(
  { feature, codes, groups }: Required<BinnedColumn>,
  training: Int32Array,
  { gradients, hessians }: Derivatives,
  bins: Uint8Array,
): Feature {
  const count = training.length;
  let prior = Number.MIN_VALUE;
  for (let i = 0; i < count; i++) prior += (PRIOR_ROWS * hessians[i]) / count;
  const gradientSums = new Float64Array(groups.length + 1);
  const hessianSums = new Float64Array(groups.length + 1).fill(prior);
  const counts = new Int32Array(groups.length + 1);
  const scores = new Float64Array(count);
  for (let i = 0; i < count; i++) {
    const group = groups[codes[training[i]]];
    scores[i] = gradientSums[group] / hessianSums[group];
    counts[group]++;
    gradientSums[group] += gradients[i];
    hessianSums[group] += hessians[i];
  }
  // A single row has little effect on the score of a large level, whose rows are better kept together.
  for (let i = 0; i < count; i++) {
    const group = groups[codes[training[i]]];
    if (counts[group] >= LARGE_LEVEL_ROWS) scores[i] = gradientSums[group] / hessianSums[group];
  }
  const sample = new Float64Array(Math.min(count, SAMPLE_ROWS)).map(
    (_, i, { length }) => scores[Math.floor((i * count) / length)],
  );
  const cuts = cutPoints(sample.sort(), BINS, 1);
  const binOf = (score: number): number => numberBin(score, cuts, 0, cuts.length);
  for (let i = 0; i < count; i++) bins[i] = binOf(scores[i]);
  return {
    ...feature,
    table: Float64Array.from(groups, (group) => binOf(gradientSums[group] / hessianSums[group])),
    bins: cuts.length + 2,
    runs: [thresholds(1, cuts.length + 1)],
  };
}
