// What happened to rows of censored follow-up by a horizon.
import { columnOf } from '../../linalg/matrix.js';
import { censoringWeights } from '../../stats/survival/weights.js';
import type { Observations } from '../../tasks/evaluation.js';
import { CENSORED, EVENT, NO_EVENT } from '../bands.js';

/** `targets` has a time and an event flag for each row. */
export const statesAt = (targets: Float64Array, horizon: number): Int32Array =>
  new Int32Array(targets.length / 2).map((_, row) => {
    if (targets[2 * row + 1] && targets[2 * row] <= horizon) return EVENT;
    return targets[2 * row] < horizon ? CENSORED : NO_EVENT;
  });

/** Each row's state, with weights that allow for censoring. */
export function eventsBy({ targets, weights }: Observations, horizon: number) {
  const [time, event] = [0, 1].map((column) => columnOf(targets, column, 2));
  return {
    states: statesAt(targets, horizon),
    weights: censoringWeights(time, event, horizon, { weights, truncate: Infinity }).weights,
    followUp: { time, event, weights, horizon },
  };
}
