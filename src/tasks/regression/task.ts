// Regression: one or more numbers, and squared error.
import { columnOf, sum } from '../../linalg/matrix.js';
import { regressionMetrics } from '../../stats/regression.js';
import type { Labelled } from '../loss.js';
import type { NumberOutcome } from '../outcome.js';
import { TARGET_OPTIONS, targetColumns } from '../target-column.js';
import type { TaskType } from '../task.js';
import { numberExplained } from './explained.js';
import { limitsOf } from './limits.js';
import { squaredLoss } from './loss.js';
import { readNumericTargets, surveyNumbers } from './read.js';
import { numberScale } from './scale.js';
import { numberScoring } from './scoring.js';
import { numberTargets } from './targets.js';

/** The share of the targets' variance that is left, averaged over the targets. */
function unexplained(scores: Float64Array, { count, targets, weights }: Labelled): number {
  const outputs = targets.length / count;
  let loss = 0;
  for (let k = 0; k < outputs; k++) {
    const squares = (guess: (row: number) => number): number =>
      sum(weights.map((weight, row) => weight * (targets[row * outputs + k] - guess(row)) ** 2));
    const mean = sum(weights.map((weight, row) => weight * targets[row * outputs + k])) / sum(weights);
    loss += squares((row) => scores[row * outputs + k]) / (squares(() => mean) || 1);
  }
  return loss / outputs;
}

export const regression: TaskType<unknown, NumberOutcome> = {
  name: 'regression',
  title: 'regression',
  options: TARGET_OPTIONS,
  columns: targetColumns,
  survey: surveyNumbers,
  bind: (outcome) => ({
    ...numberScoring(outcome),
    name: 'regression',
    columnOptions: { target: outcome.targets },
    reader: (roles) => (batch) => readNumericTargets(roles, batch),
    method: 'predict',
    resultNames: outcome.targets.map((target) => `predicted_${target}`),
    explained: numberExplained(outcome),
    training: {
      loss: squaredLoss(outcome.targets.length),
      fittingScale: numberScale,
      leastSquaresTargets: numberTargets,
      rawLink: () => [],
      tuningLoss: (_link, scores, rows) => unexplained(scores, rows),
      tuningFigures: (_link, scores, { targets, weights }) => ({
        rmse: outcome.targets.map(
          (_, k, { length }) =>
            regressionMetrics(columnOf(targets, k, length), columnOf(scores, k, length), { weights }).rmse,
        ),
      }),
      withLimits: (ranges) => ({ ...outcome, limits: ranges.map(limitsOf) }),
      summarise: () => ({ summary: {} }),
    },
  }),
};
