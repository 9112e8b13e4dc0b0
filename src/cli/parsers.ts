// Turns the text of flags into the values of options. The library checks the values themselves.
import { InvalidArgumentError } from 'commander';
import { toNumber } from '../data/values.js';

/** A list with commas between its items; the flag may also be repeated. */
export const list = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean),
];

export function number(text: string): number {
  const value = toNumber(text);
  if (value === undefined || Number.isNaN(value)) throw new InvalidArgumentError('It must be a number.');
  return value;
}

/** A list of numbers. `1,095` could be one number or two, so it is refused. */
export function numbers(text: string, earlier: number[] = []): number[] {
  if (/(^|,)\s*\d,\d{3}(\D|$)|\d,0\d/.test(text)) {
    throw new InvalidArgumentError(
      'Write numbers without thousands separators; for a list, put a space after the comma.',
    );
  }
  return [...earlier, ...list(text).map(number)];
}

/** A number if the text is one, and otherwise a word such as `auto`. */
export const numberOrWord = (text: string): number | string =>
  text.trim() ? (toNumber(text) ?? text) : text;

/** `name=number` pairs with commas between them, or else one word or number. */
export function pairsOrWord(text: string): Record<string, number> | number | string {
  if (!text.includes('=')) return numberOrWord(text);
  return Object.fromEntries(
    list(text).map((pair) => [
      pair.slice(0, pair.lastIndexOf('=')).trim(),
      number(pair.slice(pair.lastIndexOf('=') + 1)),
    ]),
  );
}

/** A list in which `<0,1` is one item: cut at its comma, it would make every 1 missing. */
export const missingTexts = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(/([<>≤≥]=? ?\d+,\d+)/).flatMap((part, at) => (at % 2 ? part : list(part))),
];

/** `name=word` pairs with commas between them; the flag may also be repeated. */
export const wordPairs = (text: string, earlier: Record<string, string> = {}): Record<string, string> => ({
  ...earlier,
  ...Object.fromEntries(
    list(text).map((pair) => [pair.split('=')[0].trim(), pair.split('=').slice(1).join('=').trim()]),
  ),
});
