// Scoring with symmetric trees, for up to 16 rows at once. docs/trees.md has the layout.

/** The leaf of each of the 16 rows in the current tree. */
const LEAVES: usize = memory.data(16, 16);

function addFour(sums: usize, leaves: usize, rows: usize): void {
  let four = i32x4.splat(load<i16>(leaves + <usize>load<u8>(rows) * 2));
  four = i32x4.replace_lane(four, 1, load<i16>(leaves + <usize>load<u8>(rows, 1) * 2));
  four = i32x4.replace_lane(four, 2, load<i16>(leaves + <usize>load<u8>(rows, 2) * 2));
  four = i32x4.replace_lane(four, 3, load<i16>(leaves + <usize>load<u8>(rows, 3) * 2));
  v128.store(sums, i32x4.add(v128.load(sums), four));
}

/**
 * Adds the i16 leaves of every tree to the rows' i32 sums. With several outputs, a row's sums are padded to a multiple of 4.
 * `bins` has 16 bytes for each feature. A tree is a word with its depth, and then two words for each split: its
 * feature's offset in `bins`, and its range.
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
    for (let split = tree + depth * 8; split > tree; split -= 8) {
      const shifted = i8x16.sub(v128.load(bins + load<usize>(split - 4)), v128.load8_splat(split));
      leaf = i8x16.sub(i8x16.add(leaf, leaf), i8x16.le_u(shifted, v128.load8_splat(split, 1)));
    }
    v128.store(LEAVES, leaf);
    if (outputs === 1) {
      for (let row: usize = 0; row < rows; row += 4)
        inline.always(addFour(sums + row * 4, leaves, LEAVES + row));
    } else {
      for (let row: usize = 0; row < rows; row++) {
        let from = leaves + <usize>load<u8>(LEAVES + row) * outputs * 2;
        let to = sums + row * ((outputs + 3) & ~3) * 4;
        for (const last = from + outputs * 2; from < last; from += 8, to += 16)
          v128.store(to, i32x4.add(v128.load(to), v128.load16x4_s(from)));
      }
    }
    leaves += (outputs * 2) << depth;
    tree += 4 + depth * 8;
  }
}
