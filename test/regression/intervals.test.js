import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { accumulate, fit, load, solve, specify } from '../../src/index.js';
import { load as loadForScoring } from '../../src/score.js';
import { projectPath, toCsv } from '../support/data.js';
import { elr, scratchFolder } from '../support/process.js';
import { expectThrow } from '../support/refusal.js';
import { LEARNERS, mean, REGRESSION, simulate } from './support.js';

const noisy = ({ a, b }, { normal }) => 2 * a + Math.exp(0.6 * b) * normal();
const rows = simulate(2000, noisy);
const fresh = simulate(3000, noisy, 2);
const QUICK = { ...REGRESSION, effort: 'quick' };

function coverage(model, some, level) {
  const ends = model.predictionIntervalBatch(some, level);
  return mean(some.map(({ y }, i) => ends[2 * i] <= y && y <= ends[2 * i + 1]));
}

test.each(Object.entries(LEARNERS))('%s covers new rows, and widens with the noise', async (_, options) => {
  const model = await fit(rows, { ...REGRESSION, ...options });
  for (const level of [0.5, 0.9]) expect(Math.abs(coverage(model, fresh, level) - level)).toBeLessThan(0.04);
  const [calm, wide] = [-1.2, 1.2]
    .map((b) => model.predictionInterval({ a: 0, b }, 0.9))
    .map(([low, high]) => high - low);
  expect(wide / calm).toBeGreaterThan(2);
});

test('an interval reaches further on the side of the long tail', async () => {
  const model = await fit(
    simulate(1000, ({ a }, { uniform }) => a - Math.log(uniform())),
    QUICK,
  );
  const [[low, high], prediction] = [model.predictionInterval([0, 0], 0.9), model.predict([0, 0])];
  expect(high - prediction).toBeGreaterThan(1.5 * (prediction - low));
});

test('weights decide whose errors count', async () => {
  const mixed = simulate(2000, (_, { normal }) => normal()).map((row, i) =>
    i % 2 ? { ...row, y: 10 * row.y } : row,
  );
  const model = await fit(mixed, { ...QUICK, weights: mixed.map((_, i) => (i % 2 ? 0.001 : 1)) });
  expect(model.predictionInterval([0, 0], 0.9)[1]).toBeCloseTo(1.645, 0);
});

test('too few rows for a level give the limits of the predictions', async () => {
  const few = rows.slice(0, 30);
  const model = await fit(few, QUICK);
  const [low, high] = model.predictionInterval([0, 0], 0.99);
  expect(few.every(({ y }) => low < y && y < high)).toBe(true);
  expect(model.predictionInterval([3, -3], 0.99)).toEqual([low, high]);
  expect(Number.isFinite(high - low)).toBe(true);
});

test('each target has its own interval, the same in a batch and after loading', async () => {
  const two = rows.slice(0, 500).map((row) => ({ ...row, z: 1000 * row.y }));
  const model = await fit(two, { ...QUICK, target: ['y', 'z'] });
  const some = two.slice(0, 20);
  const pairs = some.map((row) => model.predictionInterval(row, 0.8));
  const [y, z] = pairs[0].map(([low, high]) => high - low);
  expect(z / y / 1000).toBeCloseTo(1, 1);
  expectThrow(
    () => loadForScoring(model.toBytes()).predictionInterval(two[0]),
    'UNSUPPORTED_MODEL',
    /import \{ load/,
  );
  expect([...load(model.toBytes()).predictionIntervalBatch(some, 0.8)]).toEqual(pairs.flat(2));
  for (const level of [0, 0.999, 1, 90, NaN, 'high'])
    expectThrow(() => model.predictionInterval(two[0], level), 'BAD_OPTION', /level must be/);
  expectThrow(() => model.predictionIntervalBatch([[Infinity, 0]]), 'BAD_VALUE');
});

test('there are intervals only where there were out-of-fold scores', async () => {
  const options = { ...REGRESSION, hidden: 20 };
  const fromSums = async (keepRows) =>
    solve(await accumulate(await specify(rows, { ...options, keepRows }), rows));
  expect(Math.abs(coverage(await fromSums(true), fresh, 0.9) - 0.9)).toBeLessThan(0.04);
  for (const model of [await fromSums(false), await fit(rows, { ...options, gamma: 1 })]) {
    expect(model.summary.intervals).toBeUndefined();
    expectThrow(() => model.predictionInterval([0, 0]), 'BAD_OPTION', /no intervals.*cross-validation/);
  }
  const old = load(readFileSync(projectPath('test/fixtures/learners/elm.regression.elr')));
  expectThrow(() => old.predictionInterval([]), 'BAD_OPTION', /no intervals.*first release/);
});

const folder = scratchFolder();

test('predict --interval adds the low and high columns', async () => {
  const model = await fit(rows, QUICK);
  const [saved, data] = ['model.elr', 'new.csv'].map((name) => folder(name));
  writeFileSync(saved, model.toBytes());
  writeFileSync(data, toCsv(fresh.slice(0, 1)));
  expect(elr(['predict', saved, data, '--interval', '0.9']).stdout.trim().split('\n')).toEqual([
    'predicted_y,predicted_y_low,predicted_y_high',
    [model.predict(fresh[0]), ...model.predictionInterval(fresh[0], 0.9)].join(),
  ]);
});
