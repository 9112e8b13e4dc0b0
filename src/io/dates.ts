import type { DateOrder } from './source.js';

const DAY = 86_400_000;
const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);

/** A date as days since 1970-01-01 UTC under each order: NaN under one that cannot give it. */
export type WrittenDate = Readonly<Record<DateOrder, number>> & {
  /** Whether it has points, as in 01.02.2024, which is written with the day first wherever it is used. */
  readonly dotted: boolean;
  readonly shortYear: boolean;
};

/** The number of a month from its English name or the start of that, or 0. */
export function monthNumber(name: string): number {
  const start = name.toLowerCase();
  return start.length < 3 ? 0 : MONTHS.findIndex((month) => month.startsWith(start)) + 1;
}

function days(yearText: string, month: number, day: number, time: number): number {
  if (yearText.length !== 2 && yearText.length !== 4) return Number.NaN;
  let year = Number(yearText);
  // Excel's rule for the century.
  if (yearText.length === 2) year += year < 30 ? 2000 : 1900;
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  const exists = date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return exists ? (date.getTime() + time) / DAY : Number.NaN;
}

const TIME =
  /(?:T|,? +|:)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)? ?(?:Z|UTC|GMT)?(?:([-+])(\d\d):?(\d\d)?)?$/i;

/** Milliseconds after midnight UTC. */
function timeOfDay(parts: RegExpExecArray): number {
  const [, hour, minute, second = '0', half, sign, zoneHour = '0', zoneMinute = '0'] = parts;
  const seconds = Number(second.replace(',', '.'));
  let hours = Number(hour);
  if (hours > (half ? 12 : 24) || Number(minute) > 59 || seconds >= 61) return Number.NaN;
  if (half) hours = (hours % 12) + (half.toLowerCase() === 'pm' ? 12 : 0);
  const zone = (sign === '-' ? -1 : 1) * (Number(zoneHour) * 60 + Number(zoneMinute));
  return Math.round(((hours * 60 + Number(minute) - zone) * 60 + seconds) * 1000);
}

const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i;
const NUMERIC = /^(\d{4}|\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)$/;
const NAMED = [
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<month>[a-z]{3,9})\.?,?[-/ ]?(?<year>\d{4}|\d\d)$/i,
  /^(?<month>[a-z]{3,9})\.?[-/ ](?<day>\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ])(?<year>\d{4}|\d\d)$/i,
  /^(?<year>\d{4})[-/ ](?<month>[a-z]{3,9})[-/ ](?<day>\d\d?)$/i,
];

function certain(value: number, year: string): WrittenDate | undefined {
  if (Number.isNaN(value)) return undefined;
  return { dmy: value, mdy: value, ymd: value, dotted: false, shortYear: year.length === 2 };
}

/** Reads a date, with or without a time. A time that names no zone is taken as UTC. */
export function writtenDate(cell: string): WrittenDate | undefined {
  if (cell.length < 6 || cell.length > 60 || !/\d\d/.test(cell)) return undefined;
  const clock = TIME.exec(cell);
  const time = clock ? timeOfDay(clock) : 0;
  const text = cell.slice(0, clock?.index).replace(WEEKDAY, '');
  const numeric = NUMERIC.exec(text);
  if (!numeric) {
    const named = NAMED.map((form) => form.exec(text)?.groups).find(Boolean);
    return named && certain(days(named.year, monthNumber(named.month), Number(named.day), time), named.year);
  }
  const [, a, separator, b, c] = numeric;
  if (a.length === 4) return certain(days(a, Number(b), Number(c), time), a);
  const dotted = separator === '.';
  const shortYear = c.length < 4;
  // 1.2.10 is a version or a section.
  if (dotted && shortYear && text.length < 8) return undefined;
  const dmy = days(c, Number(b), Number(a), time);
  const mdy = days(c, Number(a), Number(b), time);
  const ymd = days(a, Number(b), Number(c), time);
  return [dmy, mdy, ymd].every(Number.isNaN) ? undefined : { dmy, mdy, ymd, dotted, shortYear };
}
