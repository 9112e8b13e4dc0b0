import { FINITE, readClasses, readValues, readWeights, type Weighted, weightsOf } from './check.js';
import { descendingOrder } from './order.js';

/** The metrics that depend only on the order of the scores. */
export interface RankingMetrics {
  readonly auc: number;
  readonly averagePrecision: number;
}

/** Sorts checked scores once, for class `positive` against the rest under any row weights. */
export function prepareRanking(
  actual: Int32Array,
  scores: Float64Array,
  positive: number,
): (weights: Float64Array) => RankingMetrics {
  const rows = actual.length;
  const order = descendingOrder(scores);
  const isPositive = new Uint8Array(rows);
  const endsTie = new Uint8Array(rows);
  for (let i = 0; i < rows; i++) {
    isPositive[i] = Number(actual[order[i]] === positive);
    endsTie[i] = Number(i === rows - 1 || scores[order[i]] !== scores[order[i + 1]]);
  }
  const sorted = new Float64Array(rows);

  return (weights) => {
    // Weights are taken relative to the largest, so that their products stay in range.
    let largest = 0;
    for (let i = 0; i < rows; i++) {
      sorted[i] = weights[order[i]];
      if (sorted[i] > largest) largest = sorted[i];
    }
    let positives = 0;
    let negatives = 0;
    let tiedPositives = 0;
    let tiedNegatives = 0;
    let pairs = 0;
    let precisions = 0;
    for (let i = 0; i < rows; i++) {
      const weight = sorted[i] / largest;
      tiedPositives += weight * isPositive[i];
      tiedNegatives += weight * (1 - isPositive[i]);
      if (!endsTie[i]) continue;
      pairs += tiedNegatives * (positives + tiedPositives / 2);
      positives += tiedPositives;
      negatives += tiedNegatives;
      if (tiedPositives > 0) precisions += tiedPositives * (positives / (positives + negatives));
      tiedPositives = 0;
      tiedNegatives = 0;
    }
    return { auc: Math.min(1, pairs / (positives * negatives)), averagePrecision: precisions / positives };
  };
}

function rank(
  actual: ArrayLike<number>,
  scores: ArrayLike<number>,
  weights: ArrayLike<number> | undefined,
): RankingMetrics {
  const y = readClasses(actual);
  return prepareRanking(y, readValues('scores', scores, FINITE, y.length), 1)(readWeights(weights, y.length));
}

/** The area under the ROC curve of any real scores, for outcomes 0 and 1. NaN unless both occur. */
export function auc(actual: ArrayLike<number>, scores: ArrayLike<number>, options: Weighted = {}): number {
  return rank(actual, scores, weightsOf(options, 'auc')).auc;
}

/** The area under the precision-recall steps of any real scores, for outcomes 0 and 1. NaN without a 1. */
export function averagePrecision(
  actual: ArrayLike<number>,
  scores: ArrayLike<number>,
  options: Weighted = {},
): number {
  return rank(actual, scores, weightsOf(options, 'averagePrecision')).averagePrecision;
}
