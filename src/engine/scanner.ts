// The kernels that read delimited text; assembly/cells.ts and assembly/spellings.ts document them.
import { compile } from './binary.js';
import { scanBinary } from './generated/scan.js';

type Cells = [text: number, bounds: number, firsts: number];

interface ScanKernels {
  allocate(bytes: number): number;
  findCells(text: number, length: number, separator: number, bounds: number, firsts: number): number;
  hasDoubledQuotes(): number;
  isRegular(...operands: [...Cells, rows: number]): number;
  readNumbers(text: number, bounds: number, cells: number, values: number, marks: number): void;
  createTable(): number;
  chooseColumn(...operands: [...Cells, column: number, rows: number, keys: number]): void;
  lookUp(table: number, from: number, rows: number, out: number): number;
  remember(table: number, row: number, number: number): void;
}

/** Cell `k`, with any quotes and carriage return, lies between the bytes `bounds[k]` and `bounds[k + 1]`. */
export interface CellBytes {
  readonly bytes: Uint8Array;
  readonly bounds: Int32Array;
  /** Each row's first cell. */
  readonly firsts: Int32Array;
}

/** What one pass over a text finds. `firsts` ends with the number of cells. */
export interface Scan extends CellBytes {
  /** Whether all rows are equally wide, and have a digit in their first cell. */
  readonly regular: boolean;
  /** Whether some cell holds a quote, which is written twice. */
  readonly doubledQuotes: boolean;
  /** Each cell's value if it is a plain number, or NaN; and its point or comma, or 0. */
  readonly numbers?: { readonly values: Float64Array; readonly marks: Uint8Array };
}

/** The kernels read this far beyond a text. */
const SPARE = 64;
let forbidden = false;

/** An instance with a memory of its own, which holds one text at a time, and tables of spellings. */
export class Scanner {
  private readonly memory = new WebAssembly.Memory({ initial: 1 });
  private readonly kernels = new WebAssembly.Instance(compile(scanBinary), { env: { memory: this.memory } })
    .exports as unknown as ScanKernels;
  private capacity = 0;
  private at = { text: 0, bounds: 0, firsts: 0, values: 0, out: 0 };
  private loaded: CellBytes | undefined;

  /** Undefined where WebAssembly is forbidden. */
  static create(): Scanner | undefined {
    try {
      return forbidden ? undefined : new Scanner();
    } catch {
      forbidden = true;
      return undefined;
    }
  }

  private loadText(bytes: Uint8Array): void {
    if (bytes.length + SPARE > this.capacity) {
      this.capacity = 2 * (bytes.length + SPARE);
      // Every byte may end a cell and a row.
      const [text, bounds, firsts, values, out] = [1, 4, 4, 8, 4].map((size) =>
        this.kernels.allocate(size * this.capacity),
      );
      // The kernels look at the byte before the text, which so stays zero.
      this.at = { text: text + 16, bounds, firsts, values, out };
    }
    new Uint8Array(this.memory.buffer, this.at.text, bytes.length + SPARE).fill(0, bytes.length).set(bytes);
    this.loaded = undefined;
  }

  private integers(at: number, length: number): Int32Array {
    return new Int32Array(this.memory.buffer, at, length);
  }

  /** Scans whole lines. Undefined if they need a full parser, or have a byte beyond ASCII. */
  scan(bytes: Uint8Array, separator: number, withNumbers: boolean): Scan | undefined {
    this.loadText(bytes);
    const { kernels, at, memory } = this;
    const rows = kernels.findCells(at.text, bytes.length, separator, at.bounds, at.firsts);
    if (rows < 0) return undefined;
    const firsts = this.integers(at.firsts, rows + 1).slice();
    const cells = firsts[rows];
    const bounds = this.integers(at.bounds, cells + 1).slice();
    const regular = kernels.isRegular(at.text, at.bounds, at.firsts, rows) === 1;
    const doubledQuotes = kernels.hasDoubledQuotes() === 1;
    if (!withNumbers) return { bytes, bounds, firsts, regular, doubledQuotes };
    kernels.readNumbers(at.text, at.bounds, cells, at.values, at.out);
    const values = new Float64Array(memory.buffer, at.values, cells).slice();
    const marks = new Uint8Array(memory.buffer, at.out, cells).slice();
    return { bytes, bounds, firsts, regular, doubledQuotes, numbers: { values, marks } };
  }

  /** An empty table of spellings, which lasts as long as the scanner. */
  createTable(): number {
    return this.kernels.createTable();
  }

  /** Writes a column's cells as whole numbers. `assign` gives that of each spelling that the table lacks, and may not use the scanner. */
  code(
    table: number,
    cells: CellBytes,
    column: number,
    out: Int32Array,
    assign: (row: number) => number,
  ): void {
    const rows = cells.firsts.length;
    if (this.loaded !== cells) {
      this.loadText(cells.bytes);
      this.integers(this.at.bounds, cells.bounds.length).set(cells.bounds);
      this.integers(this.at.firsts, rows).set(cells.firsts);
      this.loaded = cells;
    }
    const { kernels, at } = this;
    kernels.chooseColumn(at.text, at.bounds, at.firsts, column, rows, at.values);
    for (let row = 0; ; kernels.remember(table, row, assign(row))) {
      row = kernels.lookUp(table, row, rows, at.out);
      if (row === rows) break;
    }
    out.set(this.integers(at.out, rows));
  }
}
