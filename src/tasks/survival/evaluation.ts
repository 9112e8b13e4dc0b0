// How survival models are evaluated, split and recalibrated.

import type { Warning } from '../../core/errors.js';
import { ElrError } from '../../core/errors.js';
import type { Label } from '../../data/values.js';
import { isLater } from '../../stats/survival/times.js';
import type { Evaluator, TaskEvaluation, Warn } from '../evaluation.js';
import { guessScoreKind } from '../evaluation.js';
import type { SurvivalOutcome } from '../outcome.js';
import { survivalComparison } from './comparison.js';
import { horizonFigures, horizonRanking } from './figures.js';
import { causesOf, longestOf, timesOf } from './follow-up.js';
import { labelsWhere } from './labels.js';
import { checkHorizons, sortedHorizons } from './read.js';
import { recalibrateSurvival } from './recalibrate.js';
import { checkedHorizon, risksAt } from './scoring.js';

const MARGINAL_CENSORING: Warning = {
  code: 'marginal-judging',
  message:
    'These figures assume that all rows are equally likely to be censored. If censoring depends on the inputs, they favour models that make the same assumption.',
};

const longestTime = (targets: Float64Array): number => longestOf(timesOf(targets));

/** The outcome with the horizons that were asked for or, by default, with those that the rows' follow-up reaches. */
function withHorizonsFor(
  outcome: SurvivalOutcome,
  targets: Float64Array,
  asked: number | readonly number[] | undefined,
  warn: Warn,
): SurvivalOutcome {
  const longest = longestTime(targets);
  const wanted =
    asked === undefined ? outcome.horizons : sortedHorizons(asked).map((at) => checkedHorizon(outcome, at));
  const horizons = wanted.filter((horizon) => !isLater(horizon, longest));
  if (asked !== undefined || horizons.length === 0) checkHorizons(wanted, timesOf(targets));
  if (horizons.length < wanted.length) {
    const message = `No row is followed for longer than ${longest}, so there are no figures for the horizon ${wanted.slice(horizons.length).join(' or ')}.`;
    warn({ code: 'short-follow-up', value: longest, message });
  }
  return { ...outcome, horizons };
}

/** The competing causes that occur among these rows. */
function competingIn({ causes = [] }: SurvivalOutcome, targets: Float64Array): Label[] | undefined {
  const codes = new Set(causesOf(targets));
  return causes.length > 1 ? causes.filter((_, at) => at > 0 && codes.has(at + 1)) : undefined;
}

function survivalEvaluator(outcome: SurvivalOutcome): Evaluator {
  const { time, event, entry, origin, horizons, labels } = outcome;
  const { length } = horizons;
  const last = horizons[length - 1];
  return {
    fields: { crossValidate: { time, event }, compare: { time, event, horizons } },
    parts: length,
    arrange: (parts) => ({ byHorizon: parts.map((figures, k) => ({ horizon: horizons[k], ...figures })) }),
    figures: horizonFigures,
    predictions({ outcome: own, link, summary: { byHorizon = [] } }, scores) {
      const trained = horizons.flatMap((at) => byHorizon.find(({ horizon }) => horizon === at) ?? []);
      return {
        values: risksAt({ outcome: own as SurvivalOutcome, link }, scores, horizons),
        prevalences: trained.length === length ? trained.map(({ prevalence }) => prevalence) : undefined,
      };
    },
    checkTargets: (targets) => checkHorizons(horizons, timesOf(targets)),
    measurable: (targets, horizon, warn) => withHorizonsFor(outcome, targets, horizon, warn),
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

    strata: (targets) => new Int32Array(causesOf(targets)),
    outcomeOptions: {
      time,
      event,
      entry,
      origin,
      positive: labels && labelsWhere(outcome, (code) => code === 1),
    },
    trainingOptions(targets) {
      // The whole table reaches the horizons, so the message does not question their units, as that of `fit` would.
      const longest = longestTime(targets);
      const beyond = horizons.find((horizon) => isLater(horizon, longest));
      if (beyond === undefined) return { competing: competingIn(outcome, targets) };
      const found = `No training row is followed up to the horizon ${beyond}: their longest is ${longest}`;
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
    recalibrate: recalibrateSurvival,
  };
}

export const survivalEvaluation = {
  metrics: { concordance: 'higher', auc: 'higher', brier: 'lower' },
  comparison: survivalComparison,
  bind: survivalEvaluator,
} satisfies TaskEvaluation<SurvivalOutcome>;
