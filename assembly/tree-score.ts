// Scoring with symmetric trees, for up to 16 rows at once. docs/trees.md has the layout.

/** The leaf of each of the 16 rows in the current tree. */
const LEAVES: usize = memory.data(16, 16);

/** Adds the leaves of four rows to their sums. */
function addFour(sums: usize, leaves: usize, row: usize): void {
  let four = v128.load16_splat(leaves + <usize>load<u8>(LEAVES + row) * 2);
  four = v128.load16_lane(leaves + <usize>load<u8>(LEAVES + row + 1) * 2, four, 3);
  four = v128.load16_lane(leaves + <usize>load<u8>(LEAVES + row + 2) * 2, four, 5);
  four = v128.load16_lane(leaves + <usize>load<u8>(LEAVES + row + 3) * 2, four, 7);
  v128.store(sums + row * 4, i32x4.add(v128.load(sums + row * 4), i32x4.shr_s(four, 16)));
}

/** Shifts the bit of one split into each row's leaf. */
function addBit(leaf: v128, split: usize, bins: usize): v128 {
  const shifted = i8x16.sub(v128.load(bins + load<usize>(split)), v128.load8_splat(split, 4));
  return i8x16.sub(i8x16.add(leaf, leaf), i8x16.lt_s(shifted, v128.load8_splat(split, 5)));
}

/**
 * Adds the i16 leaves of every tree to the rows' i32 sums. With several outputs, a row's sums are padded to a multiple
 * of 4. `bins` has 16 bytes for each feature. A tree is a word with its depth, and then two words for each split: its
 * feature's offset in `bins`, and a byte each for its range's start and width, both less 128.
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
    let split = tree + depth * 8 - 4;
    for (; split > tree + 16; split -= 24) {
      leaf = inline.always(addBit(leaf, split, bins));
      leaf = inline.always(addBit(leaf, split - 8, bins));
      leaf = inline.always(addBit(leaf, split - 16, bins));
    }
    for (; split > tree; split -= 8) leaf = inline.always(addBit(leaf, split, bins));
    v128.store(LEAVES, leaf);
    if (outputs > 1) {
      for (let row: usize = 0, to = sums; row < rows; row++) {
        let from = leaves + <usize>load<u8>(LEAVES + row) * outputs * 2;
        for (const last = from + outputs * 2; from < last; from += 8, to += 16)
          v128.store(to, i32x4.add(v128.load(to), v128.load16x4_s(from)));
      }
    } else if (rows > 1) {
      inline.always(addFour(sums, leaves, 0));
      inline.always(addFour(sums, leaves, 4));
      inline.always(addFour(sums, leaves, 8));
      inline.always(addFour(sums, leaves, 12));
    } else store<i32>(sums, load<i32>(sums) + load<i16>(leaves + <usize>i8x16.extract_lane_u(leaf, 0) * 2));
    leaves += (outputs * 2) << depth;
    tree += 4 + depth * 8;
  }
}
