import type { Cell } from '../data/table.js';

const FORMULA_START = /^(?:[\t\r]|\s*[-+=@＝＋－＠])/;
/** With either decimal mark, and perhaps thousands separators or a percent sign. */
const SIGNED_NUMBER = /^[-+][.,]?\d[\d.,]*(?:e[-+]?\d+| ?%)?$/i;
const DECIMAL_COMMA = /^[-+]?\d+,\d+$/;

/**
 * Text as one cell of a delimited file. Text that a spreadsheet would run as a formula gets a leading apostrophe.
 * A number such as -3.5 or -3,5, or a sign on its own, stays as it is.
 */
export function csvCell(text: string, delimiter = ','): string {
  const harmless = !FORMULA_START.test(text) || SIGNED_NUMBER.test(text) || text === '-' || text === '+';
  const safe = harmless ? text : `'${text}`;
  // A spreadsheet may split at another separator than ours, and what follows one must not start a cell.
  const needsQuotes =
    safe.includes(delimiter) || (/[",;\t\r\n]|^\s|\s$/.test(safe) && !DECIMAL_COMMA.test(safe));
  return needsQuotes ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** A row of such a file. A number that is not one is left blank. */
export const csvLine = (cells: readonly Cell[]): string =>
  `${cells.map((cell) => (typeof cell === 'string' ? csvCell(cell) : Number.isNaN(cell) ? '' : (cell ?? ''))).join(',')}\n`;
