// Columns whose cells repeat, such as ids, dates and codes. Each distinct cell is made into a string only once.

import type { Batch, Cell } from '../data/table.js';
import { type CellBytes, Scanner } from '../engine/scanner.js';

/** A file's batch, which may have a column's cells as bytes. */
export interface FileBatch extends Batch {
  cell(column: number, row: number): Cell;
  bytes(column: number): [cells: CellBytes | undefined, position: number];
}

/** Gives a cell its whole number. It is called once for each distinct cell. */
export type Assign = (cell: Cell, batch: Batch, column: number, row: number) => number;

/** The spellings met so far. Coders that would give each the same number can share them. */
export interface Spellings {
  kept?: { readonly scanner: Scanner; readonly table: number };
}

/** Coders use one scanner while any of them lives, so that a batch is copied to it once for all its columns. */
let common: WeakRef<Scanner> | undefined;

function keepSpellings(): Spellings['kept'] {
  const scanner = common?.deref() ?? Scanner.create();
  common = scanner && new WeakRef(scanner);
  return scanner && { scanner, table: scanner.createTable() };
}

/** A longer string that is cut from a text keeps all of that text alive. Joining it to another copies it. */
const detached = (cell: Cell): Cell =>
  typeof cell === 'string' && cell.length > 12 ? ` ${cell}`.slice(1) : cell;

/** Turns the cells of one table into whole numbers. */
export class Coder {
  private readonly known = new Map<Cell, number>();
  /** By column. New arrays for each batch would push the spellings out of the processor's cache. */
  private readonly results: Int32Array[] = [];

  constructor(
    private readonly assign: Assign,
    private readonly spellings: Spellings = {},
  ) {}

  /** The result is overwritten when the same column is read again. */
  read(batch: Batch, column: number): Int32Array {
    if (!(this.results[column]?.length >= batch.rows)) this.results[column] = new Int32Array(2 * batch.rows);
    const out = this.results[column].subarray(0, batch.rows);
    const file = batch as FileBatch;
    const [cells, position] = 'bytes' in batch ? file.bytes(column) : [undefined, 0];
    if (cells) this.spellings.kept ??= keepSpellings();
    const { kept } = this.spellings;
    if (cells && kept)
      kept.scanner.code(kept.table, cells, position, out, (row) =>
        this.assign(detached(file.cell(column, row)), batch, column, row),
      );
    else
      batch.cells(column).forEach((cell, row) => {
        out[row] = this.numberOf(cell, batch, column, row);
      });
    return out;
  }

  private numberOf(cell: Cell, batch: Batch, column: number, row: number): number {
    let number = this.known.get(cell);
    if (number === undefined) {
      const own = detached(cell);
      number = this.assign(own, batch, column, row);
      this.known.set(own, number);
    }
    return number;
  }
}
