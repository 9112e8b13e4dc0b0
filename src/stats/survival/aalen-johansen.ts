// The Aalen-Johansen estimator: the chance of each of several competing causes by each time.

import { checkOptions } from '../../core/options.js';
import { readWeights } from '../check.js';
import { criticalValue } from '../level.js';
import { type Events, readFollowUp, type SortedFollowUp } from './check.js';
import {
  atSeenTimes,
  CURVE_RULES,
  type CurveOptions,
  type RiskTable,
  riskTable,
  seenTable,
  stepFunction,
  survivalBefore,
} from './curves.js';

/** The cumulative incidence of one cause. Its arrays have an item for each time. */
interface CauseCurve {
  /** The summed weight of this cause's events. */
  readonly events: Float64Array;
  /** The chance of having had an event of this cause. */
  readonly incidence: Float64Array;
  readonly standardError: Float64Array;
  readonly lower: Float64Array;
  readonly upper: Float64Array;
  /** The incidence at any time, counting the events at that time. After the last time it stays as it was. */
  at(time: number): number;
}

/** The result of `aalenJohansen`. Its own `events` are those of every cause. */
export interface AalenJohansen extends RiskTable {
  /** The chance of having had no event of any cause. With the incidences it adds to 1. */
  readonly survival: Float64Array;
  /** Cause 1, cause 2 and so on, up to the highest that occurs. */
  readonly causes: readonly CauseCurve[];
}

/**
 * The infinitesimal jackknife's standard errors. The derivative of the incidence F(t) by a row's weight has the form
 * a − F(t)·b, where a and b are sums over the times up to t at which the row is at risk. All rows at risk gain the
 * same terms, apart from a jump at a row's own event, so the sums of a², ab and b² are carried forward in O(n).
 */
function standardErrors(
  { order, starts, cause, entry }: SortedFollowUp,
  weights: Float64Array,
  { atRisk, events: allEvents }: RiskTable,
  before: Float64Array,
  own: { cause: number; events: Float64Array; incidence: Float64Array },
): Float64Array {
  // The a and b, before each time, of a row that has been at risk from the start.
  const [baseA, baseB] = [0, 1].map(() => new Float64Array(atRisk.length + 1));
  // Each sum is weighted by the squared weights. The first three are over all rows, the rest over those at risk.
  let [aa, ab, bb, sumA, sumB, squares] = [0, 0, 0, 0, 0, 0];
  if (!entry) for (const weight of weights) squares += weight * weight;
  return own.incidence.map((incidence, k) => {
    if (entry)
      for (let at = entry.starts[k]; at < entry.starts[k + 1]; at++) squares += weights[entry.order[at]] ** 2;
    const [n, d] = [atRisk[k], allEvents[k]];
    const jumpB = n > d ? 1 / (n - d) : 0;
    const stepB = d > 0 ? (-d / n) * jumpB : 0;
    const stepA = d > 0 ? incidence * stepB - (before[k] * own.events[k]) / n / n : 0;
    aa += stepA * (2 * sumA + stepA * squares);
    ab += stepA * sumB + stepB * (sumA + stepA * squares);
    bb += stepB * (2 * sumB + stepB * squares);
    sumA += stepA * squares;
    sumB += stepB * squares;
    baseA[k + 1] = baseA[k] + stepA;
    baseB[k + 1] = baseB[k] + stepB;
    for (let at = starts[k]; at < starts[k + 1]; at++) {
      const row = order[at];
      const square = weights[row] ** 2;
      const first = entry ? entry.firstRun[row] : 0;
      const [a, b] = [baseA[k + 1] - baseA[first], baseB[k + 1] - baseB[first]];
      sumA -= square * a;
      sumB -= square * b;
      squares -= square;
      if (!cause[row] || square === 0) continue;
      const jumpA = incidence * jumpB + (cause[row] === own.cause ? before[k] / n : 0);
      aa += square * jumpA * (2 * a + jumpA);
      ab += square * (jumpA * b + jumpB * (a + jumpA));
      bb += square * jumpB * (2 * b + jumpB);
    }
    return Math.sqrt(Math.max(0, aa - 2 * incidence * ab + incidence * incidence * bb));
  });
}

/**
 * The cumulative incidence of each cause, with a band on the log(−log) scale.
 * An `event` is 0 for a censored row, and otherwise the number of its cause: 1, 2 and so on.
 */
export function aalenJohansen(
  time: ArrayLike<number>,
  event: Events,
  options: CurveOptions = {},
): AalenJohansen {
  checkOptions(options, CURVE_RULES, 'aalenJohansen');
  const followUp = readFollowUp(time, event, { entry: options.entry, competing: true });
  const weights = readWeights(options.weights, followUp.rows);
  const table = riskTable(followUp, weights);
  const seen = seenTable(table);
  const before = survivalBefore(table);
  const z = criticalValue(options.level);

  function curveOf(cause: number): CauseCurve {
    const events = new Float64Array(table.time.length);
    for (let i = 0; i < followUp.rows; i++)
      if (followUp.cause[i] === cause) events[followUp.runOf[i]] += weights[i];
    let total = 0;
    const everyTime = events.map((d, k) => {
      if (d > 0) total = Math.min(1, total + (before[k] * d) / table.atRisk[k]);
      return total;
    });
    const errors = standardErrors(followUp, weights, table, before, { cause, events, incidence: everyTime });
    const [incidence, standardError] = [everyTime, errors].map((values) => atSeenTimes(table, values));
    const edge = (side: number): Float64Array =>
      incidence.map((p, k) => {
        if (p === 0) return 0;
        return p > 1 - 1e-12 ? NaN : p ** Math.exp((side * z * standardError[k]) / (p * Math.log(p)));
      });
    return {
      events: atSeenTimes(table, events),
      incidence,
      standardError,
      lower: edge(-1),
      upper: edge(1),
      at: stepFunction(seen.time, incidence, 0),
    };
  }

  const count = followUp.cause.reduce((most, cause) => Math.max(most, cause), 1);
  return {
    ...seen,
    survival: atSeenTimes(table, before.subarray(1)),
    causes: Array.from({ length: count }, (_, at) => curveOf(at + 1)),
  };
}
