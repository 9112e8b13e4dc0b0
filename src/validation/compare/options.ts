// The options of `compare`, all checked before any row is read.

import { checkFitOptions, type FitOptions } from '../../api/fit.js';
import { LEARNERS, type LearnerName, type LearnerOptions } from '../../api/learners.js';
import { ElrError, quote } from '../../core/errors.js';
import {
  BOOLEAN,
  checkOptions,
  either,
  numberThat,
  OBJECT,
  type OptionValues,
  option,
  POSITIVE,
  rule,
} from '../../core/options.js';
import { suggestion } from '../../core/suggestion.js';
import type { Data } from '../../data/memory-table.js';
import type { Costs } from '../../stats/row-losses.js';
import type { CensoringOptions } from '../../stats/survival/weights.js';
import { CENSORING_OPTIONS } from '../../tasks/survival/options.js';
import type { CrossValidateOptions } from '../cross-validate.js';
import { RESAMPLES, resampleCount } from '../estimate.js';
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
    'The learners; by default those of ls-elr, logistic, naive-bayes, bayes-net, mlp and part that fit the task, or for survival ls-elr, logistic and cox.',
  ),
  losses: option(someOf<Loss>(), "The losses, of which the first decides; by default all of the task's own."),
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
    'For the cost loss, falsePositiveCost and falseNegativeCost.',
  ),
  paperLoss: option(
    BOOLEAN,
    "Adds the CML paper's own loss and two-stage choice, which never decide the best learner.",
  ),
  ...SPLIT_OPTIONS,
  holdout: option(
    either(
      BOOLEAN,
      numberThat('the share that trains, between 0 and 1', (share) => share > 0 && share < 1),
    ),
    'Makes one split in place of folds, in which this share of the rows trains, or 0.66 if no share is given.',
  ),
  test: option(
    rule<Data>('data', (value) => value === Object(value)),
    'Rows to test on in place of folds, so that all of the data trains.',
  ),
  bootstrap: option(RESAMPLES, "For survival, the number of resamples for the figures' intervals.", 200),
  weka: option(
    BOOLEAN,
    'Splits the rows exactly as Weka does and, like Weka, decides a tie for the first class.',
  ),
};

/** The options of `compare`. A learner's option that is given here goes to every learner that has it. */
export interface CompareOptions
  extends Omit<CrossValidateOptions, 'model' | 'task'>,
    OptionValues<typeof COMPARE_OPTIONS> {}

export interface ComparedLearner {
  readonly name: string;
  /** Those that are its own. */
  readonly own: Omit<LearnerChoice, 'model' | 'name'>;
  readonly options: FitOptions & { readonly model: LearnerName };
}

export interface CompareSettings extends Pick<CompareOptions, 'test' | 'weka' | 'costs' | 'paperLoss'> {
  /** The options that are no one learner's. */
  readonly common: FitOptions;
  /** 0 for no intervals. */
  readonly resamples: number;
  readonly compared: readonly ComparedLearner[];
  readonly losses: readonly NamedLoss[];
  readonly split: SplitOptions & { readonly holdout?: number };
}

const DEFAULT_MODELS: LearnerName[] = ['ls-elr', 'logistic', 'naive-bayes', 'bayes-net', 'mlp', 'part'];
const SURVIVAL_MODELS: LearnerName[] = ['ls-elr', 'logistic', 'cox'];
const SURVIVAL_LOSSES: Loss[] = ['brier', 'log'];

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
        `${quote(name)} (--${name}) fixes the splits, so it cannot go with ${quote(other)}.`,
      );
  }
}

/** Refuses a regression, and the options that are only for classes or only for follow-up. */
function checkTask(options: CompareOptions & Pick<FitOptions, 'task'>): void {
  const refuse = (text: string): ElrError => new ElrError('BAD_OPTION', text);
  if ((options.task ?? 'classification') !== 'classification')
    throw refuse(
      'compare is for classifiers and censored follow-up. For a regression, use crossValidate (elr validate).',
    );
  if (options.horizon === undefined) {
    if (options.bootstrap !== undefined)
      throw refuse('"bootstrap" is for censored follow-up, which needs a "horizon".');
    return;
  }
  const other = (['weka', 'costs', 'paperLoss'] as const).find((name) => options[name]);
  if (other) throw refuse(`${quote(other)} is for classifiers, so it cannot go with a "horizon".`);
  if (options.losses?.some((loss) => !SURVIVAL_LOSSES.includes(loss)))
    throw refuse('With a "horizon" the losses are "brier" and "log".');
}

const where = (options: object, keep: (name: string) => boolean): Record<string, unknown> =>
  Object.fromEntries(Object.entries(options).filter(([name, value]) => value !== undefined && keep(name)));

const takes = (model: string, option: string): boolean =>
  Object.hasOwn(LEARNERS[model as LearnerName].options, option) ||
  (model !== 'cox' && Object.hasOwn(CENSORING_OPTIONS, option));
const isLearners = (option: string): boolean => Object.keys(LEARNERS).some((model) => takes(model, option));

function readLearner(
  given: LearnerName | LearnerChoice,
  common: FitOptions,
  shared: object,
): ComparedLearner {
  const choice: LearnerChoice = typeof given === 'string' ? { model: given } : given;
  if (!OBJECT.test(choice) || choice.model === undefined)
    throw new ElrError('BAD_OPTION', 'Each of "models" must be a learner\'s name or { model, …options }.');
  const { model, name, ...rest } = choice;
  if (name !== undefined && (typeof name !== 'string' || !name.trim()))
    throw new ElrError('BAD_OPTION', `A learner's name must be text, not ${quote(name)}.`);
  const own = where(rest, () => true);
  checkFitOptions({ horizon: common.horizon, ...own, model });
  const misplaced = Object.keys(own).find(
    (key) => key === 'task' || !(takes(model, key) || OWN_OPTIONS.some((option) => option === key)),
  );
  if (misplaced)
    throw new ElrError(
      'BAD_OPTION',
      `${quote(misplaced)} must be the same for all learners, so it cannot be one's own.`,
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

function readCommon(options: Record<string, unknown>): FitOptions {
  if ('model' in options) throw new ElrError('BAD_OPTION', 'compare takes a list of learners, in "models".');
  try {
    return checkFitOptions(options);
  } catch (cause) {
    checkOptions(
      where(options, (name) => suggestion(name, Object.keys(COMPARE_OPTIONS)) !== ''),
      COMPARE_OPTIONS,
      'compare',
    );
    throw new ElrError('BAD_OPTION', (cause as Error).message.replace(/^ls-elr/, 'compare'), { cause });
  }
}

export function readCompareOptions(given: CompareOptions): CompareSettings {
  if (!OBJECT.test(given)) checkOptions(given, {}, 'compare');
  checkOptions(
    where(given, (name) => Object.hasOwn(COMPARE_OPTIONS, name)),
    COMPARE_OPTIONS,
    'compare',
  );
  checkTask(given);
  const survival = given.horizon !== undefined;
  checkExclusive(given);
  checkSplitOptions(given);
  const common = readCommon(
    where(given, (name) => !Object.hasOwn(COMPARE_OPTIONS, name) && !isLearners(name)),
  );
  const shared = where(given, (name) => name !== 'task' && isLearners(name));

  const {
    models = survival ? SURVIVAL_MODELS : DEFAULT_MODELS,
    holdout,
    folds,
    repeats,
    stratify,
    orderBy,
    test,
    weka,
    costs,
    paperLoss,
  } = given;
  const compared = Array.from(models, (model) => readLearner(model, common, shared));
  const unused = Object.keys(shared).find(
    (key) => !compared.some(({ options }) => takes(options.model, key)),
  );
  if (unused) throw new ElrError('BAD_OPTION', `None of these learners has the option ${quote(unused)}.`);
  const twice = compared.find(({ name }, at) => compared.findIndex((other) => other.name === name) < at);
  if (twice)
    throw new ElrError(
      'BAD_OPTION',
      `Two learners are called ${quote(twice.name)}; give each its own "name".`,
    );
  const share = holdout === true ? DEFAULT_HOLDOUT : holdout || undefined;
  return {
    common,
    compared,
    resamples: resampleCount(given.bootstrap ?? COMPARE_OPTIONS.bootstrap.default),
    losses: readLosses(given.losses ?? (survival ? SURVIVAL_LOSSES : undefined), costs),
    split: { holdout: share, folds, repeats, stratify, orderBy },
    test,
    weka,
    costs,
    paperLoss,
  };
}
