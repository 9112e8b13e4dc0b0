// The ELR paper's study: six sets of inputs and its five learners, with our hazard model beside them, fitted on one
// part of the men and tested on the rest.

import { fit } from '../../api/fit.js';
import type { LearnerName } from '../../api/learners.js';
import { LEARNERS } from '../../api/learners.js';
import { coreOf } from '../../api/model.js';
import { RUN_OPTIONS } from '../../api/run.js';
import { ElrError, quote, type Warning } from '../../core/errors.js';
import { optionName, respellOptions } from '../../core/option-names.js';
import {
  BOOLEAN,
  FUNCTION,
  type OptionValues,
  option,
  POSITIVE,
  rule,
  SEED,
  withDefaults,
} from '../../core/options.js';
import { pickRows, sum } from '../../linalg/matrix.js';
import { prepareSurvival } from '../../stats/survival/metrics.js';
import { answersOf } from '../../tasks/scoring.js';
import { COMPARISON_LEVEL } from '../../validation/compare/figures.js';
import {
  COMPARE_OPTIONS,
  type ComparedLearner,
  type CompareSettings,
  readCompareOptions,
} from '../../validation/compare/options.js';
import { holdoutPlan, TRAINING_SHARE } from '../../validation/holdout.js';
import { scoreTable } from '../../validation/subset.js';
import { type Analysis, isSimulated, isText, tableOf } from '../cohort/analysis.js';
import type { CohortSummary } from '../cohort/build.js';
import { causesOfDeath, checkFollowUp } from './deaths.js';
import { type RiskFigures, riskFigures } from './figures.js';
import { type Categories, type InputSet, inputSetsOf } from './inputs.js';
import { PUBLISHED } from './published.js';
import { TRUE_RISK, trueRiskColumn } from './simulate.js';

export const PROSTATE_OPTIONS = {
  models: option(COMPARE_OPTIONS.models, 'The learners.', [
    'ls-elr',
    'elm',
    'logistic',
    'naive-bayes',
    'cox',
    'auto',
  ]),
  horizon: option(
    POSITIVE,
    'The horizon in months. The models predict death within this time of the diagnosis.',
    120,
  ),
  holdout: option(TRAINING_SHARE, 'The share of the men to train on. The rest are the test set.', 0.66),
  bootstrap: option(
    COMPARE_OPTIONS.bootstrap,
    'The number of bootstrap resamples for the confidence intervals.',
    200,
  ),
  paper: option(
    BOOLEAN,
    "Makes the paper's choices exactly: its codes, censoring weights, hidden layer and solver.",
    false,
  ),
  seed: option(SEED, 'The random seed for the simulated men, the split and the fits.', 1),
  threads: RUN_OPTIONS.threads,
  onProgress: option(
    rule<(stage: string, done: number, total?: number) => void>('a function', FUNCTION.test),
    'Called with the stage and how far it has come.',
  ),
  onWarning: RUN_OPTIONS.onWarning,
};
export type ProstateOptions = OptionValues<typeof PROSTATE_OPTIONS>;

export interface StudyModel {
  readonly name: string;
  readonly description: string;
  readonly inputs: number;
  /** `seconds` is the time of the fit. */
  readonly learners: readonly (RiskFigures & { readonly name: string; readonly seconds: number })[];
  readonly failed: readonly { readonly name: string; readonly message: string }[];
}

export interface ProstateStudy {
  readonly simulated: boolean;
  readonly paper: boolean;
  /** How the table was built, where the study built it. */
  readonly cohort?: CohortSummary;
  readonly men: number;
  readonly trainRows: number;
  readonly testRows: number;
  readonly horizon: number;
  /** The deaths by the horizon. */
  readonly deaths: number;
  /** The training men's risk by the horizon: the weight λ and the threshold of weighted accuracy. */
  readonly prevalence: number;
  readonly categories: Categories;
  readonly bootstrap?: { readonly resamples: number; readonly level: number };
  /** `seconds` is for all the models, and null if one of them failed. */
  readonly learners: readonly {
    readonly name: string;
    readonly model: LearnerName;
    readonly seconds: number | null;
  }[];
  readonly models: readonly StudyModel[];
  /** Death from prostate cancer with other deaths competing, by the hazard models on the last set of inputs. */
  readonly cancerDeath?: StudyModel & { readonly deaths: number };
  /** The figures of the simulator's true risk. */
  readonly ceiling?: RiskFigures;
  readonly published: typeof PUBLISHED;
  readonly warnings: readonly Warning[];
}

const PAPER_WEIGHTS = { weighting: 'paper', censoring: 'conditional' } as const;
const PAPER_LEARNERS: Partial<Record<LearnerName, object>> = {
  'ls-elr': { preset: 'paper' },
  elm: { scale: 'standard', clip: false, layer: 'uniform', calibration: 'none' },
};
/**
 * Without `paper`, the hidden layers are narrow. The inputs themselves are units too and say nearly all, so 1,000 units
 * add at most 0.002 to the C-index, in twice the time.
 */
const NARROW_LEARNERS: typeof PAPER_LEARNERS = { 'ls-elr': { hidden: 100 }, elm: { hidden: 100 } };
/** These warnings are not passed on. Men share their few flags by chance, and the oldest man may be in the test set. */
const EXPECTED_WARNINGS = ['repeated-rows', 'out-of-range', 'missing'];

/** Checks the options, before any work. */
export function readProstateOptions(options: ProstateOptions): CompareSettings {
  const {
    models,
    horizon,
    holdout,
    bootstrap: resamples,
    seed,
    threads,
  } = withDefaults(options, PROSTATE_OPTIONS);
  const settings = readCompareOptions({
    models,
    horizon,
    holdout: holdout || NaN,
    bootstrap: resamples,
    seed,
    threads,
    time: 'months',
    event: 'died',
  });
  const compared = settings.compared.map((learner) => {
    const { model } = learner.options;
    const defaults = options.paper
      ? { ...('weighting' in LEARNERS[model].options && PAPER_WEIGHTS), ...PAPER_LEARNERS[model] }
      : NARROW_LEARNERS[model];
    return { ...learner, options: { ...defaults, ...learner.options } };
  });
  return { ...settings, compared };
}

/** A learner's advice names its own options. In the study they are given inside `models`, so the advice says so. */
const withStudyOptions = (message: string, { options: { model } }: ComparedLearner): string =>
  respellOptions(message, (name, value) =>
    ['penalty', 'gamma', 'calibration', 'hidden', 'ridge', 'solver'].includes(name)
      ? optionName('models', `${model}:${name}=${value ?? '...'}`)
      : optionName(name, value),
  );

async function fitAndPredict(
  table: Analysis,
  { options }: ComparedLearner,
  train: Int32Array,
  test: Int32Array,
  onWarning: (warning: Warning) => void,
) {
  const started = performance.now();
  // Registries code a stage as a number, but it is a category.
  const categorical = [...table.columns].flatMap(([name, values]) => (isText(values) ? name : []));
  const model = await fit(tableOf(table, train), { categorical, ...options, onWarning });
  const seconds = (performance.now() - started) / 1000;
  const core = coreOf(model);
  const risks = answersOf(core.meta, await scoreTable(core, tableOf(table, test), test.length, onWarning));
  return { seconds, risks };
}

/** Runs the study on an analysis table. `cohort` tells how that was built, if it is known. */
export async function studyProstate(
  analysis: Analysis,
  options: ProstateOptions,
  cohort?: CohortSummary,
): Promise<ProstateStudy> {
  const { horizon, seed, paper, onProgress, onWarning } = withDefaults(options, PROSTATE_OPTIONS);
  const settings = readProstateOptions(options);
  const { compared, resamples } = settings;
  const warnings = [...(cohort?.warnings ?? [])];
  const warn = (warning: Warning): void => {
    warnings.push(warning);
    onWarning?.(warning);
  };
  const { rows, columns } = analysis;
  const [months, died] = ['months', 'died'].map((name) => columns.get(name) as Float64Array);
  const deaths = checkFollowUp(months, died, horizon, 'men of the table');

  const [{ train, test }] = holdoutPlan(
    { rows, strata: died },
    settings.split.holdout as number,
    {},
    seed,
  ).splits();
  const [trained, tested] = [train, test].map((part) => {
    const [time, event] = [months, died].map((values) => pickRows(values, 1, part));
    checkFollowUp(time, event, horizon, part === train ? 'men in the training set' : 'men in the test set');
    return { time, event };
  });
  const prevalence = prepareSurvival(trained.time, trained.event, new Float64Array(train.length), horizon)()
    .observedRisk;
  const observations = { ...tested, horizon, prevalence };
  const { designs, categories } = inputSetsOf(analysis, train, warn);

  const trueRisks = columns.get(trueRiskColumn(horizon)) as Float64Array | undefined;
  const causes = causesOfDeath(analysis, horizon, [train, test]);
  const hazardModels = causes
    ? compared.filter(({ options }) => !('weighting' in LEARNERS[options.model].options))
    : [];
  const steps =
    designs.length * (compared.length + 1) +
    Number(trueRisks !== undefined) +
    (hazardModels.length && hazardModels.length + 1);
  let step = 0;
  const intervalProgress = (title: string) => {
    const at = step++;
    return (done: number) => onProgress?.(`${title}: intervals`, at + done / resamples, steps);
  };
  const told = new Set<string>();
  /** `events` is 1 for a death, or else 1 for a death from prostate cancer and 2 for any other. */
  async function runModel(
    { name, description, inputs }: InputSet,
    chosen = compared,
    events = died,
  ): Promise<StudyModel> {
    const table = { rows, columns: new Map([['months', months], ['died', events], ...inputs]) };
    const competing = events.includes(2);
    const fits: { learner: ComparedLearner; seconds: number; risks: Float64Array }[] = [];
    const failed: { name: string; message: string }[] = [];
    for (const learner of chosen) {
      onProgress?.(`${name}: fitting ${learner.name}`, step++, steps);
      const onFitWarning = (warning: Warning): void => {
        const key = `${warning.code} ${warning.code === 'censored-as-survivors' || learner.name}`;
        if (EXPECTED_WARNINGS.includes(warning.code) || told.size === told.add(key).size) return;
        warn({
          ...warning,
          message: `For ${quote(learner.name)}, first in ${name}: ${withStudyOptions(warning.message, learner)}`,
        });
      };
      try {
        const options = { ...learner.options, competing: competing ? [2] : undefined };
        fits.push({
          learner,
          ...(await fitAndPredict(table, { ...learner, options }, train, test, onFitWarning)),
        });
      } catch (cause) {
        if (!(cause instanceof ElrError)) throw cause;
        const message = `${quote(learner.name)} failed in ${name}: ${withStudyOptions(cause.message, learner)}`;
        if (failed.push({ name: learner.name, message }) === chosen.length)
          throw new ElrError(cause.code, message, { cause });
        warn({ code: 'learner-failed', value: learner.name, message });
      }
    }
    const reference = fits.findIndex(({ learner }) => learner.options.model === settings.rules.reference);
    const figures = riskFigures(
      fits.map(({ risks }) => risks),
      reference,
      events === died ? observations : { ...tested, event: pickRows(events, 1, test), horizon, competing },
      settings,
      intervalProgress(name),
    );
    const learners = fits.map(({ learner, seconds }, at) => ({
      name: learner.name,
      seconds,
      ...figures[at],
    }));
    return { name, description, inputs: inputs.size, learners, failed };
  }
  const models: StudyModel[] = [];
  for (const design of designs) models.push(await runModel(design));
  const cancerDeath =
    causes && hazardModels.length > 0
      ? {
          ...(await runModel(designs[designs.length - 1], hazardModels, causes.events)),
          deaths: causes.deaths,
        }
      : undefined;

  return {
    simulated: isSimulated(analysis) || [...columns.keys()].some((name) => name.startsWith(TRUE_RISK)),
    paper,
    cohort,
    men: rows,
    trainRows: train.length,
    testRows: test.length,
    horizon,
    deaths,
    prevalence,
    categories,
    bootstrap: resamples > 0 ? { resamples, level: COMPARISON_LEVEL } : undefined,
    learners: compared.map(({ name, options: { model } }) => {
      const times = models.flatMap(
        ({ learners }) => learners.find((one) => one.name === name)?.seconds ?? [],
      );
      return { name, model, seconds: times.length === models.length ? sum(times) : null };
    }),
    models,
    cancerDeath,
    ceiling:
      trueRisks &&
      riskFigures(
        [pickRows(trueRisks, 1, test)],
        -1,
        observations,
        settings,
        intervalProgress('true risk'),
      )[0],
    published: PUBLISHED,
    warnings,
  };
}
