import type { CalibrationMetrics } from './calibration.js';
import { FINITE, readValues, readWeights, type Weighted, weightsOf } from './check.js';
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
  options: Weighted = {},
): RegressionMetrics {
  return prepareRegression(actual, predicted, weightsOf(options, 'regressionMetrics'))();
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

/** The slope of the actual numbers on the predicted ones, and the difference and the ratio of their means. */
export function prepareLine(
  actual: Float64Array,
  predicted: Float64Array,
  weights: Float64Array,
): Prepared<CalibrationMetrics> {
  return reweighable(weights, (w) => {
    const observed = weightedMean(actual, w);
    const expected = weightedMean(predicted, w);
    const products = actual.map((value, i) => (value - observed) * (predicted[i] - expected));
    const spread = variance(predicted, w);
    return {
      slope: spread > 0 ? weightedMean(products, w) / spread : NaN,
      intercept: observed - expected,
      observedOverExpected: observed >= 0 && expected > 0 ? observed / expected : NaN,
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
