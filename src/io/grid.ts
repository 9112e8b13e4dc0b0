import type { Cell } from '../data/table.js';
import type { CellBytes } from '../engine/scanner.js';
import { plainNumber } from './numbers.js';

/** Consecutive rows as a parser found them: untrimmed, and perhaps blank or ragged. */
export interface Grid {
  /** The line on which each row starts. */
  readonly lines: readonly number[];
  width(row: number): number;
  /** Null beyond the end of the row. */
  cell(row: number, column: number): Cell;
  /**
   * Writes the cells that `plainNumber` reads, and NaN for the others. Tells whether it read them all.
   * Every row must have the column.
   */
  plainNumbers(column: number, mark: number, out: Float64Array, offset: number, stride: number): boolean;
  /** As `Batch.plainRows`, with each column's position and decimal mark. */
  plainRows?(columns: Int32Array, marks: Int32Array, out: Float64Array): boolean;
  /** False if no cell of the column can have a leading zero, which is quicker to tell than whether one has. */
  mayHaveCodes(column: number): boolean;
  /**
   * True if every row has this width and a digit in its first cell, and so is no blank row or row of totals, and
   * if none of those cells is the first column's name again. That is quicker to tell than what each row is.
   */
  isRegular?(width: number, firstName?: string): boolean;
  /** The cells as they were written, where the grid can give that cheaply. */
  readonly bytes?: CellBytes;
  pick(rows: readonly number[]): Grid;
}

/** Whether a batch of this shape is large enough to hand on. */
export const isFull = (rows: number, columns: number): boolean => rows >= 4096 || rows * columns >= 1 << 18;

export const cellText = (cell: Cell): string => (cell === null ? '' : String(cell).trim());

/** Whether the cell at `start` opens with anything but a sign, a digit from 1 to 9, or a lone 0. */
export function mayBeCode(text: string, start: number): boolean {
  const first = text.charCodeAt(start);
  if (first !== 48) return first !== 45 && !(first > 48 && first <= 57);
  const second = text.charCodeAt(start + 1);
  return second >= 48 && second <= 57;
}

/** A grid of one array a row. */
export class ArrayGrid implements Grid {
  constructor(
    private readonly rows: readonly (readonly Cell[])[],
    readonly lines: readonly number[],
  ) {}

  width(row: number): number {
    return this.rows[row].length;
  }

  cell(row: number, column: number): Cell {
    return this.rows[row][column] ?? null;
  }

  plainNumbers(column: number, mark: number, out: Float64Array, offset: number, stride: number): boolean {
    let all = true;
    for (let row = 0; row < this.rows.length; row++) {
      const cell = this.rows[row][column];
      let value = Number.NaN;
      if (typeof cell === 'string') value = plainNumber(cell, 0, cell.length, mark);
      else if (typeof cell === 'number' && Number.isFinite(cell)) value = cell;
      if (Number.isNaN(value)) all = false;
      out[offset + row * stride] = value;
    }
    return all;
  }

  mayHaveCodes(column: number): boolean {
    return this.rows.some(
      ({ [column]: cell }) => typeof cell === 'string' && cell !== '' && mayBeCode(cell, 0),
    );
  }

  pick(rows: readonly number[]): Grid {
    return new ArrayGrid(
      rows.map((row) => this.rows[row]),
      rows.map((row) => this.lines[row]),
    );
  }
}
