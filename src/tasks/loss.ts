// What a learner needs to know of a task in order to minimise its loss.
import type { Rows } from '../data/rows.js';

/** Rows without their inputs. */
export type Labelled = Pick<Rows, 'count' | 'targets' | 'weights'>;

/** A loss as plain data, which can be sent to a worker. */
export interface LossSpec {
  /** Which formula it is, so that a learner can use a kernel that computes the same for many rows at once. */
  readonly name: 'logistic' | 'softmax' | 'squared' | 'poisson' | 'hazard';
  /** Raw scores for each row. */
  readonly outputs: number;
  /** For the logistic loss: the target that counts as 1. Any other counts as 0. */
  readonly positive?: number;
  /** For the hazard loss: the event and its competing causes. */
  readonly causes?: number;
}

/** The loss of one row as a function of its raw scores. */
export interface Loss extends LossSpec {
  /** The size of a row's Hessian weight on the fitting scale, which a ridge is set in proportion to. */
  readonly typicalHessian: number;
  /** For the hazard loss: the number of targets that a row has. */
  readonly targetCount?: number;
  /** The scores that are best where nothing is known of a row's inputs. `classWeights`, if they are known, save counting the rows. */
  constantScores(rows: Labelled, classWeights?: readonly number[]): Float64Array;
  /**
   * Returns the loss of row `row` of `targets`, whose scores start at `scores[at]`, and replaces each score with the
   * loss's gradient in it. If `hessians` is given, its same places get the Hessian weights (the second derivatives).
   * The row's weight is not applied.
   */
  differentiate(
    targets: Float64Array,
    row: number,
    scores: Float64Array,
    at: number,
    hessians?: Float64Array,
  ): number;
}
