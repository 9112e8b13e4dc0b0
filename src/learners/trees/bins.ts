// Turns the columns into small whole numbers, without looking at the targets.
import { createRandom } from '../../core/random.js';
import type { Rows } from '../../data/rows.js';
import { levelSlot, numberBin } from '../../engine/trees/ensemble.js';
import type { Candidates, Run } from '../../engine/trees/splitter.js';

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

/** A number with few binary digits, close to the middle of the gap: at least `low`, and below `high`. */
function between(low: number, high: number): number {
  const middle = low / 2 + high / 2;
  let step = 1;
  while (step < high / 16 - low / 16) step *= 2;
  while (step > high / 16 - low / 16) step /= 2;
  const rounded = Math.round(middle / step) * step;
  return rounded > low && rounded < high ? rounded : low;
}

/** At most `bins` − 1 cut points for ascending values. Each bin gets a like share of the rows, and a common value its own. */
export function cutPoints(sorted: Float64Array, bins: number, minRows: number): Float64Array {
  const ends: number[] = [];
  for (let i = 1; i <= sorted.length; i++) if (sorted[i] !== sorted[i - 1]) ends.push(i);
  const cutsAt = (size: number): number[] => {
    const places: number[] = [];
    for (let i = 0, start = 0; i + 1 < ends.length; i++) {
      const full = ends[i] - start >= size || ends[i + 1] - ends[i] >= size;
      if (!full || ends[i] - start < minRows || sorted.length - ends[i] < minRows) continue;
      start = ends[i];
      places.push(start);
    }
    return places;
  };
  let [low, high] = [1, Math.ceil((2 * sorted.length) / (bins - 1)) + 1];
  while (low < high) {
    const size = (low + high) >> 1;
    if (cutsAt(size).length < bins) high = size;
    else low = size + 1;
  }
  return Float64Array.from(cutsAt(low), (place) => between(sorted[place - 1], sorted[place]));
}

/** The splits between each two neighbours of the bins from `start` to `last`. */
export const thresholds = (start: number, last: number): Run => ({
  start,
  count: last - start,
  cumulative: true,
});

/** Visits `count` rows in blocks, and yields after each. */
export function* inBlocks(count: number, visit: (first: number, end: number) => void): Generator<void> {
  for (let first = 0; first < count; first += BLOCK_ROWS) {
    visit(first, Math.min(count, first + BLOCK_ROWS));
    yield;
  }
}

function* binNumbers(
  values: Float64Array,
  column: number,
  sample: Int32Array,
  maxBins: number,
): Generator<void, BinnedColumn> {
  const sorted = new Float64Array(sample.length);
  let known = 0;
  for (let i = 0; i < sample.length; i++)
    if (!Number.isNaN(values[sample[i]])) sorted[known++] = values[sample[i]];
  const table = cutPoints(sorted.subarray(0, known).sort(), maxBins, MIN_BIN_ROWS);
  const codes = new Uint8Array(values.length);
  yield* inBlocks(values.length, (first, end) => {
    for (let row = first; row < end; row++) codes[row] = numberBin(values[row], table, 0, table.length);
  });
  const last = table.length + 1;
  // Blanks, in bin 0, may join either side. A column that has none sends them to the side of its median.
  const hasBlanks = codes.includes(0);
  const runs = hasBlanks ? [thresholds(0, last), thresholds(1, last)] : [thresholds(1, last)];
  const blankBin = hasBlanks ? 0 : numberBin(sorted[known >> 1], table, 0, table.length);
  return { feature: { column, categorical: false, table, bins: last + 1, runs, blankBin }, codes };
}

function binLevels(values: Float64Array, column: number, levels: number): BinnedColumn {
  const codes = new Uint32Array(values.length);
  const counts = new Int32Array(levelSlot(levels));
  for (let row = 0; row < values.length; row++) {
    codes[row] = levelSlot(values[row]);
    counts[codes[row]]++;
  }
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

/** Bins the rows at the given places, and leaves out columns that cannot be split. It yields often. */
export function* binColumns(
  { values }: Rows,
  places: Int32Array,
  levels: readonly number[],
  maxBins: number,
  seed: number,
): Generator<void, BinnedColumn[]> {
  const random = createRandom(seed);
  const count = places.length;
  const sample = new Int32Array(Math.min(count, SAMPLE_ROWS)).map((_, i, { length }) =>
    length < count ? ((i + random.uniform()) * count) / length : i,
  );
  const own = new Float64Array(count);
  const columns: BinnedColumn[] = [];
  for (let column = 0; column < levels.length; column++) {
    yield* inBlocks(count, (first, end) => {
      for (let row = first; row < end; row++) own[row] = values[places[row] * levels.length + column];
    });
    const binned = levels[column]
      ? binLevels(own, column, levels[column])
      : yield* binNumbers(own, column, sample, maxBins);
    if (binned.feature.runs[0].count > 0) columns.push(binned);
  }
  return columns;
}
