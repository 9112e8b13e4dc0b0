import { expect, test } from 'vitest';
import { regressionMetrics } from '../../src/metrics.js';
import { near } from './support.js';

test.each([0, 1e12])('matches scikit-learn 1.9.1, with %d added to every value', (offset) => {
  const shift = (values: number[]): number[] => values.map((value) => value + offset);
  expect(
    regressionMetrics(shift([3, -0.5, 2, 7, 4.25]), shift([2.5, 0, 2, 8, 1]), {
      weights: [1, 2, 0.5, 3, 1.5],
    }),
  ).toEqual(near({ rmse: 1.5649980031936144, mae: 1.171875, r2: 0.721139680333565 }));
});

test('R² is NaN when the outcomes that have weight are equal', () => {
  expect(regressionMetrics([5, 0.1, 0.1, 0.1], [0, 0, 0, 0], { weights: [0, 1, 1, 1] })).toEqual(
    near({ rmse: 0.1, mae: 0.1, r2: NaN }),
  );
});
