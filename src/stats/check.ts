import { ElrError, quote } from '../core/errors.js';
import { checkOptions, LIST } from '../core/options.js';

/** A rule for one number, and the words that finish "it must be ...". */
export interface Domain {
  readonly words: string;
  has(value: number): boolean;
}

/** Any finite number. */
export const FINITE: Domain = { words: 'a finite number', has: Number.isFinite };

/** From 0 to 1, ends included. */
export const PROBABILITY: Domain = { words: 'a number from 0 to 1', has: (p) => p >= 0 && p <= 1 };

const WEIGHT: Domain = { words: 'a finite number, 0 or more', has: (w) => w >= 0 && w < Infinity };

/** Whole numbers from `least` up. */
export function wholeFrom(least: number): Domain {
  return { words: `a whole number, ${least} or more`, has: (n) => Number.isSafeInteger(n) && n >= least };
}

/** The index of one of `classes` classes. */
export function classIndex(classes: number): Domain {
  return {
    words: classes === 2 ? '0 or 1' : `a class index from 0 to ${classes - 1}`,
    has: (k) => Number.isInteger(k) && k >= 0 && k < classes,
  };
}

/** Returns an option if it lies in its domain. */
export function checkOption(name: string, value: unknown, domain: Domain): number {
  if (typeof value === 'number' && domain.has(value)) return value;
  throw new ElrError('BAD_OPTION', `${name} must be ${domain.words}, not ${quote(value)}.`);
}

/** The length of an array, which may not be empty. */
export function lengthOf(name: string, values: ArrayLike<number>): number {
  if (typeof values !== 'object' || !Number.isInteger(values?.length)) {
    throw new ElrError('BAD_DATA', `${name} must be an array of numbers, not ${quote(values)}.`);
  }
  if (values.length === 0) throw new ElrError('BAD_DATA', `${name} is empty.`);
  return values.length;
}

/** A checked copy of an array, so that the loops after it see one array type and no later change. */
export function readValues(
  name: string,
  values: ArrayLike<number>,
  domain: Domain,
  rows?: number,
): Float64Array {
  const length = lengthOf(name, values);
  if (rows !== undefined && length !== rows) {
    throw new ElrError('BAD_DATA', `${name} has length ${length}, but there are ${rows} rows.`);
  }
  const copy = new Float64Array(length);
  for (let i = 0; i < length; i++) {
    const value = values[i];
    if (typeof value !== 'number' || !domain.has(value)) {
      throw new ElrError('BAD_VALUE', `${name}[${i}] must be ${domain.words}, not ${quote(value)}.`);
    }
    copy[i] = value;
  }
  return copy;
}

/** Checked class indices. */
export function readClasses(actual: ArrayLike<number>, classes = 2): Int32Array {
  return new Int32Array(readValues('actual', actual, classIndex(classes)));
}

/** The options of a figure that takes only row weights. */
export interface Weighted {
  readonly weights?: ArrayLike<number>;
}

export function weightsOf(options: Weighted, owner: string): Weighted['weights'] {
  checkOptions(options, { weights: LIST }, owner);
  return options.weights;
}

/** Checked row weights, or all ones. */
export function readWeights(weights: ArrayLike<number> | undefined, rows: number): Float64Array {
  if (weights === undefined) return new Float64Array(rows).fill(1);
  const copy = readValues('weights', weights, WEIGHT, rows);
  let total = 0;
  for (let i = 0; i < rows; i++) total += copy[i];
  if (total === 0) throw new ElrError('BAD_DATA', 'Every weight is 0.');
  if (total === Infinity) throw new ElrError('BAD_DATA', 'The weights are too large to add up.');
  return copy;
}
