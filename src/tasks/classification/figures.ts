// The figures of predicted classes.
import { columnOf } from '../../linalg/matrix.js';
import type { CalibrationFigures } from '../../stats/calibration.js';
import { calibrationFigures, prepareCalibration } from '../../stats/calibration.js';
import type { ClassificationMetrics } from '../../stats/classification.js';
import { prepareClassification } from '../../stats/classification.js';
import type { Prepared } from '../../stats/weights.js';
import type { Observations, Predictions } from '../evaluation.js';
import type { ClassOutcome } from '../outcome.js';

export type ClassFigures = ClassificationMetrics & CalibrationFigures;

export function classFigures(
  { outcome, targets, weights }: Observations,
  predicted: Predictions,
): Prepared<ClassFigures> {
  const { classes, positive } = outcome as ClassOutcome;
  const { values, decisions, threshold, prevalence } = predicted;
  const settings = { classes: classes.length, positive, threshold, weights, prevalence };
  const metrics = prepareClassification(targets, values, settings, decisions);
  const events = targets.map((label) => Number(label === positive));
  const calibration =
    classes.length === 2 ? prepareCalibration(events, columnOf(values, positive, 2), weights) : undefined;
  return (multiplicity) => ({ ...metrics(multiplicity), ...calibrationFigures(calibration?.(multiplicity)) });
}
