import fc from 'fast-check';
import { expect, test } from 'vitest';
import { concordance } from '../../src/survival.ts';
import { expectThrow } from '../support/refusal.js';

function everyPair(rows) {
  const counts = { concordant: 0, discordant: 0, tiedRisk: 0, tiedTime: 0, tiedBoth: 0 };
  for (const a of rows.filter(({ event }) => event)) {
    for (const b of rows.filter((other) => other !== a && other.time >= a.time)) {
      const weight = a.weight * b.weight;
      if (b.time === a.time && b.event) counts[a.risk === b.risk ? 'tiedBoth' : 'tiedTime'] += weight / 2;
      else if (a.risk === b.risk) counts.tiedRisk += weight;
      else counts[a.risk > b.risk ? 'concordant' : 'discordant'] += weight;
    }
  }
  return counts;
}

test('a higher risk means an earlier event', () => {
  expect(concordance([1, 2, 3], [1, 1, 1], [3, 2, 1])).toMatchObject({
    c: 1,
    comparable: 3,
    standardError: 0,
  });
  expect(concordance([1, 2, 3], [1, 1, 1], [1, 2, 3]).c).toBe(0);
});

test('without a comparable pair, C is NaN', () => {
  expect(concordance([1, 2, 2], [0, 1, 1], [3, 2, 1])).toMatchObject({
    c: NaN,
    standardError: NaN,
    comparable: 0,
    tiedTime: 1,
  });
});

test('the counts are those of looking at every pair', () => {
  const row = fc.record({
    time: fc.nat(6),
    event: fc.boolean(),
    risk: fc.constantFrom(-2.5, -1, -0, 0, 1e-300, 1, 7),
    weight: fc.nat(3),
  });
  const cohort = fc
    .array(row, { minLength: 1, maxLength: 40 })
    .filter((rows) => rows.some(({ weight }) => weight > 0));
  fc.assert(
    fc.property(cohort, (rows) => {
      const [time, event, risk, weights] = ['time', 'event', 'risk', 'weight'].map((name) =>
        rows.map((r) => r[name]),
      );
      expect(concordance(time, event, risk, { weights })).toMatchObject(everyPair(rows));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a missing risk is refused with its place', () => {
  expectThrow(() => concordance([1, 2], [1, 1], [1, NaN]), 'BAD_VALUE', /risk\[1\]/);
});
