import { expect, test } from 'vitest';
import { compare, crossValidate, evaluate, fit } from '../../src/index.js';
import { correctedTTest } from '../../src/stats/significance.js';
import { expectRejection } from '../support/refusal.js';
import { mean, patients } from './support.js';

const simulate = (count, seed) =>
  patients(count, seed).map(({ a, b, noise }) => ({
    a,
    b,
    y: 3 * Math.abs(a) - b + 0.3 * noise,
    z: b + noise,
  }));
const rows = simulate(120, 1);
const COLUMNS = { task: 'regression', target: 'y', features: ['a', 'b'], threads: 1 };
const WIDE = { model: 'elm', hidden: 20 };
const OPTIONS = {
  ...COLUMNS,
  models: [
    { model: 'elm', hidden: 1, name: 'narrow' },
    { ...WIDE, name: 'wide' },
  ],
};

test("the risks are the errors of crossValidate's predictions, and the lead gets the corrected t-test", async () => {
  const { kind, targets, learners, best } = await compare(rows, { ...OPTIONS, folds: 4 });
  const [narrow, wide] = learners;
  const [{ values }] = (await crossValidate(rows, { ...COLUMNS, ...WIDE, folds: 4 })).predictions;
  const errors = rows.map(({ y }, row) => values[row] - y);
  expect([kind, targets]).toEqual(['regressor', ['y']]);
  expect(wide.risk.squared).toBeCloseTo(mean(errors.map((error) => error ** 2)), 10);
  expect(wide.risk.absolute).toBeCloseTo(mean(errors.map(Math.abs)), 10);
  expect(wide.byTarget[0].rmse ** 2).toBeCloseTo(wide.risk.squared, 10);
  const gaps = narrow.riskBySplit.squared.map((risk, at) => risk - wide.riskBySplit.squared[at]);
  expect(best).toMatchObject({ loss: 'squared', learner: 'wide', significant: true });
  expect(best.rivals[0].p).toBeCloseTo((await correctedTTest(gaps, 1 / 3)).p, 10);
});

test('on test data, each target has the figures of evaluate, and a loss is their mean', async () => {
  const [fresh, target] = [simulate(50, 2), ['y', 'z']];
  const [, wide] = (await compare(rows, { ...OPTIONS, target, test: fresh })).learners;
  const { byTarget } = await evaluate(await fit(rows, { ...COLUMNS, ...WIDE, target }), fresh);
  expect(wide.byTarget).toEqual(byTarget);
  expect(wide.risk.absolute).toBeCloseTo(mean(byTarget.map(({ mae }) => mae)), 10);
});

test('the default learners of a regression are three, and a holdout has its share', async () => {
  const { learners, failed, splits } = await compare(rows, { ...COLUMNS, hidden: 10, holdout: 0.75 });
  expect([learners.map(({ name }) => name), failed]).toEqual([['auto', 'trees', 'ls-elr'], []]);
  expect(splits).toMatchObject([{ trainRows: 90, testRows: 30 }]);
});

test.each([
  [{ losses: ['log'] }, /the losses are "squared" and "absolute"/],
  [{ paperLoss: true }, /`paperLoss` is for classification/],
  [{ bootstrap: 50 }, /`bootstrap` is for censored follow-up/],
])('refuses %j', (options, message) =>
  expectRejection(compare(rows, { ...OPTIONS, ...options }), 'BAD_OPTION', message),
);
