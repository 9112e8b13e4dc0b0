import { checkOptions, LIST, NUMBER } from '../core/options.js';
import { classIndex, PROBABILITY, readWeights, requireNumber, wholeFrom } from './check.js';
import {
  type Agreement,
  agreement,
  predictedShares,
  type Rates,
  ratesByClass,
  tabulate,
} from './confusion.js';
import { brierLosses, logLosses } from './losses.js';
import { type ClassProbabilities, probabilitiesOfClass, readProbabilities } from './probabilities.js';
import { prepareRanking } from './ranking.js';
import { type Prepared, reweighable, weightedMean } from './weights.js';

/** Options of `classificationMetrics`. */
export interface ClassificationOptions {
  /** The number of classes. Default 2. */
  readonly classes?: number;
  /** For two classes, the index of the positive one. The default is the last. */
  readonly positive?: number;
  /** For two classes, the probability from which a row is predicted positive. Default 0.5. */
  readonly threshold?: number;
  readonly weights?: ArrayLike<number>;
  /** The weight λ and the threshold of `weightedAccuracy`. The default is the observed share of positives. */
  readonly prevalence?: number;
}

/** One class against the rest. */
export interface ClassMetrics extends Rates {
  /** The weight of the class's rows. */
  readonly support: number;
  readonly auc: number;
}

/** Rates and areas are the positive class's for two classes, and macro averages for more. */
export interface ClassificationMetrics extends Agreement, Rates {
  readonly rows: number;
  /** Summed weights, as `[actual][predicted]`. */
  readonly confusion: number[][];
  /** The mean sensitivity of the classes that occur. */
  readonly balancedAccuracy: number;
  /** λ·sensitivity + (1 − λ)·specificity, where λ and the threshold are `prevalence`. NaN for more than two classes. */
  readonly weightedAccuracy: number;
  readonly auc: number;
  readonly averagePrecision: number;
  readonly logLoss: number;
  readonly brier: number;
  readonly byClass: ClassMetrics[];
}

const RULES = {
  classes: wholeFrom(2),
  positive: NUMBER,
  threshold: PROBABILITY,
  weights: LIST,
  prevalence: PROBABILITY,
};

/** Scores probabilities against class indices. Give flat rows × classes or, for two classes, the positive one's alone. */
export function classificationMetrics(
  actual: ArrayLike<number>,
  probabilities: ArrayLike<number>,
  options: ClassificationOptions = {},
): ClassificationMetrics {
  return prepareClassification(actual, probabilities, options)();
}

/**
 * `classificationMetrics`, with the checks, sorts and logarithms done once for many resamples.
 * If `decisions` gives a class index for each row, it is used unchecked in place of the threshold.
 */
export function prepareClassification(
  actual: ArrayLike<number>,
  probabilities: ArrayLike<number>,
  options: ClassificationOptions = {},
  decisions?: Int32Array,
): Prepared<ClassificationMetrics> {
  const { classes, positive, threshold, prevalence } = readOptions(options);
  const classified = readProbabilities(actual, probabilities, classes, positive);
  const y = classified.actual;
  const rowWeights = readWeights(options.weights, y.length);
  const risks = classes === 2 ? probabilitiesOfClass(classified, positive) : undefined;
  const predicted = decisions ?? (risks ? cutAt(threshold, risks, positive) : likeliest(classified));
  const rankings = risks
    ? [prepareRanking(y, risks, positive)]
    : Array.from({ length: classes }, (_, k) => prepareRanking(y, probabilitiesOfClass(classified, k), k));
  const logs = logLosses(classified);
  const squares = brierLosses(classified);

  return reweighable(rowWeights, (weights) => {
    const confusion = tabulate(y, predicted, weights, classes);
    const overall = agreement(confusion);
    const areas = rankings.map((ranking) => ranking(weights));
    const byClass = ratesByClass(confusion).map((rates, k) => ({ ...rates, auc: areas[risks ? 0 : k].auc }));
    const shares = predictedShares(confusion);
    const averaged = risks ? [byClass[positive]] : byClass.filter((c, k) => c.support > 0 || shares[k] > 0);

    let weightedAccuracy = NaN;
    if (risks) {
      const lambda = prevalence ?? byClass[positive].support / overall.weight;
      const rates = ratesByClass(tabulate(y, cutAt(lambda, risks, positive), weights, 2))[positive];
      weightedAccuracy = lambda * rates.sensitivity + (1 - lambda) * rates.specificity;
    }
    return {
      rows: y.length,
      ...overall,
      confusion,
      sensitivity: meanDefined(averaged, 'sensitivity'),
      specificity: meanDefined(averaged, 'specificity'),
      precision: meanDefined(averaged, 'precision'),
      f1: meanDefined(averaged, 'f1'),
      balancedAccuracy: meanDefined(byClass, 'sensitivity'),
      weightedAccuracy,
      auc: meanDefined(areas, 'auc'),
      averagePrecision: meanDefined(areas, 'averagePrecision'),
      logLoss: weightedMean(logs, weights),
      brier: weightedMean(squares, weights),
      byClass,
    };
  });
}

function readOptions(options: ClassificationOptions): {
  classes: number;
  positive: number;
  threshold: number;
  prevalence: number | undefined;
} {
  checkOptions(options, RULES, 'classificationMetrics');
  const { classes = 2, positive = classes - 1, threshold = 0.5, prevalence } = options;
  return {
    classes,
    positive: requireNumber('positive', positive, classIndex(classes)),
    threshold,
    prevalence,
  };
}

function cutAt(threshold: number, risks: Float64Array, positive: number): Int32Array {
  const predicted = new Int32Array(risks.length);
  for (let i = 0; i < risks.length; i++) predicted[i] = risks[i] >= threshold ? positive : 1 - positive;
  return predicted;
}

/** Each row's most probable class, the first on a tie. */
function likeliest({ classes, actual, probabilities }: ClassProbabilities): Int32Array {
  const predicted = new Int32Array(actual.length);
  for (let i = 0; i < predicted.length; i++) {
    for (let k = 1; k < classes; k++) {
      if (probabilities[i * classes + k] > probabilities[i * classes + predicted[i]]) predicted[i] = k;
    }
  }
  return predicted;
}

function meanDefined<K extends string>(items: readonly Record<K, number>[], key: K): number {
  const values = items.map((item): number => item[key]).filter((value) => !Number.isNaN(value));
  return values.reduce((a, b) => a + b, 0) / values.length;
}
