// What every learner is: data and options in, plain saveable parts out, and a way from those parts to scores.

import { ElrError, type Warning } from '../core/errors.js';
import type { Options } from '../core/options.js';
import type { Rows } from '../data/rows.js';
import type { Input } from '../data/schema.js';
import type { Precision } from '../engine/network.js';
import type { Scorer } from '../engine/scorer.js';
import type { WorkerPool } from '../engine/worker-pool.js';
import type { Dataset } from '../tasks/dataset.js';
import type { Link } from '../tasks/link.js';
import type { Outcome } from '../tasks/outcome.js';
import type { HeldOut, TaskName } from '../tasks/task.js';
import type { Details } from './details.js';

/** The parts of a fit, in order. Not every fit has them all. */
export type Stage = 'reading' | 'drawing' | 'training' | 'tuning';

/** What a fit gives its learner to work with. */
export interface Run {
  readonly seed: number;
  readonly precision: Precision;
  /** Whether out-of-fold scores are wanted even if the learner has nothing to tune or calibrate. */
  readonly wantsHeldOut: boolean;
  warn(warning: Warning): void;
  /** Reports progress, lets the event loop turn, and throws if the fit was aborted. */
  report(stage: Stage, done: number, total?: number): Promise<void>;
  /** The fit's threads. The first call decides how many from `work`, in multiplications, unless the user has. */
  workers(work: number): WorkerPool;
}

/** A learner's own part of a model file. */
export interface SavedParts {
  /** Anything that JSON keeps. */
  readonly state: unknown;
  readonly arrays: Readonly<Record<string, Float64Array>>;
}

export interface Trained extends SavedParts {
  readonly link: Link;
  readonly details: Details;
  readonly heldOut?: HeldOut;
  /** For a hazard model, its out-of-fold scores. Their rows' targets are not the data's, so they are no `heldOut`. */
  readonly heldOutHazards?: HeldOut;
  /** For a hazard model, the data's outcome with the baseline that was fitted. */
  readonly outcome?: Outcome;
}

/** Builds a scorer of values (see schema.ts) from saved parts, which it must not trust. */
export type Restore = (parts: SavedParts, inputs: readonly Input[], outcome: Outcome) => Scorer;

export interface TrainingData extends Dataset {
  /** For each input, how many levels its file declares, if it does. Some of them may never occur. */
  readonly declaredLevels?: readonly (number | undefined)[];
}

export interface Learner<Given = never> {
  /** The options that it takes beyond those of every learner. */
  readonly options: Options;
  readonly tasks: readonly TaskName[];
  /** Present if it holds all its rows in memory, and so does not stream. It throws, as the rows are read, once there are too many. */
  checkRows?(rows: number): void;
  /** Present if it takes categories of up to a million levels. The rare levels of a large category then reach it as UNSEEN. */
  readonly largeCategories?: true;
  /** Present if only the ratios of the weights matter to it. Other learners read a weight as a number of rows. */
  readonly relativeWeights?: true;
  /** Present if it can be fitted from sums that merge. */
  readonly leastSquares?: LeastSquaresMethod;
  fit(data: TrainingData, options: Given, run: Run): Promise<Trained>;
  readonly restore: Restore;
}

/** A ridge regression on the features. */
export interface LeastSquaresMethod {
  /** Classes are regressed on ± this, with a ridge of `ridgeFactor`/γ. */
  readonly targetSize: number;
  readonly ridgeFactor: number;
  readonly freeBias: boolean;
}

export function checkSaved(consistent: boolean): asserts consistent {
  if (!consistent)
    throw new ElrError('BAD_MODEL', 'The model file is corrupt: its parts do not fit together.');
}

/** For a wrapper that changed the inputs: the fit, with its held-out rows' values as the caller knows them. */
export function withHeldOutValues(trained: Trained, compute: (rows: Rows) => Float64Array): Trained {
  const { heldOut } = trained;
  if (!heldOut) return trained;
  return { ...trained, heldOut: { ...heldOut, rows: { ...heldOut.rows, values: compute(heldOut.rows) } } };
}

/** The arrays of one part of a model, whose names in the file all start with `prefix`. */
export const arraysUnder = (prefix: string, arrays: SavedParts['arrays']): SavedParts['arrays'] =>
  Object.fromEntries(
    Object.entries(arrays).flatMap(([name, values]) =>
      name.startsWith(prefix) ? [[name.slice(prefix.length), values]] : [],
    ),
  );

/** The reverse of `arraysUnder`. */
export const withPrefix = (prefix: string, arrays: SavedParts['arrays']): SavedParts['arrays'] =>
  Object.fromEntries(Object.entries(arrays).map(([name, values]) => [prefix + name, values]));
