// What a model predicts, as its file keeps it. `kind` says which task it belongs to.
import type { Label } from '../data/values.js';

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
