import type { DataWithKeys, WithColumns } from '../api/column-names.js';
import { checkFitOptions, type FitOptions } from '../api/fit.js';
import { type Progress, withRun } from '../api/run.js';
import { ElrError, type Warning } from '../core/errors.js';
import { checkOptions, OBJECT } from '../core/options.js';
import { suggestion } from '../core/suggestion.js';
import type { Data } from '../data/memory-table.js';
import type { LeftOut } from '../data/roles.js';
import type { Label } from '../data/values.js';
import type { Run } from '../learners/contract.js';
import type { ClassFigures } from '../tasks/classification/figures.js';
import type { Observations, Predictions } from '../tasks/evaluation.js';
import { evaluatorOf } from '../tasks/evaluators.js';
import type { TargetFigures } from '../tasks/regression/figures.js';
import { scoringOf } from '../tasks/scoring.js';
import type { HorizonFigures } from '../tasks/survival/figures.js';
import { across, type Scalars } from './figures.js';
import {
  type LabelledTable,
  placeAsPredicted,
  type RowPositions,
  readLabelledTable,
} from './labelled-table.js';
import { checkSplitOptions, type Plan, planFolds, SPLIT_OPTIONS, type SplitOptions } from './splits.js';
import { fitSubset, observationsOf, poolSplits, predictSubset } from './subset.js';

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
  /** The mean over the folds in which a figure exists. */
  readonly mean: Scalars<Figures>;
  readonly sd: Scalars<Figures>;
  /** The figures of a repeat's out-of-fold predictions taken together, averaged over the repeats. */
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
  const { trainingPrevalence } = evaluatorOf(labelled.outcome);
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
        predicted: {
          ...predicted,
          prevalence: trainingPrevalence?.(observationsOf(labelled, train), options),
        },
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
    pooled: across(repeats.map(poolSplits).map(of), 'mean'),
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
  const { fields, parts, figures, arrange, predictionFields } = evaluatorOf(outcome);
  const positions = await placeAsPredicted(labelled);
  const byPart = Array.from({ length: parts }, (_, part) =>
    summarise(labelled, repeats, (observations, predicted) => figures(observations, predicted, part)()),
  );
  const predictions = repeats.map((folds) => {
    const { fold, values, decisions } = inRowOrder(labelled, positions, folds);
    return { fold, ...predictionFields(values, decisions) };
  });
  const result: object = {
    kind: outcome.kind,
    ...fields.crossValidate,
    ...common,
    ...arrange(byPart),
    predictions,
  };
  return result as Validation;
}

/** How well `fit` with these options does on rows that it has not seen. All that it learns stays inside the folds. */
export function crossValidate<Key extends PropertyKey, Name extends string>(
  data: DataWithKeys<Key>,
  options: WithColumns<CrossValidateOptions, Key, Name> & { horizon: number | readonly number[] },
): Promise<SurvivalValidation>;
export function crossValidate<Key extends PropertyKey, Name extends string>(
  data: DataWithKeys<Key>,
  options: WithColumns<CrossValidateOptions, Key, Name> & { task: 'regression' },
): Promise<RegressorValidation>;
export function crossValidate<Key extends PropertyKey, Name extends string>(
  data: DataWithKeys<Key>,
  options?: WithColumns<CrossValidateOptions, Key, Name> & { task?: 'classification'; horizon?: undefined },
): Promise<ClassifierValidation>;
export function crossValidate<Key extends PropertyKey, Name extends string>(
  data: DataWithKeys<Key>,
  options?: WithColumns<CrossValidateOptions, Key, Name>,
): Promise<Validation>;
export async function crossValidate(data: Data, given: CrossValidateOptions = {}): Promise<Validation> {
  const [options, split] = checkedOptions(given);
  const onProgress = (progress: Progress): void => given.onProgress?.({ ...progress, fit: 0, fits: 0 });
  return withRun({ ...options, onProgress }, false, async (run, warnings) => {
    const labelled = await readLabelledTable(data, { ...options, orderBy: split.orderBy }, run);
    const plan = planFolds(labelled, split, run.seed, run.warn);
    const { caveat, checkTestSets } = evaluatorOf(labelled.outcome);
    const note = caveat?.(options);
    if (note) run.warn(note);
    const tested = await testFolds(labelled, plan, options, given, (warning) => {
      if (!warnings.some(({ code, column }) => code === warning.code && column === warning.column))
        run.warn(warning);
    });
    const { folds, repeats } = plan;
    const incomplete = checkTestSets?.(
      tested.map(({ rows }) => observationsOf(labelled, rows).targets),
      false,
    );
    if (incomplete) run.warn(incomplete);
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
