// Censored follow-up, checked and sorted once for every statistic that is built on it.
import { ElrError } from '../../core/errors.js';
import { BOOLEAN, LIST, POSITIVE, rule } from '../../core/options.js';
import { lengthOf, NON_NEGATIVE, readValues, requireNumber } from '../check.js';
import { descendingOrder } from '../order.js';
import { isLater, timesUpTo, toleranceAt } from './times.js';

/** For each row, 1 or true if its follow-up ended with the event, and 0 or false if it was censored. */
export type Events = ArrayLike<number | boolean>;

/** The options of every statistic that allows late entry. */
export interface EntryOptions {
  /** How many times each row counts. */
  readonly weights?: ArrayLike<number>;
  /** When each row came under observation, on the scale of its time. It is at risk only after that. */
  readonly entry?: ArrayLike<number>;
}

/** The options of every statistic that also allows competing events. */
export interface FollowUpOptions extends EntryOptions {
  /** With `true`, an event of 2 or more is a competing event: one after which event 1 cannot happen. */
  readonly competing?: boolean;
}

export const ENTRY_RULES = { weights: LIST, entry: LIST };
export const FOLLOW_UP_RULES = { ...ENTRY_RULES, competing: BOOLEAN };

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

/** Rows listed by a whole number: those that have k are `order[starts[k]]` up to `order[starts[k + 1]]`. */
export type Buckets = Pick<Runs, 'order' | 'starts'>;

/** Late entry. Bucket k holds the rows that are first at risk at the time of run k. */
export interface Entries extends Buckets {
  readonly time: Float64Array;
  readonly firstRun: Int32Array;
}

/** Follow-up sorted by time, with one run for each distinct time. */
export interface SortedFollowUp extends Runs {
  readonly rows: number;
  /** Times that differ only by rounding have been replaced by the earliest of them. */
  readonly time: Float64Array;
  /** 0 for a censored row, 1 for the event, and 2 or more for a competing event. */
  readonly cause: Uint8Array;
  /** 1 where the cause is 1, and otherwise 0. */
  readonly event: Uint8Array;
  /** Whether any row has a competing event. */
  readonly competing: boolean;
  readonly entry?: Entries;
}

const MOST_CAUSES = 255;
const EVENT = rule<number>('0 or false (censored), or 1 or true', (e) => e === 0 || e === 1);
const CAUSE = rule<number>(
  `0 (censored), or the number of a cause from 1 to ${MOST_CAUSES}`,
  (e) => typeof e === 'number' && Number.isInteger(e) && e >= 0 && e <= MOST_CAUSES,
);

export function sortIntoRuns(numbers: Float64Array): Runs {
  const order = descendingOrder(numbers).reverse();
  const runOf = new Int32Array(order.length);
  const starts: number[] = [];
  for (let at = 0; at < order.length; at++) {
    if (at === 0 || numbers[order[at]] !== numbers[order[at - 1]]) starts.push(at);
    runOf[order[at]] = starts.length - 1;
  }
  const values = new Float64Array(starts.length);
  for (let k = 0; k < values.length; k++) values[k] = numbers[order[starts[k]]];
  starts.push(order.length);
  return { values, order, starts: new Int32Array(starts), runOf };
}

/** Lists the rows by their keys, which are whole numbers below `count`. */
export function sortIntoBuckets(keys: Int32Array, count: number): Buckets {
  const starts = new Int32Array(count + 1);
  for (const key of keys) starts[key + 1]++;
  for (let k = 0; k < count; k++) starts[k + 1] += starts[k];
  const next = starts.slice();
  const order = new Int32Array(keys.length);
  for (let row = 0; row < keys.length; row++) order[next[keys[row]]++] = row;
  return { order, starts };
}

/** Sorts the times into runs. Each time that differs from the one before only by rounding is changed to it. */
function tieTimes(time: Float64Array): Runs {
  const { values, order, starts, runOf } = sortIntoRuns(time);
  let count = 0;
  const [tied, firsts] = [new Float64Array(values.length), new Int32Array(starts.length)];
  for (let k = 0; k < values.length; k++) {
    if (k === 0 || values[k] - tied[count - 1] > toleranceAt(values, values[k])) {
      tied[count] = values[k];
      firsts[count++] = starts[k];
    }
    if (count > k) continue;
    for (let at = starts[k]; at < starts[k + 1]; at++) {
      time[order[at]] = tied[count - 1];
      runOf[order[at]] = count - 1;
    }
  }
  firsts[count] = order.length;
  return { values: tied.subarray(0, count), order, starts: firsts.subarray(0, count + 1), runOf };
}

function readEntries(entry: ArrayLike<number>, { values, runOf }: Runs): Entries {
  const time = readValues('entry', entry, NON_NEGATIVE, runOf.length);
  const firstRun = runOf.map((run, row) => {
    const first = timesUpTo(values, time[row]);
    if (first <= run) return first;
    const message = `entry[${row}] must be before that row's time, ${values[run]}, but it is ${time[row]}.`;
    throw new ElrError('BAD_VALUE', message, { place: { row } });
  });
  return { time, firstRun, ...sortIntoBuckets(firstRun, values.length) };
}

export function readFollowUp(
  times: ArrayLike<number>,
  events: Events,
  { entry, competing }: FollowUpOptions = {},
): SortedFollowUp {
  const time = readValues('time', times, NON_NEGATIVE);
  lengthOf('event', events as ArrayLike<number>);
  const numbers = new Array<number>(events.length);
  for (let i = 0; i < numbers.length; i++) {
    const value = events[i];
    numbers[i] = typeof value === 'boolean' ? Number(value) : value;
  }
  const cause = new Uint8Array(readValues('event', numbers, competing ? CAUSE : EVENT, time.length));
  const runs = tieTimes(time);
  return {
    ...runs,
    rows: time.length,
    time,
    cause,
    event: competing ? cause.map((code) => Number(code === 1)) : cause,
    competing: competing === true && cause.some((code) => code > 1),
    entry: entry === undefined ? undefined : readEntries(entry, runs),
  };
}

/** The longest time among the rows whose weight is above 0. */
export function longestFollowUp({ time, order }: SortedFollowUp, weights: Float64Array): number {
  return time[order.findLast((row) => weights[row] > 0) ?? order[0]];
}

export function checkHorizon(horizon: unknown, longest: number): number {
  const checked = requireNumber('horizon', horizon, POSITIVE);
  if (!isLater(checked, longest)) return checked;
  throw new ElrError(
    'BAD_OPTION',
    `The horizon, ${checked}, is beyond all follow-up: the longest is ${longest}.`,
  );
}
