// Excel workbooks: which sheet is read.
import { ElrError, quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import type { Table } from '../data/table.js';
import type { ByteSource } from './bytes.js';
import { gridTable } from './grid-table.js';
import { findTable } from './layout.js';
import { Reading, type ReadOptions } from './source.js';
import { Archive } from './xlsx-archive.js';
import { SheetParser } from './xlsx-sheet.js';
import { readWorkbook, type Sheet, type Workbook } from './xlsx-workbook.js';

const listOf = (sheets: readonly Sheet[]): string => sheets.map(({ name }) => quote(name)).join(', ');

function readingOf({ archive, sheets }: Workbook, sheet: Sheet, options: ReadOptions): Reading {
  const name = sheets.length > 1 ? `sheet ${quote(sheet.name)} of ${archive.name}` : archive.name;
  return new Reading(name, options, 'row');
}

function namedSheet({ archive, sheets }: Workbook, wanted: string | number): Sheet {
  const folded = typeof wanted === 'string' ? wanted.trim().toLowerCase() : undefined;
  const found = sheets.find(({ name }) => name.trim().toLowerCase() === folded) ?? sheets[Number(wanted) - 1];
  if (found) return found;
  throw new ElrError(
    'BAD_OPTION',
    `${archive.name} has no sheet ${quote(wanted)}. ${optionName('sheet')} takes one of ${listOf(sheets)}.`,
  );
}

/** The first sheet that looks like a table, which passes over a cover of notes. A hidden sheet is the last resort. */
async function firstTable(workbook: Workbook, options: ReadOptions): Promise<Sheet> {
  const { archive, sheets } = workbook;
  if (sheets.length === 1) return sheets[0];
  const filled: (Sheet & { readonly looksLikeTable: boolean })[] = [];
  for (const sheet of sheets) {
    const parser = new SheetParser(workbook, readingOf(workbook, sheet, options), true);
    if (sheet.path) await archive.parse(sheet.path, parser);
    if (parser.cells.rows > 0) filled.push({ ...sheet, looksLikeTable: parser.looksLikeTable });
  }
  if (filled.length === 0) throw new ElrError('BAD_FILE', `${archive.name} is empty.`);
  const visible = filled.filter(({ isVisible }) => isVisible);
  const candidates = visible.length > 0 ? visible : filled;
  const chosen = candidates.find(({ looksLikeTable }) => looksLikeTable) ?? candidates[0];
  if (filled.length > 1)
    options.onWarning?.({
      code: 'several-sheets',
      message: `${archive.name} has the sheets ${listOf(filled)}, and ${quote(chosen.name)} was read. Choose another with ${optionName('sheet')}.`,
      value: chosen.name,
    });
  return chosen;
}

/** Opens one sheet of an Excel workbook. Its cells are held in memory. */
export async function openXlsx(source: ByteSource, options: ReadOptions): Promise<Table> {
  const workbook = await readWorkbook(await Archive.open(source));
  const sheet =
    options.sheet === undefined ? await firstTable(workbook, options) : namedSheet(workbook, options.sheet);
  const reading = readingOf(workbook, sheet, options);
  const parser = new SheetParser(workbook, reading);
  if (sheet.path) await workbook.archive.parse(sheet.path, parser);
  const { cells, unsavedRow } = parser;
  if (unsavedRow)
    reading.warn({
      code: 'unsaved-formula',
      message: `A formula on ${reading.place(unsavedRow)} has no saved value, so such cells are blank. Open the workbook in a spreadsheet program and save it, which calculates them.`,
      value: unsavedRow,
    });
  return gridTable(await findTable(() => cells.grids(), reading), reading);
}
