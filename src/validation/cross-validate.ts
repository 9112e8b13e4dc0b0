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
import { type ClassFigures, classFigures } from '../tasks/classification/figures.js';
import type { Observations, Predictions } from '../tasks/evaluation.js';
import { type TargetFigures, targetFigures } from '../tasks/regression/figures.js';
import { scoringOf } from '../tasks/scoring.js';
import {
  type HorizonFigures,
  horizonFigures,
  MARGINAL_CENSORING_WARNING,
  shortSplits,
  shortSplitsWarning,
} from '../tasks/survival/figures.js';
import { across, type Scalars } from './figures.js';
import {
  type LabelledTable,
  placeAsPredicted,
  type RowPositions,
  readLabelledTable,
} from './labelled-table.js';
import { checkSplitOptions, type Plan, planFolds, SPLIT_OPTIONS, type SplitOptions } from './splits.js';
import { fitSubset, observationsOf, predictSubset, trainingPrevalence } from './subset.js';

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
  readonly predicted: Predictions;
}

function checkedOptions(given: CrossValidateOptions): [FitOptions, SplitOptions] {
  if (!OBJECT.test(given)) checkOptions(given, {}, 'crossValidate');
  const { folds, repeats, stratify, orderBy, ...rest } = given;
  const split = { folds, repeats, stratify, orderBy };
  const misspelt = Object.entries(rest).filter(([name]) => suggestion(name, Object.keys(SPLIT_OPTIONS)));
  checkOptions(split, SPLIT_OPTIONS, 'crossValidate');
  checkSplitOptions(split);
  try {
    return [checkFitOptions(rest as FitOptions), split];
  } catch (error) {
    checkOptions(Object.fromEntries(misspelt), SPLIT_OPTIONS, 'crossValidate');
    throw error;
  }
}

/** Fits and scores each split. Each kind of warning is passed on once, from the first fold that has it. */
async function testFolds(
  labelled: LabelledTable,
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
      const model = await fitSubset(labelled, train, {
        ...options,
        onWarning,
        onProgress: (progress) => onProgress?.({ ...progress, ...counts }),
      });
      const predicted = await predictSubset(model, labelled, test, onWarning);
      tested.push({
        facts: { repeat, fold, trainRows: train.length, testRows: test.length },
        rows: test,
        predicted: { ...predicted, prevalence: trainingPrevalence(labelled, train, options) },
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
  const { decisions, prevalence, prevalences } = folds[0].predicted;
  const mean = (of: (predicted: Predictions) => number | undefined): number =>
    folds.reduce((total, { predicted }) => total + Number(of(predicted)), 0) / folds.length;
  return {
    rows: join(({ rows }) => rows),
    predicted: {
      values: concatenate(folds.map(({ predicted }) => predicted.values)),
      decisions: decisions && join(({ predicted }) => predicted.decisions ?? []),
      prevalence: prevalence && mean((predicted) => predicted.prevalence),
      prevalences: prevalences?.map((_, k) => mean((predicted) => predicted.prevalences?.[k])),
    },
  };
}

function summarise<Figures extends object>(
  labelled: LabelledTable,
  repeats: readonly Tested[][],
  measure: (observations: Observations, predicted: Predictions) => Figures,
): Summarised<Figures> {
  const of = ({ rows, predicted }: Omit<Tested, 'facts'>): Figures =>
    measure(observationsOf(labelled, rows), predicted);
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
function inRowOrder(
  { outcome }: LabelledTable,
  { positions, tableRows }: RowPositions,
  folds: readonly Tested[],
) {
  const width = scoringOf(outcome).answers;
  const fold = new Int32Array(tableRows);
  const values = new Float64Array(tableRows * width).fill(NaN);
  const decisions = new Int32Array(tableRows).fill(-1);
  for (const { facts, rows, predicted } of folds) {
    rows.forEach((row, at) => {
      fold[positions[row]] = facts.fold;
      decisions[positions[row]] = predicted.decisions?.[at] ?? -1;
      values.set(predicted.values.subarray(at * width, (at + 1) * width), positions[row] * width);
    });
  }
  return { fold, values, decisions };
}

async function report(
  labelled: LabelledTable,
  repeats: readonly Tested[][],
  common: Common,
): Promise<Validation> {
  const { outcome } = labelled;
  const placing = await placeAsPredicted(labelled);
  const placed = repeats.map((folds) => inRowOrder(labelled, placing, folds));
  if (outcome.kind === 'regressor') {
    const byTarget = outcome.targets.map((target, k) => ({
      target,
      ...summarise(labelled, repeats, (observations, predicted) =>
        targetFigures(observations, predicted, k)(),
      ),
    }));
    const predictions = placed.map(({ fold, values }) => ({ fold, values }));
    return { kind: 'regressor', ...common, byTarget, predictions };
  }
  if (outcome.kind === 'survival') {
    const byHorizon = outcome.horizons.map((horizon, k) => ({
      horizon,
      ...summarise(labelled, repeats, (observations, predicted) =>
        horizonFigures(observations, predicted, k)(),
      ),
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
    ...summarise(labelled, repeats, (observations, predicted) => classFigures(observations, predicted)()),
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
    const labelled = await readLabelledTable(data, { ...options, orderBy: split.orderBy }, run);
    const plan = planFolds(labelled, split, run.seed, run.warn);
    if (options.censoring === 'conditional') run.warn(MARGINAL_CENSORING_WARNING);
    const tested = await testFolds(labelled, plan, options, given, (warning) => {
      if (!warnings.some(({ code, column }) => code === warning.code && column === warning.column))
        run.warn(warning);
    });
    const { folds, repeats } = plan;
    const short = shortSplits(
      labelled.outcome,
      tested.map(({ rows }) => observationsOf(labelled, rows)),
    );
    if (short) run.warn(shortSplitsWarning(short));
    const byRepeat = Array.from({ length: repeats }, (_, at) => tested.slice(at * folds, (at + 1) * folds));
    return report(labelled, byRepeat, {
      rows: labelled.rows,
      leftOut: labelled.leftOut,
      folds,
      repeats,
      warnings,
    });
  });
}
