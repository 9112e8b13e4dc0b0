// How survival models are evaluated, split and recalibrated.

import type { Warning } from '../../core/errors.js';
import { ElrError } from '../../core/errors.js';
import { columnOf } from '../../linalg/matrix.js';
import { isLater } from '../../stats/survival/times.js';
import type { Evaluator, TaskEvaluation } from '../evaluation.js';
import { guessScoreKind } from '../evaluation.js';
import type { SurvivalOutcome } from '../outcome.js';
import { survivalComparison } from './comparison.js';
import { horizonFigures, horizonRanking } from './figures.js';
import { checkHorizons } from './read.js';
import { recalibrateHorizons } from './recalibrate.js';
import { risksOf } from './scoring.js';

const MARGINAL_CENSORING: Warning = {
  code: 'marginal-judging',
  message:
    'The figures weigh censoring marginally. If it depends on the inputs, they favour models that assume it does not.',
};

const timesOf = (targets: Float64Array): Float64Array => columnOf(targets, 0, 2);
const longestTime = (targets: Float64Array): number =>
  timesOf(targets).reduce((most, time) => Math.max(most, time), 0);

function survivalEvaluator(outcome: SurvivalOutcome): Evaluator {
  const { time, event, horizons, labels } = outcome;
  const { length } = horizons;
  const last = horizons[length - 1];
  return {
    fields: { crossValidate: { time, event }, compare: { time, event, horizons } },
    parts: length,
    arrange: (parts) => ({ byHorizon: parts.map((figures, k) => ({ horizon: horizons[k], ...figures })) }),
    figures: horizonFigures,
    predictions: ({ link, summary }, scores) => ({
      values: risksOf(link, scores),
      prevalences: summary.byHorizon?.map(({ prevalence }) => prevalence),
    }),
    checkTargets: (targets) => checkHorizons(horizons, timesOf(targets)),
    caveat: ({ censoring }) => (censoring === 'conditional' ? MARGINAL_CENSORING : undefined),

    readScoreColumn(scores, given) {
      if (length > 1 && given === 'probability')
        throw new ElrError('BAD_OPTION', `A score column holds the risk at one horizon, not ${length}.`);
      return {
        kind: length > 1 ? 'ranking' : (given ?? guessScoreKind(scores)),
        values: new Float64Array(length * scores.length).map((_, at) => scores[Math.floor(at / length)]),
      };
    },
    ranking: { figures: horizonRanking, higherMeans: 'an earlier event' },

    strata: (targets) => new Int32Array(columnOf(targets, 1, 2)),
    outcomeOptions: { time, event, positive: labels?.[0] },
    trainingOptions(targets) {
      // The whole table reaches the horizons, so the message does not question their units, as that of `fit` would.
      const longest = longestTime(targets);
      const beyond = horizons.find((horizon) => isLater(horizon, longest));
      if (beyond === undefined) return {};
      const found = `None of the rows that train is followed up to the horizon ${beyond}: their longest is ${longest}`;
      throw new ElrError(
        'BAD_DATA',
        `${found}. Too few rows reach it to validate on, so choose an earlier horizon.`,
      );
    },
    checkTestSets(tested, required) {
      const short = tested.filter((targets) => isLater(last, longestTime(targets))).length;
      if (short === 0) return undefined;
      const found = `In ${short} of ${tested.length} splits, no tested row is followed up to the horizon ${last}`;
      if (required)
        throw new ElrError(
          'BAD_DATA',
          `${found}. Choose an earlier horizon, or a holdout that starts earlier.`,
        );
      return {
        code: 'short-splits',
        message: `${found}. The figures for that horizon are means over the others.`,
      };
    },
    predictionFields: (risks) => ({ risks }),

    importance: { metric: 'concordance', whyMissing: 'These rows have too few events or survivors' },
    recalibrate: (model, rows) => recalibrateHorizons(model, outcome, rows),
  };
}

export const survivalEvaluation = {
  metrics: { concordance: 'higher', auc: 'higher', brier: 'lower' },
  comparison: survivalComparison,
  bind: survivalEvaluator,
} satisfies TaskEvaluation<SurvivalOutcome>;
