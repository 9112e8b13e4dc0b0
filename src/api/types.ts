// The models that users hold.

import type { Warning } from '../core/errors.js';
import type { LeftOut } from '../data/roles.js';
import type { Row } from '../data/row-reader.js';
import type { RowBatch } from '../data/row-scorer.js';
import type { Input } from '../data/schema.js';
import type { Label } from '../data/values.js';
import type { Details } from '../learners/details.js';
import type { TaskSummary } from '../tasks/task.js';

/** How a model's intervals were estimated. */
export interface IntervalSummary {
  /** The rows whose out-of-fold errors set a prediction interval, or on which the refits were compared. */
  readonly rows: number;
  /** For confidence intervals: the fits to halves of the rows. */
  readonly refits?: number;
}

/** How a model was trained. */
export interface Summary extends TaskSummary, Details {
  /** Rows used, and those that were not. */
  readonly rows: number;
  readonly leftOut: Readonly<LeftOut>;
  readonly seed: number;
  /** Rows that the probabilities were later recalibrated on. */
  readonly recalibratedRows?: number;
  /** Present if the model gives prediction intervals or confidence intervals. */
  readonly intervals?: IntervalSummary;
  readonly warnings: readonly Warning[];
}

/** A model inside JSON. */
export interface ModelJson {
  readonly format: 'extreme-logistic';
  /** The model file, in base64. */
  readonly bytes: string;
}

interface ModelBase<In extends Row> {
  /** The learner's name, such as `'ls-elr'`. */
  readonly learner: string;
  readonly inputs: readonly Input[];
  readonly summary: Summary;
  /** `'js'` where WebAssembly is not to be had and scoring runs in plain JavaScript. */
  readonly engine: 'wasm' | 'js';
  /** What is doubtful about a row: missing values, unseen levels and numbers outside the training range. */
  check(row: In): Warning[];
  /** The model file, which `load` reads. */
  toBytes(): Uint8Array<ArrayBuffer>;
  toJSON(): ModelJson;
}

type Interval = [low: number, high: number];

/** These need a fit with `confidenceIntervals: true`. `level` is at most 0.995, and by default 0.95. */
interface ConfidenceIntervals<In extends Row> {
  /** For each class or horizon, how far its probability could move with another sample of training rows and another seed. */
  confidenceInterval(row: In, level?: number): Interval[];
  /** Row by row in one flat array: the low and the high end for each class or horizon. */
  confidenceIntervalBatch(x: RowBatch<In>, level?: number): Float64Array;
}

/** A model of classes. It never changes. `In` is the type of the rows that it scores. */
export interface Classifier<In extends Row = Row> extends ModelBase<In>, ConfidenceIntervals<In> {
  readonly kind: 'classifier';
  readonly target: string;
  readonly classes: readonly Label[];
  /** Of two classes, the positive one. */
  readonly positive: Label | undefined;
  /** Of two classes, a row is positive when its probability is at least this. Of more, the likeliest wins. */
  readonly threshold: number | undefined;
  /** The row's label, as it was given in training. */
  predict(row: In): Label;
  predictBatch(x: RowBatch<In>): Label[];
  /** In the order of `classes`. */
  probabilities(row: In): number[];
  /** Rows × classes, in one flat array: `out` if it is given. */
  probabilitiesBatch<Out extends Float32Array | Float64Array = Float64Array>(
    x: RowBatch<In>,
    options?: { out?: Out },
  ): Out;
  /** Raw scores, before calibration: one for the positive class of two, or else one for each class. */
  scores(row: In): number[];
  scoresBatch(x: RowBatch<In>): Float64Array;
}

/** A model of one number or several. It never changes. `fit` gives a `Regressor<number>` where it sees one target. */
export interface Regressor<Prediction extends number | number[] = number | number[], In extends Row = Row>
  extends ModelBase<In> {
  readonly kind: 'regressor';
  readonly targets: readonly string[];
  /** A number for one target, an array for several. */
  predict(row: In): Prediction;
  /** Rows × targets, in one flat array. */
  predictBatch(x: RowBatch<In>): Float64Array;
  /** A range that holds the true value with the chance `level`, which is at most 0.995 and by default 0.95. Several targets get one each. */
  predictionInterval(row: In, level?: number): Prediction extends number ? Interval : Interval[];
  /** Row by row in one flat array: the low and the high end for each target. */
  predictionIntervalBatch(x: RowBatch<In>, level?: number): Float64Array;
}

/** A model of the risk that an event comes by some times. It never changes. */
export interface SurvivalModel<In extends Row = Row> extends ModelBase<In>, ConfidenceIntervals<In> {
  readonly kind: 'survival';
  /** The columns that it was trained on, and the event's label, or the first of them, if one was named. */
  readonly time: string;
  readonly event: string;
  readonly positive: Label | undefined;
  /** In ascending order. A row's risk never falls from one to the next. */
  readonly horizons: readonly number[];
  /** The causes that `risks` answers for: the event's label, and then those of any competing causes of a hazard model. */
  readonly causes: readonly Label[];
  /**
   * The chance of the event by `horizon`, which may be left out if the model has only one. A hazard model takes any time
   * within the follow-up that it was trained on, and a model with censoring weights takes one of `horizons`.
   */
  risk(row: In, horizon?: number): number;
  /** The chance of each of `causes` by `horizon`. They add to at most 1. */
  risks(row: In, horizon?: number): number[];
  /** Rows × horizons, in one flat array: `out` if it is given. With `horizon`, one risk a row. */
  riskBatch<Out extends Float32Array | Float64Array = Float64Array>(
    x: RowBatch<In>,
    options?: { horizon?: number; out?: Out },
  ): Out;
}

/** Any model; `kind` tells which. `In` is the type of the rows that it scores, if you want those checked. */
export type Model<In extends Row = Row> =
  Classifier<In> | Regressor<number | number[], In> | SurvivalModel<In>;
