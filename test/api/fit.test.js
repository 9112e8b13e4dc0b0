// Labels, awkward inputs, weights and folds: the small cases that break other tools.
import { describe, expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.ts';
import { evaluate, fit } from '../../src/index.ts';
import { patients } from '../support/data.js';
import { largestGap, meanGap, normals, range } from '../support/plain.js';
import { expectRejection } from '../support/refusal.js';

const rows = patients(300);
const SMALL = { target: 'died', hidden: 30 };
const warning = (model, code) => model.summary.warnings.find((found) => found.code === code);
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const risks = (model, some) => some.map((row) => model.probabilities(row)[1]);
const relabelled = (no, yes) => rows.map((row) => ({ ...row, died: row.died === 'yes' ? yes : no }));

describe('labels', () => {
  test.each([
    [1, 2],
    [9, 10],
    ['9', '10'],
    ['no', 'yes'],
    [false, true],
  ])('%j and %j come back as given, and agree with the probability and the threshold', async (no, yes) => {
    const model = await fit(relabelled(no, yes), { ...SMALL, threshold: 0.3 });
    expect(model).toMatchObject({ classes: [no, yes], positive: yes, threshold: 0.3 });
    expect(model.predictBatch(rows)).toEqual(risks(model, rows).map((risk) => (risk >= 0.3 ? yes : no)));
    expect((await evaluate(model, relabelled(no, yes))).accuracy).toBeGreaterThan(0.7);
  });

  test('naming the first class positive moves the threshold, not the probabilities', async () => {
    const usual = await fit(rows, SMALL);
    const model = await fit(rows, { ...SMALL, positive: 'no', threshold: 0.8 });
    expect(model).toMatchObject({ classes: ['no', 'yes'], positive: 'no' });
    expect(largestGap(risks(model, rows), risks(usual, rows))).toBeLessThan(1e-4);
    expect(model.predictBatch(rows)).toEqual(
      rows.map((row) => (model.probabilities(row)[0] >= 0.8 ? 'no' : 'yes')),
    );
  });

  test('a rule chooses the threshold from held-out scores', async () => {
    const model = await fit(patients(2000), { ...SMALL, gamma: 10, threshold: { sensitivity: 0.95 } });
    expect(Math.abs((await evaluate(model, patients(4000, 2))).sensitivity - 0.95)).toBeLessThan(0.025);
  });

  test('rows with no label are counted and left out, whatever else they hold', async () => {
    const model = await fit([...rows, { age: 'old', died: null }, { ...rows[0], died: ' ' }], SMALL);
    expect(model.summary).toMatchObject({ rows: 300, leftOut: { missingTarget: 2 } });
    expect(warning(model, 'missing-target').value).toBe(2);
  });

  test('500 different decimals look continuous', async () => {
    const x = normals(500, 1);
    await expectRejection(fit({ x, y: x.flat() }), 'BAD_DATA', /looks continuous/);
  });

  test('a class rarer than the folds gives fewer folds, with a warning', async () => {
    const model = await fit(
      rows.map((row, i) => ({ ...row, died: i < 4 ? 'yes' : 'no' })),
      SMALL,
    );
    expect(model.summary.tuning.folds).toBe(4);
    expect(warning(model, 'few-folds').message).toMatch(/"yes" has only 4 rows/);
  });
});

describe.each(['ls-elr', 'elm'])('%s gives finite probabilities', (name) => {
  const finite = (model, x) => model.probabilitiesBatch(x).every((p) => p >= 0 && p <= 1);

  test.each([
    ['5 rows and 100 units', normals(5, 2), [0, 1, 0, 1, 1]],
    ['2 rows', [[0], [1]], [0, 1]],
    ['a class of one row', normals(200, 2), range(200).map((i) => +(i === 9))],
    ['three classes of one row', normals(3, 2), [0, 1, 2]],
    ['only constant inputs', range(200).map(() => [7, 0]), range(200).map((i) => i % 2)],
    ['perfectly separated classes', range(200).map((i) => [i % 2]), range(200).map((i) => i % 2)],
    ['copies of one column', normals(200, 1).map(([v]) => [v, v, -v]), range(200).map((i) => i % 2)],
    ['values near 1e300', normals(200, 2).map(([a, b]) => [a * 1e300, b]), range(200).map((i) => i % 2)],
    ['values near 1e-300', normals(200, 2).map(([a, b]) => [a * 1e-300, b]), range(200).map((i) => i % 2)],
  ])('on %s', async (_, x, y) => {
    for (const precision of ['fast', 'f64'])
      expect(finite(await fit({ x, y }, { model: name, hidden: 100, precision }), x)).toBe(true);
  });

  test('with groups that each hold one class', async () => {
    const model = await fit(rows, { ...SMALL, model: name, group: rows.map(({ died }) => died) });
    expect(finite(model, rows)).toBe(true);
  });
});

describe('numeric columns', () => {
  test('0.1 in every row is constant: it is named, and has no effect', async () => {
    const model = await fit(
      rows.map((row) => ({ ...row, dose: 0.1 })),
      SMALL,
    );
    expect(warning(model, 'constant-column').column).toBe('dose');
    for (const dose of [0.1 + 1e-16, 500])
      expect(model.probabilities({ ...rows[0], dose })).toEqual(
        model.probabilities({ ...rows[0], dose: 0.1 }),
      );
  });

  test('1e-12, 2e-12 and 3e-12 are not constant', async () => {
    const x = range(90).map((i) => [(1 + (i % 3)) * 1e-12]);
    const y = range(90).map((i) => i % 3 === 2);
    const model = await fit({ x, y }, { hidden: 30 });
    expect(warning(model, 'constant-column')).toBeUndefined();
    expect(model.predictBatch(x)).toEqual(y);
  });

  test.each([
    ['flag', () => 1],
    ['count', (i) => 1 + i / 2000],
  ])('a %s that is set in 5 of 10,000 rows, all positive, reaches the model', async (_, value) => {
    const x = normals(10_000, 1).map(([noise], i) => [noise, i % 2000 === 0 ? value(i) : 0]);
    const y = x.map(([noise, rare], i) => rare > 0 || noise + 2 * Math.sin(i) > 2);
    const model = await fit({ x, y }, { hidden: 100, gamma: 1000, calibration: 'none' });
    expect(model.probabilities(x[0])[1]).toBeGreaterThan(model.probabilities([x[0][0], 0])[1] + 0.2);
  });

  test('a third of blank cells moves neither the clipping bounds nor the scale', async () => {
    const x = normals(1200, 1).map(([value]) => [50 + 10 * value]);
    const y = x.map(([value], i) => value + 10 * Math.sin(i) > 55);
    // The blank rows weigh next to nothing, so they could change the model only through the encoding.
    const options = {
      layer: { weights: [[1], [-2]], biases: [0, 1] },
      gamma: 10,
      calibration: 'none',
      precision: 'f64',
    };
    const whole = await fit({ x, y }, options);
    const gapped = await fit(
      { x: [...x, ...range(600).map(() => [null])], y: [...y, ...y.slice(0, 600)] },
      { ...options, weights: range(1800).map((i) => (i < 1200 ? 1 : 1e-12)) },
    );
    const probes = [[-1e3], [25], [50], [70], [1e3], [null]];
    expect(largestGap(gapped.scoresBatch(probes), whole.scoresBatch(probes))).toBeLessThan(1e-8);
    expect(whole.scores([1e3])).toEqual(whole.scores([1e6]));
  });

  test('units of measurement do not matter', async () => {
    const rescaled = rows.map((row) => ({ ...row, age: row.age * 365 + 1e9 }));
    const [a, b] = [await fit(rows, SMALL), await fit(rescaled, SMALL)];
    expect(meanGap(a.probabilitiesBatch(rows), b.probabilitiesBatch(rescaled))).toBeLessThan(1e-3);
  });
});

describe('weights', () => {
  const x = normals(2000, 3);
  const y = range(2000).map((i) => i % 2);

  test.each([
    ['row weights', { weights: y.map((label) => (label ? 3 : 1)) }],
    ['class weights', { classWeights: { 1: 3 } }],
  ])('%s of 3 on the positives of pure noise give probabilities near 0.75', async (_, options) => {
    const found = risks(await fit({ x, y }, { hidden: 30, ...options }), normals(500, 3, 2));
    expect(
      meanGap(
        found,
        found.map(() => 0.75),
      ),
    ).toBeLessThan(0.03);
  });

  test("'balanced' gives a rare class of pure noise a half", async () => {
    const model = await fit(
      { x, y: range(2000).map((i) => i % 10 === 0) },
      { hidden: 30, classWeights: 'balanced' },
    );
    expect(mean(risks(model, x))).toBeCloseTo(0.5, 1);
  });

  test.each([1e-9, 1e9])('a common factor of %d on the weights changes little', async (factor) => {
    const plain = await fit(rows, SMALL);
    const scaled = await fit(rows, { ...SMALL, weights: rows.map(() => factor) });
    expect(meanGap(risks(scaled, rows), risks(plain, rows))).toBeLessThan(0.02);
  });
});

describe('rows repeated five times, with noise for labels', () => {
  const random = createRandom(5);
  const repeated = normals(700, 6).flatMap((values, patient) =>
    new Array(5).fill({ ...values, patient, died: random.integer(2) }),
  );

  test('get an AUC near 0.5 with `group`', async () => {
    const model = await fit(repeated, { target: 'died', hidden: 300, group: 'patient' });
    expect(Math.abs(model.summary.tuning.auc - 0.5)).toBeLessThan(0.1);
    expect(warning(model, 'repeated-rows')).toBeUndefined();
    expect(model.inputs.map(({ name }) => name)).not.toContain('patient');
  });

  test('get a flattering AUC and a warning without it', async () => {
    const model = await fit(repeated, { target: 'died', hidden: 300, ignore: ['patient'] });
    expect(model.summary.tuning.auc).toBeGreaterThan(0.65);
    expect(warning(model, 'repeated-rows').message).toMatch(/80% of the rows are repeated/);
  });
});

test('a table larger than the sample is streamed whole, and calibrated', async () => {
  const progress = [];
  const model = await fit(patients(25_000), { ...SMALL, onProgress: (step) => progress.push(step) });
  expect([...new Set(progress.map(({ stage }) => stage))]).toEqual([
    'reading',
    'drawing',
    'training',
    'tuning',
  ]);
  expect(progress.findLast(({ stage }) => stage === 'training')).toMatchObject({
    done: 25_000,
    total: 25_000,
  });
  const fresh = patients(10_000, 2);
  const predicted = risks(model, fresh);
  for (const low of [0, 0.25, 0.5, 0.75]) {
    const bin = range(10_000).filter((i) => predicted[i] >= low && predicted[i] < low + 0.25);
    const gap = mean(bin.map((i) => predicted[i] - +(fresh[i].died === 'yes')));
    expect(Math.abs(gap)).toBeLessThan(0.06);
  }
});

test('the seed decides the model', async () => {
  const [one, two] = [await fit(rows, { ...SMALL, seed: 1 }), await fit(rows, { ...SMALL, seed: 2 })];
  expect((await fit(rows, SMALL)).toBytes()).toEqual(one.toBytes());
  expect(risks(two, rows)).not.toEqual(risks(one, rows));
});

test.each([
  [{ model: 'ls_elr' }, 'BAD_OPTION', /Did you mean "ls-elr"/],
  [{ target: undefined }, 'BAD_OPTION', /Name the column/],
  [{ hidden: 0 }, 'BAD_OPTION', /`hidden` must be/],
  [{ gamma: -1 }, 'BAD_OPTION', /`gamma` must be/],
  [{ threshold: 2 }, 'BAD_OPTION', /threshold/],
  [{ positive: 'maybe' }, 'BAD_OPTION', /not among the classes/],
  [{ classWeights: { maybe: 2 } }, 'BAD_OPTION', /not among the classes/],
  [{ classWeights: new Map([['yes', 2]]) }, 'BAD_OPTION', /`classWeights` must be/],
  [{ target: 'stage', positive: 'I' }, 'BAD_OPTION', /needs two classes/],
  [{ target: 'stage', threshold: 0.4 }, 'BAD_OPTION', /needs two classes/],
  [
    { task: 'regression', model: 'part', hidden: undefined },
    'BAD_OPTION',
    /For regression, set `model` to .*elm/,
  ],
  [{ features: ['died'] }, 'BAD_OPTION', /cannot be a feature/],
  [{ group: 'died' }, 'BAD_OPTION', /named twice/],
  [{ ignore: ['age', 'marker', 'stage'] }, 'BAD_DATA', /No input column/],
  [{ weights: [1, 2] }, 'BAD_DATA', /2 values for 300 rows/],
  [{ weights: rows.map(() => 0) }, 'BAD_DATA', /300 have weight 0/],
  [{ weights: rows.map(() => 1e308) }, 'BAD_VALUE', /row 0 .*weight/],
  [{ group: rows.map(() => 'a') }, 'BAD_DATA', /two groups/],
  [{ group: rows.map((_, i) => i || null) }, 'BAD_VALUE', /blank on row 0/],
])('wrong options are refused (%#)', (options, code, message) =>
  expectRejection(fit(rows, { ...SMALL, ...options }), code, message),
);
