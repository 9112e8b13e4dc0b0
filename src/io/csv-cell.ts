import type { Cell } from '../data/table.js';

const FORMULA_START = /^(?:[\t\r]|\s*[-+=@＝＋－＠])/;
const SIGNED_NUMBER = /^[-+](?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;

/**
 * Text as one cell of a comma-separated file. Text that a spreadsheet would run as a formula gets a
 * leading apostrophe; a number such as -3.5, or a sign on its own, stays as it is.
 */
export function csvCell(text: string): string {
  const harmless = !FORMULA_START.test(text) || SIGNED_NUMBER.test(text) || text === '-' || text === '+';
  const safe = harmless ? text : `'${text}`;
  // Where spreadsheets split at semicolons or tabs, what follows one must not start a cell.
  return /[",;\t\r\n]|^\s|\s$/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** A row of such a file. A number that is not one is left blank. */
export const csvLine = (cells: readonly Cell[]): string =>
  `${cells.map((cell) => (typeof cell === 'string' ? csvCell(cell) : Number.isNaN(cell) ? '' : (cell ?? ''))).join(',')}\n`;
