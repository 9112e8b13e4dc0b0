// What a model knows of its columns.
//
// Between the readers and the learners a row is its "values": one double for each input, holding the number
// itself or the index of its level, NaN if it is missing, and UNSEEN for a level that training did not have.
import { DAY_MS, isoDate, type Label } from './values.js';

export const UNSEEN = -1;

export interface NumberInput {
  readonly name: string;
  readonly type: 'number';
  /** The least and greatest values in training. */
  readonly range: readonly [number, number];
  /** The training median, which stands in for a missing value. */
  readonly fill: number;
  /** Training rows in which it was missing. */
  readonly missing: number;
  /** Present if training had dates here. Its numbers are then days since 1970. */
  readonly date?: true;
  /** Present if it was blank in every training row. It has no effect, and may be given anything. */
  readonly empty?: true;
}

export interface CategoryInput {
  readonly name: string;
  readonly type: 'category';
  readonly levels: readonly Label[];
  /** The commonest level in training. */
  readonly commonest: Label;
  /** Training rows in which it was missing. */
  readonly missing: number;
}

/** One input of a model. */
export type Input = NumberInput | CategoryInput;

/** About the year 10,000. */
const LAST_DAY = 2.9e6;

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
