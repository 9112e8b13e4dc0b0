import { beforeAll, expect, test } from 'vitest';
import { crossValidate, evaluate, explain, fit, importance, recalibrate } from '../../src/index.ts';
import { survivalMetrics } from '../../src/stats/survival/metrics.ts';
import { largestGap, sigmoid } from '../support/plain.js';
import { expectRejection } from '../support/refusal.js';
import { COLUMNS, cohort, mean, QUICK, trueRisk } from './support.js';

const rows = cohort(400);
const fresh = cohort(300, 2);
const followUp = (some) => [some.map((row) => row.months), some.map((row) => row.died)];
let model;
beforeAll(async () => {
  model = await fit(rows, { ...QUICK, horizon: [6, 24] });
});

test("evaluate gives each horizon's figures, for all rows and by subgroup", async () => {
  const { kind, byHorizon, subgroups } = await evaluate(model, fresh, { by: 'stage' });
  const expected = (some, horizon, k) => {
    const { prevalence } = model.summary.byHorizon[k];
    const risks = model.riskBatch(some, { horizon });
    const { calibration, concordanceStandardError, ...figures } = survivalMetrics(
      ...followUp(some),
      risks,
      horizon,
      { prevalence },
    );
    return { horizon, ...figures };
  };
  expect(kind).toBe('survival');
  expect(byHorizon).toMatchObject(model.horizons.map((horizon, k) => expected(fresh, horizon, k)));
  expect(subgroups[1].byHorizon[1]).toMatchObject(
    expected(
      fresh.filter(({ stage }) => stage === 'II'),
      24,
      1,
    ),
  );
});

test("a Cox model's risks as the score give the paired difference, with an interval", async () => {
  const options = { ...COLUMNS, horizon: 12 };
  const [ours, weak] = await Promise.all([
    fit(rows, QUICK),
    fit(rows, { ...options, model: 'cox', features: ['stage'] }),
  ]);
  const { byHorizon } = await evaluate(ours, fresh, { score: weak.riskBatch(fresh), bootstrap: 50 });
  const [{ concordance, intervals, score, difference }] = byHorizon;
  expect(score.brier).toBe((await evaluate(weak, fresh)).byHorizon[0].brier);
  expect(difference.concordance).toBe(concordance - score.concordance);
  expect(difference.intervals.concordance[0]).toBeGreaterThan(0);
  expect(intervals.concordance[0]).toBeLessThan(concordance);
  expect(intervals.concordance[1]).toBeGreaterThan(concordance);
});

test('a score column is judged without a model', async () => {
  const three = [1, 2, 3].map((months) => ({ months, died: 'yes', points: 4 - months }));
  const { byHorizon } = await evaluate('points', three, { ...COLUMNS, positive: 'yes', horizon: 2 });
  expect(byHorizon).toEqual([{ horizon: 2, concordance: 1, unoConcordance: 1, auc: 1 }]);
});

test('evaluate reads other columns on request, and refuses what does not apply', async () => {
  const renamed = fresh.map(({ months, died, ...row }) => ({ ...row, t: months, e: died === 1 }));
  expect(await evaluate(model, renamed, { time: 't', event: 'e' })).toEqual(await evaluate(model, fresh));
  await expectRejection(
    evaluate(model, fresh, { target: 'died' }),
    'BAD_OPTION',
    /`target` is for classification, not for censored follow-up/,
  );
  await expectRejection(evaluate(model, fresh, { threshold: 0.2 }), 'BAD_OPTION', /two classes/);
  await expectRejection(
    evaluate(
      model,
      fresh.filter((row) => row.months < 20),
      { horizon: 24 },
    ),
    'BAD_DATA',
    /24 is beyond/,
  );
});

test("a fold's risks come from a fit, weights and all, that never saw it", async () => {
  const options = { ...COLUMNS, horizon: [6, 12], model: 'logistic', censoring: 'conditional' };
  const { predictions, byHorizon } = await crossValidate(rows, { ...options, folds: 3 });
  const [{ fold, risks }] = predictions;
  const [train, held] = [false, true].map((side) => rows.filter((_, i) => (fold[i] === 2) === side));
  const alone = await fit(train, options);
  expect(
    largestGap(
      risks.filter((_, at) => fold[at >> 1] === 2),
      alone.riskBatch(held),
    ),
  ).toBeLessThan(1e-12);
  expect(byHorizon[1].byFold[1].brier).toBeCloseTo((await evaluate(alone, held)).byHorizon[1].brier, 12);
  const events = [1, 2, 3].map((at) => rows.filter((row, i) => row.died && fold[i] === at).length);
  expect(Math.max(...events) - Math.min(...events)).toBeLessThanOrEqual(1);
});

test('a fold with no comparable pairs has no concordance, and the run goes on', async () => {
  const few = rows.slice(0, 40).map((row, i) => ({ ...row, months: i + 1, died: Number(i < 3) }));
  const { byHorizon } = await crossValidate(few, {
    ...COLUMNS,
    horizon: 10,
    model: 'cox',
    ridge: 1,
    folds: 5,
  });
  const [{ byFold, mean }] = byHorizon;
  expect(byFold.filter(({ concordance }) => Number.isNaN(concordance))).toHaveLength(2);
  expect(mean.concordance).toBeGreaterThanOrEqual(0);
});

test('explain and importance work on risks', async () => {
  for (const output of [6, undefined]) {
    const { prediction, baseline, byInput } = explain(model, fresh[0], { output });
    expect(sigmoid(prediction)).toBeCloseTo(model.risk(fresh[0], output ?? 24), 12);
    expect(byInput.reduce((sum, { contribution }) => sum + contribution, baseline)).toBeCloseTo(
      prediction,
      9,
    );
  }
  const { metric, byInput } = await importance(model, fresh, { repeats: 2 });
  expect([metric, byInput[0].name]).toEqual(['concordance', 'age']);
});

test('recalibrating on a site whose patients live twice as long gives its true mean risks', async () => {
  const site = cohort(4000, 9);
  const local = await recalibrate(
    model,
    site.map((row) => ({ ...row, months: 2 * row.months })),
  );
  expect(local.horizons).toEqual([6, 24]);
  for (const horizon of model.horizons) {
    const truth = mean(site.map((row) => trueRisk(row, horizon / 2)));
    const gap = (used) => Math.abs(mean(site.map((row) => used.risk(row, horizon))) - truth);
    expect(gap(model)).toBeGreaterThan(0.08);
    expect(gap(local)).toBeLessThan(0.02);
  }
  await expectRejection(
    recalibrate(model, site, { threshold: 0.3 }),
    'BAD_OPTION',
    /`threshold` needs two classes/,
  );
});

test('a model of conditional censoring is judged marginally, with a warning', async () => {
  const options = { ...QUICK, horizon: 24, censoring: 'conditional' };
  const codes = async (result) => (await result).warnings.map(({ code }) => code);
  expect(await codes(evaluate(await fit(rows, options), fresh))).toContain('marginal-judging');
  expect(await codes(crossValidate(rows, { ...options, folds: 2 }))).toContain('marginal-judging');
  expect(await codes(evaluate(model, fresh))).not.toContain('marginal-judging');
});

test('a horizon that some folds do not reach is blamed on the follow-up, not on its units', async () => {
  const reaching = (count) => rows.map((row, i) => (i < count ? { ...row, months: 900, died: 0 } : row));
  const options = { ...COLUMNS, model: 'cox', horizon: 800, folds: 5 };
  await expect(crossValidate(reaching(1), options)).rejects.toThrow(/In fold.*choose an earlier horizon/);
  const { warnings } = await crossValidate(reaching(4), options);
  expect(warnings.map(({ code }) => code)).toContain('short-splits');
});
