// The flags of every command that trains.
import type { Command } from 'commander';
import { FIT_OPTIONS, type FitOptions } from '../api/fit.js';
import { LEARNERS } from '../api/learners.js';
import { coreOf } from '../api/model.js';
import { RUN_OPTIONS } from '../api/run.js';
import type { Model } from '../api/types.js';
import type { Option } from '../core/options.js';
import { taskOf } from '../tasks/index.js';
import { FOLLOW_UP_OPTIONS } from '../tasks/survival/options.js';
import { addFlags, type OptionVariant, omit, pick } from './flags.js';
import { list } from './parsers.js';
import { showProgress, showWarning } from './terminal.js';

function learnersText(some: readonly string[]): string {
  const others = Object.keys(LEARNERS).filter((name) => !some.includes(name));
  return others.length > 0 && others.length < some.length / 3
    ? `all but ${others.join(', ')}`
    : some.join(', ');
}

const isSame = (a: Option, b: Option): boolean =>
  a.help === b.help && a.allowed === b.allowed && a.default === b.default;

function learnerOptions(): Record<string, OptionVariant[]> {
  const declarations = Object.entries(LEARNERS).flatMap(([learner, { options }]) =>
    Object.entries(options).map(([name, option]) => ({ learner, name, option })),
  );
  const byName: Record<string, OptionVariant[]> = {};
  for (const { name, option } of declarations) {
    byName[name] ??= [];
    if (byName[name].some((variant) => isSame(variant, option))) continue;
    const alike = declarations.filter((other) => other.name === name && isSame(other.option, option));
    byName[name].push({ ...option, learners: learnersText(alike.map(({ learner }) => learner)) });
  }
  return byName;
}

/** Each option that some learner takes, with each different way in which the learners declare it. */
export const LEARNER_OPTIONS = learnerOptions();

const ABOUT_THE_MODEL = ['model', 'task', 'classWeights', 'threshold', 'confidenceIntervals'] as const;

export function withFitFlags(command: Command): Command {
  const others = [...ABOUT_THE_MODEL, ...Object.keys({ ...FOLLOW_UP_OPTIONS, ...RUN_OPTIONS })];
  addFlags(command.optionsGroup('Columns:'), omit(FIT_OPTIONS, others));
  addFlags(
    command.optionsGroup('Survival data (time to an event), in place of --target:'),
    FOLLOW_UP_OPTIONS,
  );
  addFlags(command.optionsGroup('Model:'), { ...pick(FIT_OPTIONS, ABOUT_THE_MODEL), ...LEARNER_OPTIONS });
  return addFlags(command.optionsGroup('Running:'), RUN_OPTIONS);
}

export const hasSeveralTargets = (model: Model): boolean =>
  [taskOf(coreOf(model).meta.outcome).columnOptions.target].flat().length > 1;

/** --target is a list of columns only where there can be `several`. */
export const targetsOf = (target: FitOptions['target'], several: boolean): FitOptions['target'] =>
  several && typeof target === 'string' ? list(target) : target;

export const toFitOptions = <Flags extends Pick<FitOptions, 'target' | 'task'>>(flags: Flags) => ({
  ...flags,
  target: targetsOf(flags.target, flags.task === 'regression'),
  onProgress: showProgress,
  onWarning: showWarning,
});
