import { isLater } from '../../stats/survival/times.js';
import { censoringWeights } from '../../stats/survival/weights.js';
import type { Observations } from '../../tasks/evaluation.js';
import { causesOf, followUpOf, timesOf } from '../../tasks/survival/follow-up.js';
import { CENSORED, EVENT, NO_EVENT } from '../bands.js';

/** A row that ends in a competing cause is known never to have the event. */
export function statesAt(targets: Float64Array, horizon: number): Int32Array {
  const causes = causesOf(targets);
  return Int32Array.from(timesOf(targets), (time, row) => {
    if (causes[row] === 1 && !isLater(time, horizon)) return EVENT;
    return isLater(horizon, time) && !causes[row] ? CENSORED : NO_EVENT;
  });
}

/** Each row's state, with weights that allow for censoring. */
export function eventsBy(observations: Observations, horizon: number) {
  const followUp = followUpOf(observations);
  const { time, event, ...others } = followUp;
  return {
    states: statesAt(observations.targets, horizon),
    weights: censoringWeights(time, event, horizon, { ...others, truncate: Infinity }).weights,
    followUp: { ...followUp, horizon },
  };
}
