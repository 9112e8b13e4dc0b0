import { quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { isUsualBlank } from '../data/cell-value.js';
import { writtenDate } from '../data/written-date.js';
import { writtenNumber } from '../data/written-number.js';
import type { Reading } from './source.js';

/** One of a file's first rows that are not blank, as trimmed text. */
export interface TopRow {
  readonly line: number;
  readonly cells: readonly string[];
}

const isNumeric = (cell: string): boolean => (writtenNumber(cell) ?? writtenDate(cell)) !== undefined;
const hasValue = (cell = ''): boolean => !isUsualBlank(cell);
const filled = ({ cells }: TopRow): number => cells.filter(Boolean).length;

/** The commonest of some numbers; of several, the one that gets there last. */
export function commonest(values: readonly number[]): number {
  const counts = new Map<number, number>();
  let best = 0;
  for (const value of values) {
    const count = (counts.get(value) ?? 0) + 1;
    counts.set(value, count);
    if (count >= (counts.get(best) ?? 0)) best = value;
  }
  return best;
}

/** The shape of the data, judged from the later half of the rows, which lies below any titles. */
interface Body {
  readonly width: number;
  /** The columns that hold anything. */
  readonly used: readonly number[];
  /** The columns that hold mostly numbers or dates. */
  readonly numeric: readonly number[];
}

function bodyOf(rows: readonly TopRow[]): Body {
  const later = rows.slice(rows.length >> 1);
  const width = commonest(later.map((row) => row.cells.length));
  const used: number[] = [];
  const numeric: number[] = [];
  for (let column = 0; column < width; column++) {
    const cells = later.map((row) => row.cells[column]).filter(Boolean);
    if (cells.length > 0) used.push(column);
    const values = cells.filter(hasValue).slice(-9);
    if (2 * values.filter(isNumeric).length > values.length) numeric.push(column);
  }
  return { width, used, numeric };
}

/** The first row that fills every column, if it has words where the data has numbers. */
function wordsAboveNumbers(rows: readonly TopRow[], { width, used, numeric }: Body): TopRow | undefined {
  if (numeric.length === 0) return undefined;
  const isComment = ({ cells }: TopRow): boolean => cells.length !== width && cells[0].startsWith('#');
  const hasWords = ({ cells }: TopRow): boolean =>
    numeric.every((column) => hasValue(cells[column]) && !isNumeric(cells[column]));
  const at = rows.findIndex((row) => !isComment(row) && used.every((column) => row.cells[column]));
  if (at < 0 || !hasWords(rows[at])) return undefined;
  // A title may hold just as many separators as the header, but then a blank line sets it apart.
  const next = rows.at(at + 1);
  const isTitle = next && next.line > rows[at].line + 1 && hasWords(next);
  return isTitle && next.cells.join() !== rows[at].cells.join() ? next : rows[at];
}

/** Whether a row has too little in it to name the columns. */
function isTitle(row: TopRow, { width, used }: Body): boolean {
  const { cells } = row;
  if (cells.length !== width && cells[0].startsWith('#')) return true;
  if (used.length === 2 && cells[0] === '' && filled(row) === 1) return false;
  return 2 * filled(row) <= used.length || (cells.length < width - 1 && cells.length < used.length - 1);
}

function looksLikeData({ cells }: TopRow, { numeric }: Body): boolean {
  const values = numeric.map((column) => cells[column]).filter(hasValue);
  if (values.length === 0 || !values.every(isNumeric)) return false;
  // Years, and the 0, 1, 2 that pandas gives to unnamed columns, are names.
  const step = Number(values[1]) - Number(values[0]);
  const counts = values.every(
    (value, i) => /^\d+$/.test(value) && Number(value) === Number(values[0]) + i * step,
  );
  return !(counts && step > 0 && (values.length > 2 || (step === 1 && /^(0|\d{4})$/.test(values[0]))));
}

const DASHES = /^[[(]?[-–—=_]+[\])]?$/;

/** Whether the first of the rows under the header gives units or descriptions, not a record. */
export function startsWithUnits(rows: readonly TopRow[]): boolean {
  if (rows.length < 3) return false;
  const [{ cells }, ...others] = rows;
  const { numeric } = bodyOf(rows);
  const words = numeric.map((column) => cells[column]).filter(hasValue);
  // A dash stands for "no unit", unless the numbers below have dashes too, which then stand for blanks.
  if (words.length > 0 && cells.every((cell) => !cell || DASHES.test(cell)))
    return others.every((row) => numeric.every((column) => !DASHES.test(row.cells[column] ?? '')));
  return (
    new Set(words).size > 1 &&
    words.every((word) => !isNumeric(word) && !/^[<>≤≥]/.test(word)) &&
    others.every((row) => cells.every((cell, column) => !cell || cell !== row.cells[column]))
  );
}

/** Finds the row that names the columns, below any titles. */
export function findHeader(rows: readonly TopRow[], reading: Reading): TopRow {
  const body = bodyOf(rows);
  const header = wordsAboveNumbers(rows, body) ?? rows.find((row) => !isTitle(row, body)) ?? rows[0];
  if (looksLikeData(header, body))
    throw reading.error(
      header.line,
      `looks like data, not column names: ${quote(header.cells.join(', '))}. Give ${optionName('headerLine', 0)} if there are no names, or ${optionName('headerLine', header.line)} if these are the names.`,
    );
  if (header !== rows[0])
    reading.warn({
      code: 'skipped-title',
      message: `The column names were taken from ${reading.place(header.line)}, and what is above was skipped. If that is wrong, give ${optionName('headerLine')}.`,
      value: header.line,
    });
  return header;
}
