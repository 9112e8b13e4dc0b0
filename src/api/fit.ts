import { ElrError, quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import {
  BOOLEAN,
  checkOptions,
  either,
  LABEL,
  LIST,
  NAME,
  NAMES,
  OBJECT,
  oneOf,
  POSITIVE,
  type Rule,
  rule,
} from '../core/options.js';
import { suggestion } from '../core/suggestion.js';
import { type DatasetOptions, surveyData } from '../data/dataset.js';
import { type Data, openData } from '../data/memory-table.js';
import { assignRoles, type RoleOptions } from '../data/roles.js';
import type { ClassOutcome, Input } from '../data/schema.js';
import type { Table } from '../data/table.js';
import type { Learner, Run, TrainingData } from '../learners/contract.js';
import { checkThresholdRule, type ThresholdRule } from '../stats/threshold.js';
import { describeFit, type Fitted, toModel } from './fitted.js';
import { LEARNERS, type LearnerName, type LearnerOptions } from './learners.js';
import { RUN_RULES, type RunOptions, withRun } from './run.js';
import { fitSurvival } from './survival.js';
import { CENSORING_RULES, type CensoringOptions, checkSurvivalOptions, HORIZON } from './survival-options.js';
import type { Classifier, Model, Regressor, SurvivalModel } from './types.js';

/** The options of `fit`. Each learner refuses those that it does not use. */
export interface FitOptions
  extends RoleOptions,
    DatasetOptions,
    CensoringOptions,
    RunOptions,
    LearnerOptions {
  /** The learner. The default is `'ls-elr'`. */
  readonly model?: LearnerName;
  /** For two classes, the probability from which a row is positive (0.5 by default), or a rule that chooses it. */
  readonly threshold?: ThresholdRule;
}

export const ROLE_RULES = {
  target: either(NAME, NAMES),
  time: NAME,
  event: NAME,
  weights: either(NAME, LIST),
  group: either(NAME, LIST),
};
export const THRESHOLD = rule(
  'a threshold or a rule for one',
  (value) => checkThresholdRule(value) !== undefined,
);

const COMMON_RULES = {
  ...RUN_RULES,
  ...ROLE_RULES,
  model: oneOf(...Object.keys(LEARNERS)),
  task: rule('"classification", since only "elm" does regression', (value) => value === 'classification'),
  features: NAMES,
  ignore: NAMES,
  categorical: NAMES,
  caseSensitive: BOOLEAN,
  positive: LABEL,
  classWeights: rule(
    '"balanced", or an object with a positive number for each label',
    (value) =>
      value === 'balanced' || (OBJECT.test(value) && Object.values(value as object).every(POSITIVE.test)),
  ),
  threshold: THRESHOLD,
  horizon: HORIZON,
};

/** Checks the options, and drops those that are undefined so that they hide no default. */
export function checkFitOptions(
  options: FitOptions,
  more?: Record<string, Rule>,
): FitOptions & { model: LearnerName } {
  const model = options?.model ?? 'ls-elr';
  if (!Object.hasOwn(LEARNERS, model)) {
    const hint =
      suggestion(String(model), Object.keys(LEARNERS)) || ` Choose from ${Object.keys(LEARNERS).join(', ')}.`;
    throw new ElrError('BAD_OPTION', `There is no model ${quote(model)}.${hint}`);
  }
  const isCox = model === 'cox';
  checkOptions(
    options,
    { ...COMMON_RULES, ...(!isCox && CENSORING_RULES), ...LEARNERS[model].rules, ...more },
    model,
  );
  checkSurvivalOptions(options);
  if (isCox && options.horizon === undefined) {
    const needs = `${optionName('time')}, ${optionName('event')} and ${optionName('horizon')}`;
    throw new ElrError('BAD_OPTION', `cox fits censored follow-up, so it needs ${needs}.`);
  }
  const classOption = (['positive', 'classWeights', 'threshold'] as const).find(
    (name) => options[name] !== undefined,
  );
  if (options.task === 'regression' && classOption) {
    throw new ElrError('BAD_OPTION', `A regression has no classes, so it takes no ${quote(classOption)}.`);
  }
  return { ...Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)), model };
}

export function checkTwoClasses(outcome: ClassOutcome, threshold?: ThresholdRule): void {
  if (threshold === undefined || outcome.classes.length === 2) return;
  throw new ElrError(
    'BAD_OPTION',
    `"threshold" needs two classes, but ${quote(outcome.target)} has ${outcome.classes.length}.`,
  );
}

function countDeclared({ names, declared }: Table, inputs: readonly Input[]): TrainingData['declaredLevels'] {
  if (!declared) return undefined;
  const counts = new Map(
    declared.map((levels, j) => [names[j], levels === 'number' ? undefined : levels?.length]),
  );
  return inputs.map(({ name }) => counts.get(name));
}

async function fitTargets(
  learner: Learner<LearnerOptions>,
  dataset: TrainingData,
  options: FitOptions,
  run: Run,
): Promise<Fitted> {
  if (dataset.outcome.kind === 'classifier') checkTwoClasses(dataset.outcome, options.threshold);
  return describeFit(dataset, await learner.fit(dataset, options, run), options.threshold);
}

/** Trains a model: of survival with a `horizon`, a regressor with `task: 'regression'`, and otherwise a classifier. */
export function fit(
  data: Data,
  options: FitOptions & { horizon: number | readonly number[] },
): Promise<SurvivalModel>;
export function fit(
  data: Data,
  options: FitOptions & { task: 'regression'; target: string },
): Promise<Regressor<number>>;
export function fit(
  data: Data & { y: ArrayLike<number> },
  options: FitOptions & { task: 'regression' },
): Promise<Regressor<number>>;
export function fit(data: Data, options: FitOptions & { task: 'regression' }): Promise<Regressor>;
export function fit(
  data: Data,
  options?: FitOptions & { task?: 'classification'; horizon?: undefined },
): Promise<Classifier>;
export function fit(data: Data, options?: FitOptions): Promise<Model>;
export async function fit(data: Data, given: FitOptions = {}): Promise<Model> {
  const options = checkFitOptions(given);
  return withRun(options, typeof (options.threshold ?? 0) !== 'number', async (run, warnings) => {
    const roles = assignRoles(await openData(data), options);
    const learner = LEARNERS[options.model];
    const onRows = (rows: number): Promise<void> => {
      learner.checkRows?.(rows);
      return run.report('reading', rows);
    };
    const dataset = await surveyData(roles, options, { ...run, onRows });
    const training = { ...dataset, declaredLevels: countDeclared(roles.table, dataset.inputs) };
    const fitting = dataset.outcome.kind === 'survival' ? fitSurvival : fitTargets;
    return toModel(options.model, dataset, fitting(learner, training, options, run), run.seed, warnings);
  });
}
