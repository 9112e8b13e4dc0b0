// Whether one learner's lead over another is more than chance. Every test is two-sided.
import { sum } from '../linalg/matrix.js';

export interface Significance {
  /** `'sign'` stands in for a t-test where every difference is the same, so that there is no variance. */
  readonly test: 'corrected-t' | 'paired-t' | 'mcnemar' | 'sign';
  /** NaN if there is only one difference. */
  readonly p: number;
  readonly t?: number;
  readonly degreesOfFreedom?: number;
  /** For McNemar's test: the rows that only the first learner, and only the second, got wrong. */
  readonly onlyWrong?: readonly [number, number];
}

/** A standard error below this share of the mean is rounding. */
const NO_VARIANCE = 1e-12;

/** The regularised incomplete beta function. It is slow to load, so it is loaded when a significance test needs it. */
async function incompleteBeta(x: number, a: number, b: number): Promise<number> {
  const { default: betainc } = await import('@stdlib/math-base-special-betainc');
  return betainc(x, a, b);
}

async function tTest(
  test: Significance['test'],
  mean: number,
  error: number,
  count: number,
): Promise<Significance> {
  if (count < 2) return { test, p: NaN };
  if (error <= NO_VARIANCE * Math.abs(mean)) return { test: 'sign', p: mean === 0 ? 1 : 2 ** (1 - count) };
  const [t, degreesOfFreedom] = [mean / error, count - 1];
  const p = await incompleteBeta(degreesOfFreedom / (degreesOfFreedom + t * t), degreesOfFreedom / 2, 0.5);
  return { test, p, t, degreesOfFreedom };
}

/** Nadeau and Bengio's test of one difference for each split. The ratio allows for training sets that overlap. */
export function correctedTTest(differences: readonly number[], testOverTrain: number): Promise<Significance> {
  const count = differences.length;
  const mean = sum(differences) / count;
  const variance = sum(differences.map((value) => (value - mean) ** 2)) / (count - 1);
  return tTest('corrected-t', mean, Math.sqrt((1 / count + testOverTrain) * variance), count);
}

/** The paired t-test of a weighted mean difference on one test set. A row, or a group of them, is one observation. */
export function pairedTTest(
  differences: Float64Array,
  weights: Float64Array,
  groups?: Float64Array,
): Promise<Significance> {
  const total = sum(weights);
  const mean = sum(differences.map((value, row) => value * (weights[row] / total)));
  const residuals = new Map<number, number>();
  differences.forEach((value, row) => {
    const unit = groups ? groups[row] : row;
    residuals.set(unit, (residuals.get(unit) ?? 0) + (value - mean) * (weights[row] / total));
  });
  const count = residuals.size;
  const squares = sum(Array.from(residuals.values(), (value) => value * value));
  return tTest('paired-t', mean, Math.sqrt((squares * count) / (count - 1)), count);
}

/** McNemar's exact test, from the counts of rows that only one of the two learners got wrong. */
export async function mcnemarTest(first: number, second: number): Promise<Significance> {
  const [few, many] = [Math.min(first, second), Math.max(first, second)];
  const p = few === many ? 1 : Math.min(1, 2 * (await incompleteBeta(0.5, many, few + 1)));
  return { test: 'mcnemar', p, onlyWrong: [first, second] };
}
