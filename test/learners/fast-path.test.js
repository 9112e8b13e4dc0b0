// What the fast path promises: nearly the model of f64, and the same bytes on any number of threads.
import { describe, expect, test } from 'vitest';
import { fit } from '../../src/index.ts';
import { patients, readLabelled } from '../support/data.js';
import { largestGap, meanGap } from '../support/plain.js';
import { describeShared, sharedPath } from '../support/shared.js';

describeShared('ls-elr at its default settings', () => {
  test.each(['magic', 'eeg_eye_state'])('fast and f64 differ by a mean |ΔP| ≤ 2e-3 on %s', async (name) => {
    const { x, y } = readLabelled(sharedPath(`data/${name}.csv`));
    const fast = await fit({ x, y }, { model: 'ls-elr' });
    const exact = await fit({ x, y }, { model: 'ls-elr', precision: 'f64' });
    const gap = meanGap(fast.probabilitiesBatch(x), exact.probabilitiesBatch(x));
    expect(gap).toBeGreaterThan(0);
    expect(gap).toBeLessThanOrEqual(2e-3);
  });
});

describe('threads', () => {
  const rows = patients(7000);

  async function fitOn(threads, options) {
    const seen = new Set();
    const onProgress = (progress) => progress.stage === 'training' && seen.add(progress.threads);
    const model = await fit(rows, { target: 'died', hidden: 50, threads, onProgress, ...options });
    expect([...seen]).toEqual([threads]);
    return model;
  }

  test.each([
    ['no weights', {}],
    ['weights over twelve decades', { weights: rows.map((_, i) => 10 ** (((i * 7) % 25) / 2 - 6)) }],
    ['groups and three classes', { target: 'stage', group: rows.map((_, i) => i >> 2) }],
    [
      'a weighted regression',
      { model: 'elm', task: 'regression', target: 'age', weights: rows.map((_, i) => 1 + (i % 9) / 7) },
    ],
  ])('one or two give the same bytes, with %s', async (_, options) => {
    expect((await fitOn(2, options)).toBytes()).toEqual((await fitOn(1, options)).toBytes());
  });

  test('in f64, a rerun on two gives the same bytes, and nearly the model of one', async () => {
    const options = { precision: 'f64' };
    const [one, two, again] = [await fitOn(1, options), await fitOn(2, options), await fitOn(2, options)];
    expect(again.toBytes()).toEqual(two.toBytes());
    expect(largestGap(one.probabilitiesBatch(rows), two.probabilitiesBatch(rows))).toBeLessThan(1e-7);
  });
});

test('rows of small weight keep their bits', async () => {
  const rows = patients(1000);
  // One row outweighs all the others, which decide the model all the same.
  const weights = rows.map((_, i) => (i === 0 ? 1e4 : 1e-3));
  const options = { target: 'died', hidden: 30, layer: 'sigmoid', gamma: 1e3, calibration: 'none', weights };
  const [fast, exact] = [await fit(rows, options), await fit(rows, { ...options, precision: 'f64' })];
  expect(meanGap(fast.probabilitiesBatch(rows), exact.probabilitiesBatch(rows))).toBeLessThan(2e-3);
});
