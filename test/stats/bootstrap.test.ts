import { expect, test } from 'vitest';
import { type BootstrapOptions, bootstrap } from '../../src/stats/bootstrap.js';
import { prepareClassification } from '../../src/stats/classification.js';
import { near, simulate } from './support.js';

function aucInterval(y: number[], p: number[], options: BootstrapOptions): number[] {
  const metrics = prepareClassification(y, p);
  return bootstrap(y.length, (multiplicity) => ({ auc: metrics(multiplicity).auc }), options).auc;
}

test('90% intervals hold the true AUC about 90% of the time', () => {
  const trials = 300;
  let held = 0;
  for (let seed = 0; seed < trials; seed++) {
    const { y, p } = simulate(150, trials + seed);
    const [low, high] = aucInterval(y, p, { resamples: 200, seed, level: 0.9 });
    if (low <= 5 / 6 && 5 / 6 <= high) held++;
  }
  expect(held / trials).toBeGreaterThan(0.85);
  expect(held / trials).toBeLessThan(0.95);
});

test('copies of a row narrow the interval, unless they share a group', () => {
  const { y, p } = simulate(100, 1);
  const copies = (values: number[]): number[] => Array(4).fill(values).flat();
  const options = { resamples: 500, seed: 2 };
  const [low, high] = aucInterval(y, p, options);
  const groups = copies(y.map((_, i) => 1e10 - 7 * i));
  expect(aucInterval(copies(y), copies(p), { ...options, groups })).toEqual(near([low, high]));
  const [naiveLow, naiveHigh] = aucInterval(copies(y), copies(p), options);
  expect(Math.abs((naiveHigh - naiveLow) / (high - low) - 0.5)).toBeLessThan(0.1);
});

test('the seed decides the interval', () => {
  const { y, p } = simulate(50, 1);
  const [first, again, other] = [2, 2, 3].map((seed) => aucInterval(y, p, { resamples: 50, seed }));
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
});

test('percentiles are interpolated, without the NaN resamples', () => {
  let call = 0;
  const statistic = (): Record<string, number> => {
    const n = call++;
    return { all: -n, some: n <= 10 ? n : NaN, none: NaN };
  };
  expect(bootstrap(3, statistic, { resamples: 101, seed: 1 })).toEqual(
    near({ all: [-97.5, -2.5], some: [0.25, 9.75], none: [NaN, NaN] }),
  );
});
