// Recursive LU with partial pivoting, on a row-major matrix whose size is a multiple of 8.
import { multiply } from './product';
import { solveTriangular } from './triangular';

function swapRows(a: usize, b: usize, bytes: usize): void {
  for (const end = a + bytes; a < end; a += 16, b += 16) {
    const kept = v128.load(a);
    v128.store(a, v128.load(b));
    v128.store(b, kept);
  }
}

/** Eliminates the eight columns from `first`, swapping whole rows. Each pass also finds the next column's pivot. */
function factorStrip(a: usize, size: usize, stride: usize, first: usize, swaps: usize): i32 {
  let best = first;
  let largest: f64 = 0;
  for (let i = first; i < size; i++) {
    const magnitude = abs(load<f64>(a + i * stride + first * 8));
    if (magnitude > largest) {
      largest = magnitude;
      best = i;
    }
  }
  for (let j = first; j < first + 8; j++) {
    if (largest === 0) return <i32>j;
    store<usize>(swaps + j * 4, best);
    if (best !== j) swapRows(a + j * stride, a + best * stride, size * 8);
    const top = a + j * stride + j * 8;
    const pivot = load<f64>(top);
    const bytes = (first + 8 - j) * 8;
    // An odd value first, so that the rest go in pairs.
    const paired: usize = bytes & 8 ? 8 : 16;
    largest = 0;
    for (let i = j + 1, row = top + stride; i < size; i++, row += stride) {
      const multiplier = load<f64>(row) / pivot;
      store<f64>(row, multiplier);
      if (bytes === 8) continue;
      const next = load<f64>(row, 8) - multiplier * load<f64>(top, 8);
      if (paired === 16) store<f64>(row, next, 8);
      const factor = f64x2.splat(multiplier);
      for (let at = paired; at < bytes; at += 16)
        v128.store(row + at, f64x2.sub(v128.load(row + at), f64x2.mul(factor, v128.load(top + at))));
      if (abs(next) > largest) {
        largest = abs(next);
        best = i;
      }
    }
  }
  return -1;
}

/**
 * Factorises `width` columns from `first` in place: call it with 0 and `size`. Row j was swapped with row
 * `swaps[j]`, in that order. Returns -1, or the first column that has no pivot but 0.
 */
export function lu(
  a: usize,
  size: usize,
  stride: usize,
  first: usize,
  width: usize,
  swaps: usize,
  scratch: usize,
): i32 {
  if (width === 8) return factorStrip(a, size, stride, first, swaps);
  const left = (width / 16) * 8;
  const failed = lu(a, size, stride, first, left, swaps, scratch);
  if (failed >= 0) return failed;
  const corner = a + first * (stride + 8);
  const upper = corner + left * 8;
  const lower = corner + left * stride;
  const right = width - left;
  solveTriangular(corner, stride, 8, left, true, true, upper, stride, right, scratch);
  multiply(
    size - first - left,
    right,
    left,
    -1,
    lower,
    stride,
    8,
    upper,
    stride,
    8,
    lower + left * 8,
    stride,
    scratch,
  );
  return lu(a, size, stride, first + left, right, swaps, scratch);
}
