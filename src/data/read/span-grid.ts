import type { Cell } from '../table.js';
import { type CellBytes, type Grid, mayBeCode } from './grid.js';
import { plainNumber, scaled } from './numbers.js';
import type { Lines } from './text.js';

const NEWLINE = 10;
const COMMA = 44;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;

/** What one pass over a text finds of each cell. */
interface Spans {
  /** Cell `k` lies between `bounds[k]` and `bounds[k + 1]`. */
  readonly bounds: Int32Array;
  /** Its value if it is digits with at most a minus and a point or comma, or NaN. */
  readonly values: Float64Array;
  /** That point or comma, or 0. */
  readonly marks: Uint8Array;
}

const spansFor = (cells: number): Spans => ({
  bounds: new Int32Array(cells + 1).fill(-1, 0, 1),
  values: new Float64Array(cells),
  marks: new Uint8Array(cells),
});

let scratch = spansFor(0);
let codes = new Uint8Array(0);

/** Copies a text to `codes`, a byte a character: V8 reads a typed array much faster than a string. */
function load(text: string): void {
  if (codes.length < text.length) {
    codes = new Uint8Array(2 * text.length);
    scratch = spansFor(codes.length);
  }
  const encoder = new TextEncoder();
  const { read, written } = encoder.encodeInto(text, codes);
  if (read !== text.length || written !== read)
    encoder.encodeInto(text.replace(/[\u0080-\uffff]/g, '_'), codes);
}

/** Scans the line whose first cell is number `first`, and returns the number of the next line's. */
function scanLine(
  bytes: Uint8Array,
  separator: number,
  { bounds, values, marks }: Spans,
  first: number,
): number {
  let at = bounds[first];
  for (let cell = first; ; ) {
    let code = bytes[++at];
    const sign = code === MINUS ? -1 : 1;
    if (code === MINUS) code = bytes[++at];
    const start = at;
    let digits = 0;
    let low = 0;
    let markAt = -1;
    for (; ; code = bytes[++at]) {
      const digit = code - ZERO;
      if (digit >>> 0 < 10) {
        digits = digits * 10 + digit;
        low = (Math.imul(low, 10) + digit) | 0;
      } else if (markAt < 0 && code !== separator && (code === POINT || code === COMMA)) markAt = at;
      else break;
    }
    const decimals = markAt < 0 ? 0 : at - markAt - 1;
    let plain = at - start > (markAt < 0 ? 0 : 1);
    for (; code !== separator && code !== NEWLINE; code = bytes[++at]) plain = false;
    values[cell] = plain ? sign * scaled(digits, low, decimals) : Number.NaN;
    marks[cell] = markAt < 0 ? 0 : bytes[markAt];
    bounds[++cell] = at;
    if (code === NEWLINE) return cell;
  }
}

/**
 * Delimited text that has no quotes, kept whole beside the positions of its cells. Numbers are read in the
 * pass that finds the cells: making a string of each would take most of the time.
 */
export class SpanGrid implements Grid {
  /** The text's bytes once they are asked for, or null if it is not ASCII. */
  private view: DataView | null | undefined;

  private constructor(
    private readonly text: string,
    private readonly spans: Spans,
    /** Each row's first cell. */
    private readonly firsts: readonly number[],
    private readonly widths: readonly number[],
    readonly lines: readonly number[],
  ) {}

  /** Undefined for text that needs a full parser. */
  static split({ text, line }: Lines, delimiter: string): SpanGrid | undefined {
    if (!/[\t ,;|]/.test(delimiter) || text.includes('"')) return undefined;
    load(text);
    const firsts: number[] = [];
    const widths: number[] = [];
    const lines: number[] = [];
    let cells = 0;
    while (scratch.bounds[cells] < text.length - 1) {
      const first = cells;
      cells = scanLine(codes, delimiter.charCodeAt(0), scratch, first);
      lines.push(line + lines.length);
      firsts.push(first);
      widths.push(cells - first);
    }
    const { bounds, values, marks } = scratch;
    const spans = {
      bounds: bounds.slice(0, cells + 1),
      values: values.slice(0, cells),
      marks: marks.slice(0, cells),
    };
    return new SpanGrid(text, spans, firsts, widths, lines);
  }

  width(row: number): number {
    return this.widths[row];
  }

  cell(row: number, column: number): Cell {
    if (column >= this.widths[row]) return null;
    const cell = this.firsts[row] + column;
    return this.text.slice(this.spans.bounds[cell] + 1, this.spans.bounds[cell + 1]);
  }

  plainNumbers(column: number, mark: number, out: Float64Array, offset: number, stride: number): boolean {
    const { text, firsts } = this;
    const { bounds, values, marks } = this.spans;
    let all = true;
    for (let row = 0; row < firsts.length; row++) {
      const cell = firsts[row] + column;
      let value = values[cell];
      if (Number.isNaN(value) || (marks[cell] !== mark && marks[cell] !== 0)) {
        value = plainNumber(text, bounds[cell] + 1, bounds[cell + 1], mark);
        if (Number.isNaN(value)) all = false;
      }
      out[offset + row * stride] = value;
    }
    return all;
  }

  mayHaveCodes(column: number): boolean {
    const { bounds } = this.spans;
    return this.firsts.some((first) => {
      const start = bounds[first + column] + 1;
      return start < bounds[first + column + 1] && mayBeCode(this.text, start);
    });
  }

  bytes(position: number): CellBytes | undefined {
    const { text, spans, firsts } = this;
    if (this.view === undefined) {
      const bytes = new Uint8Array(text.length + 4);
      const { read, written } = new TextEncoder().encodeInto(text, bytes);
      this.view = read === text.length && written === read ? new DataView(bytes.buffer) : null;
    }
    return this.view ? { view: this.view, bounds: spans.bounds, firsts, position } : undefined;
  }

  pick(rows: readonly number[]): Grid {
    const from = (values: readonly number[]): number[] => rows.map((row) => values[row]);
    return new SpanGrid(this.text, this.spans, from(this.firsts), from(this.widths), from(this.lines));
  }
}
