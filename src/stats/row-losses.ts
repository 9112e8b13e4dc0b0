// The losses that learners are compared by. Each gives one number a row; their mean is the empirical risk.
import { type Forecast, LEAST_PROBABILITY } from './forecast.js';
import { brierLosses, logLosses } from './losses.js';

/** What each kind of mistake costs, of two classes. */
export interface Costs {
  readonly falsePositiveCost: number;
  readonly falseNegativeCost: number;
}

export interface Decided extends Forecast {
  /** The class chosen for each row. */
  readonly decisions: Int32Array;
  readonly positive: number;
}

const eachRow = ({ actual }: Forecast, loss: (row: number) => number): Float64Array =>
  new Float64Array(actual.length).map((_, row) => loss(row));

/** The mean over the classes of an error's size: of two classes, that of either. */
function overClasses(forecast: Forecast, size: (error: number) => number): Float64Array {
  const { classes, actual, probabilities } = forecast;
  return eachRow(forecast, (row) => {
    let total = 0;
    for (let k = 0; k < classes; k++) total += size(probabilities[row * classes + k] - +(actual[row] === k));
    return total / classes;
  });
}

/** The margin is the log odds of the true class against the likeliest other: of two classes, the logit. */
function hingeLosses(forecast: Forecast): Float64Array {
  const { classes, actual, probabilities } = forecast;
  return eachRow(forecast, (row) => {
    let rival = LEAST_PROBABILITY;
    for (let k = 0; k < classes; k++)
      if (k !== actual[row]) rival = Math.max(rival, probabilities[row * classes + k]);
    const own = Math.max(probabilities[row * classes + actual[row]], LEAST_PROBABILITY);
    return Math.max(0, 1 - Math.log(own / rival));
  });
}

const mistakes = (decided: Decided): Float64Array =>
  eachRow(decided, (row) => +(decided.decisions[row] !== decided.actual[row]));

export const ROW_LOSSES = {
  'zero-one': mistakes,
  log: logLosses,
  brier: brierLosses,
  hinge: hingeLosses,
  squared: (forecast: Forecast): Float64Array => overClasses(forecast, (error) => error * error),
  absolute: (forecast: Forecast): Float64Array => overClasses(forecast, Math.abs),
};

export function costLosses(decided: Decided, { falsePositiveCost, falseNegativeCost }: Costs): Float64Array {
  return mistakes(decided).map(
    (wrong, row) =>
      wrong * (decided.actual[row] === decided.positive ? falseNegativeCost : falsePositiveCost),
  );
}
