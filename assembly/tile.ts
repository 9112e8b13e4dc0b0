// The one micro-kernel under the Gram matrix, products and factorisations.
//
// Operands are packed in strips of 32 bytes a step: 8 columns by a pair of 16-bit rows, or 4 columns by one
// f64 row. A tile is 4 broadcasts × 2 vectors; a larger one spills registers in V8.
import { multiplyAdd } from './simd';

function addTo(c: usize, v: v128, factor: v128): void {
  v128.store(c, multiplyAdd<f64>(v128.load(c), v, factor));
}

function addIntegers(c: usize, v: v128, factor: v128): void {
  addTo(c, f64x2.convert_low_i32x4_s(v), factor);
  addTo(c + 16, f64x2.convert_low_i32x4_s(v128.shuffle<i64>(v, v, 1, 1)), factor);
}

function flush<T>(c: usize, left: v128, right: v128, factor: v128): void {
  if (isFloat<T>()) {
    addTo(c, left, factor);
    addTo(c + 16, right, factor);
  } else {
    inline.always(addIntegers(c, left, factor));
    inline.always(addIntegers(c + 32, right, factor));
  }
}

function tile<T>(a: usize, b: usize, steps: usize, c: usize, stride: usize, factor: f64): void {
  let c0 = i32x4.splat(0);
  let c1 = c0;
  let c2 = c0;
  let c3 = c0;
  let c4 = c0;
  let c5 = c0;
  let c6 = c0;
  let c7 = c0;
  const end = a + steps * 32;
  do {
    const left = v128.load(b);
    const right = v128.load(b, 16);
    let v = v128.load_splat<T>(a);
    c0 = multiplyAdd<T>(c0, v, left);
    c1 = multiplyAdd<T>(c1, v, right);
    v = v128.load_splat<T>(a, sizeof<T>());
    c2 = multiplyAdd<T>(c2, v, left);
    c3 = multiplyAdd<T>(c3, v, right);
    v = v128.load_splat<T>(a, sizeof<T>() * 2);
    c4 = multiplyAdd<T>(c4, v, left);
    c5 = multiplyAdd<T>(c5, v, right);
    v = v128.load_splat<T>(a, sizeof<T>() * 3);
    c6 = multiplyAdd<T>(c6, v, left);
    c7 = multiplyAdd<T>(c7, v, right);
    a += 32;
    b += 32;
  } while (a < end);
  const scale = f64x2.splat(factor);
  inline.always(flush<T>(c, c0, c1, scale));
  inline.always(flush<T>(c + stride, c2, c3, scale));
  inline.always(flush<T>(c + stride * 2, c4, c5, scale));
  inline.always(flush<T>(c + stride * 3, c6, c7, scale));
}

// Both are exported from the binary, which keeps them out of line: V8 optimises a function only between
// calls, so a tile inlined into a long loop would run unoptimised to the loop's end.

/** Adds factor · aᵀb to a 4 × 8 block of f64, whose rows lie `stride` bytes apart. `steps` is at least 1. */
export function tileFast(a: usize, b: usize, steps: usize, c: usize, stride: usize, factor: f64): void {
  inline.always(tile<i32>(a, b, steps, c, stride, factor));
}

/** The same for f64 strips and a 4 × 4 block. */
export function tileExact(a: usize, b: usize, steps: usize, c: usize, stride: usize, factor: f64): void {
  inline.always(tile<f64>(a, b, steps, c, stride, factor));
}
