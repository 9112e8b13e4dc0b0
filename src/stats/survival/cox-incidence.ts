// Cumulative incidences from cause-specific Cox models: one model for each cause, with the others as censored.

import type { CoxBaseline } from './cox.js';
import { timesUpTo } from './times.js';

/** Keeps the sum of the causes' hazards finite under separation. */
const LARGEST_HAZARD = 1e300;

/**
 * Prepares the risks at rising `horizons` of someone who is free of events at `from`, or by default at the start.
 * The result takes a row's `coxScore` under each model, and gives the risk of cause c by horizon h at
 * `c * horizons.length + h`. Survival is the product of 1 − hazard, as in the Aalen-Johansen estimator. Where a
 * row's hazards at one time add to more than 1 they are scaled down, so that its risks never add to more than 1.
 */
export function prepareIncidence(
  baselines: readonly Pick<CoxBaseline, 'time' | 'logCumulativeHazard'>[],
  horizons: readonly number[],
  from?: number,
): (scores: ArrayLike<number>) => Float64Array {
  const causes = baselines.length;
  const times = Float64Array.from(new Set(baselines.flatMap(({ time }) => time))).sort();
  const logTotals = baselines.map(({ logCumulativeHazard }) => logCumulativeHazard.at(-1) ?? -Infinity);
  // The share of each cause's whole baseline hazard that falls at each time.
  const shares = new Float64Array(times.length * causes);
  baselines.forEach(({ time, logCumulativeHazard }, c) => {
    for (let k = 0, before = 0; k < time.length; k++) {
      const share = Math.exp(logCumulativeHazard[k] - logTotals[c]);
      shares[(timesUpTo(times, time[k]) - 1) * causes + c] += Math.max(0, share - before);
      before = share;
    }
  });
  const first = from === undefined ? 0 : timesUpTo(times, from);
  const ends = horizons.map((horizon) => timesUpTo(times, horizon));

  return (scores) => {
    const totals = logTotals.map((logTotal, c) => Math.min(Math.exp(logTotal + scores[c]), LARGEST_HAZARD));
    const incidences = new Float64Array(causes);
    const risks = new Float64Array(causes * ends.length);
    for (let h = 0, k = first, survival = 1; h < ends.length; h++) {
      for (; k < ends[h]; k++) {
        let hazard = 0;
        for (let c = 0; c < causes; c++) hazard += totals[c] * shares[k * causes + c];
        const exposed = hazard > 1 ? survival / hazard : survival;
        for (let c = 0; c < causes; c++) incidences[c] += exposed * totals[c] * shares[k * causes + c];
        survival *= Math.max(0, 1 - hazard);
      }
      for (let c = 0; c < causes; c++) risks[c * ends.length + h] = Math.min(1, incidences[c]);
    }
    return risks;
  };
}
