// The figures of predicted numbers.
import { columnOf } from '../../linalg/matrix.js';
import type { CalibrationFigures } from '../../stats/calibration.js';
import { calibrationFigures } from '../../stats/calibration.js';
import type { RegressionMetrics } from '../../stats/regression.js';
import { prepareLine, prepareRegression } from '../../stats/regression.js';
import type { Prepared } from '../../stats/weights.js';
import type { Observations, Predictions } from '../evaluation.js';

export type TargetFigures = RegressionMetrics & CalibrationFigures;

/** The figures of a regression's target `k`. */
export function targetFigures(
  observations: Observations,
  { values }: Predictions,
  k: number,
): Prepared<TargetFigures> {
  const [actual, predicted] = [observations.targets, values].map((all) =>
    columnOf(all, k, values.length / observations.weights.length),
  );
  const metrics = prepareRegression(actual, predicted, observations.weights);
  const line = prepareLine(actual, predicted, observations.weights);
  return (multiplicity) => ({ ...metrics(multiplicity), ...calibrationFigures(line(multiplicity)) });
}
