import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.js';
import { fit } from '../../src/index.js';
import { features } from '../../src/linalg.js';
import { describeShared, reference, referenceWeights, sharedPath } from '../support/shared.js';

const RAW = { scale: false, clip: false, calibration: 'none', precision: 'f64' };
const gap = (a, b) => Math.max(...Array.from(a, (value, i) => Math.abs(value - b[i])));

describeShared('against the reference solutions', () => {
  async function check(options, expected, weighting) {
    const { mean, sd, gamma, positive, tolerance } = reference('elr_small');
    const lines = readFileSync(sharedPath('data/diabetes.csv'), 'utf8').split('\n').slice(1, 241);
    const cells = lines.map((line) => line.trim().split(','));
    const x = cells.map((row) => mean.map((centre, j) => (row[j] - centre) / sd[j]));
    const y = cells.slice(0, 200).map((row) => row[8]);
    const weights = weighting === 'weighted' ? referenceWeights(200) : undefined;
    const model = await fit({ x: x.slice(0, 200), y }, { ...RAW, gamma, positive, weights, ...options });
    expect(gap(model.scoresBatch(x.slice(200)), expected.test_score)).toBeLessThan(tolerance.score_abs);
    const risks = x.slice(200).map((row) => model.probabilities(row)[1]);
    expect(gap(risks, expected.test_probability)).toBeLessThan(tolerance.score_abs);
    return model.summary;
  }

  describe.each(['unweighted', 'weighted'])('%s', (weighting) => {
    test.each(['sigmoid', 'gaussian'])('irls-elr on %s units', async (activation) => {
      const { weights, biases, [weighting]: results } = reference('elr_small')[activation];
      const layer = { activation, weights, biases };
      const { convergence } = await check({ model: 'irls-elr', layer }, results.irls_elr, weighting);
      expect(convergence.converged).toBe(true);
      expect(convergence.objective).toBeCloseTo(results.irls_elr.objective, 7);
    });

    test.each(['ls-klr', 'irls-klr'])('%s', async (model) => {
      const { kernel_gamma, [weighting]: results } = reference('elr_small').rbf;
      const width = Math.sqrt(0.5 / kernel_gamma);
      const summary = await check({ model, width }, results[model.replace('-', '_')], weighting);
      expect(summary.holdsRows).toBe(true);
    });
  });
});

function simulate(rows, classes) {
  const random = createRandom(rows);
  const x = Array.from({ length: rows }, () => [random.normal(), random.normal()]);
  const y = x.map(([a, b]) => Math.min(classes - 1, Math.floor(Math.abs(a * b + a + 0.7 * random.normal()))));
  return { x, y };
}

function randomLayer(units) {
  const random = createRandom(units);
  const weights = Array.from({ length: units }, () => [random.normal(), random.normal()]);
  return { weights, biases: weights.map(random.normal) };
}

describe('irls-elr', () => {
  // 25,000 rows are more than the Hessian's sample.
  test.each([
    [300, 2],
    [300, 3],
    [25_000, 2],
  ])('on %i rows of %i classes its scores are φ·β with β = γ·φᵀ(y − p)', async (rows, classes) => {
    const { x, y } = simulate(rows, classes);
    const layer = randomLayer(12);
    const model = await fit({ x, y }, { ...RAW, model: 'irls-elr', layer, gamma: 0.5 });
    const phi = features(x, layer).data;
    const p = model.probabilitiesBatch(x);
    const residuals = y.map((label, i) => (label === classes - 1 ? 1 : 0) - p[(i + 1) * classes - 1]);
    expect(residuals.reduce((a, b) => a + b)).toBeCloseTo(0, 6);
    const beta = layer.biases.map(
      (_, j) => 0.5 * residuals.reduce((sum, r, i) => sum + r * phi[i * 12 + j], 0),
    );
    for (let i = 1; i < 10; i++) {
      const implied = beta.reduce((sum, b, j) => sum + b * (phi[i * 12 + j] - phi[j]), 0);
      expect(model.scores(x[i]).at(-1) - model.scores(x[0]).at(-1)).toBeCloseTo(implied, 5);
    }
  });

  test('the fast path reaches the same optimum, in the same bytes on one thread or two', async () => {
    const data = simulate(6000, 2);
    const options = { model: 'irls-elr', hidden: 40, layer: 'sigmoid', gamma: 10, calibration: 'none' };
    const exact = await fit(data, { ...options, precision: 'f64' });
    const [one, two] = [
      await fit(data, { ...options, threads: 1 }),
      await fit(data, { ...options, threads: 2 }),
    ];
    expect(one.summary.convergence.converged).toBe(true);
    expect(gap(one.probabilitiesBatch(data.x), exact.probabilitiesBatch(data.x))).toBeLessThan(2e-3);
    expect(two.toBytes()).toEqual(one.toBytes());
  });

  test.each(['irls-elr', 'irls-klr'])('%s converges on separable classes under a huge γ', async (model) => {
    const { x } = simulate(120, 2);
    const y = x.map(([a]) => a > 0);
    const fitted = await fit(
      { x, y },
      { ...RAW, model, gamma: 1e6, ...(model === 'irls-elr' && { layer: randomLayer(30) }) },
    );
    expect(fitted.summary.convergence.converged).toBe(true);
    expect(fitted.predictBatch(x)).toEqual(y);
  });
});

describe('kernel models', () => {
  test.each(['ls-klr', 'irls-klr'])(
    '%s with a quadratic kernel is the linear one on its monomials',
    async (model) => {
      const { x, y } = simulate(80, 2);
      const r = Math.SQRT2;
      const monomials = x
        .map((row) => row.map((v) => v / 2))
        .map(([a, b]) => [r * a, r * b, a * a, b * b, r * a * b]);
      const quadratic = await fit(
        { x, y },
        { ...RAW, model, gamma: 3, kernel: 'polynomial', degree: 2, width: 2 },
      );
      const linear = await fit({ x: monomials, y }, { ...RAW, model, gamma: 3, kernel: 'linear' });
      expect(gap(quadratic.scoresBatch(x), linear.scoresBatch(monomials))).toBeLessThan(1e-8);
    },
  );

  test('too many rows are refused, with the way on', async () => {
    await expect(fit(simulate(5001, 2), { model: 'ls-klr' })).rejects.toMatchObject({
      code: 'LIMIT',
      message: expect.stringMatching(/5000 rows.*ls-elr/),
    });
  });

  test("another kernel's option is refused", async () => {
    await expect(fit(simulate(30, 2), { model: 'ls-klr', degree: 2 })).rejects.toThrow(
      'The rbf kernel has no degree',
    );
  });
});
