// The histograms of a model's profile. They reveal no row: bins end at round numbers, and small counts are left out.
import type { Input } from './schema.js';

/**
 * A number has the bins below the training range, between its cuts, and above that range. A category has a bin for
 * each of its `levels`, and one for all others. Both have a last bin for blanks.
 */
export interface Histogram {
  /** For a number, in ascending order. A value that equals a cut is in the bin above it. */
  readonly cuts?: readonly number[];
  /** For a category, the indices of its commonest levels. */
  readonly levels?: readonly number[];
  /** The rows in each bin. A count below LEAST_COUNT is null, and its rows are added to the largest bin. */
  readonly counts: readonly (number | null)[];
  /** For a number, a round value near the median. */
  readonly median?: number;
}

/** The smallest count that a histogram shows, apart from 0. It is the one that Medicare's data rules allow. */
export const LEAST_COUNT = 11;

const MOST_BINS = 10;
const MOST_LEVELS = 20;
/** A cut may move past this many rows to reach a round number. */
const CUT_SLACK = 5;

type Range = readonly [number, number];

/** A histogram without an input is of a model's predictions, which have no training range. */
const rangeOf = (input?: Input): Range => (input?.type === 'number' ? input.range : [-Infinity, Infinity]);

/** The range with some room, since another file format may round the same numbers differently. */
function paddedRange(input?: Input): Range {
  const [low, high] = rangeOf(input);
  const room = 1e-6 * (high - low) + 1e-13 * Math.abs(high);
  return [low - room, high + room];
}

/** A number with as few digits as possible that lies strictly between the two, if any does. */
function roundBetween(low: number, high: number): number {
  const middle = low / 2 + high / 2;
  const first = Math.ceil(Math.log10(high - low)) + 1;
  for (let power = first; power > first - 4; power--) {
    const round = Number(`${Math.round(middle / 10 ** power)}e${power}`);
    if (round > low && round < high) return round;
  }
  return high;
}

/** How many of the sorted values are less than `value`. */
function rankOf(sorted: ArrayLike<number>, value: number): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A value near the median that is not one row's own. Fewer than LEAST_COUNT values have none. */
export function roundMedian(sorted: Float64Array): number | undefined {
  if (sorted.length < LEAST_COUNT) return undefined;
  const middle = sorted.length >> 1;
  const isShared = sorted[middle - 2] === sorted[middle] || sorted[middle + 2] === sorted[middle];
  return isShared ? sorted[middle] : roundBetween(sorted[middle - 2], sorted[middle + 2]);
}

/** Cuts that give bins of about equal size. Equal values share a bin, and the other bins divide the rest. */
function findCuts(sorted: Float64Array): number[] {
  const total = sorted.length;
  const least = Math.max(LEAST_COUNT + CUT_SLACK, Math.ceil(total / 100));
  const cuts: number[] = [];
  for (let start = 0; cuts.length < MOST_BINS - 1 && total - start >= 2 * least; ) {
    const wanted = start + Math.max(least, Math.floor((total - start) / (MOST_BINS - cuts.length)));
    let end = rankOf(sorted, sorted[wanted]);
    if (end - start < least) for (end = wanted; sorted[end] === sorted[wanted]; ) end++;
    if (total - end < least) break;
    const cut = roundBetween(sorted[end - 1 - CUT_SLACK], sorted[end + CUT_SLACK]);
    cuts.push(cut);
    start = rankOf(sorted, cut);
  }
  return cuts;
}

/** A rare flag has too few rows for a cut of its own. It is cut halfway to each end of its range, which the model has. */
function cutsAround(median: number, [low, high]: Range): number[] {
  const sides: Range[] = [
    [low, median],
    [median, high],
  ];
  return sides.flatMap(([from, to]) => (from < to && to - from < Infinity ? roundBetween(from, to) : []));
}

export const binCount = ({ cuts, levels }: Omit<Histogram, 'counts'>): number =>
  cuts ? cuts.length + 4 : (levels?.length ?? 0) + 2;

/** Adds one column of a matrix of values (see schema.ts) to `counts`, which has an entry for each bin. */
export function countInto(
  counts: Float64Array,
  { cuts, levels = [] }: Omit<Histogram, 'counts'>,
  input: Input | undefined,
  values: Float64Array,
  column = 0,
  stride = 1,
): void {
  const blank = counts.length - 1;
  const [low, high] = paddedRange(input);
  for (let at = column; at < values.length; at += stride) {
    const value = values[at];
    let bin = 0;
    if (Number.isNaN(value)) bin = blank;
    else if (!cuts) while (bin < levels.length && levels[bin] !== value) bin++;
    else if (value > high) bin = blank - 1;
    else if (value >= low) {
      bin = 1;
      for (let k = 0; k < cuts.length; k++) bin += +(value >= cuts[k]);
    }
    counts[bin]++;
  }
}

function hideSmallCounts(counts: readonly number[]): Histogram['counts'] {
  const largest = counts.indexOf(Math.max(...counts));
  const isHidden = (count: number, bin: number): boolean =>
    count > 0 && count < LEAST_COUNT && bin !== largest;
  const hidden = counts.reduce((total, count, bin) => total + (isHidden(count, bin) ? count : 0), 0);
  return counts.map((count, bin) => (isHidden(count, bin) ? null : bin === largest ? count + hidden : count));
}

function categoryHistogram(values: Float64Array): Histogram {
  const rows = new Map<number, number>();
  for (const value of values) if (value >= 0) rows.set(value, (rows.get(value) ?? 0) + 1);
  const levels = [...rows]
    .filter(([, count]) => count >= LEAST_COUNT)
    .sort((a, b) => b[1] - a[1] || a[0] - b[0])
    .slice(0, MOST_LEVELS)
    .map(([level]) => level)
    .sort((a, b) => a - b);
  const counts = new Float64Array(binCount({ levels }));
  countInto(counts, { levels }, undefined, values);
  return { levels, counts: hideSmallCounts([...counts]) };
}

function numberHistogram(values: Float64Array, input?: Input): Histogram {
  // Sorting puts the blanks last.
  const sorted = values.toSorted();
  let present = sorted.length;
  while (present > 0 && Number.isNaN(sorted[present - 1])) present--;
  const [low, high] = paddedRange(input);
  const numbers = sorted.subarray(0, present);
  let end = present;
  while (end > 0 && numbers[end - 1] > high) end--;
  const start = rankOf(numbers, low);
  const inside = numbers.subarray(start, end);
  const median = roundMedian(numbers);
  let cuts = findCuts(inside);
  if (cuts.length === 0 && median !== undefined && inside.includes(median))
    cuts = cutsAround(median, rangeOf(input));
  const ends = [0, start, ...cuts.map((cut) => start + rankOf(inside, cut)), end, present, sorted.length];
  return { cuts, counts: hideSmallCounts(ends.slice(1).map((to, bin) => to - ends[bin])), median };
}

/** The histogram of an input's values or, without an input, of a model's predictions. */
export const histogramOf = (values: Float64Array, input?: Input): Histogram =>
  input?.type === 'category' ? categoryHistogram(values) : numberHistogram(values, input);

/** For a histogram that was read from a file. */
export function isSoundHistogram(histogram: Histogram | undefined, input?: Input): boolean {
  const { cuts, levels, counts } = histogram ?? {};
  const hasBins =
    input?.type === 'category'
      ? !cuts && Array.isArray(levels) && levels.every((level) => level in input.levels)
      : Array.isArray(cuts) && cuts.every(Number.isFinite);
  return (
    hasBins &&
    Array.isArray(counts) &&
    counts.length === binCount({ cuts, levels }) &&
    counts.every((count) => count === null || (Number.isInteger(count) && count >= 0)) &&
    counts.some(Boolean)
  );
}
