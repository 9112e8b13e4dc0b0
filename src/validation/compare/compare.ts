import type { LearnerName } from '../../api/learners.js';
import { type Progress, withRun } from '../../api/run.js';
import { ElrError, type ErrorCode, quote, type Warning } from '../../core/errors.js';
import type { Data } from '../../data/memory-table.js';
import type { LeftOut } from '../../data/roles.js';
import { concatenate } from '../../data/rows.js';
import type { Label } from '../../data/values.js';
import { sum } from '../../linalg/matrix.js';
import { type ClassificationMetrics, prepareClassification } from '../../stats/classification.js';
import { type PaperCandidate, type PaperChoice, paperChoice } from '../../stats/paper-choice.js';
import { weightedMean } from '../../stats/weights.js';
import type { Observations } from '../../tasks/evaluation.js';
import type { ClassOutcome, SurvivalOutcome } from '../../tasks/outcome.js';
import { type LabelledTable, readLabelledTable } from '../labelled-table.js';
import { fitLearners, type LearnerRun, type TestSet } from './fit-learners.js';
import {
  type ComparedLearner,
  type CompareOptions,
  type CompareSettings,
  readCompareOptions,
} from './options.js';
import { planComparison } from './plan.js';
import { type LossRanking, rankLearners, riskOf } from './ranking.js';
import { type HorizonResult, horizonResults, LEVEL, withCensoredLosses } from './survival.js';

interface Named {
  readonly name: string;
  readonly model: LearnerName;
  /** Those that were its own. */
  readonly options: ComparedLearner['own'];
}

interface Contested extends Named {
  /** The mean time of one fit. */
  readonly seconds: number;
  /** The empirical risk under each loss, by the loss's name. */
  readonly risk: Readonly<Record<string, number>>;
  /** The same in each of `splits`. */
  readonly riskBySplit: Readonly<Record<string, readonly number[]>>;
}

/** One learner's figures, of all its held-out predictions taken together. */
export interface LearnerResult extends Contested, Omit<ClassificationMetrics, 'weightedAccuracy'> {
  /** The rows classified correctly, of `weight`. Both count a row by its weight, and once in each repeat. */
  readonly correct: number;
}

/** What `compare` found of censored follow-up. */
export interface SurvivalComparison
  extends Omit<Comparison, 'kind' | 'target' | 'classes' | 'positive' | 'shares' | 'paper' | 'learners'> {
  readonly kind: 'survival';
  readonly time: string;
  readonly event: string;
  readonly horizons: readonly number[];
  readonly bootstrap?: { readonly resamples: number; readonly level: number };
  readonly learners: readonly (Contested & { readonly byHorizon: readonly HorizonResult[] })[];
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
  readonly failed: readonly (Named & { readonly code: ErrorCode; readonly message: string })[];
  /** The verdict under the first loss. */
  readonly best: LossRanking;
  /** One for each loss. */
  readonly verdicts: readonly LossRanking[];
  /** With `paperLoss`. */
  readonly paper?: PaperChoice;
  readonly warnings: readonly Warning[];
}

/** Outcomes are not predicted this well, on this many rows, unless the inputs give them away. */
const DETERMINED = { kappa: 0.98, rows: 50 };

const named = ({ name, options, own }: ComparedLearner): Named => ({
  name,
  model: options.model,
  options: own,
});

function contested(entry: LearnerRun, testSets: readonly TestSet[], { losses }: CompareSettings): Contested {
  const { learner, answers } = entry;
  const byLoss = <T>(of: (k: number) => T): Record<string, T> =>
    Object.fromEntries(losses.map(({ name }, k) => [name, of(k)]));
  return {
    ...named(learner),
    seconds: sum(answers.map(({ seconds }) => seconds)) / answers.length,
    risk: byLoss((k) => riskOf(testSets, entry, k)),
    riskBySplit: byLoss((k) =>
      testSets.map(({ weights }, at) => weightedMean(answers[at].losses[k], weights)),
    ),
  };
}

function resultOf(
  entry: LearnerRun,
  testSets: readonly TestSet[],
  outcome: ClassOutcome,
  settings: CompareSettings,
): LearnerResult {
  const { answers } = entry;
  const { weightedAccuracy: _, ...figures } = prepareClassification(
    concatenate(testSets.map(({ targets }) => targets)),
    concatenate(answers.map(({ probabilities }) => probabilities)),
    {
      classes: outcome.classes.length,
      positive: outcome.positive,
      weights: concatenate(testSets.map(({ weights }) => weights)),
    },
    new Int32Array(concatenate(answers.map(({ decisions }) => new Float64Array(decisions)))),
  )();
  return {
    ...contested(entry, testSets, settings),
    correct: sum(figures.confusion.map((row, k) => row[k])),
    ...figures,
  };
}

function sharesOf({ targets, weights }: LabelledTable, { classes }: ClassOutcome): number[] {
  const totals = classes.map(() => 0);
  targets.forEach((label, row) => {
    totals[label] += weights?.[row] ?? 1;
  });
  return totals.map((total) => total / sum(totals));
}

function checkTwoClasses({ classes, target }: ClassOutcome, { costs, compared }: CompareSettings): void {
  const option = costs ? 'costs' : compared.some(({ own }) => own.threshold !== undefined) && 'threshold';
  if (option && classes.length !== 2)
    throw new ElrError(
      'BAD_OPTION',
      `${quote(option)} needs two classes, but ${quote(target)} has ${classes.length}.`,
    );
}

function determinedLabel(learners: readonly LearnerResult[], target: string): Warning | undefined {
  const exact = learners.find(({ kappa, rows }) => kappa >= DETERMINED.kappa && rows >= DETERMINED.rows);
  if (!exact) return undefined;
  const message =
    `${quote(target)} is almost determined by the inputs: ${quote(exact.name)} gets ${(100 * exact.accuracy).toFixed(1)}% right. ` +
    'If it was computed from them, or an input gives it away, these figures say nothing about real outcomes.';
  return { code: 'label-determined', column: target, message };
}

/** The paper's choice among the learners of some comparisons of the same rows. */
export function paperChoiceOf(
  comparisons: readonly Pick<Comparison, 'method' | 'learners' | 'shares'>[],
): PaperChoice {
  const candidates = comparisons.flatMap(({ method, learners }) =>
    learners.map(
      ({ name, confusion, weight }): PaperCandidate => ({
        learner: name,
        method,
        correct: confusion.map((row, k) => row[k]),
        rows: weight,
      }),
    ),
  );
  return paperChoice(
    candidates,
    comparisons[0].shares.map((share) => 100 * share),
  );
}

/** Fits several learners on identical splits, and finds the one whose loss on held-out rows is least. */
export function compare(
  data: Data,
  options: CompareOptions & { horizon: number | readonly number[] },
): Promise<SurvivalComparison>;
export function compare(data: Data, options?: CompareOptions & { horizon?: undefined }): Promise<Comparison>;
export function compare(data: Data, options?: CompareOptions): Promise<Comparison | SurvivalComparison>;
export async function compare(
  data: Data,
  given: CompareOptions = {},
): Promise<Comparison | SurvivalComparison> {
  return runComparison(data, given);
}

/** The first repeat's tested rows, and what each learner said of them: rows × classes, or rows × horizons. */
export interface ComparisonPredictions {
  readonly observations: Observations;
  /** How many of them each split tested, in order. */
  readonly splits: readonly number[];
  readonly learners: readonly { readonly name: string; readonly values: Float64Array }[];
}

function firstRepeatPredictions(
  { outcome }: LabelledTable,
  testSets: readonly TestSet[],
  entries: readonly LearnerRun[],
): ComparisonPredictions {
  const first = testSets.filter(({ repeat }) => repeat === 1);
  const joined = (part: 'targets' | 'weights'): Float64Array =>
    concatenate(first.map((round) => round[part]));
  return {
    observations: { outcome, targets: joined('targets'), weights: joined('weights') },
    splits: first.map(({ rows }) => rows.length),
    learners: entries.map(({ learner, answers }) => ({
      name: learner.name,
      values: concatenate(answers.slice(0, first.length).map(({ probabilities }) => probabilities)),
    })),
  };
}

/** `compare`, which also hands over its predictions, for a report to draw. */
export async function runComparison(
  data: Data,
  given: CompareOptions,
  onHeldOut?: (heldOut: ComparisonPredictions) => void,
): Promise<Comparison | SurvivalComparison> {
  const settings = readCompareOptions(given);
  const { common, split, losses, resamples } = settings;
  const onProgress = (progress: Progress): void => given.onProgress?.({ ...progress, fit: 0, fits: 0 });
  return withRun({ ...common, onProgress }, false, async (run, warnings) => {
    const labelled = await readLabelledTable(data, { ...common, orderBy: split.orderBy }, run);
    const outcome = labelled.outcome as ClassOutcome | SurvivalOutcome;
    if (outcome.kind === 'classifier') checkTwoClasses(outcome, settings);
    const trials = await planComparison(labelled, settings, run);
    const { testSets, entries } = await fitLearners(trials, settings, given, run, warnings);

    let finished = entries.filter(({ failure }) => !failure);
    if (outcome.kind === 'survival')
      finished = withCensoredLosses(
        finished,
        testSets,
        trials.tested,
        settings,
        split.orderBy !== undefined,
        run,
      );
    onHeldOut?.(firstRepeatPredictions(labelled, testSets, finished));
    const verdicts = await Promise.all(
      losses.map(({ name }, k) => rankLearners(testSets, finished, name, k)),
    );
    const method: Comparison['method'] = settings.test
      ? 'test'
      : split.holdout
        ? 'holdout'
        : 'cross-validation';
    const facts = {
      rows: labelled.rows,
      leftOut: labelled.leftOut,
      method,
      weka: settings.weka ?? false,
      folds: trials.plan.folds,
      repeats: trials.plan.repeats,
      splits: testSets.map(({ repeat, fold, trainRows, rows }) => ({
        repeat,
        fold,
        trainRows,
        testRows: rows.length,
      })),
      failed: entries.flatMap(({ learner, failure }) =>
        failure ? { ...named(learner), code: failure.code, message: failure.message } : [],
      ),
      best: verdicts[0],
      verdicts,
      warnings,
    };
    if (outcome.kind === 'survival') {
      const { kind, time, event, horizons } = outcome;
      const results = await horizonResults(finished, testSets, trials.tested, settings, run);
      const learners = finished.map((entry, at) => ({
        ...contested(entry, testSets, settings),
        byHorizon: results[at],
      }));
      return {
        kind,
        time,
        event,
        horizons,
        ...(resamples > 0 && { bootstrap: { resamples, level: LEVEL } }),
        learners,
        ...facts,
      };
    }

    const { kind, target, classes, positive } = outcome;
    const learners = finished.map((entry) => resultOf(entry, testSets, outcome, settings));
    const shares = sharesOf(labelled, outcome);
    const paper = settings.paperLoss ? paperChoiceOf([{ method, learners, shares }]) : undefined;
    for (const warning of [determinedLabel(learners, target), ...(paper?.warnings ?? [])])
      if (warning) run.warn(warning);
    return {
      kind,
      target,
      classes,
      positive: classes.length === 2 ? classes[positive] : undefined,
      shares,
      learners,
      ...facts,
      ...(paper && { paper }),
    };
  });
}
