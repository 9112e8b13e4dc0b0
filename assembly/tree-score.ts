// Scoring with symmetric trees, for up to 16 rows at once, or for one row with 16 trees at once.
import { held } from './simd';

/** The leaf of each of the 16 rows in the current tree, or of one row in each of 16 trees. */
const LEAVES: usize = memory.data(16, 16);

/**
 * Writes the bins of rows of f64 values, as `numberBin` and `levelSlot` in src/engine/trees/ensemble.ts find them. A
 * feature is four words: its column's offset in a row, its table, the table's length, and whether it is a category.
 * Its bins are together, and `binStride` bytes before those of the next.
 */
export function binRows(
  feature: usize,
  end: usize,
  x: usize,
  rowBytes: usize,
  rows: usize,
  bins: usize,
  binStride: usize,
): void {
  for (; feature < end; feature += 16, bins += binStride) {
    const table = load<usize>(feature, 4);
    const length = load<usize>(feature, 8);
    const column = x + load<usize>(feature);
    const isCategory = load<bool>(feature, 12);
    const last = bins + rows;
    for (let to = bins, cell = column; to < last; to++, cell += rowBytes) {
      const value = load<f64>(cell);
      store<u8>(
        to,
        isCategory ? <u32>load<f64>(table + min(<usize>(value + 2), length) * 8) : u32(value > -Infinity),
      );
    }
    // The rows take each step of the search together, so that none waits for its own last step.
    for (let left: usize = isCategory ? 0 : length; left > 0; left >>= 1) {
      const step = (left + 1) >> 1;
      const cuts = table + step * 8 - 16;
      for (let to = bins, cell = column; to < last; to++, cell += rowBytes) {
        const bin = <usize>load<u8>(to);
        store<u8>(to, bin + step * usize(load<f64>(cell) > load<f64>(cuts + bin * 8)));
      }
    }
  }
}

/** Adds the leaves of four rows to their sums. */
function addFour(sums: usize, leaves: usize, row: usize): void {
  let four = v128.load16_splat(leaves + <usize>load<u8>(LEAVES + row) * 2);
  four = v128.load16_lane(leaves + <usize>load<u8>(LEAVES + row + 1) * 2, four, 3);
  four = v128.load16_lane(leaves + <usize>load<u8>(LEAVES + row + 2) * 2, four, 5);
  four = v128.load16_lane(leaves + <usize>load<u8>(LEAVES + row + 3) * 2, four, 7);
  v128.store(sums + row * 4, i32x4.add(v128.load(sums + row * 4), i32x4.shr_s(four, 16)));
}

/** Shifts a bit into each leaf, which is set if the bin is in the range. A range's start and width are less 128. */
function withBit(leaf: v128, bin: v128, start: v128, width: v128): v128 {
  return i8x16.sub(i8x16.add(leaf, leaf), i8x16.lt_s(i8x16.sub(bin, start), width));
}

/** Shifts the bit of one split into each row's leaf. */
function addBit(leaf: v128, split: usize, bins: usize): v128 {
  const bin = v128.load(bins + load<usize>(split));
  return withBit(leaf, bin, v128.load32_splat(split, 4), v128.load32_splat(split, 8));
}

/**
 * Adds the i16 leaves of every tree to the rows' i32 sums. With several outputs, a row's sums are padded to a multiple
 * of 4. `bins` has 16 bytes for each feature. A tree is a word with its depth, and then three words for each split: its
 * feature's offset in `bins`, its range's start in every byte, and its range's width in every byte.
 */
export function scoreTrees(
  tree: usize,
  end: usize,
  leaves: usize,
  outputs: usize,
  bins: usize,
  rows: usize,
  sums: usize,
): void {
  while (tree < end) {
    const depth = load<usize>(tree);
    let leaf = i8x16.splat(0);
    let split = tree + depth * 12 - 8;
    for (; split > tree + 16; split -= 36) {
      leaf = inline.always(addBit(leaf, split, bins));
      leaf = inline.always(addBit(leaf, split - 12, bins));
      leaf = inline.always(addBit(leaf, split - 24, bins));
    }
    for (; split > tree; split -= 12) leaf = inline.always(addBit(leaf, split, bins));
    v128.store(LEAVES, leaf);
    if (outputs > 1) {
      for (let row: usize = 0, to = sums; row < rows; row++) {
        let from = leaves + <usize>load<u8>(LEAVES + row) * outputs * 2;
        for (const last = from + outputs * 2; from < last; from += 8, to += 16)
          v128.store(to, i32x4.add(v128.load(to), v128.load16x4_s(from)));
      }
    } else {
      inline.always(addFour(sums, leaves, 0));
      inline.always(addFour(sums, leaves, 4));
      inline.always(addFour(sums, leaves, 8));
      inline.always(addFour(sums, leaves, 12));
    }
    leaves += (outputs * 2) << depth;
    tree += 4 + depth * 12;
  }
}

/**
 * The same for one row, whose bins are one byte for each of at most 256 features. A group of 16 trees is the
 * addresses of their leaves, and then 48 bytes for each of `depth` levels: 16 features, 16 starts and 16 widths.
 */
export function scoreTreeGroups(
  group: usize,
  end: usize,
  depth: usize,
  outputs: usize,
  bins: usize,
  features: usize,
  sums: usize,
): void {
  const sixteen = held<u8>(16);
  const leafBytes = outputs * 2;
  for (; group < end; group += 64 + depth * 48) {
    let leaf = i8x16.splat(0);
    for (let level = group + depth * 48; level > group; level -= 48) {
      let index = v128.load(level, 16);
      let bin = i8x16.splat(0);
      // Each tree finds its bin among one of these runs of 16, and gets 0 from the others.
      for (let run = bins; run < bins + features; run += 16) {
        bin = v128.or(bin, i8x16.swizzle(v128.load(run), index));
        index = i8x16.sub(index, sixteen);
      }
      leaf = withBit(leaf, bin, v128.load(level, 32), v128.load(level, 48));
    }
    v128.store(LEAVES, leaf);
    for (let at: usize = 0; at < leafBytes; at += 8) {
      let sum = v128.load(sums + at * 2);
      for (let tree: usize = 0; tree < 16; tree++) {
        const values = load<usize>(group + tree * 4) + <usize>load<u8>(LEAVES + tree) * leafBytes;
        sum = i32x4.add(sum, v128.load16x4_s(values + at));
      }
      v128.store(sums + at * 2, sum);
    }
  }
}
