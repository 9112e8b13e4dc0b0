import { expect, test } from 'vitest';
import { fit } from '../../src/index.js';
import { auc } from '../../src/metrics.js';
import { simulate } from './classic-support.js';

const RULE = { target: 'y', threshold: { sensitivity: 0.97 } };

test.each([
  ['logistic', 400],
  ['naive-bayes', 21_000],
  ['bayes-net', 400],
  ['mlp', 400, { learningRate: 0.05 }],
  ['part', 400],
])(
  '%s chooses a threshold from %d rows',
  async (name, count, options = {}) => {
    const rows = simulate(count);
    const model = await fit(rows, { ...RULE, model: name, ...options });
    const positives = rows.filter(({ y }) => y);
    expect(model.predictBatch(positives).filter(Boolean).length / positives.length).toBeGreaterThan(0.94);
    expect(model.threshold).toBeLessThan(0.4);
    expect(model.summary.tuning.auc).toBeGreaterThan(0.7);
  },
  30_000,
);

test('the scores come from models that never saw the row, or its group', async () => {
  const noise = Array.from({ length: 100 }, (_, i) =>
    Array.from({ length: 40 }, (_, j) => Math.sin(1 + i * i * (j + 2))),
  );
  const x = [...noise, ...noise, ...noise];
  const group = x.map((_, i) => i % 100);
  const y = group.map((i) => i % 2);
  const model = await fit({ x, y }, { model: 'logistic', threshold: 'prevalence', group });
  expect(auc(y, model.scoresBatch(x))).toBeGreaterThan(0.8);
  expect(model.summary.tuning.auc).toBeLessThan(0.65);
});

test('a class of one row cannot be held out', async () => {
  const rows = simulate(30).map((row, i) => ({ ...row, y: +(i === 0) }));
  await expect(fit(rows, { ...RULE, model: 'naive-bayes' })).rejects.toThrow(/the class 1 has only one row/);
});
