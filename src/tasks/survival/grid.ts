// The pieces of time within which a hazard model's baseline is constant, and where each row's follow-up lies in them.

import { countUpTo, timesBefore } from '../../stats/survival/times.js';
import type { FollowUp } from '../task.js';
import { longestOf } from './follow-up.js';

/** Follow-up is also cut into this many equal pieces, so that none is long where events are few. */
const EVEN_PIECES = 8;
const LEAST_EVENTS_PER_PIECE = 3;

/** The size of the second significant digit. */
const secondDigit = (value: number): number => 10 ** (Math.floor(Math.log10(value)) - 1);
const withoutRoundingError = (value: number): number => Number(value.toPrecision(12));

/**
 * The ends of the pieces: the horizons, and round numbers near `quantiles` quantiles of the event times. They have two
 * significant digits, counted from the first entry, so they do not tell when anything happened to any one patient.
 */
export function timeGrid(
  { time, event, entry }: FollowUp,
  horizons: readonly number[],
  quantiles: number,
): number[] {
  const longest = Math.max(longestOf(time), horizons[horizons.length - 1]);
  const earliest = entry?.reduce((least, at) => Math.min(least, at)) ?? 0;
  const unit = secondDigit(longest - earliest);
  const start = withoutRoundingError(Math.floor(earliest / unit) * unit);
  const span = Math.ceil(withoutRoundingError((longest - start) / unit)) * unit;
  const end = Math.max(longest, withoutRoundingError(start + span));
  const eventTimes = time.filter((_, row) => event[row] > 0).sort();
  const count = Math.min(quantiles, Math.ceil(eventTimes.length / LEAST_EVENTS_PER_PIECE));
  const inner = [
    ...Array.from(
      { length: count },
      (_, k) => eventTimes[Math.floor((k * eventTimes.length) / count)] - start,
    ).slice(1),
    ...Array.from({ length: EVEN_PIECES - 1 }, (_, k) => (span * (k + 1)) / EVEN_PIECES),
  ].map((elapsed) => withoutRoundingError(start + Number(elapsed.toPrecision(2))));
  const all = [start, ...inner, ...horizons, end].filter((at) => at >= start && at <= end);
  return [...new Set(all)].sort((a, b) => a - b);
}

/** Follow-up measured in pieces: 2.5 is the middle of the third. */
export interface GridRows {
  readonly from: Float64Array;
  readonly to: Float64Array;
  /** The piece in which follow-up ended, and the number of the cause that ended it, or 0. */
  readonly piece: Int32Array;
  readonly cause: Float64Array;
  readonly weights: Float64Array;
}

/**
 * An event is taken to come halfway between its recorded time and the recorded time before that. Otherwise times in
 * whole months or years would overstate the time at risk, and so understate the risks.
 */
export function placeOnGrid({ time, event, entry, weights }: FollowUp, times: readonly number[]): GridRows {
  const last = times.length - 2;
  const pieceOf = (at: number): number => Math.max(0, Math.min(last, timesBefore(times, at) - 1));
  const place = (at: number, j: number): number =>
    j + Math.max(0, Math.min(1, (at - times[j]) / (times[j + 1] - times[j])));
  const sorted = time.toSorted();
  const piece = Int32Array.from(time, pieceOf);
  const cause = event.map((code, row) => (time[row] >= times[0] && time[row] <= times[last + 1] ? code : 0));
  const from = time.map((_, row) =>
    entry ? place(entry[row], Math.max(0, Math.min(last, countUpTo(times, entry[row]) - 1))) : 0,
  );
  const to = time.map((at, row) => {
    const end = place(at, piece[row]);
    if (!cause[row]) return end;
    // An event at the very start has no earlier time, so it is put in the middle of the first piece.
    if (end === 0) return 0.5;
    const before = place(sorted[timesBefore(sorted, at) - 1] ?? 0, piece[row]);
    return (Math.max(before, from[row]) + end) / 2;
  });
  return { from, to, piece, cause, weights };
}
