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
}

export interface SurvivalOutcome extends OutcomeBase {
  readonly kind: 'survival';
  readonly time: string;
  readonly event: string;
  /** The event's label, then those of censoring. Absent where events are coded 0/1 or false/true. */
  readonly labels?: readonly Label[];
  /** In ascending order. */
  readonly horizons: readonly number[];
}

export type Outcome = ClassOutcome | NumberOutcome | SurvivalOutcome;
