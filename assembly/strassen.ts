// One level of Strassen's scheme for the 12-bit Gram matrix: seven products in place of eight.
//
// Two neighbouring bands, cut at half depth, make four quarters: a and b are the first band's early and late
// steps, c and d the second's. Their sums and differences take 13 bits. A product of those may wrap around an i32,
// but the four results fit one, so they are exact. A second level is no faster: its additions cost what it saves.
import { tileWhole } from './tile';

/** Half of a panel's strip, and a cache line so that strips do not compete for the same cache sets. */
const HALF_STRIP: usize = 128 * 32 + 64;
const OPERAND_BYTES: usize = 2 * HALF_STRIP;
/** What `prepareOperands` writes of one pair of bands: for all later pairs to use, and for its own rows alone. */
export const PAIR_BYTES: usize = 5 * OPERAND_BYTES;
export const OWN_BYTES: usize = 4 * OPERAND_BYTES;

/** Seven products of 16 × 16 i32. */
const PRODUCT_BYTES: usize = 1024;
const PRODUCTS: usize = memory.data(7 * 1024, 16);

/** `strips` is the first of the pair's four strips, which lie `stride` bytes apart and have 2·`half` steps. */
export function prepareOperands(strips: usize, stride: usize, half: usize, kept: usize, own: usize): void {
  const late = half * 32;
  for (let strip: usize = 0; strip < 2; strip++) {
    let to = strip * HALF_STRIP;
    for (let from = strips + strip * stride, end = from + late; from < end; from += 16, to += 16) {
      const a = v128.load(from);
      const b = v128.load(from + late);
      const c = v128.load(from + 2 * stride);
      const d = v128.load(from + 2 * stride + late);
      v128.store(kept + to, i16x8.add(a, d));
      v128.store(kept + to, i16x8.sub(c, d), OPERAND_BYTES);
      v128.store(kept + to, i16x8.sub(b, a), OPERAND_BYTES * 2);
      v128.store(kept + to, i16x8.add(a, c), OPERAND_BYTES * 3);
      v128.store(kept + to, i16x8.add(b, d), OPERAND_BYTES * 4);
      v128.store(own + to, i16x8.add(c, d));
      v128.store(own + to, i16x8.add(a, b), OPERAND_BYTES);
      v128.store(own + to, i16x8.sub(c, a), OPERAND_BYTES * 2);
      v128.store(own + to, i16x8.sub(b, d), OPERAND_BYTES * 3);
    }
  }
}

/** Product `m` of two operands, each of which is two strips that lie some bytes apart. */
function product(m: usize, a: usize, aApart: usize, b: usize, bApart: usize, half: usize): void {
  for (let row: usize = 0; row < 16; row += 2)
    tileWhole(
      a + (row >> 3) * aApart + (row & 7) * 4,
      b,
      b + bApart,
      half,
      PRODUCTS + m * PRODUCT_BYTES + row * 64,
    );
}

/**
 * Writes the product of pairs i and j as a 32 × 32 block of i32, whose rows lie `stride` bytes apart. The quarters a and d
 * are read where they lie in the panel, whose strips are `apart` bytes apart.
 */
export function multiplyPairs(
  panel: usize,
  apart: usize,
  kept: usize,
  own: usize,
  i: usize,
  j: usize,
  half: usize,
  out: usize,
  stride: usize,
): void {
  const rows = panel + i * 4 * apart;
  const columns = panel + j * 4 * apart;
  const d = apart * 2 + half * 32;
  const right = kept + j * PAIR_BYTES;
  product(0, kept + i * PAIR_BYTES, HALF_STRIP, right, HALF_STRIP, half);
  product(1, own, HALF_STRIP, columns, apart, half);
  product(2, rows, apart, right + OPERAND_BYTES, HALF_STRIP, half);
  product(3, rows + d, apart, right + OPERAND_BYTES * 2, HALF_STRIP, half);
  product(4, own + OPERAND_BYTES, HALF_STRIP, columns + d, apart, half);
  product(5, own + OPERAND_BYTES * 2, HALF_STRIP, right + OPERAND_BYTES * 3, HALF_STRIP, half);
  product(6, own + OPERAND_BYTES * 3, HALF_STRIP, right + OPERAND_BYTES * 4, HALF_STRIP, half);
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
