// What a model predicts, as its file keeps it. `kind` says which task it belongs to.
import type { ColumnReading } from '../data/schema.js';
import type { Label } from '../data/values.js';

interface OutcomeBase {
  /** How training read the outcome's columns, in order, and the weights. Absent if there was nothing to remember. */
  readonly reading?: { readonly targets: readonly ColumnReading[]; readonly weights?: ColumnReading };
}

export interface ClassOutcome extends OutcomeBase {
  readonly kind: 'classifier';
  readonly target: string;
  readonly classes: readonly Label[];
  /** An index into `classes`. It means something only where there are two. */
  readonly positive: number;
}

export interface NumberOutcome extends OutcomeBase {
  readonly kind: 'regressor';
  readonly targets: readonly string[];
  /** For each target, the least and the greatest prediction. Absent before the fit, and in a model of format 1. */
  readonly limits?: readonly (readonly [number, number])[];
}

/** The baseline of a hazard model. Its raw scores are a log hazard ratio for each cause, and then any trends. */
export interface Hazards {
  /** The ends of the pieces of time within which hazards are constant, in ascending order. */
  readonly times: readonly number[];
  /** For each cause, the hazard that builds up over each piece where the log hazard ratio is 0. */
  readonly baselines: readonly (readonly number[])[];
  /** If effects change with time: for each piece, the multiple of a cause's trend that is added to its log hazard ratio. */
  readonly trend?: readonly number[];
}

export interface SurvivalOutcome extends OutcomeBase {
  readonly kind: 'survival';
  readonly time: string;
  readonly event: string;
  /** The columns of late entry and of the starting date, if there were any. */
  readonly entry?: string;
  readonly origin?: string;
  /** Present if the origin and the times were dates. */
  readonly dated?: true;
  /** The event's labels, then those of competing causes and of censoring. Absent where events are coded 0/1 or false/true. */
  readonly labels?: readonly Label[];
  /** Each label's cause, counting from 1, or 0 for censoring. Both are absent if all labels but the first mean censored. */
  readonly codes?: readonly number[];
  readonly causes?: readonly Label[];
  /** In ascending order. */
  readonly horizons: readonly number[];
  /** Present in a fitted hazard model. Any other model has a raw score for each horizon. */
  readonly hazards?: Hazards;
}

export type Outcome = ClassOutcome | NumberOutcome | SurvivalOutcome;
