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
let starts = new Int32Array(1);
const NO_NUMBERS = spansFor(0);

/** Bytes to spare after a text, so that its last cell can be read four bytes at a time. */
const SPARE = 8;

/** A text as bytes, one a character: V8 reads a typed array much faster than a string. */
function load(text: string): { bytes: Uint8Array; ascii: boolean } {
  if (scratch.marks.length < text.length) {
    scratch = spansFor(2 * text.length);
    starts = new Int32Array(2 * text.length + 1);
  }
  const bytes = new Uint8Array(text.length + SPARE);
  const encoder = new TextEncoder();
  const { read, written } = encoder.encodeInto(text, bytes);
  const ascii = read === text.length && written === read;
  if (!ascii) encoder.encodeInto(text.replace(/[\u0080-\uffff]/g, '_'), bytes.fill(0));
  return { bytes, ascii };
}

/** The top bit of each byte of a word that is 0, where no byte is above 127. */
const zeroBytes = (word: number): number => ~(word + 0x7f7f7f7f) & 0x80808080;

/** Finds the cells alone, four bytes at a time, and each row's first one. Returns the number of rows. */
function scanCells(bytes: Uint8Array, separator: number, bounds: Int32Array, firsts: Int32Array): number {
  const view = new DataView(bytes.buffer);
  const separators = separator * 0x01010101;
  let rows = 0;
  let cell = 0;
  for (let at = 0, end = bytes.length - SPARE; at < end; at += 4) {
    const word = view.getInt32(at, true);
    const newlines = zeroBytes(word ^ 0x0a0a0a0a);
    for (let found = newlines | zeroBytes(word ^ separators); found !== 0; found &= found - 1) {
      const bit = found & -found;
      bounds[++cell] = at + ((31 - Math.clz32(bit)) >> 3);
      if (newlines & bit) firsts[++rows] = cell;
    }
  }
  return rows;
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

/** What the grids of a file have been asked for so far. */
export interface Demand {
  numbers: boolean;
}

/** A text, and what was found in it. */
interface Scanned extends Spans {
  readonly text: string;
  readonly bytes: Uint8Array;
  readonly ascii: boolean;
  readonly demand: Demand;
}

/**
 * Delimited text that has no quotes, kept whole beside the positions of its cells. Once numbers have been asked
 * for, they are read in the pass that finds the cells: making a string of each would take most of the time.
 */
export class SpanGrid implements Grid {
  private readonly text: string;
  private regular: boolean | undefined;

  private constructor(
    private readonly spans: Scanned,
    /** Each row's first cell, and the one after its last. */
    private readonly firsts: Int32Array,
    private readonly ends: Int32Array,
    readonly lines: readonly number[],
  ) {
    this.text = spans.text;
  }

  /** Undefined for text that needs a full parser. */
  static split({ text, line }: Lines, delimiter: string, demand: Demand): SpanGrid | undefined {
    if (!/[\t ,;|]/.test(delimiter) || text.includes('"')) return undefined;
    const { bytes, ascii } = load(text);
    const separator = delimiter.charCodeAt(0);
    let rows = 0;
    if (!demand.numbers) rows = scanCells(bytes, separator, scratch.bounds, starts);
    else
      for (; scratch.bounds[starts[rows]] < text.length - 1; rows++)
        starts[rows + 1] = scanLine(bytes, separator, scratch, starts[rows]);
    const cells = starts[rows];
    const numbers = demand.numbers ? scratch : NO_NUMBERS;
    const spans = {
      bounds: scratch.bounds.slice(0, cells + 1),
      values: numbers.values.slice(0, cells),
      marks: numbers.marks.slice(0, cells),
      text,
      bytes,
      ascii,
      demand,
    };
    const firsts = starts.slice(0, rows + 1);
    const lines = Array<number>(rows);
    for (let row = 0; row < rows; row++) lines[row] = line + row;
    return new SpanGrid(spans, firsts.subarray(0, rows), firsts.subarray(1), lines);
  }

  isRegular(width: number): boolean {
    this.regular ??= this.findRegular();
    return this.regular && this.width(0) === width;
  }

  private findRegular(): boolean {
    const { firsts, ends } = this;
    const { bounds, bytes } = this.spans;
    const width = ends[0] - firsts[0];
    for (let row = 0; row < firsts.length; row++) {
      const first = firsts[row];
      const start = bounds[first];
      let at = bounds[first + 1] - 1;
      while (at > start && (bytes[at] - ZERO) >>> 0 > 9) at--;
      if (at === start || ends[row] - first !== width) return false;
    }
    return true;
  }

  width(row: number): number {
    return this.ends[row] - this.firsts[row];
  }

  cell(row: number, column: number): Cell {
    if (column >= this.width(row)) return null;
    const cell = this.firsts[row] + column;
    return this.text.slice(this.spans.bounds[cell] + 1, this.spans.bounds[cell + 1]);
  }

  plainNumbers(column: number, mark: number, out: Float64Array, offset: number, stride: number): boolean {
    const { text, firsts } = this;
    const { bounds, values, marks, demand } = this.spans;
    const scanned = values.length > 0;
    demand.numbers = true;
    let all = true;
    for (let row = 0; row < firsts.length; row++) {
      const cell = firsts[row] + column;
      let value = scanned ? values[cell] : Number.NaN;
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
    const { bytes, bounds, ascii } = this.spans;
    return ascii ? { view: new DataView(bytes.buffer), bounds, firsts: this.firsts, position } : undefined;
  }

  pick(rows: readonly number[]): Grid {
    const from = (values: ArrayLike<number>): number[] => rows.map((row) => values[row]);
    const [firsts, ends] = [this.firsts, this.ends].map((values) => new Int32Array(from(values)));
    return new SpanGrid(this.spans, firsts, ends, from(this.lines));
  }
}
