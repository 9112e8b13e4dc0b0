// Features that put a category's levels in order of their effect on the target, so that one split can part many levels.
import type { Steps } from '../../engine/steps.js';
import { numberBin } from '../../engine/trees/ensemble.js';
import { evenlySpaced, pickRows } from '../../linalg/matrix.js';
import { type BinnedColumn, type Feature, inBlocks, thresholds } from './bins.js';
import { cutPoints, distributionFinder, writeBins } from './cut-points.js';

/** Each model scores the levels for at most this many outputs. */
export const SCORED_OUTPUTS = 2;
/** A level's score is shrunk as if it had this many more rows with no effect. */
const PRIOR_ROWS = 5;
const LARGE_LEVEL_ROWS = 100;
const BINS = 64;
/** Cut points are chosen on this many rows. */
const SAMPLE_ROWS = 1000;

type CategoryColumn = Required<BinnedColumn> & { readonly codes: Uint32Array };

/** With three common levels or fewer, setting one level apart already gives every split. */
export const hasLevelScores = (column: BinnedColumn): column is CategoryColumn =>
  column.feature.categorical && column.feature.bins > 4;

/** The training rows, and one output's gradients and Hessian weights for them. */
interface Training {
  /** Their places among the column's rows. */
  readonly places: Int32Array;
  /** A random order in which to visit them. */
  readonly order: Int32Array;
  readonly gradients: Float32Array;
  readonly hessians: Float32Array;
  readonly totalHessian: number;
  /** Room for a number for each of them. */
  readonly scratch: Float64Array;
}

/** For each group of levels: the sums over the rows so far, and the number of those rows. */
class LevelSums {
  readonly gradients: Float64Array;
  readonly hessians: Float64Array;
  readonly counts: Int32Array;

  constructor(groups: number, prior: number) {
    this.gradients = new Float64Array(groups);
    this.hessians = new Float64Array(groups).fill(prior);
    this.counts = new Int32Array(groups);
  }

  score(group: number): number {
    return this.gradients[group] / this.hessians[group];
  }

  /** Gives each row in `order` its group's score so far, and then adds the row. */
  add(
    order: Int32Array,
    groups: Uint32Array,
    gradients: Float32Array,
    hessians: Float32Array,
    scores: Float64Array,
  ): void {
    for (let i = 0; i < order.length; i++) {
      const row = order[i];
      const group = groups[row];
      scores[row] = this.score(group);
      this.counts[group]++;
      this.gradients[group] += gradients[row];
      this.hessians[group] += hessians[row];
    }
  }

  /** A single row has little effect on the score of a large level, so all its rows get the score from all of them. */
  joinLargeLevels(groups: Uint32Array, scores: Float64Array): void {
    for (let row = 0; row < groups.length; row++)
      if (this.counts[groups[row]] >= LARGE_LEVEL_ROWS) scores[row] = this.score(groups[row]);
  }
}

function groupsOfRows(places: Int32Array, slots: Uint32Array, groups: Uint32Array): Uint32Array {
  const result = new Uint32Array(places.length);
  for (let row = 0; row < places.length; row++) result[row] = groups[slots[places[row]]];
  return result;
}

/**
 * A level's score is the mean gradient of its rows for each unit of Hessian weight, shrunk toward 0. A training row gets
 * the score from the rows before it, so that its own target cannot leak into it; that bin is written to `bins`. The
 * feature's table has the scores from all the rows. It yields often.
 */
export function* levelScoreFeature(
  { feature, codes, groups }: CategoryColumn,
  { places, order, gradients, hessians, totalHessian, scratch: scores }: Training,
  bins: Uint8Array,
): Steps<Feature> {
  const count = places.length;
  const sums = new LevelSums(groups.length + 1, (PRIOR_ROWS * totalHessian) / count || 1);
  const ofRows = groupsOfRows(places, codes, groups);
  yield* inBlocks(count, (first, end) =>
    sums.add(order.subarray(first, end), ofRows, gradients, hessians, scores),
  );
  sums.joinLargeLevels(ofRows, scores);
  const sample = pickRows(
    scores,
    1,
    evenlySpaced(count, SAMPLE_ROWS).map((at) => order[at]),
  );
  const cuts = cutPoints(distributionFinder(sample.length)(sample), BINS, 1);
  yield* inBlocks(count, (first, end) => writeBins(scores, first, end, cuts, bins));
  return {
    column: feature.column,
    categorical: true,
    table: Float64Array.from(groups, (group) => numberBin(sums.score(group), cuts, 0, cuts.length)),
    bins: cuts.length + 2,
    runs: [thresholds(1, cuts.length + 1)],
    blankBin: 0,
  };
}
