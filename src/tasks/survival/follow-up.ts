// Follow-up as the numbers of labelled rows, and as the columns that the statistics take.

import { columnOf } from '../../linalg/matrix.js';
import type { FollowUp } from '../task.js';

/** A labelled row has a time, the number of the cause that ended it (0 if it was censored), and a time of entry. */
export const FOLLOW_UP_WIDTH = 3;

export const timesOf = (targets: Float64Array): Float64Array => columnOf(targets, 0, FOLLOW_UP_WIDTH);
export const causesOf = (targets: Float64Array): Float64Array => columnOf(targets, 1, FOLLOW_UP_WIDTH);

export const longestOf = (times: Float64Array): number =>
  times.reduce((most, time) => Math.max(most, time), 0);

export function followUpTargets({ time, event, entry }: Omit<FollowUp, 'weights'>): Float64Array {
  const targets = new Float64Array(FOLLOW_UP_WIDTH * time.length);
  for (let row = 0, at = 0; row < time.length; row++) {
    targets[at++] = time[row];
    targets[at++] = event[row];
    targets[at++] = entry ? entry[row] : 0;
  }
  return targets;
}

/** The reverse of `followUpTargets`. */
export function followUpOf({ targets, weights }: Record<'targets' | 'weights', Float64Array>): FollowUp {
  const event = causesOf(targets);
  const entry = columnOf(targets, 2, FOLLOW_UP_WIDTH);
  return {
    time: timesOf(targets),
    event,
    weights,
    entry: entry.some(Boolean) ? entry : undefined,
    competing: event.some((cause) => cause > 1),
  };
}

/** The follow-up of some of the rows. */
export function pickFollowUp(followUp: FollowUp, rows: ArrayLike<number>): FollowUp {
  const pick = (values: Float64Array): Float64Array => Float64Array.from(rows, (row) => values[row]);
  const { time, event, weights, entry, competing } = followUp;
  return {
    time: pick(time),
    event: pick(event),
    weights: pick(weights),
    entry: entry && pick(entry),
    competing,
  };
}
