// Left-looking Cholesky on 4 × 4 tiles. Each finished tile of L is also written to a packed strip of its four
// rows, so a tile's whole update is one call of the micro-kernel and nothing is packed twice.
import { tileExact } from './tile';

/** Strips worked on together, so that an earlier strip is fetched once for all of them. */
const STRIP_BLOCK: usize = 8;

/** Where strip `i` starts: it holds 4(i + 1) steps. */
function stripOffset(i: usize): usize {
  return i * (i + 1) * 64;
}

export function choleskyScratch(size: usize): usize {
  return stripOffset(size / 4) + size * 16;
}

/** Factorises a diagonal tile into `packed`. Returns the row whose pivot is not above its floor, or -1. */
function factorTile(c: usize, stride: usize, packed: usize, floors: usize, reciprocals: usize): i32 {
  for (let j: usize = 0; j < 4; j++) {
    for (let i = j; i < 4; i++) {
      let value = load<f64>(c + i * stride + j * 8);
      for (let k: usize = 0; k < j; k++) {
        value -= load<f64>(packed + k * 32 + i * 8) * load<f64>(packed + k * 32 + j * 8);
      }
      if (i === j) {
        if (!(value > load<f64>(floors + j * 8))) return <i32>j;
        value = sqrt(value);
        store<f64>(reciprocals + j * 8, 1 / value);
      } else value *= load<f64>(reciprocals + j * 8);
      store<f64>(packed + j * 32 + i * 8, value);
      store<f64>(c + i * stride + j * 8, value);
    }
  }
  return -1;
}

/** Divides two rows of a tile by the transpose of the diagonal tile above them. */
function solveRows(c: usize, stride: usize, packed: usize, diagonal: usize, reciprocals: usize): void {
  for (let j: usize = 0; j < 4; j++, c += 8) {
    let v = v128.load64_lane(c + stride, v128.load64_zero(c), 1);
    for (let k: usize = 0; k < j; k++) {
      v = f64x2.sub(v, f64x2.mul(v128.load(packed + k * 32), v128.load64_splat(diagonal + k * 32 + j * 8)));
    }
    v = f64x2.mul(v, v128.load64_splat(reciprocals + j * 8));
    v128.store(packed + j * 32, v);
    v128.store64_lane(c, v, 0);
    v128.store64_lane(c + stride, v, 1);
  }
}

/**
 * Overwrites the lower triangle of a row-major matrix with L. `size` is a multiple of 4. Returns -1, or the
 * first row whose pivot is at most `tolerance` times its diagonal entry.
 */
export function cholesky(a: usize, size: usize, stride: usize, tolerance: f64, scratch: usize): i32 {
  const strips = size / 4;
  const floors = scratch + stripOffset(strips);
  const reciprocals = floors + size * 8;
  for (let i: usize = 0; i < size; i++) {
    store<f64>(floors + i * 8, tolerance * abs(load<f64>(a + i * stride + i * 8)));
  }
  for (let first: usize = 0; first < strips; first += STRIP_BLOCK) {
    const last = min(first + STRIP_BLOCK, strips);
    for (let j: usize = 0; j < last; j++) {
      const above = scratch + stripOffset(j);
      for (let i = max(first, j); i < last; i++) {
        const strip = scratch + stripOffset(i);
        const c = a + i * 4 * stride + j * 32;
        const packed = strip + j * 128;
        if (j > 0) tileExact(strip, above, j * 4, c, stride, -1);
        if (i === j) {
          const failed = factorTile(c, stride, packed, floors + j * 32, reciprocals + j * 32);
          if (failed >= 0) return <i32>j * 4 + failed;
        } else {
          solveRows(c, stride, packed, above + j * 128, reciprocals + j * 32);
          solveRows(c + stride * 2, stride, packed + 16, above + j * 128, reciprocals + j * 32);
        }
      }
    }
  }
  return -1;
}
