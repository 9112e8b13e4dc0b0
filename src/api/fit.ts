import { type Dataset, type DatasetOptions, surveyData } from '../data/dataset.js';
import { type Data, openData } from '../data/memory-table.js';
import { assignRoles, type RoleOptions } from '../data/roles.js';
import type { ClassOutcome, Input } from '../data/schema.js';
import type { Table } from '../data/table.js';
import { ElrError, quote } from '../errors.js';
import type { HeldOut, Learner, Run, TrainingData } from '../learners/contract.js';
import { type Link, probabilitiesOf } from '../learners/link.js';
import { columnOf } from '../linalg/matrix.js';
import { checkThresholdRule, chooseThreshold, type ThresholdRule } from '../metrics/threshold.js';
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
  rule,
  suggestion,
} from '../options.js';
import { writeContainer } from './container.js';
import { LEARNERS, type LearnerName, type LearnerOptions, load } from './learners.js';
import type { Meta } from './model.js';
import { RUN_RULES, type RunOptions, withRun } from './run.js';
import { type Fitted, fitSurvival } from './survival.js';
import { CENSORING_RULES, type CensoringOptions, checkSurvivalOptions, HORIZON } from './survival-options.js';
import { tuningFigures } from './tuning-figures.js';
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
export function checkFitOptions(options: FitOptions): FitOptions & { model: LearnerName } {
  const model = options?.model ?? 'ls-elr';
  if (!Object.hasOwn(LEARNERS, model)) {
    const hint =
      suggestion(String(model), Object.keys(LEARNERS)) || ` Choose from ${Object.keys(LEARNERS).join(', ')}.`;
    throw new ElrError('BAD_OPTION', `There is no model ${quote(model)}.${hint}`);
  }
  const isCox = model === 'cox';
  checkOptions(options, { ...COMMON_RULES, ...(!isCox && CENSORING_RULES), ...LEARNERS[model].rules }, model);
  checkSurvivalOptions(options);
  if (isCox && options.horizon === undefined) {
    const needs = '"time", "event" and "horizon" (--time, --event, --horizon)';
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

/** Applies a threshold's rule to scores that the model did not learn from. */
export function thresholdFor(
  rule: ThresholdRule,
  { positive }: ClassOutcome,
  link: Link,
  { rows, scores }: Omit<HeldOut, 'folds'>,
): number {
  const actual = rows.targets.map((label) => (label === positive ? 1 : 0));
  return chooseThreshold(
    rule,
    actual,
    columnOf(probabilitiesOf(link, positive, scores), positive, 2),
    rows.weights,
  );
}

function prevalenceOf({ outcome, classWeights }: Dataset): number | undefined {
  if (outcome.kind !== 'classifier' || classWeights.length > 2) return undefined;
  return classWeights[outcome.positive] / (classWeights[0] + classWeights[1]);
}

function explainSingular(cause: unknown): never {
  if (!(cause instanceof ElrError && cause.code === 'SINGULAR')) throw cause;
  const likely =
    'Most likely "gamma" (--gamma) is extreme, unscaled inputs are huge, or a few rows hold nearly all the weight.';
  throw new ElrError('SINGULAR', `The model's equations cannot be solved. ${likely} ${cause.message}`, {
    cause,
  });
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
  const { outcome } = dataset;
  const { threshold = 0.5 } = options;
  if (outcome.kind === 'classifier') checkTwoClasses(outcome, options.threshold);
  const trained = await learner.fit(dataset, options, run);
  const { link, heldOut } = trained;
  return {
    ...trained,
    threshold:
      outcome.kind === 'classifier' && heldOut
        ? thresholdFor(threshold, outcome, link, heldOut)
        : Number(threshold),
    details: {
      classRows: outcome.kind === 'classifier' ? dataset.classRows : undefined,
      prevalence: prevalenceOf(dataset),
      thresholdRule: typeof threshold === 'number' ? undefined : threshold,
      ...trained.details,
      tuning: tuningFigures(dataset, trained),
    },
  };
}

/** Trains a model: of survival with a `horizon`, a regressor with `task: 'regression'`, and otherwise a classifier. */
export function fit(
  data: Data,
  options: FitOptions & { horizon: number | readonly number[] },
): Promise<SurvivalModel>;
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
    const { inputs, outcome, rows, leftOut } = dataset;
    const training = { ...dataset, declaredLevels: countDeclared(roles.table, inputs) };
    const fitting = (outcome.kind === 'survival' ? fitSurvival : fitTargets)(learner, training, options, run);
    const { link, threshold = 0.5, details, state, arrays } = await fitting.catch(explainSingular);
    const summary = { rows, leftOut, seed: run.seed, ...details, warnings };
    const meta: Meta = {
      type: 'model',
      learner: options.model,
      inputs,
      outcome,
      link,
      threshold,
      summary,
      state,
    };
    return load(writeContainer({ meta, arrays }));
  });
}
