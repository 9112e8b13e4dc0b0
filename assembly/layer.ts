/**
 * A hidden layer in memory, written by src/engine/pack-layer.ts in this order.
 *
 * A row is first projected on the metric's axes, the sigmoids and the Gaussians, in that order. The weights
 * lie in strips of 128 bytes a step: 32 units by a pair of 16-bit inputs, or 16 units by one f64 input.
 * Every other array is f32 on the fast path and f64 on the exact one.
 */
@unmanaged
export class Layer {
  inputs: usize = 0;
  /** Steps in a strip. */
  steps: usize = 0;
  strips: usize = 0;
  /** Axes of the Gaussians' metric: a multiple of 4. */
  axes: usize = 0;
  sigmoids: usize = 0;
  gaussians: usize = 0;
  /** Linear units: none, or one for each input. */
  linears: usize = 0;
  weights: usize = 0;
  /** For each projection: what one count of an integer sum is worth, the bias, and a Gaussian's falloff. */
  gains: usize = 0;
  biases: usize = 0;
  falloffs: usize = 0;
  /** For each input, as f64: its weight in the metric, and its linear unit's gain. */
  diagonal: usize = 0;
  linearGains: usize = 0;
  /** Scratch for four rows: rounded inputs, the non-zero steps of one row, and projections. */
  rounded: usize = 0;
  nonZero: usize = 0;
  sums: usize = 0;
}
