// The kernel of each kind of block, and the same function in plain JavaScript. assembly/features.ts has them in this order.
import type { ScoreKernels } from './kernels.js';

interface Activation {
  /** The fast kernel takes its argument times this. */
  gain(kernels: ScoreKernels): number;
  /** `z` is w·x + bias, or for a unit with no weights its own input. `length` is |x|² in the layer's metric. */
  plain(z: number, factor: number, length: number): number;
}

export const ACTIVATIONS = {
  sigmoid: { gain: (kernels) => kernels.SIGMOID_GAIN.value, plain: (z) => 1 / (1 + Math.exp(-z)) - 0.5 },
  gaussian: { gain: () => Math.LOG2E, plain: (z, falloff, length) => Math.exp(z - falloff * length) - 0.5 },
  cosine: { gain: () => 0.5 / Math.PI, plain: (z) => Math.cos(z) / 2 },
  linear: { gain: () => 1, plain: (input, gain) => gain * input },
} satisfies Record<string, Activation>;

export type BlockKind = keyof typeof ACTIVATIONS;
