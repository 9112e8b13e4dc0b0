// Features that put a category's levels in order of their effect on the target, so that one split can part many levels.
import { numberBin } from '../../engine/trees/ensemble.js';
import { type BinnedColumn, cutPoints, type Feature, inBlocks, thresholds } from './bins.js';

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

/** The training rows, and one output's gradients and Hessian weights for them. */
interface Training {
  /** Their places among the column's rows. */
  readonly places: Int32Array;
  /** A random order in which to visit them. */
  readonly order: Int32Array;
  readonly gradients: Float32Array;
  readonly hessians: Float32Array;
}

/**
 * A level's score is the mean gradient of its rows for each unit of Hessian weight, shrunk toward 0. A training row gets
 * the score from the rows before it, so that its own target cannot leak into it; that bin is written to `bins`. The
 * feature's table has the scores from all the rows. It yields often.
 */
export function* levelScoreFeature(
  { feature, codes, groups }: Required<BinnedColumn>,
  { places, order, gradients, hessians }: Training,
  bins: Uint8Array,
): Generator<void, Feature> {
  const count = places.length;
  const prior = (PRIOR_ROWS * hessians.reduce((sum, hessian) => sum + hessian, 0)) / count || 1;
  const gradientSums = new Float64Array(groups.length + 1);
  const hessianSums = new Float64Array(groups.length + 1).fill(prior);
  const counts = new Int32Array(groups.length + 1);
  const scoreOf = (group: number): number => gradientSums[group] / hessianSums[group];
  const ordered = new Float64Array(count);
  yield* inBlocks(count, (first, end) => {
    for (let i = first; i < end; i++) {
      const row = order[i];
      const group = groups[codes[places[row]]];
      ordered[row] = scoreOf(group);
      counts[group]++;
      gradientSums[group] += gradients[row];
      hessianSums[group] += hessians[row];
    }
  });
  // A single row has little effect on the score of a large level, whose rows are better kept together.
  const scoreOfRow = (row: number): number => {
    const group = groups[codes[places[row]]];
    return counts[group] < LARGE_LEVEL_ROWS ? ordered[row] : scoreOf(group);
  };
  const sample = new Float64Array(Math.min(count, SAMPLE_ROWS)).map((_, i, { length }) =>
    scoreOfRow(order[Math.floor((i * count) / length)]),
  );
  const cuts = cutPoints(sample.sort(), BINS, 1);
  const binOf = (score: number): number => numberBin(score, cuts, 0, cuts.length);
  yield* inBlocks(count, (first, end) => {
    for (let row = first; row < end; row++) bins[row] = binOf(scoreOfRow(row));
  });
  return {
    ...feature,
    table: Float64Array.from(groups, (group) => binOf(scoreOf(group))),
    bins: cuts.length + 2,
    runs: [thresholds(1, cuts.length + 1)],
  };
}
