import type { Floats } from '../engine/feature-map.js';
import type { Scorer } from '../engine/scorer.js';
import type { ClassOutcome, Outcome } from '../tasks/outcome.js';
import { checkSaved } from './contract.js';

/** Scaled inputs stop this far out, so that no score overflows. */
export const FAR = 1e12;

export const bounded = (value: number): number => (Math.abs(value) > FAR ? Math.sign(value) * FAR : value);

/** The classes of a saved classifier, once its arrays have proved finite. */
export function savedClasses(outcome: Outcome, ...arrays: Float64Array[]): number {
  checkSaved(arrays.every((array) => array.every(Number.isFinite)));
  return (outcome as ClassOutcome).classes.length;
}

/**
 * A scorer for `plainLink`. `weigh` reads the `width` values from `at` on, and writes each class's
 * log-probability, give or take a constant.
 */
export function classScorer(
  width: number,
  outcome: Outcome,
  weigh: (values: Floats, at: number, logs: Float64Array) => void,
): Scorer {
  const logs = new Float64Array(savedClasses(outcome));
  const { positive } = outcome as ClassOutcome;
  return {
    engine: 'js',
    score(values, rows, out) {
      for (let at = 0; at < rows * width; at++) if (Math.abs(values[at]) === Infinity) return false;
      for (let row = 0; row < rows; row++) {
        weigh(values, row * width, logs);
        if (logs.length === 2) out[row] = logs[positive] - logs[1 - positive];
        else for (let k = 0; k < logs.length; k++) out[row * logs.length + k] = logs[k];
      }
      return true;
    },
  };
}
