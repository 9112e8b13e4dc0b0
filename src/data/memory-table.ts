// A program's own data, seen as a table.
import { ElrError, quote, type Warning } from '../core/errors.js';
import {
  allFinite,
  type FlatMatrix,
  isList,
  type MatrixLike,
  rowLength,
  unwrapMatrix,
} from '../linalg/matrix.js';
import { arrowTable, isArrowTable } from './arrow-table.js';
import { dateColumns, memoryBatch, rowsFrom } from './memory-batch.js';
import { copyRow, ObjectColumns } from './object-columns.js';
import type { ArrowLike, Batch, Cell, Table } from './table.js';
import type { Label } from './values.js';

/** Inputs as a matrix, with a label or number for each row, or a row of numbers for several targets. */
export interface MatrixData {
  readonly x: MatrixLike<Cell>;
  readonly y: ArrayLike<Label | null> | MatrixLike;
}

/** An array of objects, a function that returns a fresh iterable of them, a matrix with labels, a file's table, or an apache-arrow `Table`. */
export type Data =
  readonly object[] | (() => Iterable<object> | AsyncIterable<object>) | MatrixData | Table | ArrowLike;

const BATCH_ROWS = 1024;

async function* chunks(source: Iterable<object> | AsyncIterable<object>): AsyncGenerator<object[]> {
  if (!(Symbol.iterator in Object(source) || Symbol.asyncIterator in Object(source))) {
    throw new ElrError('BAD_DATA', 'The function given as data must return an iterable of rows.');
  }
  if (Array.isArray(source)) {
    for (let first = 0; first < source.length; first += BATCH_ROWS)
      yield source.slice(first, first + BATCH_ROWS);
    return;
  }
  let chunk: object[] = [];
  const add = (row: object): boolean => {
    const kept = typeof row !== 'object' || !row || isList(row) ? row : copyRow(row);
    return chunk.push(kept) === BATCH_ROWS;
  };
  const take = (): object[] => {
    const full = chunk;
    chunk = [];
    return full;
  };
  if (Symbol.iterator in source) {
    for (const row of source) if (add(row)) yield take();
  } else for await (const row of source) if (add(row)) yield take();
  if (chunk.length > 0) yield chunk;
}

/** `first` is the number of the first of these rows. */
function learnColumns(found: ObjectColumns, rows: readonly object[], first: number): void {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (typeof row !== 'object' || row === null || isList(row)) {
      throw new ElrError('BAD_DATA', `Row ${first + i} is not an object. Give a matrix as { x, y }.`, {
        place: { row: first + i },
      });
    }
    found.add(row, first + i);
  }
}

/** The member called `key` of each row. */
function membersOf(rows: readonly object[], key: string | number): unknown[] {
  const members = new Array<unknown>(rows.length).fill(null);
  for (let row = 0; row < rows.length; row++) members[row] = (rows[row] as Record<string, unknown>)[key];
  return members;
}

/** `count` items of a list, `step` apart. */
function itemsOf(list: ArrayLike<unknown>, first: number, step: number, count: number): unknown[] {
  const items = new Array<unknown>(count).fill(null);
  for (let i = 0; i < count; i++) items[i] = list[first + i * step];
  return items;
}

/** The columns are every key that any row has; a row without one has a missing cell there. */
async function objectTable(open: () => Iterable<object> | AsyncIterable<object>): Promise<Table> {
  const found = new ObjectColumns();
  let total = 0;
  for await (const chunk of chunks(open())) {
    learnColumns(found, chunk, total);
    total += chunk.length;
  }
  if (total === 0) throw new ElrError('BAD_DATA', 'The data has no rows.');
  const columns = found.finish();
  const names = columns.map(({ name }) => name);
  const { onDate, reading } = dateColumns();
  return {
    names,
    reading,
    async *batches() {
      let seen = 0;
      for await (const chunk of chunks(open())) {
        const first = seen;
        seen += chunk.length;
        const get = (column: number): unknown[] => {
          const { name, cell } = columns[column];
          return cell ? chunk.map((row) => cell(row)) : membersOf(chunk, name);
        };
        yield memoryBatch(names, chunk.length, rowsFrom(first), get, onDate);
      }
      if (seen === total) return;
      const cause = 'The function must return a fresh iterable of the same rows each time.';
      throw new ElrError('BAD_DATA', `The data gave ${total} rows and then ${seen}. ${cause}`);
    },
  };
}

/** The first test is the quick one, but a missing value fails it too. */
const hasInfinity = (values: Float64Array): boolean =>
  !allFinite(values) && (values.includes(Infinity) || values.includes(-Infinity));

function flatBatch(names: readonly string[], { data, cols }: FlatMatrix, first: number, rows: number): Batch {
  const batch = memoryBatch(names, rows, rowsFrom(first), (column) =>
    itemsOf(data, first * cols + column, cols, rows),
  );
  return {
    ...batch,
    hasLeadingZeros: undefined,
    inPlace(columns) {
      if (columns.length !== cols || columns.some((column, j) => column !== j)) return undefined;
      const part = data.subarray(first * cols, (first + rows) * cols);
      const values = part instanceof Float64Array ? part : new Float64Array(part);
      return hasInfinity(values) ? undefined : values;
    },
    numbers(column, out, offset, stride, trained) {
      if (trained?.missing) return batch.numbers(column, out, offset, stride, trained);
      let bad = -1;
      for (let row = 0, from = first * cols + column; row < rows; row++, from += cols) {
        const infinite = Math.abs(data[from]) === Infinity;
        if (infinite && bad < 0) bad = row;
        out[offset + row * stride] = infinite ? NaN : data[from];
      }
      return bad;
    },
  };
}

/** A matrix whose columns are called `prefix`0, `prefix`1 and so on, unless `given` names them. */
function matrixTable(x: unknown, prefix: string, given?: readonly string[]): Table & { rows: number } {
  const matrix = unwrapMatrix(x, prefix);
  const [rows, cols] =
    'cols' in matrix ? [matrix.rows, matrix.cols] : [matrix.length, rowLength(matrix, prefix)];
  if (rows === 0) throw new ElrError('BAD_DATA', 'The data has no rows.');
  if (given && given.length !== cols) {
    throw new ElrError('BAD_DATA', `${prefix} has ${cols} columns, but the model has ${given.length}.`);
  }
  const names = given ?? Array.from({ length: cols }, (_, j) => `${prefix}${j}`);
  const { onDate, reading } = dateColumns();
  return {
    names,
    reading,
    rows,
    async *batches() {
      for (let first = 0; first < rows; first += BATCH_ROWS) {
        const count = Math.min(BATCH_ROWS, rows - first);
        if ('cols' in matrix) yield flatBatch(names, matrix, first, count);
        else {
          const part = matrix.slice(first, first + count) as object[];
          const get = (column: number): unknown[] => membersOf(part, column);
          yield memoryBatch(names, count, rowsFrom(first), get, onDate);
        }
      }
    },
  };
}

/** The table with one more column, which must have a value for each of its rows. */
export function withColumn(table: Table, name: string, values: ArrayLike<unknown>): Table {
  const added = table.names.length;
  const { onDate, reading } = dateColumns();
  return {
    ...table,
    names: [...table.names, name],
    reading: table.reading && ((j) => (j === added ? reading(0) : (table.reading?.(j) ?? {}))),
    blankedNA: (j) => j < added && table.blankedNA?.(j) === true,
    async *batches() {
      let seen = 0;
      for await (const batch of table.batches()) {
        const first = seen;
        seen += batch.rows;
        if (seen > values.length) continue;
        const own = (): unknown[] => itemsOf(values, first, 1, batch.rows);
        const extra = memoryBatch([name], batch.rows, batch, own, onDate);
        yield {
          rows: batch.rows,
          place: extra.place,
          locate: extra.locate,
          cells: (j, trained) => (j === added ? extra.cells(0, trained) : batch.cells(j, trained)),
          inPlace: batch.inPlace,
          hasLeadingZeros: (j) => j < added && batch.hasLeadingZeros?.(j) === true,
          numbers: (j, ...to) => (j === added ? extra.numbers(0, ...to) : batch.numbers(j, ...to)),
        };
      }
      if (seen !== values.length)
        throw new ElrError('BAD_DATA', `${name} has ${values.length} values for ${seen} rows.`);
    },
  };
}

/** A table, and for `{ x, y }` the names that y's columns have in it. */
export interface Opened {
  readonly table: Table;
  readonly targets?: readonly string[];
}

function labelledMatrix({ x, y, ...others }: MatrixData, inputs?: readonly string[]): Opened {
  const misplaced = ['weights', 'group'].find((option) => option in others);
  if (misplaced)
    throw new ElrError('BAD_DATA', `${quote(misplaced)} belongs in the options, not beside x and y.`);
  const table = matrixTable(x, 'x', inputs);
  // A model fitted on a table may have an input that is itself called y.
  const name = table.names.includes('y') ? 'y ' : 'y';
  if (isList(y) && !isList(y[0])) return { table: withColumn(table, name, y), targets: [name] };
  if (y === undefined) throw new ElrError('BAD_DATA', 'y is missing: give the data as { x, y }.');
  const matrix = unwrapMatrix(y, 'y');
  const targets = matrixTable(matrix, 'y').names;
  const column = (j: number): unknown[] =>
    'cols' in matrix
      ? Array.from({ length: matrix.rows }, (_, i) => matrix.data[i * matrix.cols + j])
      : matrix.map((row) => (row as unknown[])[j]);
  return {
    table: targets.reduce<Table>((all, target, j) => withColumn(all, target, column(j)), table),
    targets,
  };
}

/** `inputs` names the columns of a matrix, where a model is to read it. */
export async function openData(data: Data, inputs?: readonly string[]): Promise<Opened> {
  if (typeof data === 'function') return { table: await objectTable(data) };
  if (Array.isArray(data)) return { table: await objectTable(() => data) };
  if (isArrowTable(data)) {
    const warnings: Warning[] = [];
    return { table: { ...(await arrowTable(data, (warning) => warnings.push(warning))), warnings } };
  }
  if ('batches' in Object(data)) return { table: data as Table };
  if ('x' in Object(data)) return labelledMatrix(data as MatrixData, inputs);
  const forms = 'an array of objects, a function that returns an iterable of them, or { x, y }';
  throw new ElrError('BAD_DATA', `The data must be ${forms}.`);
}
