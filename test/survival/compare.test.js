import { expect, test } from 'vitest';
import { compare, crossValidate, evaluate, fit } from '../../src/index.ts';
import { expectRejection } from '../support/refusal.js';
import { COLUMNS, cohort } from './support.js';

const rows = cohort(300);
const OPTIONS = { ...COLUMNS, horizon: [6, 12], models: ['logistic', 'cox'], bootstrap: false };

test("the figures are crossValidate's, and the difference from Cox is paired", async () => {
  const models = ['cox', { model: 'logistic', censoring: 'conditional', name: 'weighted' }];
  const { learners, bootstrap } = await compare(rows, { ...OPTIONS, models, folds: 3, bootstrap: 40 });
  const alone = await crossValidate(rows, {
    ...COLUMNS,
    horizon: [6, 12],
    model: 'logistic',
    censoring: 'conditional',
    folds: 3,
  });
  const [cox, ours] = learners.map(({ byHorizon }) => byHorizon[1]);
  expect(bootstrap).toEqual({ resamples: 40, level: 0.95 });
  expect(ours).toMatchObject({ horizon: 12, ...alone.byHorizon[1].mean });
  expect(cox.difference).toBeUndefined();
  expect(ours.difference.brier).toBe(ours.brier - cox.brier);
  const width = ({ intervals: { concordance } }) => concordance[1] - concordance[0];
  expect(width(ours.difference)).toBeGreaterThan(0);
  expect(width(ours.difference)).toBeLessThan(width(ours) / 2);
});

test("on test rows, the Brier loss is evaluate's, averaged over the horizons", async () => {
  const [train, held] = [rows, cohort(200, 2)].map((some) =>
    some.map((row, i) => ({ ...row, w: 1 + (i % 3) })),
  );
  const { learners, splits } = await compare(train, { ...OPTIONS, weights: 'w', test: held });
  const model = await fit(train, { ...COLUMNS, horizon: [6, 12], model: 'cox', weights: 'w' });
  const [early, late] = (await evaluate(model, held, { weights: 'w' })).byHorizon;
  expect(splits).toMatchObject([{ trainRows: 300, testRows: 200 }]);
  expect(learners[1].risk.brier).toBeCloseTo((early.brier + late.brier) / 2, 10);
});

test('by default auto and ls-elr meet logistic and cox, and find a curve that they cannot', async () => {
  const result = await compare(cohort(1500), {
    ...COLUMNS,
    horizon: 12,
    hidden: 40,
    holdout: true,
    bootstrap: 50,
  });
  expect(result.learners.map(({ name }) => name)).toEqual(['ls-elr', 'logistic', 'cox', 'auto']);
  expect(result.splits).toMatchObject([{ trainRows: 990, testRows: 510 }]);
  expect(result.best).toMatchObject({ loss: 'brier', learner: expect.stringMatching(/^(auto|ls-elr)$/) });
  for (const { byHorizon } of [result.learners[0], result.learners[3]])
    expect(byHorizon[0].difference.intervals.concordance[0]).toBeGreaterThan(0);
});

test.each([
  [{ weka: true }, /`weka` is for classification/],
  [{ losses: ['zero-one'] }, /"brier" and "log"/],
  [{ models: ['cox'], censoring: 'conditional' }, /None of these learners/],
  [{ models: [{ model: 'cox', horizon: 3 }] }, /same for all learners/],
  [{ time: undefined, event: undefined, horizon: undefined, target: 'died' }, /`bootstrap` is for censored/],
])('%o is refused', (options, message) =>
  expectRejection(compare(rows, { ...OPTIONS, ...options }), 'BAD_OPTION', message),
);

test("split by time, the loss uses the tested rows' own censoring, and they must reach the horizon", async () => {
  const entered = cohort(600, 3).map((row, i) => {
    const left = 60 - i / 10;
    return { ...row, entry: i, months: Math.min(row.months, left), died: row.months <= left ? row.died : 0 };
  });
  const options = { ...OPTIONS, horizon: 12, orderBy: 'entry' };
  const [logistic] = (await compare(entered, { ...options, holdout: true })).learners;
  expect(logistic.risk.brier).toBeCloseTo(logistic.byHorizon[0].brier, 10);
  await expect(compare(entered, { ...options, holdout: 0.9 })).rejects.toThrow(
    'no tested row is followed up to the horizon 12',
  );
});

test('it says when splits end before the horizon, and that it judges marginally', async () => {
  const horizon = rows.map(({ months }) => months).sort((a, b) => b - a)[3];
  const models = ['cox', { model: 'cox', ties: 'breslow', name: 'breslow' }];
  const codes = async (options) =>
    (await compare(rows, { ...OPTIONS, ...options })).warnings.map(({ code }) => code);
  expect(await codes({ horizon, models })).toContain('short-splits');
  expect(
    await codes({ folds: 2, models: ['cox', { model: 'logistic', censoring: 'conditional' }] }),
  ).toContain('marginal-judging');
});

test('separate test data gives the figures of evaluate', async () => {
  const fresh = cohort(200, 2);
  const { learners } = await compare(rows, { ...OPTIONS, models: ['cox'], test: fresh });
  const { byHorizon } = await evaluate(
    await fit(rows, { ...COLUMNS, horizon: [6, 12], model: 'cox' }),
    fresh,
  );
  expect(learners[0].byHorizon).toEqual(byHorizon);
});
