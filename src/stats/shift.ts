// How far apart two histograms with the same bins are, and whether chance could explain it.
import { sum } from '../linalg/matrix.js';

export interface Shift {
  /** The population stability index: the sum over the bins of (q − p)·ln(q/p), where p and q are the two shares. */
  readonly shift: number;
  /** The chance of so large a difference between two samples of one population, by the likelihood-ratio (G) test. */
  readonly p: number;
}

/** An empty bin would make the index infinite, so it is given half a row, or the other share if that is less. */
const shareOf = (count: number, total: number, other: number): number =>
  count > 0 ? count / total : Math.min(0.5 / total, other);

/** `before` and `after` are counts of rows. */
export async function measureShift(before: readonly number[], after: readonly number[]): Promise<Shift> {
  const [first, second] = [sum(before), sum(after)];
  const used = [...before.keys()].filter((bin) => before[bin] + after[bin] > 0);
  if (used.length < 2) return { shift: 0, p: 1 };
  let shift = 0;
  let statistic = 0;
  for (const bin of used) {
    const [a, b] = [before[bin], after[bin]];
    const [p, q] = [shareOf(a, first, b / second), shareOf(b, second, a / first)];
    shift += (q - p) * Math.log(q / p);
    const pooled = (a + b) / (first + second);
    if (a > 0) statistic += 2 * a * Math.log(p / pooled);
    if (b > 0) statistic += 2 * b * Math.log(q / pooled);
  }
  // A bin that is empty on one side adds as much by chance as two ordinary bins do, so it counts twice.
  const freedom = used.length - 1 + used.filter((bin) => before[bin] === 0 || after[bin] === 0).length;
  // The incomplete gamma function is slow to load, so it is loaded only when it is needed.
  const { default: gammainc } = await import('@stdlib/math-base-special-gammainc');
  return { shift, p: gammainc(Math.max(0, statistic) / 2, freedom / 2, true, true) };
}
