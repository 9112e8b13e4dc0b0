// A file of typed fields as a table. Its text cells mean what they would in any other file.
import { ElrError } from '../core/errors.js';
import type { Cell, Table } from '../data/table.js';
import { type ColumnBlock, indexWarning, type TypedData, typedColumns } from '../data/typed-columns.js';
import { ArrayGrid, type Grid, mayBeCode } from './grid.js';
import { gridTable } from './grid-table.js';
import { plainNumber } from './numbers.js';
import { LIMITS, type Reading } from './source.js';

/** A grid of one array a column. */
class ColumnGrid implements Grid {
  private readonly checked: ArrayLike<Cell>[] = [];

  constructor(
    readonly lines: readonly number[],
    private readonly columns: number,
    private readonly read: (column: number) => ArrayLike<Cell>,
  ) {}

  private column(column: number): ArrayLike<Cell> {
    this.checked[column] ??= this.read(column);
    return this.checked[column];
  }

  width(): number {
    return this.columns;
  }

  cell(row: number, column: number): Cell {
    const cell = this.column(column)[row] ?? null;
    return Number.isNaN(cell) ? null : cell;
  }

  plainNumbers(column: number, mark: number, out: Float64Array, offset: number, stride: number): boolean {
    const cells = this.column(column);
    let all = true;
    for (let row = 0; row < this.lines.length; row++) {
      const cell = cells[row];
      let value = Number.NaN;
      if (typeof cell === 'number' && Number.isFinite(cell)) value = cell;
      else if (typeof cell === 'string') value = plainNumber(cell, 0, cell.length, mark);
      if (Number.isNaN(value)) all = false;
      out[offset + row * stride] = value;
    }
    return all;
  }

  mayHaveCodes(column: number): boolean {
    const cells = this.column(column);
    return (
      Array.isArray(cells) &&
      cells.some((cell) => typeof cell === 'string' && cell !== '' && mayBeCode(cell, 0))
    );
  }

  pick(rows: readonly number[]): Grid {
    return new ArrayGrid(
      rows.map((row) => Array.from({ length: this.columns }, (_, column) => this.cell(row, column))),
      rows.map((row) => this.lines[row]),
    );
  }
}

/** Runs a library's decoder. Whatever it throws means that the bytes are not what the format says. */
export function decoding<T>(name: string, format: string, decode: () => T): T {
  try {
    return decode();
  } catch (cause) {
    if (cause instanceof ElrError) throw cause;
    throw new ElrError('BAD_FILE', `${name} is a damaged or cut-off ${format} file.`, { cause });
  }
}

export async function typedTable(data: TypedData, reading: Reading): Promise<Table> {
  for (const name of data.indexNames ?? []) reading.warn(indexWarning(reading.name, name));
  const { names, blocks } = await typedColumns(data, { firstRow: 1, place: (row) => reading.place(row) });
  if (names.length === 0) throw new ElrError('BAD_FILE', `${reading.name} is empty.`);
  reading.checkWidth(1, names.length);

  function cellsOf(block: ColumnBlock, column: number): ArrayLike<Cell> {
    const cells = block.cells(column);
    const isTooLong = (cell: Cell): boolean => typeof cell === 'string' && cell.length > LIMITS.cellLength;
    const row = Array.isArray(cells) ? cells.findIndex(isTooLong) : -1;
    if (row >= 0) throw reading.tooLong(block.lines[row], 'a cell', LIMITS.cellLength);
    return cells;
  }

  // Opening looks at the first rows of every column. One that cannot be read fails only when it is used.
  let isOpening = true;
  async function* grids(): AsyncGenerator<Grid> {
    for await (const block of blocks())
      yield new ColumnGrid(block.lines, names.length, (column) => {
        try {
          return cellsOf(block, column);
        } catch (error) {
          if (isOpening && error instanceof ElrError) return [];
          throw error;
        }
      });
  }
  const table = await gridTable({ names, grids }, reading);
  isOpening = false;
  return table;
}
