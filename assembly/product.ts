// General f64 products. Sizes count values and are multiples of 8 (the depth may be anything); strides are bytes.
import { multiplyAdd } from './simd';
import { tileExact } from './tile';

const DEPTH_BLOCK: usize = 256;
const COLUMN_BLOCK: usize = 256;
/** The scratch that `multiply` needs: two strips of A and a block of B. */
export const PRODUCT_SCRATCH: usize = (8 + COLUMN_BLOCK) * DEPTH_BLOCK * 8;

/** Packs four lines, `across` bytes apart, whose values lie `along` bytes apart. */
function packStrip(from: usize, across: usize, along: usize, steps: usize, to: usize): void {
  for (const end = to + steps * 32; to < end; to += 32, from += along) {
    v128.store(to, v128.load64_lane(from + across, v128.load64_zero(from), 1));
    v128.store(to, v128.load64_lane(from + across * 3, v128.load64_zero(from + across * 2), 1), 16);
  }
}

/** C += factor · A·B, for a row-major C of `rows` × `columns`. Swapping an operand's strides transposes it. */
export function multiply(
  rows: usize,
  columns: usize,
  depth: usize,
  factor: f64,
  a: usize,
  aRow: usize,
  aColumn: usize,
  b: usize,
  bRow: usize,
  bColumn: usize,
  c: usize,
  cRow: usize,
  scratch: usize,
): void {
  const block = scratch + DEPTH_BLOCK * 64;
  for (let k: usize = 0; k < depth; k += DEPTH_BLOCK) {
    const steps = min(DEPTH_BLOCK, depth - k);
    for (let first: usize = 0; first < columns; first += COLUMN_BLOCK) {
      const width = min(COLUMN_BLOCK, columns - first);
      for (let j: usize = 0; j < width; j += 4) {
        packStrip(b + k * bRow + (first + j) * bColumn, bColumn, bRow, steps, block + j * steps * 8);
      }
      for (let i: usize = 0; i < rows; i += 8) {
        const strip = steps * 32;
        packStrip(a + i * aRow + k * aColumn, aRow, aColumn, steps, scratch);
        packStrip(a + (i + 4) * aRow + k * aColumn, aRow, aColumn, steps, scratch + strip);
        for (let j: usize = 0; j < width; j += 8) {
          const left = block + j * steps * 8;
          for (let row: usize = 0; row < 8; row += 2) {
            const pair = scratch + (row >> 2) * strip + (row & 2) * 8;
            tileExact(pair, left, left + strip, steps, c + (i + row) * cRow + (first + j) * 8, cRow, factor);
          }
        }
      }
    }
  }
}

/** y += factor · x, over `count` f64 values. */
export function addScaled(y: usize, x: usize, count: usize, factor: f64): void {
  const scale = f64x2.splat(factor);
  const end = y + count * 8;
  for (; y + 8 < end; y += 16, x += 16) v128.store(y, multiplyAdd<f64>(v128.load(y), v128.load(x), scale));
  if (y < end) store<f64>(y, load<f64>(y) + load<f64>(x) * factor);
}
