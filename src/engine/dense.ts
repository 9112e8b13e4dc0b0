// Dense f64 linear algebra: copies in, pads to whole tiles, runs a kernel and copies out.

import { ElrError } from '../core/errors.js';
import { roundUp } from './arena.js';
import { runAtOnce, type Steps } from './steps.js';
import { createTrainArena, releaseArena, type TrainArena, withArena } from './train-arena.js';

/** A matrix of doubles, row by row. */
export interface Matrix {
  readonly data: Float64Array;
  readonly rows: number;
  readonly cols: number;
}

/** An LU factorisation: row i of L·U is row `order[i]` of the matrix. */
export interface LuFactors {
  /** U on and above the diagonal, and L, whose diagonal is 1, below it. */
  readonly lu: Matrix;
  readonly order: Int32Array;
}

/** A padded matrix in an arena. */
export interface PaddedMatrix {
  readonly at: number;
  readonly rows: number;
  readonly cols: number;
  readonly stride: number;
}

/** Puts row i of a matrix, up to its diagonal, into `into` from `at` on. */
type RowWriter = (i: number, into: Float64Array, at: number) => void;

export const zeros = (rows: number, cols: number): Matrix => ({
  data: new Float64Array(rows * cols),
  rows,
  cols,
});

export function allocateMatrix(arena: TrainArena, rows: number, cols: number): PaddedMatrix {
  const padded = roundUp(cols, 8);
  // A stride of a power of two would send a whole column to one cache set.
  const stride = (padded % 64 === 0 ? padded + 8 : padded) * 8;
  return { at: arena.allocate(roundUp(rows, 8) * stride), rows: roundUp(rows, 8), cols: padded, stride };
}

function put(arena: TrainArena, { data, rows, cols }: Matrix, order?: Int32Array): PaddedMatrix {
  const block = allocateMatrix(arena, rows, cols);
  for (let i = 0; i < rows; i++) {
    const from = (order ? order[i] : i) * cols;
    arena.f64.set(data.subarray(from, from + cols), (block.at + i * block.stride) / 8);
  }
  return block;
}

/** Continues a square block's diagonal with ones through its padding. */
export function padDiagonal(arena: TrainArena, block: PaddedMatrix, size: number): PaddedMatrix {
  for (let i = size; i < block.rows; i++) arena.f64[(block.at + i * block.stride) / 8 + i] = 1;
  return block;
}

const putSquare = (arena: TrainArena, a: Matrix): PaddedMatrix => padDiagonal(arena, put(arena, a), a.rows);

/** A square block whose rows `writeRow` fills up to the diagonal. */
function putLower(arena: TrainArena, size: number, writeRow: RowWriter): PaddedMatrix {
  const block = padDiagonal(arena, allocateMatrix(arena, size, size), size);
  for (let i = 0; i < size; i++) writeRow(i, arena.f64, (block.at + i * block.stride) / 8);
  return block;
}

export const lowerRows =
  ({ data, cols }: Matrix): RowWriter =>
  (i, into, at) =>
    into.set(data.subarray(i * cols, i * cols + i + 1), at);

function take(arena: TrainArena, block: PaddedMatrix, rows: number, cols: number, lowerOnly = false): Matrix {
  const result = zeros(rows, cols);
  for (let i = 0; i < rows; i++) {
    const from = (block.at + i * block.stride) / 8;
    result.data.set(arena.f64.subarray(from, from + (lowerOnly ? i + 1 : cols)), i * cols);
  }
  return result;
}

export const productScratch = (arena: TrainArena): number =>
  arena.allocate(arena.kernels.PRODUCT_SCRATCH.value);

export const strided = ({ at, stride }: PaddedMatrix, transposed: boolean): [number, number, number] =>
  transposed ? [at, 8, stride] : [at, stride, 8];

/** A·B, with the operand that `transpose` names transposed first. */
export function multiply(a: Matrix, b: Matrix, transpose?: 'first' | 'second'): Matrix {
  const [rows, depth] = transpose === 'first' ? [a.cols, a.rows] : [a.rows, a.cols];
  const cols = transpose === 'second' ? b.rows : b.cols;
  return withArena((arena) => {
    const left = strided(put(arena, a), transpose === 'first');
    const right = strided(put(arena, b), transpose === 'second');
    const c = allocateMatrix(arena, rows, cols);
    arena.kernels.multiply(
      c.rows,
      c.cols,
      depth,
      1,
      ...left,
      ...right,
      c.at,
      c.stride,
      productScratch(arena),
    );
    return take(arena, c, rows, cols);
  });
}

/** Rows of a Cholesky factor that are made in one step. */
const STEP_ROWS = 64;

export function* factorise(
  arena: TrainArena,
  a: PaddedMatrix,
  scratch = arena.allocate(arena.kernels.choleskyScratch(a.rows)),
): Steps<void> {
  for (let start = 0; start < a.rows; start += STEP_ROWS) {
    const stop = Math.min(start + STEP_ROWS, a.rows);
    const failed = arena.kernels.cholesky(
      a.at,
      a.rows,
      a.stride,
      a.rows * Number.EPSILON,
      scratch,
      start,
      stop,
    );
    if (failed >= 0) {
      const cause = `pivot ${failed} (counting from 0) is zero or negative within rounding`;
      throw new ElrError('SINGULAR', `The matrix is singular or not positive definite: ${cause}.`);
    }
    yield;
  }
}

/** Solves with a lower factor and then an upper one: L and Lᵀ, or the two halves of an LU. */
function substitute(arena: TrainArena, factor: PaddedMatrix, b: Matrix, order?: Int32Array): Matrix {
  const x = put(arena, b, order);
  const rest = [x.at, x.stride, x.cols, productScratch(arena)] as const;
  const isLu = order !== undefined;
  arena.kernels.solveTriangular(...strided(factor, false), factor.rows, true, isLu, ...rest);
  arena.kernels.solveTriangular(...strided(factor, !isLu), factor.rows, false, false, ...rest);
  return take(arena, x, b.rows, b.cols);
}

/** Reads only the lower triangle. */
export function choleskyFactor(a: Matrix): Matrix {
  return withArena((arena) => {
    const block = putLower(arena, a.rows, lowerRows(a));
    runAtOnce(factorise(arena, block));
    return take(arena, block, a.rows, a.rows, true);
  });
}

export const choleskySubstitute = (l: Matrix, b: Matrix): Matrix =>
  withArena((arena) => substitute(arena, putLower(arena, l.rows, lowerRows(l)), b));

/** Solves a positive definite system that is never held outside the kernels' memory. */
export function* solveDefinite(writeRow: RowWriter, b: Matrix): Steps<Matrix> {
  const arena = createTrainArena();
  try {
    const a = putLower(arena, b.rows, writeRow);
    yield* factorise(arena, a);
    return substitute(arena, a, b);
  } finally {
    releaseArena(arena);
  }
}

export const singularPivot = (pivot: number): ElrError =>
  new ElrError(
    'SINGULAR',
    `The matrix is singular: pivot ${pivot} (counting from 0) is zero within rounding.`,
  );

/**
 * The first pivot that is no more than the rounding error of the terms that cancelled to leave it, or -1.
 * Scaling rows or columns does not change the verdict.
 */
function lostPivot(f64: Float64Array, { at, stride }: PaddedMatrix, size: number): number {
  const [first, step] = [at / 8, stride / 8];
  for (let i = 0; i < size; i++) {
    let cancelled = 0;
    let across = first + i * step;
    for (let down = first + i; down < across; down += step) cancelled += Math.abs(f64[across++] * f64[down]);
    if (Math.abs(f64[across]) <= 4 * size * Number.EPSILON * cancelled) return i;
  }
  return -1;
}

/** Unless it is `strict`, this fails only on a pivot that is exactly 0. */
function eliminate(arena: TrainArena, a: Matrix, strict: boolean): [PaddedMatrix, Int32Array] {
  const block = putSquare(arena, a);
  const swaps = arena.allocate(block.rows * 4);
  const zero = arena.kernels.lu(
    block.at,
    block.rows,
    block.stride,
    0,
    block.rows,
    swaps,
    productScratch(arena),
  );
  const failed = zero < 0 && strict ? lostPivot(arena.f64, block, a.rows) : zero;
  if (failed >= 0) throw singularPivot(failed);
  const order = Int32Array.from({ length: a.rows }, (_, i) => i);
  for (let i = 0; i < a.rows; i++) {
    const other = arena.i32[swaps / 4 + i];
    [order[i], order[other]] = [order[other], order[i]];
  }
  return [block, order];
}

export function luFactor(a: Matrix, strict = false): LuFactors {
  return withArena((arena) => {
    const [block, order] = eliminate(arena, a, strict);
    return { lu: take(arena, block, a.rows, a.rows), order };
  });
}

/** Factorises and solves without copying the factors out. */
export function solveSquare(a: Matrix, b: Matrix): Matrix {
  return withArena((arena) => {
    const [block, order] = eliminate(arena, a, true);
    return substitute(arena, block, b, order);
  });
}

export const luSubstitute = ({ lu, order }: LuFactors, b: Matrix): Matrix =>
  withArena((arena) => substitute(arena, putSquare(arena, lu), b, order));
