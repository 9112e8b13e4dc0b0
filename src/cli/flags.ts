// Makes flags from the library's declarations of options. A flag never has a default of its own, because some options
// change what the library does merely by being given. The library checks the values.
import { type Command, Option as CommanderOption } from 'commander';
import type { Option, Syntax } from '../core/options.js';
import { present } from '../report/format.js';
import { list, missingTexts, number, numberOrWord, numbers, pairsOrWord } from './parsers.js';
import { flagName, spellingOf, withFlags } from './spelling.js';

/** An option's declaration. `learners` says in words which learners declare it so, if not all do. */
export interface OptionVariant extends Option {
  readonly learners?: string;
}

/** How a flag's value is typed, where the declaration cannot say: for a file that the command loads, for example. */
export interface Argument {
  /** Such as `<file>`, or `[share]` if the value may be left out. */
  readonly placeholder?: string;
  /** The values, in words for `--help`. */
  readonly values?: string;
  parse?(text: string, earlier: never): unknown;
}

export const FILE: Argument = { placeholder: '<file>', parse: String };

const ARGUMENTS: Readonly<Record<string, Argument>> = {
  // A column's name may have a comma, so only the command knows whether this is a list.
  target: { placeholder: '<column>', parse: String },
  missing: { parse: missingTexts },
  classWeights: { values: 'balanced, or a list such as yes=3,no=1' },
};

/** The first of these that an option's syntax has decides how its text is read. */
const READERS: readonly (readonly [Syntax, string, Argument['parse']])[] = [
  ['pairs', '<value>', pairsOrWord],
  ['numbers', '<numbers>', numbers],
  ['columns', '<columns>', list],
  ['words', '<list>', list],
  ['column', '<column>', String],
  ['word', '<word>', String],
  ['number', '<n>', number],
];

class Flag extends CommanderOption {
  constructor(
    usage: string,
    help: string,
    private readonly option: string,
  ) {
    super(usage, help);
    // Commander would make a --no- flag's option true whenever the flag is absent.
    if (this.negate) this.preset(false).negate = false;
  }

  override attributeName(): string {
    return this.option;
  }
}

const distinct = <Item>(items: readonly Item[]): Item[] => [...new Set(items)];

/** Undefined for a switch, and for an option that only a program can give. */
function argumentOf(name: string, variants: readonly OptionVariant[]): Argument | undefined {
  const syntax = variants.flatMap((variant) => variant.syntax);
  const reader = READERS.find(([form]) => syntax.includes(form));
  if (!reader) return undefined;
  const [form, placeholder, parse] = reader;
  if (form !== 'word') return { placeholder, parse };
  const words = Object.entries(spellingOf(name).words ?? {});
  const isNumeric = syntax.includes('number');
  return {
    placeholder: isNumeric ? '<word|n>' : placeholder,
    parse(text) {
      const [switched] = words.find(([, word]) => word === text) ?? [];
      if (switched) return switched === 'true';
      return isNumeric && !variants.some(({ test }) => test(text)) ? numberOrWord(text) : text;
    },
  };
}

/** A value as it is typed. */
function typedValue(name: string, value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => typedValue(name, item)).join();
  if (typeof value !== 'object' || value === null)
    return spellingOf(name).words?.[String(value)] ?? String(value);
  const { model, ...settings } = value as Record<string, unknown>;
  return `${model}:${Object.entries(settings).map((pair) => pair.join('='))}`;
}

/** The words and pairs that an option takes. A plain number or name needs no such note. */
function choicesText(name: string, { allowed }: Option): string | undefined {
  if (!/["{]/.test(allowed)) return undefined;
  return allowed
    .replace(/ or an object$/, '')
    .replace(/\b(?:true|false)\b/g, (value) => typedValue(name, value))
    .replace(/\{ (.*?) \}/g, (_, keys: string) => `${keys.replaceAll(', ', '=N,')}=N`)
    .replace(/"(\w[\w-]*)"/g, '$1')
    .replace(/ or (?=.* or )/g, ', ');
}

function helpText(name: string, variants: readonly OptionVariant[], argument?: Argument): string {
  const noteOn = (variant: OptionVariant): string => {
    const byDefault = variant.default === undefined ? '' : typedValue(name, variant.default);
    const isObvious = !argument && variants.length === 1;
    const notes = [
      argument?.values ?? choicesText(name, variant),
      byDefault && !isObvious && `default: ${byDefault}`,
    ];
    return notes.filter(Boolean).join('; ');
  };
  const paragraphs = distinct(variants.map(({ help }) => help)).map((help) => {
    const notes = variants
      .filter((variant) => variant.help === help)
      .map((variant) => present(variant.learners && `for ${variant.learners}`, noteOn(variant)).join('; '));
    return [help, ...present(...notes).map((note) => `(${note})`)].join(' ');
  });
  return withFlags(paragraphs.join('\n'));
}

/** The flags of one option: usually one, two for a switch whose default varies, and none if it cannot be typed. */
export function flagsOf(name: string, variants: readonly OptionVariant[], own?: Argument): CommanderOption[] {
  const derived = argumentOf(name, variants);
  const argument = own || derived ? { ...derived, ...ARGUMENTS[name], ...own } : undefined;
  const help = helpText(name, variants, argument);
  if (argument) {
    const flag = new Flag(`${flagName(name)} ${argument.placeholder}`, help, name);
    return [flag.argParser((text, earlier) => argument.parse?.(text, earlier as never))];
  }
  if (!variants.some(({ syntax }) => syntax.includes('switch'))) return [];
  const turnsOff = distinct(
    variants.map((variant) => variant.default === true || spellingOf(name).onlyOff === true),
  );
  return turnsOff.sort().map((off, at) => {
    const offHelp =
      at > 0
        ? `The opposite of ${flagName(name)}.`
        : `Turns off the default, which ${help.replace(/^./, (first) => first.toLowerCase())}`;
    return new Flag(flagName(name, off), off ? offHelp : help, name);
  });
}

/** Adds the flags of all these options, but for those that the command has already. */
export function addFlags(
  command: Command,
  declared: Readonly<Record<string, Option | readonly OptionVariant[]>>,
  own: Readonly<Record<string, Argument>> = {},
): Command {
  for (const [name, variants] of Object.entries(declared)) {
    if (command.options.some((flag) => flag.attributeName() === name)) continue;
    for (const flag of flagsOf(name, [variants].flat(), own[name])) command.addOption(flag);
  }
  return command;
}

/** Some of the entries of a table of options, or of the values given for them. */
export const pick = <Entries extends object, Name extends keyof Entries>(
  entries: Entries,
  names: readonly Name[],
) => Object.fromEntries(names.map((name) => [name, entries[name]])) as Pick<Entries, Name>;

export const omit = <Entries extends object>(entries: Entries, names: readonly string[]): Entries =>
  Object.fromEntries(Object.entries(entries).filter(([name]) => !names.includes(name))) as Entries;
