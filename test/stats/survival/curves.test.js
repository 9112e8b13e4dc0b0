import { expect, test } from 'vitest';
import { criticalValue } from '../../../src/stats/level.ts';
import { kaplanMeier, nelsonAalen } from '../../../src/survival.ts';
import { expectThrow } from '../../support/refusal.js';
import { expectNear, repeated, small } from './support.js';

test('the band is that of survfit(conf.type = "log-log", conf.int = 0.9) in survival 3.5-3', () => {
  const { lower, upper } = kaplanMeier(small.time, small.event, { level: 0.9 });
  expectNear(
    lower.subarray(0, 4),
    [0.637006901603764, 0.557477688568739, 0.45736426757811, 0.287397278675837],
    1e-12,
  );
  expectNear(upper.subarray(5, 8), [0.670963389324838, 0.572788302551121, 0.43661984920997], 1e-12);
});

test('critical values are those of the normal tables', () => {
  expectNear(
    [0.5, undefined, 0.99, 0.999999].map(criticalValue),
    [0.67448975, 1.959963985, 2.575829304, 4.891638476],
    1e-8,
  );
});

test('a first event among four has hazard 1/4, with a band of exp(±z) times that', () => {
  const { cumulativeHazard, lower, upper } = nelsonAalen([0, 1, 2, 2, 3], [0, 1, 0, 0, 0]);
  const factor = Math.exp(1.959963984540054);
  expectNear(
    [cumulativeHazard[1], lower[1], upper[1], lower[0], upper[0]],
    [0.25, 0.25 / factor, 0.25 * factor, 0, 0],
    1e-12,
  );
});

test('steps count the events at their own time, even at 0', () => {
  const curve = kaplanMeier([0, 2, 3, 4], [true, true, false, true]);
  expectNear([-1, 0, 1.9, 2, 3.5, 4, Infinity].map(curve.at), [1, 0.75, 0.75, 0.5, 0.5, 0, 0], 1e-15);
  expectNear([curve.standardError[3], curve.lower[3], curve.upper[3]], [null, null, null], 0);
  expect(curve.median).toBe(3);
  expect(kaplanMeier([1, 2, 3, 4], [1, 1, 0, 0]).median).toBe(2);
  expect(kaplanMeier([1, 2], [0, 0]).median).toBeNaN();
});

test('whole weights equal repeated rows, and 0 a row left out', () => {
  const weights = [2, 1, 3, 0, 1, 2, 1, 4, 1, 1, 2, 0];
  for (const estimate of [kaplanMeier, nelsonAalen]) {
    const { at: _, ...copies } = estimate(repeated(small.time, weights), repeated(small.event, weights));
    expect(estimate(small.time, small.event, { weights })).toMatchObject(copies);
  }
});

test('bad follow-up is refused with its place', () => {
  expectThrow(() => kaplanMeier([1, -1], [1, 1]), 'BAD_VALUE', /time\[1\].*-1/);
  expectThrow(() => kaplanMeier([1, NaN], [1, 1]), 'BAD_VALUE', /time\[1\]/);
  expectThrow(() => kaplanMeier([1, 2], [1, 2]), 'BAD_VALUE', /event\[1\].*not 2/);
  expectThrow(() => kaplanMeier([1, 2], ['1', '0']), 'BAD_VALUE', /event\[0\]/);
  expectThrow(() => kaplanMeier([1, 2], [1]), 'BAD_DATA', /event has length 1/);
  expectThrow(() => kaplanMeier([1, 2]), 'BAD_DATA', /event must be an array/);
  expectThrow(() => nelsonAalen([], []), 'BAD_DATA', /empty/);
  expectThrow(() => nelsonAalen([1], [1], { level: 95 }), 'BAD_OPTION', /level.*0\.95/);
  expectThrow(() => nelsonAalen([1], [1], { weight: [1] }), 'BAD_OPTION', /"weights"/);
  expectThrow(() => nelsonAalen([1], [1]).at(), 'BAD_OPTION', /time/);
});
