// How the command line writes the library's options. An option that is not listed here is written in the usual way:
// `classWeights` is --class-weights, and a switch that is off is --no-clip.
import { respellOptions } from '../core/option-names.js';

interface Spelling {
  /** The flag's name, if it is not the option's. */
  readonly name?: string;
  /** Whether the flag can only turn the option off. */
  readonly onlyOff?: boolean;
  /** The words for true and false, where the option also takes other words. */
  readonly words?: Readonly<Record<string, string>>;
}

const SPELLINGS: Readonly<Record<string, Spelling>> = {
  keepRows: { name: 'rows', onlyOff: true },
  stratify: { onlyOff: true },
  groups: { onlyOff: true },
  scale: { words: { true: 'robust', false: 'none' } },
};

export const spellingOf = (option: string): Spelling =>
  Object.hasOwn(SPELLINGS, option) ? SPELLINGS[option] : {};

export function flagName(option: string, off = false): string {
  const { name = option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`), onlyOff } =
    spellingOf(option);
  return `--${off || onlyOff ? 'no-' : ''}${name}`;
}

/** A message of the library, with each option named by its flag. */
export const withFlags = (message: string): string =>
  respellOptions(message, (option, given) => {
    const value = given && (spellingOf(option).words?.[given] ?? given);
    if (value === undefined || value === 'true' || value === 'false')
      return flagName(option, value === 'false');
    return `${flagName(option)} ${/^\w[\w:=.-]*$/.test(value) ? value : `"${value}"`}`;
  });
