// Censored follow-up, checked and sorted once for every statistic that is built on it.
import { ElrError } from '../../core/errors.js';
import { POSITIVE, rule } from '../../core/options.js';
import { lengthOf, NON_NEGATIVE, readValues, requireNumber } from '../check.js';
import { descendingOrder } from '../order.js';

/** For each row, 1 or true if its follow-up ended with the event, and 0 or false if it was censored. */
export type Events = ArrayLike<number | boolean>;

/** Rows in ascending order of a value. A run is a stretch of rows that have the same value. */
export interface Runs {
  /** The distinct values. */
  readonly values: Float64Array;
  /** Run k is `order[starts[k]]` up to, but not including, `order[starts[k + 1]]`. */
  readonly order: Int32Array;
  readonly starts: Int32Array;
  /** Each row's run. */
  readonly runOf: Int32Array;
}

/** Follow-up sorted by time, with one run for each distinct time. */
export interface SortedFollowUp extends Runs {
  readonly rows: number;
  readonly time: Float64Array;
  readonly event: Uint8Array;
}

const EVENT = rule<number>('0 or false (censored), or 1 or true', (e) => e === 0 || e === 1);

export function sortIntoRuns(numbers: Float64Array): Runs {
  const order = descendingOrder(numbers).reverse();
  const runOf = new Int32Array(order.length);
  const starts: number[] = [];
  for (let at = 0; at < order.length; at++) {
    if (at === 0 || numbers[order[at]] !== numbers[order[at - 1]]) starts.push(at);
    runOf[order[at]] = starts.length - 1;
  }
  const values = new Float64Array(starts).map((at) => numbers[order[at]]);
  starts.push(order.length);
  return { values, order, starts: new Int32Array(starts), runOf };
}

export function readFollowUp(times: ArrayLike<number>, events: Events): SortedFollowUp {
  const time = readValues('time', times, NON_NEGATIVE);
  lengthOf('event', events as ArrayLike<number>);
  const numbers = Array.from(events, (value) => (typeof value === 'boolean' ? Number(value) : value));
  const event = new Uint8Array(readValues('event', numbers, EVENT, time.length));
  return { rows: time.length, time, event, ...sortIntoRuns(time) };
}

/** The longest time among the rows whose weight is above 0. */
export function longestFollowUp({ time, order }: SortedFollowUp, weights: Float64Array): number {
  return time[order.findLast((row) => weights[row] > 0) ?? order[0]];
}

export function checkHorizon(horizon: unknown, longest: number): number {
  const checked = requireNumber('horizon', horizon, POSITIVE);
  if (checked <= longest) return checked;
  throw new ElrError(
    'BAD_OPTION',
    `The horizon, ${checked}, is beyond all follow-up: the longest is ${longest}.`,
  );
}
