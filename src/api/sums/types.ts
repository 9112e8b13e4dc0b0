// The three steps of a least-squares fit, as users hold them and as the files keep them.

import type { Warning } from '../../core/errors.js';
import type { LeftOut } from '../../data/roles.js';
import type { Rows } from '../../data/rows.js';
import type { Input } from '../../data/schema.js';
import type { Precision } from '../../engine/network.js';
import type { Container } from '../../io/container.js';
import type { Dataset } from '../../tasks/dataset.js';
import type { Outcome } from '../../tasks/outcome.js';
import type { CensoringCurve } from '../../tasks/survival/censoring-curve.js';
import type { FitOptions } from '../fit.js';
import type { LearnerName } from '../learners.js';

interface Step {
  /** Names the specification. Only sums that share it can be merged. */
  readonly fingerprint: string;
  readonly inputs: readonly Input[];
  /** Whether patients' rows can be read out of the file. */
  readonly holdsRows: boolean;
  /** The file. Whatever takes a spec or sums also takes its bytes. */
  toBytes(): Uint8Array<ArrayBuffer>;
}

/** An encoding and a hidden layer, fixed from a sample. It never changes. */
export interface Spec extends Step {
  readonly kind: 'spec';
}

/** All that a least-squares fit needs of some rows. They never change. */
export interface Sums extends Step {
  readonly kind: 'sums';
  /** Rows that were summed, and those that were not. */
  readonly rows: number;
  readonly leftOut: Readonly<LeftOut>;
  /** What the summed rows count as. It is less than `rows` once a half-life has faded some. */
  readonly effectiveRows: number;
  /** How many tables the rows came from. */
  readonly shards: number;
}

export type Saved<T> = T | Uint8Array | ArrayBuffer;

/** What `solve` decides, unless it is told otherwise. */
export type Choices = Pick<FitOptions, 'gamma' | 'calibration' | 'threshold'>;

/** A spec's header. */
export interface SpecHeader {
  readonly fingerprint: string;
  readonly learner: LearnerName;
  readonly eq14: boolean;
  readonly inputs: readonly Input[];
  readonly outcome: Outcome;
  readonly seed: number;
  readonly precision: Precision;
  readonly folds: number;
  readonly keepRows: boolean;
  /** The most rows of one class that sums keep to calibrate on. */
  readonly quota: number;
  /** The columns that the sample had for these, or `true` where it had an array. */
  readonly columns: Readonly<Partial<Record<'weights' | 'group' | 'id', string | true>>>;
  readonly flagged: readonly number[];
  /** The first feature of each variant. */
  readonly variants: readonly number[];
  readonly classFactors: readonly number[];
  readonly meanWeight: number;
  /** For a regression: what its targets must stay within, and what is taken off them. */
  readonly targetRanges: Dataset['targetRanges'];
  readonly offsets: readonly number[];
  readonly censoring?: CensoringCurve;
  /** Rows whose `pilotRank` is at most this may have shaped the layer with their labels. */
  readonly pilotRankLimit?: number;
  readonly repeats: boolean;
  readonly choices: Choices;
  readonly warnings: readonly Warning[];
}

export interface SpecParts {
  readonly header: SpecHeader;
  readonly arrays: Container['arrays'];
}

/** One table that was summed. */
export interface Shard {
  readonly rows: number;
  /** Of its rows, in any order, and of its name if they have no ids. */
  readonly digest: string;
  readonly name?: string;
}

/** One least-squares problem. Follow-up makes one for each horizon. */
export interface ProblemSums {
  readonly classRows: readonly number[];
  readonly classWeights: readonly number[];
  readonly foldRows: readonly number[];
  readonly triangles: readonly Float64Array[];
  /** The rows of least rank, in order. Their `groups` are their ranks. */
  readonly sample: Rows;
}

export interface SumsParts extends SpecParts {
  readonly shards: readonly Shard[];
  /** The column that assigned the rows to folds, `true` for an array, or nothing where their positions did. */
  readonly id?: string | true;
  /** Likewise for the rows' weights, where they were not named by the spec. */
  readonly weights?: string | true;
  readonly holdsRows: boolean;
  readonly rows: number;
  /** What the rows count as, if some have faded. The weights and `outside` are then faded too. */
  readonly effectiveRows?: number;
  /** The rows' weight before censoring and classes change it. */
  readonly weight: number;
  readonly leftOut: LeftOut;
  /** The spec's inputs, with the ranges and blanks of these rows. */
  readonly inputs: readonly Input[];
  /** For a regression, the ranges of these rows' targets, rounded outward. Sums of format 1 have none. */
  readonly targetRanges?: Dataset['targetRanges'];
  /** For each input, the rows that are outside its range in the spec, or have an unseen level. Sums of format 1 lack it. */
  readonly outside?: readonly number[];
  readonly problems: readonly ProblemSums[];
}
