// What one value means: as a number, or as one of a column's levels.

/** A class or a category, as the user gave it. */
export type Label = string | number | boolean;

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const ISO_DATE = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$/;
export const DAY_MS = 86_400_000;

export const isMissing = (value: unknown): boolean =>
  value === null ||
  value === undefined ||
  Number.isNaN(value) ||
  (typeof value === 'string' && !value.trim());

/** Text such as 007: a code, whose zeros count. */
export const isPaddedCode = (value: unknown): boolean =>
  typeof value === 'string' && /^\s*0\d+(\.\d*)?\s*$/.test(value);

function isoDays(text: string): number {
  const [, time, , , zone] = ISO_DATE.exec(text) ?? [];
  const day = Date.parse(text.slice(0, 10));
  // `Date.parse` would roll 30 February over into March.
  if (new Date(day).getUTCDate() !== +text.slice(8, 10)) return NaN;
  return Date.parse(text.replace(' ', 'T') + (time && !zone ? 'Z' : '')) / DAY_MS;
}

/** NaN if the value is missing, undefined if it is not a finite number. A date is days since 1970, in UTC. */
export function toNumber(value: unknown): number | undefined {
  if (isMissing(value)) return NaN;
  let number = NaN;
  if (typeof value === 'number' || typeof value === 'bigint') number = Number(value);
  else if (typeof value === 'string') {
    const text = value.trim();
    if (DECIMAL.test(text)) number = +text;
    else if (ISO_DATE.test(text)) number = isoDays(text);
  } else if (typeof (value as Date).getTime === 'function') number = (value as Date).getTime() / DAY_MS;
  return Number.isFinite(number) ? number : undefined;
}

/** A moment in ISO 8601, without its time if that is midnight. */
export function isoDate(milliseconds: number): string {
  return new Date(Math.round(milliseconds)).toISOString().replace(/(?:T00:00:00)?\.000Z$|Z$/, '');
}

/** A valid `Date` as the text that a file would have for it. */
export const dateText = (value: unknown): string | undefined =>
  toNumber(value) === undefined ? undefined : isoDate((value as Date).getTime());

/** A label's value if it is a plain number, else NaN. */
export const labelNumber = (label: unknown): number =>
  typeof label === 'boolean' || isPaddedCode(label) ? NaN : (toNumber(label) ?? NaN);

/** An accented letter may be one character or, as macOS writes it, two. */
export const plainText = (label: unknown): string => String(label).trim().normalize();

/**
 * Finds a value among levels, or gives -1. Failing an exact match of its text, it tries without letter case,
 * and then as a number (`1.0` for `1`) where all levels are numbers, or are false and true (0 and 1).
 * Neither is used where it is ambiguous.
 */
export function levelFinder(levels: readonly Label[]): (value: unknown) => number {
  const index = (key: (level: Label) => unknown): Map<unknown, number> => {
    const map = new Map<unknown, number>();
    levels.forEach((level, code) => {
      map.set(key(level), map.has(key(level)) ? -1 : code);
    });
    return map;
  };
  const exact = index((level) => level);
  let loose: ((value: unknown) => number) | undefined;
  function loosen(): (value: unknown) => number {
    const texts = index(plainText);
    const folded = index((level) => plainText(level).toLowerCase());
    const numbers = index(labelNumber);
    if (numbers.has(NaN)) numbers.clear();
    if (levels.length === 2 && folded.has('false') && folded.has('true'))
      numbers.set(0, folded.get('false') ?? -1).set(1, folded.get('true') ?? -1);
    return (value) => {
      const text = plainText(value);
      return texts.get(text) ?? folded.get(text.toLowerCase()) ?? numbers.get(labelNumber(value)) ?? -1;
    };
  }
  return (value) => {
    const code = exact.get(value);
    if (code !== undefined) return code;
    loose ??= loosen();
    return loose(value);
  };
}
