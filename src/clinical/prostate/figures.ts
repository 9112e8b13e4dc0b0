// The figures of predicted risks on the tested men, with their intervals.

import { bootstrap, type Interval } from '../../stats/bootstrap.js';
import { prepareSurvival, type SurvivalFigures, survivalMetrics } from '../../stats/survival/metrics.js';
import type { RiskGroup } from '../../stats/survival/risk-groups.js';
import { COMPARISON_LEVEL } from '../../validation/compare/figures.js';
import type { CompareSettings } from '../../validation/compare/options.js';

type Estimates<K extends string> = Record<K, number> & { readonly intervals?: Record<K, Interval> };
const COMPARED = ['concordance', 'weightedAccuracy', 'auc', 'brier'] as const;

/** The figures of some risks on the tested men. */
export type RiskFigures = Estimates<keyof SurvivalFigures> & {
  /** Up to ten groups of similar risk, lowest first. */
  readonly calibration: readonly RiskGroup[];
  /** These figures minus Cox's on the same inputs and resamples. */
  readonly difference?: Estimates<(typeof COMPARED)[number]>;
};

/** Measures several sets of risks on the same resamples, with differences from set `reference` unless that is -1. */
export function riskFigures(
  risks: readonly Float64Array[],
  reference: number,
  {
    time,
    event,
    horizon,
    ...options
  }: { time: Float64Array; event: Float64Array; horizon: number; prevalence?: number; competing?: boolean },
  { resamples, common }: CompareSettings,
  onResample: (done: number) => void,
): RiskFigures[] {
  const prepared = risks.map((risk) => prepareSurvival(time, event, risk, horizon, options));
  function figures(drawn?: Float64Array): Record<string, number>[] {
    const own = prepared.map((figuresOf) => figuresOf(drawn));
    const minusReference = (of: SurvivalFigures) =>
      Object.fromEntries(COMPARED.map((name) => [name, of[name] - own[reference][name]]));
    return [...own, ...(reference < 0 ? [] : own.map(minusReference))];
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
    resamples > 0 &&
    bootstrap(time.length, flat, { resamples, seed: common.seed ?? 1, level: COMPARISON_LEVEL });
  const parts = figures().map((part, at) => ({
    ...part,
    ...(found && {
      intervals: Object.fromEntries(Object.keys(part).map((name) => [name, found[`${at} ${name}`]])),
    }),
  }));
  return risks.map((risk, at) => ({
    ...parts[at],
    ...(reference >= 0 && at !== reference && { difference: parts[risks.length + at] }),
    calibration: survivalMetrics(time, event, risk, horizon, options).calibration,
  })) as unknown as RiskFigures[];
}
