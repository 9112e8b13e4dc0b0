import { sum } from '../linalg/matrix.js';

/** Summed row weights, as `[actual][predicted]`. */
export type Confusion = number[][];

/** How well one class is distinguished from the rest. */
export interface Rates {
  /** NaN if the class does not occur. */
  readonly sensitivity: number;
  /** NaN if no other class occurs. */
  readonly specificity: number;
  /** 0 if the class is never predicted. */
  readonly precision: number;
  readonly f1: number;
}

/** The figures of a confusion matrix that cover all the classes together. */
export interface Agreement {
  /** The sum of the row weights. */
  readonly weight: number;
  readonly accuracy: number;
  /** The accuracy of always predicting the commonest class. */
  readonly majorityAccuracy: number;
  /** Cohen's kappa. */
  readonly kappa: number;
  /** Matthews' correlation coefficient. */
  readonly mcc: number;
}

/** Adds up the weight of each pair of actual and predicted class. */
export function tabulate(
  actual: Int32Array,
  predicted: Int32Array,
  weights: Float64Array,
  classes: number,
): Confusion {
  const cells = new Float64Array(classes * classes);
  for (let i = 0; i < actual.length; i++) cells[actual[i] * classes + predicted[i]] += weights[i];
  return Array.from({ length: classes }, (_, k) =>
    Array.from(cells.subarray(k * classes, (k + 1) * classes)),
  );
}

/** Each class's weight among the outcomes, and its rates against the rest. */
export function ratesByClass(confusion: Confusion): (Rates & { readonly support: number })[] {
  const supports = confusion.map(sum);
  return supports.map((support, k) => {
    const hits = confusion[k][k];
    const falseAlarms = sum(confusion.map((row, j) => (j === k ? 0 : row[k])));
    const others = sum(supports.filter((_, j) => j !== k));
    return {
      support,
      sensitivity: hits / support,
      specificity: (others - falseAlarms) / others,
      precision: hits > 0 ? hits / (hits + falseAlarms) : 0,
      f1: hits > 0 ? (2 * hits) / (support + hits + falseAlarms) : 0,
    };
  });
}

/** The share of the weight that each class is predicted for. */
export function predictedShares(confusion: Confusion): number[] {
  const totals = confusion.map((_, k) => sum(confusion.map((row) => row[k])));
  const total = sum(totals);
  return totals.map((weight) => weight / total);
}

/** Accuracy, and its two corrections for chance. */
export function agreement(confusion: Confusion): Agreement {
  const supports = confusion.map(sum);
  const weight = sum(supports);
  const actual = supports.map((support) => support / weight);
  const predicted = predictedShares(confusion);
  const accuracy = sum(confusion.map((row, k) => row[k])) / weight;
  const chance = sum(actual.map((share, k) => share * predicted[k]));
  const spread = (shares: number[]): number => sum(shares.map((share) => share * (1 - share)));
  const scale = Math.sqrt(spread(actual) * spread(predicted));
  return {
    weight,
    accuracy,
    majorityAccuracy: Math.max(...actual),
    kappa: (accuracy - chance) / (1 - chance),
    mcc: scale === 0 ? 0 : Math.max(-1, Math.min(1, (accuracy - chance) / scale)),
  };
}
