const DIGIT_BITS = 11;
const DIGITS = 1 << DIGIT_BITS;

/** The row numbers from the highest score to the lowest, by a radix sort on the scores' bits. No NaN. */
export function descendingOrder(scores: Float64Array): Int32Array {
  const rows = scores.length;
  const bits = new DataView(new ArrayBuffer(8));
  let order = new Int32Array(rows);
  let keys = new Int32Array(rows);
  let nextOrder = new Int32Array(rows);
  let nextKeys = new Int32Array(rows);
  for (let i = 0; i < rows; i++) order[i] = i;

  // The low word first, then the high. A negative double's bits grow as it falls; with all but the
  // sign inverted, so do a positive one's.
  for (const isHigh of [false, true]) {
    for (let i = 0; i < rows; i++) {
      bits.setFloat64(0, scores[order[i]]);
      const high = bits.getInt32(0);
      const invert = ~(high >> 31);
      keys[i] = isHigh ? high ^ (invert >>> 1) : bits.getInt32(4) ^ invert;
    }
    for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
      sortByDigit(shift, keys, order, nextKeys, nextOrder);
      [keys, nextKeys, order, nextOrder] = [nextKeys, keys, nextOrder, order];
    }
  }
  return order;
}

/** One stable counting pass. */
function sortByDigit(
  shift: number,
  keys: Int32Array,
  order: Int32Array,
  outKeys: Int32Array,
  outOrder: Int32Array,
): void {
  const starts = new Int32Array(DIGITS + 1);
  for (let i = 0; i < keys.length; i++) starts[((keys[i] >>> shift) & (DIGITS - 1)) + 1]++;
  for (let digit = 1; digit < DIGITS; digit++) starts[digit] += starts[digit - 1];
  for (let i = 0; i < keys.length; i++) {
    const to = starts[(keys[i] >>> shift) & (DIGITS - 1)]++;
    outKeys[to] = keys[i];
    outOrder[to] = order[i];
  }
}
