// C4.5's pessimistic estimate of a leaf's errors (Quinlan 1993, chapter 4).
import { criticalValue } from '../../stats/level.js';

/** The upper confidence limit on the errors of a leaf that gets `wrong` of its `total` weight wrong. */
export type ErrorLimit = (total: number, wrong: number) => number;

export function errorLimit(confidence: number): ErrorLimit {
  const z = criticalValue(1 - 2 * confidence);
  return function limit(total, wrong): number {
    // The binomial limit is exact for no errors. Wilson's, corrected for continuity, serves from one error on.
    if (wrong < 1) return (1 - wrong) * total * (1 - confidence ** (1 / total)) + wrong * limit(total, 1);
    const corrected = wrong + 0.5;
    if (corrected >= total) return Math.max(total, wrong);
    const margin = z * Math.sqrt(corrected * (1 - corrected / total) + (z * z) / 4);
    return (total * (corrected + (z * z) / 2 + margin)) / (total + z * z);
  };
}
