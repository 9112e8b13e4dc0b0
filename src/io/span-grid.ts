import type { Cell } from '../data/table.js';
import { type CellBytes, type Scan, Scanner } from '../engine/scanner.js';
import { type Grid, mayBeCode } from './grid.js';
import { plainNumber } from './numbers.js';

/** Up to this many cells of a text are decoded one by one, and then all of it is. */
const FEW_CELLS = 128;
const [RETURN, QUOTE, PLUS, NINE] = [13, 34, 43, 57];
const DECODER = new TextDecoder();
const NO_NUMBERS = { values: new Float64Array(0), marks: new Uint8Array(0) };
let scanner: Scanner | undefined;

/** What the grids of a file have been asked for so far. */
export interface Demand {
  numbers: boolean;
}

/** Lines, and what was found in them. */
interface Spans {
  readonly scan: Scan;
  readonly demand: Demand;
  /** False if the bytes only stand for the text, one a character. */
  readonly ascii: boolean;
  text?: string;
  decodedCells: number;
}

/** Where a cell starts and ends, without its quotes and the carriage return of its line. */
function contentStart({ bytes, bounds }: CellBytes, cell: number): number {
  const start = bounds[cell] + 1;
  return bytes[start] === QUOTE ? start + 1 : start;
}

function contentEnd({ bytes, bounds }: CellBytes, cell: number): number {
  const start = bounds[cell] + 1;
  const end = bounds[cell + 1];
  return end - (end > start && bytes[end - 1] === RETURN ? 1 : 0) - (bytes[start] === QUOTE ? 1 : 0);
}

/** Empty if the text is not ASCII. */
function bytesOf(text: string): Uint8Array {
  const encoder = new TextEncoder();
  const bytes = new Uint8Array(text.length);
  return encoder.encodeInto(text, bytes).read === text.length ? bytes : bytes.subarray(0, 0);
}

/**
 * Delimited text with one line for each row, kept whole beside the positions of its cells. Once numbers have been asked
 * for, they are read when the cells are found: making a string of each would take most of the time.
 */
export class SpanGrid implements Grid {
  readonly bytes: CellBytes | undefined;

  private constructor(
    private readonly spans: Spans,
    /** Each row's first cell, and the one after its last. */
    private readonly firsts: Int32Array,
    private readonly ends: Int32Array,
    readonly lines: readonly number[],
  ) {
    this.bytes = spans.ascii ? { bytes: spans.scan.bytes, bounds: spans.scan.bounds, firsts } : undefined;
  }

  /**
   * Splits whole lines, of which the first is number `line`. Undefined for lines that need a full parser, for
   * bytes that need decoding, and where WebAssembly is forbidden.
   */
  static split(
    content: string | Uint8Array,
    line: number,
    delimiter: string,
    demand: Demand,
  ): SpanGrid | undefined {
    const text = typeof content === 'string' ? content : undefined;
    if (!/[\t ,;|]/.test(delimiter)) return undefined;
    scanner ??= Scanner.create();
    if (!scanner) return undefined;
    let bytes = typeof content === 'string' ? bytesOf(content) : content;
    const ascii = bytes.length === content.length;
    if (text && !ascii) bytes = bytesOf(text.replace(/[\u0080-\uffff]/g, '_'));
    const scan = scanner.scan(bytes, delimiter.charCodeAt(0), demand.numbers);
    if (!scan) return undefined;
    const rows = scan.firsts.length - 1;
    const spans = { scan, demand, ascii, text, decodedCells: 0 };
    return new SpanGrid(spans, scan.firsts.subarray(0, rows), scan.firsts.subarray(1), counting(line, rows));
  }

  private get text(): string {
    this.spans.text ??= DECODER.decode(this.spans.scan.bytes);
    return this.spans.text;
  }

  isRegular(width: number, firstName = ''): boolean {
    const { scan } = this.spans;
    if (!scan.regular || this.width(0) !== width) return false;
    // Every first cell has a digit. If the name has one too, as x1 does, they must differ in how they start.
    const startsAsNumber = (first: number): boolean => {
      const byte = scan.bytes[contentStart(scan, first)];
      return byte >= PLUS && byte <= NINE;
    };
    return !/\d/.test(firstName) || (/^[a-z]/i.test(firstName) && this.firsts.every(startsAsNumber));
  }

  width(row: number): number {
    return this.ends[row] - this.firsts[row];
  }

  cell(row: number, column: number): Cell {
    if (column >= this.width(row)) return null;
    const { spans } = this;
    const { scan } = spans;
    const cell = this.firsts[row] + column;
    const start = contentStart(scan, cell);
    const end = contentEnd(scan, cell);
    const content =
      spans.text !== undefined || ++spans.decodedCells > FEW_CELLS
        ? this.text.slice(start, end)
        : DECODER.decode(scan.bytes.subarray(start, end));
    return scan.doubledQuotes ? content.replaceAll('""', '"') : content;
  }

  plainNumbers(column: number, mark: number, out: Float64Array, offset: number, stride: number): boolean {
    const { firsts } = this;
    const { scan } = this.spans;
    const { numbers } = scan;
    const { values, marks } = numbers ?? NO_NUMBERS;
    this.spans.demand.numbers = true;
    let all = true;
    for (let row = 0; row < firsts.length; row++) {
      const cell = firsts[row] + column;
      let value = numbers ? values[cell] : Number.NaN;
      if (Number.isNaN(value) || (marks[cell] !== mark && marks[cell] !== 0)) {
        value = plainNumber(this.text, contentStart(scan, cell), contentEnd(scan, cell), mark);
        if (Number.isNaN(value)) all = false;
      }
      out[offset + row * stride] = value;
    }
    return all;
  }

  plainRows(columns: Int32Array, wanted: Int32Array, out: Float64Array): boolean {
    const { firsts } = this;
    const { numbers } = this.spans.scan;
    if (!numbers) return false;
    const { values, marks } = numbers;
    for (let j = 0; j < columns.length; j++)
      if (!copyColumn(values, marks, firsts, columns[j], wanted[j], out, j, columns.length)) return false;
    return true;
  }

  mayHaveCodes(column: number): boolean {
    const { scan } = this.spans;
    const { text } = this;
    return this.firsts.some((first) => {
      const start = contentStart(scan, first + column);
      return start < contentEnd(scan, first + column) && mayBeCode(text, start);
    });
  }

  pick(rows: readonly number[]): Grid {
    const from = (values: ArrayLike<number>): number[] => rows.map((row) => values[row]);
    const [firsts, ends] = [this.firsts, this.ends].map((values) => new Int32Array(from(values)));
    return new SpanGrid(this.spans, firsts, ends, from(this.lines));
  }
}

/** False if a cell is no plain number with the wanted mark. */
function copyColumn(
  values: Float64Array,
  marks: Uint8Array,
  firsts: Int32Array,
  column: number,
  wanted: number,
  out: Float64Array,
  offset: number,
  stride: number,
): boolean {
  for (let row = 0, rows = firsts.length; row < rows; row++) {
    const cell = firsts[row] + column;
    const value = values[cell];
    const mark = marks[cell];
    if (Number.isNaN(value) || (mark !== wanted && mark !== 0)) return false;
    out[offset + row * stride] = value;
  }
  return true;
}

function counting(from: number, length: number): number[] {
  const numbers = Array<number>(length);
  for (let at = 0; at < length; at++) numbers[at] = from + at;
  return numbers;
}
