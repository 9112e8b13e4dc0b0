// Calibration under censoring: the predicted risk beside the Kaplan-Meier estimate, in groups of similar risk.
import { sum } from '../../linalg/matrix.js';
import { weightedMean } from '../weights.js';
import type { Runs, SortedFollowUp } from './check.js';
import { countUpTo, kaplanMeier } from './curves.js';

/** Rows with similar predicted risks. */
export interface RiskGroup {
  readonly rows: number;
  /** Events at or before the horizon. */
  readonly events: number;
  /** The mean predicted risk. */
  readonly predicted: number;
  /** One minus Kaplan-Meier at the horizon. NaN if the group's follow-up ends, censored, before that. */
  readonly observed: number;
  /** Its 95% interval, whose ends are NaN where the group has no events or no survivors. */
  readonly interval: readonly [low: number, high: number];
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
      const pick = (from: ArrayLike<number>): Float64Array => new Float64Array(rows).map((i) => from[i]);
      const [time, event, own] = [followUp.time, followUp.event, weights].map(pick);
      const curve = kaplanMeier(time, event, { weights: own });
      const survival = curve.at(horizon);
      const known = survival === 0 || curve.time[curve.time.length - 1] >= horizon;
      const k = countUpTo(curve.time, horizon) - 1;
      const risks = pick(runOf).map((run) => values[run]);
      return {
        rows: rows.length,
        events: sum(event.filter((_, i) => time[i] <= horizon)),
        predicted: weightedMean(risks, own),
        observed: known ? 1 - survival : NaN,
        interval: known && survival < 1 ? [1 - curve.upper[k], 1 - curve.lower[k]] : [NaN, NaN],
      };
    });
}
