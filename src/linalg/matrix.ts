import { ElrError, quote } from '../core/errors.js';
import type { Matrix } from '../engine/dense.js';

/** Numbers row by row, in one typed array. */
export interface FlatMatrix {
  readonly data: Float32Array | Float64Array;
  readonly rows: number;
  readonly cols: number;
}

/** An array of rows, a flat matrix, or ml-matrix's `Matrix`. */
export type MatrixLike<Value = number> =
  readonly ArrayLike<Value>[] | FlatMatrix | { to2DArray(): number[][] };

/** True of arrays and typed arrays from any realm. */
export const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || ArrayBuffer.isView(value);

/** Reduces the accepted forms to two, with a flat matrix's shape checked. The rows of an array are not. */
export function unwrapMatrix(x: unknown, name: string): FlatMatrix | readonly unknown[] {
  if (Array.isArray(x)) return x;
  const { data, rows, cols, to2DArray } = Object(x);
  if (typeof to2DArray === 'function') return to2DArray.call(x);
  if (!/^\[object Float(32|64)Array]$/.test(Object.prototype.toString.call(data))) {
    const forms = 'an array of rows, or { data, rows, cols } with a Float32Array or Float64Array';
    throw new ElrError('BAD_DATA', `${name} must be ${forms}.`);
  }
  if (![rows, cols].every((size) => Number.isInteger(size) && size >= 0) || data.length !== rows * cols) {
    throw new ElrError('BAD_DATA', `${name} holds ${data.length} values, not ${rows} rows × ${cols} cols.`);
  }
  return { data, rows, cols };
}

/** The length that all rows share. */
export function rowLength(rows: readonly unknown[], name: string): number {
  const cols = isList(rows[0]) ? rows[0].length : 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (!isList(row)) throw new ElrError('BAD_DATA', `${name}[${i}] is ${quote(row)}, not an array.`);
    if (row.length !== cols) {
      throw new ElrError('BAD_DATA', `${name}[${i}] has ${row.length} values, but ${name}[0] has ${cols}.`);
    }
  }
  return cols;
}

function notFinite(place: string, value: unknown): ElrError {
  return new ElrError('BAD_VALUE', `${place} is ${quote(value)}, not a finite number.`);
}

/** Times 0, only NaN and the infinities leave anything. Four values a turn, with no branch, keep up with memory. */
export function allFinite(values: Float64Array): boolean {
  let left = 0;
  let at = 0;
  for (; at + 3 < values.length; at += 4)
    left += values[at] * 0 + values[at + 1] * 0 + (values[at + 2] * 0 + values[at + 3] * 0);
  for (; at < values.length; at++) left += values[at] * 0;
  return left === 0;
}

/** A non-empty matrix of finite doubles. It may share its data with the argument. */
export function toMatrix(x: MatrixLike, name: string): Matrix {
  const given = unwrapMatrix(x, name);
  const [rows, cols] = 'cols' in given ? [given.rows, given.cols] : [given.length, rowLength(given, name)];
  if (rows * cols === 0) throw new ElrError('BAD_DATA', `${name} is empty.`);
  if ('cols' in given) {
    const data = given.data instanceof Float64Array ? given.data : new Float64Array(given.data);
    const bad = allFinite(data) ? -1 : data.findIndex((value) => !Number.isFinite(value));
    if (bad >= 0) throw notFinite(`${name}[${Math.floor(bad / cols)}][${bad % cols}]`, data[bad]);
    return { data, rows, cols };
  }
  const data = new Float64Array(rows * cols);
  for (let i = 0; i < rows; i++) data.set(toVector(given[i] as ArrayLike<number>, `${name}[${i}]`), i * cols);
  return { data, rows, cols };
}

/** A copy as finite doubles. */
export function toVector(values: ArrayLike<number>, name: string): Float64Array {
  if (!isList(values)) throw new ElrError('BAD_DATA', `${name} must be an array of numbers.`);
  for (let i = 0; i < values.length; i++) {
    if (!Number.isFinite(values[i])) throw notFinite(`${name}[${i}]`, values[i]);
  }
  return new Float64Array(values);
}

export function transpose({ data, rows, cols }: Matrix): Matrix {
  const result = new Float64Array(data.length);
  for (let i = 0; i < rows; i++) for (let j = 0; j < cols; j++) result[j * rows + i] = data[i * cols + j];
  return { data: result, rows: cols, cols: rows };
}

/** From this many columns, a row is copied faster in one call than value by value. */
const WIDE_ROW = 64;

/** The rows at `indices`, in that order. */
export function pickRows(data: Float64Array, cols: number, indices: ArrayLike<number>): Float64Array {
  const result = new Float64Array(indices.length * cols);
  for (let i = 0; i < indices.length; i++) {
    const from = indices[i] * cols;
    if (cols >= WIDE_ROW) result.set(data.subarray(from, from + cols), i * cols);
    else for (let j = 0; j < cols; j++) result[i * cols + j] = data[from + j];
  }
  return result;
}

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

/** Up to `most` indices, spread evenly below `count`. */
export function evenlySpaced(count: number, most: number): Int32Array {
  const indices = new Int32Array(Math.min(count, most));
  for (let i = 0; i < indices.length; i++) indices[i] = Math.floor((i * count) / indices.length);
  return indices;
}

/** One column of a row-major matrix. */
export function columnOf(
  values: Float64Array,
  column: number,
  columns: number,
  result: Float64Array = new Float64Array(values.length / columns),
): Float64Array {
  for (let row = 0; row < result.length; row++) result[row] = values[row * columns + column];
  return result;
}
