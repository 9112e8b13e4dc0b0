import { ElrError } from '../core/errors.js';
import { checkOptions, LIST, oneOf, rule } from '../core/options.js';
import type { Layer } from '../engine/network.js';
import { dot, type MatrixLike, toMatrix, toVector } from './matrix.js';

/** A hidden layer as the papers write it, with one row of `weights` and one bias for each unit. */
export interface HiddenLayer {
  /** `'sigmoid'` (the default) is 1/(1 + exp(−w·x − b)); `'gaussian'` is exp(−b·|x − w|²). */
  readonly activation?: 'sigmoid' | 'gaussian';
  readonly weights: MatrixLike;
  readonly biases: ArrayLike<number>;
}

const RULES = {
  activation: oneOf('sigmoid', 'gaussian'),
  weights: rule('a matrix', (value) => typeof value === 'object'),
  biases: LIST,
};

/** A layer of sigmoids alone. */
export function sigmoidLayer(weights: Float64Array, biases: Float64Array, inputs: number): Layer {
  const none = new Float64Array(0);
  return {
    weights,
    biases,
    falloffs: none,
    diagonal: new Float64Array(inputs),
    axes: none,
    linearGains: none,
  };
}

/** Checks a user's layer, and copies it into the engine's form. */
export function toLayer(given: HiddenLayer, inputs: number): Layer {
  checkOptions(given, RULES, 'A layer');
  const { data, rows, cols } = toMatrix(given.weights, 'layer.weights');
  const biases = toVector(given.biases, 'layer.biases');
  if (cols !== inputs || biases.length !== rows) {
    const found = `${rows} × ${cols} weights and ${biases.length} biases`;
    const needed = `one bias and a row of ${inputs} weights, one for each input`;
    throw new ElrError('BAD_OPTION', `The layer has ${found}, but each unit needs ${needed}.`);
  }
  if (given.activation !== 'gaussian') return sigmoidLayer(data.slice(), biases, inputs);
  const bad = biases.findIndex((bias) => bias <= 0);
  if (bad >= 0)
    throw new ElrError('BAD_OPTION', `layer.biases[${bad}] must be positive for a Gaussian unit.`);
  // −b·|x − w|² = 2b·w·x − b·|w|² − b·|x|²
  const centre = (unit: number): Float64Array => data.subarray(unit * cols, (unit + 1) * cols);
  return {
    ...sigmoidLayer(
      data.map((w, at) => 2 * biases[Math.floor(at / cols)] * w),
      biases.map((b, unit) => -b * dot(centre(unit), centre(unit))),
      inputs,
    ),
    falloffs: biases,
    diagonal: new Float64Array(inputs).fill(1),
  };
}

/** The same units as functions of z, where the layer's own input is x = spread·z + centre. */
export function changeUnits(layer: Layer, spread: Float64Array, centre: Float64Array): Layer {
  const inputs = spread.length;
  const row = (matrix: Float64Array, i: number): Float64Array =>
    matrix.subarray(i * inputs, (i + 1) * inputs);
  // The metric times the centre: |x|² = |spread·z|² + 2·pull·(spread·z) + pull·centre.
  const pull = centre.map((value, k) => layer.diagonal[k] * value);
  for (let i = 0; i * inputs < layer.axes.length; i++) {
    const along = dot(row(layer.axes, i), centre);
    for (let k = 0; k < inputs; k++) pull[k] += along * layer.axes[i * inputs + k];
  }
  const sigmoids = layer.biases.length - layer.falloffs.length;
  const falloff = (unit: number): number => (unit < sigmoids ? 0 : layer.falloffs[unit - sigmoids]);
  return {
    weights: layer.weights.map(
      (w, at) => (w - 2 * falloff(Math.floor(at / inputs)) * pull[at % inputs]) * spread[at % inputs],
    ),
    biases: layer.biases.map(
      (b, unit) => b + dot(row(layer.weights, unit), centre) - falloff(unit) * dot(pull, centre),
    ),
    falloffs: layer.falloffs,
    diagonal: layer.diagonal.map((value, k) => value * spread[k] ** 2),
    axes: layer.axes.map((value, at) => value * spread[at % inputs]),
    linearGains: layer.linearGains.map((gain, k) => gain * spread[k]),
  };
}
