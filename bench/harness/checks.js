// A check takes a contestant's output, throws if it is wrong, and otherwise says what it found.
import { auc } from 'extreme-logistic/metrics';

/** The output lies within `limits.mean` of `expected` on average, and within `limits.worst` everywhere. */
export const near = (expected, limits, what) => (output) => {
  if (output.length !== expected.length) throw new Error(`${output.length} values, not ${expected.length}`);
  let total = 0;
  let worst = 0;
  for (let i = 0; i < expected.length; i++) {
    // JSON carries NaN as null.
    const gap = Math.abs((output[i] ?? Number.NaN) - expected[i]);
    total += gap;
    worst = Math.max(worst, gap);
  }
  const mean = total / expected.length;
  const found = `${what} mean ${mean.toExponential(1)}, worst ${worst.toExponential(1)}`;
  if (mean <= (limits.mean ?? limits.worst) && worst <= limits.worst) return found;
  throw new Error(`${found}; the limits are ${JSON.stringify(limits)}`);
};

/** For models that differ by design: the output ranks held-out outcomes with at least this AUC. */
export const ranks = (y, least) => (output) => {
  const found = auc(y, output);
  if (found >= least) return `held-out AUC ${found.toFixed(3)}`;
  throw new Error(`held-out AUC ${found.toFixed(3)} is below ${least.toFixed(3)}`);
};
