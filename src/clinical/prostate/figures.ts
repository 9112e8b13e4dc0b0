// The figures of predicted risks on the tested men, with their intervals.

import { bootstrap, type Interval } from '../../stats/bootstrap.js';
import { prepareSurvival, type SurvivalFigures, survivalMetrics } from '../../stats/survival/metrics.js';
import type { RiskGroup } from '../../stats/survival/risk-groups.js';
import type { CompareSettings } from '../../validation/compare/options.js';
import { LEVEL } from '../../validation/compare/survival.js';

type Estimates<K extends string> = Record<K, number> & { readonly intervals?: Record<K, Interval> };
const COMPARED = ['concordance', 'weightedAccuracy', 'auc', 'brier'] as const;

/** The figures of some risks on the tested men. */
export type RiskFigures = Estimates<keyof SurvivalFigures> & {
  /** Up to ten groups of like risk, lowest first. */
  readonly calibration: readonly RiskGroup[];
  /** These figures minus Cox's on the same inputs and resamples. */
  readonly difference?: Estimates<(typeof COMPARED)[number]>;
};

/** Judges several sets of risks on the same resamples, and each but that at `cox` against it. */
export function riskFigures(
  risks: readonly Float64Array[],
  cox: number,
  {
    time,
    event,
    horizon,
    prevalence,
  }: { time: Float64Array; event: Float64Array; horizon: number; prevalence: number },
  { resamples, common }: CompareSettings,
  onResample: (done: number) => void,
): RiskFigures[] {
  const prepared = risks.map((risk) => prepareSurvival(time, event, risk, horizon, { prevalence }));
  function figures(drawn?: Float64Array): Record<string, number>[] {
    const own = prepared.map((figuresOf) => figuresOf(drawn));
    const minusCox = (of: SurvivalFigures) =>
      Object.fromEntries(COMPARED.map((name) => [name, of[name] - own[cox][name]]));
    return [...own, ...(cox < 0 ? [] : own.map(minusCox))];
  }
  let done = 0;
  const flat = (drawn: Float64Array): Record<string, number> => {
    onResample(done++);
    return Object.fromEntries(
      figures(drawn).flatMap((part, at) =>
        Object.entries(part).map(([name, value]) => [`${at} ${name}`, value]),
      ),
    );
  };
  const found =
    resamples > 0 && bootstrap(time.length, flat, { resamples, seed: common.seed ?? 1, level: LEVEL });
  const parts = figures().map((part, at) => ({
    ...part,
    ...(found && {
      intervals: Object.fromEntries(Object.keys(part).map((name) => [name, found[`${at} ${name}`]])),
    }),
  }));
  return risks.map((risk, at) => ({
    ...parts[at],
    ...(cox >= 0 && at !== cox && { difference: parts[risks.length + at] }),
    calibration: survivalMetrics(time, event, risk, horizon).calibration,
  })) as unknown as RiskFigures[];
}
