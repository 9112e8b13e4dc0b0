// Large categories and dates, in `auto` and `trees`. All the data is simulated.
import { beforeAll, describe, expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.ts';
import { createPool, crossValidate, evaluate, explain, fit } from '../../src/index.ts';
import { load } from '../../src/score.ts';
import { largestGap, range } from '../support/plain.js';
import { expectRejection } from '../support/refusal.js';

const QUICK = { target: 'y', effort: 'quick' };
const effects = createRandom(5);
const EFFECTS = range(1500).map(() => effects.normal());

/** A few merchants are common and most are rare. `risk` is the true log-odds. */
function sales(count, seed, strength = 1.5) {
  const random = createRandom(seed);
  return range(count).map(() => {
    const merchant = Math.floor(EFFECTS.length * random.uniform() ** 2);
    const amount = random.normal();
    const risk = amount / 2 + strength * EFFECTS[merchant];
    return { merchant: `shop-${merchant}-`, amount, risk, y: random.uniform() < 1 / (1 + Math.exp(-risk)) };
  });
}
const SALES = { ...QUICK, ignore: ['risk'] };

describe('a category of 1,500 levels', () => {
  const [rows, fresh] = [sales(12_000, 1), sales(6000, 2)];
  let model;
  beforeAll(async () => {
    model = await fit(rows, SALES);
  });

  test('is learned, and does not flatter the tuning', async () => {
    const { auc } = await evaluate(model, fresh);
    expect(auc).toBeGreaterThan(0.74);
    expect(model.summary.tuning.auc).toBeLessThan(auc + 0.025);
  });

  test('has no rare level named in the file', () => {
    const counts = new Map();
    for (const { merchant } of rows) counts.set(merchant, (counts.get(merchant) ?? 0) + 1);
    const named = new Set(new TextDecoder().decode(model.toBytes()).match(/shop-\d+-/g));
    expect(named).toEqual(new Set([...counts.keys()].filter((name) => counts.get(name) >= 5)));
    const rare = rows.find(({ merchant }) => !named.has(merchant));
    expect(model.probabilities(rare)).toEqual(model.probabilities({ ...rare, merchant: 'new' }));
    expect(model.check(rare)).toMatchObject([{ code: 'unseen-level', message: /too rare/ }]);
  });

  test('scores alike in /score, in the pool and row by row, and is explained', async () => {
    const some = [...fresh.slice(0, 50), { merchant: null, amount: 0 }];
    const expected = some.flatMap(model.probabilities);
    expect(expected.every(Number.isFinite)).toBe(true);
    expect([...load(model.toBytes()).probabilitiesBatch(some)]).toEqual(expected);
    expect([...(await createPool(model, { threads: 1 }).probabilitiesBatch(some))]).toEqual(expected);
    expect(JSON.stringify(await explain(model, rows[0]))).toContain(rows[0].merchant);
  });

  test('gives the same model from columns in another order', async () => {
    const other = await fit(
      rows.map(({ y, amount, merchant }) => ({ y, amount, merchant })),
      QUICK,
    );
    expect(largestGap(other.probabilitiesBatch(fresh), model.probabilitiesBatch(fresh))).toBeLessThan(1e-6);
  });

  test('is cross-validated', async () => {
    expect((await crossValidate(rows, { ...SALES, model: 'trees', folds: 2 })).mean.auc).toBeGreaterThan(
      0.68,
    );
  });

  test('serves many classes and a regression', async () => {
    const withTarget = (some, target) => some.map((row) => ({ ...row, y: target(row.risk) }));
    const band = (risk) => (risk < -1 ? 'low' : risk < 1 ? 'middle' : 'high');
    const classifier = await fit(withTarget(rows, band), SALES);
    expect((await evaluate(classifier, withTarget(fresh, band))).accuracy).toBeGreaterThan(0.75);
    const regressor = await fit(withTarget(rows, Number), { ...SALES, task: 'regression' });
    expect((await evaluate(regressor, withTarget(fresh, Number))).byTarget[0].r2).toBeGreaterThan(0.75);
  });

  test('serves follow-up', async () => {
    const random = createRandom(4);
    const followed = (some) =>
      some.map(({ merchant, amount, risk }) => {
        const time = -Math.log(random.uniform()) * Math.exp(-risk);
        return { merchant, amount, time: Math.min(time, 2), event: +(time < 2) };
      });
    const survival = await fit(followed(rows), { time: 'time', event: 'event', horizon: 1, effort: 'quick' });
    expect((await evaluate(survival, followed(fresh))).byHorizon[0].concordance).toBeGreaterThan(0.72);
  });

  test('is refused by the other learners, which name auto', () =>
    expectRejection(fit(rows, { target: 'y', model: 'ls-elr' }), 'LIMIT', /more than 1000.*auto/));
});

test('a large category of noise does no harm', async () => {
  const [rows, fresh] = [sales(8000, 1, 0), sales(6000, 2, 0)];
  const lossWithout = async (...ignore) =>
    (await evaluate(await fit(rows, { ...QUICK, ignore }), fresh)).logLoss;
  expect(await lossWithout('risk')).toBeLessThan(1.003 * (await lossWithout('risk', 'merchant')));
});

test("a level's effect never comes from the row's own group", async () => {
  const random = createRandom(3);
  const rows = range(600).flatMap((patient) => {
    const y = random.uniform() < 0.5;
    return range(6).map(() => ({ patient, clinic: `c${patient % 150}`, x: random.normal(), y }));
  });
  expect((await fit(rows, { ...QUICK, group: 'patient' })).summary.tuning.auc).toBeLessThan(0.6);
});

test('ids are left out, but not a category whose levels come in turn', async () => {
  const rows = range(150_000).map((i) => ({
    id: `r${i}`,
    pair: `p${i >> 1}`,
    shop: `s${i % 30_000}`,
    x: i % 7,
    y: i % 3 === 0,
  }));
  const model = await fit(rows, { ...QUICK, model: 'trees' });
  expect(model.inputs.map(({ name, levels }) => [name, levels?.length])).toEqual([
    ['shop', 30_000],
    ['x', undefined],
  ]);
  expect(model.summary.warnings.filter(({ code }) => code === 'id-column')).toHaveLength(2);
});

test('a table of more than 4,000 indicators trains', async () => {
  const random = createRandom(1);
  const rows = range(2500).map(() => {
    const levels = range(50).map(() => random.integer(90));
    return {
      ...Object.fromEntries(levels.map((level, j) => [`c${j}`, `v${level}`])),
      y: EFFECTS[levels[7]] > 0,
    };
  });
  const model = await fit(rows.slice(0, 2000), QUICK);
  expect((await evaluate(model, rows.slice(2000))).auc).toBeGreaterThan(0.97);
});

describe.each(['auto', 'trees'])('dates in %s', (model) => {
  const random = createRandom(1);
  const draw = (start, days, step) =>
    range(3000).map(() => {
      const at = new Date(Date.UTC(start, 0, 1) + step * random.integer((days * 86_400_000) / step));
      const [night, weekend, winter] = [at.getUTCHours() < 6, at.getUTCDay() % 6 === 0, at.getUTCMonth() < 2];
      return { at: at.toISOString(), y: 3 * night + 2 * weekend + 2 * winter + random.normal() / 4 };
    });

  test.each([
    ['a timestamp gives the hour, the weekday and the month', 60_000],
    ['a plain date gives the weekday and the month', 86_400_000],
  ])('%s, in a later year too', async (_, step) => {
    const fitted = await fit(draw(2021, 1095, step), { ...QUICK, model, task: 'regression' });
    expect(fitted.inputs).toHaveLength(1);
    expect((await evaluate(load(fitted.toBytes()), draw(2026, 365, step))).byTarget[0].rmse).toBeLessThan(
      0.4,
    );
  });
});
