// Calibration under censoring: the predicted risk beside the observed risk, in groups of similar risk.
import { sum } from '../../linalg/matrix.js';
import { weightedMean } from '../weights.js';
import { aalenJohansen } from './aalen-johansen.js';
import type { Runs, SortedFollowUp } from './check.js';
import { kaplanMeier } from './curves.js';
import { isLater, timesUpTo } from './times.js';

/** Rows with similar predicted risks. */
export interface RiskGroup {
  readonly rows: number;
  /** Events at or before the horizon. */
  readonly events: number;
  /** The mean predicted risk. */
  readonly predicted: number;
  /**
   * One minus Kaplan-Meier at the horizon, or with competing events the Aalen-Johansen estimate. NaN if the group's
   * follow-up ends, censored, before the horizon, or starts after it.
   */
  readonly observed: number;
  /** Its 95% interval, whose ends are NaN where the group has no events or no survivors. */
  readonly interval: readonly [low: number, high: number];
}

type Picker = (from: ArrayLike<number>) => Float64Array;
type Observed = Omit<RiskGroup, 'rows' | 'events' | 'predicted'>;

/** The observed risk among the rows that `pick` takes. */
function observe(followUp: SortedFollowUp, weights: Float64Array, horizon: number, pick: Picker): Observed {
  const [time, cause] = [followUp.time, followUp.cause].map(pick);
  const options = { weights: pick(weights), entry: followUp.entry && pick(followUp.entry.time) };
  const curve = followUp.competing ? aalenJohansen(time, cause, options) : kaplanMeier(time, cause, options);
  const k = timesUpTo(curve.time, horizon) - 1;
  const ended = curve.survival[k] !== 0 && isLater(horizon, curve.time[curve.time.length - 1]);
  if (ended || options.entry?.every((start) => !isLater(horizon, start))) {
    return { observed: NaN, interval: [NaN, NaN] };
  }
  const none: Observed = { observed: 0, interval: [NaN, NaN] };
  if (k < 0) return none;
  if ('causes' in curve) {
    const { incidence, lower, upper } = curve.causes[0];
    return incidence[k] > 0 ? { observed: incidence[k], interval: [lower[k], upper[k]] } : none;
  }
  const observed = 1 - curve.survival[k];
  return observed > 0 ? { observed, interval: [1 - curve.upper[k], 1 - curve.lower[k]] } : none;
}

/** Up to `count` groups of about equal weight, lowest risk first. Equal risks share a group. */
export function riskGroups(
  followUp: SortedFollowUp,
  { values, order, starts, runOf }: Runs,
  weights: Float64Array,
  horizon: number,
  count: number,
): RiskGroup[] {
  const total = sum(weights);
  const passed = timesUpTo(followUp.values, horizon);
  const members: number[][] = Array.from({ length: count }, () => []);
  for (let k = 0, below = 0; k < values.length; k++) {
    let weight = 0;
    for (let at = starts[k]; at < starts[k + 1]; at++) weight += weights[order[at]];
    const group = members[Math.min(count - 1, Math.floor((count * (below + weight / 2)) / total))];
    for (let at = starts[k]; at < starts[k + 1]; at++) if (weights[order[at]] > 0) group.push(order[at]);
    below += weight;
  }
  return members
    .filter((rows) => rows.length > 0)
    .map((rows) => {
      const pick: Picker = (from) => new Float64Array(rows).map((i) => from[i]);
      const risks = pick(runOf).map((run) => values[run]);
      return {
        rows: rows.length,
        events: rows.filter((i) => followUp.event[i] && followUp.runOf[i] < passed).length,
        predicted: weightedMean(risks, pick(weights)),
        ...observe(followUp, weights, horizon, pick),
      };
    });
}
