import { beforeAll, describe, expect, test } from 'vitest';
import { LEARNERS } from '../../src/api/learners.js';
import { createRandom } from '../../src/core/random.js';
import { evaluate, explain, fit, importance } from '../../src/index.js';
import { shapley } from '../../src/validation/shapley.js';
import { logit, mean, patients, QUICK } from './support.js';

const rows = patients(600);
const total = ({ baseline, byInput }) =>
  byInput.reduce((sum, { contribution }) => sum + contribution, baseline);
const gameOf = (worth) => (values, count) => {
  const width = values.length / count;
  return new Float64Array(count).map((_, row) => worth(values.subarray(row * width, (row + 1) * width)));
};
const REGRESSION = { model: 'elm', task: 'regression', hidden: 12, gamma: 100, threads: 1 };
let model;

beforeAll(async () => {
  model = await fit(rows, QUICK);
});

describe('Shapley values', () => {
  test.each([5, 12, 13, 40])('of %i inputs are exact for sums and pairwise products', (count) => {
    const row = Float64Array.from({ length: count }, (_, j) => j + 1);
    const game = gameOf((x) => x.reduce((sum, value) => sum + value ** 2, 0) + 3 * x[0] * x[3]);
    const { values, exact } = shapley(game, row, new Float64Array(count), 3, 1);
    expect(exact).toBe(count <= 12);
    expect([...values]).toEqual(
      Array.from(row, (x, j) => expect.closeTo(x * x + ([0, 3].includes(j) ? 6 : 0), 8)),
    );
  });

  test.each([6, 20])(
    'of %i inputs share a product of three equally, within their standard errors',
    (count) => {
      const game = gameOf((x) => 9 * x[0] * x[1] * x[2]);
      const { values, errors } = shapley(
        game,
        new Float64Array(count).fill(1),
        new Float64Array(count),
        200,
        1,
      );
      for (const j of [0, 1, 2]) expect(Math.abs(values[j] - 3)).toBeLessThan(3 * errors[j] + 1e-12);
      expect(Math.max(...errors)).toBeLessThan(0.2);
      expect([values[0] + values[1] + values[2], values[4]]).toEqual([expect.closeTo(9, 10), 0]);
    },
  );
});

describe('explain', () => {
  test.each(Object.keys(LEARNERS).filter((name) => name !== 'cox'))(
    "adds up from the typical row's log-odds to this one's, for %s",
    async (name) => {
      const hidden = LEARNERS[name].options.hidden && 12;
      const own = await fit(rows.slice(0, 150), { target: 'died', model: name, hidden });
      const row = { a: 1, b: null, noise: -0.5, site: 'south' };
      const result = explain(own, row);
      const typical = own.inputs.map((input) => input.fill ?? input.commonest);
      for (const [logOdds, at] of [
        [result.baseline, typical],
        [total(result), row],
      ]) {
        const p = own.probabilities(at)[1];
        // A rule can be so sure that its probability has no digits left to take a logit from.
        if (p > 1 - 1e-6) expect(1 / (1 + Math.exp(-logOdds))).toBeCloseTo(p, 12);
        else expect(logOdds).toBeCloseTo(logit(p), 8);
      }
      expect(total(result)).toBeCloseTo(result.prediction, 12);
      expect(Object.fromEntries(result.byInput.map(({ name, value }) => [name, value]))).toEqual(row);
      expect(result.warnings.map(({ code }) => code)).toEqual(['missing', 'unseen-level']);
    },
  );

  test('gives all to the one input that is not typical, and the opposite for the other class', () => {
    const row = model.inputs.map((input) => (input.name === 'a' ? 2 : (input.fill ?? input.commonest)));
    const { byInput, baseline, prediction } = explain(model, row);
    expect(byInput.map(({ contribution }) => contribution)).toEqual([prediction - baseline, 0, 0, 0]);
    expect(explain(model, row, { output: 'no' }).byInput[0].contribution).toBe(baseline - prediction);
  });

  test('of three classes explains the predicted one, or the one named, against the rest', async () => {
    const three = await fit(
      rows.map(({ a, b }) => ({ a, b, died: (a > 0) + (b > 0) })),
      QUICK,
    );
    const row = { a: 0.4, b: 0.6 };
    expect(explain(three, row).output).toBe(2);
    for (const output of [0, 1, 2])
      expect(total(explain(three, row, { output }))).toBeCloseTo(logit(three.probabilities(row)[output]), 7);
    expect(() => explain(three, row, { output: 3 })).toThrow('not among the classes');
  });

  test("of a wide regression is seeded, and adds up in the named target's units", async () => {
    const random = createRandom(1);
    const x = Array.from({ length: 200 }, () => Array.from({ length: 15 }, random.normal));
    const regressor = await fit({ x, y: x.map((r) => [r[0], 100 * r[1] * r[2]]) }, REGRESSION);
    const run = (seed) => explain(regressor, x[0], { output: 'y1', orders: 5, seed });
    expect(run(1)).toMatchObject({ exact: false, units: 'target', prediction: regressor.predict(x[0])[1] });
    expect(total(run(1))).toBeCloseTo(run(1).prediction, 10);
    expect(run(1)).toEqual(run(1));
    expect(run(2).byInput).not.toEqual(run(1).byInput);
  });
});

describe('importance', () => {
  const fresh = patients(1500, 2);

  test.each(['logLoss', 'auc'])('by %s ranks the original columns as the truth does', async (metric) => {
    const { byInput, baseline } = await importance(model, fresh, { metric });
    expect(byInput.map(({ name }) => name)).toEqual(['a', 'b', 'site', 'noise']);
    expect(Math.abs(byInput[3].mean)).toBeLessThan(0.005);
    expect(byInput[0].sd).toBeGreaterThan(0);
    expect(baseline).toBe((await evaluate(model, fresh))[metric]);
  });

  test('of a linear regression takes 2·β²·var(x)/var(y) from R²', async () => {
    const data = { x: fresh.map(({ a, b }) => [a, b]), y: fresh.map(({ a, b }) => 2 * a + b) };
    const { byInput } = await importance(await fit(data, REGRESSION), data, { metric: 'r2' });
    const spread = (values) => mean(values.map((v) => v * v)) - mean(values) ** 2;
    for (const [j, beta] of [2, 1].entries())
      expect(
        byInput[j].mean / ((2 * beta ** 2 * spread(data.x.map((r) => r[j]))) / spread(data.y)),
      ).toBeCloseTo(1, 1);
  });

  test('is seeded, weighs rows, and refuses what it cannot measure', async () => {
    const weights = rows.map((_, row) => 1 + (row % 5));
    const result = await importance(model, rows, { weights });
    expect(result.baseline).toBe((await evaluate(model, rows, { weights })).logLoss);
    expect(await importance(model, rows, { weights, seed: 1 })).toEqual(result);
    expect(await importance(model, rows, { weights, seed: 2 })).not.toEqual(result);
    await expect(importance(model, rows, { metric: 'rmse' })).rejects.toThrow('`metric` must be');
    const survivors = rows.filter(({ died }) => died === 'no');
    await expect(importance(model, survivors, { metric: 'auc' })).rejects.toThrow('same in every row');
  });
});
