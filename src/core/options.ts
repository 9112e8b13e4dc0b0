// Declaring and checking options. An option is declared once: its check, its type, its flag, its line in the command's help
// and its row in the manual all come from that declaration.
import { ElrError, quote } from './errors.js';
import { optionName } from './option-names.js';
import { suggestion } from './suggestion.js';

/** A form in which a value can be typed as text. `'pairs'` is `name=number`, with commas between the pairs. */
export type Syntax = 'switch' | 'number' | 'numbers' | 'word' | 'column' | 'columns' | 'words' | 'pairs';

/** The values that an option allows. */
export interface Rule<Value = unknown> {
  /** What is allowed, in words that follow "must be". */
  readonly allowed: string;
  /** Empty if only a program can give the value, as with a function. Such an option has no flag. */
  readonly syntax: readonly Syntax[];
  test(value: unknown): value is Value;
}

export interface Option<Value = unknown> extends Rule<Value> {
  /** One sentence. A default that depends on the data or on other options is described here. */
  readonly help: string;
  readonly default?: Value;
}

export interface OptionWithDefault<Value> extends Option<Value> {
  readonly default: Value;
}

/** Declarations by name. */
export type Options = Readonly<Record<string, Option>>;

type ValueOf<Declared> = Declared extends Rule<infer Value> ? Value : never;

/** What a caller may give for some declared options. */
export type OptionValues<Declared> = { readonly [Name in keyof Declared]?: ValueOf<Declared[Name]> };

type Defaults<Declared> = {
  readonly [Name in keyof Declared as Declared[Name] extends { readonly default: unknown }
    ? Name
    : never]: ValueOf<Declared[Name]>;
};

export function option<Value>(allows: Rule<Value>, help: string): Option<Value>;
export function option<Value>(
  allows: Rule<Value>,
  help: string,
  byDefault: NoInfer<Value>,
): OptionWithDefault<Value>;
export function option<Value>(allows: Rule<Value>, help: string, byDefault?: Value): Option<Value> {
  return { ...allows, help, default: byDefault };
}

/** The given options, with the declared default for each one that was not given. */
export function withDefaults<Given extends object, Declared extends Options>(
  given: Given,
  declared: Declared,
): Given & Defaults<Declared> {
  const filled: Record<string, unknown> = { ...(given as object) };
  for (const [name, { default: byDefault }] of Object.entries(declared))
    if (byDefault !== undefined) filled[name] ??= byDefault;
  return filled as Given & Defaults<Declared>;
}

export const rule = <Value = unknown>(
  allowed: string,
  test: (value: unknown) => boolean,
  ...syntax: Syntax[]
): Rule<Value> => ({ allowed, syntax, test: test as Rule<Value>['test'] });

export const either = <Rules extends Rule[]>(...rules: Rules): Rule<ValueOf<Rules[number]>> =>
  rule(
    rules.map(({ allowed }) => allowed).join(' or '),
    (value) => rules.some(({ test }) => test(value)),
    ...new Set(rules.flatMap(({ syntax }) => syntax)),
  );

const syntaxOf = (value: unknown): Syntax =>
  typeof value === 'boolean' ? 'switch' : typeof value === 'number' ? 'number' : 'word';

export const oneOf = <const Values extends unknown[]>(...values: Values): Rule<Values[number]> =>
  rule(values.map(quote).join(' or '), (value) => values.includes(value), ...new Set(values.map(syntaxOf)));

export const numberThat = (allowed: string, test: (value: number) => boolean): Rule<number> =>
  rule(allowed, (value) => typeof value === 'number' && test(value), 'number');

export const wholeNumber = (low: number, high: number): Rule<number> =>
  numberThat(`a whole number from ${low} to ${high}`, (v) => Number.isInteger(v) && v >= low && v <= high);

export const callback = <Argument>(): Rule<(argument: Argument) => void> =>
  rule('a function', (v) => typeof v === 'function');

/** A plain or typed array. Whoever reads it checks its items, and can then name the row. */
export const listOf = <Item>(): Rule<ArrayLike<Item>> =>
  rule('an array', (v) => Array.isArray(v) || ArrayBuffer.isView(v));

/** Not a list, and not a Map, whose entries would silently count for nothing. */
export const objectOf = <Value>(): Rule<Value> =>
  rule('an object', (v) => typeof v === 'object' && v !== null && !(Symbol.iterator in v));

export const POSITIVE = numberThat('a positive number', (v) => v > 0 && v < Infinity);
export const NUMBER = numberThat('a number', () => true);
export const BOOLEAN: Rule<boolean> = oneOf(true, false);
export const FUNCTION = callback<never>();
export const NAME = rule<string>('a column name', (v) => typeof v === 'string', 'column');
export const NAMES = rule<readonly string[]>(
  'an array of column names',
  (v) => Array.isArray(v) && v.every(NAME.test),
  'columns',
);
export const LIST = listOf<unknown>();
export const OBJECT = objectOf<object>();
export const LABEL = rule<string | number | boolean>(
  'a label',
  (v) => ['string', 'number', 'boolean'].includes(typeof v),
  'word',
);
export const SEED = wholeNumber(0, 2 ** 32 - 1);
export const PRECISION = oneOf('fast', 'f64');

/** Refuses an option that is unknown or not allowed. One that is `undefined` counts as not given. */
export function checkOptions(options: unknown, rules: Readonly<Record<string, Rule>>, owner: string): void {
  if (!OBJECT.test(options)) throw new ElrError('BAD_OPTION', `The options of ${owner} must be an object.`);
  for (const [name, value] of Object.entries(options as object)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(rules, name)) {
      const hint = suggestion(name, Object.keys(rules));
      throw new ElrError('BAD_OPTION', `${owner} has no option ${quote(name)}.${hint}`);
    }
    if (!rules[name].test(value)) {
      throw new ElrError(
        'BAD_OPTION',
        `${optionName(name)} must be ${rules[name].allowed}, not ${quote(value)}.`,
      );
    }
  }
}
