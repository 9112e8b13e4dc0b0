// The figures of predicted classes.
import { columnOf, sum } from '../../linalg/matrix.js';
import type { CalibrationFigures } from '../../stats/calibration.js';
import { calibrationFigures, prepareCalibration } from '../../stats/calibration.js';
import type { ClassificationMetrics } from '../../stats/classification.js';
import { prepareClassification } from '../../stats/classification.js';
import type { Prepared } from '../../stats/weights.js';
import type { Observations, Predictions } from '../evaluation.js';
import type { ClassOutcome } from '../outcome.js';

export type ClassFigures = ClassificationMetrics & CalibrationFigures;

function prepareMetrics(
  { outcome, targets, weights }: Observations,
  predicted: Predictions,
): Prepared<ClassificationMetrics> {
  const { classes, positive } = outcome as ClassOutcome;
  const { values, decisions, threshold, prevalence } = predicted;
  const options = { classes: classes.length, positive, threshold, weights, prevalence };
  return prepareClassification(targets, values, options, decisions);
}

export function classFigures(observations: Observations, predicted: Predictions): Prepared<ClassFigures> {
  const { outcome, targets, weights } = observations;
  const { classes, positive } = outcome as ClassOutcome;
  const { values } = predicted;
  const metrics = prepareMetrics(observations, predicted);
  const events = targets.map((label) => Number(label === positive));
  const calibration =
    classes.length === 2 ? prepareCalibration(events, columnOf(values, positive, 2), weights) : undefined;
  return (multiplicity) => ({ ...metrics(multiplicity), ...calibrationFigures(calibration?.(multiplicity)) });
}

/** The figures without calibration and weighted accuracy, and with the weight of the rows that are classified correctly. */
export type BasicClassFigures = Omit<ClassificationMetrics, 'weightedAccuracy'> & {
  /** The rows classified correctly, of `weight`. Both count a row by its weight, and once in each repeat. */
  readonly correct: number;
};

export function basicClassFigures(
  observations: Observations,
  predicted: Predictions,
): Prepared<BasicClassFigures> {
  const metrics = prepareMetrics(observations, predicted);
  return (multiplicity) => {
    const { weightedAccuracy: _, ...figures } = metrics(multiplicity);
    return { correct: sum(figures.confusion.map((row, k) => row[k])), ...figures };
  };
}
