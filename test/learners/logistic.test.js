import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fit } from '../../src/index.js';
import { describeShared, reference, referenceWeights, sharedPath } from '../support/shared.js';
import { fitRows, fixture, gap, readRows, simulate, warned, weightedAndRepeated } from './classic-support.js';

const LOGISTIC = { model: 'logistic', target: 'y' };
const nameOf = ({ input, level }) => (level === undefined ? input : `${input}=${level}`);
const estimates = (model) => model.summary.coefficients.map(({ estimate }) => estimate);
const risks = (model, rows) =>
  rows.map((row) => model.probabilities(row)[model.classes.indexOf(model.positive)]);
const columnsOf = (features) => [...new Set(features.map((name) => name.split('=')[0]))];

async function matchesGlm(path, { features, target, positive, tolerance, ...results }) {
  const file = await readRows(path);
  for (const weighting of ['unweighted', 'weighted']) {
    const { coef, se, deviance, null_deviance, probability_first_rows: first } = results[weighting];
    const weights = weighting === 'weighted' ? referenceWeights(file.rows.length) : undefined;
    const model = await fitRows(file, undefined, {
      model: 'logistic',
      target,
      positive,
      weights,
      features: columnsOf(features),
    });
    const { coefficients, convergence, warnings } = model.summary;
    expect([convergence.converged, warnings]).toEqual([true, []]);
    expect(coefficients.slice(1).map(nameOf)).toEqual(features);
    coefficients.forEach(({ estimate, standardError }, j) => {
      expect(Math.abs(estimate - coef[j]) / se[j]).toBeLessThan(tolerance.coef_abs_in_se);
      expect(Math.abs(standardError / se[j] - 1)).toBeLessThan(tolerance.se_rel);
    });
    expect(
      gap([model.summary.deviance / deviance, model.summary.nullDeviance / null_deviance], [1, 1]),
    ).toBeLessThan(tolerance.deviance_rel);
    expect(gap(risks(model, file.rows.slice(0, first.length)), first)).toBeLessThan(
      tolerance.probability_abs,
    );
  }
}

/** The unweighted fits start from the raw table. The weighted ones were standardised without their weights. */
async function matchesScikitLearn(path, { features, target, positive, tolerance, mean, sd, ...results }) {
  const file = await readRows(path);
  const cell = (row, name) =>
    name in row ? +row[name] : +(row[name.split('=')[0]] === name.slice(name.indexOf('=') + 1));
  const x = file.rows.map((row) => features.map((name, j) => (cell(row, name) - mean[j]) / sd[j]));
  const y = file.rows.map((row) => row[target]);
  for (const weighting of ['unweighted', 'weighted']) {
    for (const penalty of ['l2', 'l1']) {
      for (const { C, intercept, coef, nonzero, objective, probability_first_rows: first } of results[
        weighting
      ][penalty]) {
        const options = { model: 'logistic', penalty, gamma: C, positive };
        const raw = weighting === 'unweighted';
        const model = raw
          ? await fitRows(file, undefined, { ...options, target, features: columnsOf(features) })
          : await fit({ x, y }, { ...options, scale: false, weights: referenceWeights(y.length) });
        const [bias, ...slopes] = estimates(model);
        const found = raw
          ? [
              slopes.reduce((sum, slope, j) => sum + slope * mean[j], bias),
              ...slopes.map((slope, j) => slope * sd[j]),
            ]
          : [bias, ...slopes];
        expect(gap(found, [intercept, ...coef])).toBeLessThan(tolerance.coef_abs);
        expect(slopes.filter(Boolean)).toHaveLength(nonzero);
        expect(Math.abs(model.summary.convergence.objective / objective - 1)).toBeLessThan(
          tolerance.objective_rel,
        );
        expect(gap(risks(model, (raw ? file.rows : x).slice(0, first.length)), first)).toBeLessThan(
          tolerance.probability_abs,
        );
      }
    }
  }
}

describe('on wdbc', () => {
  const { glm, penalised } = fixture('logistic-wdbc');
  test(`matches glm of ${glm.tool}`, () => matchesGlm(glm.data, glm));
  test(`matches ${penalised.tool} under L2 and L1`, () => matchesScikitLearn(penalised.data, penalised));

  test('all 30 inputs separate the classes', async () => {
    const file = await readRows(glm.data);
    const model = await fitRows(file, undefined, { model: 'logistic', target: 'class' });
    expect(warned(model, 'separation').message).toMatch(/together predict/);
    expect(model.predictBatch(file.rows)).toEqual(file.rows.map((row) => row.class));
  });
});

describeShared('against the reference results', () => {
  test.each(['diabetes', 'credit-g', 'magic'])(
    'glm on %s',
    async (name) => {
      const expected = reference(`glm_${name}`);
      await matchesGlm(sharedPath(expected.data), expected);
    },
    30_000,
  );

  test.each(['diabetes', 'credit-g', 'ionosphere', 'magic'])(
    'scikit-learn on %s',
    async (name) => {
      const expected = reference(`logistic_${name}`);
      await matchesScikitLearn(sharedPath(expected.data), expected);
    },
    60_000,
  );

  test('separated and nearly collinear at once, a fit ends when rounding takes over', async () => {
    const file = await readRows(sharedPath('data/segment-challenge.arff'));
    const model = await fitRows(
      file,
      [...file.rows.keys()].filter((i) => i % 10 !== 1),
      { model: 'logistic' },
    );
    expect(model.summary.warnings.map(({ code }) => code)).toEqual([
      'constant-column',
      'collinear',
      'separation',
    ]);
  }, 30_000);

  test.each(['diabetes', 'credit-g', 'iris'])('Weka on %s', async (name) => {
    const { data, classifiers } = reference(`weka_${name}`);
    const first = classifiers.Logistic.probability_first_rows;
    const file = await readRows(sharedPath(data));
    const model = await fitRows(file, undefined, { model: 'logistic' });
    expect(gap(model.probabilitiesBatch(file.rows.slice(0, first.length)), first.flat())).toBeLessThan(1e-4);
  });
});

describe('coefficients', () => {
  test('a table of counts gives its odds ratios and Woolf’s standard errors, for each class against the first', async () => {
    const counts = { no: [30, 12, 7], yes: [10, 20, 21] };
    const rows = Object.entries(counts).flatMap(([smokes, line]) => line.map((n, y) => ({ smokes, y, n })));
    const { summary } = await fit(rows, { ...LOGISTIC, weights: 'n' });
    expect(summary.baseline).toBe(0);
    for (const k of [1, 2]) {
      const [intercept, slope] = summary.coefficients.filter((term) => term.class === k);
      const cells = [counts.no[0], counts.no[k], counts.yes[0], counts.yes[k]];
      const odds = (cells[0] * cells[3]) / (cells[1] * cells[2]);
      const error = Math.sqrt(cells.reduce((sum, n) => sum + 1 / n, 0));
      expect(slope).toMatchObject({ input: 'smokes', level: 'yes' });
      const expected = [odds, error, odds * Math.exp(-1.959964 * error), odds * Math.exp(1.959964 * error)];
      expect(gap([slope.oddsRatio, slope.standardError, ...slope.interval], expected)).toBeLessThan(1e-6);
      expect(intercept.standardError).toBeCloseTo(Math.sqrt(1 / cells[0] + 1 / cells[1]), 8);
    }
  });

  test('the optimality conditions hold, for any penalty, classes and weights', async () => {
    const cases = fc.record({
      penalty: fc.constantFrom('none', 'l2', 'l1'),
      classes: fc.integer({ min: 2, max: 4 }),
      gamma: fc.constantFrom(0.05, 1, 30),
      count: fc.integer({ min: 120, max: 300 }),
    });
    const holds = async ({ penalty, classes, gamma, count }) => {
      const rows = simulate(count, { classes: 3 });
      const x = rows.map(({ a, b }, i) => [a, b / 10, a + Math.sin(i) / 20]);
      const y = rows.map((row, i) => (i % 5 === 0 ? (i / 5) % classes : row.y % classes));
      const weights = referenceWeights(count);
      const options = {
        model: 'logistic',
        weights,
        ...(penalty !== 'none' && { penalty, gamma, scale: false }),
      };
      const model = await fit({ x, y }, options);
      for (const { input, class: k = 1, estimate } of model.summary.coefficients) {
        const column = (row) => (input ? row[input.slice(1)] : 1);
        const pull = x.reduce(
          (sum, row, i) =>
            sum + gamma * weights[i] * (+(y[i] === k) - model.probabilities(row)[k]) * column(row),
          0,
        );
        if (!input || penalty === 'none') expect(pull).toBeCloseTo(0, 4);
        else if (penalty === 'l2') expect(pull).toBeCloseTo(estimate, 4);
        else if (estimate !== 0) expect(pull).toBeCloseTo(Math.sign(estimate), 4);
        else expect(Math.abs(pull)).toBeLessThan(1.0001);
      }
    };
    await fc.assert(fc.asyncProperty(cases, holds), { seed: 1, numRuns: 40 });
  });

  test('rows past the sample are streamed, and count as their weights would', async () => {
    const few = simulate(300, { classes: 3 }).map((row, i) => ({
      ...row,
      ...Object.fromEntries(
        [...'cdefghijklmnopqrstuvwxyzABCDEFGH']
          .filter((name) => name !== 'y')
          .map((name, j) => [name, Math.sin(i * i * (j + 1))]),
      ),
    }));
    const many = await fit(Array(70).fill(few).flat(), LOGISTIC);
    const weighted = await fit(few, { ...LOGISTIC, weights: few.map(() => 70) });
    expect(gap(estimates(many), estimates(weighted))).toBeLessThan(1e-7);
    const errors = (model) => model.summary.coefficients.map((term) => term.standardError);
    expect(gap(errors(many), errors(weighted))).toBeLessThan(1e-8);
  }, 30_000);

  test('whole weights are repeated rows under a penalty too', async () => {
    const [weighted, repeated] = await weightedAndRepeated(simulate(90), {
      ...LOGISTIC,
      penalty: 'l2',
      gamma: 0.1,
    });
    expect(gap(estimates(weighted), estimates(repeated))).toBeLessThan(1e-8);
  });

  test.each([1e-12, 1e150])('units of %d change only the coefficient', async (unit) => {
    const rows = simulate(100);
    const scaled = await fit(
      rows.map((row) => ({ ...row, a: row.a * unit })),
      LOGISTIC,
    );
    expect(estimates(scaled)[1] * unit).toBeCloseTo(estimates(await fit(rows, LOGISTIC))[1], 8);
  });
});

describe('terms that cannot be estimated', () => {
  const rows = simulate(200);

  test('constant and collinear columns are named, and change nothing else', async () => {
    const plain = await fit(rows, LOGISTIC);
    const model = await fit(
      rows.map((row) => ({ ...row, flat: 0.1, total: row.a + 2 * row.b })),
      LOGISTIC,
    );
    expect(warned(model, 'constant-column').column).toBe('flat');
    expect(warned(model, 'collinear').message).toContain('"total" (follows from "a", "b")');
    expect(model.summary.coefficients.slice(-2)).toEqual([
      { input: 'flat', estimate: 0, note: 'constant' },
      { input: 'total', estimate: 0, note: 'collinear' },
    ]);
    expect(gap(estimates(model).slice(0, -2), estimates(plain))).toBeLessThan(1e-8);
  });

  test('a rare flag that separates is named alone, and the rest is fitted as without its rows', async () => {
    const all = simulate(10_000).map((row, i) => (i < 5 ? { ...row, y: 1, flag: 1 } : { ...row, flag: 0 }));
    const model = await fit(all, LOGISTIC);
    const rest = await fit(all.slice(5), { ...LOGISTIC, ignore: ['flag'] });
    expect(warned(model, 'separation').message).toMatch(/^Separation: "flag" predicts/);
    expect(model.summary.coefficients.map(({ note }) => note).filter(Boolean)).toEqual(['separates']);
    expect(gap(estimates(model).slice(0, -1), estimates(rest))).toBeLessThan(1e-6);
    expect(model.summary.coefficients[1].standardError).toBeCloseTo(
      rest.summary.coefficients[1].standardError,
      6,
    );
    expect(model.probabilities(all[0])[1]).toBeGreaterThan(0.9999);
  });

  test('complete separation is named, and a penalty ends it', async () => {
    const steps = [1, 2, 3, 4, 5, 6].map((x) => ({ x, y: x > 3 }));
    const model = await fit(steps, LOGISTIC);
    expect(warned(model, 'separation').column).toBe('x');
    expect(model.summary.coefficients[1].standardError).toBeUndefined();
    expect(model.predictBatch(steps)).toEqual(steps.map(({ y }) => y));
    expect((await fit(steps, { ...LOGISTIC, penalty: 'l2', gamma: 1 })).summary.warnings).toEqual([]);
  });

  test('very uneven weights do not throw the first step off', async () => {
    const data = { x: [[0.54], [-0.43], [0.25], [3.59], [0.46]], y: [0, 1, 2, 3, 0] };
    const model = await fit(data, { model: 'logistic', weights: [0.07, 1191, 0.14, 5.9, 0.09] });
    expect(model.summary.warnings.map(({ code }) => code)).toEqual(['separation']);
    expect(model.predictBatch(data.x)).toEqual(data.y);
  });

  test('a weak L1 penalty converges with more coefficients than rows', async () => {
    const x = Array.from({ length: 30 }, (_, i) =>
      Array.from({ length: 20 }, (_, j) => Math.sin(1 + i * i * (j + 1)) ** 3),
    );
    const { summary } = await fit(
      { x, y: x.map((_, i) => i % 4) },
      { model: 'logistic', penalty: 'l1', gamma: 1e4 },
    );
    expect(summary.convergence.iterations).toBeLessThan(60);
    expect(summary.convergence.converged).toBe(true);
  });

  test('a wild value is no separation, and is clipped only on request', async () => {
    const wild = [...simulate(2000), { a: 1e4, b: 50, site: 'arm', y: 0 }];
    const [model, clipped] = await Promise.all([fit(wild, LOGISTIC), fit(wild, { ...LOGISTIC, clip: true })]);
    expect(model.summary.warnings).toEqual([]);
    expect(Math.abs(estimates(model)[1])).toBeLessThan(0.01);
    expect(estimates(clipped)[1]).toBeGreaterThan(1);
  });
});

describe('options and gaps', () => {
  const rows = simulate(200, { blanks: 0.1 });

  test('a blank is the median, and an unseen level is the levels in their shares', async () => {
    const model = await fit(rows, LOGISTIC);
    const score = (a, site) => model.scores({ a, b: 50, site })[0];
    expect(score(null, 'arm')).toBeCloseTo(score(model.inputs[0].fill, 'arm'), 12);
    const known = rows.filter(({ site }) => site);
    const mean = known.reduce((sum, { site }) => sum + score(0, site), 0) / known.length;
    expect(gap([score(0, 'ear'), score(0, null)], [mean, mean])).toBeLessThan(1e-12);
  });

  test('a penalty with no gamma takes the one of least out-of-fold loss', async () => {
    const model = await fit(rows, { ...LOGISTIC, penalty: 'l1' });
    const { gamma, gammaPath } = model.summary;
    expect(gamma).toBe(gammaPath.toSorted((a, b) => a.loss - b.loss)[0].gamma);
    expect(estimates(model)).toEqual(estimates(await fit(rows, { ...LOGISTIC, penalty: 'l1', gamma })));
  });

  test('gamma alone means L2', async () => {
    const [implied, named] = await Promise.all(
      [undefined, 'l2'].map((penalty) => fit(rows, { ...LOGISTIC, penalty, gamma: 0.1 })),
    );
    expect(implied.summary).toEqual(named.summary);
  });

  test('gamma with no penalty, and too many coefficients, are refused', async () => {
    await expect(fit(rows, { ...LOGISTIC, penalty: 'none', gamma: 1 })).rejects.toThrow(/only with `penalty/);
    const x = Array.from({ length: 6 }, (_, i) =>
      Array.from({ length: 2000 }, (_, j) => Math.sin(i * j + i)),
    );
    await expect(fit({ x, y: [0, 1, 2, 0, 1, 2] }, { model: 'logistic' })).rejects.toThrow(
      /4002 coefficients/,
    );
  });
});
