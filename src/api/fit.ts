import { ElrError, quote, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import type { Options, OptionValues } from '../core/options.js';
import { checkOptions, oneOf, option } from '../core/options.js';
import { suggestion } from '../core/suggestion.js';
import { type Data, openData } from '../data/memory-table.js';
import { ROLE_OPTIONS, type Roles } from '../data/roles.js';
import type { Input } from '../data/schema.js';
import { INPUT_OPTIONS } from '../data/survey.js';
import type { Table } from '../data/table.js';
import { pauseIfDue } from '../engine/host.js';
import type { Run, TrainingData } from '../learners/contract.js';
import { asksForEq15 } from '../learners/extreme/least-squares.js';
import { sum } from '../linalg/matrix.js';
import { assignRoles, type Dataset, surveyData } from '../tasks/dataset.js';
import { checkTaskOptions, TASK_OPTIONS, TASKS, taskTypeFor } from '../tasks/index.js';
import { warnOfLeaks } from '../tasks/leaks.js';
import type { DataWithKeys, WithColumns } from './column-names.js';
import { finishModel } from './finish.js';
import {
  CONFIDENCE_OPTIONS,
  checkConfidenceOptions,
  refitOptions,
  withConfidenceIntervals,
} from './intervals/confidence.js';
import { LEARNERS, type LearnerName, type LearnerOptions, learnerNamed, learnersWhere } from './learners.js';
import { RUN_OPTIONS, withRun } from './run.js';
import type { Classifier, Model, Regressor, SurvivalModel } from './types.js';

/** The options that every learner takes. */
export const FIT_OPTIONS = {
  ...TASK_OPTIONS,
  ...INPUT_OPTIONS,
  ...ROLE_OPTIONS,
  model: option(
    oneOf(...(Object.keys(LEARNERS) as LearnerName[])),
    'The learner, which is the method that fits the model. The default is auto, or ls-elr if you give an option that ls-elr takes and auto does not.',
  ),
  ...CONFIDENCE_OPTIONS,
  ...RUN_OPTIONS,
};

/** The options of `fit`. Each learner refuses those that it does not use. */
export interface FitOptions extends OptionValues<typeof FIT_OPTIONS>, LearnerOptions {}

/** The first release's default was `ls-elr`, so a program that gives its options and no `model` still gets it. */
export function defaultLearner(options: FitOptions): LearnerName {
  const { auto, 'ls-elr': lsElr } = LEARNERS;
  const needsLsElr = Object.entries(options).some(
    ([name, value]) =>
      value !== undefined && Object.hasOwn(lsElr.options, name) && !Object.hasOwn(auto.options, name),
  );
  return needsLsElr ? 'ls-elr' : 'auto';
}

/** Refuses a learner that cannot fit the task which the options ask for. */
function checkSupports(model: LearnerName, options: FitOptions): void {
  const task = taskTypeFor(options);
  const { tasks } = LEARNERS[model];
  if (tasks.includes(task.name)) return;
  const own = Object.values(TASKS).filter(({ name }) => tasks.includes(name));
  const able = learnersWhere((learner) => learner.tasks.includes(task.name));
  const way =
    (own.length === 1 && own[0].usage) ||
    `For ${task.title}, set ${optionName('model')} to ${able.join(', ')}.`;
  throw new ElrError(
    'BAD_OPTION',
    `${model} is for ${own.map(({ title }) => title).join(' and ')}, not for ${task.title}. ${way}`,
  );
}

/** Checks the options, and drops those that are undefined so that they hide no default. */
export function checkFitOptions(options: FitOptions, more?: Options): FitOptions & { model: LearnerName } {
  const model = options?.model ?? defaultLearner(options ?? {});
  if (!Object.hasOwn(LEARNERS, model)) {
    const hint =
      suggestion(String(model), Object.keys(LEARNERS)) || ` Choose from ${Object.keys(LEARNERS).join(', ')}.`;
    throw new ElrError('BAD_OPTION', `There is no model ${quote(model)}.${hint}`);
  }
  checkOptions(options, { ...FIT_OPTIONS, ...LEARNERS[model].options, ...more }, model);
  checkSupports(model, options);
  checkTaskOptions(options);
  checkConfidenceOptions(options);
  return { ...Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)), model };
}

function countDeclared({ names, declared }: Table, inputs: readonly Input[]): TrainingData['declaredLevels'] {
  if (!declared) return undefined;
  const counts = new Map(
    declared.map((levels, j) => [names[j], levels === 'number' ? undefined : levels?.length]),
  );
  return inputs.map(({ name }) => counts.get(name));
}

/** Warns of inputs that give the outcome away, and of weights that would make the learner see hardly any rows. */
export function warnOfData(data: Dataset, model: LearnerName, { warn }: Run): void {
  warnOfLeaks(data, warn);
  const meanWeight = sum(data.classWeights) / data.rows;
  if (meanWeight >= 0.5 || LEARNERS[model].relativeWeights) return;
  const message =
    `The weights average ${+meanWeight.toPrecision(2)}, and ${quote(model)} reads a weight as a number of rows, ` +
    'so it acts as if there were fewer rows than there are. Rescale the weights so that they average 1.';
  warn({ code: 'small-weights', value: meanWeight, message });
}

async function fitRoles(
  roles: Roles,
  options: FitOptions & { model: LearnerName },
  run: Run,
  warnings: readonly Warning[],
): Promise<Model> {
  const learner = learnerNamed(options.model);
  const onRows = (rows: number): Promise<void> => {
    learner.checkRows?.(rows);
    return run.report('reading', rows);
  };
  const dataset = await surveyData(roles, options, {
    ...run,
    onRows,
    largeCategories: learner.largeCategories,
  });
  warnOfData(dataset, options.model, run);
  await pauseIfDue();
  const training = { ...dataset, declaredLevels: countDeclared(roles.table, dataset.inputs) };
  const targetRanges = asksForEq15(options) ? undefined : dataset.targetRanges;
  return finishModel(
    options,
    { ...dataset, targetRanges },
    learner.fit(training, options, run),
    run,
    warnings,
    () => ({ rows: dataset.sample }),
  );
}

/** Trains a model: of survival with a `horizon`, a regressor with `task: 'regression'`, and otherwise a classifier. */
export function fit<Key extends PropertyKey, Name extends string>(
  data: DataWithKeys<Key>,
  options: WithColumns<FitOptions, Key, Name> & { horizon: number | readonly number[] },
): Promise<SurvivalModel>;
export function fit<Key extends PropertyKey, Name extends string>(
  data: DataWithKeys<Key>,
  options: WithColumns<FitOptions, Key, Name> & { task: 'regression'; target: string },
): Promise<Regressor<number>>;
export function fit(
  data: Data & { y: ArrayLike<number> },
  options: FitOptions & { task: 'regression' },
): Promise<Regressor<number>>;
export function fit<Key extends PropertyKey, Name extends string>(
  data: DataWithKeys<Key>,
  options: WithColumns<FitOptions, Key, Name> & { task: 'regression' },
): Promise<Regressor>;
export function fit<Key extends PropertyKey, Name extends string>(
  data: DataWithKeys<Key>,
  options?: WithColumns<FitOptions, Key, Name> & { task?: 'classification'; horizon?: undefined },
): Promise<Classifier>;
export function fit<Key extends PropertyKey, Name extends string>(
  data: DataWithKeys<Key>,
  options?: WithColumns<FitOptions, Key, Name>,
): Promise<Model>;
export async function fit(data: Data, given: FitOptions = {}): Promise<Model> {
  const options = checkFitOptions(given);
  return withRun(options, typeof (options.threshold ?? 0) !== 'number', async (run, warnings) => {
    const roles = assignRoles(await openData(data), options);
    const model = await fitRoles(roles, options, run, warnings);
    if (!options.confidenceIntervals) return model;
    const same = { ...options, ...refitOptions(model, roles) };
    return withConfidenceIntervals(model, roles, (half, quiet) => fitRoles(half, same, quiet, []), run);
  });
}
