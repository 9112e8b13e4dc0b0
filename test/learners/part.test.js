import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkOptions } from '../../src/core/options.js';
import { errorLimit } from '../../src/learners/part/error-limit.js';
import { part } from '../../src/learners/part/part.js';
import { describeShared, reference, sharedPath } from '../support/shared.js';
import { fromWeka, readRows, toSixDecimals, train } from './part-support.js';

const weka = JSON.parse(readFileSync('test/learners/part-weka.json', 'utf8'));
const gap = (a, b) => Math.max(...a.map((value, i) => Math.abs(value - b[i])));
const Y = { target: 'y' };

const simulated = Array.from({ length: 60 }, (_, i) => {
  const [dose, site] = [(i * 37) % 50, ['arm', 'leg', 'neck'][i % 3]];
  const y = i % 13 === 6 ? 'mid' : dose > 30 ? 'high' : site === 'leg' ? 'mid' : 'low';
  return { dose: i % 7 === 3 ? null : dose, site: i % 8 === 5 ? null : site, y };
});
const steps = (unit) => Array.from({ length: 12 }, (_, i) => ({ x: i * unit, y: i < 7 ? 'no' : 'yes' }));

describe(`against ${weka.tool}`, () => {
  test('the same rules on wdbc', async () => {
    const { rows } = await readRows('examples/wdbc.csv');
    const { rules } = await train(rows, { target: 'class' });
    expect(rules.map(toSixDecimals)).toEqual(fromWeka(weka.wdbc));
  });

  test('the same rules and probabilities on simulated rows with gaps, a category and three classes', async () => {
    const model = await train(simulated, Y);
    expect(model.rules).toEqual(fromWeka(weka.simulated));
    const found = [
      [null, 'leg'],
      [10, null],
      [null, null],
    ].flatMap(model.probabilities);
    // Weka prints three decimals.
    expect(gap(found, weka.simulatedProbabilities.flat())).toBeLessThan(5e-4);
  });
});

describeShared('against the reference results of Weka', () => {
  const sets = 'weather.numeric iris labor vote diabetes ionosphere credit-g segment-challenge'.split(' ');
  test.each(sets)(
    '%s: rules, probabilities, and every label of the split and folds',
    async (name) => {
      const { data, classes, split, cv, classifiers } = reference(`weka_${name}`);
      const expected = classifiers.PART;
      const { rows, ...options } = await readRows(sharedPath(data));
      const whole = await train(rows, options);
      expect(whole.rules.map(toSixDecimals)).toEqual(fromWeka(expected.model.text));
      const first = expected.probability_first_rows;
      expect(gap(rows.slice(0, first.length).flatMap(whole.probabilities), first.flat())).toBeLessThan(1e-9);

      const held = await train(
        split.train_rows.map((i) => rows[i]),
        options,
      );
      expect(split.test_rows.map((i) => classes.indexOf(held.predict(rows[i])))).toEqual(
        expected.split.predicted,
      );
      const folds = [];
      for (let k = 0; k < 10; k++)
        folds.push(
          await train(
            rows.filter((_, i) => cv.fold_of_row[i] !== k),
            options,
          ),
        );
      const labels = rows.map((row, i) => classes.indexOf(folds[cv.fold_of_row[i]].predict(row)));
      expect(labels).toEqual(expected.cv.predicted);
    },
    60_000,
  );
});

describe('fitting', () => {
  test("the error limits of Quinlan's example, and Wilson's at a known z", () => {
    const limit = errorLimit(0.25);
    expect(
      gap(
        [6, 9, 1].map((rows) => limit(rows, 0) / rows),
        [0.206, 0.143, 0.75],
      ),
    ).toBeLessThan(5e-4);
    const upper = errorLimit(0.025)(100, 9.5) / 100;
    expect((upper - 0.1) / Math.sqrt((upper * (1 - upper)) / 100)).toBeCloseTo(1.959963984540054, 10);
  });

  test('whole weights equal repeated rows', async () => {
    const counts = fc.array(fc.integer({ min: 1, max: 5 }), { minLength: 60, maxLength: 60 });
    const property = fc.asyncProperty(counts, async (weights) => {
      const weighted = await train(simulated, { ...Y, weights });
      const repeated = await train(
        simulated.flatMap((row, i) => Array(weights[i]).fill(row)),
        Y,
      );
      expect(weighted.rules.length).toBe(repeated.rules.length);
      const [a, b] = [weighted, repeated].map((model) => simulated.flatMap(model.probabilities));
      expect(gap(a, b)).toBeLessThan(1e-9);
    });
    await fc.assert(property, { seed: 1, numRuns: 20 });
  });

  test.each([1, 2 ** -40, 2 ** 1020])(
    'finds a step in units of %d, and applies it as printed',
    async (unit) => {
      const model = await train(steps(unit), Y);
      expect(model.rules).toEqual([`if x <= ${6 * unit} then no (7 rows)`, 'otherwise yes (5 rows)']);
      expect([6, 6 + 1e-9].map((x) => model.predict([x * unit]))).toEqual(['no', 'yes']);
    },
  );

  test('learns from all the rows, not the sample', async () => {
    const rows = Array.from({ length: 21_000 }, (_, i) => ({ x: i % 3, y: i % 3 === 2 }));
    const { rules } = await train(rows, Y);
    expect(rules).toEqual(['if x <= 1 then false (14000 rows)', 'otherwise true (7000 rows)']);
  });

  test('minRows and confidence shorten the list', async () => {
    expect((await train(steps(1), { ...Y, minRows: 7 })).rules).toEqual(['otherwise no (12 rows, 5 wrong)']);
    const [loose, strict] = await Promise.all(
      [0.5, 1e-6].map((confidence) => train(simulated, { ...Y, confidence })),
    );
    expect(strict.rules.length).toBeLessThan(loose.rules.length);
  });

  test.each([
    { confidence: 0 },
    { confidence: 0.6 },
    { confidence: '0.25' },
    { minRows: 0 },
    { minRows: 1.5 },
  ])('refuses %o', (options) => expect(() => checkOptions(options, part.options, 'part')).toThrow(/must be/));

  test('refuses too many rows', () => {
    part.checkRows(100_000);
    expect(() => part.checkRows(100_001)).toThrow(/at most 100000 rows/);
  });

  test('reports the rows covered between rules', async () => {
    const seen = [];
    await train(steps(1), Y, { report: async (_, done) => seen.push(done) });
    expect(seen).toEqual([0, 7, 12]);
  });

  test('quotes a name that would break the line', async () => {
    const { rules } = await train(
      steps(1).map(({ x, y }) => ({ 'a\nb': x, y })),
      Y,
    );
    expect(rules[0]).toBe('if "a\\nb" <= 6 then no (7 rows)');
  });
});

describe('scoring', () => {
  test('an unseen level meets no condition', async () => {
    const rows = steps(1).map(({ y }) => ({ site: y === 'no' ? 'arm' : 'leg', y }));
    const model = await train(rows, Y);
    expect(model.rules[0]).toBe('if site = arm then no (7 rows)');
    expect(model.predict(['neck'])).toBe('yes');
  });

  test.each(['no', 'yes'])('a tie goes to the first class when %s is positive', async (positive) => {
    const model = await train(steps(1).slice(6, 8), { ...Y, positive });
    const [no, yes] = model.probabilities([0]);
    expect(no).toBeGreaterThan(yes);
    expect(no).toBeCloseTo(0.5, 10);
  });

  test('a pure rule has finite scores, and an infinite value is refused', async () => {
    const model = await train(steps(1), Y);
    expect(model.scores([0])[0]).toBeCloseTo(Math.log(1e-15));
    expect(model.scorer.score(Float64Array.of(Infinity), 1, new Float64Array(1))).toBe(false);
  });

  test.each([
    ['lengths', [0, 1]],
    ['lengths', [2, 0]],
    ['lengths', []],
    ['lengths', undefined],
    ['conditions', [1, 6, 0, 0.5]],
    ['conditions', [0, NaN, 0, 0.5]],
    ['conditions', [0, 6, 2, 0.5]],
    ['conditions', [0, 6, 0, 1.5]],
    ['classWeights', [7, 0]],
    ['classWeights', [7, 0, 0, 0]],
    ['classWeights', [7, -1, 0, 5]],
  ])('refuses saved %s of %j', async (name, values) => {
    const { trained, inputs, outcome } = await train(steps(1), Y);
    const arrays = { ...trained.arrays, [name]: values && new Float64Array(values) };
    expect(() => part.restore({ state: {}, arrays }, inputs, outcome)).toThrow(/corrupt/);
  });
});
