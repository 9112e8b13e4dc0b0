import { expect, test } from 'vitest';
import { calibrationMetrics } from '../../src/metrics.js';
import fixture from '../fixtures/metrics.json' with { type: 'json' };
import { referenceWeights } from '../support/shared.js';
import { forAll, near, samples, simulate } from './support.js';

const logit = (p: number): number => Math.log(p / (1 - p));
const sigmoid = (z: number): number => 1 / (1 + Math.exp(-z));

// glm(y ~ qlogis(p)) and glm(y ~ offset(qlogis(p))), family quasibinomial.
test.each([
  ['typical', false, 0.894718083374, -0.224355706341, 0.912702189934],
  ['typical', true, 0.922025543909, -0.138048393533, 0.946933032745],
  ['heavy_ties', false, 1.295982198374, -0.129677344179, 0.951351351351],
  ['heavy_ties', true, 1.24912758298, -0.086073547762, 0.967522530182],
  ['rare_positives', false, 1.077745561896, 0.162762789015, 1.133024112169],
  ['rare_positives', true, 1.109376306522, 0.175838131155, 1.145551441901],
] as const)(
  'matches glm of R 4.2.2: %s, weighted %s',
  (name, weighted, slope, intercept, observedOverExpected) => {
    const { y, p } = fixture.binary[name];
    expect(calibrationMetrics(y, p, { weights: weighted ? referenceWeights(y.length) : undefined })).toEqual(
      near({ slope, intercept, observedOverExpected }, 10),
    );
  },
);

test.each([2, -1, 1e-6])('logits stretched by %d divide the slope by as much', (factor) => {
  const { y, p } = simulate(2000, 1);
  const stretched = p.map((q) => sigmoid(factor * logit(q) - 3));
  expect(calibrationMetrics(y, stretched).slope * factor).toBeCloseTo(calibrationMetrics(y, p).slope, 6);
});

test('logits shifted far down raise the intercept by as much', () => {
  const { y, p } = simulate(2000, 2);
  const shifted = p.map((q) => sigmoid(logit(q) - 20));
  expect(calibrationMetrics(y, shifted).intercept - 20).toBeCloseTo(calibrationMetrics(y, p).intercept, 8);
});

test('the slope exists exactly when the classes overlap', () => {
  forAll(samples, ({ y, p }) => {
    const someAbove = (k: number): boolean =>
      p.some((a, i) => y[i] === k && p.some((b, j) => y[j] !== k && a > b));
    expect(Number.isFinite(calibrationMetrics(y, p).slope)).toBe(someAbove(0) && someAbove(1));
  });
});

test('nearly separated classes get their steep slope', () => {
  const p = [-1, -1, 1, 1].map(sigmoid);
  expect(calibrationMetrics([0, 1, 0, 1], p, { weights: [1e9, 1, 1, 1e9] }).slope).toBeCloseTo(
    Math.log(1e9),
    8,
  );
});

test('constant risks have an intercept but no slope', () => {
  expect(calibrationMetrics([0, 0, 0, 1], [0.1, 0.1, 0.1, 0.1])).toEqual(
    near({ slope: NaN, intercept: Math.log(3), observedOverExpected: 2.5 }),
  );
});

test('one class has neither', () => {
  expect(calibrationMetrics([0, 0], [0.1, 0.3])).toEqual({
    slope: NaN,
    intercept: NaN,
    observedOverExpected: 0,
  });
});
