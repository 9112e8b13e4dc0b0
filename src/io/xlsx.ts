import readXlsxFile, { type Sheet } from 'read-excel-file/universal';
import { ElrError, quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import type { Cell, Table } from '../data/table.js';
import { isoDate } from '../data/values.js';
import { type ByteSource, readBytes } from './bytes.js';
import { ArrayGrid, type Grid } from './grid.js';
import { gridTable } from './grid-table.js';
import { findTable } from './layout.js';
import { LIMITS, Reading, type ReadOptions } from './source.js';
import { prepareWorkbook, tooLarge } from './xlsx-archive.js';

async function readSheets(source: ByteSource): Promise<Sheet[]> {
  const bytes = await readBytes(source, LIMITS.xlsxSize + 1);
  if (bytes.length > LIMITS.xlsxSize) throw tooLarge(source.name, LIMITS.xlsxSize, 'bytes');
  try {
    const sheets = await readXlsxFile(prepareWorkbook(bytes, source.name).buffer as ArrayBuffer);
    // A sheet that is only a chart comes without rows.
    return sheets.map(({ sheet, data }) => ({ sheet, data: data ?? [] }));
  } catch (cause) {
    if (cause instanceof ElrError) throw cause;
    throw new ElrError('BAD_FILE', `${source.name} is a damaged or cut-off xlsx workbook.`, { cause });
  }
}

const listOf = (sheets: readonly Sheet[]): string => sheets.map(({ sheet }) => quote(sheet)).join(', ');

function namedSheet(sheets: readonly Sheet[], wanted: string | number, name: string): Sheet {
  const folded = typeof wanted === 'string' ? wanted.trim().toLowerCase() : undefined;
  const found =
    sheets.find(({ sheet }) => sheet.trim().toLowerCase() === folded) ?? sheets[Number(wanted) - 1];
  if (found) return found;
  throw new ElrError(
    'BAD_OPTION',
    `${name} has no sheet ${quote(wanted)}. ${optionName('sheet')} takes one of ${listOf(sheets)}.`,
  );
}

/** The first sheet that looks like a table, which passes over a cover of notes. */
function firstTable(sheets: readonly Sheet[], reading: Reading): Sheet {
  const filled = sheets.filter(({ data }) => data.length > 0);
  if (filled.length === 0) throw new ElrError('BAD_FILE', `${reading.name} is empty.`);
  const chosen = filled.find(({ data }) => data.length > 1 && data[0].length > 1) ?? filled[0];
  if (filled.length > 1)
    reading.warn({
      code: 'several-sheets',
      message: `${reading.name} has the sheets ${listOf(filled)}, and ${quote(chosen.sheet)} was read. Choose another with ${optionName('sheet')}.`,
      value: chosen.sheet,
    });
  return chosen;
}

function toCell(value: unknown, line: number, reading: Reading): Cell {
  if (typeof value === 'string' && value.length > LIMITS.cellLength)
    throw reading.tooLong(line, 'a cell', LIMITS.cellLength);
  if (!(value instanceof Date)) return value as Cell;
  if (Number.isNaN(value.getTime())) throw reading.error(line, 'has a date that is out of range.');
  // A time is stored as a fraction of a day, which can fall a millisecond short. One with no date is on day 0.
  return isoDate(Math.round(value.getTime() / 10) * 10).replace(/^1899-12-30T/, '');
}

/** Opens one sheet of an Excel workbook, which is held in memory. */
export async function openXlsx(source: ByteSource, options: ReadOptions): Promise<Table> {
  const sheets = await readSheets(source);
  const { sheet, data } =
    options.sheet === undefined
      ? firstTable(sheets, new Reading(source.name, options))
      : namedSheet(sheets, options.sheet, source.name);
  const reading = new Reading(
    sheets.length > 1 ? `sheet ${quote(sheet)} of ${source.name}` : source.name,
    options,
    'row',
  );
  const grid = new ArrayGrid(
    data.map((row, i) => row.map((value) => toCell(value, i + 1, reading))),
    data.map((_, i) => i + 1),
  );
  async function* grids(): AsyncGenerator<Grid> {
    yield grid;
  }
  return gridTable(await findTable(grids, reading), reading);
}
