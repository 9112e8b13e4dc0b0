import { describe, expect, test } from 'vitest';
import { prepareCalibration } from '../../src/stats/calibration.js';
import { prepareClassification } from '../../src/stats/classification.js';
import { prepareRegression } from '../../src/stats/regression.js';
import type { Prepared } from '../../src/stats/weights.js';
import { forAll, near, samples } from './support.js';

type Prepare = (y: number[], p: number[], weights?: number[]) => Prepared<object>;

const families: Record<string, Prepare> = {
  'two classes': (y, p, weights) => prepareClassification(y, p, { weights }),
  'three classes': (y, p, weights) =>
    prepareClassification(
      y.map((k, i) => k + ((16 * p[i]) % 2)),
      p.flatMap((q) => [1 - q, q * q, q - q * q]),
      { classes: 3, weights },
    ),
  calibration: prepareCalibration,
  regression: prepareRegression,
};

describe.each(Object.entries(families))('%s', (_, prepare) => {
  const same = (result: object): object => near(result, 7);

  test('whole weights equal repeated rows', () => {
    forAll(samples, ({ y, p, w }) => {
      const repeat = (values: number[]): number[] => values.flatMap((value, i) => Array(w[i]).fill(value));
      expect({ ...prepare(y, p, w)(), rows: 0 }).toEqual(
        same({ ...prepare(repeat(y), repeat(p))(), rows: 0 }),
      );
    });
  });

  test('the order of the rows changes nothing', () => {
    forAll(samples, ({ y, p, w }) => {
      expect(prepare(y.toReversed(), p.toReversed(), w.toReversed())()).toEqual(same(prepare(y, p, w)()));
    });
  });

  test.each([2 ** -600, 2 ** 600])('scaling the weights by %d changes no ratio', (scale) => {
    const sums = { weight: 0, confusion: 0, byClass: 0 };
    forAll(samples, ({ y, p, w }) => {
      const scaled = w.map((weight) => weight * scale);
      expect({ ...prepare(y, p, scaled)(), ...sums }).toEqual(same({ ...prepare(y, p, w)(), ...sums }));
    });
  });

  test('multiplicities multiply the weights, and leave no trace', () => {
    forAll(samples, ({ y, p, w }) => {
      const base = y.map((_, i) => 1 + (i % 3));
      const product = base.map((weight, i) => weight * w[i]);
      const prepared = prepare(y, p, base);
      expect(prepared(Float64Array.from(w))).toEqual(prepare(y, p, product)());
      expect(prepared()).toEqual(prepare(y, p, base)());
    });
  });
});
