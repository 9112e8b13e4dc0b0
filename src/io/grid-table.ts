import { type Place, quote } from '../core/errors.js';
import { cellCleaner } from '../data/cell-value.js';
import type { ColumnReading } from '../data/schema.js';
import type { Batch, Cell, Table } from '../data/table.js';
import type { CellBytes } from '../engine/scanner.js';
import type { FileBatch } from './coder.js';
import { Column, type Context } from './column.js';
import { Conventions } from './column-evidence.js';
import type { Grid } from './grid.js';
import type { Reading } from './source.js';

/** What a format's parser hands over: names, and grids of data rows alone. */
export interface Parsed {
  readonly names: readonly string[];
  /** Where each named column stands in the grids, if not in the order of `names`. */
  readonly positions?: readonly number[];
  /** The heading at each position of the grids, if that is not just `names`. */
  readonly headings?: readonly string[];
  readonly delimiter?: string;
  /** The format's own spellings of a missing value, in place of the usual ones. */
  readonly missing?: readonly string[];
  grids(keepEmpty?: boolean): AsyncIterable<Grid>;
}

export interface FileTable extends Table {
  /** As `batches`, with the rows whose cells are all empty, so that predictions line up with the file. */
  everyRow(): AsyncIterable<Batch>;
}

/** How many cells show how the columns are written, unless they leave a doubt. */
const SAMPLE_CELLS = 10_000;
const SAMPLE_ROWS = 20;

const trimmedCell = cellCleaner({}, (text) => text === '');

class GridBatch implements FileBatch {
  readonly rows: number;

  constructor(
    private readonly grid: Grid,
    private readonly columns: readonly Column[],
    private readonly reading: Reading,
  ) {
    this.rows = grid.lines.length;
  }

  place(row: number): string {
    return this.reading.place(this.grid.lines[row]);
  }

  locate(row: number): Place {
    return this.reading.locate(this.grid.lines[row]);
  }

  cells(column: number, trained?: ColumnReading): Cell[] {
    const reader = this.columns[column].readAs(trained);
    return this.grid.lines.map((_, row) => reader.cell(this.grid, row));
  }

  written(position: number): Cell[] {
    return this.grid.lines.map((_, row) => trimmedCell(this.grid.cell(row, position)));
  }

  cell(column: number, row: number): Cell {
    return this.columns[column].cell(this.grid, row);
  }

  bytes(column: number): [cells: CellBytes | undefined, position: number] {
    return [this.grid.bytes, this.columns[column].position];
  }

  numbers(
    column: number,
    out: Float64Array,
    offset: number,
    stride: number,
    trained?: ColumnReading,
  ): number {
    return this.columns[column].readAs(trained).numbers(this.grid, out, offset, stride);
  }

  plainRows(chosen: readonly number[], out: Float64Array, trained?: readonly ColumnReading[]): boolean {
    const columns = chosen.map((column, j) => this.columns[column].readAs(trained?.[j]));
    if (!this.grid.plainRows || !columns.every(({ isPlain }) => isPlain)) return false;
    const positions = new Int32Array(columns.map(({ position }) => position));
    return this.grid.plainRows(positions, new Int32Array(columns.map(({ markCode }) => markCode)), out);
  }

  hasLeadingZeros(column: number): boolean {
    if (!this.grid.mayHaveCodes(this.columns[column].position)) return false;
    return this.cells(column).some((cell) => typeof cell === 'string' && /^0\d+(?:\.\d+)?$/.test(cell));
  }
}

/** Tidies the spaces in names, and numbers the repeats of a name: `dose`, `dose_2`. */
function distinctNames(written: readonly string[], reading: Reading): string[] {
  const names = written.map((name) => name.trim().replace(/\s+/g, ' ').normalize());
  const taken = new Set(names);
  const lastCopy = new Map<string, number>();
  return names.map((name) => {
    let copy = (lastCopy.get(name) ?? 0) + 1;
    while (copy > 1 && taken.has(`${name}_${copy}`)) copy++;
    lastCopy.set(name, copy);
    if (copy === 1) return name;
    const column = `${name}_${copy}`;
    taken.add(column);
    const message = `${reading.name} has another column called ${quote(name)}. It was renamed ${quote(column)}.`;
    reading.warn({ code: 'repeated-name', message, column });
    return column;
  });
}

/** Shows the columns the first rows, and further rows only to those that are still in doubt. */
async function survey(columns: readonly Column[], grids: AsyncIterable<Grid>): Promise<void> {
  let open = columns;
  let rows = 0;
  for await (const grid of grids) {
    for (const column of open) column.learn(grid);
    rows += grid.lines.length;
    if (rows < SAMPLE_ROWS || rows * columns.length < SAMPLE_CELLS) continue;
    open = open.filter((column) => !column.settle());
    if (open.length === 0) return;
  }
  for (const column of open) column.settle();
}

/** Gives parsed rows their meaning, which is the same whatever format they came from. */
export async function gridTable(parsed: Parsed, reading: Reading): Promise<FileTable> {
  const names = distinctNames(parsed.names, reading);
  const context: Context = {
    reading,
    blankWords: parsed.missing,
    delimiter: parsed.delimiter,
    numeric: new Conventions(),
    all: new Conventions(),
  };
  const columns = names.map((name, i) => new Column(name, parsed.positions?.[i] ?? i, context));
  await survey(columns, parsed.grids());
  for (const column of columns) column.keepWords();
  async function* batches(keepEmpty: boolean): AsyncGenerator<Batch> {
    for await (const grid of parsed.grids(keepEmpty)) yield new GridBatch(grid, columns, reading);
  }
  return {
    names,
    written: parsed.headings && { delimiter: parsed.delimiter, headings: parsed.headings },
    reading: (column) => columns[column].reading,
    blankedNA: (column) => columns[column].blankedNA,
    batches: () => batches(false),
    everyRow: () => batches(true),
  };
}
