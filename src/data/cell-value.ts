// How a cell becomes a model's value, whether it came from a file, an object, an array or a form.
// This runs when a model scores, so it only applies a column's reading. io/column.ts finds the reading of a file.
import { type ColumnReading, type Input, LAST_DAY } from './schema.js';
import { cellNumber, dateText, isMissing, levelFinder } from './values.js';

export const BLANK_WORDS = new Set(
  ' NA na N/A n/a NaN nan NAN null Null NULL . ? <NA> NaT \\N #NV'.split(' '),
);
/** A spreadsheet's errors in any language, such as #N/A, #DIV/0! and #WERT!. */
const SPREADSHEET_ERROR = /^#(?:\p{Lu}\/\p{Lu}|[\p{Lu}¡¿/0]{3,}[!?])$/u;

/** Whether trimmed text is empty, or is one of the usual ways to write a blank. */
export const isUsualBlank = (text: string): boolean =>
  BLANK_WORDS.has(text) || (text[0] === '#' && SPREADSHEET_ERROR.test(text));

/** Lets -999 also match -999.0 and -999,0. */
export const blankNumber = (cell: unknown): number => +String(cell).replace(/,(?!\d{3})/, '.');

/**
 * Trims a cell's text, and gives null for a blank. `isBlankWord` is for a format such as ARFF, which has its
 * own mark for a blank.
 */
export function cellCleaner(
  { missing = [], notMissing = [] }: ColumnReading,
  isBlankWord = isUsualBlank,
): <Raw>(raw: Raw) => Raw | string | null {
  const numbers = missing.map(blankNumber).filter(Number.isFinite);
  return (raw) => {
    if (typeof raw !== 'string') return isMissing(raw) || numbers.includes(raw as number) ? null : raw;
    let text = raw.trim();
    // Exports write ="007" to stop a spreadsheet from dropping the zeros.
    if (text[0] === '=') text = text.replace(/^="([^"]*)"$/, '$1');
    const isBlank =
      (isBlankWord(text) && !notMissing.includes(text)) ||
      (missing.length > 0 && (missing.includes(text) || numbers.includes(blankNumber(text))));
    return isBlank ? null : text;
  };
}

/** An input's whole reading. What the input itself shows is not saved twice, and a format 1 file saved no more. */
export const readingOf = (input: Input): ColumnReading =>
  input.type === 'number'
    ? { date: input.date && 'days', ...input.reading }
    : {
        ...input.reading,
        notMissing: [...input.levels, ...(input.reading?.notMissing ?? [])].map(String).filter(isUsualBlank),
      };

/** Whether every finite number given for this input is its own value, so that it needs no conversion. */
export const takesNumbersAsGiven = (input: Input): boolean =>
  input.type === 'number' && !input.date && !input.reading?.missing?.map(blankNumber).some(Number.isFinite);

/** Turns a cell into the input's value (see schema.ts), or gives undefined if the input cannot take the cell. */
export function cellReader(input: Input): (raw: unknown) => number | undefined {
  const reading = readingOf(input);
  const clean = cellCleaner(reading);
  const levels = input.type === 'category' ? input.levels : undefined;
  const find = levels && levelFinder(levels);
  // Most cells of a category are exactly a level, and those need cleaning only once.
  const known = new Map<unknown, number>();
  return (raw) => {
    let code = find && known.get(raw);
    if (code !== undefined) return code;
    const cell = clean(raw);
    if (cell === null) return NaN;
    if (!find) {
      const number = cellNumber(cell, reading);
      return reading.date && Math.abs(number ?? 0) > LAST_DAY ? undefined : number;
    }
    const label = typeof cell === 'object' ? dateText(cell) : cell;
    if (label === undefined) return undefined;
    code = find(label);
    if (levels[code] === raw) known.set(raw, code);
    return code;
  };
}
