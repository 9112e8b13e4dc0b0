import { beforeAll, expect, test } from 'vitest';
import { evaluate, fit, load, recalibrate } from '../../src/index.js';
import { patients, QUICK } from './support.js';

const site = patients(3000, 2, -3);
const later = patients(6000, 3, -3);
const codes = ({ summary }) => summary.warnings.map(({ code }) => code);
let model;

beforeAll(async () => {
  model = await fit(patients(800), QUICK);
});

test("mends the probabilities on a site's later rows, and changes neither the scores nor the old model", async () => {
  const bytes = model.toBytes();
  const renewed = load((await recalibrate(model, site)).toBytes());
  const [before, after] = [await evaluate(model, later), await evaluate(renewed, later)];
  expect(before.observedOverExpected).toBeLessThan(0.45);
  expect(Math.abs(after.observedOverExpected - 1)).toBeLessThan(0.15);
  expect(Math.abs(after.calibrationSlope - 1)).toBeLessThan(0.15);
  expect(after.auc).toBeCloseTo(before.auc, 10);
  expect(renewed.scoresBatch(site)).toEqual(model.scoresBatch(site));
  expect([renewed.summary.recalibratedRows, renewed.threshold, codes(renewed)]).toEqual([3000, 0.5, []]);
  expect(model.toBytes()).toEqual(bytes);
});

test('weights count', async () => {
  const weights = site.map(({ died }) => (died === 'yes' ? 5 : 1));
  const renewed = await recalibrate(model, site, { weights });
  expect((await evaluate(renewed, site, { weights })).observedOverExpected).toBeCloseTo(1, 1);
  expect((await evaluate(renewed, site)).observedOverExpected).toBeLessThan(0.5);
});

test('a threshold is chosen again by a rule, or else kept with a warning', async () => {
  const threshold = { sensitivity: 0.9 };
  const heard = [];
  const old = await fit(patients(800), { ...QUICK, threshold: 0.2 });
  const stale = await recalibrate(old, site, { onWarning: ({ code }) => heard.push(code) });
  expect([stale.threshold, heard, codes(stale)]).toEqual([0.2, ['stale-threshold'], ['stale-threshold']]);
  const chosen = await recalibrate(stale, site, { threshold });
  expect(codes(chosen)).toEqual([]);
  expect(Math.abs((await evaluate(chosen, later)).sensitivity - 0.9)).toBeLessThan(0.05);
  const elsewhere = patients(1000, 4, 1);
  expect((await evaluate(await recalibrate(chosen, elsewhere), elsewhere)).sensitivity).toBeCloseTo(0.9, 2);
});

test('three classes take the new shares', async () => {
  const staged = (rows, cut) =>
    rows.map(({ a, b, noise }) => ({ a, b, died: (a + noise > cut) + (b + noise > cut) }));
  const old = await fit(staged(patients(400), 0), QUICK);
  const renewed = await recalibrate(old, staged(site, 1));
  const [before, after] = await Promise.all([old, renewed].map((m) => evaluate(m, staged(later, 1))));
  expect(after.logLoss).toBeLessThan(before.logLoss - 0.1);
});

test('few events and useless scores warn; one class and a regressor are refused', async () => {
  expect(codes(await recalibrate(model, site.slice(0, 100)))).toEqual(['few-to-recalibrate']);
  const flipped = site.map((row) => ({ ...row, died: row.died === 'yes' ? 'no' : 'yes' }));
  expect(codes(await recalibrate(model, flipped))).toEqual(['flat-calibration']);
  await expect(
    recalibrate(
      model,
      site.filter(({ died }) => died === 'no'),
    ),
  ).rejects.toThrow('class "yes"');
  const regressor = await fit(patients(50), { ...QUICK, target: 'a', model: 'elm', task: 'regression' });
  await expect(recalibrate(regressor, site)).rejects.toThrow('A regressor has no probabilities');
});
