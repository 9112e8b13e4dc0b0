// Passes over the rows of a growing tree. Each row has a byte that says which leaf it is in: one bit for each split.
// A split sets its bit for the bins from `start` to `start + span`, where 0 follows 255.

function inRange(bins: v128, start: v128, span: v128): v128 {
  return i8x16.le_u(i8x16.sub(bins, start), span);
}

/** How many of the sampled rows a split would set its bit for. */
export function countInRange(bins: usize, sampled: usize, rows: usize, start: i32, span: i32): i32 {
  const starts = i8x16.splat(<i8>start);
  const spans = i8x16.splat(<i8>span);
  let count = 0;
  for (let row: usize = 0; row < rows; row += 16) {
    const inside = inRange(v128.load(bins + row), starts, spans);
    count += popcnt(i8x16.bitmask(v128.and(inside, v128.load(sampled + row))));
  }
  return count;
}

export function splitRows(bins: usize, rows: usize, start: i32, span: i32, bit: i32, leaves: usize): void {
  const starts = i8x16.splat(<i8>start);
  const spans = i8x16.splat(<i8>span);
  const bits = i8x16.splat(<i8>bit);
  for (let row: usize = 0; row < rows; row += 16) {
    const set = v128.and(inRange(v128.load(bins + row), starts, spans), bits);
    v128.store(leaves + row, v128.or(v128.load(leaves + row), set));
  }
}

/** For each byte, the places of its set bits. */
const PLACES: usize = memory.data(256 * 8, 8);
for (let byte: usize = 0; byte < 256; byte++) {
  let to = PLACES + byte * 8;
  for (let rest = byte; rest; rest &= rest - 1) store<u8>(to++, <u8>ctz(rest));
}

/** Appends those of eight rows whose bits are set, without a branch. It writes eight entries in any case. */
function appendRows(to: usize, first: usize, mask: usize): usize {
  const firsts = i32x4.splat(<i32>first);
  const places = v128.load8x8_u(PLACES + mask * 8);
  v128.store(to, i32x4.add(firsts, i32x4.extend_low_i16x8_u(places)));
  v128.store(to, i32x4.add(firsts, i32x4.extend_high_i16x8_u(places)), 16);
  return to + popcnt(mask) * 4;
}

/** Lists the sampled rows whose leaf has `bit` set (all of them if it is 0), and returns their number. */
export function listRows(leaves: usize, sampled: usize, rows: usize, bit: i32, list: usize): usize {
  const bits = i8x16.splat(<i8>bit);
  let to = list;
  for (let row: usize = 0; row < rows; row += 16) {
    const set = i8x16.eq(v128.and(v128.load(leaves + row), bits), bits);
    const mask = <usize>i8x16.bitmask(v128.and(set, v128.load(sampled + row)));
    to = inline.always(appendRows(to, row, mask & 255));
    to = inline.always(appendRows(to, row + 8, mask >> 8));
  }
  return (to - list) / 4;
}

/** Adds one to an i32 for each row's leaf. `rows` need not be padded. */
export function countLeaves(leaves: usize, rows: usize, counts: usize): void {
  for (let row: usize = 0; row < rows; row++) {
    const at = counts + <usize>load<u8>(leaves + row) * 4;
    store<i32>(at, load<i32>(at) + 1);
  }
}

function addToLeaf(sums: usize, leaf: u8, pair: v128): void {
  const at = sums + <usize>leaf * 16;
  v128.store(at, f64x2.add(v128.load(at), f64x2.promote_low_f32x4(pair)));
}

/** Adds each row's gradient and Hessian weight to its leaf's pair of f64. */
export function sumLeaves(leaves: usize, gradients: usize, hessians: usize, rows: usize, sums: usize): void {
  for (let row: usize = 0; row < rows; row += 4) {
    const g = v128.load(gradients + row * 4);
    const h = v128.load(hessians + row * 4);
    const low = v128.shuffle<f32>(g, h, 0, 4, 1, 5);
    const high = v128.shuffle<f32>(g, h, 2, 6, 3, 7);
    inline.always(addToLeaf(sums, load<u8>(leaves + row), low));
    inline.always(addToLeaf(sums, load<u8>(leaves + row, 1), v128.shuffle<f32>(low, low, 2, 3, 2, 3)));
    inline.always(addToLeaf(sums, load<u8>(leaves + row, 2), high));
    inline.always(addToLeaf(sums, load<u8>(leaves + row, 3), v128.shuffle<f32>(high, high, 2, 3, 2, 3)));
  }
}

/** Adds the f32 value of each row's leaf to its score. */
export function addLeaves(leaves: usize, values: usize, rows: usize, scores: usize): void {
  for (let row: usize = 0; row < rows; row += 4) {
    let four = v128.load32_zero(values + <usize>load<u8>(leaves + row) * 4);
    four = v128.load32_lane(values + <usize>load<u8>(leaves + row, 1) * 4, four, 1);
    four = v128.load32_lane(values + <usize>load<u8>(leaves + row, 2) * 4, four, 2);
    four = v128.load32_lane(values + <usize>load<u8>(leaves + row, 3) * 4, four, 3);
    v128.store(scores + row * 4, f32x4.add(v128.load(scores + row * 4), four));
  }
}
