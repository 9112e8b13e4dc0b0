// The kernels of iterative fits, for a group of four rows: φᵀr, and features kept as 16-bit integers between passes.
import { held, multiplyAdd, total } from './simd';

function addGradient<T>(phi: usize, stride: usize, residuals: usize, outputs: usize, gradient: usize): void {
  for (let output: usize = 0; output < outputs; output++, residuals += 8) {
    const r0 = v128.splat<T>(<T>load<f64>(residuals));
    const r1 = v128.splat<T>(<T>load<f64>(residuals + outputs * 8));
    const r2 = v128.splat<T>(<T>load<f64>(residuals + outputs * 16));
    const r3 = v128.splat<T>(<T>load<f64>(residuals + outputs * 24));
    for (let f = phi; f < phi + stride; f += 16, gradient += 16) {
      let sum = multiplyAdd<T>(v128.load(gradient), r0, v128.load(f));
      sum = multiplyAdd<T>(sum, r1, v128.load(f + stride));
      sum = multiplyAdd<T>(sum, r2, v128.load(f + stride * 2));
      v128.store(gradient, multiplyAdd<T>(sum, r3, v128.load(f + stride * 3)));
    }
  }
}

/** Adds to each output's row of f32 sums the four rows of `phi`, times their f64 residuals (4 × `outputs`). */
export function gradientFast(phi: usize, stride: usize, residuals: usize, outputs: usize, sums: usize): void {
  addGradient<f32>(phi, stride, residuals, outputs, sums);
}

export function gradientExact(
  phi: usize,
  stride: usize,
  residuals: usize,
  outputs: usize,
  sums: usize,
): void {
  addGradient<f64>(phi, stride, residuals, outputs, sums);
}

/** A feature of 1 would be this many counts. */
const COUNTS: f32 = 32768;

/** Rounds `bytes` bytes of f32 features to half as many at `to`. */
export function narrowFeatures(phi: usize, bytes: usize, to: usize): void {
  const counts = held<f32>(COUNTS);
  for (const end = phi + bytes; phi < end; phi += 32, to += 16) {
    const low = i32x4.trunc_sat_f32x4_s(f32x4.nearest(f32x4.mul(v128.load(phi), counts)));
    const high = i32x4.trunc_sat_f32x4_s(f32x4.nearest(f32x4.mul(v128.load(phi, 16), counts)));
    v128.store(to, i16x8.narrow_i32x4_s(low, high));
  }
}

/** The reverse: fills `bytes` bytes at `phi`. */
export function widenFeatures(from: usize, bytes: usize, phi: usize): void {
  const worth = held<f32>(1 / COUNTS);
  for (const end = phi + bytes; phi < end; phi += 64, from += 32) {
    v128.store(phi, f32x4.mul(f32x4.convert_i32x4_s(v128.load16x4_s(from)), worth));
    v128.store(phi, f32x4.mul(f32x4.convert_i32x4_s(v128.load16x4_s(from, 8)), worth), 16);
    v128.store(phi, f32x4.mul(f32x4.convert_i32x4_s(v128.load16x4_s(from, 16)), worth), 32);
    v128.store(phi, f32x4.mul(f32x4.convert_i32x4_s(v128.load16x4_s(from, 24)), worth), 48);
  }
}

/** The scores of four rows of f32 features, as `readoutFast` writes them. Each weight is loaded once for all four. */
export function readoutFour(phi: usize, stride: usize, weights: usize, outputs: usize, out: usize): void {
  const rowBytes = outputs * 8;
  for (let output: usize = 0; output < outputs; output += 2, out += 16) {
    // An odd last output is done twice.
    const next = output + 1 < outputs ? stride : 0;
    let a0 = f32x4.splat(0);
    let a1 = a0;
    let a2 = a0;
    let a3 = a0;
    let b0 = a0;
    let b1 = a0;
    let b2 = a0;
    let b3 = a0;
    let w = weights + output * stride;
    for (let f = phi, end = phi + stride; f < end; f += 16, w += 16) {
      const a = v128.load(w);
      const b = v128.load(w + next);
      let v = v128.load(f);
      a0 = multiplyAdd<f32>(a0, v, a);
      b0 = multiplyAdd<f32>(b0, v, b);
      v = v128.load(f + stride);
      a1 = multiplyAdd<f32>(a1, v, a);
      b1 = multiplyAdd<f32>(b1, v, b);
      v = v128.load(f + stride * 2);
      a2 = multiplyAdd<f32>(a2, v, a);
      b2 = multiplyAdd<f32>(b2, v, b);
      v = v128.load(f + stride * 3);
      a3 = multiplyAdd<f32>(a3, v, a);
      b3 = multiplyAdd<f32>(b3, v, b);
    }
    storeTotals(out, rowBytes, a0, a1, a2, a3);
    if (next) storeTotals(out + 8, rowBytes, b0, b1, b2, b3);
  }
}

function storeTotals(out: usize, rowBytes: usize, v0: v128, v1: v128, v2: v128, v3: v128): void {
  store<f64>(out, total<f32>(v0));
  store<f64>(out + rowBytes, total<f32>(v1));
  store<f64>(out + rowBytes * 2, total<f32>(v2));
  store<f64>(out + rowBytes * 3, total<f32>(v3));
}
