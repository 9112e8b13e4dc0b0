// Every figure that is reported of some predictions, prepared once so that resamples and subgroups are cheap.

import { columnOf } from '../linalg/matrix.js';
import { prepareCalibration } from '../stats/calibration.js';
import { type ClassificationMetrics, prepareClassification } from '../stats/classification.js';
import { prepareLine, prepareRegression, type RegressionMetrics } from '../stats/regression.js';
import type { Prepared } from '../stats/weights.js';
import type { ClassOutcome, Outcome } from '../tasks/outcome.js';
import { outputCount } from '../tasks/scoring.js';

/** What happened to some rows. */
export interface Truth {
  readonly outcome: Outcome;
  /** A class's index, a number for each target, or a time and an event flag. */
  readonly targets: Float64Array;
  readonly weights: Float64Array;
}

/** What was said of them. */
export interface Forecast {
  /** Rows × classes of probabilities, rows × targets of numbers, or rows × horizons of risks. */
  readonly values: Float64Array;
  /** The class chosen for each row, where that is not simply `threshold`'s doing. */
  readonly decisions?: Int32Array;
  readonly threshold?: number;
  /** The λ and the cut of weighted accuracy. By default, the rows' own weighted share of positives. */
  readonly prevalence?: number;
  /** For survival, the same for each horizon. */
  readonly prevalences?: readonly number[];
}

/** Ideally 1, 0 and 1. They are NaN past two classes. */
export interface Calibration {
  readonly calibrationSlope: number;
  readonly calibrationIntercept: number;
  readonly observedOverExpected: number;
}

export type ClassFigures = ClassificationMetrics & Calibration;
export type TargetFigures = RegressionMetrics & Calibration;

/** The members of `T` that are one number each, but for the counts of rows. */
export type Scalars<T> = {
  readonly [K in keyof T as T[K] extends number ? Exclude<K, 'rows' | 'weight'> : never]: number;
};

export function scalarsOf<T extends object>(figures: T): Scalars<T> {
  const entries = Object.entries(figures).filter(
    ([key, value]) => typeof value === 'number' && key !== 'rows' && key !== 'weight',
  );
  return Object.fromEntries(entries) as Scalars<T>;
}

/** The values that a forecast has for each row. */
export const valueCount = (outcome: Outcome): number =>
  outcome.kind === 'classifier' ? outcome.classes.length : outputCount(outcome);

const named = ({ slope = NaN, intercept = NaN, observedOverExpected = NaN } = {}): Calibration => ({
  calibrationSlope: slope,
  calibrationIntercept: intercept,
  observedOverExpected,
});

export function classFigures(
  { outcome, targets, weights }: Truth,
  forecast: Forecast,
): Prepared<ClassFigures> {
  const { classes, positive } = outcome as ClassOutcome;
  const { values, decisions, threshold, prevalence } = forecast;
  const settings = { classes: classes.length, positive, threshold, weights, prevalence };
  const metrics = prepareClassification(targets, values, settings, decisions);
  const events = targets.map((label) => Number(label === positive));
  const calibration =
    classes.length === 2 ? prepareCalibration(events, columnOf(values, positive, 2), weights) : undefined;
  return (multiplicity) => ({ ...metrics(multiplicity), ...named(calibration?.(multiplicity)) });
}

/** The figures of a regression's target `k`. */
export function targetFigures(truth: Truth, { values }: Forecast, k: number): Prepared<TargetFigures> {
  const [actual, predicted] = [truth.targets, values].map((all) =>
    columnOf(all, k, valueCount(truth.outcome)),
  );
  const metrics = prepareRegression(actual, predicted, truth.weights);
  const line = prepareLine(actual, predicted, truth.weights);
  return (multiplicity) => ({ ...metrics(multiplicity), ...named(line(multiplicity)) });
}

/** The mean and the sample standard deviation of the values that exist. */
export function meanAndSd(all: readonly number[]): { mean: number; sd: number } {
  const values = all.filter((value) => !Number.isNaN(value));
  const mean = values.reduce((total, value) => total + value, 0) / values.length;
  const squares = values.reduce((total, value) => total + (value - mean) ** 2, 0);
  return { mean, sd: values.length > 1 ? Math.sqrt(squares / (values.length - 1)) : NaN };
}

/** The mean or standard deviation of each figure, over the results in which it exists. */
export function across<T extends object>(results: readonly T[], statistic: 'mean' | 'sd'): Scalars<T> {
  const entries = Object.keys(scalarsOf(results[0])).map((key) => [
    key,
    meanAndSd(results.map((result) => result[key as keyof T] as number))[statistic],
  ]);
  return Object.fromEntries(entries);
}
