// Dates as people and databases write them.

export type DateOrder = 'dmy' | 'mdy' | 'ymd';

export const DAY_MS = 86_400_000;
const MONTHS = ' january february march april may june july august september october november december';

/** A date as days since 1970-01-01 UTC under each order. It is NaN under an order that cannot give a date. */
export type WrittenDate = Readonly<Record<DateOrder, number>> & {
  /** Whether it has points, as in 01.02.2024, which is written with the day first wherever it is used. */
  readonly dotted: boolean;
  readonly shortYear: boolean;
};

/** The number of a month from its English name or the start of that. It is below 1 for any other word. */
export const monthNumber = (name: string): number =>
  MONTHS.split(' ').findIndex((month) => name.length > 2 && month.startsWith(name.toLowerCase()));

const TIME =
  /(?:T|,? +|:)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)? ?(?:Z|UTC|GMT)?(?:([-+])(\d\d):?(\d\d)?)?$/i;

/** Milliseconds after midnight UTC. */
function timeOfDay([
  ,
  hour,
  minute,
  second = '0',
  half,
  sign,
  zoneHour = '0',
  zoneMinute = '0',
]: string[]): number {
  const seconds = +second.replace(',', '.');
  if (+hour > (half ? 12 : 24) || +minute > 59 || seconds >= 61) return NaN;
  const hours = half ? (+hour % 12) + (/p/i.test(half) ? 12 : 0) : +hour;
  const zone = (sign === '-' ? -1 : 1) * (+zoneHour * 60 + +zoneMinute);
  return Math.round(((hours * 60 + +minute - zone) * 60 + seconds) * 1000);
}

const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i;
/** Three numbers with one kind of separator; or a day, a month's name and a year; or the same with the name first. */
const DATE =
  /^(?:(\d{4}|\d\d?)([-/.]) ?(\d\d?)\2 ?|(\d{4}|\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?([a-z]{3,9})\.?,?[-/ ]?|([a-z]{3,9})\.?[-/ ](\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ]))(\d{4}|\d\d?)$/i;

/** Reads a date, with or without a time. A time that names no zone is taken as UTC. */
export function writtenDate(cell: string): WrittenDate | undefined {
  if (cell.length < 6 || cell.length > 60 || !/\d\d/.test(cell)) return undefined;
  const clock = TIME.exec(cell);
  const text = cell.slice(0, clock?.index).replace(WEEKDAY, '');
  const parts = DATE.exec(text);
  if (!parts) return undefined;
  const first = parts[1] ?? parts[4] ?? parts[7];
  const name = parts[5] ?? parts[6];
  const middle = name ? monthNumber(name) : +parts[3];
  const last = parts[8];
  function days(year: string, month: number, day: number): number {
    const date = new Date(0);
    // A year of two digits gets its century by Excel's rule.
    date.setUTCFullYear(+year + (year.length > 2 ? 0 : +year < 30 ? 2000 : 1900), month - 1, day);
    const exists = year.length > 1 && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
    return exists ? (+date + (clock ? timeOfDay(clock) : 0)) / DAY_MS : NaN;
  }
  const yearFirst = first.length > 2;
  const hasOneOrder = yearFirst || name;
  const dmy = yearFirst ? days(first, middle, +last) : days(last, middle, +first);
  const mdy = hasOneOrder ? dmy : days(last, +first, middle);
  const ymd = hasOneOrder ? dmy : days(first, middle, +last);
  const dotted = !yearFirst && parts[2] === '.';
  const shortYear = !yearFirst && last.length < 4;
  // 1.2.10 is a version or a section.
  if ((dotted && shortYear && text.length < 8) || [dmy, mdy, ymd].every(Number.isNaN)) return undefined;
  return { dmy, mdy, ymd, dotted, shortYear };
}
