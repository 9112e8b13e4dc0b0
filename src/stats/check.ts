// Checking the arrays and numbers that the statistics are given.
import { ElrError, quote } from '../core/errors.js';
import { checkOptions, LIST, numberThat, type Rule, rule } from '../core/options.js';

// These rules test every item of long arrays, so each has a function of its own, which is quicker than `numberThat`.
export const FINITE = rule<number>('a finite number', Number.isFinite, 'number');
export const PROBABILITY = rule<number>(
  'a number from 0 to 1',
  (p) => typeof p === 'number' && p >= 0 && p <= 1,
  'number',
);
export const NON_NEGATIVE = rule<number>(
  'a finite number, 0 or more',
  (x) => typeof x === 'number' && x >= 0 && x < Infinity,
  'number',
);

/** The index of one of `classes` classes. */
export const classIndex = (classes: number): Rule<number> =>
  rule(
    classes === 2 ? '0 or 1' : `a class index from 0 to ${classes - 1}`,
    (k) => typeof k === 'number' && Number.isInteger(k) && k >= 0 && k < classes,
  );

export const wholeFrom = (least: number): Rule<number> =>
  numberThat(`a whole number, ${least} or more`, (n) => Number.isSafeInteger(n) && n >= least);

/** Checks a number that must be given, in the same way as an option, and returns it. */
export function requireNumber(name: string, value: unknown, allows: Rule<number>): number {
  checkOptions({ [name]: value ?? null }, { [name]: allows }, name);
  return value as number;
}

/** The length of an array, which may not be empty. */
export function lengthOf(name: string, values: ArrayLike<number>): number {
  if (typeof values !== 'object' || !Number.isInteger(values?.length)) {
    throw new ElrError('BAD_DATA', `${name} must be an array of numbers, not ${quote(values)}.`);
  }
  if (values.length === 0) throw new ElrError('BAD_DATA', `${name} is empty.`);
  return values.length;
}

/** A checked copy of an array. Later loops then see only one type of array, and none of the caller's changes. */
export function readValues(
  name: string,
  values: ArrayLike<number>,
  allows: Rule<number>,
  rows?: number,
): Float64Array {
  const length = lengthOf(name, values);
  if (rows !== undefined && length !== rows) {
    throw new ElrError('BAD_DATA', `${name} has length ${length}, but there are ${rows} rows.`);
  }
  const copy = new Float64Array(length);
  for (let i = 0; i < length; i++) {
    const value = values[i];
    if (!allows.test(value)) {
      throw new ElrError('BAD_VALUE', `${name}[${i}] must be ${allows.allowed}, not ${quote(value)}.`);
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
  const copy = readValues('weights', weights, NON_NEGATIVE, rows);
  let total = 0;
  for (let i = 0; i < rows; i++) total += copy[i];
  if (total === 0) throw new ElrError('BAD_DATA', 'Every weight is 0.');
  if (total === Infinity) throw new ElrError('BAD_DATA', 'The weights are too large to add up.');
  return copy;
}
