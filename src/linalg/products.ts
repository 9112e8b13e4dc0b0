import { ElrError } from '../core/errors.js';
import { checkOptions, LIST, PRECISION } from '../core/options.js';
import { type Matrix, multiply } from '../engine/dense.js';
import { featureMatrix, gramMatrix, identityScaling } from '../engine/matrix-kernels.js';
import { type Precision, SCALING_FIELDS } from '../engine/network.js';
import { type HiddenLayer, toLayer } from './hidden-layer.js';
import { type MatrixLike, toMatrix, toVector } from './matrix.js';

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

export function toWeights(weights: ArrayLike<number>, rows: number): Float64Array {
  const checked = toVector(weights, 'weights');
  if (checked.length !== rows)
    throw new ElrError('BAD_DATA', `There are ${checked.length} weights for ${rows} rows.`);
  const bad = checked.findIndex((weight) => weight < 0);
  if (bad >= 0) throw new ElrError('BAD_VALUE', `weights[${bad}] is negative.`);
  return checked;
}

/** xᵀ·diag(weights)·x. `'fast'` first rounds each column to 12 bits of its largest magnitude. */
export function gram(
  x: MatrixLike,
  options: { precision?: Precision; weights?: ArrayLike<number> } = {},
): Matrix {
  checkOptions(options, { precision: PRECISION, weights: LIST }, 'gram');
  const matrix = toMatrix(x, 'x');
  return gramMatrix(
    matrix,
    options.precision ?? 'f64',
    options.weights && toWeights(options.weights, matrix.rows),
  );
}

/** The product a·b. */
export function matmul(a: MatrixLike, b: MatrixLike): Matrix {
  const left = toMatrix(a, 'a');
  const right = toMatrix(b, 'b');
  if (left.cols !== right.rows) {
    throw new ElrError('BAD_DATA', `a has ${left.cols} columns, but b has ${right.rows} rows.`);
  }
  return multiply(left, right);
}
