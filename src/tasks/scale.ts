// The scale on which a learner that minimises the task's own loss fits the outcome.
import type { Rows } from '../data/rows.js';
import type { Loss } from './loss.js';

export interface FittingScale {
  readonly loss: Loss;
  /** The rows with their targets as `loss` reads them. */
  encode(rows: Rows): Rows;
  /** A fitted score times its output's unit, plus its offset, is the model's raw score, or its logarithm if `logarithmic`. */
  readonly units: Float64Array;
  readonly offsets: Float64Array;
  readonly logarithmic: boolean;
}

/** For an outcome that is fitted as it is. */
export const plainScale = (loss: Loss): FittingScale => ({
  loss,
  encode: (rows) => rows,
  units: new Float64Array(loss.outputs).fill(1),
  offsets: new Float64Array(loss.outputs),
  logarithmic: false,
});
