// What a fit's own out-of-fold scores say of it.

import type { Totals } from '../data/dataset.js';
import type { ClassOutcome } from '../data/schema.js';
import type { Trained } from '../learners/contract.js';
import { probabilitiesOf } from '../learners/link.js';
import { columnOf } from '../linalg/matrix.js';
import { classificationMetrics } from '../stats/classification.js';
import { regressionMetrics } from '../stats/regression.js';
import type { Summary } from './types.js';

export function tuningFigures({ outcome }: Totals, { link, heldOut }: Trained): Summary['tuning'] {
  if (!heldOut) return undefined;
  const { rows, scores, folds } = heldOut;
  const { targets, weights } = rows;
  if (outcome.kind === 'regressor') {
    const rmse = outcome.targets.map(
      (_, k, { length }) =>
        regressionMetrics(columnOf(targets, k, length), columnOf(scores, k, length), { weights }).rmse,
    );
    return { folds, rows: rows.count, rmse };
  }
  const { classes, positive } = outcome as ClassOutcome;
  const probabilities = probabilitiesOf(link, positive, scores);
  const { auc, logLoss } = classificationMetrics(targets, probabilities, {
    classes: classes.length,
    positive,
    weights,
  });
  return { folds, rows: rows.count, auc, logLoss };
}
