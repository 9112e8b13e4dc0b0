// Newton's method for a convex loss whose Hessian is slow to compute: a Hessian is kept for as long as it serves, and
// the gradients seen since correct it (limited-memory BFGS). Steps are halved until the loss falls.
import { dot } from '../linalg/matrix.js';

export interface Objective {
  /** For a quadratic loss one evaluation gives the best point on a line, which makes the method conjugate gradients. */
  readonly quadratic?: boolean;
  evaluate(theta: Float64Array): Promise<{ loss: number; gradient: Float64Array }>;
  /**
   * Multiplication by the inverse of the Hessian at θ, or of something near it. `thorough` says that the last
   * one served badly, so that an estimate should give way to the real thing.
   */
  inverseHessian(theta: Float64Array, thorough: boolean): Promise<(vector: Float64Array) => Float64Array>;
}

export interface Minimum {
  readonly theta: Float64Array;
  readonly loss: number;
  readonly iterations: number;
  readonly converged: boolean;
}

export interface Stopping {
  /** The search stops when a full step would lower the loss by less than this share of it. */
  readonly tolerance: number;
  /** The share of the loss that is rounding, within which a step cannot be checked and is trusted. */
  readonly noise: number;
  readonly maxIterations?: number;
  /** Asked after each step. It can end the search early. */
  isHopeless?(iterations: number): boolean;
}

const MAX_ITERATIONS = 300;
/** The Hessian is renewed when the loss has fallen by this share since, or after this many steps. */
const STALE_DROP = 0.3;
const STALE_STEPS = 15;

interface Secant {
  readonly step: Float64Array;
  readonly change: Float64Array;
  readonly curvature: number;
}

/** Adds `factor` times b to a, and returns a. */
export function addScaled(a: Float64Array, factor: number, b: Float64Array): Float64Array {
  for (let i = 0; i < a.length; i++) a[i] += factor * b[i];
  return a;
}

const plus = (a: Float64Array, factor: number, b: Float64Array): Float64Array =>
  addScaled(a.slice(), factor, b);

/** The two-loop recursion. */
function newtonStep(
  gradient: Float64Array,
  secants: readonly Secant[],
  inverse: (vector: Float64Array) => Float64Array,
): Float64Array {
  const vector = gradient.slice();
  const along: number[] = [];
  for (const { step, change, curvature } of secants.toReversed()) {
    along.unshift(dot(step, vector) / curvature);
    addScaled(vector, -along[0], change);
  }
  return secants.reduce(
    (v, { step, change, curvature }, i) => addScaled(v, along[i] - dot(change, v) / curvature, step),
    inverse(vector),
  );
}

export async function minimise(
  objective: Objective,
  start: Float64Array,
  { tolerance, noise, maxIterations = MAX_ITERATIONS, isHopeless }: Stopping,
): Promise<Minimum> {
  let theta = start;
  let here = await objective.evaluate(theta);
  let inverse = await objective.inverseHessian(theta, false);
  let renewedAt = here.loss;
  let secants: Secant[] = [];
  for (let iterations = 0; ; iterations++) {
    const direction = newtonStep(here.gradient, secants, inverse);
    const slope = dot(direction, here.gradient);
    const converged = slope / 2 <= tolerance * here.loss;
    if (converged || iterations === maxIterations) return { theta, loss: here.loss, iterations, converged };

    let length = 1;
    let next = plus(theta, -length, direction);
    let there = await objective.evaluate(next);
    const bend = objective.quadratic ? slope - dot(direction, there.gradient) : 0;
    if (bend > 0) {
      length = slope / bend;
      next = plus(theta, -length, direction);
      const gradient = plus(here.gradient, length, plus(there.gradient, -1, here.gradient));
      there = { loss: Math.max(0, here.loss - (length * slope) / 2), gradient };
    }
    while (!(bend > 0 || there.loss <= here.loss * (1 + noise) - 1e-4 * length * slope)) {
      if (length < 1e-8) return { theta, loss: here.loss, iterations, converged: false };
      length /= there.loss < 2 * here.loss ? 2 : 8;
      next = plus(theta, -length, direction);
      there = await objective.evaluate(next);
    }
    const step = addScaled(new Float64Array(theta.length), -length, direction);
    const change = plus(there.gradient, -1, here.gradient);
    const curvature = dot(step, change);
    if (curvature > 0) secants.push({ step, change, curvature });
    [theta, here] = [next, there];
    if (isHopeless?.(iterations + 1))
      return { theta, loss: here.loss, iterations: iterations + 1, converged: false };
    const hasMoved = !objective.quadratic && here.loss < renewedAt * (1 - STALE_DROP);
    if (hasMoved || secants.length === STALE_STEPS) {
      inverse = await objective.inverseHessian(theta, secants.length === STALE_STEPS);
      [renewedAt, secants] = [here.loss, []];
    }
  }
}
