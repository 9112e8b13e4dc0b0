// What differs between tasks when a result is presented: the wording, the tables and the plots.

import type { Model } from '../../api/types.js';
import type { Cell } from '../../data/table.js';
import type { Outcome } from '../../tasks/outcome.js';
import type { AnyComparison, ComparisonPredictions } from '../../validation/compare/compare.js';
import type { Validation } from '../../validation/cross-validate.js';
import type { Evaluation } from '../../validation/evaluate.js';
import type { Block, Fact } from '../blocks.js';
import type { Chart } from '../chart.js';
import type { ComparedEstimates, Figures, FigureTableOptions } from '../figures.js';
import type { Labels } from '../labels.js';
import type { PredictedRows } from '../predicted-rows.js';

export type Kind = Outcome['kind'];
type Of<Union, K> = Extract<Union, { readonly kind: K }>;
/** The table of presenters itself takes any evaluation, including that of a score which only ranks the rows. */
type EvaluationOf<K> = Kind extends K ? Evaluation : Of<Evaluation, K>;

/** The figures of one horizon or target, or all those of a classifier. */
export interface Part<Values> {
  /** Such as "horizon 60". */
  readonly title?: string;
  readonly values: Values;
}

export interface FoldFigures extends Readonly<Record<'mean' | 'sd' | 'pooled', Figures>> {
  readonly byFold: readonly (Figures & Record<'repeat' | 'fold' | 'trainRows' | 'testRows', number>)[];
}

/** What the calculator shows of the numbers that a model answers with. */
export interface CalculatorWording {
  /** Whether the answers are risks, and not amounts. */
  readonly risks: boolean;
  /** The answers to show, each with its position among the model's, and perhaps a shorter name for a narrow list. */
  readonly answers: readonly { readonly name: string; readonly index: number; readonly shortName?: string }[];
  /** The answer that matters most. If it is the largest, they are shown in descending order. */
  readonly main: 'first' | 'last' | 'largest';
  /** What the answers mean, if that needs saying. */
  readonly note?: string;
  /** What to call each output that can be explained, where its own label says too little. */
  readonly outputs?: Readonly<Record<string, string>>;
  /** For a model that gives a risk at any time: the times that it covers, and what to call them, each cause and each horizon. */
  readonly curve?: {
    readonly from: number;
    readonly to: number;
    readonly axis: string;
    readonly causes: readonly string[];
    readonly horizons: readonly string[];
  };
}

export interface ComparisonPresenter<Result> {
  /** What was predicted, and from what. */
  subject(result: Result): string;
  /** A sentence on how to read the figures. */
  note?(result: Result): string | undefined;
  /** The figures of the learners of `result`. `whole` also has any learners that a page leaves out. */
  tables(result: Result, whole: Result): Block[];
  /** What follows the ranking of the learners. */
  appendix?(result: Result): Block[];
  charts?(result: Result, whole: Result): Block[];
  /** The curves of the learners together, of which the best come first. */
  curves?(predictions: ComparisonPredictions): Chart[];
  /** Counts of rows that the figures reveal, besides the sizes of the splits. */
  counts?(result: Result): number[];
  /** The learners whose every figure would give away a small count of mistakes. */
  revealingLearners?(result: Result): string[];
  /** The head and the records of the CSV. */
  records(result: Result): Cell[][];
}

export interface Presenter<K extends Kind = Kind> {
  /** What is predicted, in words that follow "Predicting". */
  subject(outcome: Of<Outcome, K>, timeUnit?: string): string;
  /** For each part, what is added to a heading, such as ", by 60 months". */
  headings(outcome: Of<Outcome, K>, timeUnit?: string): string[];

  /** The groups into which a cohort is split by outcome, and the group of each row. */
  groupNames(outcome: Of<Outcome, K>): string[];
  groupsOf(outcome: Of<Outcome, K>, targets: Float64Array): Int32Array;
  /** The targets that the cohort's table describes as it does an input, because they do not form its groups. */
  describedTargets?(outcome: Of<Outcome, K>): readonly string[];
  /** The counts of rows that any figure of these rows reveals. */
  outcomeCounts(outcome: Of<Outcome, K>, targets: Float64Array): number[];
  /** The further counts that figures such as accuracy reveal. */
  decisionCounts(rows: PredictedRows): readonly number[];
  /** The plots of each part. With `coarse`, they reveal no more than `outcomeCounts` and `decisionCounts` do. */
  charts(outcome: Of<Outcome, K>, rows: PredictedRows, coarse: boolean): Chart[][];
  /** The confusion matrix of rows whose result does not print one. */
  matrix?(outcome: Of<Outcome, K>, rows: PredictedRows): Chart[];

  /** The members of a model that say what it predicts, for JSON. */
  modelJson(model: Of<Model, K>): object;
  modelFacts(model: Of<Model, K>): Fact[];
  /** What a learner found, such as its coefficients. */
  learnerFacts(model: Of<Model, K>): Fact[];
  /** How many training rows were in each of the first groups. */
  trainingCounts(model: Of<Model, K>): readonly number[];
  /** The axis of the γ path. With `relative`, each curve is drawn from its own least loss. */
  readonly tuningLoss: { readonly label: string; readonly relative?: boolean };
  calculator(model: Of<Model, K>, timeUnit?: string, labels?: Labels): CalculatorWording;

  /** The parts of an evaluation, or of one of its subgroups. */
  evaluationParts(result: object): Part<ComparedEstimates>[];
  /** The tables of part `k`, where they are not the usual list of figures. */
  figureTables?(result: EvaluationOf<K>, k: number, options: FigureTableOptions): Block[] | undefined;
  /** What follows an evaluation's plots. `threshold` is the one that was used, if any. */
  evaluationDetails?(
    result: EvaluationOf<K>,
    threshold: number | undefined,
    counts: () => Promise<readonly number[]>,
  ): Block[];
  /** What a higher score means, and which figures a score has if it only ranks the rows. */
  scoreWording?(result: EvaluationOf<K>): Readonly<Record<'higher' | 'rankFigures', string>>;

  validationOutcome(result: Of<Validation, K>): Outcome;
  validationParts(result: Of<Validation, K>): Part<FoldFigures>[];
  /** Whether folds are stratified unless the user says otherwise. */
  readonly stratifies: boolean;

  readonly comparison: ComparisonPresenter<Of<AnyComparison, K>>;
}
