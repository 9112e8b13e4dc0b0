// The commands that write a table of rows: as CSV, as JSON Lines, or as Parquet if the file is so named.
import { ElrError, quote } from '../core/errors.js';
import type { Batch, Cell, Table } from '../data/table.js';
import { csvLines } from '../io/csv-columns.js';
import type { Parts } from '../io/node/write.js';
import type { OutputColumn } from '../io/parquet-writer.js';

/** The rows of a table, some at a time. Each batch has a column for each name. */
export type OutputBatches = AsyncIterable<readonly OutputColumn[]>;

export interface OutputTable {
  readonly names: readonly string[];
  readonly batches: OutputBatches;
}

/** A number as a program writes it. A code such as `007` is none, nor is an id that a double would round. */
const NUMERAL = /^-?(?:0|[1-9]\d{0,14})(?:[.,]\d+)?(?:e[-+]?\d+)?$/i;

const WRITE_LENGTH = 2 ** 18;

export const isParquetName = (path = ''): boolean => /\.(?:parquet|pq)$/i.test(path);

/** CSV writes null as a blank, and NaN as a word. */
const withNulls = (column: OutputColumn): OutputColumn =>
  column.includes(Number.NaN)
    ? Array.from(column, (cell: Cell) => (Number.isNaN(cell) ? null : cell))
    : column;

/** Joins short texts, since each write to a file has a cost of its own. */
async function* inLargeParts(texts: AsyncIterable<string>): AsyncGenerator<string> {
  let part = '';
  for await (const text of texts) {
    part += text;
    if (part.length < WRITE_LENGTH) continue;
    yield part;
    part = '';
  }
  yield part;
}

async function* csvParts({ names, batches }: OutputTable): AsyncGenerator<string> {
  // The header waits for the first rows, so that a file which fails at once prints nothing.
  let header = csvLines(names.map((name) => [name]));
  for await (const columns of batches) {
    yield header + csvLines(columns.map(withNulls));
    header = '';
  }
  yield header;
}

async function* jsonParts({ names, batches }: OutputTable): AsyncGenerator<string> {
  const twice = names.find((name, j) => names.indexOf(name) < j);
  if (twice)
    throw new ElrError(
      'BAD_OPTION',
      `The JSON output would have two keys ${quote(twice)}; do not keep that column.`,
    );
  for await (const columns of batches) {
    const record = (row: number): object =>
      Object.fromEntries(names.map((name, j) => [name, columns[j][row]]));
    yield Array.from({ length: columns[0].length }, (_, row) => `${JSON.stringify(record(row))}\n`).join('');
  }
}

async function* parquetParts({ names, batches }: OutputTable): AsyncGenerator<Uint8Array> {
  const { parquetBytes } = await import('../io/parquet-writer.js');
  yield* parquetBytes(names, batches);
}

/** The content of the file at `path`. */
export function tableParts(table: OutputTable, path: string, json = false): Parts {
  if (!json && isParquetName(path)) return parquetParts(table);
  const texts = json ? jsonParts(table) : csvParts(table);
  return path === '-' ? texts : inLargeParts(texts);
}

/** A column of a batch as numbers, if it holds nothing else. */
function numbersOf(batch: Batch, column: number): Float64Array | undefined {
  // Lines of text write numbers as text. In Parquet, Arrow or a sheet, text was stored as text on purpose.
  const isText = batch.place(0).startsWith('line');
  const isNumber = (cell: Cell): boolean =>
    cell === null || typeof cell === 'number' || (isText && NUMERAL.test(String(cell)));
  if (!batch.cells(column).every(isNumber)) return undefined;
  const numbers = new Float64Array(batch.rows);
  try {
    return batch.numbers(column, numbers, 0, 1) < 0 ? numbers : undefined;
  } catch (error) {
    // A cell with two readings, such as 1,234, is copied as it was written.
    if (error instanceof ElrError) return undefined;
    throw error;
  }
}

/**
 * Gives the function that copies these columns of a batch to the file at `path`. Text formats get the cells as they
 * were written. A Parquet column has one type, so a pass over the table first finds the type that fits all its cells.
 */
export async function columnCopier(
  table: Table,
  columns: readonly number[],
  path: string,
  json = false,
): Promise<(batch: Batch) => OutputColumn[]> {
  if (json || !isParquetName(path) || columns.length === 0)
    return (batch) => columns.map((column) => batch.cells(column));
  const [numeric, boolean] = [new Set(columns), new Set(columns)];
  for await (const batch of table.batches()) {
    for (const column of numeric) if (!numbersOf(batch, column)) numeric.delete(column);
    for (const column of boolean)
      if (batch.cells(column).some((cell) => cell !== null && typeof cell !== 'boolean'))
        boolean.delete(column);
    if (numeric.size + boolean.size === 0) break;
  }
  return (batch) =>
    columns.map((column) => {
      if (numeric.has(column)) {
        const numbers = new Float64Array(batch.rows);
        batch.numbers(column, numbers, 0, 1);
        return numbers;
      }
      const cells = batch.cells(column);
      return boolean.has(column) ? cells : cells.map((cell) => (cell === null ? null : String(cell)));
    });
}
