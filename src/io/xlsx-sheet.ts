// The cells of one worksheet. They are kept, in a compact form, because parsing the XML again for each pass is slow.
import type { Cell } from '../data/table.js';
import { ArrayGrid, type Grid, isFull } from './grid.js';
import { LIMITS, type Reading } from './source.js';
import { type Attributes, damaged, tooLarge, type XmlHandler } from './xlsx-archive.js';
import { storedDate } from './xlsx-formats.js';
import { CellText, type Workbook } from './xlsx-workbook.js';

/** Excel's own limits. */
const MAX_ROWS = 1_048_576;
const MAX_COLUMNS = 16_384;
/** The most cells in the rectangle that a sheet fills. One far cell can make a tiny file huge. */
const MAX_CELLS = 10_000_000;
const BLOCK_ROWS = 1024;

/** A sheet's cells, in blocks of rows and then by column. An array that holds only numbers takes 8 bytes for each. */
export class SheetCells {
  /** The last row and column that hold a value, counting from 1. */
  rows = 0;
  columns = 0;
  private readonly blocks: Cell[][][] = [];

  set(row: number, column: number, cell: Cell): void {
    this.rows = Math.max(this.rows, row);
    this.columns = Math.max(this.columns, column);
    const at = Math.floor((row - 1) / BLOCK_ROWS);
    this.blocks[at] ??= [];
    const block = this.blocks[at];
    block[column - 1] ??= [];
    block[column - 1][(row - 1) % BLOCK_ROWS] = cell;
  }

  async *grids(): AsyncGenerator<Grid> {
    let rows: Cell[][] = [];
    let lines: number[] = [];
    for (let row = 0; row < this.rows; row++) {
      const block = this.blocks[Math.floor(row / BLOCK_ROWS)];
      const cells: Cell[] = [];
      for (let column = 0; column < this.columns; column++)
        cells.push(block?.[column]?.[row % BLOCK_ROWS] ?? null);
      lines.push(row + 1);
      if (!isFull(rows.push(cells), this.columns) && row < this.rows - 1) continue;
      yield new ArrayGrid(rows, lines);
      rows = [];
      lines = [];
    }
  }
}

/** The column of a reference such as `AB12`, counting from 1. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++)
    column = 26 * column + (reference.charCodeAt(at) & 31);
  return column;
}

export class SheetParser implements XmlHandler {
  readonly cells = new SheetCells();
  /** The first row that has a formula with no saved value, or 0. */
  unsavedRow = 0;
  private readonly content = new CellText();
  private row = 0;
  private column = 0;
  /** The attributes of the cell that is open. */
  private cell: Attributes | undefined;
  private hasFormula = false;

  /** With `isGlance`, it stops as soon as the sheet looks like a table. */
  constructor(
    private readonly workbook: Workbook,
    private readonly reading: Reading,
    private readonly isGlance = false,
  ) {}

  get looksLikeTable(): boolean {
    return this.cells.rows > 1 && this.cells.columns > 1;
  }

  get isDone(): boolean {
    return this.isGlance && this.looksLikeTable;
  }

  open(name: string, attributes: Attributes): void {
    // A row or a cell that states no position follows the one before it.
    if (name === 'c') {
      this.column = attributes.r ? columnOf(attributes.r) : this.column + 1;
      this.cell = attributes;
      this.hasFormula = false;
    } else if (name === 'row') {
      this.row = attributes.r ? Number(attributes.r) : this.row + 1;
      this.column = 0;
      if (this.row > MAX_ROWS) throw tooLarge(this.reading.name, MAX_ROWS, 'rows');
    } else if (name === 'f') this.hasFormula = true;
    else if (this.cell) this.content.open(name);
  }

  text(text: string): void {
    this.content.text(text);
  }

  close(name: string): void {
    if (name === 'c' && this.cell) {
      this.add(this.value(this.content.take(), this.cell));
      this.cell = undefined;
    } else this.content.close(name);
  }

  private add(cell: Cell): void {
    if (cell === null || cell === '') return;
    const { row, column, cells, reading } = this;
    if (!(Number.isInteger(row) && row > 0 && column > 0 && column <= MAX_COLUMNS))
      throw damaged(this.workbook.archive.name);
    if (typeof cell === 'string' && cell.length > LIMITS.cellLength)
      throw reading.tooLong(row, 'a cell', LIMITS.cellLength);
    cells.set(row, column, cell);
    if (cells.rows * cells.columns > MAX_CELLS) throw tooLarge(reading.name, MAX_CELLS, 'cells');
  }

  private value(text: string, { t: type, s: style }: Attributes): Cell {
    if (type === 'str' || type === 'inlineStr') return text;
    if (text === '' && this.hasFormula) this.unsavedRow ||= this.row;
    if (text === '') return null;
    // Every error, such as #DIV/0!, is a missing value.
    if (type === 'e') return '#N/A';
    if (type === 'b') return text === '1' || text === 'true';
    if (type === 'd') return storedDate(text);
    const number = Number(text);
    if (type === 's') {
      if (!(number in this.workbook.strings)) throw damaged(this.workbook.archive.name);
      return this.workbook.strings[number];
    }
    if (!Number.isFinite(number)) return text;
    const format = this.workbook.formats[Number(style ?? 0)];
    const cell = format ? format(number) : number;
    if (cell === undefined) throw this.reading.error(this.row, 'has a date that is out of range.');
    return cell;
  }
}
