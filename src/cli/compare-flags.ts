// The flags that say which learners to compare, and by which losses.

import { existsSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Command, InvalidArgumentError } from 'commander';
import { ElrError } from '../core/errors.js';
import { ioError } from '../io/node/files.js';
import { LOSS_NAMES, type Loss } from '../validation/compare/losses.js';
import type { LearnerChoice } from '../validation/compare/options.js';
import { withFitFlags } from './fit-flags.js';
import type { Argument } from './flags.js';
import { list } from './parsers.js';

/** `hidden=200`, read as the flag `--hidden 200` would be. */
function setting(text: string): [string, unknown] {
  const [, key, value] = /^([^=]*?)\s*=\s*(.*)$/s.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError("A learner's option is written as name=value.");
  const flag = withFitFlags(new Command()).options.find(
    (option) => option.name() === key || option.attributeName() === key,
  );
  if (!flag) return [key, value];
  if (!flag.required) return [flag.attributeName(), { true: true, false: false }[value] ?? value];
  return [flag.attributeName(), flag.parseArg ? flag.parseArg(value.replaceAll(';', ','), undefined) : value];
}

/** `logistic,ls-elr:hidden=200,gamma=10,part`: a colon starts a learner's options. The flag may be repeated. */
export function learnerChoices(text: string, earlier: LearnerChoice[] = []): LearnerChoice[] {
  const found: object[] = [];
  for (const item of list(text)) {
    const [, model, rest] = /^(?:([^:=]+)(?::|$))?(.*)$/s.exec(item) ?? [];
    if (model) found.push({ model: model.trim() });
    if (!rest) continue;
    if (found.length === 0)
      throw new InvalidArgumentError("Start with a learner's name, as in ls-elr:hidden=200.");
    found.push({ ...found.pop(), ...Object.fromEntries([setting(rest.trim())]) });
  }
  return [...earlier, ...(found as LearnerChoice[])];
}

/** How the learners and the losses are typed. */
export const COMPARISON_ARGUMENTS: Readonly<Record<'models' | 'losses', Argument>> = {
  models: {
    parse: learnerChoices,
    values: "a learner's options follow a colon, as in part,ls-elr:hidden=200,gamma=10",
  },
  losses: {
    values: `${LOSS_NAMES.join(', ')}, or a .js or .mjs file whose default export is a loss function`,
  },
};

async function importLoss(path: string): Promise<Loss> {
  if (!existsSync(path)) throw ioError('read', path, { code: 'ENOENT' });
  const { default: loss } = await import(pathToFileURL(path).href).catch((cause) => {
    throw new ElrError('BAD_OPTION', `The loss in ${path} cannot be loaded: ${String(cause)}`, { cause });
  });
  if (typeof loss === 'function') return { name: basename(path, extname(path)), loss };
  throw new ElrError(
    'BAD_OPTION',
    `The default export of ${path} must be a function that gives a row's loss.`,
  );
}

/** Names stay names, and files are loaded. */
export async function loadLosses(names: readonly string[] | undefined): Promise<Loss[] | undefined> {
  return (
    names && Promise.all(names.map((name) => (/\.[cm]?js$/.test(name) ? importLoss(name) : (name as Loss))))
  );
}
