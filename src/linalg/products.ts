import { ElrError } from '../core/errors.js';
import { checkOptions, LIST, PRECISION } from '../core/options.js';
import { type Matrix, multiply } from '../engine/dense.js';
import { gramMatrix } from '../engine/matrix-kernels.js';
import type { Precision } from '../engine/network.js';
import { type MatrixLike, toMatrix, toVector } from './matrix.js';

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
