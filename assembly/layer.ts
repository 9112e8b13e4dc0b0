/**
 * A hidden layer in memory, written by src/engine/pack-layer.ts in this order.
 *
 * A row is first projected on the metric's axes and then on each block's units, in order. The weights
 * lie in strips of 128 bytes a step: 32 units by a pair of 16-bit inputs, or 16 units by one f64 input.
 * A strip is stored as two halves, each with all the steps of its units, so that a tile reads consecutive cache lines.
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
  weights: usize = 0;
  /** For each projection: what one count of an integer sum is worth, the bias, and the unit's factor. */
  gains: usize = 0;
  biases: usize = 0;
  factors: usize = 0;
  /** For each input, as f64: its weight in the metric. */
  diagonal: usize = 0;

  /** Scratch for four rows: rounded inputs, the non-zero steps of one row, and projections. */
  rounded: usize = 0;
  nonZero: usize = 0;
  sums: usize = 0;
}

/** Units of one kind. The blocks follow their `Layer` in memory, and one with no units ends them. */
@unmanaged
export class Block {
  /** The kind's place in src/engine/activations.ts. */
  activation: i32 = 0;
  units: usize = 0;
  /** For units that take an input and no projection: their factors, as f64. */
  inputFactors: usize = 0;
}
