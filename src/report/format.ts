// How numbers, lists and times are written.

export const count = (value: number): string => value.toLocaleString('en-US', { maximumFractionDigits: 2 });

/** Such as "1 row" or "1,200 rows". */
export const counted = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

/** A figure between 0 and 1, or near it. */
export const fixed = (value: number | null | undefined): string =>
  Number.isFinite(value) ? Number(value).toFixed(4) : 'n/a';

/** The same with three decimals, for a headline or a crowded table. */
export const rounded = (value: number | undefined): string =>
  Number.isFinite(value)
    ? Number(value)
        .toFixed(3)
        .replace(/^-(?=0.000)/, '')
    : 'n/a';

export const percent = (share: number): string =>
  Number.isFinite(share) ? `${(100 * share).toFixed(2)}%` : 'n/a';

/** A number of any size, in five digits. */
export const brief = (value: number): string =>
  String(Number.isInteger(value) ? value : Number(value.toPrecision(5)));

/** The first few items, and how many more there are. */
export const firstFew = (items: readonly string[], most = 6): string =>
  items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');

/** Such as "a", "a and b" or "a, b and c". */
export const listText = (items: readonly string[]): string =>
  items.length > 1 ? `${items.slice(0, -1).join(', ')} and ${items.at(-1)}` : items.join('');

/** The texts that apply, from a list in which each may have a condition. */
export const present = (...texts: (string | false | 0 | undefined)[]): string[] =>
  texts.filter((text): text is string => Boolean(text));

/** Four digits, with no separator that could be taken for a decimal comma. */
export const short = (value: number): string =>
  String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));

/** A risk is never shown as impossible or as certain. */
export function riskText(risk: number): string {
  if (risk < 0.001) return '<0.1%';
  return risk > 0.999 ? '>99.9%' : `${(100 * risk).toFixed(1)}%`;
}

const TIME_UNIT = /(?<![a-z])(?:hour|day|week|month|year)s(?![a-z])/gi;

/** One horizon or several. A model does not know its unit of time, but the name of its column may say. */
export function horizonText(
  { time, origin }: { time: string; origin?: string },
  horizons: unknown,
  given?: string,
): string {
  const times = listText([horizons].flat().map(String));
  const named = (origin === undefined ? time : 'days').match(TIME_UNIT);
  const unit =
    given ?? (named?.length === 1 ? named[0].toLowerCase().replace(times === '1' ? /s$/ : '', '') : '');
  return unit ? `${times} ${unit}` : `${time} ${times}`;
}
