// A sum of symmetric trees as it is saved, and how a row's values become the bins that its splits test.

/** A type, not an interface, so that it can be passed as a record of arrays. */
export type Ensemble = {
  /** For each feature: the column that it reads, 1 if that is a category, and the length of its table. */
  readonly columns: Float64Array;
  readonly categorical: Float64Array;
  readonly tableLengths: Float64Array;
  /** The features' tables, one after another: a number's ascending cut points, or a category's bin for each `levelSlot`. */
  readonly tables: Float64Array;
  /** The number of splits in each tree. */
  readonly depths: Float64Array;
  /** For each split: its feature, and its range of bins as start + 256·span. */
  readonly splitFeatures: Float64Array;
  readonly splitRanges: Float64Array;
  /** For each tree, leaf and output: a 16-bit integer. Split i of a tree sets bit i of the leaf's number. */
  readonly leaves: Float64Array;
  /** A raw score is its output's intercept, plus its scale times the sum of the leaves. */
  readonly intercepts: Float64Array;
  readonly scales: Float64Array;
};

/** A leaf's number is a byte. */
export const MAX_DEPTH = 8;

/** 0 for a blank, and otherwise 1 plus the number of cut points below the value. The cut points are `count` from `first`. */
export function numberBin(value: number, cuts: Float64Array, first: number, count: number): number {
  let at = first;
  // The search has no branch that depends on the value.
  for (let left = count; left > 0; left >>= 1)
    at += ((left + 1) >> 1) & -(value > cuts[at + ((left - 1) >> 1)]);
  return at - first + +!Number.isNaN(value);
}

/** The place in a category's table: 0 for a blank, 1 for an unseen level, and then the levels. */
export const levelSlot = (value: number): number => (value + 2) | 0;

/** Whether a bin is among the span + 1 bins from the range's start, where 0 follows 255. */
export const inRange = (bin: number, range: number): boolean => ((bin - range) & 255) <= ((range >> 8) & 255);
