// Small symmetric systems that may be singular, as regressions' are.

import { ElrError } from '../core/errors.js';
import { choleskyFactor, type Matrix, zeros } from '../engine/dense.js';

/** A column is redundant if the earlier ones leave less than this share of its sum of squares. */
export const REDUNDANT = 1e-10;

/** The rows and columns at `indices`, with `diagonal` added. */
export function submatrix(
  { data, cols }: Matrix,
  indices: readonly number[],
  diagonal?: Float64Array,
): Matrix {
  const size = indices.length;
  const result = zeros(size, size);
  for (let i = 0; i < size; i++) {
    for (let j = 0, from = indices[i] * cols; j < size; j++)
      result.data[i * size + j] = data[from + indices[j]];
    result.data[i * (size + 1)] += diagonal?.[indices[i]] ?? 0;
  }
  return result;
}

/** The Cholesky factor, or nothing if the matrix is singular within rounding. */
export function tryFactor(matrix: Matrix): Matrix | undefined {
  try {
    return choleskyFactor(matrix);
  } catch (error) {
    if (error instanceof ElrError && error.code === 'SINGULAR') return undefined;
    throw error;
  }
}

/** Factorises a Hessian, raising its diagonal in place as far as that takes: separation flattens some directions. */
export function dampedFactor(hessian: Matrix): Matrix {
  const { data, rows } = hessian;
  for (let damping = 1e-13; damping < 1; damping *= 10) {
    const factor = tryFactor(hessian);
    if (factor) return factor;
    for (let at = 0; at < data.length; at += rows + 1) data[at] += damping * data[at] || Number.EPSILON;
  }
  return choleskyFactor(hessian);
}

/** Solves L·Lᵀx = b. For one vector that takes less than copying the factor to the kernels would. */
export function solveWith({ data, rows }: Matrix, b: Float64Array): Float64Array {
  const x = b.slice();
  for (let i = 0; i < rows; i++) {
    let value = x[i];
    for (let k = 0; k < i; k++) value -= data[i * rows + k] * x[k];
    x[i] = value / data[i * (rows + 1)];
  }
  for (let i = rows - 1; i >= 0; i--) {
    x[i] /= data[i * (rows + 1)];
    for (let k = 0, value = x[i]; k < i; k++) x[k] -= data[i * rows + k] * value;
  }
  return x;
}

/** Of the `candidates`, those that earlier ones determine, each with the ones that do. */
export function findCollinear(gram: Matrix, candidates: readonly number[]): Map<number, number[]> {
  const found = new Map<number, number[]>();
  const own = (j: number): number => gram.data[j * (gram.rows + 1)];
  const whole = tryFactor(submatrix(gram, candidates));
  if (whole && candidates.every((j, at) => whole.data[at * (whole.rows + 1)] ** 2 > REDUNDANT * own(j)))
    return found;

  // Cholesky again, a row at a time, passing over each column whose pivot vanishes.
  const kept: number[] = [];
  const factor: Float64Array[] = [];
  for (const j of candidates) {
    const row = new Float64Array(kept.length + 1);
    let pivot = own(j);
    factor.forEach((above, i) => {
      let value = gram.data[j * gram.rows + kept[i]];
      for (let k = 0; k < i; k++) value -= row[k] * above[k];
      row[i] = value / above[i];
      pivot -= row[i] ** 2;
    });
    if (pivot > REDUNDANT * own(j)) {
      row[kept.length] = Math.sqrt(pivot);
      factor.push(row);
      kept.push(j);
      continue;
    }
    // Back-substitution turns the row into the column's regression on those kept.
    for (let i = kept.length - 1; i >= 0; i--) {
      row[i] /= factor[i][i];
      for (let k = 0; k < i; k++) row[k] -= row[i] * factor[i][k];
    }
    found.set(
      j,
      kept.filter((other, i) => other > 0 && row[i] ** 2 * own(other) > 1e-8 * own(j)),
    );
  }
  return found;
}
