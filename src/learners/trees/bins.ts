// Turns the columns into small whole numbers, without looking at the targets.

import { createRandom } from '../../core/random.js';
import type { Rows } from '../../data/rows.js';
import type { Steps } from '../../engine/steps.js';
import { levelSlot, numberBin } from '../../engine/trees/ensemble.js';
import type { Candidates, Run } from '../../engine/trees/splitter.js';
import { evenlySpaced } from '../../linalg/matrix.js';
import { cutPoints, type Distribution, distributionFinder, median, writeBins } from './cut-points.js';

/** A level with fewer rows than this is pooled with the other rare ones. */
const MIN_LEVEL_ROWS = 5;
/** This many of a category's most common levels have a bin each, which a split can set apart from the rest. */
const SINGLE_LEVELS = 63;
const MIN_BIN_ROWS = 3;
/** Cut points are chosen on a sample of this many rows. */
const SAMPLE_ROWS = 30_000;
const BLOCK_ROWS = 2 ** 17;

/** Something that a tree can split on. */
export interface Feature extends Candidates {
  readonly column: number;
  readonly categorical: boolean;
  /** See `Ensemble.tables`. */
  readonly table: Float64Array;
}

export interface BinnedColumn {
  readonly feature: Feature;
  /** A number's bin for each row, or a category's `levelSlot`. */
  readonly codes: Uint8Array | Uint32Array;
  /** For a category: the group of each slot. Group 0 pools the rare levels, and the others follow by size. */
  readonly groups?: Uint32Array;
}

/** The splits between each two neighbours of the bins from `start` to `last`. */
export const thresholds = (start: number, last: number): Run => ({
  start,
  count: last - start,
  cumulative: true,
});

/** Visits `count` rows in blocks, and yields after each. */
export function* inBlocks(count: number, visit: (first: number, end: number) => void): Steps<void> {
  for (let first = 0; first < count; first += BLOCK_ROWS) {
    visit(first, Math.min(count, first + BLOCK_ROWS));
    yield;
  }
}

function* binNumbers(
  values: Float64Array,
  column: number,
  distribution: Distribution,
  maxBins: number,
): Steps<BinnedColumn> {
  const table = cutPoints(distribution, maxBins, MIN_BIN_ROWS);
  const codes = new Uint8Array(values.length);
  yield* inBlocks(values.length, (first, end) => writeBins(values, first, end, table, codes));
  const last = table.length + 1;
  // Blanks, in bin 0, may join either side. A column that has none sends them to the side of its median.
  const hasBlanks = codes.includes(0);
  const runs = hasBlanks ? [thresholds(0, last), thresholds(1, last)] : [thresholds(1, last)];
  const blankBin = hasBlanks ? 0 : numberBin(median(distribution), table, 0, table.length);
  return { feature: { column, categorical: false, table, bins: last + 1, runs, blankBin }, codes };
}

function countSlots(values: Float64Array, slots: Uint32Array, counts: Int32Array): void {
  for (let row = 0; row < values.length; row++) {
    slots[row] = levelSlot(values[row]);
    counts[slots[row]]++;
  }
}

function binLevels(values: Float64Array, column: number, levels: number): BinnedColumn {
  const codes = new Uint32Array(values.length);
  const counts = new Int32Array(levelSlot(levels));
  countSlots(values, codes, counts);
  const common = [...counts.keys()]
    .filter((slot) => counts[slot] >= MIN_LEVEL_ROWS)
    .sort((a, b) => counts[b] - counts[a]);
  const groups = new Uint32Array(counts.length);
  for (const [rank, slot] of common.entries()) groups[slot] = rank + 1;
  const bins = Math.min(common.length, SINGLE_LEVELS) + 1;
  const table = Float64Array.from(groups, (group) => (group < bins ? group : 0));
  const runs = [{ start: 1, count: bins - 1, cumulative: false }];
  return { feature: { column, categorical: true, table, bins, runs, blankBin: 0 }, codes, groups };
}

/** Copies one of the `width` values of each row at `places`. */
function pickColumn(
  to: Float64Array,
  from: Float64Array,
  places: Int32Array,
  width: number,
  column: number,
): Float64Array {
  for (let i = 0; i < places.length; i++) to[i] = from[places[i] * width + column];
  return to;
}

/** One row from each of SAMPLE_ROWS stretches of the `count` rows. */
function sampleRows(count: number, seed: number): Int32Array {
  const random = createRandom(seed);
  return new Int32Array(SAMPLE_ROWS).map((_, i) => ((i + random.uniform()) * count) / SAMPLE_ROWS);
}

/** Bins the rows at the given places, and leaves out columns that cannot be split. It yields often. */
export function* binColumns(
  { values }: Rows,
  places: Int32Array,
  levels: readonly number[],
  maxBins: number,
  seed: number,
): Steps<BinnedColumn[]> {
  const count = places.length;
  const sampled = count > SAMPLE_ROWS ? sampleRows(count, seed) : evenlySpaced(count, count);
  const sample = new Float64Array(sampled.length);
  const distributionOf = distributionFinder(sample.length);
  const own = new Float64Array(count);
  const columns: BinnedColumn[] = [];
  for (let column = 0; column < levels.length; column++) {
    yield* inBlocks(count, (first, end) =>
      pickColumn(own.subarray(first), values, places.subarray(first, end), levels.length, column),
    );
    const binned = levels[column]
      ? binLevels(own, column, levels[column])
      : yield* binNumbers(own, column, distributionOf(pickColumn(sample, own, sampled, 1, 0)), maxBins);
    if (binned.feature.runs[0].count > 0) columns.push(binned);
  }
  return columns;
}
