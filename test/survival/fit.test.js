import { describe, expect, test } from 'vitest';
import { evaluate, fit, load } from '../../src/index.ts';
import { readContainer, writeContainer } from '../../src/io/container.ts';
import { load as loadToScore } from '../../src/score.ts';
import { cox } from '../../src/stats/survival/cox.ts';
import { censoringWeights } from '../../src/stats/survival/weights.ts';
import { largestGap, meanGap } from '../support/plain.js';
import { expectRejection, expectThrow } from '../support/refusal.js';
import { COLUMNS, cohort, column, mean, QUICK, trueRisk } from './support.js';

const rows = cohort(300);
const fresh = cohort(300, 2);
const LOGISTIC = { ...COLUMNS, horizon: 12, model: 'logistic' };

describe('censoring', () => {
  // The larger table does not fit in the sample, so it is streamed.
  test.each([300, 28_000])('a fit on %i rows is the classifier with the standard weights', async (count) => {
    const some = cohort(count).map((row, i) => ({ ...row, w: i % 4 }));
    const { labels, weights, effectiveSampleSize } = censoringWeights(
      column(some, 'months'),
      column(some, 'died'),
      12,
      { weights: column(some, 'w') },
    );
    const features = ['age', 'marker', 'stage'];
    const plain = await fit(
      some.map((row, i) => ({ ...row, y: labels[i] })),
      { model: 'logistic', target: 'y', features, weights },
    );
    const model = await fit(some, { ...LOGISTIC, weights: 'w' });
    expect(
      largestGap(
        model.riskBatch(fresh),
        fresh.map((row) => plain.probabilities(row)[1]),
      ),
    ).toBeLessThan(1e-6);
    expect(model.summary.byHorizon[0].effectiveSampleSize).toBeCloseTo(effectiveSampleSize, 6);
  });

  test('where it depends on age, only conditional weights recover the true mean risk', async () => {
    const many = cohort(8000, 3, 0.8);
    const truth = mean(many.map((row) => trueRisk(row, 12)));
    const implied = async (options) =>
      (await fit(many, { ...LOGISTIC, ...options })).summary.byHorizon[0].prevalence;
    expect(Math.abs((await implied({ censoring: 'conditional' })) - truth)).toBeLessThan(0.015);
    expect(await implied({})).toBeLessThan(truth - 0.025);
    expect(mean(many.map((row) => Number(row.died && row.months <= 12)))).toBeLessThan(truth - 0.08);
  });

  test('a row censored at the horizon is a survivor, and one censored earlier is not', async () => {
    const ended = rows.map((row) => (row.months >= 12 ? { ...row, months: 12, died: 0 } : row));
    const [cut, whole] = await Promise.all([ended, rows].map((some) => fit(some, LOGISTIC)));
    expect(largestGap(cut.riskBatch(fresh), whole.riskBatch(fresh))).toBeLessThan(1e-9);
    expect(cut.summary.byHorizon[0]).toMatchObject({
      survivors: rows.filter((row) => row.months >= 12).length,
      censored: rows.filter((row) => row.months < 12 && !row.died).length,
    });
  });

  test("truncated weights, and the paper's, come with a warning", async () => {
    const codes = async (options) =>
      column((await fit(rows, { ...LOGISTIC, ...options })).summary.warnings, 'code');
    expect(await codes({})).toEqual([]);
    expect(await codes({ truncate: 1.2 })).toEqual(['truncated-weights']);
    expect(await codes({ weighting: 'paper' })).toEqual(['censored-as-survivors']);
  });
});

describe('several horizons of a network', () => {
  test('share one layer, and each is as if fitted alone', async () => {
    const options = { ...QUICK, layer: 'sigmoid', gamma: 1, precision: 'f64' };
    const [one, two] = await Promise.all([24, [1, 24]].map((horizon) => fit(rows, { ...options, horizon })));
    const [alone, shared] = [one, two].map((model) => readContainer(model.toBytes()).arrays);
    expect(shared.weights).toEqual(alone.weights);
    expect(shared.coefficients.subarray(30)).toEqual(alone.coefficients);
    expect(loadToScore(two.toBytes()).riskBatch(fresh)).toEqual(two.riskBatch(fresh));
  });

  test('may differ on whether to use the hidden units', async () => {
    // Early deaths follow age alone; later ones follow a band of the marker that no line can find.
    const ring = cohort(500).map((row, i) => {
      const early = row.age + 10 * Math.sin(i * i) > 70;
      return { ...row, months: early ? 1 : Math.abs(row.marker) < 0.6 ? 5 : 9, died: 1 };
    });
    const model = await fit(ring, { ...QUICK, horizon: [2, 6] });
    expect(column(model.summary.byHorizon, 'hidden')).toEqual([0, 30]);
    for (const { auc } of (await evaluate(model, ring)).byHorizon) expect(auc).toBeGreaterThan(0.88);
  });

  test('a saved model whose horizons do not fit its parts is refused', async () => {
    const { meta, arrays } = readContainer((await fit(rows, { ...QUICK, horizon: [6, 12] })).toBytes());
    for (const horizons of [[12, 6], [6], [], [6, null]]) {
      const edited = { ...meta, outcome: { ...meta.outcome, horizons } };
      expectThrow(() => load(writeContainer({ meta: edited, arrays })), 'BAD_MODEL');
    }
  });
});

describe('the cox learner', () => {
  test.each([{}, { ties: 'breslow', ridge: 3 }])(
    'is the Cox model of the raw inputs, with %o',
    async (options) => {
      const tied = rows.map((row) => ({ ...row, months: Math.floor(row.months) }));
      const terms = ({ age, marker, stage }) => [age, marker, Number(stage === 'II')];
      const weights = tied.map((_, i) => 1 + (i % 3));
      const direct = cox(tied.map(terms), column(tied, 'months'), column(tied, 'died'), {
        ...options,
        weights,
      });
      const model = await fit(tied, { ...COLUMNS, ...options, weights, model: 'cox', horizon: 12 });
      expect(
        largestGap(
          model.riskBatch(fresh),
          fresh.map((row) => direct.risk(terms(row), 12)),
        ),
      ).toBeLessThan(1e-8);
      const { hazardRatios } = model.summary;
      expect(largestGap(column(hazardRatios, 'hazardRatio'), direct.hazardRatios)).toBeLessThan(1e-7);
      expect(largestGap(column(hazardRatios, 'interval').flat(), direct.intervals.flat())).toBeLessThan(1e-7);
    },
  );

  test('names a separating column, and gives no risk before the first event', async () => {
    const six = [1, 1, 1, 0, 0, 0].map((x, i) => ({ x, months: i + 1, died: 1 }));
    const model = await fit(six, { ...COLUMNS, model: 'cox', horizon: [0.5, 3] });
    expect(model.summary.warnings).toMatchObject([
      { code: 'few-events' },
      { code: 'separation', column: 'x' },
    ]);
    expect(model.risk({ x: 1 }, 0.5)).toBeLessThan(1e-15);
    expect(model.risk({ x: 1 }, 3)).toBeGreaterThan(0.8);
  });
});

describe('reading follow-up', () => {
  const coded = (no, yes) => rows.map((row) => ({ ...row, died: row.died ? yes : no }));

  test('every coding of the event gives the same model', async () => {
    const expected = (await fit(rows, LOGISTIC)).riskBatch(fresh);
    for (const [no, yes, positive] of [
      [false, true],
      ['FALSE', 'true'],
      ['0', '1.0'],
      [1, 2, 2],
      [1, 0, '0'],
      ['alive', 'dead', 'Dead'],
    ]) {
      const model = await fit(coded(no, yes), { ...LOGISTIC, positive });
      expect(model.riskBatch(fresh)).toEqual(expected);
    }
    const x = rows.map(({ age, marker, stage }) => [age, marker, stage]);
    const matrix = await fit(
      { x, y: rows.map((row) => [row.months, row.died]) },
      { model: 'logistic', horizon: 12 },
    );
    expect(meanGap(matrix.riskBatch(fresh.map((row) => [row.age, row.marker, row.stage])), expected)).toBe(0);
  });

  test('a coding is never guessed', async () => {
    await expectRejection(fit(coded(1, 2), LOGISTIC), 'BAD_VALUE', /"died" on row \d+ is 2.*`positive`/);
    await expectRejection(fit(coded('no', 'yes'), LOGISTIC), 'BAD_VALUE', /`positive`/);
    await expectRejection(fit(coded('a', 'b'), { ...LOGISTIC, positive: 'c' }), 'BAD_DATA', /holds "a", "b"/);
    const three = coded('alive', 'dead').with(0, { ...rows[0], died: 'deceased' });
    const model = await fit(three, { ...LOGISTIC, positive: 'dead' });
    expect(model.summary.warnings[0].message).toMatch(/"alive", "deceased" count as censored/);
    await expectRejection(evaluate(model, rows), 'BAD_VALUE', /"dead" was the event/);
  });

  test('a time may be 0 or blank, but not negative or a date', async () => {
    const timed = (at, months) => fit(rows.with(at, { ...rows[at], months }), LOGISTIC);
    expect((await timed(7, 0)).summary.rows).toBe(300);
    expect((await timed(7, null)).summary.leftOut.missingTarget).toBe(1);
    await expectRejection(timed(7, -1), 'BAD_VALUE', /"months" on row 7 is -1.*negative/);
    await expectRejection(timed(0, '2020-01-31'), 'BAD_VALUE', /not a date/);
  });

  test('a horizon needs events before it and follow-up that reaches it', async () => {
    const longest = Math.max(...column(rows, 'months'));
    await expectRejection(fit(rows, { ...LOGISTIC, horizon: 1e4 }), 'BAD_DATA', `the longest is ${longest}`);
    await expectRejection(fit(rows, { ...LOGISTIC, horizon: 1e-9 }), 'BAD_DATA', /No row has its event by/);
    await expectRejection(fit(coded(0, 0), LOGISTIC), 'BAD_DATA', /all are censored/);
  });

  test.each([
    [{ horizon: undefined }, /`time` is for censored follow-up.*needs .*`horizon`/],
    [{ event: undefined }, /needs both/],
    [{ time: undefined, event: undefined }, /needs both/],
    [{ event: 'months' }, /named twice/],
    [{ horizon: [12, 0] }, /`horizon` must be/],
    [{ target: 'died' }, /`target` is for classification, not for censored follow-up/],
    [{ threshold: 0.3 }, /`threshold` is for classification/],
    [{ features: ['age', 'months'] }, /cannot be a feature/],
    [{ model: 'cox', censoring: 'conditional' }, /cox has no option "censoring"/],
    [
      { model: 'cox', time: undefined, event: undefined, horizon: undefined, target: 'died' },
      /cox is for censored follow-up.*needs `time`/,
    ],
  ])('%o is refused', (options, message) =>
    expectRejection(fit(rows, { ...LOGISTIC, ...options }), 'BAD_OPTION', message),
  );

  test('a risk is given only at a horizon of the model', async () => {
    const [one, two] = await Promise.all([12, [6, 12]].map((horizon) => fit(rows, { ...LOGISTIC, horizon })));
    expect(one.risk(fresh[0])).toBe(one.risk(fresh[0], 12));
    expectThrow(() => one.risk(fresh[0], 13), 'BAD_OPTION', /must be 12, not 13/);
    expectThrow(() => two.risk(fresh[0]), 'BAD_OPTION', /6 or 12/);
    expectThrow(() => two.riskBatch(fresh, 6), 'BAD_OPTION', /\{ horizon: 6 \}/);
  });
});

test('an event column that is blank for the living, and a horizon before any event, are refused by cox too', async () => {
  const options = { ...COLUMNS, model: 'cox', horizon: 12 };
  const blanks = rows.map((row) => ({ ...row, died: row.died ? 'dead' : null }));
  await expect(fit(blanks, { ...options, positive: 'dead' })).rejects.toThrow(
    'If a blank means censored, fill it in',
  );
  await expect(fit(rows, { ...options, horizon: 1e-9 })).rejects.toThrow(
    'No row has its event by the horizon',
  );
});

test('cox keeps the risk of early deaths when an input orders the deaths perfectly', async () => {
  const ordered = Array.from({ length: 300 }, (_, t) => ({ months: t, died: 1, x: -t }));
  const model = await fit(ordered, { ...COLUMNS, model: 'cox', horizon: 20 });
  expect(model.risk(ordered[2])).toBeGreaterThan(0.99);
  expect(model.risk(ordered[200])).toBeLessThan(0.01);
});
