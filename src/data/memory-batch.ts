// A program's own values, seen as a batch of a table.
import { ElrError, quote } from '../core/errors.js';
import { cellCleaner } from './cell-value.js';
import type { ColumnReading } from './schema.js';
import type { Batch, Cell } from './table.js';
import { cellNumber, dateText, isPaddedCode, toNumber } from './values.js';

/** A program has null for a blank, so in its training data a word such as NA is a value. */
const cleanInTraining = cellCleaner({}, (text) => text === '');

/** Writes the values that are finite numbers, and returns the first row that has any other, or else the number of rows. */
function copyNumbers(
  values: readonly unknown[],
  from: number,
  out: Float64Array,
  offset: number,
  stride: number,
): number {
  for (let row = from; row < values.length; row++) {
    const value = values[row];
    if (typeof value !== 'number' || value - value !== 0) return row;
    out[offset + row * stride] = value;
  }
  return values.length;
}

function cleanAll(values: readonly unknown[], clean: (value: unknown) => unknown): unknown[] {
  const cells: unknown[] = [];
  for (let row = 0; row < values.length; row++) cells.push(clean(values[row]));
  return cells;
}

const isPlainCell = (value: unknown): value is Cell =>
  value === null || typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';

/** A batch of a program's own values. `get` gives a column's value in each of the batch's rows. */
export function memoryBatch(
  names: readonly string[],
  rows: number,
  where: Pick<Batch, 'place' | 'locate'>,
  get: (column: number) => readonly unknown[],
  /** Told of a column in which a date was read as a number. */
  onDate?: (column: number) => void,
): Batch {
  // A column is often asked for several times in a row.
  let latest: { column: number; values: readonly unknown[] } | undefined;
  function valuesOf(column: number): readonly unknown[] {
    if (latest?.column !== column) latest = { column, values: get(column) };
    return latest.values;
  }
  function toCell(value: unknown, row: number, column: number): Cell {
    if (isPlainCell(value)) return value;
    if (typeof value === 'bigint') return String(value);
    const date = dateText(value);
    if (date) return date;
    const found = `${quote(names[column])} on ${where.place(row)} is ${quote(value)}`;
    const allowed =
      'a number, text, a boolean, a date or null, unless every row has a record or a list of numbers there';
    const place = { ...where.locate?.(row), column: names[column] };
    throw new ElrError('BAD_VALUE', `${found}; a cell must be ${allowed}.`, { place });
  }
  function converter(column: number, trained?: ColumnReading): (value: unknown) => number | undefined {
    if (!trained)
      return (value) => {
        const number = toNumber(value);
        if (Number.isFinite(number) && isDate(value)) onDate?.(column);
        return number;
      };
    const clean = cellCleaner(trained);
    return (value) => {
      const cell = clean(value);
      return cell === null ? NaN : cellNumber(cell, trained);
    };
  }
  return {
    rows,
    place: (row) => where.place(row),
    locate: (row) => where.locate?.(row) ?? {},
    cells(column, trained) {
      const clean = trained ? cellCleaner(trained) : cleanInTraining;
      const cells = cleanAll(valuesOf(column), clean);
      return cells.every(isPlainCell) ? cells : cells.map((cell, row) => toCell(cell, row, column));
    },
    hasLeadingZeros: (column) => valuesOf(column).some(isPaddedCode),
    numbers(column, out, offset, stride, trained) {
      const values = valuesOf(column);
      const convert = converter(column, trained);
      let bad = -1;
      for (let row = 0; row < rows; row++) {
        if (!trained?.missing) row = copyNumbers(values, row, out, offset, stride);
        if (row === rows) break;
        const number = convert(values[row]);
        if (number === undefined && bad < 0) bad = row;
        out[offset + row * stride] = number ?? NaN;
      }
      return bad;
    },
  };
}

/** For a value that `toNumber` has read. */
const isDate = (value: unknown): boolean =>
  typeof value === 'object' || (typeof value === 'string' && /\d-\d\d-/.test(value));

/** The places of a batch's rows, which start at row `first` of the data. */
export const rowsFrom = (first: number): Pick<Batch, 'place' | 'locate'> => ({
  place: (row) => `row ${first + row}`,
  locate: (row) => ({ row: first + row }),
});

/** Remembers which columns held dates. That is all there is to remember of how a program's values were read. */
export function dateColumns(): { onDate(column: number): void; reading(column: number): ColumnReading } {
  const dates = new Set<number>();
  return {
    onDate: (column) => dates.add(column),
    reading: (column) => (dates.has(column) ? { date: 'days' } : {}),
  };
}
