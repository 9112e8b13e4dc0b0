import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { learnersWhere } from '../../src/api/learners.js';
import { coreOf } from '../../src/api/model.js';
import {
  accumulate,
  createPool,
  evaluate,
  explain,
  fit,
  load,
  merge,
  solve,
  specify,
} from '../../src/index.js';
import { limitsOf } from '../../src/tasks/regression/limits.js';
import { LEARNERS, mean, REGRESSION, simulate } from './support.js';

const nearFifty = ({ a }, { normal }) => 50 + 3 * a + normal();
const cost = ({ a }, { normal }) => 1000 * Math.exp(a + 0.5 * normal());
const WILD = [-1e9, -60, 60, 1e9].flatMap((a) => [-1e9, 0, 1e9].map((b) => ({ a, b })));
const SUMS = { ...REGRESSION, hidden: 20, keepRows: false };
const fromSums = async (rows) => solve(await accumulate(await specify(rows, SUMS), rows));
const FITS = {
  ...Object.fromEntries(
    Object.entries(LEARNERS).map(([name, options]) => [
      name,
      (rows) => fit(rows, { ...REGRESSION, ...options }),
    ]),
  ),
  sums: fromSums,
};
const wildWarnings = ({ summary }) => summary.warnings.filter(({ code }) => code === 'wild-target');

test('these tests cover every learner of regressions', () => {
  expect(Object.keys(LEARNERS)).toEqual(learnersWhere(({ tasks }) => tasks.includes('regression')));
});

test('limits hold the range, reach at most half of it further, and keep its sign', () => {
  const end = fc.integer({ min: -1e9, max: 1e9 }).map((value) => value / 1000);
  const holds = (...ends) => {
    const [low, high] = ends.sort((a, b) => a - b);
    const [least, greatest] = limitsOf([low, high]);
    const room = (high - low) / 2 + 1e-9;
    expect(least <= low && least >= low - room && greatest >= high && greatest <= high + room).toBe(true);
    expect((low < 0 || least >= 0) && (high > 0 || greatest <= 0)).toBe(true);
  };
  fc.assert(fc.property(end, end, holds), { seed: 1 });
});

describe.each(Object.entries(FITS))('%s', (_, train) => {
  test('predicts near the range of its targets, whatever the input', async () => {
    const rows = simulate(300, nearFifty);
    const [low, high] = [Math.min, Math.max].map((end) => end(...rows.map(({ y }) => y)));
    const model = load((await train(rows)).toBytes());
    for (const value of model.predictBatch(WILD))
      expect(Math.abs(value - (low + high) / 2)).toBeLessThan(1.25 * (high - low));
    expect(wildWarnings(model)).toEqual([]);
  });

  test('predicts no negative cost', async () => {
    const model = await train(simulate(300, cost));
    expect(Math.min(...model.predictBatch([...simulate(1000, cost, 2), ...WILD]))).toBeGreaterThanOrEqual(0);
  });

  test('names the row of a wild target, and not its value', async () => {
    const rows = simulate(400, nearFifty);
    rows[123].y = 99_999;
    const [warning, ...others] = wildWarnings(await train(rows));
    expect(warning).toMatchObject({ column: 'y', message: expect.stringMatching(/far above .* row 123\./) });
    expect(warning.message).not.toContain('999');
    expect(others).toEqual([]);
  });
});

test('several wild targets do not hide each other', async () => {
  const rows = simulate(400, nearFifty);
  for (const [row, y] of Object.entries({ 5: -999, 70: -999, 300: 1e6 })) rows[row].y = y;
  const messages = wildWarnings(await FITS.trees(rows)).map(({ message }) => message);
  expect(messages).toEqual([
    expect.stringMatching(/above .* row 300\./),
    expect.stringMatching(/below .* row 5, row 70\./),
  ]);
});

test('every way of scoring applies the limits, and only beyond them', async () => {
  const rows = simulate(300, nearFifty);
  const model = await FITS['ls-elr'](rows);
  const row = { a: 1e4, b: 0 };
  const { meta, scorer } = coreOf(model);
  const raw = new Float64Array(2);
  scorer.score(Float64Array.of(1e4, 0, 1, 1), 2, raw);
  const [[, greatest]] = meta.outcome.limits;
  expect(raw[0]).toBeGreaterThan(greatest);
  expect([model.predict(row), model.predict([1, 1])]).toEqual([greatest, raw[1]]);
  expect([...(await createPool(model, { threads: 1 }).predictBatch([row]))]).toEqual([greatest]);
  expect(explain(model, row).prediction).toBe(greatest);
  const { byTarget } = await evaluate(
    model,
    [0, 2].map((y) => ({ ...row, y })),
  );
  expect(byTarget[0].mae).toBeCloseTo(greatest - 1, 9);
});

test("the limits of sums follow later rows, in any order, and show no row's value", async () => {
  const january = simulate(200, nearFifty);
  const later = january.map(({ a, b, y }) => ({ a: a + 20, b, y: y + 60 }));
  const spec = await specify(january, SUMS);
  const shards = [
    await accumulate(spec, january, { shard: 'a' }),
    await accumulate(spec, later, { shard: 'b' }),
  ];
  const sums = merge(shards);
  expect(merge(shards.toReversed()).toBytes()).toEqual(sums.toBytes());
  const model = await solve(sums.toBytes());
  expect(mean([...model.predictBatch(later)])).toBeCloseTo(mean(later.map(({ y }) => y)), 0);
  const greatest = String(Math.max(...later.map(({ y }) => y))).slice(0, 8);
  for (const file of [sums, model]) expect(new TextDecoder().decode(file.toBytes())).not.toContain(greatest);

  const warnings = [];
  await accumulate(spec, january.with(7, { a: 0, b: 0, y: 400 }), { onWarning: (one) => warnings.push(one) });
  expect(warnings).toContainEqual(expect.objectContaining({ code: 'wild-target' }));
});

test('a skewed target gets the logarithmic link, and its prediction is still the mean', async () => {
  const mostlyZero = (row, random) => (random.uniform() < 0.3 ? cost(row, random) : 0);
  const model = await fit(simulate(4000, mostlyZero), { ...REGRESSION, effort: 'quick' });
  expect(model.summary.loss).toBe('poisson');
  const rows = simulate(2000, ({ a }) => 300 * Math.exp(a + 0.125), 2);
  expect(Math.abs(mean([...model.predictBatch(rows)]) / mean(rows.map(({ y }) => y)) - 1)).toBeLessThan(0.12);
});
