import { expect, test } from 'vitest';
import { LEARNERS } from '../../src/api/learners.js';
import { createRandom, permutation } from '../../src/core/random.js';
import { crossValidate, evaluate, fit } from '../../src/index.js';
import { auc } from '../../src/metrics.js';
import { mean, patients, QUICK } from './support.js';

const OPTIONS = { ...QUICK, folds: 3 };
const codes = ({ warnings }) => warnings.map(({ code }) => code);

test('a fold is exactly a fit on the other rows: weights, tuning and threshold included', async () => {
  const rows = patients(150).map((row, i) => ({ ...row, w: 1 + (i % 3) }));
  const options = { ...QUICK, gamma: 'auto', weights: 'w', threshold: { sensitivity: 0.9 } };
  const result = await crossValidate(rows, { ...options, folds: 3 });
  const [{ fold, probabilities, labels }] = result.predictions;
  const tested = (_, row) => fold[row] === 2;
  const model = await fit(
    rows.filter((_, row) => fold[row] !== 2),
    options,
  );
  expect(probabilities.filter((_, at) => fold[at >> 1] === 2)).toEqual(
    model.probabilitiesBatch(rows.filter(tested)),
  );
  expect(labels.filter(tested)).toEqual(model.predictBatch(rows.filter(tested)));
  const alone = await evaluate(model, rows.filter(tested), { weights: 'w' });
  for (const key of ['auc', 'logLoss', 'confusion']) expect(result.byFold[1][key]).toEqual(alone[key]);
  expect(result.mean.auc).toBeCloseTo(mean(result.byFold.map((f) => f.auc)), 12);
  const risks = probabilities.filter((_, at) => at % 2);
  expect(result.pooled.auc).toBeCloseTo(
    auc(
      rows.map((r) => +(r.died === 'yes')),
      risks,
      { weights: rows.map((r) => r.w) },
    ),
    12,
  );
});

test.each(Object.keys(LEARNERS).filter((name) => name !== 'cox'))('%s finds the signal', async (model) => {
  const options = { target: 'died', model, folds: 2, hidden: LEARNERS[model].options.hidden && 12 };
  expect((await crossValidate(patients(600), options)).mean.auc).toBeGreaterThan(0.65);
});

test('shuffled labels give an AUC of 0.5 within chance', async () => {
  const rows = patients(200);
  const areas = [];
  for (let seed = 1; seed <= 6; seed++) {
    const order = permutation(rows.length, createRandom(seed));
    const shuffled = rows.map((row, i) => ({ ...row, died: rows[order[i]].died }));
    areas.push((await crossValidate(shuffled, { ...OPTIONS, hidden: 60, gamma: 'auto' })).mean.auc);
  }
  // One run's standard error is about 0.05, so this is three of the mean's.
  expect(Math.abs(mean(areas) - 0.5)).toBeLessThan(0.06);
});

test('rows repeated five times flatter and warn without a group, and do neither with one', async () => {
  const random = createRandom(3);
  const rows = patients(120).flatMap((row, patient) =>
    Array(5).fill({ ...row, patient, died: random.integer(2) }),
  );
  const options = { ...OPTIONS, hidden: 150, gamma: 1000, calibration: 'none' };
  const leaky = await crossValidate(rows, { ...options, ignore: ['patient'] });
  expect(leaky.mean.auc).toBeGreaterThan(0.8);
  expect(codes(leaky)).toEqual(['repeated-rows']);
  const grouped = await crossValidate(rows, { ...options, group: 'patient' });
  expect(Math.abs(grouped.mean.auc - 0.5)).toBeLessThan(0.13);
  expect(codes(grouped)).toEqual([]);
});

test('predictions keep the places of rows that were left out, over batches and repeats', async () => {
  const rows = patients(1100);
  rows[4].died = null;
  const weights = rows.map((_, row) => (row === 1050 ? 0 : 1));
  const result = await crossValidate(rows, { ...OPTIONS, folds: 2, repeats: 2, weights });
  expect(result).toMatchObject({ rows: 1098, leftOut: { missingTarget: 1, zeroWeight: 1 } });
  expect(result.predictions).toHaveLength(2);
  for (const { fold, labels, probabilities } of result.predictions) {
    expect([...fold.keys()].filter((row) => fold[row] === 0)).toEqual([4, 1050]);
    expect([labels[4], probabilities[2101]]).toEqual([null, NaN]);
    const late = rows.slice(1051).map(({ a, b }) => +(1.5 * a + 0.7 * b > 0));
    expect(
      auc(
        late,
        probabilities.slice(2102).filter((_, at) => at % 2),
      ),
    ).toBeGreaterThan(0.9);
  }
  expect(result.predictions[0].fold).not.toEqual(result.predictions[1].fold);
});

test('a class, a level or a kind of cell that only one fold has is no error, and warns once', async () => {
  const rows = patients(90).map((row, i) => ({
    ...row,
    stage: i ? 1 + (i % 3) : '3b',
    note: i === 1 ? 'x' : null,
    same: 1,
  }));
  rows[2].died = 'moved';
  const heard = [];
  const result = await crossValidate(rows, {
    ...OPTIONS,
    stratify: false,
    repeats: 2,
    classWeights: { moved: 2 },
    onWarning: (warning) => heard.push(warning),
  });
  expect(result.classes).toEqual(['moved', 'no', 'yes']);
  const [moved, no, yes] = result.predictions[0].probabilities.subarray(6, 9);
  expect([moved, no + yes]).toEqual([0, expect.closeTo(1, 12)]);
  const keys = heard.map(({ code, column }) => `${code} ${column ?? ''}`.trim());
  expect(keys).toEqual(
    expect.arrayContaining(['unseen-level stage', 'unseen-class', 'constant-column same']),
  );
  expect(new Set(keys).size).toBe(keys.length);
  expect(result.warnings).toEqual(heard);
});

test('a split by date tests only later rows, and the date is no input', async () => {
  const rows = patients(120).map((row, i) => ({ ...row, seen: new Date(Date.UTC(2020, 0, 120 - i)) }));
  const result = await crossValidate(rows, { ...OPTIONS, orderBy: 'seen' });
  expect([...result.predictions[0].fold]).toEqual(rows.map((_, i) => 3 - Math.floor(i / 30)));
  const model = await fit(rows.slice(30), { ...QUICK, ignore: ['seen'] });
  expect(result.predictions[0].probabilities.slice(0, 60)).toEqual(
    model.probabilitiesBatch(rows.slice(0, 30)),
  );
  rows[7].seen = null;
  await expect(crossValidate(rows, { ...OPTIONS, orderBy: 'seen' })).rejects.toThrow('"seen" on row 7');
});

test('a regression on a matrix with two targets', async () => {
  const x = patients(120).map(({ a, b }) => [a, b]);
  const y = x.map(([a, b], i) => [3 * a - b, Math.sin(i * i)]);
  const options = { ...OPTIONS, target: undefined, model: 'elm', task: 'regression', gamma: 'auto' };
  const { byTarget, predictions } = await crossValidate({ x, y }, options);
  expect(byTarget[0].mean.r2).toBeGreaterThan(0.9);
  expect(byTarget[1].mean.r2).toBeLessThan(0.1);
  const squares = y.map(([value], row) => (value - predictions[0].values[2 * row]) ** 2);
  expect(byTarget[0].pooled.rmse).toBeCloseTo(Math.sqrt(mean(squares)), 12);
});

test('progress counts the fits, and an abort stops them', async () => {
  const controller = new AbortController();
  const seen = new Set();
  const onProgress = ({ fit, fits }) => {
    seen.add(`${fit}/${fits}`);
    if (fit === 2) controller.abort();
  };
  const run = crossValidate(patients(60), { ...OPTIONS, onProgress, signal: controller.signal });
  await expect(run).rejects.toMatchObject({ code: 'ABORTED' });
  expect([...seen]).toEqual(['0/0', '1/3', '2/3']);
});

test.each([
  [{ folds: 1 }, '`folds` must be'],
  [{ fold: 3 }, 'Did you mean "folds"'],
  [{ orderBy: 'a', repeats: 2 }, 'cannot be used with `repeats`'],
  [{ orderBy: Array(60).fill(1) }, 'the same in every row'],
  [{ group: Array(60).fill('p') }, 'at least two groups'],
  [{ orderBy: patients(60).map(({ died }) => +(died === 'yes')) }, /In fold 1, .*only one class/],
])('bad call %# is refused', async (options, message) => {
  await expect(crossValidate(patients(60), { ...OPTIONS, ...options })).rejects.toThrow(message);
});
