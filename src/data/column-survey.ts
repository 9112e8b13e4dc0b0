// What one input column turns out to be, learned from all its rows.
import { ElrError, quote, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { cellError, checkSpan, describeCell } from './columns.js';
import { isIndexColumn } from './index-column.js';
import { LevelCounter, warnOfBlankedCode, warnOfSimilarLevels } from './level-counter.js';
import { presentValues, quantiles } from './quantiles.js';
import { differOnlyByRounding } from './rounding.js';
import { NO_NUMBER_FORMAT, savedReading } from './saved-reading.js';
import type { Input } from './schema.js';
import { stepOf } from './step.js';
import type { Batch, Declared, Table } from './table.js';
import { FEW_VALUES, strayError, TextMix } from './text-mix.js';
import { writtenDate } from './written-date.js';

/** The most levels of a category, for most learners and for those that take large categories. */
const MAX_LEVELS = { usual: 1000, large: 1_000_000 };
/** Levels counted before a column is taken for an id, or for one with more than the usual limit. */
const COUNTED_LEVELS = 20_000;
/** A category with more levels than this is large. Its levels with fewer than LEAST_ROWS rows are then pooled. */
export const LARGE_CATEGORY = 100;
export const LEAST_ROWS = 5;

/** Dividing by a smaller spread could overflow. */
const LEAST_SPAN = 1e-302;

/** What scaling needs to know of an input, beyond what the model keeps. */
export interface ColumnFacts {
  readonly twoValued: boolean;
  /** For a number, its values in the sample, in no order. */
  readonly values: Float64Array;
  /** For a category, each level's share of the rows that have one. */
  readonly shares: readonly number[];
  /** Whether it is a large category. The rows of its rare levels then have the value UNSEEN. */
  readonly large?: boolean;
}

export interface SurveyOptions {
  /** Whether the user named the column as categorical, and it did not only prove to be text. */
  readonly named?: boolean;
  /** Whether the user named the column as an input, so that it stays one even if it looks like row labels. */
  readonly chosen?: boolean;
  /** Whether the learner takes large categories. */
  readonly largeCategories?: boolean;
  /** Whether an earlier pass found that the column repeats its texts, although it starts as an id does. */
  readonly repeats?: boolean;
  /** Takes the error for text among measurements, in place of its being thrown; those cells are passed over. */
  onStray?(error: ElrError): void;
}

/** The columns that proved, part of the way through a pass, to be text or to repeat. The next pass knows it from the start. */
export type LateFindings = Readonly<Record<'texts' | 'repeats', Set<number>>>;

export class ColumnSurvey {
  readonly column: number;
  readonly name: string;
  private readonly table: Table;
  private readonly declared?: Declared;
  private readonly levels: LevelCounter;
  /** Absent where the column is a category by somebody's word. */
  private readonly mix?: TextMix;
  private readonly onStray?: (error: ElrError) => void;
  private readonly chosen: boolean;
  private readonly largeCategories: boolean;
  private readonly repeats: boolean;
  isText: boolean;
  /** After `finish`: the value of a column that is constant but for rounding. */
  constant?: number;
  private present = 0;
  private missing = 0;
  private low = Infinity;
  private high = -Infinity;
  private readonly distinct: number[] = [];
  /** Whether each number so far is one more than the last. */
  private counting = true;
  private date?: boolean;
  private recode: readonly number[] = [];

  constructor(
    table: Table,
    column: number,
    isText: boolean,
    caseSensitive: boolean,
    { named = isText, chosen = false, largeCategories = false, repeats = false, onStray }: SurveyOptions = {},
  ) {
    const [name, declared] = [table.names[column], table.declared?.[column]];
    this.table = table;
    this.column = column;
    this.name = name;
    this.declared = declared;
    this.isText = isText || Array.isArray(declared);
    this.levels = new LevelCounter(caseSensitive, false);
    if (!named && !Array.isArray(declared)) this.mix = new TextMix(column, name);
    this.onStray = onStray;
    this.chosen = chosen;
    this.largeCategories = largeCategories;
    this.repeats = repeats;
  }

  /**
   * Writes the batch's numbers, or provisional level codes, to every `stride`-th place from `offset`.
   * Returns false if earlier batches were taken for numbers but the column proves to be text, or if they were taken
   * for ids but it proves to repeat them. `isText` tells which.
   */
  read(batch: Batch, out: Float64Array, offset: number, stride: number): boolean {
    if (!this.isText) {
      const earlier = this.present;
      const missing = this.missing;
      const bad = batch.numbers(this.column, out, offset, stride);
      this.countNumbers(out, offset, stride, batch.rows);
      if (!this.table.reading && earlier === 0 && this.present > 0) {
        // A table that does not say how it was read shows its dates by the first cell that has a value.
        const first = batch.cells(this.column).find((_, row) => !Number.isNaN(out[offset + row * stride]));
        this.date = typeof first === 'string' && writtenDate(first) !== undefined;
      }
      if (this.declared === 'number' || !batch.hasLeadingZeros?.(this.column)) {
        if (bad < 0 || this.hasStrays(batch, bad, out, offset, stride)) return true;
      }
      if (earlier > 0) return false;
      [this.isText, this.present, this.missing] = [true, 0, missing];
    }
    if (this.levels.size > (this.largeCategories ? MAX_LEVELS.large : COUNTED_LEVELS)) return true;
    const cells = batch.cells(this.column);
    if (this.levels.size > COUNTED_LEVELS && !this.repeats && this.isId()) {
      // An id's levels would fill the memory, so from here on only the rows of those that are known are counted.
      for (const cell of cells) if (cell !== null && this.levels.has(cell)) this.present++;
      return this.isId();
    }
    const blanks = this.levels.addAll(cells, out, offset, stride);
    this.missing += blanks;
    this.present += batch.rows - blanks;
    this.mix?.add(cells, batch, out, offset, stride);
    return true;
  }

  private isId(): boolean {
    return !Array.isArray(this.declared) && this.present >= 10 && this.levels.size >= 0.9 * this.present;
  }

  /** All that `read` does for a column whose numbers are in place already. */
  countNumbers(values: Float64Array, offset: number, stride: number, rows: number): void {
    const { distinct } = this;
    let { low, high, counting } = this;
    let missing = 0;
    let few = distinct.length <= FEW_VALUES;
    for (let at = offset, end = offset + rows * stride; at < end; at += stride) {
      const value = values[at];
      if ((few || counting) && value !== low && value !== high && !Number.isNaN(value)) {
        if (few && !distinct.includes(value)) few = distinct.push(value) <= FEW_VALUES;
        counting &&= value === high + 1 || high === -Infinity;
      }
      if (value < low) low = value;
      if (value > high) high = value;
      if (Number.isNaN(value)) missing++;
    }
    this.low = low;
    this.high = high;
    this.counting = counting;
    this.missing += missing;
    this.present += rows - missing;
  }

  /** Text among measurements is an error: taking the column for a category would wreck it. */
  private hasStrays(batch: Batch, bad: number, out: Float64Array, offset: number, stride: number): boolean {
    const { column, name, distinct, present } = this;
    const cells = batch.cells(column);
    const texts = cells.filter((cell, row) => cell !== null && Number.isNaN(out[offset + row * stride]));
    // Codes are few and whole, and in even a small table they repeat.
    const measured =
      distinct.length > Math.min(FEW_VALUES, Math.max(4, present / 2)) || !distinct.every(Number.isInteger);
    const certain = this.declared === 'number' || typeof cells[bad] === 'number';
    if (!certain && (!measured || texts.length > present)) return false;
    const error = certain
      ? cellError(batch, column, name, bad, 'not a finite number.')
      : strayError(describeCell(batch, column, name, bad), 'is mostly numbers', {
          ...batch.locate?.(bad),
          column: name,
        });
    if (!this.onStray) throw error;
    this.onStray(error);
    this.missing -= texts.length;
    return true;
  }

  /** The input, or nothing if the column is left out. `sample` is its place in some rows that `read` wrote. */
  finish(
    sample: [values: Float64Array, stride: number, offset: number],
    warn: (warning: Warning) => void,
  ): { input: Input; facts: ColumnFacts } | undefined {
    const { table, name, missing, present, levels } = this;
    const note = (code: string, text: string): void =>
      warn({ code, column: name, message: `${quote(name)} ${text}` });
    const values = this.isText ? new Float64Array(0) : presentValues(...sample);
    if (!this.chosen && isIndexColumn(name, values, table.names)) {
      note(
        'index-column',
        `looks like the row labels of a data frame, so it was left out. To use it, name it in ${optionName('features')}.`,
      );
      return undefined;
    }
    if (!this.isText && this.low < this.high && differOnlyByRounding(this.low, this.high)) {
      if (Math.abs(this.low) > Number.MAX_SAFE_INTEGER && !this.chosen) {
        note(
          'id-column',
          'has long whole numbers that differ only in their last digits, like an id, so it was left out.',
        );
        return undefined;
      }
      this.constant = values.length > 0 ? quantiles(values, [0.5])[0] : this.low;
      this.low = this.high = this.constant;
      values.fill(this.constant);
    }
    if (present === 0) note('empty-column', 'is blank in every row, so it has no effect.');
    else if (this.isText ? levels.size === 1 : this.low === this.high) {
      note(
        'constant-column',
        missing > 0
          ? 'is constant, so only its blanks can have an effect: the model learned only whether it is present. If a blank means 0 or false, write that in its place.'
          : 'is constant, so it has no effect.',
      );
    }

    if (!this.isText || present === 0) {
      if (this.counting && present >= 20 && this.high - this.low + 1 === present) {
        note(
          'row-number',
          `looks like a row number, and is used as an input. If it is an id, leave it out with ${optionName('ignore')}.`,
        );
      }
      const range: [number, number] = present > 0 ? [this.low, this.high] : [0, 0];
      checkSpan(name, range, LEAST_SPAN, Number.MAX_VALUE);
      const fill = values.length > 0 ? quantiles(values, [0.5])[0] : range[0];
      const facts = { twoValued: this.distinct.length === 2 && this.low < this.high, values, shares: [] };
      const isDate = this.date || table.reading?.(this.column).date;
      const stepped = this.low < this.high && stepOf(this.distinct, present);
      const kind = present === 0 ? { empty: true as const } : isDate ? { date: true as const } : stepped;
      const reading = savedReading(table, this.column, { date: isDate ? 'days' : undefined });
      return {
        input: { name, type: 'number', range, fill, missing, ...kind, ...(reading && { reading }) },
        facts,
      };
    }

    this.mix?.refuseMeasurements();
    if (this.isId()) {
      note('id-column', 'has a different text in nearly every row, like an id, so it was left out.');
      return undefined;
    }
    const limit = this.largeCategories ? MAX_LEVELS.large : MAX_LEVELS.usual;
    if (levels.size > limit) {
      const first = this.largeCategories
        ? 'Merge'
        : `Use ${optionName('model', 'auto')}, which allows a million categories. Or merge`;
      const ways = `${first} its rare levels, leave it out with ${optionName('ignore')}, or make it the ${optionName('group')}.`;
      throw new ElrError('LIMIT', `${quote(name)} has more than ${limit} categories. ${ways}`);
    }
    const large = this.largeCategories && levels.size > LARGE_CATEGORY;
    const doubt = this.mix?.doubt(present);
    if (doubt) warn(doubt);
    const { labels, counts, recode } = levels.finish(
      name,
      warn,
      this.declared === 'number' ? [] : this.declared,
      large ? LEAST_ROWS : 1,
    );
    if (labels.length === 0) {
      note(
        'id-column',
        `has no value that occurs in ${LEAST_ROWS} rows or more, like an id, so it was left out.`,
      );
      return undefined;
    }
    this.recode = recode;
    const commonest = labels[counts.indexOf(counts.reduce((a, b) => Math.max(a, b)))];
    const facts = {
      twoValued: true,
      values: new Float64Array(0),
      shares: counts.map((count) => count / present),
      large,
    };
    warnOfSimilarLevels(name, labels, warn);
    if (table.blankedNA?.(this.column)) warnOfBlankedCode(name, labels, warn);
    const reading = savedReading(table, this.column, { ...NO_NUMBER_FORMAT, notMissing: levels.blankWords });
    return {
      input: { name, type: 'category', levels: labels, commonest, missing, ...(reading && { reading }) },
      facts,
    };
  }

  /** After `finish`: turns the provisional codes that `read` wrote into final ones. */
  recodeColumn(values: Float64Array, offset: number, stride: number): void {
    if (!this.isText) return;
    const { recode } = this;
    for (let at = offset; at < values.length; at += stride)
      if (values[at] >= 0) values[at] = recode[values[at] | 0];
  }
}
