// What a model knows of its columns.
//
// Between the readers and the learners a row is its "values": one double for each input, holding the number
// itself or the index of its level, NaN if it is missing, and UNSEEN for a level that training did not have.
import type { Label } from './values.js';

export const UNSEEN = -1;

export interface NumberInput {
  readonly name: string;
  readonly type: 'number';
  /** The least and greatest values in training. */
  readonly range: readonly [number, number];
  /** The training median, which stands in for a missing value. */
  readonly fill: number;
  /** Training rows in which it was missing. */
  readonly missing: number;
}

export interface CategoryInput {
  readonly name: string;
  readonly type: 'category';
  readonly levels: readonly Label[];
  /** The commonest level in training. */
  readonly commonest: Label;
  /** Training rows in which it was missing. */
  readonly missing: number;
}

/** One input of a model. */
export type Input = NumberInput | CategoryInput;

export interface ClassOutcome {
  readonly kind: 'classifier';
  readonly target: string;
  readonly classes: readonly Label[];
  /** An index into `classes`. It means something only where there are two. */
  readonly positive: number;
}

export interface NumberOutcome {
  readonly kind: 'regressor';
  readonly targets: readonly string[];
}

export interface SurvivalOutcome {
  readonly kind: 'survival';
  readonly time: string;
  readonly event: string;
  /** The event's label, then those of censoring. Absent where events are coded 0/1 or false/true. */
  readonly labels?: readonly Label[];
  /** In ascending order. */
  readonly horizons: readonly number[];
}

export type Outcome = ClassOutcome | NumberOutcome | SurvivalOutcome;

/** The columns that say what happened. */
export function outcomeColumns(outcome: Outcome): readonly string[] {
  if (outcome.kind === 'survival') return [outcome.time, outcome.event];
  return outcome.kind === 'classifier' ? [outcome.target] : outcome.targets;
}

/** Raw scores for each row: one for two classes, else one for each class, target or horizon. */
export function outputCount(outcome: Outcome): number {
  if (outcome.kind === 'regressor') return outcome.targets.length;
  if (outcome.kind === 'survival') return outcome.horizons.length;
  return outcome.classes.length === 2 ? 1 : outcome.classes.length;
}
