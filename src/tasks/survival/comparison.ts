// How survival models are compared: by losses that are weighted for censoring, and against Cox's model.
import { columnOf, pickRows } from '../../linalg/matrix.js';
import { brierLosses, logLosses } from '../../stats/losses.js';
import type { ClassProbabilities } from '../../stats/probabilities.js';
import { withComplement } from '../../stats/probabilities.js';
import { prepareCensoring } from '../../stats/survival/weights.js';
import type { ComparisonRules, Observations, RowLoss, TestRows } from '../evaluation.js';
import type { SurvivalOutcome } from '../outcome.js';
import { followUpOf } from './follow-up.js';

/** For one horizon, whether each row had the event by then, and its censoring weight without its own row weight. */
interface Labels {
  readonly labels: Int32Array;
  readonly weights: Float64Array;
}

/** Every learner and loss needs the labels of the same rows, so they are estimated once. */
const estimates = new WeakMap<Observations, Labels[]>();

function estimateLabels(observations: Observations): Labels[] {
  const { outcome, weights } = observations;
  let byHorizon = estimates.get(observations);
  if (!byHorizon) {
    const { time, event, ...others } = followUpOf(observations);
    const weigh = prepareCensoring(time, event, { ...others, truncate: Infinity });
    byHorizon = (outcome as SurvivalOutcome).horizons.map(weigh).map((weighed) => ({
      labels: new Int32Array(weighed.labels),
      weights: weighed.weights.map((weight, row) => weight / weights[row]),
    }));
    estimates.set(observations, byHorizon);
  }
  return byHorizon;
}

/**
 * Random splits share one estimate of censoring, from all the rows. A split by time has its own, because later rows
 * have been followed for a shorter time.
 */
function labelsOf(tested: TestRows): Labels[] {
  const { rows, population } = tested;
  if (!population) return estimateLabels(tested);
  return estimateLabels(population).map(({ labels, weights }) => ({
    labels: rows.map((row) => labels[row]),
    weights: pickRows(weights, 1, rows),
  }));
}

/** A loss of two classes, weighted for censoring and averaged over the horizons. */
const censored =
  (loss: (classified: ClassProbabilities) => Float64Array): RowLoss =>
  (tested, { values }) => {
    const total = new Float64Array(tested.rows.length);
    labelsOf(tested).forEach(({ labels, weights }, k, { length }) => {
      const losses = loss({
        classes: 2,
        actual: labels,
        probabilities: withComplement(columnOf(values, k, length), 1),
      });
      for (let row = 0; row < total.length; row++) total[row] += (losses[row] * weights[row]) / length;
    });
    return total;
  };

export const survivalComparison: ComparisonRules = {
  options: ['bootstrap'],
  learners: ['ls-elr', 'logistic', 'cox', 'auto'],
  reference: 'cox',
  // Concordance compares pairs of rows, whose risks must come from the same model.
  pooled: false,
  losses: { brier: censored(brierLosses), log: censored(logLosses) },
};
