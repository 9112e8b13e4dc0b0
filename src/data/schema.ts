// What a model knows of its columns.
//
// Between the readers and the learners a row is its "values": one double for each input, holding the number
// itself or the index of its level, NaN if it is missing, and UNSEEN for a level that training did not have, or pooled as too rare.
import { DAY_MS, isoDate, type Label, type NumberFormat } from './values.js';

export const UNSEEN = -1;

/** How training read a column's cells. New rows are read in the same way, unless a file proves another. */
export interface ColumnReading extends NumberFormat {
  /** More words for a blank, beside the usual ones such as NA. */
  readonly missing?: readonly string[];
  /** Usual words for a blank that were values in this column. */
  readonly notMissing?: readonly string[];
  /** Present if the file's columns differed in their decimal mark or date order, so that one says nothing of another. */
  readonly mixed?: true;
  /** For an item of a list, such as `emb[0]`: the length of the lists. */
  readonly listLength?: number;
}

export interface NumberInput {
  readonly name: string;
  readonly type: 'number';
  /** The least and greatest values in training. */
  readonly range: readonly [number, number];
  /** The training median, which stands in for a missing value. */
  readonly fill: number;
  /** Training rows in which it was missing. */
  readonly missing: number;
  /** Present if training had two values here, or a few whole ones. Each was the least value plus a multiple of this. */
  readonly step?: number;
  /** Present if training had dates here. Its numbers are then days since 1970. */
  readonly date?: true;
  /** Present if it was blank in every training row. It has no effect, and may be given anything. */
  readonly empty?: true;
  /** Absent if there was nothing to remember, and in a model of format 1. */
  readonly reading?: ColumnReading;
}

export interface CategoryInput {
  readonly name: string;
  readonly type: 'category';
  readonly levels: readonly Label[];
  /** The commonest level in training. */
  readonly commonest: Label;
  /** Training rows in which it was missing. */
  readonly missing: number;
  /** Absent if there was nothing to remember, and in a model of format 1. */
  readonly reading?: ColumnReading;
}

/** One input of a model. */
export type Input = NumberInput | CategoryInput;

/** About the year 10,000. A larger number is no count of days since 1970, but perhaps one of seconds or milliseconds. */
export const LAST_DAY = 2.9e6;

export const isEmpty = (input: Input): boolean => input.type === 'number' && input.empty === true;

/** One of an input's numbers as people write it: a date as its day, and any other through `plain`. */
export const valueText = (input: Input, value: number, plain: (value: number) => string = String): string =>
  input.type === 'number' && input.date && Math.abs(value) < LAST_DAY
    ? isoDate(Math.floor(value) * DAY_MS)
    : plain(value);

export const rangeText = (input: NumberInput, plain?: (value: number) => string): string =>
  input.range.map((end) => valueText(input, end, plain)).join(' to ');

/** For a list that was read from a file. */
export const areLabels = (values: readonly unknown[]): boolean =>
  values.length > 0 && values.every((value) => typeof value !== 'object');

/** For an input that was read from a file. */
export const isSoundInput = (input: Input): boolean =>
  typeof input.name === 'string' &&
  input.missing >= 0 &&
  (input.type === 'number'
    ? input.range.length === 2 && [...input.range, input.fill].every(Number.isFinite)
    : input.type === 'category' && areLabels(input.levels));
