import { FINITE, readValues, readWeights } from './check.js';
import { type Prepared, reweighable, weightedMean } from './weights.js';

/** How far predicted numbers fall from the actual ones. */
export interface RegressionMetrics {
  /** Root mean squared error. */
  readonly rmse: number;
  /** Mean absolute error. */
  readonly mae: number;
  /** 1 − squared error / variance of the outcomes. NaN if they are all equal. */
  readonly r2: number;
}

/** Scores the predictions of one numeric target. */
export function regressionMetrics(
  actual: ArrayLike<number>,
  predicted: ArrayLike<number>,
  weights?: ArrayLike<number>,
): RegressionMetrics {
  return prepareRegression(actual, predicted, weights)();
}

/** `regressionMetrics`, checked once for many resamples. */
export function prepareRegression(
  actual: ArrayLike<number>,
  predicted: ArrayLike<number>,
  weights?: ArrayLike<number>,
): Prepared<RegressionMetrics> {
  const y = readValues('actual', actual, FINITE);
  const errors = readValues('predicted', predicted, FINITE, y.length).map((p, i) => Math.abs(p - y[i]));
  const squares = errors.map((error) => error * error);
  return reweighable(readWeights(weights, y.length), (w) => {
    const meanSquare = weightedMean(squares, w);
    const spread = variance(y, w);
    return {
      rmse: Math.sqrt(meanSquare),
      mae: weightedMean(errors, w),
      r2: spread > 0 ? 1 - meanSquare / spread : NaN,
    };
  });
}

/** Values are measured from one of them, so that equal values give exactly 0. */
function variance(values: Float64Array, weights: Float64Array): number {
  const origin = values[weights.findIndex((weight) => weight > 0)];
  const shifted = values.map((value) => value - origin);
  const mean = weightedMean(shifted, weights);
  const squares = shifted.map((value) => (value - mean) * (value - mean));
  return weightedMean(squares, weights);
}
