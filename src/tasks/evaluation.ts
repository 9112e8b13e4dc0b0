import type { Outcome } from './outcome.js';

/** What happened to some rows. */
export interface Observations {
  readonly outcome: Outcome;
  /** A class's index, a number for each target, or a time and an event flag. */
  readonly targets: Float64Array;
  readonly weights: Float64Array;
}

/** What was said of them. */
export interface Predictions {
  /** Rows × classes of probabilities, rows × targets of numbers, or rows × horizons of risks. */
  readonly values: Float64Array;
  /** The class chosen for each row, where that is not simply `threshold`'s doing. */
  readonly decisions?: Int32Array;
  readonly threshold?: number;
  /** The λ and the cut of weighted accuracy. By default, the rows' own weighted share of positives. */
  readonly prevalence?: number;
  /** For survival, the same for each horizon. */
  readonly prevalences?: readonly number[];
}
