import { toNumber } from '../../data/values.js';

/** The day as the number YYYYMMDD, by Howard Hinnant's `civil_from_days`, which is far quicker than a `Date`. */
export function calendarNumber(day: number): number {
  const era = Math.floor((day + 719_468) / 146_097);
  const ofEra = day + 719_468 - era * 146_097;
  const year = ((ofEra - ((ofEra / 1460) | 0) + ((ofEra / 36_524) | 0) - ((ofEra / 146_096) | 0)) / 365) | 0;
  // These count from the first of March.
  const ofYear = ofEra - 365 * year - (year >> 2) + ((year / 100) | 0);
  const month = ((5 * ofYear + 2) / 153) | 0;
  const date = ofYear - (((153 * month + 2) / 5) | 0) + 1;
  return 10_000 * (400 * era + year) + 100 * (month < 10 ? month + 3 : month + 91) + date;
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
