// A hidden layer that the user gives, as the papers write it.
import { ElrError } from '../core/errors.js';
import { checkOptions, LIST, oneOf, PRECISION, rule } from '../core/options.js';
import type { Matrix } from '../engine/dense.js';
import { featureMatrix, identityScaling } from '../engine/matrix-kernels.js';
import type { Block, Layer, Precision } from '../engine/network.js';
import { metricOf, SCALING_FIELDS } from '../engine/network.js';
import { dot, type MatrixLike, toMatrix, toVector } from '../linalg/matrix.js';
import { EMPTY } from './block.js';
import { sigmoidBlock } from './sigmoid.js';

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
  if (given.activation !== 'gaussian') return { inputs, blocks: [sigmoidBlock(data.slice(), biases)] };
  const bad = biases.findIndex((bias) => bias <= 0);
  if (bad >= 0)
    throw new ElrError('BAD_OPTION', `layer.biases[${bad}] must be positive for a Gaussian unit.`);
  // −b·|x − w|² = 2b·w·x − b·|w|² − b·|x|²
  const centre = (unit: number): Float64Array => data.subarray(unit * cols, (unit + 1) * cols);
  const block: Block = {
    kind: 'gaussian',
    weights: data.map((w, at) => 2 * biases[Math.floor(at / cols)] * w),
    biases: biases.map((b, unit) => -b * dot(centre(unit), centre(unit))),
    factors: biases,
    metric: { diagonal: new Float64Array(inputs).fill(1), axes: EMPTY },
  };
  return { inputs, blocks: [block] };
}

/** The same hidden units as functions of z, where the layer's own input is x = spread·z + centre. */
export function changeUnits(layer: Layer, spread: Float64Array, centre: Float64Array): Layer {
  const { inputs } = layer;
  const { diagonal, axes } = metricOf(layer);
  const row = (matrix: Float64Array, i: number): Float64Array =>
    matrix.subarray(i * inputs, (i + 1) * inputs);
  // The metric times the centre: |x|² = |spread·z|² + 2·pull·(spread·z) + pull·centre.
  const pull = centre.map((value, k) => diagonal[k] * value);
  for (let i = 0; i * inputs < axes.length; i++) {
    const along = dot(row(axes, i), centre);
    for (let k = 0; k < inputs; k++) pull[k] += along * axes[i * inputs + k];
  }
  const blocks = layer.blocks.map(({ kind, weights, biases, factors, metric }): Block => {
    const falloff = (unit: number): number => (metric ? factors[unit] : 0);
    return {
      kind,
      weights: weights.map(
        (w, at) => (w - 2 * falloff(Math.floor(at / inputs)) * pull[at % inputs]) * spread[at % inputs],
      ),
      biases: biases.map(
        (b, unit) => b + dot(row(weights, unit), centre) - falloff(unit) * dot(pull, centre),
      ),
      factors,
      metric: metric && {
        diagonal: diagonal.map((value, k) => value * spread[k] ** 2),
        axes: axes.map((value, at) => value * spread[at % inputs]),
      },
    };
  });
  return { inputs, blocks };
}

/** Where a column's centre stands in a scaling. */
const CENTRE_FIELD = 3;

/** φ: each row of x through a hidden layer. `'fast'` projects in 16 bits, so it wants inputs of like size. */
export function features(x: MatrixLike, layer: HiddenLayer, options: { precision?: Precision } = {}): Matrix {
  checkOptions(options, { precision: PRECISION }, 'features');
  const rows = toMatrix(x, 'x');
  const precision = options.precision ?? 'f64';
  const spec = { scaling: identityScaling(rows.cols), layer: toLayer(layer, rows.cols), precision };
  if (layer.activation === 'gaussian') {
    // The kernel expands |x − w|², which cancels far from the origin. So the origin moves to the first centre.
    const centres = toMatrix(layer.weights, 'layer.weights');
    const data = centres.data.map((value, at) => value - centres.data[at % rows.cols]);
    spec.layer = toLayer({ ...layer, weights: { ...centres, data } }, rows.cols);
    for (let k = 0; k < rows.cols; k++) spec.scaling[k * SCALING_FIELDS + CENTRE_FIELD] = centres.data[k];
  }
  const phi = featureMatrix(spec, rows);
  for (let at = 0; at < phi.data.length; at++) phi.data[at] += 0.5;
  return phi;
}
