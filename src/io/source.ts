import { ElrError, type Place, type Warning } from '../core/errors.js';
import { checkOptions } from '../core/options.js';
import { READ_OPTIONS, type ReadOptions } from './rules.js';

export type { ReadOptions };

/** Lengths are in characters and sizes in bytes. docs/reference/tables.md states these. */
export const LIMITS = {
  columns: 100_000,
  cellLength: 1_000_000,
  lineLength: 16_000_000,
  jsonDepth: 64,
  jsonValueLength: 128_000_000,
  /** A gzip file may unpack to `gzipSize`, or to `gzipRatio` times its own size if that is more. */
  gzipSize: 32_000_000,
  gzipRatio: 500,
  xlsxSize: 250_000_000,
  xlsxCells: 10_000_000,
} as const;

export const count = (n: number): string => n.toLocaleString('en-US');

/** One file being read: its options, and how to speak of it in errors and warnings. */
export class Reading {
  private readonly warned = new Set<string>();

  constructor(
    readonly name: string,
    readonly options: ReadOptions,
    private readonly unit: 'line' | 'row' | 'record' = 'line',
  ) {
    // A caller may hold other options in the same object, and checks those itself.
    const own = Object.entries(options).filter(([option]) => Object.hasOwn(READ_OPTIONS, option));
    checkOptions(Object.fromEntries(own), READ_OPTIONS, 'Reading a file');
  }

  place(line: number): string {
    return `${this.unit} ${line} of ${this.name}`;
  }

  /** The same place as data. A record of JSON has no line, so it is given as a row, counting from 0. */
  locate(line: number): Place {
    return this.unit === 'record' ? { file: this.name, row: line - 1 } : { file: this.name, line };
  }

  /** An error whose sentence opens with the place: `fault` goes on from "Line 3 of a.csv". */
  error(line: number, fault: string, code: 'BAD_FILE' | 'LIMIT' = 'BAD_FILE', column?: string): ElrError {
    const place = this.place(line);
    return new ElrError(code, `${place.charAt(0).toUpperCase()}${place.slice(1)} ${fault}`, {
      place: { ...this.locate(line), ...(column !== undefined && { column }) },
    });
  }

  tooLong(line: number, what: string, limit: number): ElrError {
    return this.error(line, `has ${what} of more than ${count(limit)} characters, the limit.`, 'LIMIT');
  }

  checkWidth(line: number, columns: number): void {
    if (columns > LIMITS.columns)
      throw this.error(line, `has more than ${count(LIMITS.columns)} columns, the limit.`, 'LIMIT');
  }

  /** Warns once for each code and column, however many passes are made. */
  warn(warning: Warning): void {
    const key = `${warning.code} ${warning.column ?? ''}`;
    if (this.warned.has(key)) return;
    this.warned.add(key);
    this.options.onWarning?.(warning);
  }
}
