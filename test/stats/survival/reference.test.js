// Against R's survival package: on the example always, and on eight more cohorts where they are at hand.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  censoringWeights,
  concordance,
  cox,
  kaplanMeier,
  nelsonAalen,
  unoConcordance,
} from '../../../src/survival.ts';
import { projectPath } from '../../support/data.js';
import { describeShared, reference, referenceWeights, sharedPath } from '../../support/shared.js';
import { expectNear, readCohort, total } from './support.js';

function checkCurves(path, expected) {
  const { time, event } = readCohort(path);
  for (const kind of ['unweighted', 'weighted']) {
    const r = expected[kind];
    const weights = kind === 'weighted' ? referenceWeights(time.length) : undefined;
    const [km, na] = [kaplanMeier, nelsonAalen].map((estimate) => estimate(time, event, { weights }));
    expect(km.time.length).toBe(r.distinct_times);
    const thinned = (values) => r.time.map((t) => values[km.time.indexOf(t)]);
    const ours = {
      n_risk: km.atRisk,
      n_event: km.events,
      n_censor: km.censored,
      km: km.survival,
      km_se: km.standardError,
      nelson_aalen: na.cumulativeHazard,
      nelson_aalen_se: na.standardError,
    };
    for (const [name, values] of Object.entries(ours)) expectNear(thinned(values), r[name], 1e-12);
    expectNear(km.at(expected.horizon), r.km_at_horizon, 1e-12);
    expectNear(na.at(expected.horizon), r.nelson_aalen_at_horizon, 1e-12);
    expectNear(km.median, r.median, 1e-12);
  }
}

function checkCox(path, expected) {
  const { x, time, event } = readCohort(path, expected.features);
  expect(x.length).toBe(expected.rows_used);
  const kinds = Object.keys(expected).filter((kind) => expected[kind].efron);
  expect(kinds.length).toBeGreaterThan(1);
  for (const kind of kinds) {
    const weights = /(^|_)weighted/.test(kind) ? referenceWeights(x.length) : undefined;
    const times = kind.startsWith('heavy')
      ? time.map((t) => Math.floor(t / expected.heavy_ties_width) + 1)
      : time;
    for (const [ties, r] of Object.entries(expected[kind])) {
      const fit = cox(x, times, event, { ties, weights });
      expect([fit.converged, fit.warnings]).toEqual([true, []]);
      expectNear(fit.coefficients, r.coef, 1e-7);
      expectNear(fit.standardErrors, r.se, 0, 1e-6);
      expectNear([fit.nullLogLikelihood, fit.logLikelihood], [r.loglik_null, r.loglik], 0, 1e-10);
      const { time: steps, cumulativeHazard, means } = fit.baseline;
      const toOrigin = Math.exp(-total(means.map((mean, j) => mean * fit.coefficients[j])));
      const hazards = r.baseline_time.map(
        (t) => toOrigin * (cumulativeHazard[steps.findLastIndex((s) => s <= t)] ?? 0),
      );
      expectNear(hazards, r[`baseline_cumhaz_${ties}`], 0, 1e-5);
      const survival = r.survival_first_rows.map((_, i) =>
        r.survival_times.map((t) => 1 - fit.risk(x[i], t)),
      );
      expectNear(survival, r.survival_first_rows, 1e-6);
    }
  }
}

function checkWeights(path, expected) {
  const { x, time, event } = readCohort(path, expected.features);
  const { horizon, counts } = expected;
  const r = expected.rttright.weights;
  const { weights, labels, effectiveSampleSize } = censoringWeights(time, event, horizon);
  expectNear(weights.subarray(0, r.first_rows.length), r.first_rows, 1e-10);
  const summary = [
    total(weights),
    Math.max(...weights),
    effectiveSampleSize,
    weights.filter((w) => w === 0).length,
  ];
  expectNear(summary, [r.sum, r.max, r.sum ** 2 / r.sum_of_squares, r.zeros], 0, 1e-10);
  expect(total(labels)).toBe(counts.events_by_horizon);
  expectNear(total(weights.map((w, i) => w * labels[i])) / time.length, expected.km_risk_at_horizon, 1e-10);

  // R's G(horizon) is our G just before any later time, up to the next that is observed.
  const { G_before_own_time: own, G_at_horizon: atHorizon } = expected.cox_events_first;
  const after = (horizon + Math.min(...time.filter((t) => t > horizon))) / 2;
  const first = (weighting) =>
    censoringWeights(time, event, after, { x, weighting, truncate: Infinity }).weights.subarray(
      0,
      own.length,
    );
  expectNear(
    first('ipcw'),
    own.map((g, i) => (time[i] > horizon ? 1 / atHorizon[i] : event[i] / g)),
    0,
    1e-5,
  );
  expectNear(
    first('paper'),
    own.map((g, i) => (time[i] > horizon || event[i] ? 1 : 1 / g)),
    0,
    1e-5,
  );
}

function checkConcordance(_, { input: { time, event, score }, horizon, r }) {
  const figures = (c) => [
    c.c,
    c.standardError,
    c.concordant,
    c.discordant,
    c.tiedRisk,
    c.tiedTime,
    c.tiedBoth,
  ];
  const theirs = (c) => [c.c, c.se, c.concordant, c.discordant, c.tied_score, c.tied_time, c.tied_both];
  const weights = referenceWeights(time.length);
  expectNear(figures(concordance(time, event, score)), theirs(r.harrell), 1e-10);
  expectNear(figures(concordance(time, event, score, { weights })), theirs(r.harrell_weighted), 1e-10);
  const early = event.map((happened, i) => happened === 1 && time[i] <= horizon);
  expectNear(figures(concordance(time, early, score)), theirs(r.harrell_to_horizon), 1e-10);
  expectNear(unoConcordance(time, event, score, horizon).c, r.uno_to_horizon.c, 1e-10);
}

const CHECKS = Object.entries({
  km: checkCurves,
  cox: checkCox,
  ipcw: checkWeights,
  survmetrics: checkConcordance,
});

describe('the simulated prostate example', () => {
  const fixture = JSON.parse(readFileSync(projectPath('test/fixtures/survival-prostate.json'), 'utf8'));
  test.each(CHECKS)('%s', (kind, check) =>
    check(projectPath('examples/prostate_seer_simulated.csv'), fixture[kind]),
  );
});

describeShared('the reference cohorts', () => {
  const cohorts = [
    'cml_infinity',
    'cml_simulated',
    'flchain',
    'gbsg',
    'prostate_byar',
    'prostate_stagec',
    'rotterdam',
    'veteran',
  ];
  describe.each(cohorts)('%s', (name) => {
    test.each(CHECKS)('%s', (kind, check) =>
      check(sharedPath(`data/${name}.csv`), reference(`${kind}_${name}`)),
    );
  });
});
