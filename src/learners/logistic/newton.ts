// Newton's method with a line search, proximal under an L1 penalty.

import type { Matrix } from '../../engine/dense.js';
import { dampedFactor, solveWith, submatrix } from '../../linalg/definite.js';
import { dot } from '../../linalg/matrix.js';
import type { Likelihood, LikelihoodPoint } from './likelihood.js';
import { lassoStep } from './steps.js';

const MAX_ITERATIONS = 200;
/** The Newton decrement, over the mean weight, at which every coefficient is within 1e-8 standard errors. */
const EXACT = 1e-16;
/** It is also enough to be this close, plus a share of the loss, once steps gain only slowly. */
const [CLOSE, CLOSE_SHARE] = [1e-8, 1e-10];
/** The share of the loss that may be rounding. */
const NOISE = 1e-13;
/** One step may triple the greatest score, and add this. */
const LEAP = 10;
/** Rounding has the last word once this many slow steps in a row have each gained less than this share of the loss. */
const [IDLE_STEPS, IDLE_SHARE] = [4, 1e-8];
/** The most steps that are tried as one. */
const STRIDE = 8;
/** Damping ends at this share of the mean weight. */
const FADED = 1e-6;

/** Minimise loss + Σ ridge·θ²/2 + Σ lasso·|θ| over the entries of θ that `free` lists. */
export interface NewtonProblem {
  readonly likelihood: Likelihood;
  readonly free: readonly number[];
  readonly ridge: Float64Array;
  readonly lasso: Float64Array;
  readonly meanWeight: number;
  /** Whether a Hessian costs so much more than a gradient that it should be reused. */
  readonly dear: boolean;
}

export interface NewtonSolution {
  readonly theta: Float64Array;
  readonly loss: number;
  readonly objective: number;
  readonly iterations: number;
  readonly converged: boolean;
  /** The step that would have come next. Under separation it stays long, though it gains nothing. */
  readonly step: Float64Array;
  /** The Cholesky factor of the Hessian in the free entries, except under L1. */
  readonly factor?: Matrix;
}

/** `first` is the evaluation at `start`, with its Hessian. */
export async function solveNewton(
  problem: NewtonProblem,
  start: Float64Array,
  first: LikelihoodPoint,
): Promise<NewtonSolution> {
  const { likelihood, free, ridge, lasso, meanWeight, dear } = problem;
  const sparse = lasso.some((value) => value > 0);
  const pick = (values: Float64Array): Float64Array => new Float64Array(free).map((i) => values[i]);
  function objectiveOf(at: Float64Array, { loss }: LikelihoodPoint): number {
    let penalty = 0;
    for (let i = 0; i < at.length; i++)
      penalty += lasso[i] * Math.abs(at[i]) + (ridge[i] * at[i] * at[i]) / 2;
    return loss + penalty;
  }

  const slope = new Float64Array(free.length);
  const step = new Float64Array(start.length);
  let [theta, here] = [start, first];
  let curvature = first.hessian as Matrix;
  let previous = 0;
  // Added to the Hessian's diagonal after a step has had to be cut short, and then let fade (Levenberg's method).
  let damping = 0;
  let idle = 0;
  for (let iterations = 0; ; iterations++) {
    if (here.hessian) {
      curvature = submatrix(here.hessian, free, damping > 0 ? ridge.map((value) => value + damping) : ridge);
      if (!sparse) curvature = dampedFactor(curvature);
    }
    for (let at = 0; at < free.length; at++)
      slope[at] = here.gradient[free[at]] + ridge[free[at]] * theta[free[at]];
    const moves = sparse
      ? lassoStep(curvature, slope, pick(theta), pick(lasso))
      : solveWith(curvature, slope);
    let decrement = 0;
    for (let at = 0; at < free.length; at++) {
      const i = free[at];
      step[i] = sparse ? moves[at] : -moves[at];
      decrement -= slope[at] * step[i] + lasso[i] * (Math.abs(theta[i] + step[i]) - Math.abs(theta[i]));
    }

    const objective = objectiveOf(theta, here);
    const enough = CLOSE * meanWeight + CLOSE_SHARE * objective;
    const close = decrement < enough || idle >= IDLE_STEPS;
    const slow = decrement * 30 > previous;
    const solution = {
      theta,
      loss: here.loss,
      objective,
      iterations,
      converged: close && damping === 0,
      step,
      factor: sparse ? undefined : curvature,
    };
    const done = idle >= IDLE_STEPS || decrement < EXACT * meanWeight || (close && slow && iterations > 0);
    if ((done && here.hessian && damping === 0) || iterations === MAX_ITERATIONS) return solution;

    // An old Hessian serves while it gains fast, but the last must be fresh: it gives the standard errors.
    const renew = !dear || damping > 0 || done || slow || decrement ** 2 < EXACT * meanWeight * previous;
    // Under separation each step only divides the decrement by e, so several are tried as one.
    const creeping = !dear && damping === 0 && Math.abs(Math.log(previous / decrement) - 1) < 0.1;
    const longest = creeping ? Math.max(1, Math.min(STRIDE, Math.log(decrement / enough) - 1)) : 1;
    previous = damping > 0 ? Infinity : decrement;
    for (let length = longest; ; ) {
      const trial = theta.map((value, i) => value + length * step[i]);
      const there = await likelihood(trial, renew && length >= 1);
      const reached = objectiveOf(trial, there);
      // A leap can lower the loss and yet land where some rows have no curvature left to steer by.
      const leap = there.reach / (3 * here.reach + LEAP);
      const gain = length > 1 ? 0.65 : 1e-4 * length;
      if (leap <= 1 && reached <= objective * (1 + NOISE) - gain * decrement) {
        [theta, here] = [trial, length >= 1 ? there : await likelihood(trial, true)];
        idle = (slow || idle > 0) && objective - reached < IDLE_SHARE * objective ? idle + 1 : 0;
        if (idle >= IDLE_STEPS) damping = 0;
        else if (length < 0.25) damping = decrement / (length * dot(step, step));
        else if (length === 1) damping = close || damping < FADED * meanWeight ? 0 : damping / 30;
        break;
      }
      if (length > 1) length = 1;
      else length /= leap > 1 ? 1.5 * leap : reached < 2 * objective ? 2 : 8;
      if (length < 1e-20) return solution;
    }
  }
}
