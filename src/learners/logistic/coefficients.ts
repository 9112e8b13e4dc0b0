// From the fitted θ to the table that users read, in the inputs' own units.

import type { Label } from '../../data/values.js';
import { choleskySubstitute, zeros } from '../../engine/dense.js';
import { Z_95 } from '../../stats/level.js';
import type { Coefficient } from '../details.js';
import type { NewtonSolution } from './newton.js';
import type { Coding, Term } from './terms.js';

/** The normal distribution's 97.5% point. */

/** The standard error of each entry of θ once it is in raw units. Entries that are not free get 0. */
export function standardErrors(
  { theta, factor }: NewtonSolution,
  free: readonly number[],
  { centres, gains }: Coding,
): Float64Array | undefined {
  if (!factor) return undefined;
  const size = free.length;
  const terms = gains.length;
  // Column c says how the raw coefficient c follows from θ, short of its gain; its variance is cᵀH⁻¹c.
  const contrasts = zeros(size, size);
  let intercept = 0;
  free.forEach((i, at) => {
    const term = i % terms;
    if (term === 0) intercept = at;
    contrasts.data[at * size + intercept] = -centres[term] * gains[term];
    contrasts.data[at * size + at] = 1;
  });
  const solved = choleskySubstitute(factor, contrasts).data;
  const variances = new Float64Array(size);
  for (let at = 0; at < solved.length; at++) variances[at % size] += contrasts.data[at] * solved[at];
  const errors = new Float64Array(theta.length);
  for (const [at, i] of free.entries()) errors[i] = Math.sqrt(variances[at]) * gains[i % terms];
  return errors;
}

export interface Fitted {
  readonly theta: Float64Array;
  readonly errors?: Float64Array;
  readonly notes: readonly Coefficient['note'][];
  /** The class of each run of θ; undefined where there are only two. */
  readonly classes: readonly (Label | undefined)[];
}

export function listCoefficients(
  { theta, errors, notes, classes }: Fitted,
  terms: readonly Term[],
  { centres, gains }: Coding,
): Coefficient[] {
  return classes.flatMap((label, k) => {
    const first = k * terms.length;
    const estimates = gains.map((gain, j) => gain * theta[first + j]);
    for (let j = 1; j < terms.length; j++) estimates[0] -= estimates[j] * centres[j];
    return terms.map(({ input, level }, j): Coefficient => {
      const [estimate, note] = [estimates[j], notes[first + j]];
      const standardError = note ? undefined : errors?.[first + j];
      const [low, odds, high] = [-Z_95, 0, Z_95].map((z) => Math.exp(estimate + z * (standardError ?? 0)));
      // JSON has no infinity.
      const oddsRatio = j > 0 && !note && odds < Infinity ? odds : undefined;
      const interval =
        oddsRatio !== undefined && standardError && high < Infinity ? ([low, high] as const) : undefined;
      return { input, level, class: label, estimate, standardError, oddsRatio, interval, note };
    });
  });
}
