import { beforeAll, describe, expect, test } from 'vitest';
import { evaluate, fit } from '../../src/index.js';
import { auc, brier, calibrationMetrics } from '../../src/metrics.js';
import { mean, patients, QUICK, sigmoid } from './support.js';

const rows = patients(400, 2).map((row) => ({
  ...row,
  points: Math.round(10 * row.a),
  risk: sigmoid(row.a - 1),
}));
const events = rows.map(({ died }) => +(died === 'yes'));
const column = (name) => rows.map((row) => row[name]);
const width = ([low, high]) => high - low;
const variance = (values) => mean(values.map((value) => (value - mean(values)) ** 2));
let model;
let risks;

beforeAll(async () => {
  model = await fit(patients(500), QUICK);
  risks = rows.map((row) => model.probabilities(row)[1]);
});

/** The width of DeLong's 95% interval for the AUC of `scores`, less that of `others`. */
function delongWidth(scores, others = scores.map(() => 0)) {
  const [cases, controls] = [1, 0].map((label) => [...events.keys()].filter((i) => events[i] === label));
  const win = (i, j) => (Math.sign(scores[i] - scores[j]) - Math.sign(others[i] - others[j])) / 2;
  const ofCases = cases.map((i) => mean(controls.map((j) => win(i, j))));
  const ofControls = controls.map((j) => mean(cases.map((i) => win(i, j))));
  return 2 * 1.96 * Math.sqrt(variance(ofCases) / cases.length + variance(ofControls) / controls.length);
}

test.each(['yes', 'no'])('calibration is that of the positive class, %s', async (positive) => {
  const own = await fit(patients(300), { ...QUICK, positive });
  const chances = rows.map((row) => own.probabilities(row)[own.classes.indexOf(positive)]);
  const actual = rows.map(({ died }) => +(died === positive));
  const { slope, intercept } = calibrationMetrics(actual, chances);
  expect(await evaluate(own, rows)).toMatchObject({
    positive,
    calibrationSlope: slope,
    calibrationIntercept: intercept,
    observedOverExpected: expect.closeTo(mean(actual) / mean(chances), 12),
  });
});

describe('intervals', () => {
  test("agree with DeLong's, for the AUC and for the paired difference", async () => {
    const result = await evaluate(model, rows, { score: 'points', bootstrap: 600 });
    expect(Math.abs(width(result.intervals.auc) / delongWidth(risks) - 1)).toBeLessThan(0.12);
    const paired = delongWidth(risks, column('points'));
    expect(Math.abs(width(result.difference.intervals.auc) / paired - 1)).toBeLessThan(0.12);
    expect(result.difference.auc).toBeCloseTo(auc(events, risks) - auc(events, column('points')), 12);
  });

  test('by group, copies of a row add no certainty', async () => {
    const some = rows.slice(0, 100).map((row, patient) => ({ ...row, patient }));
    const copies = some.flatMap((row) => Array(4).fill(row));
    const once = await evaluate(model, some, { bootstrap: 100 });
    const grouped = await evaluate(model, copies, { bootstrap: 100, group: 'patient' });
    expect(grouped.bootstrap).toEqual({ resamples: 100, level: 0.95, groups: 100 });
    expect(grouped.intervals.brier).toEqual(once.intervals.brier.map((end) => expect.closeTo(end, 12)));
    const ungrouped = await evaluate(model, copies, { bootstrap: 100 });
    expect(width(ungrouped.intervals.brier)).toBeLessThan(0.7 * width(once.intervals.brier));
  });

  test('follow the seed and the level, and do not exist for one group', async () => {
    const interval = async (options) =>
      (await evaluate(model, rows, { bootstrap: 40, ...options })).intervals.auc;
    const usual = await interval();
    expect(await interval({ seed: 1 })).toEqual(usual);
    expect(await interval({ seed: 2 })).not.toEqual(usual);
    expect(width(await interval({ level: 0.5 }))).toBeLessThan(width(usual));
    expect(await interval({ group: rows.map(() => 'p') })).toEqual([NaN, NaN]);
  });

  test('can be aborted', async () => {
    const controller = new AbortController();
    const options = { bootstrap: 100_000, signal: controller.signal, onProgress: () => controller.abort() };
    await expect(evaluate(model, rows, options)).rejects.toMatchObject({ code: 'ABORTED' });
  });
});

test('a subgroup has the results of its rows alone, and blanks are one too', async () => {
  const data = rows.map((row, i) => ({ ...row, sex: [null, 'm', 'f'][i % 3], w: 1 + (i % 4) }));
  const options = { weights: 'w', score: 'risk', bootstrap: 20 };
  const { subgroups } = await evaluate(model, data, { ...options, by: ['sex', 'died'] });
  expect(subgroups.map(({ value }) => value)).toEqual(['f', 'm', null, 'no', 'yes']);
  for (const { column, value, ...figures } of subgroups)
    expect(
      await evaluate(
        model,
        data.filter((row) => row[column] === value),
        options,
      ),
    ).toMatchObject(figures);
  expect([subgroups[4].auc, subgroups[4].intervals.auc]).toEqual([NaN, [NaN, NaN]]);
});

describe('a score column', () => {
  test('of probabilities gets every figure, and one of points only the ranking ones', async () => {
    expect(await evaluate('risk', rows, { target: 'died' })).toMatchObject({
      kind: 'classifier',
      scoreKind: 'probability',
      brier: expect.closeTo(brier(events, column('risk')), 12),
    });
    const ranked = await evaluate('points', rows, { target: 'died' });
    expect(ranked).toMatchObject({ kind: 'ranking', auc: auc(events, column('points')), warnings: [] });
    expect(ranked).not.toHaveProperty('brier');
    const reversed = await evaluate('risk', rows, { target: 'died', positive: 'no' });
    expect(reversed.auc).toBeCloseTo(1 - auc(events, column('risk')), 12);
    expect(reversed.warnings[0].code).toBe('reversed-score');
  });

  test("that holds the model's own risks differs from it by nothing", async () => {
    const { difference } = await evaluate(model, rows, { score: risks, threshold: 0.3, bootstrap: 20 });
    expect(Object.keys(difference.intervals)).toEqual(
      expect.arrayContaining(['auc', 'logLoss', 'sensitivity']),
    );
    for (const end of Object.values(difference.intervals).flat()) expect(end).toBeCloseTo(0, 12);
  });

  test('with blanks takes those rows from the model and the subgroups as well', async () => {
    const holed = rows.map((row, i) => (i < 50 ? { ...row, points: null } : row));
    const options = { score: 'points', by: 'site' };
    const { leftOut, warnings, ...figures } = await evaluate(model, holed, options);
    expect([leftOut.missingScore, warnings[0].code]).toEqual([50, 'missing-score']);
    expect(await evaluate(model, rows.slice(50), options)).toMatchObject(figures);
  });
});

test('a regression has calibration, intervals, subgroups and a score beside it', async () => {
  const data = rows.map(({ a, b, site }) => ({ a, b, site, y: 10 + 2 * a + b, old: 4 + a + b / 2 }));
  const regressor = await fit(data, {
    ...QUICK,
    target: 'y',
    ignore: ['old'],
    model: 'elm',
    task: 'regression',
  });
  const { byTarget, subgroups } = await evaluate(regressor, data, {
    score: 'old',
    by: 'site',
    bootstrap: 50,
  });
  const [observed, expected] = ['y', 'old'].map((name) => mean(data.map((row) => row[name])));
  expect(byTarget[0].score).toMatchObject({
    calibrationSlope: expect.closeTo(2, 10),
    calibrationIntercept: expect.closeTo(observed - expected, 10),
    observedOverExpected: expect.closeTo(observed / expected, 10),
  });
  expect(byTarget[0].difference.intervals.rmse[1]).toBeLessThan(0);
  expect(subgroups.map((group) => group.byTarget[0].score.calibrationSlope)).toEqual(
    Array(3).fill(expect.closeTo(2, 10)),
  );
  const alone = await evaluate('old', data, { target: 'y', task: 'regression' });
  expect(alone.byTarget[0].rmse).toBe(byTarget[0].score.rmse);
});

test.each([
  [undefined, { score: 'points', scoreKind: 'probability' }, /"points" on row \d+ .* from 0 to 1/],
  [undefined, { score: 'site' }, '"site" on row 0'],
  [undefined, { score: 'died' }, 'is the target'],
  [undefined, { score: rows.map(() => null) }, 'blank in every row'],
  [undefined, { scoreKind: 'ranking' }, 'needs `score`'],
  [undefined, { by: 'a' }, 'too many for subgroups'],
  [undefined, { level: 95 }, '`level` must be'],
  [undefined, { target: ['died', 'site'] }, 'number of targets'],
  ['risk', { target: 'site' }, 'needs two classes'],
  ['points', { target: 'died', threshold: 0.2 }, 'only rank'],
])('bad call %# is refused', async (score, options, message) => {
  await expect(evaluate(score ?? model, rows, options)).rejects.toThrow(message);
});
