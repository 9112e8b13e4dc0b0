// Identities and simulations for late entry, competing causes, rounded times and calibration at a horizon.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRandom } from '../../../src/core/random.ts';
import { auc, brier, calibrationMetrics } from '../../../src/metrics.ts';
import { testProportionalHazards } from '../../../src/stats/survival/proportional-hazards.ts';
import { splineKnots } from '../../../src/stats/survival/splines.ts';
import {
  aalenJohansen,
  censoringWeights,
  concordance,
  cox,
  kaplanMeier,
  survivalMetrics,
} from '../../../src/survival.ts';
import { expectThrow } from '../../support/refusal.js';
import { expectNear, small, total } from './support.js';

const coxScore = ({ coefficients, baseline }, x) =>
  total(x.map((value, j) => (value - baseline.means[j]) * coefficients[j]));

const HORIZON = 5;
const row = fc.record({
  time: fc.integer({ min: 1, max: 9 }),
  cause: fc.integer({ min: 0, max: 2 }),
  weight: fc.constantFrom(0, 0.3, 1, 1.7),
  risk: fc.constantFrom(0.1, 0.25, 0.4, 0.6, 0.85),
  share: fc.constantFrom(0.25, 0.5, 0.75),
});
// These rows are at risk from the start, so that the horizon is covered and Cox's model has a maximum.
const ALWAYS = [
  [2, 1, 0.1],
  [3, 1, 0.85],
  [10, 0, 0.4],
].map(([time, cause, risk]) => ({ time, cause, risk, weight: 1, share: 0 }));
const cohorts = fc.array(row, { maxLength: 30, size: 'max' }).map((rows) => [...ALWAYS, ...rows]);
const always = (check) => fc.assert(fc.property(cohorts, check), { seed: 19, numRuns: 60 });

function columns(rows) {
  const [time, cause, risk, weights, entry] = ['time', 'cause', 'risk', 'weight', 'entry'].map((name) =>
    rows.map((one) => one[name]),
  );
  const options = { weights, entry: entry[0] === undefined ? undefined : entry };
  return { time, cause, risk, event: cause.map((code) => code === 1), options };
}

/** Every figure that must not depend on how follow-up is written down. */
function figuresOf(rows) {
  const { time, cause, risk, event, options } = columns(rows);
  const {
    calibration,
    concordanceStandardError,
    meanRisk,
    observedOverExpected,
    threshold,
    sensitivity,
    specificity,
    weightedAccuracy,
    ...metrics
  } = survivalMetrics(time, cause, risk, HORIZON, { ...options, competing: true });
  const fit = cox(
    risk.map((value) => [value]),
    time,
    event,
    options,
  );
  return [
    ...Object.values(metrics).map((value) => (Number.isNaN(value) ? -1 : value)),
    kaplanMeier(time, event, options).at(HORIZON),
    aalenJohansen(time, cause, options).causes[0].at(HORIZON),
    fit.coefficients[0],
    fit.standardErrors[0],
    fit.risk([0.5], HORIZON),
  ];
}
const entering = (rows) => rows.map((one) => ({ ...one, entry: one.share * one.time }));

test('entry at 0 changes nothing', () => {
  always((rows) => expectNear(figuresOf(rows.map((one) => ({ ...one, entry: 0 }))), figuresOf(rows), 1e-6));
});

test("splitting each row's follow-up in two changes nothing", () => {
  always((rows) => {
    const firstParts = entering(rows)
      .filter(({ entry }) => entry > 0)
      .map((one) => ({ ...one, entry: 0, time: one.entry, cause: 0 }));
    expectNear(figuresOf([...entering(rows), ...firstParts]), figuresOf(rows), 1e-6);
  });
});

test('rounding errors in times and entries change nothing', () => {
  always((rows) => {
    const blur = (value, i) => value * (1 + ((i % 3) - 1) * 1e-14);
    const blurred = entering(rows).map((one, i) => ({
      ...one,
      time: blur(one.time, i),
      entry: blur(one.entry, i + 1),
    }));
    expectNear(figuresOf(blurred), figuresOf(entering(rows)), 1e-6);
  });
});

test('one cause gives one minus Kaplan-Meier, and several add up to it', () => {
  always((rows) => {
    const { time, cause, options } = columns(entering(rows));
    const any = cause.map(Math.sign);
    const expected = kaplanMeier(time, any, options).survival.map((share) => 1 - share);
    expectNear(aalenJohansen(time, any, options).causes[0].incidence, expected, 1e-12);
    const { causes } = aalenJohansen(time, cause, options);
    expectNear(
      expected.map((_, k) => total(causes.map(({ incidence }) => incidence[k]))),
      expected,
      1e-12,
    );
  });
});

test('the weighted mean label, the observed risk and a single risk group all give the Aalen-Johansen estimate', () => {
  always((rows) => {
    const { time, cause, risk, options } = columns(entering(rows));
    for (const horizon of [HORIZON, 4.2]) {
      const expected = aalenJohansen(time, cause, options).causes[0].at(horizon);
      const { weights, labels } = censoringWeights(time, cause, horizon, {
        ...options,
        competing: true,
        truncate: Infinity,
      });
      const metrics = survivalMetrics(time, cause, risk, horizon, { ...options, competing: true, groups: 1 });
      const mean = total(weights.map((weight, i) => weight * labels[i])) / total(weights);
      expectNear(
        [mean, metrics.observedRisk, metrics.calibration[0].observed],
        Array(3).fill(expected),
        1e-12,
      );
    }
  });
});

test('times that differ only by rounding are tied, with each other and with the horizon', () => {
  const [time, event] = [
    [66.18 - 66, 0.18, 1, 2],
    [1, 0, 1, 0],
  ];
  expect(kaplanMeier(time, event).at(0.5)).toBe(0.75);
  expect(kaplanMeier([66.18 - 66, 1], [1, 0]).at(0.18)).toBe(0.5);
  expect([...censoringWeights([66.18 - 66, 1], [1, 0], 0.18).labels]).toEqual([1, 0]);
  expect([...censoringWeights([0.1, 0.18], [1, 0], 66.18 - 66).weights]).toEqual([1, 1]);
  expect(kaplanMeier([1e-12, 2e-12, 1e300], [1, 1, 0]).time).toHaveLength(3);
});

/** Simulated people with two causes. `stated` turns each one's true risk by time 1 into the one that is scored. */
function simulate(stated, late) {
  const random = createRandom(4);
  const all = Array.from({ length: 30_000 }, () => {
    const hazard = 0.5 * Math.exp(3 * (random.uniform() - 0.5));
    const end = -Math.log(random.uniform()) / (hazard + 0.4);
    const cause = random.uniform() < hazard / (hazard + 0.4) ? 1 : 2;
    const truth = (hazard / (hazard + 0.4)) * (1 - Math.exp(-hazard - 0.4));
    const entry = late ? Math.max(0, 2 * random.uniform() - 0.8) : undefined;
    const leaving = (entry ?? 0) + 2 * random.uniform();
    const outcome = Number(cause === 1 && end <= 1);
    return {
      time: Math.min(end, leaving),
      cause: end < leaving ? cause : 0,
      entry,
      truth,
      risk: stated(truth),
      outcome,
    };
  });
  const { time, cause, risk, options } = columns(all.filter((one) => one.time > (one.entry ?? 0) + 1e-6));
  return { all, found: survivalMetrics(time, cause, risk, 1, { entry: options.entry, competing: true }) };
}
const distorted = (shift, slope) => (p) => 1 / (1 + Math.exp(-(Math.log(p / (1 - p)) - shift) / slope));

test.each([false, true])(
  'with late entry %s, the figures are those of the whole population, uncensored',
  (late) => {
    const { all, found } = simulate(distorted(0, 0.5), late);
    const [outcomes, risks] = [all.map((one) => one.outcome), all.map((one) => one.risk)];
    expectNear(
      [found.auc, found.brier, found.meanRisk],
      [auc(outcomes, risks), brier(outcomes, risks), total(risks) / all.length],
      0.008,
    );
    expectNear(found.calibrationSlope, 0.5, 0.03);
    expectNear(
      found.integratedCalibrationIndex,
      total(all.map((one) => Math.abs(one.risk - one.truth))) / all.length,
      0.008,
    );
  },
);

test('the intercept finds a known shift, and true risks have an index near 0', () => {
  const { found } = simulate(distorted(-0.7, 1), false);
  expectNear([found.calibrationIntercept, found.calibrationSlope], [-0.7, 1], 0.05);
  expect(simulate((p) => p, false).found.integratedCalibrationIndex).toBeLessThan(0.01);
});

test('merging close risks moves the slope and intercept by less than 1e-4', () => {
  const random = createRandom(2);
  const risk = Array.from({ length: 5000 }, () => random.uniform());
  const outcomes = risk.map((p) => Number(random.uniform() < p ** 2));
  const found = survivalMetrics(
    outcomes.map((y) => 2 - y),
    outcomes,
    risk,
    1,
  );
  const { slope, intercept } = calibrationMetrics(outcomes, risk);
  expectNear([found.calibrationSlope, found.calibrationIntercept], [slope, intercept], 1e-4);
});

test("without censoring, Uno's C with competing events is the share of pairs counted one by one", () => {
  always((rows) => {
    const ended = rows.map((one) => ({ ...one, cause: one.cause || 2 }));
    let [agreeing, pairs] = [0, 0];
    for (const a of ended.filter((one) => one.cause === 1 && one.time <= HORIZON)) {
      for (const b of ended.filter((one) => one.cause === 2 || one.time > a.time)) {
        pairs += a.weight * b.weight;
        agreeing += (a.weight * b.weight * (1 + Math.sign(a.risk - b.risk))) / 2;
      }
    }
    const { time, cause, risk, options } = columns(ended);
    expectNear(
      survivalMetrics(time, cause, risk, HORIZON, { ...options, competing: true }).unoConcordance,
      agreeing / pairs,
      1e-12,
    );
  });
});

test('sensitivity and specificity name their threshold', () => {
  const data = [small.time, small.event, small.b.map((flag) => 0.2 + flag / 2), 5];
  expect(survivalMetrics(...data, { prevalence: 0.3 }).threshold).toBe(0.3);
  expectNear(survivalMetrics(...data).threshold, 1 - kaplanMeier(small.time, small.event).at(5), 1e-14);
});

test('with late entry, Cox names a separating column and estimates the other', () => {
  const x = small.a.map((value, i) => [value, 1 - small.event[i]]);
  const entry = small.time.map((time, i) => (i % 3 === 2 ? time / 2 : 0));
  const fit = cox(x, small.time, small.event, { entry });
  const rest = cox(
    small.a.map((value) => [value]),
    small.time,
    small.event,
    { entry, weights: small.event },
  );
  expect(fit.notes).toEqual([undefined, 'separating']);
  expectNear(fit.coefficients[0], rest.coefficients[0], 1e-5);
});

test('with late entry, Cox stays exact when the hazards of the rows at risk differ by many orders of magnitude', () => {
  // A copy of the rows enters after all the others have left, with a column that is larger by 200. Only differences
  // among the rows at risk count, so the fit is that of the rows with weight 2. The last row spans both periods, with
  // a hazard too small to matter.
  const x = [...small.a, ...small.a.map((value) => value + 200), -300].map((value) => [value]);
  const time = [...small.time, ...small.time.map((value) => value + 20), 40];
  const entry = [...small.time.map(() => 0), ...small.time.map(() => 20), 0];
  const fit = cox(x, time, [...small.event, ...small.event, 0], { entry });
  const twice = cox(x.slice(0, 12), small.time, small.event, { weights: small.time.map(() => 2) });
  expectNear(
    [fit.coefficients[0], fit.standardErrors[0], fit.risk([1], 8)],
    [twice.coefficients[0], twice.standardErrors[0], twice.risk([1], 8)],
    1e-7,
  );
  expectNear(fit.risk([1], 30), twice.risk([1], 12), 1e-7);
});

test("with late entry, Cox's likelihood and baseline are those of sums taken afresh at each event", () => {
  const random = createRandom(3);
  for (let trial = 0; trial < 200; trial++) {
    const rows = Array.from({ length: 5 + (trial % 20) }, () => {
      const [x, entry] = [[12 * random.uniform(), Number(random.uniform() < 0.15)], 3 * random.uniform()];
      return { x, entry, time: entry + 0.001 - Math.log(random.uniform()) / Math.exp(x[0] - 4) };
    });
    const [x, time, entry] = ['x', 'time', 'entry'].map((name) => rows.map((one) => one[name]));
    const fit = cox(
      x,
      time,
      time.map(() => 1),
      { entry },
    );
    const shares = rows.map((own) => {
      const atRisk = rows.filter((one) => one.entry < own.time && one.time >= own.time);
      return 1 / total(atRisk.map((one) => Math.exp(coxScore(fit, one.x) - coxScore(fit, own.x))));
    });
    expectNear(fit.logLikelihood, total(shares.map(Math.log)), 1e-7);
    if (!fit.converged) continue;
    const hazard = total(rows.map((one, i) => shares[i] * Math.exp(-coxScore(fit, one.x))));
    expectNear(fit.baseline.cumulativeHazard.at(-1), hazard, 0, 1e-7);
  }
});

test('the hazards test has no figure for a constant column, or when all events are at one time', async () => {
  const x = small.a.map((value) => [value, 1]);
  const { terms, global } = await testProportionalHazards(
    cox(x, small.time, small.event),
    x,
    small.time,
    small.event,
  );
  expect(terms).toEqual([global, { chiSquared: NaN, degreesOfFreedom: 0, p: NaN }]);
  expect(global.p).toBeGreaterThan(0);
  const once = small.time.map((time) => time === 4);
  expect((await testProportionalHazards(cox(x, small.time, once), x, small.time, once)).global.p).toBeNaN();
});

test('a column with too few distinct values has no knots', () => {
  expect(splineKnots([0, 1, 1, 0, NaN])).toEqual([]);
  expect(splineKnots([...Array(50).fill(0), 1, 2, 3])).toEqual([]);
  expect(splineKnots([1, 1, 2, 2, 3, 3], 5)).toEqual([1, 2, 3]);
});

test('bad entries and causes are refused with their place', () => {
  const [time, event] = [
    [1, 2, 3],
    [1, 0, 1],
  ];
  for (const start of [2, 2 - 1e-14, 5]) {
    expectThrow(
      () => kaplanMeier(time, event, { entry: [0, start, 0] }),
      'BAD_VALUE',
      /entry\[1\] must be before/,
    );
  }
  expectThrow(() => kaplanMeier(time, event, { entry: [0] }), 'BAD_DATA', /entry has length 1/);
  expectThrow(() => aalenJohansen(time, [1, 1.5, 0]), 'BAD_VALUE', /event\[1\].*number of a cause/);
  expectThrow(() => concordance(time, [1, 2, 0], time), 'BAD_VALUE', /event\[1\]/);
  const entry = [0.5, 0.5, 0.5];
  expectThrow(
    () => censoringWeights(time, event, 0.2, { entry }),
    'BAD_OPTION',
    /No row is under observation/,
  );
  expectThrow(
    () => censoringWeights(time, event, 2, { entry, x: [[1], [2], [3]] }),
    'BAD_OPTION',
    /entry.*cannot be used/,
  );
});
