// Censored follow-up, checked and sorted once for every statistic that is built on it.
import { ElrError } from '../../core/errors.js';
import { checkOption, type Domain, lengthOf, readValues } from '../check.js';
import { descendingOrder } from '../order.js';

/** For each row, 1 or true if its follow-up ended with the event, and 0 or false if it was censored. */
export type Events = ArrayLike<number | boolean>;

/** Rows in rising order of a value, in runs that share it. */
export interface Runs {
  /** The distinct values. */
  readonly values: Float64Array;
  /** Run k is `order[starts[k]]` up to, but without, `order[starts[k + 1]]`. */
  readonly order: Int32Array;
  readonly starts: Int32Array;
  /** Each row's run. */
  readonly runOf: Int32Array;
}

/** Its runs are the distinct times. */
export interface SortedFollowUp extends Runs {
  readonly rows: number;
  readonly time: Float64Array;
  readonly event: Uint8Array;
}

const TIME: Domain = { words: 'a finite number, 0 or more', has: (t) => t >= 0 && t < Infinity };
const EVENT: Domain = { words: '0 or false (censored), or 1 or true', has: (e) => e === 0 || e === 1 };
const HORIZON: Domain = { words: 'a finite number above 0', has: (t) => t > 0 && t < Infinity };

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
  const time = readValues('time', times, TIME);
  lengthOf('event', events as ArrayLike<number>);
  const numbers = Array.from(events, (value) => (typeof value === 'boolean' ? Number(value) : value));
  const event = new Uint8Array(readValues('event', numbers, EVENT, time.length));
  return { rows: time.length, time, event, ...sortIntoRuns(time) };
}

/** Among the rows that have weight. */
export function longestFollowUp({ time, order }: SortedFollowUp, weights: Float64Array): number {
  return time[order.findLast((row) => weights[row] > 0) ?? order[0]];
}

export function checkHorizon(horizon: unknown, longest: number): number {
  const checked = checkOption('horizon', horizon, HORIZON);
  if (checked <= longest) return checked;
  throw new ElrError(
    'BAD_OPTION',
    `The horizon, ${checked}, is beyond all follow-up: the longest is ${longest}.`,
  );
}
