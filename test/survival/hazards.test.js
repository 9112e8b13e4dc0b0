import { describe, expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.ts';
import { createPool, crossValidate, evaluate, explain, fit, load, recalibrate } from '../../src/index.ts';
import { readContainer, writeContainer } from '../../src/io/container.ts';
import { load as loadToScore } from '../../src/score.ts';
import { kaplanMeier } from '../../src/survival.ts';
import { hazardLoss } from '../../src/tasks/survival/loss.ts';
import { largestGap, meanGap, range } from '../support/plain.js';
import { expectRejection, expectThrow } from '../support/refusal.js';
import { COLUMNS, codesOf, cohort, column, mean, simulate, trueRisk } from './support.js';

const rows = cohort(600);
const fresh = cohort(400, 2);
const model = await fit(rows, { ...COLUMNS, horizon: [12, 24] });

test.each([1, 2, 4])(
  'the gradient and Hessian weights of %i outputs are the derivatives of the loss',
  (outputs) => {
    const causes = outputs === 4 ? 2 : 1;
    const { differentiate } = hazardLoss({ outputs, causes });
    const targets = Float64Array.of(1, 0, causes, outputs > 1 ? 0.5 : 0, 0.3, 0.2, 0.1, 0.4, 0.3, 0.2, 0.05);
    const scores = [0.3, -0.7, 0.5, 1.1].slice(0, outputs);
    const lossAt = (k, step) =>
      differentiate(targets, 0, Float64Array.from(scores.with(k, scores[k] + step)), 0);
    const [gradient, hessians] = [Float64Array.from(scores), new Float64Array(outputs)];
    differentiate(targets, 0, gradient, 0, hessians);
    for (const k of range(outputs)) {
      expect(gradient[k]).toBeCloseTo((lossAt(k, 1e-5) - lossAt(k, -1e-5)) / 2e-5, 7);
      expect(hessians[k]).toBeCloseTo((lossAt(k, 1e-3) - 2 * lossAt(k, 0) + lossAt(k, -1e-3)) / 1e-6, 5);
    }
  },
);

describe('the default model', () => {
  test('is a hazard model with the fields that the weighted one has', async () => {
    const weighted = await fit(rows, { ...COLUMNS, horizon: [12, 24], hidden: 30 });
    expect([model.learner, weighted.learner]).toEqual(['auto', 'ls-elr']);
    expect(model.summary).toMatchObject({ censoring: 'hazard', timeVarying: false, warnings: [] });
    expect(Object.keys(model.summary)).toEqual(expect.arrayContaining(Object.keys(weighted.summary)));
    const [ours, theirs] = [model, weighted].map(({ summary }) => summary.byHorizon[1]);
    expect(Object.keys(ours)).toEqual(expect.arrayContaining(Object.keys(theirs)));
    expect(Object.keys(ours.tuning).sort()).toEqual(Object.keys(theirs.tuning).sort());
    expect(ours.meanRisk).toBeCloseTo(mean(rows.map((row) => model.risk(row, 24))), 12);
    expect(Math.abs(ours.meanRisk - ours.prevalence)).toBeLessThan(0.02);
  });

  test('gives a risk at any time within follow-up, which never falls', () => {
    const longest = Math.max(...column(rows, 'months'));
    for (const row of fresh.slice(0, 10)) {
      const risks = range(201).map((k) => model.risk(row, (k / 200) * longest));
      expect(risks).toEqual(risks.toSorted((a, b) => a - b));
      expect(risks[0]).toBe(0);
    }
    const truth = fresh.map((row) => trueRisk(row, 7.5));
    expect(meanGap(model.riskBatch(fresh, { horizon: 7.5 }), truth)).toBeLessThan(0.06);
    expect([model.causes, model.risks(fresh[0], 7)]).toEqual([[1], [model.risk(fresh[0], 7)]]);
    for (const time of [-1, 2 * longest, '12', undefined])
      expectThrow(() => model.risk(fresh[0], time), 'BAD_OPTION', /must be from 0 to/);
  });

  test("keeps no patient's time", () => {
    const { times } = readContainer(model.toBytes()).meta.outcome.hazards;
    expect(times.length).toBeLessThan(45);
    expect(times.filter((time) => rows.some(({ months }) => months === time))).toEqual([]);
  });

  test('scores alike in /score, in a pool and in explain', async () => {
    expect(loadToScore(model.toBytes()).risk(fresh[0], 5)).toBe(model.risk(fresh[0], 5));
    const many = cohort(5000, 4);
    expect(await createPool(model, { threads: 2 }).riskBatch(many)).toEqual(model.riskBatch(many));
    const { baseline, byInput } = explain(model, fresh[0], { output: 12 });
    const logOdds = byInput.reduce((total, { contribution }) => total + contribution, baseline);
    expect(1 / (1 + Math.exp(-logOdds))).toBeCloseTo(model.risk(fresh[0], 12), 9);
  });

  test('is refused if its saved baseline is unsound', () => {
    const { meta, arrays } = readContainer(model.toBytes());
    const { times, baselines } = meta.outcome.hazards;
    for (const edit of [
      { times: times.toReversed() },
      { times: times.slice(0, 3) },
      { baselines: [baselines[0].slice(1)] },
      { baselines: [baselines[0].with(2, -1)] },
      { baselines: [...baselines, ...baselines] },
    ]) {
      const outcome = { ...meta.outcome, hazards: { times, baselines, ...edit } };
      expectThrow(() => load(writeContainer({ meta: { ...meta, outcome }, arrays })), 'BAD_MODEL');
    }
  });
});

describe('where the old are never followed to the horizon', () => {
  const people = simulate(3000, 5, ({ uniform, wait }) => {
    const age = 50 + 40 * uniform();
    return [{ age }, { 1: wait(0.012), 0: (100 - age) * (0.2 + 0.8 * uniform()) }];
  });
  const options = { ...COLUMNS, horizon: 20 };

  test.each([{}, { model: 'trees' }, { model: 'irls-elr', censoring: 'hazard', hidden: 30 }])(
    'a hazard model with %o gives about .21 at every age',
    async (own) => {
      const fitted = await fit(people, { ...options, ...own });
      for (const age of [55, 65, 75, 85]) expect(Math.abs(fitted.risk({ age }) - 0.213)).toBeLessThan(0.055);
    },
  );

  test("a weighted model warns, and has its own mean risk beside Kaplan-Meier's", async () => {
    const { summary } = await fit(people, { ...options, hidden: 30 });
    expect(summary.warnings).toMatchObject([
      { code: 'never-followed', column: 'age', message: expect.stringMatching(/"age" is at least 8\d/) },
      { code: 'far-from-observed' },
    ]);
    expect(summary.byHorizon[0].meanRisk).toBeGreaterThan(summary.byHorizon[0].prevalence + 0.1);
  });
});

test('an effect that reverses with time is learned', async () => {
  // The treated have three times the hazard for 6 months, and a third of it afterwards.
  const people = simulate(2000, 6, ({ uniform, wait }) => {
    const treated = Number(uniform() < 0.5);
    const early = wait(treated ? 0.09 : 0.03);
    return [{ treated }, { 1: early < 6 ? early : 6 + wait(treated ? 0.01 : 0.03), 0: 60 }];
  });
  const fitted = await fit(people, { ...COLUMNS, horizon: 60, effort: 'quick' });
  expect(fitted.summary.timeVarying).toBe(true);
  const excess = (time) => fitted.risk({ treated: 1 }, time) - fitted.risk({ treated: 0 }, time);
  // The true differences are 0.25 and −0.17.
  expect(excess(6)).toBeGreaterThan(0.15);
  expect(excess(60)).toBeLessThan(-0.1);
});

test('times in whole years do not understate the risk', async () => {
  const { uniform } = createRandom(3);
  const people = range(1000).map(() => {
    const years = Math.ceil(-Math.log(uniform()) / 0.4);
    return { x: uniform(), months: Math.min(years, 5), died: Number(years <= 5) };
  });
  const fitted = await fit(people, { ...COLUMNS, horizon: 2, model: 'trees' });
  const curve = kaplanMeier(column(people, 'months'), column(people, 'died'));
  for (const year of [1, 2, 4])
    expect(Math.abs(fitted.risk({ x: 0.5 }, year) - (1 - curve.at(year)))).toBeLessThan(0.02);
});

test('events at time 0 do not overstate the risk', async () => {
  const people = range(100).map((i) => ({ x: i % 7, months: i % 2 ? 0 : 5, died: i % 2 }));
  const fitted = await fit(people, { ...COLUMNS, horizon: 3, model: 'trees' });
  expect(fitted.risk({ x: 1 })).toBeCloseTo(0.5, 1);
});

test('weights are refused with the hazard likelihood, which only irls-elr offers', async () => {
  const options = { ...COLUMNS, horizon: 12, censoring: 'hazard' };
  await expectRejection(
    fit(rows, { ...options, model: 'irls-elr', truncate: 5 }),
    'BAD_OPTION',
    /`truncate` is for/,
  );
  await expectRejection(fit(rows, { ...options, model: 'logistic' }), 'BAD_OPTION', /`censoring` must be/);
});

test('too few events for the inputs give a warning', async () => {
  const options = { ...COLUMNS, horizon: 12, model: 'trees' };
  expect(codesOf(await fit(rows.slice(0, 40), options))).toContain('few-events');
  const { warnings } = await crossValidate(rows.slice(0, 200), { ...options, folds: 2 });
  expect(column(warnings, 'code')).not.toContain('few-events');
});

describe('recalibration', () => {
  const elsewhere = cohort(1500, 7).map((row) => ({ ...row, months: row.months / 2 }));

  test.each([false, true])('with levelOnly %s gives a new site its own level', async (levelOnly) => {
    const moved = await recalibrate(model, elsewhere, { levelOnly });
    const [before, after] = await Promise.all([model, moved].map((one) => evaluate(one, elsewhere)));
    expect(before.byHorizon[0].observedOverExpected).toBeGreaterThan(1.15);
    for (const { observedOverExpected } of after.byHorizon) expect(observedOverExpected).toBeCloseTo(1, 1);
    const [old, link] = [model, moved].map((one) => readContainer(one.toBytes()).meta.link);
    expect(largestGap(old.flat(), link.flat()) === 0).toBe(levelOnly);
  });

  test.each(['cox', 'logistic'])('stores the observed risk of the new rows for %s', async (learner) => {
    const eight = [
      [1, 1, 5],
      [2, 1, 3],
      [3, 0, 4],
      [4, 1, 4],
      [6, 1, 1],
      [7, 0, 3],
      [8, 0, 1],
      [9, 0, 2],
    ].map(([months, died, x]) => ({ months, died, x }));
    const again = await recalibrate(await fit(eight, { ...COLUMNS, model: learner, horizon: 5 }), eight);
    expect(again.summary.byHorizon[0].prevalence).toBeCloseTo(0.4, 12);
    expect((await evaluate(again, eight)).byHorizon[0].specificity).toBeGreaterThan(0.5);
  });
});

test('a shorter cohort is validated at the horizons that it reaches', async () => {
  const short = fresh.map((row) => (row.months > 18 ? { ...row, months: 18, died: 0 } : row));
  const { byHorizon, warnings } = await evaluate(model, short);
  expect(column(byHorizon, 'horizon')).toEqual([12]);
  expect(warnings.at(-1)).toMatchObject({
    code: 'short-follow-up',
    message: expect.stringMatching(/horizon 24/),
  });
  expect((await evaluate(model, fresh, { horizon: 12 })).byHorizon[0].brier).toBeCloseTo(
    byHorizon[0].brier,
    12,
  );
  const [{ meanRisk }] = (await evaluate(model, short, { horizon: 15 })).byHorizon;
  expect(meanRisk).toBeCloseTo(mean(short.map((row) => model.risk(row, 15))), 12);
});
