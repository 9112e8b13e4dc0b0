// Conformal prediction intervals for a regressor, from its out-of-fold errors. docs/explanations/intervals.md has the method.

import { pickFrom } from '../../data/rows.js';
import type { Input } from '../../data/schema.js';
import { numberBin } from '../../engine/trees/ensemble.js';
import type { Run, SavedParts, Trained } from '../../learners/contract.js';
import { columnOf, dot, evenlySpaced, pickRows, sum } from '../../linalg/matrix.js';
import { descendingOrder } from '../../stats/order.js';
import type { Outcome } from '../../tasks/outcome.js';
import { answersOf, scoringOf } from '../../tasks/scoring.js';
import type { IntervalSummary } from '../types.js';
import { fitSpread, saveSpread } from './spread.js';

/** On half this many rows, the coverage of a 90% interval has a standard error of 0.7 points. */
const MAX_ROWS = 4000;
/** Past this many rows, half of them fit the trees and the other half set the quantiles. With fewer, each half does both. */
const ROWS_TO_SPARE = 2000;
/** Errors are mostly noise, so a few small trees find all that there is to find. */
const TREES = { depth: 3, maxTrees: 15, firstRate: 0.3, bins: 24, checkEvery: 5, patience: 5 };

/**
 * Gives the value that a new row exceeds with at most the chance `tail`. The new row counts as one more that is
 * greater than all the others, so with too few rows for that chance the value is Infinity.
 */
function upperQuantiles(values: Float64Array, weights: Float64Array): (tail: number) => number {
  const order = descendingOrder(values);
  const newRow = dot(weights, weights) / sum(weights);
  const total = sum(weights) + newRow;
  const shares = new Float64Array(order.length);
  for (let at = 0, above = newRow; at < order.length; above += weights[order[at++]])
    shares[at] = above / total;
  return (tail) => {
    const within = numberBin(tail + 1e-12, shares, 0, shares.length) - 1;
    return within === 0 ? Infinity : values[order[within - 1]];
  };
}

/** There are none for a model of probabilities, or without out-of-fold scores. */
export async function fitPredictionIntervals(
  inputs: readonly Input[],
  outcome: Outcome,
  { link, heldOut }: Trained,
  run: Run,
): Promise<{ arrays: SavedParts['arrays']; summary: IntervalSummary } | undefined> {
  const { limit, outputs } = scoringOf(outcome);
  if (!limit || !heldOut) return undefined;
  const chosen = evenlySpaced(heldOut.rows.count, MAX_ROWS);
  const rows = pickFrom(heldOut.rows, chosen);
  if (rows.groups.every((group) => group === rows.groups[0])) return undefined;

  const answers = answersOf({ outcome, link }, pickRows(heldOut.scores, outputs, chosen));
  const errors = rows.targets.map((target, at) => target - answers[at]);
  const spread = await fitSpread(
    inputs,
    { ...rows, targets: errors.map(Math.abs), answers },
    { ...TREES, models: rows.count > ROWS_TO_SPARE ? 1 : 2 },
    run,
  );

  const ratios = pickRows(errors, outputs, spread.heldOut).map((error, at) => error / spread.spreads[at]);
  const weights = pickRows(rows.weights, 1, spread.heldOut);
  const sides = Array.from({ length: outputs }, (_, k) =>
    [-1, 1].map((sign) =>
      upperQuantiles(
        columnOf(ratios, k, outputs).map((ratio) => sign * ratio),
        weights,
      ),
    ),
  );
  return {
    arrays: saveSpread(spread, (level, k) => [-sides[k][0]((1 - level) / 2), sides[k][1]((1 - level) / 2)]),
    summary: { rows: weights.length },
  };
}
