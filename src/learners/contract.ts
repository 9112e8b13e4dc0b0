// What every learner is: data and options in, plain saveable parts out, and a way from those parts to scores.
import type { Dataset } from '../data/dataset.js';
import type { Rows } from '../data/rows.js';
import type { Input, Outcome } from '../data/schema.js';
import type { Crew } from '../engine/crew.js';
import type { Precision } from '../engine/network.js';
import type { Scorer } from '../engine/scorer.js';
import { ElrError, type Warning } from '../errors.js';
import type { Rule } from '../options.js';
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
  crew(work: number): Crew;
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
}

export interface Trained extends Parts {
  readonly link: Link;
  readonly details: Details;
  readonly heldOut?: HeldOut;
}

/** Builds a scorer of values (see schema.ts) from saved parts, which it must not trust. */
export type Restore = (parts: Parts, inputs: readonly Input[], outcome: Outcome) => Scorer;

export interface Learner<Options> {
  /** The options that it takes beyond those of every learner. */
  readonly rules: Readonly<Record<string, Rule>>;
  /** Throws if there are too many rows. It is asked as they are read, so that the refusal comes at once. */
  checkRows?(rows: number): void;
  fit(data: Dataset, options: Options, run: Run): Promise<Trained>;
  readonly restore: Restore;
}

export function checkSaved(consistent: boolean): void {
  if (!consistent)
    throw new ElrError('BAD_MODEL', 'The model file is corrupt: its parts do not fit together.');
}
