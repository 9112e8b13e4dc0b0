// The step that minimises a quadratic model of the loss, with or without an L1 penalty.

import type { Matrix } from '../../engine/dense.js';
import { dampedFactor, solveWith, submatrix } from '../../linalg/definite.js';

const MAX_ROUNDS = 50;
const SWEEPS = 20;
/** A coefficient leaves 0 only if its pull passes the penalty by this share, which is more than rounding. */
const MARGIN = 1e-10;

/**
 * The step d that minimises g·d + dᵀHd/2 + Σ lasso·|θ + d|. Coordinate descent finds which coefficients are not 0.
 * It would crawl among correlated columns, so each round ends with an exact solve for those that are not.
 */
export function lassoStep(
  hessian: Matrix,
  gradient: Float64Array,
  theta: Float64Array,
  lasso: Float64Array,
): Float64Array {
  const { data, rows: size } = hessian;
  const point = theta.slice();
  const slope = gradient.slice();
  function move(j: number, to: number): void {
    const by = to - point[j];
    point[j] = to;
    if (by !== 0) for (let i = 0; i < size; i++) slope[i] += by * data[j * size + i];
  }
  /** Returns whether any coefficient left 0, reached it or crossed it. */
  function sweep(): boolean {
    let changed = false;
    for (let j = 0; j < size; j++) {
      const curvature = data[j * (size + 1)] + Number.EPSILON * lasso[j];
      if (!(curvature > 0)) continue;
      const pull = curvature * point[j] - slope[j];
      const to =
        Math.abs(pull) > lasso[j] * (1 + MARGIN) ? (pull - Math.sign(pull) * lasso[j]) / curvature : 0;
      changed ||= lasso[j] > 0 && Math.sign(to) !== Math.sign(point[j]);
      move(j, to);
    }
    return changed;
  }
  /** Solves for the coefficients that are not 0. Returns false if it had to stop where one of them reached 0. */
  function solveActive(): boolean {
    const active = [...point.keys()].filter((j) => point[j] !== 0 || lasso[j] === 0);
    const downhill = Float64Array.from(active, (j) => -slope[j] - Math.sign(point[j]) * lasso[j]);
    const step = solveWith(dampedFactor(submatrix(hessian, active)), downhill);
    const reaches = active.map((j, at) =>
      lasso[j] > 0 && point[j] * step[at] < 0 ? -point[j] / step[at] : Infinity,
    );
    const length = Math.min(1, ...reaches);
    for (const [at, j] of active.entries())
      move(j, reaches[at] === length ? 0 : point[j] + length * step[at]);
    return length === 1;
  }
  sweep();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    for (let again = 0; again < SWEEPS && sweep(); again++);
    while (!solveActive());
    if (!sweep()) break;
  }
  return point.map((value, j) => value - theta[j]);
}
