// The one micro-kernel under the Gram matrix, products and factorisations.
//
// Operands are packed in strips of 32 bytes a step: 8 columns by a pair of 16-bit rows, or 4 columns by one
// f64 row. A tile is 2 broadcasts from one strip × 4 vectors from two. More sums than these eight spill registers
// in V8, and 4 broadcasts × 2 vectors is a sixth slower, since a broadcast takes an arithmetic pipe.
import { multiplyAdd, storeFour } from './simd';

function addTo(c: usize, v: v128, factor: v128): void {
  v128.store(c, multiplyAdd<f64>(v128.load(c), v, factor));
}

export function addIntegers(c: usize, v: v128, factor: v128): void {
  addTo(c, f64x2.convert_low_i32x4_s(v), factor);
  addTo(c + 16, f64x2.convert_low_i32x4_s(v128.shuffle<i64>(v, v, 1, 1)), factor);
}

function flush<T>(c: usize, v0: v128, v1: v128, v2: v128, v3: v128, factor: v128): void {
  if (isFloat<T>()) {
    addTo(c, v0, factor);
    addTo(c + 16, v1, factor);
    addTo(c + 32, v2, factor);
    addTo(c + 48, v3, factor);
  } else {
    inline.always(addIntegers(c, v0, factor));
    inline.always(addIntegers(c + 32, v1, factor));
    inline.always(addIntegers(c + 64, v2, factor));
    inline.always(addIntegers(c + 96, v3, factor));
  }
}

/** With a `stride` of 0 the sums are stored as they are, one row after the other. */
function tile<T>(
  a: usize,
  left: usize,
  right: usize,
  steps: usize,
  c: usize,
  stride: usize,
  factor: f64,
): void {
  let c0 = i32x4.splat(0);
  let c1 = c0;
  let c2 = c0;
  let c3 = c0;
  let c4 = c0;
  let c5 = c0;
  let c6 = c0;
  let c7 = c0;
  const end = a + steps * 32;
  // Four steps a turn. The tests between them also stop V8 from loading later operands early and spilling.
  do {
    let upper = v128.load_splat<T>(a);
    let lower = v128.load_splat<T>(a, sizeof<T>());
    let v = v128.load(left);
    c0 = multiplyAdd<T>(c0, upper, v);
    c4 = multiplyAdd<T>(c4, lower, v);
    v = v128.load(left, 16);
    c1 = multiplyAdd<T>(c1, upper, v);
    c5 = multiplyAdd<T>(c5, lower, v);
    v = v128.load(right);
    c2 = multiplyAdd<T>(c2, upper, v);
    c6 = multiplyAdd<T>(c6, lower, v);
    v = v128.load(right, 16);
    c3 = multiplyAdd<T>(c3, upper, v);
    c7 = multiplyAdd<T>(c7, lower, v);
    a += 32;
    if (a === end) break;

    upper = v128.load_splat<T>(a);
    lower = v128.load_splat<T>(a, sizeof<T>());
    v = v128.load(left, 32);
    c0 = multiplyAdd<T>(c0, upper, v);
    c4 = multiplyAdd<T>(c4, lower, v);
    v = v128.load(left, 48);
    c1 = multiplyAdd<T>(c1, upper, v);
    c5 = multiplyAdd<T>(c5, lower, v);
    v = v128.load(right, 32);
    c2 = multiplyAdd<T>(c2, upper, v);
    c6 = multiplyAdd<T>(c6, lower, v);
    v = v128.load(right, 48);
    c3 = multiplyAdd<T>(c3, upper, v);
    c7 = multiplyAdd<T>(c7, lower, v);
    a += 32;
    if (a === end) break;

    upper = v128.load_splat<T>(a);
    lower = v128.load_splat<T>(a, sizeof<T>());
    v = v128.load(left, 64);
    c0 = multiplyAdd<T>(c0, upper, v);
    c4 = multiplyAdd<T>(c4, lower, v);
    v = v128.load(left, 80);
    c1 = multiplyAdd<T>(c1, upper, v);
    c5 = multiplyAdd<T>(c5, lower, v);
    v = v128.load(right, 64);
    c2 = multiplyAdd<T>(c2, upper, v);
    c6 = multiplyAdd<T>(c6, lower, v);
    v = v128.load(right, 80);
    c3 = multiplyAdd<T>(c3, upper, v);
    c7 = multiplyAdd<T>(c7, lower, v);
    a += 32;
    if (a === end) break;

    upper = v128.load_splat<T>(a);
    lower = v128.load_splat<T>(a, sizeof<T>());
    v = v128.load(left, 96);
    c0 = multiplyAdd<T>(c0, upper, v);
    c4 = multiplyAdd<T>(c4, lower, v);
    v = v128.load(left, 112);
    c1 = multiplyAdd<T>(c1, upper, v);
    c5 = multiplyAdd<T>(c5, lower, v);
    v = v128.load(right, 96);
    c2 = multiplyAdd<T>(c2, upper, v);
    c6 = multiplyAdd<T>(c6, lower, v);
    v = v128.load(right, 112);
    c3 = multiplyAdd<T>(c3, upper, v);
    c7 = multiplyAdd<T>(c7, lower, v);
    a += 32;
    left += 128;
    right += 128;
  } while (a < end);
  if (stride === 0) {
    storeFour(c, c0, c1, c2, c3);
    storeFour(c + 64, c4, c5, c6, c7);
    return;
  }
  const scale = f64x2.splat(factor);
  inline.always(flush<T>(c, c0, c1, c2, c3, scale));
  inline.always(flush<T>(c + stride, c4, c5, c6, c7, scale));
}

// These are exported from the binary, which keeps them out of line: V8 optimises a function only between
// calls, so a tile inlined into a long loop would run unoptimised to the loop's end.

/** Adds factor · aᵀ[left right] to a 2 × 16 block of f64, whose rows lie `stride` bytes apart. `steps` is at least 1. */
export function tileFast(
  a: usize,
  left: usize,
  right: usize,
  steps: usize,
  c: usize,
  stride: usize,
  factor: f64,
): void {
  inline.always(tile<i32>(a, left, right, steps, c, stride, factor));
}

/** Writes aᵀ[left right] as 2 × 16 i32. */
export function tileWhole(a: usize, left: usize, right: usize, steps: usize, c: usize): void {
  inline.always(tile<i32>(a, left, right, steps, c, 0, 0));
}

/** As `tileFast`, for f64 strips and a 2 × 8 block. */
export function tileExact(
  a: usize,
  left: usize,
  right: usize,
  steps: usize,
  c: usize,
  stride: usize,
  factor: f64,
): void {
  inline.always(tile<f64>(a, left, right, steps, c, stride, factor));
}
