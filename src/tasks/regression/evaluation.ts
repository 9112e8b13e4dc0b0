// How regressors are evaluated and compared.

import { ElrError } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { Evaluator, RowLoss, TaskEvaluation } from '../evaluation.js';
import type { NumberOutcome } from '../outcome.js';
import { answersOf } from '../scoring.js';
import { targetFigures } from './figures.js';

/** The loss that is the size of a row's error, averaged over the targets. */
const errorLoss =
  (size: (error: number) => number): RowLoss =>
  ({ targets, weights }, { values }) => {
    const width = targets.length / weights.length;
    return weights.map((_, row) => {
      let total = 0;
      for (let at = row * width; at < (row + 1) * width; at++) total += size(values[at] - targets[at]);
      return total / width;
    });
  };

function numberEvaluator({ targets: names }: NumberOutcome): Evaluator {
  return {
    fields: { compare: { targets: names } },
    parts: names.length,
    arrange: (parts) => ({ byTarget: parts.map((figures, k) => ({ target: names[k], ...figures })) }),
    figures: targetFigures,
    predictions: (model, scores) => ({ values: answersOf(model, scores) }),

    readScoreColumn(scores, given) {
      if (names.length > 1)
        throw new ElrError('BAD_OPTION', `A score column predicts one target, not ${names.length}.`);
      if (given) throw new ElrError('BAD_OPTION', `A regression takes no ${optionName('scoreKind')}.`);
      return { kind: 'prediction', values: scores };
    },

    strata: (targets) => new Int32Array(targets.length / names.length),
    outcomeOptions: { target: names },
    predictionFields: (values) => ({ values }),

    // The targets may have different units, and r2 has none.
    importance: {
      metric: names.length > 1 ? 'r2' : 'rmse',
      whyMissing: 'The target is the same in every row',
    },
  };
}

export const numberEvaluation = {
  metrics: { rmse: 'lower', mae: 'lower', r2: 'higher' },
  comparison: {
    options: [],
    learners: ['auto', 'trees', 'ls-elr'],
    pooled: true,
    losses: { squared: errorLoss((error) => error * error), absolute: errorLoss(Math.abs) },
  },
  bind: numberEvaluator,
} satisfies TaskEvaluation<NumberOutcome>;
