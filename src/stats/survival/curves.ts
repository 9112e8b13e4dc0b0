// The Kaplan-Meier and Nelson-Aalen estimators.

import { checkOptions, numberThat } from '../../core/options.js';
import { readWeights, requireNumber } from '../check.js';
import { criticalValue, LEVEL } from '../level.js';
import { ENTRY_RULES, type EntryOptions, type Events, readFollowUp, type SortedFollowUp } from './check.js';
import { timesUpTo } from './times.js';

/** Options of `kaplanMeier`, `nelsonAalen` and `aalenJohansen`. */
export interface CurveOptions extends EntryOptions {
  /** The band's coverage at each time. Default 0.95. */
  readonly level?: number;
}

export { countUpTo } from './times.js';

/** Summed weights at each distinct time, in rising order. */
export interface RiskTable {
  readonly time: Float64Array;
  /** Under observation just before the time. */
  readonly atRisk: Float64Array;
  readonly events: Float64Array;
  readonly censored: Float64Array;
}

/** A step function, with a pointwise confidence band. */
export interface Curve extends RiskTable {
  readonly standardError: Float64Array;
  readonly lower: Float64Array;
  readonly upper: Float64Array;
  /** The estimate at any time, counting the events at that time. After the last time it stays as it was. */
  at(time: number): number;
}

/** The chance of having had no event. Where that is 0, its standard error and band are NaN. */
export interface KaplanMeier extends Curve {
  readonly survival: Float64Array;
  /** When the curve falls to a half, or NaN if it never does. */
  readonly median: number;
}

/** The cumulative hazard of the event. */
export interface NelsonAalen extends Curve {
  readonly cumulativeHazard: Float64Array;
}

const ANY_TIME = numberThat('a number', (time) => !Number.isNaN(time));

export const CURVE_RULES = { ...ENTRY_RULES, level: LEVEL };

/** It has an item for each of the follow-up's runs, even one whose rows have no weight. Events are of any cause. */
export function riskTable(followUp: SortedFollowUp, weights: Float64Array): RiskTable {
  const { values: time, runOf, cause, entry } = followUp;
  const [atRisk, events, censored] = [0, 1, 2].map(() => new Float64Array(time.length));
  for (let i = 0; i < runOf.length; i++) (cause[i] ? events : censored)[runOf[i]] += weights[i];
  for (let k = time.length - 1, later = 0, rows = 0; k >= 0; k--) {
    later = later + censored[k] + events[k];
    atRisk[k] = later;
    if (!entry) continue;
    const { order, starts } = followUp;
    for (let at = starts[k]; at < starts[k + 1]; at++) if (weights[order[at]] > 0) rows++;
    for (let at = entry.starts[k]; at < entry.starts[k + 1]; at++) {
      later -= weights[entry.order[at]];
      if (weights[entry.order[at]] > 0) rows--;
    }
    // Subtraction leaves rounding errors, which must not pass for a row at risk.
    if (rows === 0 || later < 0) later = 0;
  }
  return { time, atRisk, events, censored };
}

/** Keeps the items of an array at the times when some row that has weight ends its follow-up. */
export const atSeenTimes = ({ events, censored }: RiskTable, values: Float64Array): Float64Array =>
  values.filter((_, k) => events[k] + censored[k] > 0);

export const seenTable = (table: RiskTable): RiskTable => ({
  time: atSeenTimes(table, table.time),
  atRisk: atSeenTimes(table, table.atRisk),
  events: atSeenTimes(table, table.events),
  censored: atSeenTimes(table, table.censored),
});

/** The Kaplan-Meier estimate just before each of the table's times, and after the last. */
export function survivalBefore({ atRisk, events }: RiskTable): Float64Array {
  const survival = new Float64Array(events.length + 1).fill(1);
  for (let k = 0; k < events.length; k++) {
    survival[k + 1] = events[k] > 0 ? survival[k] * (1 - events[k] / atRisk[k]) : survival[k];
  }
  return survival;
}

function readTable(time: ArrayLike<number>, event: Events, options: CurveOptions, owner: string): RiskTable {
  checkOptions(options, CURVE_RULES, owner);
  const followUp = readFollowUp(time, event, options);
  return seenTable(riskTable(followUp, readWeights(options.weights, followUp.rows)));
}

function runningSum({ events, atRisk }: RiskTable, term: (d: number, n: number) => number): Float64Array {
  let sum = 0;
  return events.map((d, k) => {
    sum += term(d, atRisk[k]);
    return sum;
  });
}

export const stepFunction =
  (times: Float64Array, values: Float64Array, initial: number) =>
  (time: number): number =>
    values[timesUpTo(times, requireNumber('time', time, ANY_TIME)) - 1] ?? initial;

/** Where the curve rests at exactly a half before it falls again, the median is the middle of that stretch. */
function medianOf(time: Float64Array, survival: Float64Array): number {
  const reached = survival.findIndex((share) => share <= 0.5 + 1e-9);
  if (reached < 0) return NaN;
  const passed = survival.findIndex((share) => share < 0.5 - 1e-9);
  return passed < 0 ? time[reached] : (time[reached] + time[passed]) / 2;
}

/** The Kaplan-Meier curve, with Greenwood's standard errors and a band on the log(−log) scale. */
export function kaplanMeier(time: ArrayLike<number>, event: Events, options: CurveOptions = {}): KaplanMeier {
  const table = readTable(time, event, options, 'kaplanMeier');
  const z = criticalValue(options.level);
  const survival = survivalBefore(table).slice(1);
  const logErrors = runningSum(table, (d, n) => d / n / (n - d)).map(Math.sqrt);
  const edge = (side: number): Float64Array =>
    survival.map((s, k) => (s === 1 ? 1 : s ** Math.exp((side * z * logErrors[k]) / Math.log(s))));
  return {
    ...table,
    survival,
    standardError: survival.map((s, k) => s * logErrors[k]),
    lower: edge(-1),
    upper: edge(1),
    median: medianOf(table.time, survival),
    at: stepFunction(table.time, survival, 1),
  };
}

/** The Nelson-Aalen cumulative hazard, with Aalen's standard errors and a band on the log scale. */
export function nelsonAalen(time: ArrayLike<number>, event: Events, options: CurveOptions = {}): NelsonAalen {
  const table = readTable(time, event, options, 'nelsonAalen');
  const z = criticalValue(options.level);
  const cumulativeHazard = runningSum(table, (d, n) => d / n);
  const standardError = runningSum(table, (d, n) => d / n / n).map(Math.sqrt);
  const edge = (side: number): Float64Array =>
    cumulativeHazard.map((h, k) => (h === 0 ? 0 : h * Math.exp((side * z * standardError[k]) / h)));
  return {
    ...table,
    cumulativeHazard,
    standardError,
    lower: edge(-1),
    upper: edge(1),
    at: stepFunction(table.time, cumulativeHazard, 0),
  };
}
