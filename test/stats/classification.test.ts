import { expect, test } from 'vitest';
import { classificationMetrics, logLoss } from '../../src/metrics.js';
import fixture from '../fixtures/metrics.json' with { type: 'json' };
import { referenceWeights } from '../support/shared.js';
import { forAll, near, samples } from './support.js';

const y = [0, 0, 0, 0, 0, 0, 1, 1];
const p = [0.1, 0.1, 0.2, 0.25, 0.4, 0.6, 0.3, 0.7];

test('a row at the threshold is positive', () => {
  expect(classificationMetrics(y, p, { threshold: 0.3 }).confusion).toEqual([
    [4, 2],
    [0, 2],
  ]);
});

test('weighted accuracy takes its λ and its cut from the prevalence, not the threshold', () => {
  expect(classificationMetrics(y, p, { threshold: 0.9 })).toMatchObject(
    near({ weightedAccuracy: 0.25 * 1 + 0.75 * (3 / 6), majorityAccuracy: 0.75 }),
  );
  expect(classificationMetrics(y, p, { prevalence: 0.4 }).weightedAccuracy).toBeCloseTo(
    0.4 / 2 + 0.6 * (4 / 6),
    12,
  );
});

test('naming class 0 positive mirrors the table and changes no figure', () => {
  forAll(samples, ({ y, p, w }) => {
    const { confusion, byClass, ...figures } = classificationMetrics(y, p, { weights: w });
    const mirrored = near({
      ...figures,
      confusion: confusion.map((row) => row.toReversed()).reverse(),
      byClass: byClass.toReversed(),
    });
    const flipped = y.map((k) => 1 - k);
    for (const given of [p, p.flatMap((q) => [q, 1 - q])]) {
      expect(classificationMetrics(flipped, given, { weights: w, positive: 0 })).toEqual(mirrored);
    }
  });
});

test('with one class, what needs the other is NaN', () => {
  expect(classificationMetrics([0, 0], [0.2, 0.4])).toMatchObject({
    accuracy: 1,
    specificity: 1,
    balancedAccuracy: 1,
    precision: 0,
    f1: 0,
    mcc: 0,
    sensitivity: NaN,
    kappa: NaN,
    auc: NaN,
    averagePrecision: NaN,
    weightedAccuracy: NaN,
  });
});

test.each([3, 4])('macro averages match scikit-learn 1.9.1, with 3 of %i classes in use', (classes) => {
  const { y, p } = fixture.multiclass;
  const padded = p.flatMap((row) => [...row, 0].slice(0, classes));
  expect(classificationMetrics(y, padded, { classes, weights: referenceWeights(y.length) })).toMatchObject(
    near({
      precision: 0.45742747839708203,
      sensitivity: 0.45230318798086855,
      balancedAccuracy: 0.45230318798086855,
      f1: 0.44709364203869884,
      averagePrecision: 0.4724961161740191,
      weightedAccuracy: NaN,
    }),
  );
});

test('a class that is predicted but never occurs lowers the macro precision', () => {
  expect(classificationMetrics([0, 1, 1], [1, 0, 0, 0, 1, 0, 0, 0, 1], { classes: 3 })).toMatchObject(
    near({ precision: 2 / 3, sensitivity: 3 / 4, specificity: 8 / 9 }),
  );
});

test('a certain mistake has a finite log loss', () => {
  expect(logLoss([1, 0], [0, 1])).toBeCloseTo(52 * Math.LN2, 12);
});
