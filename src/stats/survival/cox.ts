// Cox's proportional hazards model: the public function and its result.

import { ElrError, quote, type Warning } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { checkOptions, either, NAMES, oneOf, POSITIVE } from '../../core/options.js';
import { choleskySubstitute, zeros } from '../../engine/dense.js';
import { type MatrixLike, toMatrix, toVector } from '../../linalg/matrix.js';
import { readWeights } from '../check.js';
import { criticalValue, LEVEL } from '../level.js';
import {
  checkHorizon,
  ENTRY_RULES,
  type EntryOptions,
  type Events,
  longestFollowUp,
  readFollowUp,
} from './check.js';
import { coxDesign } from './cox-design.js';
import { logBaseline } from './cox-likelihood.js';
import { type CoxSolution, solveCox } from './cox-solve.js';
import { timesUpTo } from './times.js';

/** Options of `cox`. */
export interface CoxOptions extends EntryOptions {
  /** How events at one time are treated. Default `'efron'`. */
  readonly ties?: 'efron' | 'breslow';
  /** Each multiplies its row's part of the log-likelihood. */
  readonly weights?: ArrayLike<number>;
  /** Takes ridge/2 · Σ (coefficient · its column's standard deviation)² from the log-likelihood. Default 0. */
  readonly ridge?: number;
  /** The columns' names, for warnings. Default `x0`, `x1` and so on. */
  readonly names?: readonly string[];
  /** The intervals' coverage. Default 0.95. */
  readonly level?: number;
}

/** The cumulative hazard of a row whose values are `means`. */
export interface CoxBaseline {
  /** The times with an event, rising. */
  readonly time: readonly number[];
  readonly cumulativeHazard: readonly number[];
  /** Risks are computed from this, because under separation the hazard itself can overflow a double. */
  readonly logCumulativeHazard: readonly number[];
  readonly means: readonly number[];
  /** No risk can be given for a later time than this. */
  readonly longestFollowUp: number;
}

/** A fitted Cox model. Its arrays have an entry for each column of x. */
export interface CoxFit {
  readonly names: readonly string[];
  /** Log hazard ratios for one unit of each column. A constant or collinear column has 0. */
  readonly coefficients: readonly number[];
  /** From the information matrix. NaN for a column that has a note. */
  readonly standardErrors: readonly number[];
  readonly hazardRatios: readonly number[];
  /** Wald intervals of the hazard ratios. */
  readonly intervals: readonly (readonly [low: number, high: number])[];
  /** Why a column has no estimate, if it has none. */
  readonly notes: readonly ('constant' | 'collinear' | 'separating' | undefined)[];
  /** The log partial likelihood without the penalty: at the estimate, and with every coefficient 0. */
  readonly logLikelihood: number;
  readonly nullLogLikelihood: number;
  readonly iterations: number;
  /** False under separation too, where there is no maximum to reach. */
  readonly converged: boolean;
  readonly baseline: CoxBaseline;
  readonly warnings: readonly Warning[];
  /** The chance of the event at or before the horizon. */
  risk(row: ArrayLike<number>, horizon: number): number;
}

const RULES = {
  ties: oneOf('efron', 'breslow'),
  ...ENTRY_RULES,
  ridge: either(oneOf(0), POSITIVE),
  names: NAMES,
  level: LEVEL,
};

/** The parts of a fit that predictions need. */
export type SavedCox = Pick<CoxFit, 'coefficients' | 'baseline'>;

/** A row's log hazard ratio against the row whose values are the baseline's `means`. */
function coxScore({ coefficients, baseline }: SavedCox, row: ArrayLike<number>): number {
  const values = toVector(row, 'row');
  if (values.length !== coefficients.length) {
    const counts = `${values.length} values, but the model has ${coefficients.length} columns`;
    throw new ElrError('BAD_DATA', `row has ${counts}.`);
  }
  return values.reduce((sum, value, j) => sum + coefficients[j] * (value - baseline.means[j]), 0);
}

/** A row's chance of the event at or before the horizon. */
export function coxRisk(fit: SavedCox, row: ArrayLike<number>, horizon: number): number {
  const { baseline } = fit;
  const score = coxScore(fit, row);
  const passed = timesUpTo(baseline.time, checkHorizon(horizon, baseline.longestFollowUp));
  return passed === 0 ? 0 : -Math.expm1(-Math.exp(baseline.logCumulativeHazard[passed - 1] + score));
}

/** A row's cumulative hazard at each of `baseline.time`. By default the row's values are all 0. */
export function baselineHazard(
  fit: SavedCox,
  row: ArrayLike<number> = fit.coefficients.map(() => 0),
): number[] {
  const score = coxScore(fit, row);
  return fit.baseline.logCumulativeHazard.map((value) => Math.min(Math.exp(value + score), Number.MAX_VALUE));
}

function warningsOf(solution: CoxSolution, names: readonly string[]): Warning[] {
  const listed = (columns: readonly number[]): string =>
    columns
      .slice(0, 5)
      .map((j) => quote(names[j]))
      .join(', ') + (columns.length > 5 ? ` and ${columns.length - 5} more` : '');
  const warnings: Warning[] = [];
  for (const j of solution.constant) {
    const message = `${listed([j])} is constant among the rows at risk, so its coefficient was held at 0.`;
    warnings.push({ code: 'constant-column', column: names[j], message });
  }
  for (const [j, others] of solution.collinear) {
    const message = `${listed([j])} is collinear: it follows from ${listed(others)}, so its coefficient was held at 0.`;
    warnings.push({ code: 'collinear', column: names[j], message });
  }
  const { separating, converged, iterations } = solution;
  if (separating.length > 0) {
    const message =
      `Separation: ${listed(separating)} ${separating.length > 1 ? 'together separate' : 'separates'} earlier ` +
      `events from later ones without fail, so there is no finite hazard ratio. A penalty gives one: set ${optionName('ridge')} above 0.`;
    warnings.push({ code: 'separation', column: names[separating[0]], message });
  } else if (!converged) {
    const message = `The Cox model had not converged after ${iterations} steps. Setting ${optionName('ridge')} above 0 may help.`;
    warnings.push({ code: 'not-converged', message });
  }
  return warnings;
}

/** The diagonal of the inverse information, with 0 for the columns that were not estimated. */
function variancesOf({ beta, free, factor }: CoxSolution): Float64Array {
  const identity = zeros(free.length, free.length);
  for (let at = 0; at < free.length; at++) identity.data[at * (free.length + 1)] = 1;
  const { data } = choleskySubstitute(factor, identity);
  const variances = new Float64Array(beta.length);
  for (const [at, j] of free.entries()) variances[j] = data[at * (free.length + 1)];
  return variances;
}

/** Fits Cox's proportional hazards model to the rows of x, which needs no column of ones. */
export function cox(x: MatrixLike, time: ArrayLike<number>, event: Events, options: CoxOptions = {}): CoxFit {
  checkOptions(options, RULES, 'cox');
  const followUp = readFollowUp(time, event, options);
  const weights = readWeights(options.weights, followUp.rows);
  const matrix = toMatrix(x, 'x');
  const names = options.names?.slice() ?? Array.from({ length: matrix.cols }, (_, j) => `x${j}`);
  if (names.length !== matrix.cols) {
    throw new ElrError('BAD_OPTION', `There are ${names.length} names for the ${matrix.cols} columns of x.`);
  }
  const design = coxDesign(matrix, followUp, weights);
  const solution = solveCox(design, options.ties !== 'breslow', options.ridge ?? 0);
  const { beta, point, constant, collinear, separating } = solution;

  const notes = names.map((_, j) => {
    if (constant.includes(j)) return 'constant';
    if (collinear.has(j)) return 'collinear';
    return separating.includes(j) ? 'separating' : undefined;
  });
  const coefficients = Array.from(beta, (value, j) => (value === 0 ? 0 : value / design.deviations[j]));
  const standardErrors = Array.from(variancesOf(solution), (variance, j) =>
    notes[j] ? NaN : Math.sqrt(variance) / design.deviations[j],
  );
  const z = criticalValue(options.level);
  const logHazards = logBaseline(point);
  const baseline = {
    time: Array.from(design.times).reverse(),
    // JSON has no infinity.
    cumulativeHazard: logHazards.map((value) => Math.min(Math.exp(value), Number.MAX_VALUE)),
    logCumulativeHazard: logHazards,
    means: Array.from(design.means),
    longestFollowUp: longestFollowUp(followUp, weights),
  };
  return {
    names,
    coefficients,
    standardErrors,
    hazardRatios: coefficients.map(Math.exp),
    intervals: standardErrors.map((error, j) => [
      Math.exp(coefficients[j] - z * error),
      Math.exp(coefficients[j] + z * error),
    ]),
    notes,
    logLikelihood: point.logLikelihood,
    nullLogLikelihood: solution.nullLogLikelihood,
    iterations: solution.iterations,
    converged: solution.converged && separating.length === 0,
    baseline,
    warnings: warningsOf(solution, names),
    risk: (row, horizon) => coxRisk({ coefficients, baseline }, row, horizon),
  };
}
