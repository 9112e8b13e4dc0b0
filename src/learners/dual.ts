// Least squares in the dual (Eq 10, 12 and 13): one equation a row, on a kernel matrix.

import { type Matrix, solveDefinite, zeros } from '../engine/dense.js';
import { runAtOnce } from '../engine/steps.js';

/** Scores are K·α + b, with a column of α for each output. α has a row for every row of K: 0 where it was left out. */
export interface DualSolution {
  readonly alpha: Matrix;
  readonly intercepts: Float64Array;
}

export interface DualSystem {
  readonly kernel: Matrix;
  /** The rows to fit, ascending. `targets` and `weights` cover all rows. */
  readonly rows: readonly number[];
  readonly targets: Matrix;
  readonly weights: Float64Array;
  readonly ridge: number;
  readonly freeBias: boolean;
}

/** The share of the weight that `rows` have. A fold's ridge shrinks by it, so that its scores keep their scale. */
export function weightShare(weights: Float64Array, rows: readonly number[]): number {
  return rows.reduce((sum, row) => sum + weights[row], 0) / weights.reduce((sum, weight) => sum + weight, 0);
}

/** The bordered system is indefinite, so it is solved as two definite ones: for the targets, and for a column of ones. */
export function solveDual({ kernel, rows, targets, weights, ridge, freeBias }: DualSystem): DualSolution {
  const outputs = targets.cols;
  const cols = outputs + 1;
  const sides = zeros(rows.length, cols);
  rows.forEach((row, i) => {
    for (let k = 0; k < cols; k++)
      sides.data[i * cols + k] = k < outputs ? targets.data[row * outputs + k] : 1;
  });
  const solving = solveDefinite((i, into, at) => {
    const from = rows[i] * kernel.cols;
    for (let j = 0; j <= i; j++) into[at + j] = kernel.data[from + rows[j]];
    into[at + i] += ridge / weights[rows[i]];
  }, sides);
  const { data } = runAtOnce(solving);
  const total = (k: number): number => rows.reduce((sum, _, i) => sum + data[i * cols + k], 0);
  const alpha = zeros(kernel.rows, outputs);
  const intercepts = new Float64Array(outputs).map((_, k) => {
    const intercept = freeBias ? total(k) / total(outputs) : 0;
    rows.forEach((row, i) => {
      alpha.data[row * outputs + k] = data[i * cols + k] - intercept * data[i * cols + outputs];
    });
    return intercept;
  });
  return { alpha, intercepts };
}

/** The scores of the given rows of a kernel matrix. */
export function dualScores(
  kernel: Matrix,
  rows: readonly number[],
  { alpha, intercepts }: DualSolution,
): Float64Array {
  const outputs = intercepts.length;
  return new Float64Array(rows.length * outputs).map((_, at) => {
    const k = at % outputs;
    const from = rows[(at - k) / outputs] * kernel.cols;
    let score = intercepts[k];
    for (let j = 0; j < kernel.cols; j++) score += kernel.data[from + j] * alpha.data[j * outputs + k];
    return score;
  });
}
