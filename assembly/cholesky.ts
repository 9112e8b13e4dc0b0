// Left-looking Cholesky on bands of 8 rows. Each finished block of L is also written to its band's two packed
// strips, so a block's update is made by the micro-kernel and nothing is packed twice.
import { tileExact } from './tile';

/** Bands worked on together, and steps at a time, so that an earlier band is fetched once for all of them. */
const BAND_BLOCK: usize = 8;
const DEPTH_BLOCK: usize = 256;

/** Band i has two strips of 8i steps: all that lies left of its diagonal block. */
function bandOffset(i: usize): usize {
  return i * (i - 1) * 256;
}

/** Where a row's packed values start. */
function packedRow(row: usize): usize {
  return bandOffset(row >> 3) + (row & 4) * (row >> 3) * 64 + (row & 3) * 8;
}

export function choleskyScratch(size: usize): usize {
  return bandOffset(size / 8) + size * 16;
}

/** Factorises a diagonal block in place. Returns the row whose pivot is not above its floor, or -1. */
function factorBlock(c: usize, stride: usize, floors: usize, reciprocals: usize): i32 {
  for (let j: usize = 0; j < 8; j++) {
    for (let i = j; i < 8; i++) {
      let value = load<f64>(c + i * stride + j * 8);
      for (let k: usize = 0; k < j; k++)
        value -= load<f64>(c + i * stride + k * 8) * load<f64>(c + j * stride + k * 8);
      if (i === j) {
        if (!(value > load<f64>(floors + j * 8))) return <i32>j;
        value = sqrt(value);
        store<f64>(reciprocals + j * 8, 1 / value);
      } else value *= load<f64>(reciprocals + j * 8);
      store<f64>(c + i * stride + j * 8, value);
    }
  }
  return -1;
}

/** Divides four rows of a block by the transpose of the diagonal block above them, and packs them. */
function solveRows(c: usize, stride: usize, packed: usize, diagonal: usize, reciprocals: usize): void {
  for (let j: usize = 0; j < 8; j++, c += 8, diagonal += stride) {
    let upper = v128.load64_lane(c + stride, v128.load64_zero(c), 1);
    let lower = v128.load64_lane(c + stride * 3, v128.load64_zero(c + stride * 2), 1);
    for (let k: usize = 0; k < j; k++) {
      const factor = v128.load64_splat(diagonal + k * 8);
      upper = f64x2.sub(upper, f64x2.mul(v128.load(packed + k * 32), factor));
      lower = f64x2.sub(lower, f64x2.mul(v128.load(packed + k * 32, 16), factor));
    }
    upper = f64x2.mul(upper, v128.load64_splat(reciprocals + j * 8));
    lower = f64x2.mul(lower, v128.load64_splat(reciprocals + j * 8));
    v128.store(packed + j * 32, upper);
    v128.store(packed + j * 32, lower, 16);
    v128.store64_lane(c, upper, 0);
    v128.store64_lane(c + stride, upper, 1);
    v128.store64_lane(c + stride * 2, lower, 0);
    v128.store64_lane(c + stride * 3, lower, 1);
  }
}

/**
 * Overwrites rows `start` to `stop` of the lower triangle of a row-major matrix with those of L. The rows above them
 * must be done already, with the same scratch. All three counts are multiples of 8. Returns -1, or the first row
 * whose pivot is at most `tolerance` times its diagonal entry.
 */
export function cholesky(
  a: usize,
  size: usize,
  stride: usize,
  tolerance: f64,
  scratch: usize,
  start: usize,
  stop: usize,
): i32 {
  const floors = scratch + bandOffset(size / 8);
  const reciprocals = floors + size * 8;
  for (let i = start; i < stop; i++)
    store<f64>(floors + i * 8, tolerance * abs(load<f64>(a + i * stride + i * 8)));
  for (let first = start; first < stop; first += BAND_BLOCK * 8) {
    const end = min(first + BAND_BLOCK * 8, stop);
    for (let j: usize = 0; j < end; j += 8) {
      const columns = a + j * 8;
      for (let k: usize = 0; k < j; k += DEPTH_BLOCK) {
        const from = scratch + k * 32;
        const left = from + packedRow(j);
        const right = from + packedRow(j + 4);
        for (let i = max(first, j); i < end; i += 2) {
          tileExact(
            from + packedRow(i),
            left,
            right,
            min(DEPTH_BLOCK, j - k),
            columns + i * stride,
            stride,
            -1,
          );
        }
      }
      const diagonal = columns + j * stride;
      if (j >= first) {
        const failed = factorBlock(diagonal, stride, floors + j * 8, reciprocals + j * 8);
        if (failed >= 0) return <i32>j + failed;
      }
      for (let i = max(first, j + 8); i < end; i += 4) {
        solveRows(
          columns + i * stride,
          stride,
          scratch + packedRow(i) + j * 32,
          diagonal,
          reciprocals + j * 8,
        );
      }
    }
  }
  return -1;
}
