import { expect, test } from 'vitest';
import { classificationMetrics } from '../../src/metrics.js';
import { checkThresholdRule, chooseThreshold } from '../../src/stats/threshold.js';
import { forAll, refusal, samples } from './support.js';

test('a number, the prevalence and costs', () => {
  const y = [0, 1, 0];
  const p = [0.2, 0.9, 0.4];
  expect(chooseThreshold(0.3, y, p)).toBe(0.3);
  expect(chooseThreshold('prevalence', y, p, [1, 2, 5])).toBe(0.25);
  expect(chooseThreshold({ falsePositiveCost: 1, falseNegativeCost: 9 }, y, p)).toBe(0.1);
});

test.each([0.01, 0.5, 0.9, 1])('gives the highest threshold with a sensitivity of %d', (sensitivity) => {
  const withPositives = samples.filter(({ y, w }) => y.some((k, i) => k * w[i] > 0));
  forAll(withPositives, ({ y, p, w }) => {
    const enough = p.filter(
      (threshold) => classificationMetrics(y, p, { threshold, weights: w }).sensitivity >= sensitivity,
    );
    expect(chooseThreshold({ sensitivity }, y, p, w)).toBe(Math.max(...enough));
  });
});

test('rounding does not ask for one row more', () => {
  const p = Array.from({ length: 100 }, (_, i) => i / 100);
  expect(chooseThreshold({ sensitivity: 0.07 }, Array(100).fill(1), p)).toBe(0.93);
});

test('a sensitivity needs a positive row', () => {
  expect(() => chooseThreshold({ sensitivity: 0.9 }, [0, 1], [0.1, 0.2], [1, 0])).toThrow(
    refusal('BAD_DATA', 'no row is positive'),
  );
});

test.each([
  [1.5, 'from 0 to 1, not 1.5'],
  ['youden', 'not "youden"'],
  [null, 'not null'],
  [{ sensitivity: 90 }, 'threshold.sensitivity'],
  [{ falsePositiveCost: 1 }, 'not { falsePositiveCost }'],
  [{ falsePositiveCost: 1, falseNegativeCost: 0 }, 'threshold.falseNegativeCost'],
  [{ sensitivity: 0.9, specificity: 0.9 }, 'not { sensitivity, specificity }'],
])('refuses %j', (rule, words) => {
  expect(() => checkThresholdRule(rule)).toThrow(refusal('BAD_OPTION', words));
});
