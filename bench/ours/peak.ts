// The most that WebAssembly's 128-bit vectors can do: multiplies and adds that touch no memory.

/** One of the product's tiles. Calling it from here costs less than from JavaScript. */
declare function tile(
  a: usize,
  left: usize,
  right: usize,
  steps: usize,
  c: usize,
  stride: usize,
  factor: f64,
): void;

export function repeatTile(times: i32, a: usize, left: usize, right: usize, steps: usize, c: usize): void {
  for (let i = 0; i < times; i++) tile(a, left, right, steps, c, 128, 1);
}

/** c·k + k: in f64, or for i32 in pairs of 16 bits. */
function step<T>(c: v128, k: v128): v128 {
  if (isFloat<T>()) return f64x2.add(f64x2.mul(c, k), k);
  return i32x4.add(i32x4.dot_i16x8_s(c, k), k);
}

/** Twelve independent chains hide the latency of two multipliers and two adders, and still fit in registers. */
function chains<T>(steps: i32, factor: T, first: T): T {
  const k = v128.splat<T>(factor);
  let c0 = v128.splat<T>(first);
  let c1 = v128.add<T>(c0, k);
  let c2 = v128.add<T>(c1, k);
  let c3 = v128.add<T>(c2, k);
  let c4 = v128.add<T>(c3, k);
  let c5 = v128.add<T>(c4, k);
  let c6 = v128.add<T>(c5, k);
  let c7 = v128.add<T>(c6, k);
  let c8 = v128.add<T>(c7, k);
  let c9 = v128.add<T>(c8, k);
  let c10 = v128.add<T>(c9, k);
  let c11 = v128.add<T>(c10, k);
  do {
    c0 = step<T>(c0, k);
    c1 = step<T>(c1, k);
    c2 = step<T>(c2, k);
    c3 = step<T>(c3, k);
    c4 = step<T>(c4, k);
    c5 = step<T>(c5, k);
    c6 = step<T>(c6, k);
    c7 = step<T>(c7, k);
    c8 = step<T>(c8, k);
    c9 = step<T>(c9, k);
    c10 = step<T>(c10, k);
    c11 = step<T>(c11, k);
  } while (--steps);
  c0 = v128.add<T>(v128.add<T>(c0, c1), v128.add<T>(c2, c3));
  c4 = v128.add<T>(v128.add<T>(c4, c5), v128.add<T>(c6, c7));
  c8 = v128.add<T>(v128.add<T>(c8, c9), v128.add<T>(c10, c11));
  return v128.extract_lane<T>(v128.add<T>(v128.add<T>(c0, c4), c8), 0);
}

export function peakFast(steps: i32, factor: i32, first: i32): i32 {
  return chains<i32>(steps, factor, first);
}

export function peakExact(steps: i32, factor: f64, first: f64): f64 {
  return chains<f64>(steps, factor, first);
}
