// Where to cut a column of numbers into bins.
import { wordsOf } from '../../data/rows.js';
import { numberBin } from '../../engine/trees/ensemble.js';

/** A column's different values in ascending order, and for each the number of rows that have it or a lower one. */
export interface Distribution {
  readonly values: Float64Array;
  readonly ends: Int32Array;
}

/** Where the value at `at` is in a hash table of `keys`, or else the free place for it. `words` is the values' memory. */
function slotOf(
  values: Float64Array,
  words: Int32Array,
  at: number,
  keys: Float64Array,
  counts: Int32Array,
): number {
  const mask = keys.length - 1;
  // Zero has two spellings, which must share a place.
  const bits = values[at] === 0 ? 0 : Math.imul(words[2 * at], 0x85ebca6b) ^ words[2 * at + 1];
  let slot = Math.imul(bits ^ (bits >>> 15), 0x9e3779b1) >>> Math.clz32(mask);
  while (counts[slot] > 0 && keys[slot] !== values[at]) slot = (slot + 1) & mask;
  return slot;
}

/** Counts the values in the hash table, and moves one of each to the front. It returns how many those are. */
function countValues(
  values: Float64Array,
  words: Int32Array,
  keys: Float64Array,
  counts: Int32Array,
): number {
  let different = 0;
  for (let at = 0; at < values.length; at++) {
    if (Number.isNaN(values[at])) continue;
    const slot = slotOf(values, words, at, keys, counts);
    keys[slot] = values[at];
    values[different] = values[at];
    different += +(counts[slot]++ === 0);
  }
  return different;
}

function runningCounts(
  values: Float64Array,
  words: Int32Array,
  keys: Float64Array,
  counts: Int32Array,
): Int32Array {
  const ends = new Int32Array(values.length);
  for (let at = 0, total = 0; at < values.length; at++) {
    total += counts[slotOf(values, words, at, keys, counts)];
    ends[at] = total;
  }
  return ends;
}

/**
 * Returns a function that finds the distribution of at most `rows` values, which it overwrites. It leaves out blanks.
 * Most columns repeat their values, so counting them first leaves much less to sort.
 */
export function distributionFinder(rows: number): (sample: Float64Array) => Distribution {
  const keys = new Float64Array(2 ** Math.ceil(Math.log2(1.5 * rows + 2)));
  const counts = new Int32Array(keys.length);
  return (sample) => {
    const words = wordsOf(sample);
    const values = sample.subarray(0, countValues(sample, words, keys, counts.fill(0))).sort();
    return { values, ends: runningCounts(values, words, keys, counts) };
  };
}

export function median({ values, ends }: Distribution): number {
  const half = ends[ends.length - 1] >> 1;
  return values[ends.findIndex((end) => end > half)];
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

/** Counts the cuts that give bins of about `size` rows, and writes to `places` the values that they follow. */
function cutEvery(size: number, ends: Int32Array, minRows: number, places: Int32Array): number {
  let count = 0;
  for (let i = 0, start = 0; i + 1 < ends.length && count < places.length; i++) {
    const full = ends[i] - start >= size || ends[i + 1] - ends[i] >= size;
    if (!full || ends[i] - start < minRows || ends[ends.length - 1] - ends[i] < minRows) continue;
    start = ends[i];
    places[count++] = i;
  }
  return count;
}

/** At most `bins` − 1 cut points. Each bin gets a like share of the rows, and a common value its own. */
export function cutPoints({ values, ends }: Distribution, bins: number, minRows: number): Float64Array {
  const places = new Int32Array(bins);
  let low = 1;
  let high = Math.ceil((2 * (ends.at(-1) ?? 0)) / (bins - 1)) + 1;
  while (low < high) {
    const size = (low + high) >> 1;
    if (cutEvery(size, ends, minRows, places) < bins) high = size;
    else low = size + 1;
  }
  const count = cutEvery(low, ends, minRows, places);
  return new Float64Array(count).map((_, i) => between(values[places[i]], values[places[i] + 1]));
}

/** Writes the bins of the values from `first` to before `end`. */
export function writeBins(
  values: Float64Array,
  first: number,
  end: number,
  cuts: Float64Array,
  bins: Uint8Array,
): void {
  for (let row = first; row < end; row++) bins[row] = numberBin(values[row], cuts, 0, cuts.length);
}
