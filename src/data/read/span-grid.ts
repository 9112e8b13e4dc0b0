import type { Cell } from '../table.js';
import type { Grid } from './grid.js';
import { plainNumber } from './numbers.js';
import type { Lines } from './text.js';

const NEWLINE = 10;
let scratch = new Int32Array(0);

/**
 * Delimited text that has no quotes, kept whole beside the positions of its separators. Numbers are read
 * in place: making a string of each cell would take most of the time.
 */
export class SpanGrid implements Grid {
  private constructor(
    private readonly text: string,
    /** Cell `k` of the text lies between `bounds[k]` and `bounds[k + 1]`. */
    private readonly bounds: Int32Array,
    /** Each row's first cell. */
    private readonly firsts: readonly number[],
    private readonly widths: readonly number[],
    readonly lines: readonly number[],
  ) {}

  static split({ text, line }: Lines, delimiter: string): SpanGrid {
    if (scratch.length <= text.length) scratch = new Int32Array(2 * text.length + 1);
    const bounds = scratch;
    const separator = delimiter.charCodeAt(0);
    const firsts: number[] = [];
    const widths: number[] = [];
    const lines: number[] = [];
    let cells = 0;
    let first = 0;
    bounds[0] = -1;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      // Always storing, and counting without a branch, spares a misprediction at the end of each cell.
      bounds[cells + 1] = at;
      cells += Number(code === separator);
      if (code !== NEWLINE) continue;
      cells++;
      lines.push(line + lines.length);
      firsts.push(first);
      widths.push(cells - first);
      first = cells;
    }
    return new SpanGrid(text, bounds.slice(0, cells + 1), firsts, widths, lines);
  }

  width(row: number): number {
    return this.widths[row];
  }

  cell(row: number, column: number): Cell {
    if (column >= this.widths[row]) return null;
    const cell = this.firsts[row] + column;
    return this.text.slice(this.bounds[cell] + 1, this.bounds[cell + 1]);
  }

  plainNumbers(column: number, mark: number, out: Float64Array, offset: number, stride: number): boolean {
    const { text, bounds, firsts } = this;
    let all = true;
    for (let row = 0; row < firsts.length; row++) {
      const cell = firsts[row] + column;
      const value = plainNumber(text, bounds[cell] + 1, bounds[cell + 1], mark);
      if (Number.isNaN(value)) all = false;
      out[offset + row * stride] = value;
    }
    return all;
  }

  pick(rows: readonly number[]): Grid {
    const from = (values: readonly number[]): number[] => rows.map((row) => values[row]);
    return new SpanGrid(this.text, this.bounds, from(this.firsts), from(this.widths), from(this.lines));
  }
}
