import { ElrError, quote, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';

export type DecimalMark = '.' | ',';
export type DateOrder = 'dmy' | 'mdy' | 'ymd';

/** What settles a file that can be read in more than one way. Each is a CLI flag, in kebab-case. */
export interface ReadOptions {
  /** A label that `TextDecoder` knows, such as `'windows-1252'`. UTF-8 by default. */
  readonly encoding?: string;
  /** One character, or `'tab'`. */
  readonly delimiter?: string;
  readonly decimal?: DecimalMark;
  /** A worksheet's name, or its position from 1. */
  readonly sheet?: string | number;
  /** The line that holds the column names, from 1, or 0 if none does. */
  readonly headerLine?: number;
  /** More spellings of a missing value. */
  readonly missing?: readonly string[];
  readonly dateOrder?: DateOrder;
  readonly onWarning?: (warning: Warning) => void;
}

/** Lengths are in characters and sizes in bytes. docs/data-files.md states these. */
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

function checkValues({ delimiter, decimal, sheet, headerLine, missing, dateOrder }: ReadOptions): void {
  const refuse = (flag: string, wanted: string, given: unknown): never => {
    throw new ElrError('BAD_OPTION', `${flag} takes ${wanted}, not ${quote(given)}.`);
  };
  if (delimiter !== undefined && !/^(?:[^"\r\n]|tab|\\t)$/.test(delimiter))
    refuse(`${optionName('delimiter')}`, 'one character or "tab"', delimiter);
  if (decimal !== undefined && decimal !== '.' && decimal !== ',') refuse('--decimal', '"." or ","', decimal);
  if (sheet !== undefined && typeof sheet !== 'string' && !Number.isInteger(sheet))
    refuse(`${optionName('sheet')}`, 'a name or a position', sheet);
  if (headerLine !== undefined && !(Number.isInteger(headerLine) && headerLine >= 0))
    refuse(`${optionName('headerLine')}`, 'a line number, or 0 for no header', headerLine);
  if (missing !== undefined && !(Array.isArray(missing) && missing.every((m) => typeof m === 'string')))
    refuse('--missing', 'a list of texts', missing);
  if (dateOrder !== undefined && !['dmy', 'mdy', 'ymd'].includes(dateOrder))
    refuse(`${optionName('dateOrder')}`, 'dmy, mdy or ymd', dateOrder);
}

/** One file being read: its options, and how to speak of it in errors and warnings. */
export class Reading {
  private readonly warned = new Set<string>();

  constructor(
    readonly name: string,
    readonly options: ReadOptions,
    private readonly unit: 'line' | 'row' | 'record' = 'line',
  ) {
    checkValues(options);
  }

  place(line: number): string {
    return `${this.unit} ${line} of ${this.name}`;
  }

  /** An error whose sentence opens with the place: `fault` goes on from "Line 3 of a.csv". */
  error(line: number, fault: string, code: 'BAD_FILE' | 'LIMIT' = 'BAD_FILE'): ElrError {
    const place = this.place(line);
    return new ElrError(code, `${place.charAt(0).toUpperCase()}${place.slice(1)} ${fault}`);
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
