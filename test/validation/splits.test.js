import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planFolds } from '../../src/validation/splits.js';

const outcome = { kind: 'classifier', target: 'y', classes: ['a', 'b', 'c'], positive: 2 };
const cohortOf = (targets, more) => ({
  rows: targets.length,
  outcome,
  targets: Float64Array.from(targets),
  ...more,
});
const splitsOf = (cohort, options, warn = () => {}) => [...planFolds(cohort, options, 1, warn).splits()];
const range = (count, value = (i) => i) => Array.from({ length: count }, (_, i) => value(i));
const spread = (counts) => Math.max(...counts) - Math.min(...counts);

test('folds partition the rows, with sizes and class counts within one of each other', () => {
  const size = fc.integer({ min: 7, max: 40 });
  const property = fc.property(fc.tuple(size, size, size), fc.integer({ min: 2, max: 7 }), (sizes, folds) => {
    const targets = sizes.flatMap((count, k) => range(count, () => k));
    const splits = splitsOf(cohortOf(targets), { folds });
    const sorted = (rows) => rows.sort((a, b) => a - b);
    expect(sorted(splits.flatMap(({ test }) => [...test]))).toEqual(range(targets.length));
    for (const { train, test } of splits) expect(sorted([...train, ...test])).toEqual(range(targets.length));
    expect(spread(splits.map(({ test }) => test.length))).toBeLessThanOrEqual(1);
    for (const k of [0, 1, 2])
      expect(
        spread(splits.map(({ test }) => test.filter((row) => targets[row] === k).length)),
      ).toBeLessThanOrEqual(1);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('groups stay whole, a rare class reaches every fold, and repeats differ', () => {
  const groups = range(30, (group) => range(group + 1, () => group)).flat();
  const targets = groups.map((group) => (group % 6 === 0 ? 2 : group % 2));
  const splits = splitsOf(cohortOf(targets, { groups }), { folds: 5, repeats: 2 });
  expect(splits).toHaveLength(10);
  for (const { train, test } of splits) {
    const tested = new Set(Array.from(test, (row) => groups[row]));
    expect(train.some((row) => tested.has(groups[row]))).toBe(false);
    expect(test.some((row) => targets[row] === 2)).toBe(true);
  }
  const dealt = (repeat) => splits.filter((s) => s.repeat === repeat).map(({ test }) => test.join());
  expect(dealt(1).sort()).not.toEqual(dealt(2).sort());
});

test('a class rarer than the folds gives fewer folds and a warning, unless they are not stratified', () => {
  const cohort = cohortOf(range(40, (i) => (i < 3 ? 2 : i % 2)));
  const warnings = [];
  expect(splitsOf(cohort, {}, ({ message }) => warnings.push(message))).toHaveLength(3);
  expect(warnings).toEqual(['The class "c" is in only 3 rows, so cross-validation uses 3 folds, not 10.']);
  expect(splitsOf(cohort, { stratify: false })).toHaveLength(10);
});

test('forward folds train on all earlier rows and never cut through equal times', () => {
  const times = fc.array(fc.integer({ min: 0, max: 12 }), { minLength: 10, maxLength: 60 });
  const property = fc.property(times, (order) => {
    const distinct = new Set(order).size;
    fc.pre(distinct > 1);
    const splits = splitsOf(
      cohortOf(
        order.map(() => 0),
        { order: Float64Array.from(order) },
      ),
      { folds: 4 },
    );
    expect(splits).toHaveLength(Math.min(4, distinct - 1));
    splits.forEach(({ train, test }, at) => {
      const start = Math.min(...Array.from(test, (row) => order[row]));
      expect([...train]).toEqual(range(order.length).filter((row) => order[row] < start));
      expect(train.length + test.length).toBe(splits[at + 1]?.train.length ?? order.length);
    });
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test("forward folds leave a tested group's earlier rows out of training", () => {
  const more = { order: Float64Array.from(range(6)), groups: [0, 1, 0, 2, 1, 3] };
  const splits = splitsOf(cohortOf([0, 1, 2, 0, 1, 2], more), { folds: 2 });
  expect(splits.map(({ train, test }) => [[...train], [...test]])).toEqual([
    [[1], [2, 3]],
    [
      [0, 2, 3],
      [4, 5],
    ],
  ]);
});
