import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRandom } from '../../../src/core/random.ts';
import { coxRisk } from '../../../src/stats/survival/cox.ts';
import { cox, nelsonAalen } from '../../../src/survival.ts';
import { range } from '../../support/plain.js';
import { expectThrow } from '../../support/refusal.js';
import { expectNear, repeated, small, total } from './support.js';

const { time, event, a, b } = small;
const x = a.map((value, i) => [value, b[i]]);
const named = ({ warnings }) => warnings.map(({ code, column }) => `${code} ${column}`);

function draw(rows, cols, seed, ticks = 1e9) {
  const random = createRandom(seed);
  const data = range(rows).map(() => range(cols).map(() => random.normal()));
  const times = data.map((row) => Math.round((-ticks * Math.log(random.uniform())) / Math.exp(row[0])));
  return [data, times, data.map(() => random.uniform() < 0.7)];
}

/** The partial likelihood with Efron's rule, straight from its definition. */
function plainLikelihood([data, times, events], beta) {
  const risks = data.map((row) => Math.exp(total(row.map((value, j) => value * beta[j]))));
  let sum = 0;
  for (const t of new Set(times)) {
    const dying = risks.filter((_, i) => events[i] && times[i] === t);
    const atRisk = total(risks.filter((_, i) => times[i] >= t));
    for (const [l, risk] of dying.entries())
      sum += Math.log(risk / (atRisk - (l / dying.length) * total(dying)));
  }
  return sum;
}

test('intervals and the ridge are those of survival 3.5-3', () => {
  const intervals = [
    [1.45714586484641, 9.94786729858022],
    [0.329125626410149, 5.08720996607641],
  ];
  const plain = cox(x, time, event, { level: 0.9 });
  expectNear(plain.intervals, intervals, 0, 1e-8);
  expectNear(
    plain.hazardRatios,
    intervals.map(([low, high]) => Math.sqrt(low * high)),
    0,
    1e-8,
  );
  // ridge(a, b, theta = 2, scale = FALSE) on the standardised columns.
  const shrunk = cox(x, time, event, { ridge: 2 });
  expectNear(shrunk.coefficients, [0.875957811186158, 0.0309066396612255], 1e-8);
  expectNear(shrunk.standardErrors, [0.42083404871252, 0.685342800337189], 1e-8);
});

test('a wide fit, which reuses its information, ends at the maximum of the plain likelihood', () => {
  const data = draw(400, 53, 1, 10);
  const { coefficients, logLikelihood, converged } = cox(...data);
  expect(converged).toBe(true);
  expectNear(logLikelihood, plainLikelihood(data, coefficients), 1e-9);
  const nudged = (j, by) => plainLikelihood(data, coefficients.with(j, coefficients[j] + by));
  expectNear(
    [0, 17, 52].map((j) => (nudged(j, 1e-5) - nudged(j, -1e-5)) / 2e-5),
    [0, 0, 0],
    1e-6,
  );
});

test('columns of other units and origins, and rows in another order, give the same model', () => {
  fc.assert(
    fc.property(fc.nat(), fc.integer({ min: -9, max: 9 }), fc.constantFrom(3, 1e9), (seed, power, ticks) => {
      const [data, times, events] = draw(60, 3, seed, ticks);
      const moved = data.map(([u, v, w]) => [u * 10 ** power, v + 1e6, w]);
      const [one, other] = [
        cox(data, times, events),
        cox(moved.toReversed(), times.toReversed(), events.toReversed()),
      ];
      for (const name of ['coefficients', 'standardErrors']) {
        expectNear(other[name].with(0, other[name][0] * 10 ** power), one[name], 1e-7);
      }
      expectNear(other.risk(moved[0], ticks / 2), one.risk(data[0], ticks / 2), 1e-7);
    }),
    { seed: 1, numRuns: 25 },
  );
});

test("under Breslow's rule whole weights equal repeated rows, with a ridge or without", () => {
  const weights = [2, 1, 3, 0, 1, 2, 1, 4, 1, 1, 2, 0];
  for (const ridge of [0, 3]) {
    const weighted = cox(x, time, event, { ties: 'breslow', ridge, weights });
    const copies = cox(...[x, time, event].map((values) => repeated(values, weights)), {
      ties: 'breslow',
      ridge,
    });
    const figures = (fit) =>
      [fit.coefficients, fit.standardErrors, fit.logLikelihood, ...Object.values(fit.baseline)].flat();
    expectNear(figures(weighted), figures(copies), 1e-9);
  }
});

test('a separating column is named, and a ridge gives it an estimate', () => {
  const data = [
    [[1], [1], [1], [0], [0], [0]],
    [1, 2, 3, 4, 5, 6],
    [1, 1, 1, 1, 1, 1],
  ];
  const fit = cox(...data, { names: ['x'] });
  expect([named(fit), fit.notes, fit.converged]).toEqual([['separation x'], ['separating'], false]);
  expect(fit.warnings[0].message).toMatch(/"x" separates/);
  expectNear([fit.risk([1], 3), fit.risk([0], 3)], [1 - Math.exp(-(1 / 3 + 1 / 2 + 1)), 0], 1e-6);
  expect(cox(...data, { ridge: 1 })).toMatchObject({ converged: true, warnings: [] });
});

test.each([3, 50])('a rare flag without events is named alone among %i columns', (cols) => {
  const [data, times, events] = draw(3000, cols, 2);
  const flags = events.map((happened, i) => Number(!happened && i < 20));
  const fit = cox(
    data.map((row, i) => [...row, flags[i]]),
    times,
    events,
  );
  expect(fit.notes).toEqual([...Array(cols), 'separating']);
  // In the limit the flagged rows leave every risk set.
  const rest = cox(data, times, events, { weights: flags.map((flag) => 1 - flag) });
  expectNear(fit.coefficients.slice(0, cols), rest.coefficients, 1e-7);
  expectNear(fit.standardErrors.slice(0, cols), rest.standardErrors, 1e-7);
});

test.each([100, 3000])(
  'a flag on the first three deaths of %i is named, however long the first step',
  (rows) => {
    const times = range(rows);
    const fit = cox(
      times.map((t) => [Number(t < 3), Math.sin(t)]),
      times,
      times.map(() => 1),
    );
    expect(fit.notes).toEqual(['separating', undefined]);
  },
);

test('a column that orders every event overflows nothing', () => {
  const times = range(300);
  const fit = cox(
    times.map((t) => [-t]),
    times,
    times.map(() => 1),
  );
  expect(named(fit)).toEqual(['separation x0']);
  expect(JSON.parse(JSON.stringify(fit.baseline))).toEqual(fit.baseline);
  const risks = [0, 20, 140, 160, 280, 299].map((t) => fit.risk([-t], 150.5));
  expectNear(risks, [1, 1, 1, 0, 0, 0], 1e-6);
  expectNear(
    [fit.risk([-5], 10), fit.risk([-15], 10), fit.risk([-285], 290), fit.risk([-295], 290)],
    [1, 0, 1, 0],
    1e-6,
  );
});

test('constant and collinear columns are named, and change nothing else', () => {
  const wider = x.map(([u, v]) => [0.1, u, v, 3 - 2 * u + v]);
  const fit = cox(wider, time, event, { names: ['site', 'a', 'b', 'both'] });
  expect(named(fit)).toEqual(['constant-column site', 'collinear both']);
  expect(fit.warnings[1].message).toMatch(/follows from "a", "b"/);
  const plain = cox(x, time, event);
  expectNear(fit.coefficients, [0, ...plain.coefficients, 0], 1e-9);
  expectNear(fit.standardErrors, [null, ...plain.standardErrors, null], 1e-9);
  expect(named(cox(wider, time, event, { ridge: 1 }))).toEqual(['constant-column x0']);
});

test("with no column that varies among the rows at risk, the baseline is Nelson-Aalen's", () => {
  const [times, events] = [
    [0.5, ...time],
    [0, ...event],
  ];
  const fit = cox(
    times.map((t) => [7, Number(t < 1)]),
    times,
    events,
    { ties: 'breslow' },
  );
  expect([fit.notes, fit.converged]).toEqual([['constant', 'constant'], true]);
  expectNear(fit.baseline.cumulativeHazard, fit.baseline.time.map(nelsonAalen(times, events).at), 1e-14);
});

test('more columns than rows give warnings, not an error', () => {
  const fit = cox(...draw(8, 20, 3));
  expect(new Set(fit.notes)).toEqual(new Set(['separating', 'collinear']));
});

test('the coefficients and the baseline are all that needs saving', () => {
  const fit = cox(x, time, event);
  const saved = JSON.parse(JSON.stringify(fit));
  const horizons = [0.5, 1, 4, 8.5, 12];
  const risks = horizons.map((horizon) => coxRisk(saved, x[3], horizon));
  expect(risks).toEqual(horizons.map((horizon) => fit.risk(x[3], horizon)));
  expect(risks[0]).toBe(0);
  expect(risks).toEqual(risks.toSorted((p, q) => p - q));
});

test('bad input is refused with its cause', () => {
  expectThrow(
    () =>
      cox(
        x,
        time,
        time.map(() => 0),
      ),
    'BAD_DATA',
    /needs an event/,
  );
  expectThrow(() => cox(x.slice(1), time, event), 'BAD_DATA', /x has 11 rows, but time has 12/);
  expectThrow(() => cox(x.with(2, [1, NaN]), time, event), 'BAD_VALUE', /x\[2\]\[1\]/);
  expectThrow(() => cox(x.with(2, [1, 1e200]), time, event), 'BAD_VALUE', /Column 1/);
  expectThrow(() => cox(x, time, event, { names: ['a'] }), 'BAD_OPTION', /1 names for the 2/);
  expectThrow(() => cox(x, time, event, { ties: 'exact' }), 'BAD_OPTION', /"efron" or "breslow"/);
  expectThrow(() => cox(x, time, event, { ridge: -1 }), 'BAD_OPTION', /ridge/);
  expectThrow(() => cox(x, time, event).risk([1], 5), 'BAD_DATA', /1 values.*2 columns/);
  expectThrow(() => cox(x, time, event).risk([1, 0], 13), 'BAD_OPTION', /the longest is 12/);
});
