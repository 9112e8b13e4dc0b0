// One column of a file. It settles how the column is written, and refuses a cell that does not fit the others.
import { quote, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { cellCleaner, isUsualBlank } from '../data/cell-value.js';
import type { ColumnReading } from '../data/schema.js';
import type { Cell } from '../data/table.js';
import { writtenValue } from '../data/values.js';
import { type DateOrder, type WrittenDate, writtenDate } from '../data/written-date.js';
import { type DecimalMark, type WrittenNumber, writtenNumber } from '../data/written-number.js';
import { ColumnEvidence, type Conventions, DATE, isAmbiguous } from './column-evidence.js';
import type { Grid } from './grid.js';
import { plainNumber } from './numbers.js';
import type { Reading } from './source.js';

/** What the columns of one file have in common. */
export interface Context {
  readonly reading: Reading;
  /** The format's own words for a blank, in place of the usual ones. */
  readonly blankWords?: readonly string[];
  /** The separator of a delimited file, which hints at its decimal mark. */
  readonly delimiter?: string;
  /** The evidence of the columns that are not mostly text, and that of all the columns. */
  readonly numeric: Conventions;
  readonly all: Conventions;
}

/** Beside numbers that are all below this, `2,125` is less likely to be in the thousands than to have a decimal comma. */
const SMALL_NUMBERS = 100;

const only = <T>(items: ReadonlySet<T>): T | undefined => (items.size === 1 ? [...items][0] : undefined);
const trimmed = (words: readonly string[] = []): string[] => words.map((word) => word.trim()).filter(Boolean);

/**
 * A cell such as `1,234` or `01/02/2024` has two readings. What settles it is, in this order: an option, the column's
 * other cells, the file's other columns, how a model's training read the column, and the file's separator. What is
 * settled never changes: a later cell that disagrees is not a number.
 */
export class Column {
  private form?: string;
  private decimal?: DecimalMark;
  private dateOrder?: DateOrder;
  /** Whether nothing but the file's separator says that the comma of `1,234` separates thousands. */
  private guessedThousands = false;
  private clean: (raw: Cell) => Cell;
  private readonly missing: readonly string[];
  /** Missing values such as -999, which the fast paths would take for numbers. */
  private readonly missingNumbers: readonly number[];
  private readonly asTrained = new WeakMap<ColumnReading, Column>();
  /** Whether `NA` was read as a blank, though the user did not ask for that. */
  blankedNA = false;

  constructor(
    readonly name: string,
    /** Its position in the grids. */
    readonly position: number,
    private readonly context: Context,
    private readonly trained?: ColumnReading,
    private readonly evidence = new ColumnEvidence(),
  ) {
    const { decimal, dateOrder, missing } = context.reading.options;
    this.decimal = decimal;
    this.dateOrder = dateOrder;
    this.missing = [...new Set([...trimmed(missing), ...(trained?.missing ?? [])])];
    this.missingNumbers = this.missing.map((word) => Number(word.replace(',', '.'))).filter(Number.isFinite);
    this.clean = this.cleaner([]);
  }

  private cleaner(kept: readonly string[]): (raw: Cell) => Cell {
    const { trained, missing, context } = this;
    const own = trained ? undefined : context.blankWords;
    const notMissing = [...kept, ...(trained?.notMissing ?? [])];
    return cellCleaner({ missing, notMissing }, own ? (text) => own.includes(text) : isUsualBlank);
  }

  /** Applies the option `notMissing`, once the first rows have been seen. Among numbers, `NA` stays a blank. */
  keepWords({ isMostlyText, hasCodes } = this.evidence): void {
    const { notMissing } = this.context.reading.options;
    if (notMissing && (isMostlyText || hasCodes)) this.clean = this.cleaner(trimmed(notMissing));
  }

  /** The same column, for a model whose training read it in this way. */
  readAs(trained?: ColumnReading): Column {
    if (!trained) return this;
    let column = this.asTrained.get(trained);
    if (!column) {
      const hasNewBlanks = trained.missing?.some((word) => !this.missing.includes(word)) ?? false;
      column = new Column(this.name, this.position, this.context, trained, this.evidence.copy(hasNewBlanks));
      column.settle();
      column.keepWords(this.evidence);
      this.asTrained.set(trained, column);
    }
    return column;
  }

  /** How the cells so far were read, for a model to remember. */
  get reading(): ColumnReading {
    const { dateOrder, missing, evidence, form } = this;
    const { marks, orders } = this.context.all;
    const isDate = form === DATE;
    const hasMark = evidence.marks.size > 0;
    const decimal = this.decimal ?? (hasMark ? '.' : undefined);
    const others: unknown[] = isDate
      ? [...orders, ...(evidence.ambiguousDate?.dotted ? ['dmy'] : [])]
      : [...marks];
    const own = isDate ? dateOrder : decimal;
    return {
      ...(isDate ? { date: 'days', dateOrder } : { decimal }),
      mixed: (own && others.some((other) => other !== own)) || undefined,
      missing: missing.length > 0 ? missing : undefined,
    };
  }

  cell(grid: Grid, row: number): Cell {
    const raw = grid.cell(row, this.position);
    const cell = this.clean(raw);
    if (cell === null && typeof raw === 'string' && raw.trim() === 'NA')
      this.blankedNA = !this.missing.includes('NA');
    return cell;
  }

  /** Gathers evidence of how the column is written. */
  learn(grid: Grid): void {
    const { evidence, context } = this;
    for (let row = 0; row < grid.lines.length; row++) {
      const cell = this.clean(grid.cell(row, this.position));
      if (cell !== null) evidence.add(cell);
    }
    context.all.include(evidence);
    if (!evidence.isMostlyText) context.numeric.include(evidence);
  }

  /** Chooses the column's format from the cells seen so far. Returns true if none of them is still ambiguous. */
  settle(): boolean {
    const { evidence } = this;
    const { ambiguousNumber, ambiguousDate, marks, orders } = evidence;
    this.form ??= evidence.commonestForm;
    this.decimal ??= only(marks);
    if (this.trained?.dateOrder === 'ymd' && this.form === DATE && !evidence.hasYearLast)
      this.dateOrder ??= 'ymd';
    this.dateOrder ??= only(orders);
    if (ambiguousNumber && marks.size === 0) this.decimal ??= this.markFromOutside(ambiguousNumber);
    if (ambiguousDate && orders.size === 0) this.dateOrder ??= this.orderFromOutside(ambiguousDate);
    return (
      evidence.isMostlyText || !((ambiguousNumber && !this.decimal) || (ambiguousDate && !this.dateOrder))
    );
  }

  /** The decimal mark of a column that holds only the likes of 1.234 or 1,234. */
  private markFromOutside(example: string): DecimalMark | undefined {
    const { delimiter, numeric } = this.context;
    const { decimal: trained, mixed } = this.trained ?? {};
    if (mixed && trained) return trained;
    const hasPoint = example.includes('.');
    if (numeric.marks.size > 0) {
      // A comma-separated file needs better grounds than another column's "1,2" to make 1.234 a thousand.
      if (hasPoint && delimiter === ',' && !numeric.marks.has('.')) return trained;
      return only(numeric.marks) ?? trained ?? (hasPoint && delimiter === ',' ? '.' : undefined);
    }
    if (trained) return trained;
    if (hasPoint) return delimiter === ';' ? undefined : '.';
    this.guessedThousands = delimiter === ',' && !this.evidence.isMostlyText;
    return this.guessedThousands ? '.' : undefined;
  }

  /** The order of a column that holds only the likes of 01/02/2024. */
  private orderFromOutside({ dotted }: WrittenDate): DateOrder | undefined {
    const { dateOrder, mixed } = this.trained ?? {};
    // Dates that could have their year first were settled before this.
    const trained = dateOrder === 'ymd' ? undefined : dateOrder;
    if (mixed && trained) return trained;
    return (dotted ? 'dmy' : only(this.context.numeric.orders)) ?? trained;
  }

  /** Whether a cell that is a plain number means just that. */
  get isPlain(): boolean {
    return this.form === '' && this.missingNumbers.length === 0 && !this.mayHoldLists;
  }

  get markCode(): number {
    return this.decimal?.charCodeAt(0) ?? 0;
  }

  /** Whether the decimal separator was inferred from this file, and not given by an option or by training. */
  private get isMarkInferred(): boolean {
    return !this.context.reading.options.decimal && this.trained?.decimal !== this.decimal;
  }

  /** In a comma-separated file, "1,4" is as often two answers to one question as it is a number. */
  private get mayHoldLists(): boolean {
    const { commas, risingPairs, values, isMostlyText } = this.evidence;
    if (commas === 0 || this.context.delimiter !== ',' || this.form !== '' || isMostlyText) return false;
    const isStated = this.context.reading.options.decimal ?? this.trained?.decimal === ',';
    return !isStated && (risingPairs === commas || 2 * commas < values);
  }

  private warn(code: Warning['code'], message: string, value?: string): void {
    this.context.reading.warn({ code, message, column: this.name, value });
  }

  /** As `Batch.numbers`. */
  numbers(grid: Grid, out: Float64Array, offset: number, stride: number): number {
    const plain = this.form === '';
    const allPlain = plain && grid.plainNumbers(this.position, this.markCode, out, offset, stride);
    const firstBad =
      allPlain && this.missingNumbers.length === 0 ? -1 : this.convert(grid, plain, out, offset, stride);
    if (firstBad < 0 && this.evidence.commas > 0 && this.mayHoldLists)
      this.warn(
        'decimal-comma',
        `The commas in column ${quote(this.name)} were read as decimal marks, though commas also separate the columns. If the cells are lists, name the column in ${optionName('categorical')}; if not, give ${optionName('decimal', ',')}.`,
      );
    return firstBad;
  }

  /** Converts cell by cell. With `plain`, the cells that are plain numbers are in `out` already. */
  private convert(grid: Grid, plain: boolean, out: Float64Array, offset: number, stride: number): number {
    let firstBad = -1;
    let firstAmbiguous = -1;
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
      if (value === undefined && firstAmbiguous < 0) firstAmbiguous = row;
      goodOverBad += Number.isNaN(value) ? -1 : 1;
      out[at] = value ?? Number.NaN;
      if (firstBad < 0 && Number.isNaN(out[at])) firstBad = row;
    }
    // In a column of text, a cell with two readings is only more text.
    if (firstAmbiguous >= 0 && goodOverBad > 0 && !this.evidence.isMostlyText)
      throw this.ambiguity(grid, firstAmbiguous);
    return firstBad;
  }

  /** NaN for a cell that is not a number of this column; undefined where the column has yet to settle it. */
  private value(cell: NonNullable<Cell>): number | undefined {
    if (typeof cell === 'boolean') return Number.NaN;
    // A spreadsheet stores 12% as 0.12, so a stored number fits any unit.
    if (typeof cell === 'number') return Number.isFinite(cell) && this.form !== DATE ? cell : Number.NaN;
    const plain = this.form === '' ? plainNumber(cell, 0, cell.length, this.markCode) : Number.NaN;
    if (!Number.isNaN(plain)) return plain;
    const written = writtenNumber(cell) ?? writtenDate(cell);
    if (!written) return Number.NaN;
    if (this.form === undefined) return undefined;
    const fits = 'unit' in written ? this.numberFits(written, cell) : this.dateFits(written, cell);
    if (fits === undefined) return undefined;
    return fits ? writtenValue(written, { decimal: this.decimal, dateOrder: this.dateOrder }) : Number.NaN;
  }

  /** Whether a number is written as the column's are, or undefined if that is not settled. */
  private numberFits(number: WrittenNumber, cell: string): boolean | undefined {
    const { decimal, evidence, form } = this;
    const { '.': point, ',': comma, unit } = number;
    // Among percentages a bare 12 could be 12% or 1200%. Only 0 is safe.
    const bareFits = form !== DATE && (form !== '%' || point === 0 || comma === 0);
    if (unit !== form && !(unit === '' && bareFits)) return false;
    if (!decimal) return point === comma || (evidence.marks.size === 2 && !isAmbiguous(number)) || undefined;
    if (isAmbiguous(number) && !cell.includes(decimal) && !evidence.hasThousands && this.isMarkInferred) {
      // Where 1.125 is written with three decimals, 2125 would not be written 2,125.
      if (evidence.ambiguousMarks.has(decimal)) return undefined;
      if (this.guessedThousands || (evidence.marks.size > 0 && evidence.largest < SMALL_NUMBERS)) {
        const [name, mark] = decimal === '.' ? ['comma', ','] : ['point', '.'];
        const message = `The ${name} of ${quote(cell)} in column ${quote(this.name)} was read as a thousands separator. If it is a decimal ${name}, ${this.guessedThousands ? `give ${optionName('decimal', mark)}` : 'correct the cell'}.`;
        this.warn('thousands-separator', message, cell);
      }
    }
    return !Number.isNaN(number[decimal]);
  }

  /** The same for a date. A model's input that was not a date takes none. */
  private dateFits(date: WrittenDate, cell: string): boolean | undefined {
    const { dateOrder, trained } = this;
    if (this.form !== DATE || (trained && !trained.date)) return false;
    if (!dateOrder && !Object.is(date.dmy, date.mdy)) return undefined;
    if (Number.isNaN(date[dateOrder ?? 'dmy'])) return false;
    if (date.shortYear) {
      const order = dateOrder === 'ymd' ? '' : `, with the year last (see ${optionName('dateOrder')})`;
      const message = `Column ${quote(this.name)} has two-digit years, as in ${quote(cell)}. They were read as 1930 to 2029${order}.`;
      this.warn('two-digit-year', message, cell);
    }
    return true;
  }

  private ambiguity(grid: Grid, row: number): Error {
    const cell = String(this.cell(grid, row));
    const number = writtenNumber(cell);
    const doubt = number
      ? `which is ${number['.']} with ${optionName('decimal', '.')} and ${number[',']} with ${optionName('decimal', ',')}. ${this.decimal ? 'Correct the cell, or give' : 'Give'} one of them.`
      : this.evidence.orders.size > 1
        ? `where some dates have the day first and some the month. Correct them, or give ${optionName('dateOrder')}.`
        : `which may have the day first or the month. Give ${optionName('dateOrder', 'dmy')} or ${optionName('dateOrder', 'mdy')}.`;
    const fault = `has ${quote(cell)} in column ${quote(this.name)}, ${doubt}`;
    return this.context.reading.error(grid.lines[row], fault, 'BAD_FILE', this.name);
  }
}
