// The search for γ, whatever the loss.

import { sum } from '../../linalg/matrix.js';
import type { Totals } from '../../tasks/task.js';
import type { Details } from '../details.js';

/** The search runs over these powers of ten, divided by the mean weight. */
const [LOWEST, START, HIGHEST] = [-2, 1, 4];

export interface Setting {
  readonly gamma: number;
  /** Which of the learner's alternative models. */
  readonly variant: number;
}

/** Walks by decades while the loss falls, then tries the half decade towards the better neighbour. */
async function walk(start: number, lossAt: (exponent: number) => Promise<number>): Promise<void> {
  const losses = new Map([[start, await lossAt(start)]]);
  const known = (exponent: number): number => losses.get(exponent) ?? Infinity;
  let best = start;
  for (const step of [-1, 1]) {
    for (let next = best + step; next >= LOWEST && next <= HIGHEST && !losses.has(next); next += step) {
      losses.set(next, await lossAt(next));
      if (!(known(next) < known(best))) break;
      best = next;
    }
  }
  await lossAt(best + (known(best + 1) < known(best - 1) ? 0.5 : -0.5));
}

/**
 * Searches γ from `start` for each variant, and returns the trial with the least loss. With a `fixed` γ, only the
 * first variant is tried.
 */
export async function search<Trial extends { loss: number }>(
  { variants, start }: { readonly variants: number; readonly start?: number },
  data: Totals,
  fixed: number | undefined,
  attempt: (setting: Setting) => Promise<Trial>,
): Promise<{ best: Trial & { setting: Setting }; gammaPath: Details['gammaPath'] }> {
  const meanWeight = sum(data.classWeights) / data.rows;
  const first = start ? Math.round(2 * Math.log10(start * meanWeight)) / 2 : START;
  const trials: (Trial & { setting: Setting })[] = [];
  for (let variant = 0; variant < (fixed ? 1 : variants); variant++) {
    const lossAt = async (exponent: number): Promise<number> => {
      const setting = { gamma: fixed ?? Number((10 ** exponent / meanWeight).toPrecision(3)), variant };
      const trial = await attempt(setting);
      trials.push({ ...trial, setting });
      return trial.loss;
    };
    await (fixed ? lossAt(0) : walk(first, lossAt));
  }
  const best = trials.reduce((least, trial) => (trial.loss < least.loss ? trial : least));
  const gammaPath = trials
    .filter(({ setting }) => setting.variant === best.setting.variant)
    .map(({ setting: { gamma }, loss }) => ({ gamma, loss }))
    .sort((a, b) => a.gamma - b.gamma);
  return { best, gammaPath: fixed ? undefined : gammaPath };
}
