// The plain fit by conjugate gradients, against the same fit by the exact Gram matrix.
import { fit } from 'extreme-logistic';
import { expect, test } from 'vitest';
import { normals } from '../support/plain.js';

const x = normals(15_000, 12);
const noise = normals(x.length, 1, 2).flat();
const signal = x.map(([a, b, c]) => a * b + Math.sin(2 * c));
const labels = signal.map((value, row) => Number(value + noise[row] > 0));
const probe = normals(500, 12, 3);
const PLAIN = { model: 'ls-elr', layer: 'sigmoid', hidden: 600, gamma: 1, calibration: 'none', threads: 1 };

const meanGap = (a, b) => a.reduce((sum, value, at) => sum + Math.abs(value - b[at]), 0) / a.length;

test('its probabilities are within a mean 0.001, and the same on any number of threads', async () => {
  const models = [];
  for (const options of [{}, { threads: 2 }, { solver: 'primal' }])
    models.push(await fit({ x, y: labels }, { ...PLAIN, ...options }));
  expect(models.map(({ summary }) => summary.solver)).toEqual([
    'conjugate-gradients',
    'conjugate-gradients',
    'primal',
  ]);
  const [one, two, exact] = models.map((model) => model.probabilitiesBatch(probe));
  expect(two).toEqual(one);
  expect(meanGap(one, exact)).toBeLessThan(1e-3);
});

test('it fits weighted targets of any size and offset', async () => {
  const rows = x.map((values, row) => ({
    ...values,
    y: 1e9 + 1e3 * (signal[row] + noise[row]),
    w: 10 + 40 * (row % 2),
  }));
  const options = { ...PLAIN, task: 'regression', target: 'y', weights: 'w', gamma: 0.03 };
  const [iterative, exact] = [await fit(rows, options), await fit(rows, { ...options, solver: 'primal' })];
  expect(iterative.summary.solver).toBe('conjugate-gradients');
  expect(meanGap(iterative.predictBatch(probe), exact.predictBatch(probe))).toBeLessThan(3);
});

test('it gives way to the Gram matrix when it converges slowly', async () => {
  // With no noise and next to no ridge, the loss becomes too small for the steps to keep up with.
  const data = { x: x.map(([a, b]) => [a, b]), y: x.map(([a, b]) => a + b) };
  const model = await fit(data, { ...PLAIN, task: 'regression', gamma: 1e5 });
  expect(model.summary.solver).toBe('primal');
  expect(model.predict([0.5, -1])).toBeCloseTo(-0.5, 2);
});
