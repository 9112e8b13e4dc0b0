import fc from 'fast-check';
import { expect, test } from 'vitest';
import { auc, averagePrecision } from '../../src/metrics.js';
import { descendingOrder } from '../../src/stats/order.js';
import { forAll, near, samples, simulate } from './support.js';

test('the radix sort agrees with a comparison sort, for every sign and magnitude', () => {
  const lastBits = fc.tuple(fc.constantFrom(-1, 1), fc.nat()).map(([sign, n]) => sign * (1 + n * 2 ** -51));
  forAll(
    fc.array(fc.oneof(fc.double({ noNaN: true }), lastBits), { maxLength: 100, size: 'max' }),
    (values) => {
      const scores = Float64Array.from(values);
      expect(Float64Array.from(descendingOrder(scores), (i) => scores[i])).toEqual(
        scores.toSorted().reverse(),
      );
    },
  );
});

test('AUC is the weighted share of pairs in the right order, a tie counting one half', () => {
  forAll(samples, ({ y, p, w }) => {
    let right = 0;
    let all = 0;
    for (const i of y.keys()) {
      for (const j of y.keys()) {
        const weight = w[i] * y[i] * w[j] * (1 - y[j]);
        right += (weight * (Math.sign(p[i] - p[j]) + 1)) / 2;
        all += weight;
      }
    }
    expect([auc(y, p, { weights: w })]).toEqual(near([right / all]));
  });
});

test.each([auc, averagePrecision])('%o depends only on the order of the scores', (metric) => {
  forAll(samples, ({ y, p, w }) => {
    const stretched = p.map((q) => Math.sinh(900 * (q - 0.5)));
    expect(metric(y, stretched, { weights: w })).toBe(metric(y, p, { weights: w }));
  });
});

test('0 and -0 are a tie', () => {
  expect(auc([1, 0], [0, -0])).toBe(0.5);
});

test('AUC of many calibrated uniform risks is 5/6', () => {
  const { y, p } = simulate(200_000, 1);
  expect(auc(Uint8Array.from(y), Float32Array.from(p))).toBeCloseTo(5 / 6, 2);
});
