// What a cell that is not blank means: a number, or one of a column's levels.
import { DAY_MS, type DateOrder, type WrittenDate, writtenDate } from './written-date.js';
import { type DecimalMark, type WrittenNumber, writtenNumber } from './written-number.js';

export { DAY_MS };

/** A class or a category, as the user gave it. */
export type Label = string | number | boolean;

/** What settles the number in a cell that can be read in more than one way. */
export interface NumberFormat {
  /** The decimal mark, if the column was text that showed one. */
  readonly decimal?: DecimalMark;
  /** The order of a date such as 01/02/2024, if the column showed one. */
  readonly dateOrder?: DateOrder;
  /** Present if the column held dates. It gives their unit, which is counted from 1970-01-01 UTC. */
  readonly date?: 'days';
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

export const isMissing = (value: unknown): boolean =>
  value === null ||
  value === undefined ||
  Number.isNaN(value) ||
  (typeof value === 'string' && !value.trim());

/** Text such as 007: a code, whose zeros count. */
export const isPaddedCode = (value: unknown): boolean =>
  typeof value === 'string' && /^\s*0\d+(\.\d*)?\s*$/.test(value);

/** The first of these readings that is possible. */
const firstPossible = (...readings: number[]): number => readings.find(Number.isFinite) ?? NaN;

/** The value of a written number or date under a format or, if it is impossible there, its only other value. */
export function writtenValue(
  written: WrittenNumber | WrittenDate,
  { decimal = '.', dateOrder }: NumberFormat,
): number {
  if ('unit' in written) return firstPossible(written[decimal], written['.'], written[',']);
  const { dmy, mdy, dotted } = written;
  const isAmbiguous = Math.abs(dmy - mdy) > 0 && !dotted;
  return firstPossible(dateOrder ? written[dateOrder] : NaN, ...(isAmbiguous ? [] : [dmy, mdy]));
}

/** The number in a trimmed cell that is not blank, or undefined if it has no finite one. */
export function cellNumber(cell: unknown, format: NumberFormat): number | undefined {
  const { decimal, date } = format;
  let number = NaN;
  if (typeof cell === 'number' || typeof cell === 'bigint') number = Number(cell);
  else if (typeof cell !== 'string') number = date ? (cell as Date).getTime?.() / DAY_MS : NaN;
  else if (decimal !== ',' && DECIMAL.test(cell)) number = +cell;
  else {
    // If training showed no decimal mark, nothing says what a comma in a number means.
    const written = ((decimal || !cell.includes(',')) && writtenNumber(cell)) || (date && writtenDate(cell));
    if (written) number = writtenValue(written, format);
  }
  return Number.isFinite(number) ? number : undefined;
}

/**
 * A value as programs write it: a number, a `Date`, or text in JavaScript's or ISO 8601's notation. The result is
 * NaN if the value is missing, and undefined if it is not a finite number. A date is days since 1970, in UTC.
 */
export function toNumber(value: unknown): number | undefined {
  if (isMissing(value)) return NaN;
  const cell = typeof value === 'string' ? value.trim() : value;
  const isStandard = typeof cell !== 'string' || DECIMAL.test(cell) || /^\d{4}-\d\d-\d\d/.test(cell);
  return isStandard ? cellNumber(cell, { date: 'days' }) : undefined;
}

/** A moment in ISO 8601, without its time if that is midnight. */
export function isoDate(milliseconds: number): string {
  return new Date(Math.round(milliseconds)).toISOString().replace(/(?:T00:00:00)?\.000Z$|Z$/, '');
}

/** A valid `Date` as the text that a file would have for it. */
export const dateText = (value: unknown): string | undefined =>
  toNumber(value) === undefined ? undefined : isoDate((value as Date).getTime());

/** A label's value if it is a plain number, else NaN. A whole number of 16 digits or more is a code: doubles round it. */
export const labelNumber = (label: unknown): number =>
  isPaddedCode(label) || (typeof label === 'string' && /^-?\d{16}/.test(label))
    ? NaN
    : (toNumber(label) ?? NaN);

/** A label without the differences that only typing makes: kinds of space, full-width letters, and split accents. */
export const plainText = (label: unknown): string =>
  String(label)
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/[！-～]/g, (wide) => wide.normalize('NFKC'))
    .normalize();

const lowerCase = (label: unknown): string => plainText(label).toLowerCase();

/** A label as an English spreadsheet writes it, in lower case: 0,2 is 0.2, and WAHR is true. */
const inEnglish = (label: unknown): string =>
  lowerCase(label)
    .replace(/^(-?\d+),(\d+)$/, '$1.$2')
    .replace(/^(wahr|vrai|verdadei?ro|vero|waar)$/, 'true')
    .replace(/^(falsch|faux|falso|onwaar)$/, 'false');

/**
 * Finds a value among levels, or gives -1. Failing an exact match of its text, it tries without letter case, then
 * as a spreadsheet in another language writes it, and then as a number (`1.0` for `1`). Numbers are compared with
 * `byValue`, or where all levels are numbers or are false and true (0 and 1). An ambiguous match is no match.
 */
export function levelFinder(levels: readonly Label[], byValue?: boolean): (value: unknown) => number {
  const asNumber = (label: unknown): number => labelNumber(inEnglish(label));
  const keys = [(label: unknown) => label, plainText, lowerCase, inEnglish, asNumber];
  // Each is built when it is first needed.
  const indexes: Map<unknown, number>[] = [];
  function index(key: (label: unknown) => unknown): Map<unknown, number> {
    const map = new Map<unknown, number>();
    for (const [code, level] of levels.entries()) map.set(key(level), map.has(key(level)) ? -1 : code);
    if (map.delete(NaN) && !byValue) map.clear();
    const [no, yes] = ['false', 'true'].map((word) => indexes[3]?.get(word));
    return levels.length === 2 && no !== undefined && yes !== undefined ? map.set(0, no).set(1, yes) : map;
  }
  const exact = index(keys[0]);
  function findLoosely(value: unknown): number {
    for (let at = 1; at < keys.length; at++) {
      indexes[at] ??= index(keys[at]);
      const code = indexes[at].get(keys[at](value));
      if (code !== undefined) return code;
    }
    return -1;
  }
  return (value) => exact.get(value) ?? findLoosely(value);
}
