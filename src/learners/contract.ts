// What every learner is: data and options in, plain saveable parts out, and a way from those parts to scores.

import { ElrError, type Warning } from '../core/errors.js';
import type { Rule } from '../core/options.js';
import type { Dataset } from '../data/dataset.js';
import type { Rows } from '../data/rows.js';
import type { Input, Outcome } from '../data/schema.js';
import type { Label } from '../data/values.js';
import type { Precision } from '../engine/network.js';
import type { Scorer } from '../engine/scorer.js';
import type { WorkerPool } from '../engine/worker-pool.js';
import type { Link } from './link.js';

/** The parts of a fit, in order. Not every fit has them all. */
export type Stage = 'reading' | 'drawing' | 'training' | 'tuning';

/** What a fit lends its learner. */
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
export interface Parts {
  /** Anything that JSON keeps. */
  readonly state: unknown;
  readonly arrays: Readonly<Record<string, Float64Array>>;
}

/** Some training rows, with the raw scores that models fitted without them gave. */
export interface HeldOut {
  readonly rows: Rows;
  readonly scores: Float64Array;
  readonly folds: number;
}

/** One term of a logistic regression, in its input's own units. */
export interface Coefficient {
  /** Absent for the intercept. */
  readonly input?: string;
  /** For a category: the level that is compared with its first. */
  readonly level?: Label;
  /** Of more than two classes, the one whose score this adds to. */
  readonly class?: Label;
  readonly estimate: number;
  /** Absent under a penalty, and where there is a `note`. */
  readonly standardError?: number;
  /** e to the estimate, and its 95% Wald interval. */
  readonly oddsRatio?: number;
  readonly interval?: readonly [number, number];
  /** A constant or collinear term is held at 0. A separating one has no finite estimate. */
  readonly note?: 'constant' | 'collinear' | 'separates';
}

/** What naive Bayes learned of a number, or of one level of a category. Each list has an entry for each class. */
export type Distribution =
  | { readonly input: string; readonly mean: readonly number[]; readonly sd: readonly number[] }
  | { readonly input: string; readonly level: Label; readonly share: readonly number[] };

/** An input's place in a Bayesian network. */
export interface NetworkNode {
  readonly input: string;
  /** The target comes first. */
  readonly parents: readonly string[];
  /** For a number, where it is cut into ranges. A value on a cut belongs to the range below. */
  readonly cuts?: readonly number[];
}

/** What a learner has to say of its fit. */
export interface Details {
  /** Whether training rows can be read out of the model. */
  readonly holdsRows: boolean;
  /** Hidden units in the model: 0 where the inputs alone did better. */
  readonly hidden?: number;
  readonly gamma?: number;
  /** Each γ that was tried and its out-of-fold loss: log loss, or for a regression 1 − R². */
  readonly gammaPath?: readonly { readonly gamma: number; readonly loss: number }[];
  readonly solver?: 'primal' | 'dual' | 'eq14';
  readonly kernel?: string;
  readonly width?: number;
  /** For an iterative fit. `objective` is |β|²/2 + γ·Σ w·log loss. */
  readonly convergence?: {
    readonly converged: boolean;
    readonly iterations: number;
    readonly objective: number;
  };
  /** For `logistic`. With no penalty, `objective` is Σ w·log loss; under L1, Σ|β| stands for |β|²/2. */
  readonly penalty?: 'none' | 'l2' | 'l1';
  readonly coefficients?: readonly Coefficient[];
  /** The class whose score is 0, if there is one: the others' odds are against it. */
  readonly baseline?: Label;
  /** −2 × the log likelihood of the model, and of the intercepts alone. */
  readonly deviance?: number;
  readonly nullDeviance?: number;
  /** For `naive-bayes`. */
  readonly distributions?: readonly Distribution[];
  /** For `bayes-net`. */
  readonly network?: readonly NetworkNode[];
  /** For `mlp`: passes over the rows. */
  readonly epochs?: number;
  /** For `part`: its decision list, in order. */
  readonly rules?: readonly string[];
}

export interface Trained extends Parts {
  readonly link: Link;
  readonly details: Details;
  readonly heldOut?: HeldOut;
}

/** Builds a scorer of values (see schema.ts) from saved parts, which it must not trust. */
export type Restore = (parts: Parts, inputs: readonly Input[], outcome: Outcome) => Scorer;

export interface TrainingData extends Dataset {
  /** For each input, how many levels its file declares, if it does. Some of them may never occur. */
  readonly declaredLevels?: readonly (number | undefined)[];
}

export interface Learner<Options> {
  /** The options that it takes beyond those of every learner. */
  readonly rules: Readonly<Record<string, Rule>>;
  /** Throws if there are too many rows. It is asked as they are read, so that the refusal comes at once. */
  checkRows?(rows: number): void;
  fit(data: TrainingData, options: Options, run: Run): Promise<Trained>;
  readonly restore: Restore;
}

export function checkSaved(consistent: boolean): void {
  if (!consistent)
    throw new ElrError('BAD_MODEL', 'The model file is corrupt: its parts do not fit together.');
}
