import type { DataWithKeys, WithColumns } from '../../api/column-names.js';
import type { FitOptions } from '../../api/fit.js';
import type { LearnerName } from '../../api/learners.js';
import { type Progress, withRun } from '../../api/run.js';
import type { ErrorCode, Warning } from '../../core/errors.js';
import type { Data } from '../../data/memory-table.js';
import type { LeftOut } from '../../data/roles.js';
import { concatenate } from '../../data/rows.js';
import type { Label } from '../../data/values.js';
import { sum } from '../../linalg/matrix.js';
import type { PaperChoice } from '../../stats/paper-choice.js';
import { weightedMean } from '../../stats/weights.js';
import type { BasicClassFigures } from '../../tasks/classification/figures.js';
import type { Observations } from '../../tasks/evaluation.js';
import { evaluatorOf } from '../../tasks/evaluators.js';
import type { TargetFigures } from '../../tasks/regression/figures.js';
import type { HorizonFigures } from '../../tasks/survival/figures.js';
import type { EstimatedWithScore } from '../estimate.js';
import { readLabelledTable } from '../labelled-table.js';
import { requireTwoClasses } from '../scored.js';
import { observationsOf } from '../subset.js';
import { COMPARISON_LEVEL, learnerFigures } from './figures.js';
import { fitLearners, type LearnerRun, type TestSet } from './fit-learners.js';
import {
  type ComparedLearner,
  type CompareOptions,
  type CompareSettings,
  readCompareOptions,
} from './options.js';
import { planComparison } from './plan.js';
import { type LossRanking, rankLearners, riskOf } from './ranking.js';

interface NamedLearner {
  readonly name: string;
  readonly model: LearnerName;
  /** The options that were given for this learner alone. */
  readonly options: ComparedLearner['own'];
}

interface LearnerRisks extends NamedLearner {
  /** The mean time of one fit. */
  readonly seconds: number;
  /** The empirical risk under each loss, by the loss's name. */
  readonly risk: Readonly<Record<string, number>>;
  /** The same in each of `splits`. */
  readonly riskBySplit: Readonly<Record<string, readonly number[]>>;
}

/** One learner's figures, of all its held-out predictions taken together. */
export interface LearnerResult extends LearnerRisks, BasicClassFigures {}

/** Means over the splits. `difference` is from the first `cox` among the learners, if there is one. */
export type HorizonResult = Omit<EstimatedWithScore<HorizonFigures>, 'score'> & { readonly horizon: number };

/** The fields that a comparison has for every task. */
type Common = Omit<Comparison, 'kind' | 'target' | 'classes' | 'positive' | 'shares' | 'paper' | 'learners'>;

/** What `compare` found of a regression. A learner's figures are of all its held-out predictions taken together. */
export interface RegressorComparison extends Common {
  readonly kind: 'regressor';
  readonly targets: readonly string[];
  readonly learners: readonly (LearnerRisks & {
    readonly byTarget: readonly (TargetFigures & { readonly target: string })[];
  })[];
}

/** What `compare` found of censored follow-up. */
export interface SurvivalComparison extends Common {
  readonly kind: 'survival';
  readonly time: string;
  readonly event: string;
  readonly horizons: readonly number[];
  readonly bootstrap?: { readonly resamples: number; readonly level: number };
  readonly learners: readonly (LearnerRisks & { readonly byHorizon: readonly HorizonResult[] })[];
}

/** What `compare` found of classes. */
export interface Comparison {
  readonly kind: 'classifier';
  readonly target: string;
  readonly classes: readonly Label[];
  readonly positive: Label | undefined;
  readonly rows: number;
  readonly leftOut: LeftOut;
  /** Each class's share of the weight of those rows. */
  readonly shares: readonly number[];
  readonly method: 'cross-validation' | 'holdout' | 'test';
  readonly weka: boolean;
  readonly folds: number;
  readonly repeats: number;
  readonly splits: readonly Readonly<Record<'repeat' | 'fold' | 'trainRows' | 'testRows', number>>[];
  /** In the order given, without those that failed. */
  readonly learners: readonly LearnerResult[];
  readonly failed: readonly (NamedLearner & { readonly code: ErrorCode; readonly message: string })[];
  /** The ranking of the learners under the first loss. */
  readonly best: LossRanking;
  /** The ranking under each loss. */
  readonly verdicts: readonly LossRanking[];
  /** With `paperLoss`. */
  readonly paper?: PaperChoice;
  readonly warnings: readonly Warning[];
}

export type AnyComparison = Comparison | RegressorComparison | SurvivalComparison;

const named = ({ name, options, own }: ComparedLearner): NamedLearner => ({
  name,
  model: options.model,
  options: own,
});

function risksOfRun(
  run: LearnerRun,
  testSets: readonly TestSet[],
  { losses }: CompareSettings,
): LearnerRisks {
  const { learner, results } = run;
  const byLoss = <T>(of: (k: number) => T): Record<string, T> =>
    Object.fromEntries(losses.map(({ name }, k) => [name, of(k)]));
  return {
    ...named(learner),
    seconds: sum(results.map(({ seconds }) => seconds)) / results.length,
    risk: byLoss((k) => riskOf(testSets, run, k)),
    riskBySplit: byLoss((k) =>
      testSets.map(({ weights }, at) => weightedMean(results[at].losses[k], weights)),
    ),
  };
}

/** The rows that the first repeat tested, and each learner's `Predictions.values` for them. */
export interface ComparisonPredictions {
  readonly observations: Observations;
  /** How many of them each split tested, in order. */
  readonly splits: readonly number[];
  readonly learners: readonly { readonly name: string; readonly values: Float64Array }[];
}

function firstRepeatPredictions(
  testSets: readonly TestSet[],
  runs: readonly LearnerRun[],
): ComparisonPredictions {
  const first = testSets.filter(({ repeat }) => repeat === 1);
  const joined = (part: 'targets' | 'weights'): Float64Array =>
    concatenate(first.map((testSet) => testSet[part]));
  return {
    observations: { outcome: first[0].outcome, targets: joined('targets'), weights: joined('weights') },
    splits: first.map(({ rows }) => rows.length),
    learners: runs.map(({ learner, results }) => ({
      name: learner.name,
      values: concatenate(results.slice(0, first.length).map(({ predicted }) => predicted.values)),
    })),
  };
}

type AnyOptions = CompareOptions & Pick<FitOptions, 'task'>;
type OnPredictions = (predictions: ComparisonPredictions) => void;

/** `compare`, which also hands over its predictions, for a report to draw. */
export function runComparison(
  data: Data,
  given: CompareOptions & { task: FitOptions['task'] },
  onPredictions?: OnPredictions,
): Promise<AnyComparison>;
export function runComparison(
  data: Data,
  given: CompareOptions,
  onPredictions?: OnPredictions,
): Promise<Comparison | SurvivalComparison>;
export async function runComparison(
  data: Data,
  given: AnyOptions,
  onPredictions?: OnPredictions,
): Promise<AnyComparison> {
  const settings = readCompareOptions(given);
  const { common, compared, rules, split, losses, resamples, paperLoss } = settings;
  const onProgress = (progress: Progress): void => given.onProgress?.({ ...progress, fit: 0, fits: 0 });
  return withRun({ ...common, onProgress }, false, async (run, warnings) => {
    const labelled = await readLabelledTable(data, { ...common, orderBy: split.orderBy }, run);
    const { outcome } = labelled;
    const { fields, caveat, checkTestSets } = evaluatorOf(outcome);
    if (settings.costs) requireTwoClasses(outcome, 'costs');
    if (compared.some(({ own }) => own.threshold !== undefined)) requireTwoClasses(outcome, 'threshold');
    const planned = await planComparison(labelled, settings, run);
    const { plan, tested } = planned;
    const incomplete = checkTestSets?.(
      Array.from(plan.splits(), ({ test }) => observationsOf(tested, test).targets),
      split.orderBy !== undefined,
    );

    const { testSets, runs } = await fitLearners(planned, settings, given, run, warnings);
    const finished = runs.filter(({ failure }) => !failure);
    for (const warning of new Set([...finished.map(({ learner }) => caveat?.(learner.options)), incomplete]))
      if (warning) run.warn(warning);
    onPredictions?.(firstRepeatPredictions(testSets, finished));

    const verdicts = await Promise.all(
      losses.map(({ name }, k) => rankLearners(testSets, finished, name, k)),
    );
    const figures = await learnerFigures(finished, testSets, tested, settings, run.seed);
    const learners = finished.map((each, at) => ({
      ...risksOfRun(each, testSets, settings),
      ...figures[at],
    }));
    const method = settings.test ? 'test' : split.holdout ? 'holdout' : 'cross-validation';
    const facts: Common = {
      rows: labelled.rows,
      leftOut: labelled.leftOut,
      method,
      weka: settings.weka ?? false,
      folds: plan.folds,
      repeats: plan.repeats,
      splits: testSets.map(({ repeat, fold, trainRows, rows }) => ({
        repeat,
        fold,
        trainRows,
        testRows: rows.length,
      })),
      failed: runs.flatMap(({ learner, failure }) =>
        failure ? { ...named(learner), code: failure.code, message: failure.message } : [],
      ),
      best: verdicts[0],
      verdicts,
      warnings,
    };
    const result: object = {
      kind: outcome.kind,
      ...fields.compare,
      ...(resamples > 0 && { bootstrap: { resamples, level: COMPARISON_LEVEL } }),
      learners,
      ...facts,
      ...rules.conclude?.({ observations: observationsOf(labelled), method, learners, paperLoss }, run.warn),
    };
    return result as AnyComparison;
  });
}

/** Fits several learners on identical splits, and finds the one whose loss on held-out rows is least. */
export function compare<Key extends PropertyKey, Name extends string>(
  data: DataWithKeys<Key>,
  options: WithColumns<CompareOptions, Key, Name> & { horizon: number | readonly number[] },
): Promise<SurvivalComparison>;
export function compare<Key extends PropertyKey, Name extends string>(
  data: DataWithKeys<Key>,
  options: WithColumns<CompareOptions, Key, Name> & { task: 'regression' },
): Promise<RegressorComparison>;
export function compare<Key extends PropertyKey, Name extends string>(
  data: DataWithKeys<Key>,
  options?: WithColumns<CompareOptions, Key, Name> & { task?: 'classification'; horizon?: undefined },
): Promise<Comparison>;
export function compare<Key extends PropertyKey, Name extends string>(
  data: DataWithKeys<Key>,
  options?: WithColumns<CompareOptions, Key, Name> & { task?: 'classification' },
): Promise<Comparison | SurvivalComparison>;
export function compare<Key extends PropertyKey, Name extends string>(
  data: DataWithKeys<Key>,
  options?: WithColumns<AnyOptions, Key, Name>,
): Promise<AnyComparison>;
export function compare(data: Data, options: AnyOptions = {}): Promise<AnyComparison> {
  return runComparison(data, options);
}
