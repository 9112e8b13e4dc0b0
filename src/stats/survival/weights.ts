// Inverse probability of censoring weights, which turn censored follow-up into a weighted binary outcome.
// G(t−) is the chance of being uncensored just before t. At a tie, events come before censorings.
// With late entry, G(t−) is the chance of being under observation at t: having entered, and being uncensored.

import { ElrError, type Warning } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { checkOptions, oneOf, rule } from '../../core/options.js';
import type { Matrix } from '../../engine/dense.js';
import { type MatrixLike, sum, toMatrix } from '../../linalg/matrix.js';
import { readWeights } from '../check.js';
import {
  checkHorizon,
  type Events,
  FOLLOW_UP_RULES,
  type FollowUpOptions,
  longestFollowUp,
  readFollowUp,
  type SortedFollowUp,
} from './check.js';
import { cox } from './cox.js';
import { riskTable, survivalBefore } from './curves.js';
import { countUpTo, timesBefore, timesUpTo, toleranceAt } from './times.js';

/** Options of `censoringWeights`. */
export interface CensoringOptions extends FollowUpOptions {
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
  ...FOLLOW_UP_RULES,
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
  const table = riskTable(followUp, weights);
  const { atRisk, censored } = table;
  if (followUp.entry) {
    // Of all who are free of events, the share under observation is the number at risk over total × survival.
    const total = sum(weights);
    return survivalBefore(table).map((share, k) => (share === 0 ? 0 : (total * share) / (atRisk[k] ?? 0)));
  }
  const inverse = new Float64Array(atRisk.length + 1).fill(1);
  for (let k = 0; k < atRisk.length; k++) {
    const exposed = censored[k] + (k + 1 < atRisk.length ? atRisk[k + 1] : 0);
    inverse[k + 1] = censored[k] > 0 ? inverse[k] * growth(censored[k] / exposed) : inverse[k];
  }
  return inverse;
}

/** The first run at or after the horizon. A row censored in an earlier one has an unknown outcome. */
export const horizonRun = ({ values }: SortedFollowUp, horizon: number): number =>
  timesBefore(values, horizon);

export function labelsAt({ values, runOf, event }: SortedFollowUp, horizon: number): Int32Array {
  const passed = timesUpTo(values, horizon);
  return runOf.map((run, i) => (run < passed ? event[i] : 0));
}

/**
 * For each row, 1/G at the time when its outcome at the horizon became known, and 0 if it never did.
 * Undefined if some are free of events at the horizon, but nobody is under observation then.
 */
export function outcomeFactors(
  followUp: SortedFollowUp,
  weights: Float64Array,
  horizon: number,
  inverse = inverseCensoring(followUp, weights),
): Float64Array | undefined {
  const { rows, values, runOf, cause, entry } = followUp;
  const last = horizonRun(followUp, horizon);
  const entersBy = horizon - toleranceAt(values, horizon);
  const factors = new Float64Array(rows);
  let [atHorizon, before] = [inverse[last], 0];
  if (entry) {
    // Rows may enter between the horizon and the next time, so those at risk at the horizon are counted here.
    let atRisk = 0;
    for (let i = 0; i < rows; i++) {
      if (runOf[i] >= last) atRisk += entry.time[i] < entersBy ? weights[i] : 0;
      else if (cause[i] && weights[i] > 0) before += weights[i] * inverse[runOf[i]];
    }
    if (atHorizon > 0) atHorizon = atRisk > 0 ? Math.max(0, sum(weights) - before) / atRisk : Infinity;
  }
  if (atHorizon === Infinity) return undefined;
  for (let i = 0; i < rows; i++) {
    if (weights[i] === 0) continue;
    if (runOf[i] < last) factors[i] = cause[i] ? inverse[runOf[i]] : 0;
    else if (!entry || entry.time[i] < entersBy) factors[i] = atHorizon;
  }
  return factors;
}

/** G(t | x) = exp(−H(t)·exp(xβ)), with Breslow's H: the Nelson-Aalen estimator, given the covariates. */
function conditional(
  x: Matrix,
  followUp: SortedFollowUp,
  weights: Float64Array,
  warnings: Warning[],
): Inverse {
  const { runOf } = followUp;
  const censored = followUp.cause.map((cause) => Number(cause === 0));
  // The model needs only the order of the times. In this one, events leave before the censorings that tie with them.
  const order = runOf.map((k, i) => 2 * k + censored[i]);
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
  const followUp = readFollowUp(time, event, options);
  const given = readWeights(options.weights, followUp.rows);
  const x = options.x && toMatrix(options.x, 'x');
  if (x && x.rows !== followUp.rows) {
    throw new ElrError('BAD_DATA', `x has ${x.rows} rows, but time has ${followUp.rows}.`);
  }
  if (followUp.entry && (x || weighting === 'paper')) {
    const other = x ? 'a model of censoring that depends on the inputs' : "the paper's weights";
    throw new ElrError('BAD_OPTION', `${optionName('entry')} cannot be used with ${other}.`);
  }
  const modelWarnings: Warning[] = [];
  let model: Inverse | undefined;
  function estimate(): Inverse {
    if (x) return conditional(x, followUp, given, modelWarnings);
    const inverse = inverseCensoring(followUp, given, weighting === 'paper' ? Math.exp : productLimit);
    return (_, k) => inverse[k];
  }

  function withEntry(horizon: number): Inverse {
    const factors = outcomeFactors(followUp, given, horizon);
    if (factors) return (row) => factors[row];
    throw new ElrError('BAD_OPTION', `No row is under observation at the horizon, ${horizon}.`);
  }

  return (horizon) => {
    const last = horizonRun(followUp, checkHorizon(horizon, longestFollowUp(followUp, given)));
    const labels = labelsAt(followUp, horizon);
    const isLost = (i: number): boolean => !followUp.cause[i] && followUp.runOf[i] < last;
    const lost = given.filter((weight, i) => weight > 0 && isLost(i)).length;
    if (lost === 0 && !followUp.entry) return describe(given.slice(), labels, []);
    model = followUp.entry ? withEntry(horizon) : (model ?? estimate());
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
      const [cause, remedy] = followUp.entry
        ? [`Few rows were under observation at some times up to ${horizon}`, '']
        : [`Few rows were followed as far as ${horizon}`, ' An earlier horizon is safer.'];
      const message =
        `${cause}: the censoring weights of ${truncated} row${truncated > 1 ? 's' : ''} reached up to ` +
        `${Number(largest.toPrecision(3))} and were cut to ${truncate}, which biases the risks.${remedy}`;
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
