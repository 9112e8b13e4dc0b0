// Inverse probability of censoring weights, which turn censored follow-up into a weighted binary outcome.
// G(t−) is the chance of being uncensored just before t. At a tie, events come before censorings.

import { ElrError, type Warning } from '../../core/errors.js';
import { checkOptions, LIST, oneOf, rule } from '../../core/options.js';
import type { Matrix } from '../../engine/dense.js';
import { type MatrixLike, sum, toMatrix } from '../../linalg/matrix.js';
import { readWeights } from '../check.js';
import { checkHorizon, type Events, longestFollowUp, readFollowUp, type SortedFollowUp } from './check.js';
import { cox } from './cox.js';
import { countUpTo, riskTable } from './curves.js';

/** Options of `censoringWeights`. */
export interface CensoringOptions {
  /** Covariates on which censoring may depend, through a Cox model. Without them it is the same for all rows. */
  readonly x?: MatrixLike;
  /**
   * `'ipcw'`, the default, gives rows censored before the horizon weight 0 and the rest 1/G(min(time, horizon)−).
   * `'paper'` keeps those rows as survivors with weight 1/G(time−) and gives the rest 1, which understates risk.
   */
  readonly weighting?: 'ipcw' | 'paper';
  /** Row weights. They count in estimating G, and multiply the result. */
  readonly weights?: ArrayLike<number>;
  /** The most that 1/G may be. Default 20; `Infinity` for no limit. */
  readonly truncate?: number;
}

/** A binary label and a weight for each row. */
export interface CensoringWeights {
  readonly weights: Float64Array;
  /** 1 for an event at or before the horizon, otherwise 0. */
  readonly labels: Int32Array;
  /** Kish's (Σw)² / Σw². */
  readonly effectiveSampleSize: number;
  readonly warnings: readonly Warning[];
}

export const DEFAULT_TRUNCATE = 20;

const RULES = {
  x: rule('a matrix', (x) => typeof x === 'object' && x !== null),
  weighting: oneOf('ipcw', 'paper'),
  weights: LIST,
  truncate: rule('a number, 1 or more', (limit) => typeof limit === 'number' && limit >= 1),
};

/** 1/G for a row, just before the time of run k. One past the last run stands for any later time. */
type Inverse = (row: number, k: number) => number;

const productLimit = (hazard: number): number => 1 / (1 - hazard);

/** 1/G just before each distinct time, and after the last. `growth` gives the factor by which a hazard multiplies it. */
export function inverseCensoring(
  followUp: SortedFollowUp,
  weights: Float64Array,
  growth = productLimit,
): Float64Array {
  const { atRisk, censored } = riskTable(followUp, weights);
  const inverse = new Float64Array(atRisk.length + 1).fill(1);
  for (let k = 0; k < atRisk.length; k++) {
    const exposed = censored[k] + (k + 1 < atRisk.length ? atRisk[k + 1] : 0);
    inverse[k + 1] = censored[k] > 0 ? inverse[k] * growth(censored[k] / exposed) : inverse[k];
  }
  return inverse;
}

/** The first run at or after the horizon. A row censored in an earlier one has an unknown outcome. */
export function horizonRun({ values }: SortedFollowUp, horizon: number): number {
  const passed = countUpTo(values, horizon);
  return values[passed - 1] === horizon ? passed - 1 : passed;
}

export const labelsAt = ({ time, event }: SortedFollowUp, horizon: number): Int32Array =>
  new Int32Array(event).map((happened, i) => (time[i] <= horizon ? happened : 0));

/** G(t | x) = exp(−H(t)·exp(xβ)), with Breslow's H: the Nelson-Aalen estimator, given the covariates. */
function conditional(
  x: Matrix,
  followUp: SortedFollowUp,
  weights: Float64Array,
  warnings: Warning[],
): Inverse {
  const { runOf, event } = followUp;
  // The model needs only the order of the times. In this one, events leave before the censorings that tie with them.
  const order = runOf.map((k, i) => 2 * k + 1 - event[i]);
  const censored = event.map((happened) => 1 - happened);
  const { coefficients, baseline, ...fit } = cox(x, order, censored, { ties: 'breslow', weights });
  // Columns without an estimate do no harm here, where only the fitted G is used.
  if (fit.warnings.some(({ code }) => code === 'not-converged')) {
    const message = 'The Cox model of censoring did not converge, so the weights are approximate.';
    warnings.push({ code: 'not-converged', message });
  }
  return (row, k) => {
    let score = baseline.logCumulativeHazard[countUpTo(baseline.time, 2 * k) - 1] ?? -Infinity;
    for (let j = 0; j < x.cols; j++)
      score += coefficients[j] * (x.data[row * x.cols + j] - baseline.means[j]);
    return Math.exp(Math.exp(score));
  };
}

/** `censoringWeights` for any number of horizons, which share one model of censoring. */
export function prepareCensoring(
  time: ArrayLike<number>,
  event: Events,
  options: CensoringOptions = {},
): (horizon: number) => CensoringWeights {
  checkOptions(options, RULES, 'censoringWeights');
  const { weighting = 'ipcw', truncate = DEFAULT_TRUNCATE } = options;
  const followUp = readFollowUp(time, event);
  const given = readWeights(options.weights, followUp.rows);
  const x = options.x && toMatrix(options.x, 'x');
  if (x && x.rows !== followUp.rows) {
    throw new ElrError('BAD_DATA', `x has ${x.rows} rows, but time has ${followUp.rows}.`);
  }
  const modelWarnings: Warning[] = [];
  let model: Inverse | undefined;
  function estimate(): Inverse {
    if (x) return conditional(x, followUp, given, modelWarnings);
    const inverse = inverseCensoring(followUp, given, weighting === 'paper' ? Math.exp : productLimit);
    return (_, k) => inverse[k];
  }

  return (horizon) => {
    const last = horizonRun(followUp, checkHorizon(horizon, longestFollowUp(followUp, given)));
    const labels = labelsAt(followUp, horizon);
    const isLost = (i: number): boolean => !followUp.event[i] && followUp.runOf[i] < last;
    const lost = given.filter((weight, i) => weight > 0 && isLost(i)).length;
    if (lost === 0) return describe(given.slice(), labels, []);
    model ??= estimate();
    const inverse = model;
    let [truncated, largest] = [0, 0];
    const weights = given.map((weight, i) => {
      if (weight === 0 || (weighting === 'ipcw' && isLost(i))) return 0;
      if (weighting === 'paper' && !isLost(i)) return weight;
      const factor = inverse(i, Math.min(followUp.runOf[i], last));
      if (factor > truncate) truncated++;
      largest = Math.max(largest, factor);
      return weight * Math.min(factor, truncate);
    });

    const warnings = [...modelWarnings];
    if (truncated > 0) {
      const message =
        `Few rows were followed as far as ${horizon}: the censoring weights of ${truncated} reached up to ` +
        `${Number(largest.toPrecision(3))} and were cut to ${truncate}, which biases the risks. An earlier horizon is safer.`;
      warnings.push({ code: 'truncated-weights', value: truncated, message });
    }
    if (weighting === 'paper') {
      const message = `The paper's weights count the rows censored before ${horizon} (${lost}) as survivors, so risks are too low.`;
      warnings.push({ code: 'censored-as-survivors', value: lost, message });
    }
    return describe(weights, labels, warnings);
  };
}

function describe(weights: Float64Array, labels: Int32Array, warnings: Warning[]): CensoringWeights {
  const total = sum(weights);
  const squares = sum(weights.map((weight) => (weight / total) ** 2));
  return { weights, labels, effectiveSampleSize: 1 / squares, warnings };
}

/** Labels and weights with which any weighted classifier learns the risk of the event by the horizon. */
export function censoringWeights(
  time: ArrayLike<number>,
  event: Events,
  horizon: number,
  options: CensoringOptions = {},
): CensoringWeights {
  return prepareCensoring(time, event, options)(horizon);
}
