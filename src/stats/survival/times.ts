// Looking up a time among rising times. Times that differ only by rounding, as 66.18 − 66 and 0.18 do, are equal.

/** The share of a time that may be rounding: the square root of the machine's precision, as in R. */
const ROUNDING = Math.sqrt(Number.EPSILON);

/** How far another time may be from `time` and still equal it. Near 0, the median of `times` sets the scale. */
export const toleranceAt = (times: ArrayLike<number>, time: number): number =>
  ROUNDING * Math.max(time, times[times.length >> 1] ?? 0);

/** How many of the rising `values` are at or below `value`, compared exactly. */
export function countUpTo(values: ArrayLike<number>, value: number): number {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** How many of the rising `times` are at or before `time`. */
export const timesUpTo = (times: ArrayLike<number>, time: number): number =>
  countUpTo(times, time + toleranceAt(times, time));

/** How many of the rising `times` are before `time`. */
export const timesBefore = (times: ArrayLike<number>, time: number): number =>
  time > 0 ? countUpTo(times, time - toleranceAt(times, time)) : 0;

/** Whether `time` is later than `other` by more than rounding. */
export const isLater = (time: number, other: number): boolean => time > other + ROUNDING * other;
