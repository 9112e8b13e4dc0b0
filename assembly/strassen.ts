// One level of Strassen's scheme for the 12-bit Gram matrix: seven products in place of eight.
//
// Two neighbouring bands, cut at half depth, make four quarters: a and b are the first band's early and late
// steps, c and d the second's. Their sums and differences take 13 bits. A product of those may wrap around an i32,
// but the four results fit one, so they are exact. A second level is no faster: its additions cost what it saves.
import { tileWhole } from './tile';

/** Half of a panel's strip, and a cache line so that strips do not compete for the same cache sets. */
const HALF_STRIP: usize = 128 * 32 + 64;
const OPERAND_BYTES: usize = 2 * HALF_STRIP;
const OPERANDS: usize = 11;
/** What `prepareOperands` writes for one pair of bands. */
export const PAIR_BYTES: usize = OPERANDS * OPERAND_BYTES;

/** For each of the seven products, its left and right operand, numbered as `prepareOperands` writes them. */
const FACTORS: usize = memory.data<u8>([0, 0, 1, 2, 2, 3, 4, 5, 6, 4, 7, 8, 9, 10]);
/** Seven products of 16 × 16 i32. */
const PRODUCT_BYTES: usize = 1024;
const PRODUCTS: usize = memory.data(7 * 1024, 16);

/** `strips` is the first of the pair's four strips, which lie `stride` bytes apart and have 2·`half` steps. */
export function prepareOperands(strips: usize, stride: usize, half: usize, out: usize): void {
  const late = half * 32;
  for (let strip: usize = 0; strip < 2; strip++) {
    let to = out + strip * HALF_STRIP;
    for (let from = strips + strip * stride, end = from + late; from < end; from += 16, to += 16) {
      const a = v128.load(from);
      const b = v128.load(from + late);
      const c = v128.load(from + 2 * stride);
      const d = v128.load(from + 2 * stride + late);
      v128.store(to, i16x8.add(a, d));
      v128.store(to, i16x8.add(c, d), OPERAND_BYTES);
      v128.store(to, a, OPERAND_BYTES * 2);
      v128.store(to, i16x8.sub(c, d), OPERAND_BYTES * 3);
      v128.store(to, d, OPERAND_BYTES * 4);
      v128.store(to, i16x8.sub(b, a), OPERAND_BYTES * 5);
      v128.store(to, i16x8.add(a, b), OPERAND_BYTES * 6);
      v128.store(to, i16x8.sub(c, a), OPERAND_BYTES * 7);
      v128.store(to, i16x8.add(a, c), OPERAND_BYTES * 8);
      v128.store(to, i16x8.sub(b, d), OPERAND_BYTES * 9);
      v128.store(to, i16x8.add(b, d), OPERAND_BYTES * 10);
    }
  }
}

/** Writes the product of two pairs' operands as a 32 × 32 block of i32, whose rows lie `stride` bytes apart. */
export function multiplyPairs(rows: usize, columns: usize, half: usize, out: usize, stride: usize): void {
  for (let m: usize = 0; m < 7; m++) {
    const a = rows + <usize>load<u8>(FACTORS + 2 * m) * OPERAND_BYTES;
    const b = columns + <usize>load<u8>(FACTORS + 2 * m, 1) * OPERAND_BYTES;
    for (let row: usize = 0; row < 16; row += 2) {
      tileWhole(
        a + (row >> 3) * HALF_STRIP + (row & 7) * 4,
        b,
        b + HALF_STRIP,
        half,
        PRODUCTS + m * PRODUCT_BYTES + row * 64,
      );
    }
  }
  for (let at: usize = 0; at < PRODUCT_BYTES; at += 16) {
    const from = PRODUCTS + at;
    const m1 = v128.load(from);
    const m2 = v128.load(from, PRODUCT_BYTES);
    const m3 = v128.load(from, PRODUCT_BYTES * 2);
    const m4 = v128.load(from, PRODUCT_BYTES * 3);
    const m5 = v128.load(from, PRODUCT_BYTES * 4);
    const m6 = v128.load(from, PRODUCT_BYTES * 5);
    const m7 = v128.load(from, PRODUCT_BYTES * 6);
    const above = out + (at >> 6) * stride + (at & 63);
    const below = above + stride * 16;
    v128.store(above, i32x4.add(i32x4.add(m1, m4), i32x4.sub(m7, m5)));
    v128.store(above, i32x4.add(m3, m5), 64);
    v128.store(below, i32x4.add(m2, m4));
    v128.store(below, i32x4.add(i32x4.sub(m1, m2), i32x4.add(m3, m6)), 64);
  }
}
