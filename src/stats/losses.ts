import { lengthOf, readWeights, type Weighted, weightsOf } from './check.js';
import { type ClassProbabilities, LEAST_PROBABILITY, readProbabilities } from './probabilities.js';
import { weightedMean } from './weights.js';

/** Each row's −ln of the probability given to its class. */
export function logLosses({ classes, actual, probabilities }: ClassProbabilities): Float64Array {
  const losses = new Float64Array(actual.length);
  for (let i = 0; i < losses.length; i++) {
    losses[i] = -Math.log(Math.max(probabilities[i * classes + actual[i]], LEAST_PROBABILITY));
  }
  return losses;
}

/** Each row's squared errors, summed over the classes. With two classes the errors are equal, and only one counts. */
export function brierLosses({ classes, actual, probabilities }: ClassProbabilities): Float64Array {
  const losses = new Float64Array(actual.length);
  for (let i = 0; i < losses.length; i++) {
    let sum = 0;
    for (let k = 0; k < classes; k++) {
      const error = probabilities[i * classes + k] - Number(actual[i] === k);
      sum += error * error;
    }
    losses[i] = classes === 2 ? sum / 2 : sum;
  }
  return losses;
}

function meanLoss(
  losses: (classified: ClassProbabilities) => Float64Array,
  actual: ArrayLike<number>,
  probabilities: ArrayLike<number>,
  weights: ArrayLike<number> | undefined,
): number {
  const rows = lengthOf('actual', actual);
  const classes = Math.max(2, Math.round(lengthOf('probabilities', probabilities) / rows));
  return weightedMean(
    losses(readProbabilities(actual, probabilities, classes, 1)),
    readWeights(weights, rows),
  );
}

/** The mean log loss, in nats. `probabilities` is flat rows × classes, or each row's probability of a 1. */
export function logLoss(
  actual: ArrayLike<number>,
  probabilities: ArrayLike<number>,
  options: Weighted = {},
): number {
  return meanLoss(logLosses, actual, probabilities, weightsOf(options, 'logLoss'));
}

/** The Brier score. `probabilities` is flat rows × classes, or each row's probability of a 1. */
export function brier(
  actual: ArrayLike<number>,
  probabilities: ArrayLike<number>,
  options: Weighted = {},
): number {
  return meanLoss(brierLosses, actual, probabilities, weightsOf(options, 'brier'));
}
