// Competing causes, late entry and dates. R's answers come from the scripts in test/fixtures.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { compare, crossValidate, evaluate, fit, importance, recalibrate, specify } from '../../src/index.ts';
import { aalenJohansen, kaplanMeier } from '../../src/survival.ts';
import { largestGap, meanGap } from '../support/plain.js';
import { expectRejection } from '../support/refusal.js';
import { COLUMNS, codesOf, cohort, column, mean, simulate } from './support.js';

const [R, MULTISTATE] = ['extended', 'multistate'].map((name) =>
  JSON.parse(readFileSync(new URL(`../fixtures/survival-${name}.json`, import.meta.url), 'utf8')),
);
const fixture = R.rows.time.map((_, i) =>
  Object.fromEntries(Object.entries(R.rows).map(([name, values]) => [name, values[i]])),
);
const IN_R = {
  time: 'time',
  event: 'cause',
  horizon: R.horizon,
  model: 'cox',
  features: ['age', 'marker', 'flag'],
};
const oneCause = fixture.map((row) => ({ ...row, cause: Number(row.cause === 1) }));

describe('competing causes', () => {
  const rates = ({ x, z }) => [0.02 * Math.exp(x), 0.04 * Math.exp(z)];
  const people = simulate(1200, 1, ({ uniform, wait }) => {
    const row = { x: 2 * uniform() - 1, z: 2 * uniform() - 1 };
    const [relapse, death] = rates(row).map(wait);
    return [row, { relapse, death, alive: wait(0.02) }];
  });
  const truth = (row, cause) => {
    const total = rates(row)[0] + rates(row)[1];
    return (rates(row)[cause] / total) * -Math.expm1(-30 * total);
  };
  const OPTIONS = { ...COLUMNS, positive: 'relapse', competing: ['death'], horizon: 30 };
  const codes = people.map(({ died }) => ['alive', 'relapse', 'death'].indexOf(died));
  const observed = aalenJohansen(column(people, 'months'), codes).causes[0].at(30);

  test.each([{}, { model: 'cox' }, { model: 'irls-elr', censoring: 'hazard', hidden: 20 }])(
    'with %o give cumulative incidences that add to at most 1',
    async (own) => {
      const model = await fit(people, { ...OPTIONS, ...own });
      expect([model.causes, codesOf(model)]).toEqual([['relapse', 'death'], []]);
      const risks = people.map((row) => model.risks(row));
      for (const cause of [0, 1])
        expect(
          meanGap(
            column(risks, cause),
            people.map((row) => truth(row, cause)),
          ),
        ).toBeLessThan(0.05);
      expect([...model.riskBatch(people)]).toEqual(column(risks, 0));
      const [relapse, death] = model.risks({ x: 50, z: 50 }, Math.max(...column(people, 'months')));
      expect(relapse + death).toBeLessThanOrEqual(1);
      expect(model.summary.byHorizon[0].prevalence).toBeCloseTo(observed, 10);
    },
  );

  test('a weighted model gives the incidence of the event alone', async () => {
    const model = await fit(people, { ...OPTIONS, model: 'logistic' });
    expect(model.causes).toEqual(['relapse']);
    expect(mean([...model.riskBatch(people)])).toBeCloseTo(observed, 1);
    await expectRejection(specify(people, OPTIONS), 'BAD_OPTION', /sums cannot allow for `competing`/);
  });

  test('are allowed for by every kind of validation', async () => {
    const options = { ...OPTIONS, model: 'cox' };
    const model = await fit(people, options);
    const { model: _, ...common } = options;
    const compared = await compare(people, {
      ...common,
      models: ['cox', 'logistic'],
      folds: 2,
      bootstrap: false,
    });
    const found = [
      (await evaluate(model, people)).byHorizon[0],
      (await evaluate(await recalibrate(model, people), people)).byHorizon[0],
      (await crossValidate(people, { ...options, folds: 2 })).byHorizon[0].pooled,
      compared.learners[0].byHorizon[0],
    ];
    for (const { observedRisk, meanRisk } of found) {
      expect(observedRisk).toBeCloseTo(observed, 2);
      expect(Math.abs(meanRisk - observed)).toBeLessThan(0.015);
    }
    expect((await importance(model, people, { repeats: 1 })).byInput[0].name).toBe('x');
  });

  test('a cause that one fold lacks is no error', async () => {
    const rare = people.slice(0, 200).with(0, { ...people[0], died: 'accident' });
    const options = { ...OPTIONS, competing: ['death', 'accident'], model: 'trees', folds: 2 };
    expect((await crossValidate(rare, options)).predictions[0].risks.every((risk) => risk > 0)).toBe(true);
  });

  test('counted as censored, they give a higher risk and a warning that names the option', async () => {
    const { summary } = await fit(people, { ...OPTIONS, competing: undefined, model: 'cox' });
    expect(summary.warnings).toMatchObject([
      { code: 'several-censored-labels', message: expect.stringMatching(/`competing`/) },
    ]);
    expect(summary.byHorizon[0].meanRisk).toBeGreaterThan(observed + 0.1);
  });

  test('several labels may be the event', async () => {
    const options = { ...COLUMNS, horizon: 30, model: 'cox' };
    const either = await fit(
      people.map((row) => ({ ...row, died: row.died !== 'alive' })),
      options,
    );
    for (const positive of [['relapse', 'death'], 'relapse,death']) {
      const model = await fit(people, { ...options, positive });
      expect([model.causes, model.riskBatch(people)]).toEqual([
        ['relapse or death'],
        either.riskBatch(people),
      ]);
    }
    expect(codesOf(await fit(people, { ...options, positive: ['relapse', 'daeth'] }))).toContain(
      'unused-label',
    );
  });

  test('labels that cannot be meant are refused', async () => {
    await expectRejection(
      fit(people, { ...OPTIONS, competing: ['daeth'] }),
      'BAD_DATA',
      /competing cause "daeth"/,
    );
    await expectRejection(fit(people, { ...OPTIONS, competing: ['relapse'] }), 'BAD_OPTION', /is the event/);
    await expectRejection(
      fit(people, { target: 'died', competing: ['death'] }),
      'BAD_OPTION',
      /is for censored/,
    );
    await expectRejection(
      fit(
        people.filter(({ died }) => died !== 'alive'),
        { target: 'died', positive: ['death'] },
      ),
      'BAD_OPTION',
      /must be a label/,
    );
  });

  test("cox agrees with R's survival, and the figures with riskRegression", async () => {
    const model = await fit(fixture, { ...IN_R, competing: [2], ties: 'breslow' });
    for (const cause of [0, 1]) {
      const risks = fixture
        .slice(0, 5)
        .flatMap((row) => MULTISTATE.times.map((time) => model.risks(row, time)[cause]));
      expect(largestGap(risks, MULTISTATE.incidences[cause])).toBeLessThan(1e-6);
    }
    const { time, event, horizon } = IN_R;
    const [{ auc, brier }] = (await evaluate('risk', fixture, { time, event, horizon, competing: [2] }))
      .byHorizon;
    expect(largestGap([auc, brier], [R.score.auc, R.score.brier])).toBeLessThan(1e-9);
  });
});

describe('late entry', () => {
  // Time is age. Nobody is seen before 50, and those who die before their entry are never seen.
  const people = simulate(2500, 2, ({ uniform, wait }) => {
    const [x, entered] = [Number(uniform() < 0.5), 50 + 30 * uniform() ** 2];
    return [
      { x, entered },
      { 1: 50 + wait(x ? 0.04 : 0.02), 0: entered + 15 * uniform() },
    ];
  }).filter(({ months, entered }) => months > entered);
  const OPTIONS = { ...COLUMNS, entry: 'entered', horizon: 75 };

  test.each(['auto', 'cox', 'logistic'])('%s counts a row only from its entry', async (learner) => {
    const model = await fit(people, { ...OPTIONS, model: learner });
    expect(column(model.inputs, 'name')).toEqual(['x']);
    expect(
      largestGap(
        [0, 1].map((x) => model.risk({ x })),
        [-Math.expm1(-0.5), -Math.expm1(-1)],
      ),
    ).toBeLessThan(0.07);
    const curve = kaplanMeier(column(people, 'months'), column(people, 'died').map(Number), {
      entry: column(people, 'entered'),
    });
    const { pooled } = (await crossValidate(people, { ...OPTIONS, model: learner, folds: 2 })).byHorizon[0];
    for (const figures of [pooled, (await evaluate(model, people)).byHorizon[0]]) {
      expect(figures.observedRisk).toBeCloseTo(1 - curve.at(75), 9);
      expect(figures.observedOverExpected).toBeCloseTo(1, 1);
    }
  });

  test('may be at the end of follow-up, but not after it', async () => {
    const entering = (delay) => people.with(3, { ...people[3], entered: people[3].months + delay });
    const options = { ...OPTIONS, model: 'cox' };
    expect((await fit(entering(0), options)).summary.rows).toBe(people.length);
    await expectRejection(
      fit(entering(1), options),
      'BAD_VALUE',
      /"entered" on row 3 .*ends before this entry time/,
    );
    await expectRejection(specify(people, OPTIONS), 'BAD_OPTION', /sums cannot allow for `entry`/);
    const matrix = { x: [[1, 0]], y: [[2, 1]] };
    await expectRejection(fit(matrix, { horizon: 1, entry: 'x1' }), 'BAD_OPTION', /`entry` names a column/);
  });

  test("cox has R's coefficients and baseline hazard", async () => {
    const { summary } = await fit(oneCause, { ...IN_R, entry: 'entry', weights: 'weight' });
    const { coefficients, baseline } = R.variants[3].cox.efron;
    expect(largestGap(column(summary.hazardRatios, 'estimate'), coefficients)).toBeLessThan(1e-7);
    const weighted = (name) => mean(fixture.map((row) => row.weight * row[name])) / mean(R.rows.weight);
    const atMeans = Math.exp(
      IN_R.features.reduce((total, name, j) => total + coefficients[j] * weighted(name), 0),
    );
    expect(summary.baselineHazard.at(-1).cumulativeHazard).toBeCloseTo(baseline.at(-1) * atMeans, 6);
  });
});

test('dates are counted in days from their origin', async () => {
  const date = (days) => new Date(Date.UTC(2010, 0, 1 + days)).toISOString().slice(0, 10);
  const plain = cohort(200).map((row, i) => ({
    ...row,
    months: Math.ceil(30 * row.months) + 3,
    joined: i % 3,
  }));
  const dated = plain.map((row, i) => ({
    ...row,
    start: date(i),
    joined: date(i + row.joined),
    months: date(i + row.months),
  }));
  const options = { ...COLUMNS, entry: 'joined', horizon: 365, model: 'cox' };
  const [expected, model] = [await fit(plain, options), await fit(dated, { ...options, origin: 'start' })];
  expect(model.riskBatch(plain)).toEqual(expected.riskBatch(plain));
  expect(await evaluate(model, dated)).toEqual(await evaluate(expected, plain));
  await expectRejection(fit(dated, options), 'BAD_VALUE', /not a date.*`origin`/);
  const early = dated.with(5, { ...dated[5], months: date(0) });
  await expectRejection(
    fit(early, { ...options, origin: 'start' }),
    'BAD_VALUE',
    /row 5 .*before the origin/,
  );
  const inMilliseconds = dated.map((row) => ({
    ...row,
    start: +new Date(row.start),
    [model.time]: +new Date(row[model.time]),
  }));
  await expectRejection(
    evaluate(model, inMilliseconds),
    'BAD_VALUE',
    /in training follow-up was given as dates/,
  );
  await expectRejection(fit(dated, { ...options, origin: 'age' }), 'BAD_VALUE', /both be dates/);
});

describe('the terms of cox', () => {
  test("splines and the test of proportional hazards agree with R's survival", async () => {
    const model = await fit(oneCause, { ...IN_R, features: ['age', 'marker'], splines: ['age'] });
    const { splines, deviance, proportionalHazards: tests, hazardRatios } = model.summary;
    expect(largestGap(splines[0].knots, R.spline.knots)).toBeLessThan(1e-9);
    expect(-deviance / 2).toBeCloseTo(R.spline.logLikelihood, 6);
    expect(largestGap(model.riskBatch(fixture.slice(0, 5)), R.spline.risk)).toBeLessThan(1e-6);
    expect(column(tests, 'input')).toEqual(['age', 'marker', undefined]);
    const table = tests.flatMap(({ chiSquared, degreesOfFreedom, p }) => [chiSquared, degreesOfFreedom, p]);
    expect(largestGap(table, R.spline.test.flat())).toBeLessThan(1e-5);
    expect(hazardRatios.filter(({ hazardRatio }) => hazardRatio)).toMatchObject([{ input: 'marker' }]);
  });

  test('knots alone make a spline of every number with enough values', async () => {
    const { splines } = (await fit(oneCause, { ...IN_R, knots: 3 })).summary;
    expect(splines.map(({ input, knots }) => [input, knots.length])).toEqual([
      ['age', 3],
      ['marker', 3],
    ]);
    expect(codesOf(await fit(oneCause, { ...IN_R, splines: ['flag'] }))).toContain('no-spline');
  });

  test('another reference level changes the hazard ratios, and no risk', async () => {
    const rows = cohort(300).map((row, i) => ({ ...row, stage: i % 4 ? row.stage : 'III' }));
    const options = { ...COLUMNS, horizon: 12, model: 'cox' };
    const plain = await fit(rows, options);
    const [, , second, third] = column(plain.summary.hazardRatios, 'hazardRatio');
    for (const reference of [{ stage: 'III' }, ['stage=III']]) {
      const model = await fit(rows, { ...options, reference });
      expect(model.summary.hazardRatios.slice(2)).toMatchObject([
        { level: 'II', reference: 'III', hazardRatio: expect.closeTo(second / third, 6) },
        { level: 'I', reference: 'III', hazardRatio: expect.closeTo(1 / third, 6) },
      ]);
      const probes = [...rows, { ...rows[0], stage: null }];
      expect(largestGap(model.riskBatch(probes), plain.riskBatch(probes))).toBeLessThan(1e-7);
    }
    await expectRejection(
      fit(rows, { ...options, reference: { stage: 'IV' } }),
      'BAD_OPTION',
      /no level "IV"/,
    );
    await expectRejection(fit(rows, { ...options, splines: ['stage'] }), 'BAD_OPTION', /is for a number/);
  });
});
