// What every task is. A task is a kind of outcome: how it is read, what loss it has, and what a model says of it.

import type { Options } from '../core/options.js';
import type { Opened } from '../data/memory-table.js';
import type { OutcomeColumn, Roles } from '../data/roles.js';
import type { RowScorer } from '../data/row-scorer.js';
import type { Rows } from '../data/rows.js';
import type { TargetSurvey } from '../data/survey.js';
import type { Batch, Cell } from '../data/table.js';
import type { Label } from '../data/values.js';
import type { Floats } from '../engine/feature-map.js';
import type { ThresholdRule } from '../stats/threshold.js';
import type { Link } from './link.js';
import type { Labelled, Loss } from './loss.js';
import type { Outcome } from './outcome.js';
import type { FittingScale } from './scale.js';
import type { TargetScale, Targets } from './targets.js';

export type TaskName = 'classification' | 'regression' | 'survival';

/** What a model file keeps for its task, beside the outcome. */
export interface SavedTask {
  readonly link: Link;
  readonly threshold: number;
}

/** The part of a task that a fitted model needs. It stands apart so that `/score` can leave out the rest. */
export interface Scoring {
  /** Raw scores for each row. */
  readonly outputs: number;
  /** Numbers in each row's answer: probabilities, predictions or risks. */
  readonly answers: number;
  /** Whether the outcome and `saved`, which came from a file, fit together. */
  isSound(saved: SavedTask): boolean;
  /** Writes the answers of `rows` rows from `out[at]` on. It may overwrite the scores. */
  answer(link: Link, scores: Float64Array, rows: number, out: Floats, at: number): void;
  /** Present if the answers are numbers, and not probabilities. It keeps a value of answer `k` within its limits. */
  limit?(value: number, k: number): number;
  /** The members that a public model has for this task, such as `predict`. */
  members(saved: SavedTask, rows: RowScorer): object;
}

/** One entry for each usable row, in order. The fields after `time` and `event` are options of the statistics. */
export interface FollowUp {
  readonly time: Float64Array;
  /** 0 for censoring, 1 for the event, and 2 or more for a competing cause. */
  readonly event: Float64Array;
  readonly weights: Float64Array;
  /** Absent if every row is at risk from the start. */
  readonly entry?: Float64Array;
  readonly competing?: boolean;
}

/** What a pass over all the rows found out about the outcome. */
export interface OutcomeFacts {
  readonly outcome: Outcome;
  /** The rows and the total weight of each class. An outcome without classes has one entry, for all its rows. */
  readonly classRows: readonly number[];
  readonly classWeights: readonly number[];
  /** What the option `classWeights` multiplied each class's weights by. */
  readonly classFactors: readonly number[];
  /** For a regression, each target's least and greatest value. */
  readonly targetRanges: readonly (readonly [number, number])[];
  readonly followUp?: FollowUp;
}

/** The counts of the rows that a model is fitted to. */
export type Totals = Pick<OutcomeFacts, 'outcome' | 'classRows' | 'classWeights'> & { readonly rows: number };

/** Some training rows, with the raw scores that models fitted without them gave. */
export interface HeldOut {
  readonly rows: Rows;
  readonly scores: Float64Array;
  readonly folds: number;
}

/** What a task adds to a model's summary. */
export interface TaskSummary {
  /** For a classifier, the rows of each class. */
  readonly classRows?: readonly number[];
  /** Of two classes, the positive one's share of the weight in the rows that last set the probabilities. */
  readonly prevalence?: number;
  /** The rule that chose the threshold, if one did. */
  readonly thresholdRule?: ThresholdRule;
}

/** Figures of out-of-fold scores. `rmse` has one entry for each target. */
export interface TuningFigures {
  readonly auc?: number;
  readonly logLoss?: number;
  readonly rmse?: readonly number[];
}

/** What a learner asks of a task in order to fit it. */
export interface Training {
  readonly loss: Loss;
  /** The loss and the scale that suit these rows, for a learner that may choose them. `ranges` are those of numeric targets. */
  fittingScale(rows: Labelled, ranges: OutcomeFacts['targetRanges']): FittingScale;
  /** The outcome as numbers that least squares can regress on. */
  leastSquaresTargets(scale: TargetScale): Targets;
  /** The link that takes each raw score, times `slope`, for a logit. */
  rawLink(slope: number): Link;
  /** Fits the link to out-of-fold scores. It is absent where raw scores are the answers already. */
  calibrate?(scores: Float64Array, rows: Labelled): Link;
  /** The loss by which settings are compared. */
  tuningLoss(link: Link, scores: Float64Array, rows: Labelled): number;
  tuningFigures(link: Link, scores: Float64Array, rows: Labelled): TuningFigures;
  /** The outcome as the model keeps it, with limits for predictions of targets that had these ranges. */
  withLimits?(ranges: OutcomeFacts['targetRanges']): Outcome;
  /** What the model keeps besides its link. `heldOut` is given whenever `threshold` is a rule. */
  summarise(
    totals: Totals & Pick<OutcomeFacts, 'classFactors'>,
    fitted: { readonly link: Link; readonly heldOut?: HeldOut },
    threshold?: ThresholdRule,
  ): { readonly threshold?: number; readonly summary: TaskSummary };
}

/** What `explain` divides among the inputs. */
export interface Explained {
  readonly units: 'log-odds' | 'target';
  /** The classes, targets or horizons that a user can choose from. */
  readonly outputs: readonly Label[];
  /** The index of the output that the user named or, if none was, of the default for a row with these answers. */
  find(output: Label | undefined, answers: Float64Array): number;
  /** Output `k` of each row, from the rows' raw scores. */
  values(link: Link, scores: Float64Array, k: number): Float64Array;
}

/** A task, for one outcome. What validation needs of it is in evaluation.ts. */
export interface Task extends Scoring {
  readonly name: TaskName;
  /** The classes, if the outcome has any. Folds and samples then take their share of each. */
  readonly classes?: readonly Label[];
  /** The options that name the columns of the outcome, as they were in training. */
  readonly columnOptions: OutcomeColumnOptions;
  /** Reads the targets of a batch, coded as in training. */
  reader(roles: Roles): (batch: Batch) => Float64Array;
  /** What the batch and stream methods are called after: `riskBatch` and `riskStream`, for example. */
  readonly method: 'probabilities' | 'predict' | 'risk';
  /** The names of the columns that a scored table gains. */
  readonly resultNames: readonly string[];
  /** Those of the columns that come before the answers, such as a classifier's label. */
  decisions?(saved: SavedTask, answers: Float64Array): Cell[][];
  readonly explained: Explained;
  /** For survival, it is absent until the outcome has a baseline hazard. */
  readonly training?: Training;
}

export interface OutcomeColumnOptions {
  readonly target?: string | readonly string[];
  readonly time?: string;
  readonly event?: string;
  readonly entry?: string;
  readonly origin?: string;
}

/** A task before any data has been read. */
export interface TaskType<Given = never, Of extends Outcome = Outcome> {
  readonly name: TaskName;
  /** What messages call it. */
  readonly title: string;
  /** A sentence for a user who has mixed its options with another task's. */
  readonly usage?: string;
  /** The options that it takes. Those of the other tasks are refused. */
  readonly options: Options;
  /** The columns that hold the outcome, in the order in which `survey` and `reader` expect them. */
  columns(opened: Opened, options: OutcomeColumnOptions): OutcomeColumn[];
  survey(roles: Roles, options: Given): TargetSurvey<OutcomeFacts>;
  bind(outcome: Of): Task;
}
