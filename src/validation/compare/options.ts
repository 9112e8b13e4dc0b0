// The options of `compare`, all checked before any row is read.

import { checkFitOptions, FIT_OPTIONS, type FitOptions } from '../../api/fit.js';
import { LEARNERS, type LearnerName, type LearnerOptions } from '../../api/learners.js';
import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { Options } from '../../core/options.js';
import {
  BOOLEAN,
  checkOptions,
  either,
  OBJECT,
  type OptionValues,
  option,
  POSITIVE,
  rule,
} from '../../core/options.js';
import type { Data } from '../../data/memory-table.js';
import type { Costs } from '../../stats/row-losses.js';
import type { CensoringOptions } from '../../stats/survival/weights.js';
import type { ComparisonRules } from '../../tasks/evaluation.js';
import { evaluationOf } from '../../tasks/evaluators.js';
import { checkTaskOptions, TASKS, taskTypeFor } from '../../tasks/index.js';
import type { TaskType } from '../../tasks/task.js';
import type { CrossValidateOptions } from '../cross-validate.js';
import { RESAMPLES, resampleCount } from '../estimate.js';
import { TRAINING_SHARE } from '../holdout.js';
import { checkSplitOptions, SPLIT_OPTIONS, type SplitOptions } from '../splits.js';
import { type Loss, type NamedLoss, readLosses } from './losses.js';

/** Options of every learner that may still differ between them. The rest decide the rows and columns. */
const OWN_OPTIONS = ['threshold', 'classWeights', 'seed', 'precision', 'threads'] as const;

/** A learner with options of its own, and a name for the results. */
export interface LearnerChoice
  extends LearnerOptions,
    CensoringOptions,
    Pick<FitOptions, (typeof OWN_OPTIONS)[number]> {
  readonly model: LearnerName;
  readonly name?: string;
}

const someOf = <Item>() =>
  rule<readonly Item[]>(
    'an array that is not empty',
    (value) => Array.isArray(value) && value.length > 0,
    'words',
  );

/** What `compare` takes beyond the options of `fit`. */
export const COMPARE_OPTIONS = {
  models: option(
    someOf<LearnerName | LearnerChoice>(),
    'The learners to compare. For classes the default is ls-elr, logistic, naive-bayes, bayes-net, mlp and part. For regression it is auto, trees and ls-elr, and for survival ls-elr, logistic, cox and auto.',
  ),
  losses: option(
    someOf<Loss>(),
    'The losses to report. The first one ranks the learners. The default is every built-in loss that suits the task.',
  ),
  costs: option(
    rule<Costs>(
      '{ falsePositiveCost, falseNegativeCost }, both positive',
      (value) => {
        const { falsePositiveCost, falseNegativeCost, ...others } = Object(value);
        return (
          [falsePositiveCost, falseNegativeCost].every(POSITIVE.test) && Object.keys(others).length === 0
        );
      },
      'pairs',
    ),
    'The cost of each kind of mistake, for the loss called cost.',
  ),
  paperLoss: option(
    BOOLEAN,
    "Also reports the CML paper's loss and the learner that its rule would choose. They do not affect the ranking.",
  ),
  ...SPLIT_OPTIONS,
  holdout: option(
    either(BOOLEAN, TRAINING_SHARE),
    'Uses one split instead of cross-validation: this share of the rows is for training, and the rest for testing. Without a value the share is 0.66.',
  ),
  test: option(
    rule<Data>('data', (value) => value === Object(value)),
    'A separate table to test on, instead of cross-validation. All of the main table is then used for training.',
  ),
  bootstrap: option(
    RESAMPLES,
    'For survival, the number of bootstrap resamples for the confidence intervals.',
    200,
  ),
  weka: option(
    BOOLEAN,
    'Splits the rows exactly as Weka does and, like Weka, predicts the first class when probabilities tie.',
  ),
};

/** The options of `compare`. A learner's option that is given here goes to every learner that has it. */
export interface CompareOptions
  extends Omit<CrossValidateOptions, 'model' | 'task'>,
    OptionValues<typeof COMPARE_OPTIONS> {}

export interface ComparedLearner {
  readonly name: string;
  /** The options that were given for this learner alone. */
  readonly own: Omit<LearnerChoice, 'model' | 'name'>;
  readonly options: FitOptions & { readonly model: LearnerName };
}

export interface CompareSettings extends Pick<CompareOptions, 'test' | 'weka' | 'costs' | 'paperLoss'> {
  /** The options of `fit` that all the learners share. */
  readonly common: FitOptions;
  /** It is 0 if no intervals are wanted. */
  readonly resamples: number;
  readonly rules: ComparisonRules;
  readonly compared: readonly ComparedLearner[];
  readonly losses: readonly NamedLoss[];
  readonly split: SplitOptions & { readonly holdout?: number };
}

/** The default learners. Those that cannot fit the task are skipped, and a task may give its own list. */
const DEFAULT_MODELS: LearnerName[] = ['ls-elr', 'logistic', 'naive-bayes', 'bayes-net', 'mlp', 'part'];
const DEFAULT_HOLDOUT = 0.66;

const EXCLUSIVE = {
  test: ['holdout', 'folds', 'repeats', 'stratify', 'orderBy'],
  holdout: ['folds'],
  weka: ['group', 'stratify', 'orderBy'],
} as const;

function checkExclusive(options: CompareOptions): void {
  for (const [name, others] of Object.entries(EXCLUSIVE)) {
    const other = others.find((key) => (key === 'holdout' ? options[key] : options[key] !== undefined));
    if (other && options[name as keyof CompareOptions])
      throw new ElrError(
        'BAD_OPTION',
        `${optionName(name)} fixes the splits, so it cannot be used with ${optionName(other)}.`,
      );
  }
}

/** Refuses an option of `compare` that only another task takes. */
function checkTask(options: Record<string, unknown>, task: Pick<TaskType, 'name' | 'title'>): void {
  const allowed = evaluationOf(task).comparison.options;
  // A switch that is off asks for nothing, but `bootstrap` in any form suggests that the horizon was forgotten.
  const isGiven = (name: string): boolean =>
    name === 'bootstrap' ? options[name] !== undefined : Boolean(options[name]);
  for (const owner of Object.values(TASKS)) {
    const name = evaluationOf(owner).comparison.options.find((key) => isGiven(key) && !allowed.includes(key));
    if (name)
      throw new ElrError('BAD_OPTION', `${optionName(name)} is for ${owner.title}, not for ${task.title}.`);
  }
}

const where = (options: object, keep: (name: string) => boolean): Record<string, unknown> =>
  Object.fromEntries(Object.entries(options).filter(([name, value]) => value !== undefined && keep(name)));

const takes = (model: LearnerName, option: string): boolean => Object.hasOwn(LEARNERS[model].options, option);

/** Every option that some learner declares. */
const LEARNER_OPTIONS: Options = Object.assign({}, ...Object.values(LEARNERS).map(({ options }) => options));

function readLearner(
  given: LearnerName | LearnerChoice,
  common: FitOptions,
  shared: object,
): ComparedLearner {
  const choice: LearnerChoice = typeof given === 'string' ? { model: given } : given;
  if (!OBJECT.test(choice) || choice.model === undefined)
    throw new ElrError(
      'BAD_OPTION',
      `Each of ${optionName('models')} must be a learner's name or { model, …options }.`,
    );
  const { model, name, ...rest } = choice;
  if (name !== undefined && (typeof name !== 'string' || !name.trim()))
    throw new ElrError('BAD_OPTION', `A learner's name must be text, not ${quote(name)}.`);
  const own = where(rest, () => true);
  checkFitOptions({ horizon: common.horizon, task: common.task, ...own, model });
  const misplaced = Object.keys(own).find(
    (key) => !(takes(model, key) || OWN_OPTIONS.some((option) => option === key)),
  );
  if (misplaced)
    throw new ElrError(
      'BAD_OPTION',
      `${optionName(misplaced)} must be the same for all learners, so give it for the whole comparison and not for one learner.`,
    );
  const suffixes = Object.entries(own).map(
    ([key, value]) => ` ${key}=${typeof value === 'object' ? JSON.stringify(value) : value}`,
  );
  return {
    name: name ?? model + suffixes.join(''),
    own,
    options: checkFitOptions({ ...common, ...where(shared, (key) => takes(model, key)), ...own, model }),
  };
}

export function readCompareOptions(given: CompareOptions & Pick<FitOptions, 'task'>): CompareSettings {
  if (!OBJECT.test(given)) checkOptions(given, {}, 'compare');
  // A learner's options are checked later, by the rules of each learner that gets them.
  const shared = where(given, (name) => Object.hasOwn(LEARNER_OPTIONS, name));
  const others = where(given, (name) => !Object.hasOwn(shared, name));
  if ('model' in others)
    throw new ElrError('BAD_OPTION', `compare takes a list of learners, in ${optionName('models')}.`);
  checkOptions(others, { ...LEARNER_OPTIONS, ...FIT_OPTIONS, ...COMPARE_OPTIONS }, 'compare');
  const common: FitOptions = where(others, (name) => !Object.hasOwn(COMPARE_OPTIONS, name));
  const task = taskTypeFor(common);
  const rules = evaluationOf(task).comparison;
  checkTask(others, task);
  checkExclusive(given);
  checkSplitOptions(given);
  checkTaskOptions(common);

  const { holdout, folds, repeats, stratify, orderBy, test, weka, costs, paperLoss } = given;
  const models =
    given.models ??
    (rules.learners as LearnerName[] | undefined) ??
    DEFAULT_MODELS.filter((model) => LEARNERS[model].tasks.includes(task.name));
  const compared = Array.from(models, (model) => readLearner(model, common, shared));
  const unused = Object.keys(shared).find(
    (key) => !compared.some(({ options }) => takes(options.model, key)),
  );
  if (unused)
    throw new ElrError('BAD_OPTION', `None of these learners has the option ${optionName(unused)}.`);
  const twice = compared.find(({ name }, at) => compared.findIndex((other) => other.name === name) < at);
  if (twice)
    throw new ElrError('BAD_OPTION', `Two learners are called ${quote(twice.name)}; give each its own name.`);
  const { bootstrap = COMPARE_OPTIONS.bootstrap.default } = given;
  return {
    common,
    compared,
    rules,
    resamples: rules.options.includes('bootstrap') ? resampleCount(bootstrap) : 0,
    losses: readLosses(given.losses, task, costs),
    split: {
      holdout: holdout === true ? DEFAULT_HOLDOUT : holdout || undefined,
      folds,
      repeats,
      stratify,
      orderBy,
    },
    test,
    weka,
    costs,
    paperLoss,
  };
}
