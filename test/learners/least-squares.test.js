// LS-ELR and ELM on a given hidden layer, against answers computed elsewhere.
import { describe, expect, test } from 'vitest';
import { fit } from '../../src/index.ts';
import { readLabelled, wdbc } from '../support/data.js';
import {
  dot,
  largestGap,
  meanGap,
  normals,
  plainFeatures,
  plainRidge,
  product,
  range,
  sigmoid,
  transpose,
} from '../support/plain.js';
import { describeShared, reference, referenceWeights, sharedPath } from '../support/shared.js';

const AS_GIVEN = { scale: false, clip: false, calibration: 'none', precision: 'f64' };

describeShared('elr_small.json', () => {
  const CASES = [
    ['ls_elr_eq12', { solver: 'primal' }],
    ['ls_elr_eq12', { solver: 'dual' }],
    ['ls_elr_eq14', { solver: 'eq14' }],
    ['elm_eq13_signed', { model: 'elm', solver: 'dual' }],
    ['elm_eq15_signed', { model: 'elm', solver: 'primal' }],
    ['elm_eq13', { model: 'elm', solver: 'dual', task: 'regression' }],
    ['elm_eq15', { model: 'elm', solver: 'primal', task: 'regression' }],
  ];
  for (const activation of ['sigmoid', 'gaussian']) {
    for (const weighting of ['unweighted', 'weighted']) {
      test.each(CASES)(`${activation}, ${weighting}: %s by %j`, async (name, options) => {
        const { mean, sd, gamma, positive, tolerance, ...layers } = reference('elr_small');
        const { weights, biases, [weighting]: answers } = layers[activation];
        const raw = readLabelled(sharedPath('data/diabetes.csv'));
        const x = raw.x.map((row) => row.map((value, k) => (value - mean[k]) / sd[k]));
        const model = await fit(
          { x: x.slice(0, 200), y: raw.y.slice(0, 200).map((label) => +(label === positive)) },
          {
            ...AS_GIVEN,
            ...options,
            gamma,
            layer: { activation, weights, biases },
            weights: weighting === 'weighted' ? referenceWeights(200) : undefined,
          },
        );
        const held = x.slice(200, 240);
        const { test_score, test_probability } = answers[name];
        expect(model.summary.solver).toBe(options.solver);
        expect(largestGap(held.map(model.scores ?? model.predict), test_score)).toBeLessThan(
          tolerance.score_abs,
        );
        // The reference has probabilities for LS-ELR alone. ELM's raw ones take a score of ±1 for log-odds of ±2.
        const EXPECTED = {
          ls_elr: test_probability,
          elm_signed: test_score.map((score) => sigmoid(2 * score)),
          elm: test_score,
        };
        const given = held.map((row) => (options.task ? model.predict(row) : model.probabilities(row)[1]));
        expect(largestGap(given, EXPECTED[name.replace(/_eq\d+/, '')])).toBeLessThan(tolerance.score_abs);
      });
    }
  }
});

describe('on wdbc, against ridge regression in plain JavaScript', () => {
  const { x: raw, y } = wdbc();
  const moments = transpose(raw).map((column) => {
    const mean = column.reduce((sum, value) => sum + value) / column.length;
    return [mean, Math.sqrt(dot(column, column) / column.length - mean ** 2)];
  });
  const x = raw.map((row) => row.map((value, k) => (value - moments[k][0]) / moments[k][1]));
  const gamma = 3;
  const weights = referenceWeights(x.length);
  const LAYERS = {
    sigmoid: { weights: normals(25, 30).map((row) => row.map((w) => w / 4)), biases: normals(1, 25, 2)[0] },
    gaussian: {
      activation: 'gaussian',
      weights: x.slice(30, 55),
      biases: range(25).map((j) => 0.01 + j / 1000),
    },
  };
  const OUTCOMES = {
    two: { labels: y, signs: y.map((label) => [label === 'malignant' ? 1 : -1]) },
    three: (() => {
      const labels = y.map((label, i) => (label === 'benign' ? 0 : x[i][1] < 0.5 ? 1 : 2));
      return { labels, signs: labels.map((label) => range(3).map((k) => (k === label ? 1 : -1))) };
    })(),
  };

  /** LS-ELR regresses ±2 with a ridge of 4/γ and a free bias; ELM regresses ±1 with 1/γ and no bias. */
  function plainScores(model, layer, signs) {
    const isElm = model === 'elm';
    const phi = plainFeatures(x, layer).map((row) => (isElm ? row : [...row, 1]));
    const penalties = phi[0].map((_, j) => (j === 25 ? 0 : (isElm ? 1 : 4) / gamma));
    const targets = signs.map((row) => row.map((sign) => sign * (isElm ? 1 : 2)));
    return product(phi, plainRidge(phi, targets, penalties, weights));
  }

  for (const model of ['ls-elr', 'elm']) {
    test.each([
      ['sigmoid', 'two'],
      ['sigmoid', 'three'],
      ['gaussian', 'two'],
      ['gaussian', 'three'],
    ])(`${model} with %s units and %s classes`, async (kind, classes) => {
      const { labels, signs } = OUTCOMES[classes];
      const expected = plainScores(model, LAYERS[kind], signs);
      for (const solver of ['primal', 'dual']) {
        const options = { ...AS_GIVEN, model, solver, gamma, weights, layer: LAYERS[kind] };
        const exact = await fit({ x, y: labels }, options);
        expect(largestGap(exact.scoresBatch(x), expected), solver).toBeLessThan(1e-8);
        const fast = await fit({ x, y: labels }, { ...options, precision: 'fast' });
        expect(meanGap(fast.scoresBatch(x), expected), solver).toBeLessThan(2e-3);
      }
    });
  }

  test("scale: 'standard' is the same as standardising first", async () => {
    const options = { ...AS_GIVEN, scale: 'standard', gamma, weights, layer: LAYERS.sigmoid };
    const model = await fit({ x: raw, y }, options);
    const expected = plainScores('ls-elr', LAYERS.sigmoid, OUTCOMES.two.signs);
    expect(largestGap(model.scoresBatch(raw), expected)).toBeLessThan(1e-8);
  });

  test('a regression on two targets', async () => {
    const targets = raw.map((row) => [row[0], 1000 * row[4] - 90]);
    const options = { ...AS_GIVEN, model: 'elm', task: 'regression', gamma, weights, layer: LAYERS.sigmoid };
    const model = await fit({ x, y: targets }, options);
    expect(largestGap(x.map(model.predict), plainScores('elm', LAYERS.sigmoid, targets))).toBeLessThan(1e-8);
  });
});
