// Checking options. Every public function refuses an option that it does not know.
import { ElrError, quote } from './errors.js';

export interface Rule {
  /** What is allowed, in words that follow "must be". */
  readonly allowed: string;
  test(value: unknown): boolean;
}

export const rule = (allowed: string, test: (value: unknown) => boolean): Rule => ({ allowed, test });

export const either = (...rules: Rule[]): Rule =>
  rule(rules.map(({ allowed }) => allowed).join(' or '), (value) => rules.some(({ test }) => test(value)));

export const oneOf = (...values: unknown[]): Rule =>
  rule(values.map(quote).join(' or '), (value) => values.includes(value));

export const wholeNumber = (low: number, high: number): Rule =>
  rule(
    `a whole number from ${low} to ${high}`,
    (v) => Number.isInteger(v) && +(v as number) >= low && +(v as number) <= high,
  );

export const POSITIVE = rule('a positive number', (v) => typeof v === 'number' && v > 0 && v < Infinity);
export const NUMBER = rule('a number', (v) => typeof v === 'number');
export const BOOLEAN = oneOf(true, false);
export const FUNCTION = rule('a function', (v) => typeof v === 'function');
export const NAME = rule('a column name', (v) => typeof v === 'string');
export const NAMES = rule('an array of column names', (v) => Array.isArray(v) && v.every(NAME.test));
export const LIST = rule('an array', (v) => Array.isArray(v) || ArrayBuffer.isView(v));
/** Not a list, and not a Map, whose entries would silently count for nothing. */
export const OBJECT = rule(
  'an object',
  (v) => typeof v === 'object' && v !== null && !(Symbol.iterator in v),
);
export const LABEL = rule('a label', (v) => ['string', 'number', 'boolean'].includes(typeof v));
export const SEED = wholeNumber(0, 2 ** 32 - 1);
export const PRECISION = oneOf('fast', 'f64');

/** Swapping two neighbours counts as one edit, since it is the commonest slip. */
function editDistance(a: string, b: string): number {
  let earlier: number[] = [];
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const swap = a[i] === b[j - 1] && a[i - 1] === b[j] ? earlier[j - 1] + 1 : Infinity;
      next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + +(a[i] !== b[j]), swap));
    }
    [earlier, row] = [row, next];
  }
  return row[b.length];
}

/** ` Did you mean "…"?`, or nothing if no name is near. */
export function suggestion(typed: string, names: readonly string[]): string {
  let best = '';
  let least = Math.min(3, typed.length / 2 + 0.5);
  for (const name of names) {
    if (Math.abs(name.length - typed.length) >= least || name.length > 200) continue;
    const distance = editDistance(typed.toLowerCase(), name.toLowerCase());
    if (distance < least) [best, least] = [` Did you mean ${quote(name)}?`, distance];
  }
  return best;
}

/** An option that is `undefined` counts as not given. */
export function checkOptions(options: unknown, rules: Readonly<Record<string, Rule>>, owner: string): void {
  if (!OBJECT.test(options)) throw new ElrError('BAD_OPTION', `The options of ${owner} must be an object.`);
  for (const [name, value] of Object.entries(options as object)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(rules, name)) {
      const hint = suggestion(name, Object.keys(rules));
      throw new ElrError('BAD_OPTION', `${owner} has no option ${quote(name)}.${hint}`);
    }
    if (!rules[name].test(value)) {
      throw new ElrError('BAD_OPTION', `${name} must be ${rules[name].allowed}, not ${quote(value)}.`);
    }
  }
}
