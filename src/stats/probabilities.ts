import { ElrError } from '../core/errors.js';
import { columnOf } from '../linalg/matrix.js';
import { lengthOf, PROBABILITY, readClasses, readValues } from './check.js';

/** The least probability that enters a logarithm. */
export const LEAST_PROBABILITY = Number.EPSILON;

/** Allows for rounded probabilities, but not for a matrix laid out by columns. */
const SUM_TOLERANCE = 0.02;

/** Checked outcomes, with a probability for every row and class. */
export interface ClassProbabilities {
  readonly classes: number;
  readonly actual: Int32Array;
  /** Rows × classes, row by row. */
  readonly probabilities: Float64Array;
}

/** Reads rows × classes probabilities or, for two classes, those of class `positive` alone. */
export function readProbabilities(
  actual: ArrayLike<number>,
  probabilities: ArrayLike<number>,
  classes: number,
  positive: number,
): ClassProbabilities {
  const rows = lengthOf('actual', actual);
  const given = readValues('probabilities', probabilities, PROBABILITY);
  const isSingle = classes === 2 && given.length === rows;
  if (!isSingle && given.length !== rows * classes) {
    const wanted = classes === 2 ? `${rows} or ${2 * rows}` : rows * classes;
    throw new ElrError(
      'BAD_DATA',
      `probabilities has length ${given.length}, but ${rows} rows of ${classes} classes need ${wanted}.`,
    );
  }
  if (!isSingle) checkSums(given, classes);
  return {
    classes,
    actual: readClasses(actual, classes),
    probabilities: isSingle ? withComplement(given, positive) : given,
  };
}

function checkSums(probabilities: Float64Array, classes: number): void {
  for (let start = 0; start < probabilities.length; start += classes) {
    let sum = 0;
    for (let k = 0; k < classes; k++) sum += probabilities[start + k];
    if (Math.abs(sum - 1) > SUM_TOLERANCE) {
      throw new ElrError('BAD_VALUE', `The probabilities of row ${start / classes} add up to ${sum}, not 1.`);
    }
  }
}

/** Rows × 2 probabilities, from those of class `positive` alone. */
export function withComplement(single: Float64Array, positive: number): Float64Array {
  const both = new Float64Array(2 * single.length);
  for (let i = 0; i < single.length; i++) {
    both[2 * i + positive] = single[i];
    both[2 * i + 1 - positive] = 1 - single[i];
  }
  return both;
}

/** Every row's probability of class `k`. */
export function probabilitiesOfClass(
  { classes, probabilities }: ClassProbabilities,
  k: number,
): Float64Array {
  return columnOf(probabilities, k, classes);
}
