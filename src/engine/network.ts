// A network as plain data: what is saved, sent to workers and packed for the kernels.
import type { BlockKind } from './activations.js';

/** `'fast'` projects in 16 bits and sums 12-bit features exactly; `'f64'` is double precision throughout. */
export type Precision = 'fast' | 'f64';

/**
 * How raw columns are encoded, as SCALING_FIELDS numbers a column:
 * fill, low, high, centre, gain, squash, stretch, shift. A missing value becomes `fill`. Then with
 * u = (clamp(x, low, high) − centre)·gain, the result is (squash ? asinh(u) : u)·stretch + shift.
 */
export type Scaling = Float64Array;
export const SCALING_FIELDS = 8;

/** How Gaussian units measure distance: |x|² = Σ diagonal·x² + Σ (axis·x)². */
export interface DistanceMetric {
  /** One for each input. */
  readonly diagonal: Float64Array;
  /** Any number of rows. */
  readonly axes: Float64Array;
}

/** Units of one kind. activations.ts says what each kind computes, and so which of these arrays it leaves empty. */
export interface Block {
  readonly kind: BlockKind;
  /** A row of weights, and a bias, for each unit. */
  readonly weights: Float64Array;
  readonly biases: Float64Array;
  /** One more number for each unit: a Gaussian's falloff, or a linear unit's gain. */
  readonly factors: Float64Array;
  /** At most one block of a layer has a metric. */
  readonly metric?: DistanceMetric;
}

/** A hidden layer on encoded rows. Its features are those of its blocks, in order, and each lies within ±½. */
export interface Layer {
  readonly inputs: number;
  /** The blocks that have weights come first. Their units are the hidden units. */
  readonly blocks: readonly Block[];
}

/** From features to scores. */
export interface Readout {
  /** A row of coefficients for each output. */
  readonly coefficients: Float64Array;
  readonly intercepts: Float64Array;
}

/** From raw columns to features. */
export interface FeatureSpec {
  readonly scaling: Scaling;
  readonly layer: Layer;
  readonly precision: Precision;
}

export const unitCount = ({ biases, factors }: Block): number => biases.length || factors.length;

export const featureCount = ({ blocks }: Layer): number =>
  blocks.reduce((count, block) => count + unitCount(block), 0);

export const hiddenCount = ({ blocks }: Layer): number =>
  blocks.reduce((count, { biases }) => count + biases.length, 0);

export const metricOf = ({ inputs, blocks }: Layer): DistanceMetric =>
  blocks.find(({ metric }) => metric)?.metric ?? {
    diagonal: new Float64Array(inputs),
    axes: new Float64Array(0),
  };
