import { quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import type { Cell } from '../data/table.js';
import { type WrittenDate, writtenDate } from './dates.js';
import type { Grid } from './grid.js';
import { plainNumber, type WrittenNumber, writtenNumber } from './numbers.js';
import type { DateOrder, DecimalMark, Reading } from './source.js';

export const USUAL_MISSING: ReadonlySet<string> = new Set([
  '',
  ...'NA na N/A n/a NaN nan NAN null Null NULL . ? <NA> NaT \\N'.split(' '),
  ...'#N/A #NULL! #DIV/0! #VALUE! #NUM! #REF! #NAME?'.split(' '),
]);

/** What the columns of one file have in common. */
export interface Context {
  readonly reading: Reading;
  readonly missing: ReadonlySet<string>;
  /** The separator of a delimited file, which hints at its decimal mark. */
  readonly delimiter?: string;
  /** The evidence of all the columns that are not mostly text. */
  readonly marks: Set<DecimalMark>;
  readonly orders: Set<DateOrder>;
}

/** The form of a column of dates. Any other form is a unit: `%`, a currency sign or nothing. */
const DATE = 'date';

const only = <T>(items: ReadonlySet<T>): T | undefined => (items.size === 1 ? [...items][0] : undefined);

/** Exports write `="007"` to stop a spreadsheet from dropping the zeros. */
const unwrapped = (text: string): string =>
  text.startsWith('="') ? text.replace(/^="([^"]*)"$/, '$1') : text;

/**
 * Turns one column's cells into numbers. A cell such as `1,234` or `01/02/2024` has two readings, so the
 * column first learns how it is written from cells that have one. What it settles it never changes: a
 * later cell that disagrees is not a number.
 */
export class Column {
  private readonly forms = new Map<string, number>();
  private readonly marks = new Set<DecimalMark>();
  private readonly orders = new Set<DateOrder>();
  private texts = 0;
  private doubtfulNumber: string | undefined;
  private doubtfulDate: WrittenDate | undefined;
  private form: string | undefined;
  private mark: DecimalMark | undefined;
  private order: DateOrder | undefined;
  /** Missing values such as -999, which also match when written as -999.0. */
  private readonly missingNumbers: readonly number[];

  constructor(
    readonly name: string,
    /** Its position in the grids. */
    readonly position: number,
    private readonly context: Context,
  ) {
    const { decimal, dateOrder, missing = [] } = context.reading.options;
    this.mark = decimal;
    this.order = dateOrder;
    this.missingNumbers = missing
      .map((text) => (text.trim() ? Number(text) : Number.NaN))
      .filter(Number.isFinite);
  }

  cell(grid: Grid, row: number): Cell {
    const raw = grid.cell(row, this.position);
    const cell = typeof raw === 'string' ? unwrapped(raw.trim()) : raw;
    if (typeof cell === 'string' && this.context.missing.has(cell)) return null;
    if (this.missingNumbers.length === 0 || typeof cell === 'boolean') return cell;
    return this.missingNumbers.includes(Number(cell)) ? null : cell;
  }

  /** Gathers evidence of how the column is written. */
  learn(grid: Grid): void {
    for (let row = 0; row < grid.lines.length; row++) {
      const cell = this.cell(grid, row);
      if (cell === null) continue;
      const form =
        typeof cell === 'string' ? this.learnText(cell) : typeof cell === 'number' ? '' : undefined;
      if (form === undefined) this.texts++;
      else this.forms.set(form, (this.forms.get(form) ?? 0) + 1);
    }
    if (this.isMostlyText) return;
    for (const mark of this.marks) this.context.marks.add(mark);
    for (const order of this.orders) this.context.orders.add(order);
  }

  private learnText(cell: string): string | undefined {
    const number = writtenNumber(cell);
    if (number) {
      if (Number.isNaN(number[','])) this.marks.add('.');
      else if (Number.isNaN(number['.'])) this.marks.add(',');
      else if (number['.'] !== number[',']) this.doubtfulNumber ??= cell;
      return number.unit;
    }
    const date = writtenDate(cell);
    if (!date) return undefined;
    if (Number.isNaN(date.dmy) !== Number.isNaN(date.mdy))
      this.orders.add(Number.isNaN(date.mdy) ? 'dmy' : 'mdy');
    else if (date.dmy !== date.mdy) this.doubtfulDate ??= date;
    return DATE;
  }

  private get isMostlyText(): boolean {
    return this.texts > [...this.forms.values()].reduce((sum, cells) => sum + cells, 0);
  }

  /** Decides what the evidence allows. Tells whether no cell seen so far is left with two readings. */
  settle(): boolean {
    this.form ??= [...this.forms].sort((a, b) => b[1] - a[1])[0]?.[0];
    this.mark ??= only(this.marks);
    this.order ??= only(this.orders);
    if (this.doubtfulNumber && this.marks.size === 0) this.mark ??= this.markOfFile(this.doubtfulNumber);
    if (this.doubtfulDate && this.orders.size === 0)
      this.order ??= this.doubtfulDate.dotted ? 'dmy' : only(this.context.orders);
    return this.isMostlyText || !((this.doubtfulNumber && !this.mark) || (this.doubtfulDate && !this.order));
  }

  /** The decimal mark of a column that holds only the likes of 1.234 or 1,234. */
  private markOfFile(example: string): DecimalMark | undefined {
    const { delimiter, reading, marks } = this.context;
    const hasPoint = example.includes('.');
    if (marks.size > 0) {
      // A comma-separated file needs better grounds than another column's "1,2" to make 1.234 a thousand.
      if (hasPoint && delimiter === ',') return marks.has('.') ? '.' : undefined;
      return only(marks);
    }
    if (hasPoint) return delimiter === ';' ? undefined : '.';
    if (delimiter !== ',' || this.isMostlyText) return undefined;
    reading.warn({
      code: 'thousands-separator',
      message: `The comma of ${quote(example)} in column ${quote(this.name)} was read as a thousands separator. If it is a decimal comma, give ${optionName('decimal', ',')}.`,
      column: this.name,
      value: example,
    });
    return '.';
  }

  /** Whether a cell that is a plain number means just that. */
  get isPlain(): boolean {
    return this.form === '' && this.missingNumbers.length === 0;
  }

  get markCode(): number {
    return this.mark?.charCodeAt(0) ?? 0;
  }

  /** As `Batch.numbers`. */
  numbers(grid: Grid, out: Float64Array, offset: number, stride: number): number {
    const plain = this.form === '';
    const allPlain = plain && grid.plainNumbers(this.position, this.markCode, out, offset, stride);
    if (allPlain && this.missingNumbers.length === 0) return -1;
    let firstBad = -1;
    let firstDoubtful = -1;
    let goodOverBad = 0;
    let learnt = false;
    for (let row = 0, at = offset; row < grid.lines.length; row++, at += stride) {
      if (plain && !Number.isNaN(out[at]) && !this.missingNumbers.includes(out[at])) {
        goodOverBad++;
        continue;
      }
      const cell = this.cell(grid, row);
      out[at] = Number.NaN;
      if (cell === null) continue;
      let value = this.value(cell);
      if (value === undefined && !learnt) {
        learnt = true;
        this.learn(grid);
        this.settle();
        value = this.value(cell);
      }
      if (value === undefined && firstDoubtful < 0) firstDoubtful = row;
      goodOverBad += Number.isNaN(value) ? -1 : 1;
      out[at] = value ?? Number.NaN;
      if (firstBad < 0 && Number.isNaN(out[at])) firstBad = row;
    }
    // In a column of text, a cell with two readings is only more text.
    if (firstDoubtful >= 0 && goodOverBad > 0 && !this.isMostlyText)
      throw this.ambiguity(grid, firstDoubtful);
    return firstBad;
  }

  /** NaN for a cell that is not a number of this column; undefined where the column has yet to settle it. */
  private value(cell: string | number | boolean): number | undefined {
    if (typeof cell === 'boolean') return Number.NaN;
    // A spreadsheet stores 12% as 0.12, so a stored number fits any unit.
    if (typeof cell === 'number') return Number.isFinite(cell) && this.form !== DATE ? cell : Number.NaN;
    const plain = this.form === '' ? plainNumber(cell, 0, cell.length, this.markCode) : Number.NaN;
    if (!Number.isNaN(plain)) return plain;
    const written = writtenNumber(cell) ?? writtenDate(cell);
    if (!written) return Number.NaN;
    if (this.form === undefined) return undefined;
    return 'unit' in written ? this.numberValue(written) : this.dateValue(written, cell);
  }

  private numberValue(number: WrittenNumber): number | undefined {
    const { '.': point, ',': comma, unit } = number;
    // Among percentages a bare 12 could be 12% or 1200%. Only 0 is safe.
    const bareFits = this.form !== DATE && (this.form !== '%' || point === 0 || comma === 0);
    if (unit !== this.form && !(unit === '' && bareFits)) return Number.NaN;
    if (this.mark) return number[this.mark];
    if (point === comma) return point;
    if (this.marks.size < 2) return undefined;
    return Number.isNaN(point) ? comma : Number.isNaN(comma) ? point : undefined;
  }

  private dateValue(date: WrittenDate, cell: string): number | undefined {
    if (this.form !== DATE) return Number.NaN;
    let value: number | undefined;
    if (this.order) value = date[this.order];
    else if (Object.is(date.dmy, date.mdy)) value = date.dmy;
    if (date.shortYear && Number.isFinite(value))
      this.context.reading.warn({
        code: 'two-digit-year',
        message: `Column ${quote(this.name)} has two-digit years, as in ${quote(cell)}. They were read as 1930 to 2029${this.order === 'ymd' ? '' : `, with the year last (see ${optionName('dateOrder')})`}.`,
        column: this.name,
        value: cell,
      });
    return value;
  }

  private ambiguity(grid: Grid, row: number): Error {
    const cell = String(this.cell(grid, row));
    const number = writtenNumber(cell);
    const doubt = number
      ? `which is ${number['.']} with ${optionName('decimal', '.')} and ${number[',']} with ${optionName('decimal', ',')}. Give one of them.`
      : this.orders.size > 1
        ? `where some dates have the day first and some the month. Correct them, or give ${optionName('dateOrder')}.`
        : `which may have the day first or the month. Give ${optionName('dateOrder', 'dmy')} or ${optionName('dateOrder', 'mdy')}.`;
    return this.context.reading.error(
      grid.lines[row],
      `has ${quote(cell)} in column ${quote(this.name)}, ${doubt}`,
    );
  }
}
