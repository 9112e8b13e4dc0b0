import { checkOptions, numberThat, SEED } from '../core/options.js';
import { createRandom } from '../core/random.js';
import { runAtOnce, type Steps } from '../engine/steps.js';
import { FINITE, readValues, wholeFrom } from './check.js';

/** Options of `bootstrap`. */
export interface BootstrapOptions {
  readonly resamples: number;
  readonly seed: number;
  /** The intervals' coverage. Default 0.95. */
  readonly level?: number;
  /** One number for each row. Rows with the same number are drawn together. */
  readonly groups?: ArrayLike<number>;
}

export type Interval = [low: number, high: number];

export const BOOTSTRAP_LEVEL = numberThat('a number between 0 and 1', (level) => level > 0 && level < 1);

/**
 * Percentile intervals of several figures at once. `statistic` is told how often each row was drawn,
 * in an array that is reused. Resamples in which a figure is NaN are left out. If all are, both ends are NaN.
 */
export function bootstrap<K extends string>(
  rows: number,
  statistic: (multiplicity: Float64Array) => Record<K, number>,
  options: BootstrapOptions,
): Record<K, Interval> {
  return runAtOnce(bootstrapSteps(rows, statistic, options));
}

/** `bootstrap`, pausing after each resample so that a caller can report progress or stop. */
export function* bootstrapSteps<K extends string>(
  rows: number,
  statistic: (multiplicity: Float64Array) => Record<K, number>,
  { resamples, seed, level = 0.95, groups }: BootstrapOptions,
): Steps<Record<K, Interval>> {
  checkOptions(
    { rows, resamples, level, seed },
    { rows: wholeFrom(1), resamples: wholeFrom(1), level: BOOTSTRAP_LEVEL, seed: SEED },
    'bootstrap',
  );
  const tail = (1 - level) / 2;
  const random = createRandom(seed);
  const { unitOf, units } = samplingUnits(rows, groups);

  const drawn = new Int32Array(units);
  const multiplicity = new Float64Array(rows);
  const results: Record<K, number>[] = [];
  for (let resample = 0; resample < resamples; resample++) {
    drawn.fill(0);
    for (let draw = 0; draw < units; draw++) drawn[random.integer(units)]++;
    for (let i = 0; i < rows; i++) multiplicity[i] = drawn[unitOf[i]];
    results.push({ ...statistic(multiplicity) });
    yield;
  }

  const intervals = {} as Record<K, Interval>;
  for (const key of Object.keys(results[0]) as K[]) {
    const values = Float64Array.from(results, (result) => result[key]);
    const sorted = values.filter((value) => !Number.isNaN(value)).sort();
    intervals[key] = [quantile(sorted, tail), quantile(sorted, 1 - tail)];
  }
  return intervals;
}

/** Numbers the sampling units in order of appearance. They are the groups, or the rows if there are no groups. */
function samplingUnits(
  rows: number,
  groups: ArrayLike<number> | undefined,
): { unitOf: Int32Array; units: number } {
  if (groups === undefined) return { unitOf: new Int32Array(rows).map((_, i) => i), units: rows };
  const numbers = new Map<number, number>();
  const unitOf = Int32Array.from(readValues('groups', groups, FINITE, rows), (group) => {
    const unit = numbers.get(group) ?? numbers.size;
    numbers.set(group, unit);
    return unit;
  });
  return { unitOf, units: numbers.size };
}

/** Interpolates linearly, as R and NumPy do by default. */
export function quantile(sorted: Float64Array, share: number): number {
  if (sorted.length === 0) return NaN;
  const position = share * (sorted.length - 1);
  const below = sorted[Math.floor(position)];
  const above = sorted[Math.ceil(position)];
  return below === above ? below : below + (position % 1) * (above - below);
}
