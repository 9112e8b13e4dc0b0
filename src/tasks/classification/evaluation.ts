// How classifiers are evaluated, split and recalibrated.

import { ElrError, quote } from '../../core/errors.js';
import { levelFinder } from '../../data/values.js';
import { sum } from '../../linalg/matrix.js';
import { withComplement } from '../../stats/probabilities.js';
import { prepareRanking } from '../../stats/ranking.js';
import { reweighable } from '../../stats/weights.js';
import type { Evaluator, FittedModel, Predictions, TaskEvaluation, Warn } from '../evaluation.js';
import { guessScoreKind } from '../evaluation.js';
import type { ClassOutcome } from '../outcome.js';
import { classComparison, weightByClass } from './comparison.js';
import { basicClassFigures, classFigures } from './figures.js';
import { recalibrateClasses } from './recalibrate.js';
import { decide, probabilitiesOf } from './scoring.js';

/** The predictions of a fold's model for all of `classes`. A class that the model never saw has probability 0. */
function foldPredictions(
  { classes }: ClassOutcome,
  model: FittedModel,
  scores: Float64Array,
  warn: Warn,
): Predictions {
  const own = model.outcome as ClassOutcome;
  const places = own.classes.map(levelFinder(classes));
  const probabilities = probabilitiesOf(model.link, own.positive, scores);
  const decisions = new Int32Array(probabilities.length / places.length);
  const values = new Float64Array(decisions.length * classes.length);
  for (let row = 0; row < decisions.length; row++) {
    for (const [k, place] of places.entries())
      values[row * classes.length + place] += probabilities[row * places.length + k];
    decisions[row] = places[decide(own, model.threshold, probabilities, row * places.length)];
  }
  const unseen = classes.find((_, k) => !places.includes(k));
  if (unseen !== undefined) {
    const message = `No training row has the class ${quote(unseen)}, so its probability is 0.`;
    warn({ code: 'unseen-class', value: String(unseen), message });
  }
  return { values, decisions };
}

function classEvaluator(outcome: ClassOutcome): Evaluator {
  const { target, classes, positive } = outcome;
  const isBinary = classes.length === 2;
  const positiveLabel = isBinary ? classes[positive] : undefined;
  const described = { target, classes, positive: positiveLabel };
  return {
    fields: {
      evaluate: { classes, ...(isBinary && { positive: positiveLabel }) },
      crossValidate: described,
      compare: described,
    },
    parts: 1,
    arrange: ([figures]) => figures,
    figures: classFigures,
    basicFigures: basicClassFigures,
    predictions: ({ link, threshold, summary: { classRows, prevalence } }, scores) => ({
      values: probabilitiesOf(link, positive, scores),
      threshold,
      prevalence: prevalence ?? (classRows && classRows[positive] / sum(classRows)),
    }),

    readScoreColumn(scores, kind = guessScoreKind(scores)) {
      if (!isBinary)
        throw new ElrError(
          'BAD_OPTION',
          `A score column needs two classes, but ${quote(target)} has ${classes.length}.`,
        );
      return { kind, values: kind === 'ranking' ? scores : withComplement(scores, positive) };
    },
    ranking: {
      figures: ({ targets, weights }, { values }) =>
        reweighable(weights, prepareRanking(new Int32Array(targets), values, positive)),
      higherMeans: 'the positive class',
      resultKind: 'ranking',
    },

    strata: (targets) => new Int32Array(targets),
    outcomeOptions: { target, positive: positiveLabel },
    trainingOptions(targets, { classWeights }) {
      if (typeof classWeights !== 'object') return {};
      // A fit refuses a weight for a class that its rows lack.
      const [present, find] = [new Set(targets), levelFinder(classes)];
      return {
        classWeights: Object.fromEntries(
          Object.entries(classWeights).filter(([label]) => present.has(find(label))),
        ),
      };
    },
    trainingPrevalence(training, { classWeights = {} }) {
      if (!isBinary) return undefined;
      if (classWeights === 'balanced') return 0.5;
      const [totals, find] = [weightByClass(training), levelFinder(classes)];
      for (const [label, factor] of Object.entries(classWeights)) totals[find(label)] *= factor;
      return totals[positive] / sum(totals);
    },
    foldPredictions: (model, scores, warn) => foldPredictions(outcome, model, scores, warn),
    predictionFields: (probabilities, decisions) => ({
      labels: Array.from(decisions, (k) => classes[k] ?? null),
      probabilities,
    }),

    importance: { metric: 'logLoss', whyMissing: 'The target is the same in every row' },
    recalibrate: (model, rows, options) => recalibrateClasses(model, outcome, rows, options),
  };
}

export const classEvaluation = {
  metrics: { logLoss: 'lower', auc: 'higher', brier: 'lower', accuracy: 'higher' },
  comparison: classComparison,
  bind: classEvaluator,
} satisfies TaskEvaluation<ClassOutcome>;
