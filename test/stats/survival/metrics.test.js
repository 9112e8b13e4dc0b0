import { expect, test } from 'vitest';
import { createRandom } from '../../../src/core/random.ts';
import { auc, brier } from '../../../src/metrics.ts';
import { prepareSurvival } from '../../../src/stats/survival/metrics.ts';
import {
  concordance,
  survivalMetrics,
  timeDependentAuc,
  timeDependentBrier,
  unoConcordance,
} from '../../../src/survival.ts';
import { expectThrow } from '../../support/refusal.js';
import { expectNear, repeated, simulated, small } from './support.js';

const risk = small.a.map((value) => 1 / (1 + Math.exp(-value)));

test('a worked example, whose censoring weights are 1, 0, 4/3, 4/3 and 4/3', () => {
  const data = [[1, 2, 3, 4, 5], [1, 0, 1, 0, 1], [0.9, 0.5, 0.3, 0.6, 0.1], 4];
  const result = survivalMetrics(...data, { prevalence: 0.35, groups: 2 });
  const expected = {
    concordance: 5 / 6,
    unoConcordance: (4 + 16 / 9) / (4 + 32 / 9),
    auc: (1 + 2 / 3) / (7 / 3),
    brier: (0.01 + (4 / 3) * (0.49 + 0.36 + 0.01)) / 5,
    observedRisk: 7 / 15,
    nullBrier: (7 / 15) * (8 / 15),
    meanRisk: 0.48,
    observedOverExpected: 7 / 15 / 0.48,
    sensitivity: 3 / 7,
    specificity: 0.5,
    weightedAccuracy: 0.35 * (3 / 7) + 0.65 * 0.5,
    nullWeightedAccuracy: 0.65,
  };
  expectNear(
    Object.keys(expected).map((name) => result[name]),
    Object.values(expected),
    1e-14,
  );
  const apart = [unoConcordance(...data).c, timeDependentAuc(...data), timeDependentBrier(...data)];
  expectNear(apart, [expected.unoConcordance, expected.auc, expected.brier], 1e-14);
  expect(result.concordanceStandardError).toBe(concordance(...data.slice(0, 3)).standardError);
  const groups = result.calibration.map(({ rows, events, predicted, observed }) => [
    rows,
    events,
    predicted,
    observed,
  ]);
  expectNear(
    groups,
    [
      [2, 1, 0.2, 0.5],
      [3, 1, 2 / 3, 1 / 3],
    ],
    1e-14,
  );
});

test("Uno's C and its standard error under ties are those of survival 3.5-3", () => {
  const { c, standardError } = unoConcordance(small.time, small.event, small.a, 8);
  expectNear([c, standardError], [0.798471012953918, 0.10462098842558], 1e-12);
});

test('under independent censoring the figures are those of the uncensored outcomes', () => {
  const { death, risk: truth } = simulated(10_000);
  const random = createRandom(9);
  const ends = death.map(() => 2 * random.uniform());
  const time = death.map((t, i) => Math.min(t, ends[i]));
  const result = survivalMetrics(
    time,
    death.map((t, i) => t <= ends[i]),
    truth,
    1,
  );
  const outcomes = death.map((t) => Number(t <= 1));
  const full = [auc(outcomes, truth), brier(outcomes, truth), concordance(death, outcomes, truth).c];
  expectNear([result.auc, result.brier, result.unoConcordance], full, 0.006);
  expect(result.calibration.map(({ rows }) => rows)).toEqual(Array(10).fill(1000));
  expectNear(
    result.calibration.map(({ observed }) => observed),
    result.calibration.map(({ predicted }) => predicted),
    0.05,
  );
  const covered = result.calibration.filter(
    ({ predicted, interval: [low, high] }) => low < predicted && predicted < high,
  );
  expect(covered.length).toBeGreaterThanOrEqual(8);
});

test('"nobody dies" scores its stated baseline, and equal risks share one group', () => {
  const result = survivalMetrics(
    small.time,
    small.event,
    risk.map(() => 0),
    4,
  );
  expect(result).toMatchObject({
    weightedAccuracy: result.nullWeightedAccuracy,
    auc: 0.5,
    calibration: [{ rows: 12 }],
  });
  expectNear(
    [result.brier, result.calibration[0].observed],
    [result.observedRisk, result.observedRisk],
    1e-14,
  );
});

test('a row followed for longer than any training row has a finite Brier score', () => {
  expectNear(timeDependentBrier([3, 12], [1, 0], [0.8, 0.1], 5), (0.04 + 0.01) / 2, 1e-15);
});

test('a resample equals repeated rows, and so do whole weights', () => {
  const counts = [2, 1, 3, 0, 1, 2, 1, 4, 1, 1, 2, 0];
  const data = [small.time, small.event, risk];
  const copies = prepareSurvival(...data.map((values) => repeated(values, counts)), 8)();
  const prepared = prepareSurvival(...data, 8);
  const before = prepared();
  // The risks separate these rows' outcomes, so the calibration slope and index do not exist.
  const expected = Object.values({ ...copies, calibrationSlope: null, integratedCalibrationIndex: null });
  expectNear(Object.values(prepared(new Float64Array(counts))), expected, 1e-13);
  expectNear(Object.values(prepareSurvival(...data, 8, { weights: counts })()), expected, 1e-13);
  expect(prepared()).toEqual(before);
});

test('figures that do not exist are NaN', () => {
  const short = prepareSurvival([1, 2], [1, 0], [0.7, 0.2], 5)();
  expect(short).toMatchObject({
    concordance: 1,
    brier: NaN,
    auc: NaN,
    observedRisk: NaN,
    weightedAccuracy: NaN,
  });
  expect(survivalMetrics([6, 7], [0, 0], [0.5, 0.5], 5)).toMatchObject({
    concordance: NaN,
    unoConcordance: NaN,
    auc: NaN,
    brier: 0.25,
  });
  const { calibration } = survivalMetrics([1, 2, 9], [0, 1, 0], [0.1, 0.2, 0.3], 5);
  expect(calibration.map(({ observed }) => observed)).toEqual([NaN, 1, 0]);
});

test('bad input is refused with its cause', () => {
  for (const metric of [unoConcordance, timeDependentAuc, timeDependentBrier, survivalMetrics]) {
    expectThrow(() => metric(small.time, small.event, risk, 13), 'BAD_OPTION', /the longest is 12/);
    expectThrow(() => metric(small.time, small.event, risk.slice(1), 5), 'BAD_DATA', /risk has length 11/);
    expectThrow(() => metric(small.time, small.event, risk, 5, { tau: 1 }), 'BAD_OPTION', /no option "tau"/);
  }
  expectThrow(
    () => timeDependentBrier(small.time, small.event, small.a, 5),
    'BAD_VALUE',
    /risk\[0\].*0 to 1/,
  );
});
