// Figures with bootstrap intervals, and their differences from those of a reference on the same rows.

import { BOOLEAN, either, wholeNumber } from '../core/options.js';
import { bootstrapSteps, type Interval } from '../stats/bootstrap.js';
import type { Prepared } from '../stats/weights.js';
import { type Scalars, scalarsOf } from './figures.js';

/** Figures, and with `bootstrap` a percentile interval for each one that is a single number. */
export type Estimated<Figures> = Figures & {
  readonly intervals?: { readonly [K in keyof Scalars<Required<Figures>>]: Interval };
};

export type EstimatedWithScore<Figures> = Estimated<Figures> & {
  /** The figures of the `score` column, on the same rows. */
  readonly score?: Estimated<Partial<Scalars<Figures>>>;
  /** The model's figures minus the score's. Both are measured on each resample, so the intervals are paired. */
  readonly difference?: Estimated<Partial<Scalars<Figures>>>;
};

export interface Resampling {
  readonly resamples: number;
  readonly level: number;
  readonly seed: number;
  /** Called after each resample. */
  step(rows: number): Promise<void>;
}

/** What the option `bootstrap` takes, and how many resamples that asks for. */
export const RESAMPLES = either(BOOLEAN, wholeNumber(20, 100_000));
export const resampleCount = (bootstrap: boolean | number): number =>
  bootstrap === true ? 1000 : Number(bootstrap);

type Numbers = Record<string, number>;

/** Figures that are best at some middle value, or the same for every model, so that a difference says nothing. */
const UNCOMPARED = [
  'calibrationSlope',
  'calibrationIntercept',
  'observedOverExpected',
  'majorityAccuracy',
  'nullBrier',
  'nullWeightedAccuracy',
  'observedRisk',
  'meanRisk',
  'threshold',
];

function withDifference(main: object, reference?: object): Numbers[] {
  const ours = scalarsOf(main) as Numbers;
  if (!reference) return [ours];
  const theirs = scalarsOf(reference) as Numbers;
  const compared = Object.keys(theirs).filter((key) => !UNCOMPARED.includes(key));
  return [ours, theirs, Object.fromEntries(compared.map((key) => [key, ours[key] - theirs[key]]))];
}

const flatten = (parts: readonly Numbers[]): Numbers =>
  Object.fromEntries(
    parts.flatMap((part, at) => Object.entries(part).map(([key, value]) => [`${at} ${key}`, value])),
  );

export async function estimate<Figures extends object>(
  main: Prepared<Figures>,
  reference: Prepared<object> | undefined,
  { rows, groups }: { rows: number; groups?: Float64Array },
  resampling?: Resampling,
): Promise<EstimatedWithScore<Figures>> {
  const figures = main();
  const parts = withDifference(figures, reference?.());
  let intervalsOf = (_: number): object => ({});
  if (resampling) {
    const statistic = (drawn: Float64Array): Numbers =>
      flatten(withDifference(main(drawn), reference?.(drawn)));
    const steps = bootstrapSteps(rows, statistic, { ...resampling, groups });
    let step = steps.next();
    for (; !step.done; step = steps.next()) await resampling.step(rows);
    const found = step.value;
    // Every resample of one row or one group is the same, which would look like certainty.
    const alone = groups ? groups.every((group) => group === groups[0]) : rows === 1;
    intervalsOf = (at) => ({
      intervals: Object.fromEntries(
        Object.entries(parts[at]).map(([key, value]) => [
          key,
          alone || Number.isNaN(value) ? [NaN, NaN] : found[`${at} ${key}`],
        ]),
      ),
    });
  }
  const beside = reference && {
    score: { ...parts[1], ...intervalsOf(1) },
    difference: { ...parts[2], ...intervalsOf(2) },
  };
  return { ...figures, ...intervalsOf(0), ...beside } as EstimatedWithScore<Figures>;
}
