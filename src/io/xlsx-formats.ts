// What a number in a sheet means. A date, a time and a code such as 007 are all numbers with a display format.
import { getFormatFromId, getFormatInfo, isValidFormat, TOKEN_DURATION, tokenize } from 'numfmt';
import type { Cell } from '../data/table.js';
import { clockText } from '../data/typed-cells.js';
import { DAY_MS, isoDate } from '../data/values.js';

/** Gives undefined for a date that is out of range. */
export type NumberFormat = (value: number) => Cell | undefined;

/** The serial number of 1970-01-01 in a workbook that counts days from 1900, and in one that counts from 1904. */
const SERIAL_OF_1970 = { 1900: 25_569, 1904: 24_107 };
/** Excel counts a 29 February 1900, which did not exist. So the days before it are numbered one lower. */
const FALSE_LEAP_DAY = 60;

/** Days as milliseconds. A fraction of a day can fall a millisecond short, so it is rounded to ten. */
const milliseconds = (days: number): number => Math.round((days * DAY_MS) / 10) * 10;

function dateText(serial: number, is1904: boolean): string | undefined {
  if (!is1904 && Math.floor(serial) === FALSE_LEAP_DAY) return '1900-02-29';
  const shift = !is1904 && serial >= 1 && serial < FALSE_LEAP_DAY ? 1 : 0;
  const time = milliseconds(serial + shift - SERIAL_OF_1970[is1904 ? 1904 : 1900]);
  return Number.isNaN(new Date(time).getTime()) ? undefined : isoDate(time);
}

/** Undefined for a format that leaves a number as it is. `code` is the workbook's own pattern for the id, if it has one. */
export function numberFormat(
  id: number,
  code: string | undefined,
  is1904: boolean,
): NumberFormat | undefined {
  const pattern = code ?? getFormatFromId(id) ?? '';
  // A 7 that is shown as 007 is that text, as saving the sheet as CSV would make it.
  if (/^0{2,30}$/.test(pattern))
    return (value) =>
      Number.isSafeInteger(value) && value >= 0 ? String(value).padStart(pattern.length, '0') : value;
  if (!isValidFormat(pattern)) return undefined;
  const { isDate, type } = getFormatInfo(pattern);
  // A duration, such as [h]:mm, stays a number of days.
  if (!isDate || tokenize(pattern).some((token) => token.type === TOKEN_DURATION)) return undefined;
  // Day 0 is no date when days are counted from 1900, so a number below 1 is then always a time.
  const mayBeTime = type === 'time' || !is1904;
  return (serial) =>
    mayBeTime && serial >= 0 && serial < 1 ? clockText(milliseconds(serial)) : dateText(serial, is1904);
}

/** A cell that stores its date as ISO 8601 text. One that names no zone is in UTC. */
export function storedDate(text: string): string {
  if (!/^\d{4}-/.test(text)) return text.replace(/^T|Z$/g, '');
  const time = Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text);
  return Number.isNaN(time) ? text : isoDate(time);
}
