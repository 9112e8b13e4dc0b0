// The part of a task that validation needs: its figures, its strata, its losses and its recalibration. It stands
// apart from `Task` so that fitting, the workers and the calculator page can leave it out.

import type { Warning } from '../core/errors.js';
import type { Costs } from '../stats/row-losses.js';
import type { ThresholdRule } from '../stats/threshold.js';
import type { Prepared } from '../stats/weights.js';
import type { ClassOptions } from './classification/read.js';
import type { Link } from './link.js';
import type { Outcome } from './outcome.js';
import type { NamedLabels } from './survival/labels.js';
import type { OutcomeColumnOptions, SavedTask, TaskSummary } from './task.js';

/** The observed outcomes of some rows. */
export interface Observations {
  readonly outcome: Outcome;
  /** For each row: the index of its class, a number for each target, or its follow-up (see survival/follow-up.ts). */
  readonly targets: Float64Array;
  readonly weights: Float64Array;
}

/** What was predicted for some rows. */
export interface Predictions {
  /** Rows × classes of probabilities, rows × targets of numbers, or rows × horizons of risks. */
  readonly values: Float64Array;
  /** The class chosen for each row. Without it, `threshold` chooses. */
  readonly decisions?: Int32Array;
  readonly threshold?: number;
  /** The share of positives that weighted accuracy assumes. By default it is the share in the rows themselves. */
  readonly prevalence?: number;
  /** For survival, that share at each horizon. */
  readonly prevalences?: readonly number[];
}

/** What evaluation reads of a fitted model's header. */
export interface FittedModel extends SavedTask {
  readonly outcome: Outcome;
  readonly summary: TaskSummary & {
    readonly byHorizon?: readonly Readonly<Record<'horizon' | 'prevalence', number>>[];
  };
}

/** Prepares the figures of one part, such as one horizon, so that they are quick to compute for each resample. */
export type FiguresOf<Figures = object> = (
  observations: Observations,
  predicted: Predictions,
  part: number,
) => Prepared<Figures>;

/** How a score column was read. `'prediction'` is a regression's, in the target's units. */
export type ScoreKind = 'probability' | 'ranking' | 'prediction';

/** Scores from 0 to 1 are taken for probabilities, unless they are all 0 or 1. */
export function guessScoreKind(scores: Float64Array): ScoreKind {
  const bounded = !scores.some((score) => score < 0 || score > 1);
  return bounded && scores.some((score) => score > 0 && score < 1) ? 'probability' : 'ranking';
}

/** The raw scores that a model gave some labelled rows. */
export interface ScoredRows extends Omit<Observations, 'outcome'> {
  readonly scores: Float64Array;
}

export interface RecalibrationOptions {
  readonly threshold?: ThresholdRule;
  /** Whether the slope stays as it is. */
  readonly levelOnly?: boolean;
}

/** What a recalibration changes in a model. */
export interface Recalibration {
  readonly link: Link;
  readonly threshold?: number;
  /** For a hazard model, the outcome with its new baseline. */
  readonly outcome?: Outcome;
  /** The fields of the summary that are replaced. */
  readonly summary: object;
  readonly warnings: readonly Warning[];
}

export type Warn = (warning: Warning) => void;

/** The evaluation of a task, for one outcome. */
export interface Evaluator {
  /** The fields that describe the outcome in the results of `evaluate`, `crossValidate` and `compare`. */
  readonly fields: Readonly<Partial<Record<'evaluate' | 'crossValidate' | 'compare', object>>>;
  /** Figures come in parts: one for each target or horizon, and a single one for classes. */
  readonly parts: number;
  /** Lays out the figures of all the parts as fields of a result, such as `byHorizon`. */
  arrange(parts: readonly object[]): object;
  readonly figures: FiguresOf;
  /** Fewer and quicker figures, which `compare` and `importance` use in place of `figures`. */
  readonly basicFigures?: FiguresOf;
  /** A model's predictions, from its raw scores. */
  predictions(model: FittedModel, scores: Float64Array): Predictions;
  /** Refuses rows on which the figures cannot be measured. */
  checkTargets?(targets: Float64Array): void;
  /** The outcome with only those of a model's horizons that these rows reach, or with the ones that were asked for. */
  measurable?(targets: Float64Array, horizon: number | readonly number[] | undefined, warn: Warn): Outcome;
  /** What a reader of the figures should know about models that were fitted with these options. */
  caveat?(options: { readonly censoring?: string }): Warning | undefined;

  /** Decides what a score column holds, and gives it the layout of `Predictions.values`. */
  readScoreColumn(scores: Float64Array, given?: ScoreKind): { kind: ScoreKind; values: Float64Array };
  /** Present if a score column can merely rank the rows. */
  readonly ranking?: {
    readonly figures: FiguresOf<{ readonly auc: number }>;
    /** What a higher score is taken to mean. */
    readonly higherMeans: string;
    /** The `kind` of a result that has only these figures, if it has a kind of its own. */
    readonly resultKind?: string;
  };

  /** A number for each row. Every fold gets its share of the rows that have the same number. */
  strata(targets: Float64Array): Int32Array;
  /** The options of `fit` that name this outcome. */
  readonly outcomeOptions: OutcomeColumnOptions & ClassOptions;
  /** Refuses a fold's training rows if they cannot be fitted, and gives the options that must change for them. */
  trainingOptions?(targets: Float64Array, options: ClassOptions): ClassOptions & NamedLabels;
  /** The `prevalence` of the predictions of a model that was fitted to these rows. */
  trainingPrevalence?(training: Observations, options: ClassOptions): number | undefined;
  /** Replaces `predictions` for a fold's model, whose own outcome may lack a class of this one. */
  foldPredictions?(model: FittedModel, scores: Float64Array, warn: Warn): Predictions;
  /** Given the targets of each split's test rows, warns if some lack figures. If `required`, it throws instead. */
  checkTestSets?(targets: readonly Float64Array[], required: boolean): Warning | undefined;
  /** The fields in which `crossValidate` gives its out-of-fold predictions. */
  predictionFields(values: Float64Array, decisions: Int32Array): object;

  /** The metric that `importance` uses by default, and why it may not exist for some rows. */
  readonly importance: { readonly metric: string; readonly whyMissing: string };

  /** Fits the link again to new rows. It is absent where raw scores are the answers already. */
  recalibrate?(model: FittedModel, rows: ScoredRows, options: RecalibrationOptions): Recalibration;
}

/** The rows that one split tests. */
export interface TestRows extends Observations {
  /** Their numbers among all the rows that can be tested. */
  readonly rows: Int32Array;
  /** All those rows, if these are a random sample of them. It is absent for a split by time. */
  readonly population?: Observations;
}

/** A loss for each tested row. */
export type RowLoss = (tested: TestRows, predicted: Predictions, costs?: Costs) => Float64Array;

/** What a comparison found of all its learners, before the task adds to it. */
export interface ComparisonFindings {
  readonly observations: Observations;
  readonly method: 'cross-validation' | 'holdout' | 'test';
  /** Each learner's name and figures. */
  readonly learners: readonly object[];
  readonly paperLoss?: boolean;
}

/** How `compare` treats a task. */
export interface ComparisonRules {
  /** The options of `compare` that this task takes and some other task does not. */
  readonly options: readonly string[];
  /** The learners that are compared by default, if they are not the usual ones. */
  readonly learners?: readonly string[];
  /** The learner from whose figures the others' differences are given. */
  readonly reference?: string;
  /** Whether figures are of all the splits' predictions taken together. If not, they are means over the splits. */
  readonly pooled: boolean;
  /** The built-in losses. By default the first decides. */
  readonly losses: Readonly<Record<string, RowLoss>>;
  /** What a user's own loss is told of row `at`. Without it, only the built-in losses are allowed. */
  lossCase?(tested: TestRows, predicted: Predictions, at: number): object;
  /** Gives any further fields of the result. */
  conclude?(findings: ComparisonFindings, warn: Warn): object;
}

/** The evaluation of a task, before any data has been read. */
export interface TaskEvaluation<Of extends Outcome = Outcome> {
  /** The figures that `importance` can use, and which way is better. */
  readonly metrics: Readonly<Record<string, 'lower' | 'higher'>>;
  readonly comparison: ComparisonRules;
  bind(outcome: Of): Evaluator;
}
