// Late entry, competing causes, splines and the hazards test, against R. The fixture's `source` names the versions.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { baselineHazard } from '../../../src/stats/survival/cox.ts';
import { testProportionalHazards } from '../../../src/stats/survival/proportional-hazards.ts';
import { splineBasis, splineKnots } from '../../../src/stats/survival/splines.ts';
import {
  aalenJohansen,
  censoringWeights,
  concordance,
  cox,
  kaplanMeier,
  nelsonAalen,
  survivalMetrics,
} from '../../../src/survival.ts';
import { describeShared, sharedPath } from '../../support/shared.js';
import { expectNear, readCohort, total } from './support.js';

const r = JSON.parse(readFileSync('test/fixtures/survival-extended.json', 'utf8'));
const { time, cause, risk, age, marker, flag } = r.rows;
const event = cause.map((code) => code === 1);
const x = age.map((value, i) => [value, marker[i], flag[i]]);

const tableOf = ({ terms, global }) =>
  [...terms, global].flatMap((row) => [row.chiSquared, row.degreesOfFreedom, row.p]);

describe.each(r.variants)('with late entry $late and weights $weighted', (expected) => {
  const options = {
    entry: expected.late ? r.rows.entry : undefined,
    weights: expected.weighted ? r.rows.weight : undefined,
  };

  test('the curves are those of survfit', () => {
    const curve = { ...nelsonAalen(time, event, options), ...kaplanMeier(time, event, options) };
    for (const [name, values] of Object.entries(expected.curve)) expectNear(curve[name], values, 1e-9);
  });

  test('the cumulative incidences, their errors and their intervals are those of survfit', () => {
    const curves = aalenJohansen(time, cause, options);
    const { time: times, estimate, ...others } = expected.incidence;
    const places = times.map((at) => curves.time.findLastIndex((value) => value <= at));
    expectNear(
      curves.causes.flatMap(({ at }) => times.map(at)),
      estimate,
      1e-10,
    );
    for (const [name, values] of Object.entries(others)) {
      expectNear(
        curves.causes.flatMap((curve) => places.map((k) => curve[name][k])),
        values,
        1e-10,
      );
    }
  });

  test('the concordance and its standard error are those of concordance', () => {
    const plain = concordance(time, event, risk, options);
    expectNear([plain.c, plain.standardError], expected.concordance, 1e-10);
    const competing = concordance(time, cause, risk, { weights: options.weights, competing: true });
    expectNear([competing.c, competing.standardError], expected.wolbers, 1e-10);
  });

  test.each(['efron', 'breslow'])('Cox with %s ties matches coxph, basehaz and cox.zph', async (ties) => {
    const wanted = expected.cox[ties];
    const fit = cox(x, time, event, { ...options, ties });
    expectNear(fit.coefficients, wanted.coefficients, 1e-8);
    expectNear(fit.standardErrors, wanted.standardErrors, 1e-8);
    expectNear([fit.nullLogLikelihood, fit.logLikelihood], wanted.logLikelihood, 1e-8);
    expectNear(baselineHazard(fit), wanted.baseline, 0, 1e-7);
    const tests = await testProportionalHazards(fit, x, time, event, {
      ...options,
      ties,
      terms: [[0, 1], [2]],
    });
    expectNear(tableOf(tests), wanted.test, 1e-7);
  });
});

test("with competing events the AUC and Brier scores are those of riskRegression's Score", () => {
  const found = survivalMetrics(time, cause, risk, r.horizon, { competing: true });
  expectNear(
    Object.keys(r.score).map((name) => found[name]),
    Object.values(r.score),
    1e-10,
  );
});

test('the calibration figures are those of glm under the weights of rttright', () => {
  const found = survivalMetrics(time, cause, risk, r.horizon, { competing: true });
  const { slope, intercept, index } = r.calibration;
  expectNear(
    [found.calibrationSlope, found.calibrationIntercept, found.integratedCalibrationIndex],
    [slope, intercept, index],
    1e-6,
  );
});

test('a restricted cubic spline gives the fit of ns on the same knots', async () => {
  const knots = splineKnots(age);
  expectNear(knots, r.spline.knots, 1e-10);
  const columns = age.map((value, i) => [...splineBasis(value, knots), marker[i]]);
  const fit = cox(columns, time, event);
  expectNear(fit.logLikelihood, r.spline.logLikelihood, 1e-7);
  expectNear(
    columns.slice(0, 5).map((row) => fit.risk(row, r.horizon)),
    r.spline.risk,
    1e-7,
  );
  const tests = await testProportionalHazards(fit, columns, time, event, { terms: [[0, 1, 2], [3]] });
  expectNear(tableOf(tests), r.spline.test, 1e-6);
});

describeShared('real cohorts', () => {
  test('on the age scale, the risk of death by 80 in flchain is .381', () => {
    const cohort = readCohort(sharedPath('data/flchain.csv'), ['age']);
    const rows = [...cohort.time.keys()].filter((i) => cohort.time[i] > 0);
    const entry = rows.map((i) => cohort.x[i][0]);
    const [exit, died] = [
      rows.map((i) => cohort.x[i][0] + cohort.time[i] / 365.25),
      rows.map((i) => cohort.event[i]),
    ];
    const { weights, labels } = censoringWeights(exit, died, 80, { entry, truncate: Infinity });
    const estimates = [
      1 - kaplanMeier(exit, died, { entry }).at(80),
      total(weights.map((weight, i) => weight * labels[i])) / total(weights),
      survivalMetrics(
        exit,
        died,
        entry.map(() => 0.4),
        80,
        { entry },
      ).observedRisk,
    ];
    expectNear(estimates, [0.381, 0.381, 0.381], 5e-4);
  });

  test('with other deaths competing, the risk of death from prostate cancer by 60 months is .251', () => {
    const cohort = readCohort(sharedPath('data/prostate_byar.csv'), ['cause=dead - prostatic ca']);
    const causes = cohort.event.map((died, i) => died * (2 - cohort.x[i][0]));
    expect(aalenJohansen(cohort.time, causes).causes[0].at(60)).toBeCloseTo(0.251, 3);
  });
});
