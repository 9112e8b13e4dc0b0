import { DAY_MS, toNumber } from '../../data/values.js';

/** The day as the number YYYYMMDD. */
export function calendarNumber(day: number): number {
  const date = new Date(day * DAY_MS);
  return 10_000 * date.getUTCFullYear() + 100 * (date.getUTCMonth() + 1) + date.getUTCDate();
}

/** Days since 1970 of a `Date` (in UTC), `2009-03-31` or `20090331`. Undefined for anything else. */
export function dayOf(date: unknown): number | undefined {
  const text =
    date instanceof Date
      ? undefined
      : String(date)
          .trim()
          .replace(/^(\d{4})(\d\d)(\d\d)(?:\.0+)?$/, '$1-$2-$3');
  if (text !== undefined && !/^\d{4}-\d\d-\d\d/.test(text)) return undefined;
  const days = toNumber(text ?? date);
  return days === undefined || Number.isNaN(days) ? undefined : Math.floor(days);
}
