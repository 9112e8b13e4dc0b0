// The losses that learners are compared by. Each gives one number for each row, and their mean is the empirical risk.

import { brierLosses, logLosses } from './losses.js';
import { type ClassProbabilities, LEAST_PROBABILITY } from './probabilities.js';

/** For two classes, what each kind of mistake costs. */
export interface Costs {
  readonly falsePositiveCost: number;
  readonly falseNegativeCost: number;
}

export interface Decided extends ClassProbabilities {
  /** The class chosen for each row. */
  readonly decisions: Int32Array;
  readonly positive: number;
}

const eachRow = ({ actual }: ClassProbabilities, loss: (row: number) => number): Float64Array =>
  new Float64Array(actual.length).map((_, row) => loss(row));

/** The size of the error in each class's probability, averaged over the classes. */
function overClasses(classified: ClassProbabilities, size: (error: number) => number): Float64Array {
  const { classes, actual, probabilities } = classified;
  return eachRow(classified, (row) => {
    let total = 0;
    for (let k = 0; k < classes; k++) total += size(probabilities[row * classes + k] - +(actual[row] === k));
    return total / classes;
  });
}

/** The margin is the log odds of the true class against the likeliest other. For two classes it is the logit. */
function hingeLosses(classified: ClassProbabilities): Float64Array {
  const { classes, actual, probabilities } = classified;
  return eachRow(classified, (row) => {
    let likeliestOther = LEAST_PROBABILITY;
    for (let k = 0; k < classes; k++)
      if (k !== actual[row]) likeliestOther = Math.max(likeliestOther, probabilities[row * classes + k]);
    const own = Math.max(probabilities[row * classes + actual[row]], LEAST_PROBABILITY);
    return Math.max(0, 1 - Math.log(own / likeliestOther));
  });
}

const mistakes = (decided: Decided): Float64Array =>
  eachRow(decided, (row) => +(decided.decisions[row] !== decided.actual[row]));

export const ROW_LOSSES = {
  'zero-one': mistakes,
  log: logLosses,
  brier: brierLosses,
  hinge: hingeLosses,
  squared: (classified: ClassProbabilities): Float64Array =>
    overClasses(classified, (error) => error * error),
  absolute: (classified: ClassProbabilities): Float64Array => overClasses(classified, Math.abs),
};

export function costLosses(decided: Decided, { falsePositiveCost, falseNegativeCost }: Costs): Float64Array {
  return mistakes(decided).map(
    (wrong, row) =>
      wrong * (decided.actual[row] === decided.positive ? falseNegativeCost : falsePositiveCost),
  );
}
