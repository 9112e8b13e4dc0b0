import { describe, expect, test } from 'vitest';
import { fit } from '../../src/index.js';
import { describeShared, reference, sharedPath } from '../support/shared.js';
import { fitRows, gap, readRows, simulate, weightedAndRepeated } from './classic-support.js';

const BAYES = { model: 'naive-bayes', target: 'y' };

describeShared('against e1071', () => {
  test.each(['iris', 'diabetes', 'vote', 'credit-g'])('%s', async (name) => {
    const { data, classes, tolerance, probability_first_rows: first } = reference(`nb_e1071_${name}`);
    const file = await readRows(sharedPath(data));
    const model = await fitRows(file, undefined, {
      model: 'naive-bayes',
      target: Object.keys(file.rows[0]).at(-1),
    });
    const found = file.rows
      .slice(0, first.length)
      .flatMap((row) => classes.map((label) => model.probabilities(row)[model.classes.indexOf(label)]));
    expect(gap(found, first.flat())).toBeLessThan(tolerance.probability_abs);
  });
});

describe('naive Bayes', () => {
  const small = [
    [1, 'p', 0],
    [3, 'p', 0],
    [null, 'q', 0],
    [4, 'q', 1],
    [8, null, 1],
  ].map(([x, kind, y]) => ({ x, kind, y }));

  test('follows Bayes’ rule, skipping blanks and unseen levels', async () => {
    const model = await fit(small, BAYES);
    const normal = (x, mean, variance) => Math.exp(-((x - mean) ** 2) / (2 * variance)) / Math.sqrt(variance);
    const joint = [3 * normal(5, 2, 2) * (3 / 5), 2 * normal(5, 6, 8) * (1 / 3)];
    expect(model.probabilities({ x: 5, kind: 'p' })[1]).toBeCloseTo(joint[1] / (joint[0] + joint[1]), 12);
    expect(model.probabilities({ x: null, kind: 'new' })[1]).toBeCloseTo(2 / 5, 12);
    const [x, p] = model.summary.distributions;
    expect(gap([...x.mean, ...x.sd, ...p.share], [2, 6, 2 ** 0.5, 8 ** 0.5, 3 / 5, 1 / 3])).toBeLessThan(
      1e-12,
    );
  });

  test('smoothing is added to each count', async () => {
    const { summary } = await fit(small, { ...BAYES, smoothing: 0.5 });
    expect(summary.distributions[1].share).toEqual([2.5 / 4, 0.5 / 2]);
  });

  test('a constant column has no say', async () => {
    const x = [
      [1, 0],
      [1, 1],
      [1, 10],
      [1, 11],
    ];
    const model = await fit({ x, y: [0, 0, 1, 1] }, { model: 'naive-bayes' });
    expect(model.predictBatch(x)).toEqual([0, 0, 1, 1]);
    expect(model.scores([99, 1])).toEqual(model.scores([1, 1]));
  });

  test('a class of one row, or with no value at all, keeps a finite say', async () => {
    const model = await fit([...small, { x: 20, kind: 'p', y: 2 }, { x: null, kind: 'q', y: 3 }], BAYES);
    expect(model.predict({ x: 19, kind: 'p' })).toBe(2);
    expect(model.scores({ x: 1e300, kind: 'p' }).every(Number.isFinite)).toBe(true);
  });

  test.each([1e-200, 1e200])('units of %d change nothing', async (unit) => {
    const scaled = small.map((row) => ({ ...row, x: row.x && row.x * unit }));
    expect(
      gap((await fit(scaled, BAYES)).scoresBatch(scaled), (await fit(small, BAYES)).scoresBatch(small)),
    ).toBeLessThan(1e-12);
  });

  test('whole weights are repeated rows, past the sample too', async () => {
    const rows = simulate(10_500, { classes: 3, blanks: 0.1 });
    const [weighted, repeated] = await weightedAndRepeated(rows, BAYES);
    expect(
      gap(weighted.probabilitiesBatch(rows.slice(0, 50)), repeated.probabilitiesBatch(rows.slice(0, 50))),
    ).toBeLessThan(1e-10);
  });
});
