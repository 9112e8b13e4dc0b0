import { checkFitOptions, type FitOptions } from '../api/fit.js';
import { type Progress, withRun } from '../api/run.js';
import { ElrError, type Warning } from '../core/errors.js';
import { checkOptions, OBJECT } from '../core/options.js';
import { suggestion } from '../core/suggestion.js';
import type { Data } from '../data/memory-table.js';
import type { LeftOut } from '../data/roles.js';
import { concatenate } from '../data/rows.js';
import type { Label } from '../data/values.js';
import type { Run } from '../learners/contract.js';
import { type Cohort, type Placing, placeAsPredicted, readCohort } from './cohort.js';
import {
  across,
  type ClassFigures,
  classFigures,
  type Forecast,
  type Scalars,
  type TargetFigures,
  type Truth,
  targetFigures,
  valueCount,
} from './figures.js';
import {
  type HorizonFigures,
  horizonFigures,
  MARGINAL_JUDGING,
  shortSplits,
  shortSplitsWarning,
} from './horizon-figures.js';
import { checkSplitOptions, type Plan, planFolds, SPLIT_RULES, type SplitOptions } from './splits.js';
import { fitSubset, predictSubset, trainingPrevalence, truthOf } from './subset.js';

/** The options of `fit`, and how to split the rows. */
export interface CrossValidateOptions extends Omit<FitOptions, 'onProgress'>, SplitOptions {
  /** `fit` counts the fits from 1 to `fits`. Both are 0 while the whole table is first read. */
  readonly onProgress?: (progress: Progress & { readonly fit: number; readonly fits: number }) => void;
}

/** `repeat` and `fold` count from 1. */
interface FoldFacts {
  readonly repeat: number;
  readonly fold: number;
  readonly trainRows: number;
  readonly testRows: number;
}

interface Summarised<Figures> {
  readonly byFold: readonly (FoldFacts & Figures)[];
  /** Over the folds in which a figure exists. */
  readonly mean: Scalars<Figures>;
  readonly sd: Scalars<Figures>;
  /** Of a repeat's out-of-fold predictions taken together, averaged over the repeats. */
  readonly pooled: Scalars<Figures>;
}

interface Common {
  readonly rows: number;
  readonly leftOut: LeftOut;
  readonly folds: number;
  readonly repeats: number;
  readonly warnings: readonly Warning[];
}

export interface ClassifierValidation extends Common, Summarised<ClassFigures> {
  readonly kind: 'classifier';
  readonly target: string;
  readonly classes: readonly Label[];
  readonly positive: Label | undefined;
  /** For each repeat, every row of the data in order. One that no fold tested has fold 0, no label and NaN. */
  readonly predictions: readonly {
    readonly fold: Int32Array;
    readonly labels: readonly (Label | null)[];
    /** Rows × classes. */
    readonly probabilities: Float64Array;
  }[];
}

export interface RegressorValidation extends Common {
  readonly kind: 'regressor';
  readonly byTarget: readonly (Summarised<TargetFigures> & { readonly target: string })[];
  /** For each repeat, every row of the data in order, as rows × targets. One that no fold tested has fold 0 and NaN. */
  readonly predictions: readonly { readonly fold: Int32Array; readonly values: Float64Array }[];
}

export interface SurvivalValidation extends Common {
  readonly kind: 'survival';
  readonly time: string;
  readonly event: string;
  readonly byHorizon: readonly (Summarised<HorizonFigures> & { readonly horizon: number })[];
  /** For each repeat, every row of the data in order, as rows × horizons. One that no fold tested has fold 0 and NaN. */
  readonly predictions: readonly { readonly fold: Int32Array; readonly risks: Float64Array }[];
}

/** What `crossValidate` found; `kind` tells which. */
export type Validation = ClassifierValidation | RegressorValidation | SurvivalValidation;

interface Tested {
  readonly facts: FoldFacts;
  readonly rows: Int32Array;
  readonly forecast: Forecast;
}

function checkedOptions(given: CrossValidateOptions): [FitOptions, SplitOptions] {
  if (!OBJECT.test(given)) checkOptions(given, {}, 'crossValidate');
  const { folds, repeats, stratify, orderBy, ...rest } = given;
  const split = { folds, repeats, stratify, orderBy };
  const misspelt = Object.entries(rest).filter(([name]) => suggestion(name, Object.keys(SPLIT_RULES)));
  checkOptions(split, SPLIT_RULES, 'crossValidate');
  checkSplitOptions(split);
  try {
    return [checkFitOptions(rest as FitOptions), split];
  } catch (error) {
    checkOptions(Object.fromEntries(misspelt), SPLIT_RULES, 'crossValidate');
    throw error;
  }
}

/** Fits and scores each split. Each kind of warning is passed on once, from the first fold that has it. */
async function testFolds(
  cohort: Cohort,
  plan: Plan,
  options: FitOptions,
  { onProgress }: CrossValidateOptions,
  warn: Run['warn'],
): Promise<Tested[]> {
  const tested: Tested[] = [];
  for (const { repeat, fold, train, test } of plan.splits()) {
    const where = `In fold ${fold}${plan.repeats > 1 ? ` of repeat ${repeat}` : ''}`;
    const onWarning = (warning: Warning): void =>
      warn({ ...warning, message: `${where}: ${warning.message}` });
    const counts = { fit: tested.length + 1, fits: plan.folds * plan.repeats };
    try {
      const model = await fitSubset(cohort, train, {
        ...options,
        onWarning,
        onProgress: (progress) => onProgress?.({ ...progress, ...counts }),
      });
      const forecast = await predictSubset(model, cohort, test, onWarning);
      tested.push({
        facts: { repeat, fold, trainRows: train.length, testRows: test.length },
        rows: test,
        forecast: { ...forecast, prevalence: trainingPrevalence(cohort, train, options) },
      });
    } catch (cause) {
      if (!(cause instanceof ElrError) || ['ABORTED', 'BAD_OPTION'].includes(cause.code)) throw cause;
      throw new ElrError(cause.code, `${where}, with ${train.length} training rows: ${cause.message}`, {
        cause,
      });
    }
  }
  return tested;
}

/** A repeat's folds as one. */
function pool(folds: readonly Tested[]): Omit<Tested, 'facts'> {
  const join = (part: (fold: Tested) => Iterable<number>): Int32Array =>
    new Int32Array(concatenate(folds.map((fold) => Float64Array.from(part(fold)))));
  const { decisions, prevalence, prevalences } = folds[0].forecast;
  const mean = (of: (forecast: Forecast) => number | undefined): number =>
    folds.reduce((total, { forecast }) => total + Number(of(forecast)), 0) / folds.length;
  return {
    rows: join(({ rows }) => rows),
    forecast: {
      values: concatenate(folds.map(({ forecast }) => forecast.values)),
      decisions: decisions && join(({ forecast }) => forecast.decisions ?? []),
      prevalence: prevalence && mean((forecast) => forecast.prevalence),
      prevalences: prevalences?.map((_, k) => mean((forecast) => forecast.prevalences?.[k])),
    },
  };
}

function summarise<Figures extends object>(
  cohort: Cohort,
  repeats: readonly Tested[][],
  measure: (truth: Truth, forecast: Forecast) => Figures,
): Summarised<Figures> {
  const of = ({ rows, forecast }: Omit<Tested, 'facts'>): Figures => measure(truthOf(cohort, rows), forecast);
  const folds = repeats.flat();
  const figures = folds.map(of);
  return {
    mean: across(figures, 'mean'),
    sd: across(figures, 'sd'),
    pooled: across(repeats.map(pool).map(of), 'mean'),
    byFold: folds.map(({ facts }, at) => ({ ...facts, ...figures[at] })),
  };
}

/** A repeat's predictions, each at its row's place in the table. */
function inRowOrder({ outcome }: Cohort, { positions, tableRows }: Placing, folds: readonly Tested[]) {
  const width = valueCount(outcome);
  const fold = new Int32Array(tableRows);
  const values = new Float64Array(tableRows * width).fill(NaN);
  const decisions = new Int32Array(tableRows).fill(-1);
  for (const { facts, rows, forecast } of folds) {
    rows.forEach((row, at) => {
      fold[positions[row]] = facts.fold;
      decisions[positions[row]] = forecast.decisions?.[at] ?? -1;
      values.set(forecast.values.subarray(at * width, (at + 1) * width), positions[row] * width);
    });
  }
  return { fold, values, decisions };
}

async function report(cohort: Cohort, repeats: readonly Tested[][], common: Common): Promise<Validation> {
  const { outcome } = cohort;
  const placing = await placeAsPredicted(cohort);
  const placed = repeats.map((folds) => inRowOrder(cohort, placing, folds));
  if (outcome.kind === 'regressor') {
    const byTarget = outcome.targets.map((target, k) => ({
      target,
      ...summarise(cohort, repeats, (truth, forecast) => targetFigures(truth, forecast, k)()),
    }));
    const predictions = placed.map(({ fold, values }) => ({ fold, values }));
    return { kind: 'regressor', ...common, byTarget, predictions };
  }
  if (outcome.kind === 'survival') {
    const byHorizon = outcome.horizons.map((horizon, k) => ({
      horizon,
      ...summarise(cohort, repeats, (truth, forecast) => horizonFigures(truth, forecast, k)()),
    }));
    const predictions = placed.map(({ fold, values }) => ({ fold, risks: values }));
    return { kind: 'survival', time: outcome.time, event: outcome.event, ...common, byHorizon, predictions };
  }
  const { target, classes, positive } = outcome;
  return {
    kind: 'classifier',
    target,
    classes,
    positive: classes.length === 2 ? classes[positive] : undefined,
    ...common,
    ...summarise(cohort, repeats, (truth, forecast) => classFigures(truth, forecast)()),
    predictions: placed.map(({ fold, values, decisions }) => ({
      fold,
      labels: Array.from(decisions, (k) => classes[k] ?? null),
      probabilities: values,
    })),
  };
}

/** How well `fit` with these options does on rows that it has not seen. All that it learns stays inside the folds. */
export function crossValidate(
  data: Data,
  options: CrossValidateOptions & { horizon: number | readonly number[] },
): Promise<SurvivalValidation>;
export function crossValidate(
  data: Data,
  options: CrossValidateOptions & { task: 'regression' },
): Promise<RegressorValidation>;
export function crossValidate(
  data: Data,
  options?: CrossValidateOptions & { task?: 'classification'; horizon?: undefined },
): Promise<ClassifierValidation>;
export function crossValidate(data: Data, options?: CrossValidateOptions): Promise<Validation>;
export async function crossValidate(data: Data, given: CrossValidateOptions = {}): Promise<Validation> {
  const [options, split] = checkedOptions(given);
  const onProgress = (progress: Progress): void => given.onProgress?.({ ...progress, fit: 0, fits: 0 });
  return withRun({ ...options, onProgress }, false, async (run, warnings) => {
    const cohort = await readCohort(data, { ...options, orderBy: split.orderBy }, run);
    const plan = planFolds(cohort, split, run.seed, run.warn);
    if (options.censoring === 'conditional') run.warn(MARGINAL_JUDGING);
    const tested = await testFolds(cohort, plan, options, given, (warning) => {
      if (!warnings.some(({ code, column }) => code === warning.code && column === warning.column))
        run.warn(warning);
    });
    const { folds, repeats } = plan;
    const short = shortSplits(
      cohort.outcome,
      tested.map(({ rows }) => truthOf(cohort, rows)),
    );
    if (short) run.warn(shortSplitsWarning(short));
    const byRepeat = Array.from({ length: repeats }, (_, at) => tested.slice(at * folds, (at + 1) * folds));
    return report(cohort, byRepeat, { rows: cohort.rows, leftOut: cohort.leftOut, folds, repeats, warnings });
  });
}
