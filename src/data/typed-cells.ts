// The values of formats whose columns have types, Parquet and Arrow, as cells.
import type { Cell } from './table.js';
import { DAY_MS, isoDate } from './values.js';

/** Converts a value that is not null. It gives undefined for a value that no cell can hold. */
export type ToCell = (value: unknown) => Cell | undefined;

/** How many of each unit of time make a second. */
export const PER_SECOND = { seconds: 1, milliseconds: 1e3, microseconds: 1e6, nanoseconds: 1e9 } as const;

/** The latest moment that a `Date` can hold, in milliseconds. */
const LAST_MOMENT = 8.64e15;

/** For text, booleans and numbers, which are cells already. */
export const plainCell: ToCell = (value) => value as Cell;

/** An integer that a double would round, such as a long id, keeps its digits as text. */
export const integerCell: ToCell = (value) => {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : String(value);
};

/** For decimals that are given as the integer of their digits, of which `scale` are after the point. */
export const decimalCell = (scale: number): ToCell =>
  scale === 0 ? integerCell : (value) => Number(`${value}e${-scale}`);

function milliseconds(value: unknown, perSecond: number): number {
  if (perSecond <= 1000) return Number(value) * (1000 / perSecond);
  // A count of nanoseconds has more digits than a double, so it is divided as an integer.
  const [count, divisor] = [BigInt(value as bigint), BigInt(perSecond / 1000)];
  return Number(count / divisor) + Number(count % divisor) / Number(divisor);
}

/** For milliseconds since 1970. Databases write an infinite date as the largest integer. */
export const dateCell: ToCell = (value) => {
  const time = Number(value);
  return Math.abs(time) <= LAST_MOMENT ? isoDate(time) : time * Infinity;
};

/** For a count of some unit since 1970 in UTC. A column's time zone affects only how it is displayed. */
export const timestampCell =
  (perSecond: number): ToCell =>
  (value) =>
    dateCell(milliseconds(value, perSecond));

/** A time of day as `08:15:00`, with its milliseconds if it has any. */
export const clockText = (time: number): string =>
  new Date(Math.round(time) % DAY_MS).toISOString().slice(11, 23).replace('.000', '');

/** For a count of some unit since midnight. */
export const timeCell =
  (perSecond: number): ToCell =>
  (value) =>
    clockText(milliseconds(value, perSecond));

/** A duration is a number of days, as the difference of two dates is. */
export const durationCell =
  (perSecond: number): ToCell =>
  (value) =>
    milliseconds(value, perSecond) / DAY_MS;

/** For bytes of any length. Older writers store text so, and anything else is not a cell. */
export const binaryCell: ToCell = (value) => {
  const text = new TextDecoder().decode(value as Uint8Array);
  return text.includes('\ufffd') ? undefined : text;
};

/** Bytes of a fixed length are an id, written in hexadecimal. Sixteen of them are written as a UUID. */
export const hexCell: ToCell = (value) =>
  Array.from(value as Uint8Array, (byte) => byte.toString(16).padStart(2, '0'))
    .join('')
    .replace(/^(.{8})(.{4})(.{4})(.{4})(.{12})$/, '$1-$2-$3-$4-$5');
