// φᵀr for a group of four rows: the readout's transpose.
import { multiplyAdd } from './simd';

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
