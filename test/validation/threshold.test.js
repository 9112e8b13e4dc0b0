import { expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.js';
import { evaluate, fit, load } from '../../src/index.js';
import { mean, patients, QUICK } from './support.js';

const rows = patients(2000, 1, -2);
const fresh = patients(5000, 2, -2);
const deaths = rows.filter(({ died }) => died === 'yes').length;
const saved = async (options) => load(JSON.parse(JSON.stringify(await fit(rows, { ...QUICK, ...options }))));

test('costs give the Bayes threshold, which costs less on new rows and decides the labels', async () => {
  const model = await saved({ threshold: { falsePositiveCost: 1, falseNegativeCost: 9 } });
  expect(model.threshold).toBe(0.1);
  const cost = ({ confusion }) => confusion[0][1] + 9 * confusion[1][0];
  const chosen = cost(await evaluate(model, fresh));
  for (const threshold of [0.02, 0.3, 0.5])
    expect(chosen).toBeLessThan(cost(await evaluate(model, fresh, { threshold })));
  const some = fresh.slice(0, 200);
  expect(model.predictBatch(some)).toEqual(
    some.map((row) => (model.probabilities(row)[1] >= 0.1 ? 'yes' : 'no')),
  );
});

test.each([
  ['no weights', {}, deaths / rows.length],
  ['the other class', { positive: 'no' }, 1 - deaths / rows.length],
  [
    'row weights',
    { weights: rows.map(({ died }) => (died === 'yes' ? 3 : 1)) },
    (3 * deaths) / (2000 + 2 * deaths),
  ],
  ['class weights', { classWeights: { yes: 3 } }, (3 * deaths) / (2000 + 2 * deaths)],
  ['balanced classes', { classWeights: 'balanced' }, 0.5],
])('the prevalence rule, with %s', async (_, options, share) => {
  expect((await saved({ ...options, threshold: 'prevalence' })).threshold).toBeCloseTo(share, 10);
});

test.each([
  {},
  { classWeights: 'balanced' },
  { calibration: 'none' },
  { model: 'elm' },
  { model: 'irls-elr' },
])('a wanted sensitivity is reached on new rows, with %j', async (options) => {
  const model = await saved({ ...options, threshold: { sensitivity: 0.9 } });
  expect(Math.abs((await evaluate(model, fresh)).sensitivity - 0.9)).toBeLessThan(0.04);
});

test('probabilities keep the class weights', async () => {
  const random = createRandom(5);
  const noise = rows.map((row) => ({ ...row, died: random.integer(2) }));
  const model = await fit(noise, { ...QUICK, classWeights: { 1: 3 } });
  expect(Math.abs(mean(noise.map((row) => model.probabilities(row)[1])) - 0.75)).toBeLessThan(0.02);
});
