import { ElrError, quote } from '../core/errors.js';
import { BOOLEAN, checkOptions, LIST } from '../core/options.js';
import {
  choleskyFactor,
  choleskySubstitute,
  type LuFactors,
  lowerRows,
  luFactor,
  luSubstitute,
  type Matrix,
  multiply,
  singularPivot,
  solveDefinite,
  solveSquare,
} from '../engine/dense.js';
import { gramMatrix } from '../engine/matrix-kernels.js';
import { runAtOnce } from '../engine/steps.js';
import { isList, type MatrixLike, toMatrix, toVector } from './matrix.js';
import { toWeights } from './products.js';

/** One right-hand side as a vector, or several as the columns of a matrix. */
export type RightSide = ArrayLike<number> | MatrixLike;
/** A vector for a vector, a matrix for a matrix. */
export type Solution<B extends RightSide> = B extends ArrayLike<number> ? Float64Array : Matrix;

function toSquare(a: MatrixLike, name: string): Matrix {
  const matrix = toMatrix(a, name);
  if (matrix.rows === matrix.cols) return matrix;
  throw new ElrError('BAD_DATA', `${name} is ${matrix.rows} × ${matrix.cols}, not square.`);
}

function solveFor<B extends RightSide>(
  b: B,
  name: string,
  rows: number,
  solver: (b: Matrix) => Matrix,
): Solution<B> {
  const isVector = isList(b) && !isList(b[0]);
  const sides = isVector
    ? { data: toVector(b as ArrayLike<number>, name), rows: b.length, cols: 1 }
    : toMatrix(b as MatrixLike, name);
  if (sides.rows !== rows)
    throw new ElrError('BAD_DATA', `${name} has ${sides.rows} rows, but the matrix has ${rows}.`);
  const x = solver(sides);
  return (isVector ? x.data : x) as Solution<B>;
}

function checkSymmetric({ data, rows }: Matrix): void {
  for (let i = 1; i < rows; i++) {
    for (let j = 0, across = i * rows, down = i; j < i; j++, across++, down += rows) {
      if (data[across] === data[down]) continue;
      const scale = Math.sqrt(Math.abs(data[i * rows + i])) * Math.sqrt(Math.abs(data[j * rows + j]));
      if (Math.abs(data[across] - data[down]) <= 1e-10 * scale) continue;
      const entries = `a[${i}][${j}] is ${data[across]} but a[${j}][${i}] is ${data[down]}`;
      throw new ElrError('BAD_DATA', `The matrix is not symmetric: ${entries}.`);
    }
  }
}

/** The lower triangular L with L·Lᵀ = a, for a symmetric positive definite a. */
export function cholesky(a: MatrixLike): Matrix {
  const matrix = toSquare(a, 'a');
  checkSymmetric(matrix);
  return choleskyFactor(matrix);
}

function checkDiagonal(factor: Matrix): Matrix {
  for (let i = 0; i < factor.rows; i++) if (factor.data[i * (factor.rows + 1)] === 0) throw singularPivot(i);
  return factor;
}

/** Catches the matrix itself being given in place of its factor. */
function checkLower(factor: Matrix): Matrix {
  const { data, rows } = factor;
  for (let i = 0; i < rows; i++) {
    for (let j = i + 1; j < rows; j++) {
      if (data[i * rows + j] === 0) continue;
      const found = `l[${i}][${j}] is ${data[i * rows + j]}`;
      throw new ElrError('BAD_DATA', `l is not lower triangular: ${found}. Give it the result of cholesky.`);
    }
  }
  return factor;
}

/** Solves a·x = b, given `cholesky(a)`. */
export function choleskySolve<B extends RightSide>(l: MatrixLike, b: B): Solution<B> {
  const factor = checkDiagonal(checkLower(toSquare(l, 'l')));
  return solveFor(b, 'b', factor.rows, (sides) => choleskySubstitute(factor, sides));
}

/** LU with partial pivoting. */
export function lu(a: MatrixLike): LuFactors {
  return luFactor(toSquare(a, 'a'), true);
}

/** Solves a·x = b, given `lu(a)`. */
export function luSolve<B extends RightSide>(factors: LuFactors, b: B): Solution<B> {
  const matrix = checkDiagonal(toSquare(factors?.lu, 'factors.lu'));
  const order = Int32Array.from(toVector(factors.order, 'factors.order'));
  if (order.length !== matrix.rows || order.toSorted().some((row, i) => row !== i)) {
    throw new ElrError('BAD_DATA', `factors.order must hold each of the ${matrix.rows} rows once.`);
  }
  return solveFor(b, 'b', matrix.rows, (sides) => luSubstitute({ lu: matrix, order }, sides));
}

/** Solves a·x = b by LU, or with `definite`, for a symmetric positive definite a, by Cholesky in half the time. */
export function solve<B extends RightSide>(
  a: MatrixLike,
  b: B,
  options: { definite?: boolean } = {},
): Solution<B> {
  checkOptions(options, { definite: BOOLEAN }, 'solve');
  const matrix = toSquare(a, 'a');
  if (options.definite) checkSymmetric(matrix);
  return solveFor(b, 'b', matrix.rows, (sides) =>
    options.definite ? runAtOnce(solveDefinite(lowerRows(matrix), sides)) : solveSquare(matrix, sides),
  );
}

/** The β that minimises Σ weight·|y − x·β|² + penalty·|β|². There is no intercept. */
export function ridge<B extends RightSide>(
  x: MatrixLike,
  y: B,
  penalty: number,
  options: { weights?: ArrayLike<number> } = {},
): Solution<B> {
  checkOptions(options, { weights: LIST }, 'ridge');
  if (!Number.isFinite(penalty) || penalty < 0) {
    throw new ElrError('BAD_OPTION', `penalty must be a number, 0 or more, not ${quote(penalty)}.`);
  }
  const matrix = toMatrix(x, 'x');
  const weights = options.weights && toWeights(options.weights, matrix.rows);
  return solveFor(y, 'y', matrix.rows, (targets) => {
    const system = gramMatrix(matrix, 'f64', weights);
    for (let j = 0; j < system.rows; j++) system.data[j * (system.rows + 1)] += penalty;
    const data = targets.data.map((value, at) => value * (weights?.[Math.floor(at / targets.cols)] ?? 1));
    return runAtOnce(solveDefinite(lowerRows(system), multiply(matrix, { ...targets, data }, 'first')));
  });
}
