// How good risks at a horizon are, under censoring. G is the Kaplan-Meier curve of censoring in the rows that
// are being scored, so no figure depends on the training rows' follow-up.

import type { Rule } from '../../core/options.js';
import { checkOptions, wholeNumber } from '../../core/options.js';
import { FINITE, PROBABILITY, readValues, readWeights } from '../check.js';
import { ratesByClass, tabulate } from '../confusion.js';
import { prepareRanking } from '../ranking.js';
import { type Prepared, reweighable, weightedMean } from '../weights.js';
import { type HorizonCalibration, prepareHorizonCalibration } from './calibration.js';
import {
  checkHorizon,
  type Events,
  FOLLOW_UP_RULES,
  type FollowUpOptions,
  longestFollowUp,
  readFollowUp,
  type SortedFollowUp,
  sortIntoRuns,
} from './check.js';
import { type Concordance, concordanceOf, countPairs } from './concordance.js';
import { type RiskGroup, riskGroups } from './risk-groups.js';
import { timesUpTo } from './times.js';
import { inverseCensoring, labelsAt, outcomeFactors } from './weights.js';

/** Options of `survivalMetrics`. */
export interface SurvivalOptions extends FollowUpOptions {
  /** The weight λ and the threshold of weighted accuracy: the training rows' risk by the horizon, or else these rows'. */
  readonly prevalence?: number;
  /** How many risk groups the calibration table has at most. Default 10. */
  readonly groups?: number;
}

/** The figures that can be resampled. One that does not exist is NaN. */
export type SurvivalFigures = HorizonCalibration & {
  /** Harrell's C, over all follow-up. */
  readonly concordance: number;
  readonly unoConcordance: number;
  /** The time-dependent AUC. */
  readonly auc: number;
  readonly brier: number;
  /** The Brier score of giving every row the observed risk. */
  readonly nullBrier: number;
  /** λ·sensitivity + (1 − λ)·specificity, where a risk of λ or more predicts the event. */
  readonly weightedAccuracy: number;
  /** The weighted accuracy of predicting no event for every row, which is 1 − λ. */
  readonly nullWeightedAccuracy: number;
  /** λ: the risk at which `sensitivity` and `specificity` are measured. */
  readonly threshold: number;
  readonly sensitivity: number;
  readonly specificity: number;
  /** One minus Kaplan-Meier at the horizon, or with competing events the Aalen-Johansen estimate. */
  readonly observedRisk: number;
  readonly meanRisk: number;
  readonly observedOverExpected: number;
};

/** The result of `survivalMetrics`. */
export interface SurvivalMetrics extends SurvivalFigures {
  readonly concordanceStandardError: number;
  readonly calibration: readonly RiskGroup[];
}

const RULES = {
  ...FOLLOW_UP_RULES,
  prevalence: PROBABILITY,
  groups: wholeNumber(1, 1000),
};

interface Sample {
  readonly followUp: SortedFollowUp;
  readonly risks: Float64Array;
  readonly weights: Float64Array;
  readonly horizon: number;
  readonly labels: Int32Array;
}

function readSample(
  time: ArrayLike<number>,
  event: Events,
  risk: ArrayLike<number>,
  horizon: number,
  options: FollowUpOptions,
  allows: Rule<number>,
  mustReach = true,
): Sample {
  const followUp = readFollowUp(time, event, options);
  const risks = readValues('risk', risk, allows, followUp.rows);
  const weights = readWeights(options.weights, followUp.rows);
  checkHorizon(horizon, mustReach ? longestFollowUp(followUp, weights) : Infinity);
  return { followUp, risks, weights, horizon, labels: labelsAt(followUp, horizon) };
}

/** Row weights times censoring weights, untruncated. All 0 if follow-up does not cover the horizon. */
function weighOutcomes(
  { followUp, horizon, weights }: Sample,
  inverse = inverseCensoring(followUp, weights),
): Float64Array {
  const result = outcomeFactors(followUp, weights, horizon, inverse) ?? new Float64Array(weights.length);
  for (let i = 0; i < result.length; i++) result[i] *= weights[i];
  return result;
}

/** 1/G(t−) at each distinct time up to the horizon, and then 0. */
function unoWeights(
  { followUp, horizon, weights }: Sample,
  inverse = inverseCensoring(followUp, weights),
): Float64Array {
  const passed = timesUpTo(followUp.values, horizon);
  return inverse.map((factor, k) => (k < passed && factor < Infinity ? factor : 0));
}

const squaredErrors = ({ risks, labels }: Sample): Float64Array => risks.map((p, i) => (p - labels[i]) ** 2);

/** Uno's C of any real risks: pairs whose event is at or before the horizon, each weighted by 1/G(time−)². */
export function unoConcordance(
  time: ArrayLike<number>,
  event: Events,
  risk: ArrayLike<number>,
  horizon: number,
  options: FollowUpOptions = {},
): Concordance {
  checkOptions(options, FOLLOW_UP_RULES, 'unoConcordance');
  const sample = readSample(time, event, risk, horizon, options, FINITE);
  return concordanceOf(sample.followUp, sortIntoRuns(sample.risks), sample.weights, unoWeights(sample));
}

/** The chance that a row with the event by the horizon has a higher risk than one without. NaN unless both occur. */
export function timeDependentAuc(
  time: ArrayLike<number>,
  event: Events,
  risk: ArrayLike<number>,
  horizon: number,
  options: FollowUpOptions = {},
): number {
  checkOptions(options, FOLLOW_UP_RULES, 'timeDependentAuc');
  const sample = readSample(time, event, risk, horizon, options, FINITE);
  return prepareRanking(sample.labels, sample.risks, 1)(weighOutcomes(sample)).auc;
}

/** The mean squared error of each row's chance of the event by the horizon, under censoring weights. */
export function timeDependentBrier(
  time: ArrayLike<number>,
  event: Events,
  risk: ArrayLike<number>,
  horizon: number,
  options: FollowUpOptions = {},
): number {
  checkOptions(options, FOLLOW_UP_RULES, 'timeDependentBrier');
  const sample = readSample(time, event, risk, horizon, options, PROBABILITY);
  return weightedMean(squaredErrors(sample), weighOutcomes(sample));
}

function prepare(sample: Sample, prevalence: number | undefined, ranks = sortIntoRuns(sample.risks)) {
  const { followUp, risks, labels } = sample;
  const ranking = prepareRanking(labels, risks, 1);
  const errors = squaredErrors(sample);
  const calibration = prepareHorizonCalibration(labels, ranks);
  const called = new Int32Array(risks.length);
  return reweighable(sample.weights, (weights): SurvivalFigures => {
    const inverse = inverseCensoring(followUp, weights);
    const known = weighOutcomes({ ...sample, weights }, inverse);
    const observedRisk = weightedMean(labels, known);
    // Those who live to enter late have lower risks than the population that the observed risk describes.
    const meanRisk = weightedMean(risks, followUp.entry ? known : weights);
    const lambda = prevalence ?? observedRisk;
    for (let i = 0; i < risks.length; i++) called[i] = Number(risks[i] >= lambda);
    const { sensitivity, specificity } = ratesByClass(tabulate(labels, called, known, 2))[1];
    return {
      concordance: countPairs(followUp, ranks, weights).c,
      unoConcordance: countPairs(followUp, ranks, weights, unoWeights(sample, inverse)).c,
      auc: ranking(known).auc,
      brier: weightedMean(errors, known),
      nullBrier: observedRisk * (1 - observedRisk),
      weightedAccuracy: lambda * sensitivity + (1 - lambda) * specificity,
      nullWeightedAccuracy: 1 - lambda,
      threshold: lambda,
      sensitivity,
      specificity,
      observedRisk,
      meanRisk,
      observedOverExpected: meanRisk > 0 ? observedRisk / meanRisk : NaN,
      ...calibration(known),
    };
  });
}

/**
 * The figures of `survivalMetrics`, checked and sorted once for many resamples. G is estimated again in each.
 * A fold or a resample may end before the horizon: that is no error here, and the figures that need it are NaN.
 */
export function prepareSurvival(
  time: ArrayLike<number>,
  event: Events,
  risk: ArrayLike<number>,
  horizon: number,
  options: SurvivalOptions = {},
): Prepared<SurvivalFigures> {
  checkOptions(options, RULES, 'survivalMetrics');
  return prepare(readSample(time, event, risk, horizon, options, PROBABILITY, false), options.prevalence);
}

/** Discrimination, accuracy and calibration of each row's chance of the event at or before the horizon. */
export function survivalMetrics(
  time: ArrayLike<number>,
  event: Events,
  risk: ArrayLike<number>,
  horizon: number,
  options: SurvivalOptions = {},
): SurvivalMetrics {
  checkOptions(options, RULES, 'survivalMetrics');
  const sample = readSample(time, event, risk, horizon, options, PROBABILITY);
  const { followUp, weights } = sample;
  const ranks = sortIntoRuns(sample.risks);
  return {
    ...prepare(sample, options.prevalence, ranks)(),
    concordanceStandardError: concordanceOf(followUp, ranks, weights).standardError,
    calibration: riskGroups(followUp, ranks, weights, horizon, options.groups ?? 10),
  };
}
