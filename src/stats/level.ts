// The coverage of confidence intervals.
import { rule } from '../core/options.js';

export const LEVEL = rule(
  'a number above 0 and at most 0.999999, such as 0.95',
  (level) => typeof level === 'number' && level > 0 && level <= 0.999999,
);

/** `criticalValue(0.95)`. */
export const Z_95 = 1.959963984540054;

/** The z for which a standard normal lies within ±z with probability `level`. */
export function criticalValue(level = 0.95): number {
  // Newton's method from the left on a concave function, with Φ(z) − ½ = φ(z)·(z + z³/3 + z⁵/15 + …).
  let z = 0;
  for (let step = 0; step < 30; step++) {
    let series = 0;
    for (let term = z, k = 3; series + term !== series; term *= (z * z) / k, k += 2) series += term;
    z += level * Math.sqrt(Math.PI / 2) * Math.exp((z * z) / 2) - series;
  }
  return z;
}
