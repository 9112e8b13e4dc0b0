// A network as plain data: what is saved, sent to workers and packed for the kernels.

/** `'fast'` projects in 16 bits and sums 12-bit features exactly; `'f64'` is double precision throughout. */
export type Precision = 'fast' | 'f64';

/**
 * How raw columns are encoded, as SCALING_FIELDS numbers a column:
 * fill, low, high, centre, gain, squash, stretch, shift. A missing value becomes `fill`. Then with
 * u = (clamp(x, low, high) − centre)·gain, the result is (squash ? asinh(u) : u)·stretch + shift.
 */
export type Scaling = Float64Array;
export const SCALING_FIELDS = 8;

/**
 * A hidden layer on encoded rows x. Its features are centred, so that each lies within ±½:
 * sigmoid(w·x + bias) − ½, then exp(w·x + bias − falloff·|x|²) − ½, then gain·x for each linear unit.
 * The Gaussians share one metric, in which |x|² = Σ diagonal·x² + Σ (axis·x)².
 */
export interface Layer {
  /** A row for each sigmoid, then one for each Gaussian. */
  readonly weights: Float64Array;
  readonly biases: Float64Array;
  /** One for each Gaussian. */
  readonly falloffs: Float64Array;
  /** One for each input. */
  readonly diagonal: Float64Array;
  /** Any number of rows. */
  readonly axes: Float64Array;
  /** Empty, or one for each input. */
  readonly linearGains: Float64Array;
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

export const featureCount = (layer: Layer): number => layer.biases.length + layer.linearGains.length;
