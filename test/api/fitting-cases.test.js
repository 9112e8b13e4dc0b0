// Small tables that have misled learners. Every learner inherits these tests by being listed in LEARNERS.
import { describe, expect, test } from 'vitest';
import { LEARNERS } from '../../src/api/learners.ts';
import { accumulate, fit, openTable, solve, specify } from '../../src/index.ts';
import { patients } from '../support/data.js';
import { largestGap, range } from '../support/plain.js';
import { PROBLEMS } from './problems.js';

const warned = (model, code) => model.summary.warnings.filter((warning) => warning.code === code);
const pick = (row, names) => Object.fromEntries(names.map((name) => [name, row[name]]));

const CASES = Object.keys(LEARNERS).flatMap((name) =>
  PROBLEMS.filter(({ task, title }) => title !== 'three classes' && LEARNERS[name].tasks.includes(task)).map(
    (problem) => ({ name, ...problem }),
  ),
);

describe.each(CASES)('$name on $title', ({ name, method, draw, options }) => {
  const quick = Object.entries({ hidden: 20, epochs: 20, gamma: 10, width: 2 }).filter(([option, value]) =>
    LEARNERS[name].options[option]?.test(value),
  );
  const OPTIONS = { model: name, ...options, ...(name !== 'logistic' && Object.fromEntries(quick)) };
  const rows = draw(150).map((row, i) => (i % 9 === 3 ? { ...row, marker: null } : row));
  const answers = (model, some = rows) => model[`${method}Batch`](some);
  const expected = async () => answers(await fit(rows, OPTIONS));

  test('a column that is constant but for rounding has no effect', async () => {
    const data = rows.map((row, i) => ({ ...row, dose: row.age > 60 || i % 7 === 0 ? 0.3 : 0.1 + 0.2 }));
    const model = await fit(data, OPTIONS);
    expect(warned(model, 'constant-column')).toMatchObject([{ column: 'dose' }]);
    const moved = data.map((row) => ({ ...row, dose: 0.31 }));
    expect(largestGap(answers(model, moved), answers(model, data))).toBeLessThan(1e-9);
  });

  test('adding a constant to a column changes nothing', async () => {
    const [near, far] = [0, 20180130].map((shift) =>
      rows.map((row, i) => ({
        ...row,
        band: shift + (row.age > 60 ? 2 : 0) + (i % 2),
        amount: shift + Math.round(Math.exp(row.age / 10)),
      })),
    );
    const [a, b] = [answers(await fit(near, OPTIONS), near), answers(await fit(far, OPTIONS), far)];
    expect(largestGap(a, b)).toBeLessThan(1e-5);
  });

  test('weights that sum to 1 give the fit of unit weights, or a warning', async () => {
    const model = await fit(rows, { ...OPTIONS, weights: rows.map(() => 1 / rows.length) });
    if (LEARNERS[name].relativeWeights)
      expect(largestGap(answers(model), await expected())).toBeLessThan(1e-3);
    expect(warned(model, 'small-weights')).toHaveLength(LEARNERS[name].relativeWeights ? 0 : 1);
  });

  // As in Weka, bayes-net looks for parents among earlier inputs, and mlp draws its first weights column by column.
  if (!['bayes-net', 'mlp'].includes(name))
    test('columns in another order give the same scores', async () => {
      const names = Object.keys(rows[0]).reverse();
      const model = await fit(
        rows.map((row) => pick(row, names)),
        OPTIONS,
      );
      expect(model.inputs.map((input) => input.name)).toEqual(['stage', 'marker', 'age']);
      const arrays = rows.map(({ stage, marker, age }) => [stage, marker, age]);
      expect(largestGap(answers(model, arrays), await expected())).toBeLessThan(1e-5);
    });
});

test('a spec gives the same model from columns in another order', async () => {
  const rows = patients(300).map((row, i) => (i % 9 === 3 ? { ...row, marker: null } : row));
  const scores = [];
  for (const data of [rows, rows.map((row) => pick(row, ['marker', 'stage', 'died', 'age']))]) {
    const spec = await specify(data, { target: 'died', hidden: 20 });
    scores.push((await solve(await accumulate(spec, data))).probabilitiesBatch(rows));
  }
  expect(largestGap(...scores)).toBeLessThan(1e-6);
});

test('prediction intervals follow their input in columns that are not sorted', async () => {
  const rows = range(1500).map((i) => ({
    z: i % 2,
    m: i % 7,
    a: i % 5,
    y: (i % 2 ? 10 : 1) * Math.sin(i * i),
  }));
  const model = await fit(rows, { target: 'y', task: 'regression', effort: 'quick' });
  const width = (z) => model.predictionInterval({ z, m: 1, a: 1 }, 0.9).reduce((low, high) => high - low);
  expect(width(1)).toBeGreaterThan(4 * width(0));
});

test.each(['', 'Unnamed: 0'])('a row index called "%s" is no input, wherever it stands', async (name) => {
  const text = [`x,${name},y`, ...range(40).map((i) => `${i % 7},${i},${i < 20}`)].join('\n');
  const model = await fit(await openTable(new TextEncoder().encode(text)), {
    target: 'y',
    model: 'naive-bayes',
  });
  expect(model.inputs.map((input) => input.name)).toEqual(['x']);
  expect(warned(model, 'index-column')).toHaveLength(1);
});

test('tiny numbers and large whole numbers are not constant', async () => {
  const rows = range(90).map((i) => ({ tiny: (1 + (i % 3)) * 1e-12, large: 1e15 + (i % 2), y: i % 3 > 0 }));
  const model = await fit(rows, { target: 'y', model: 'ls-elr', hidden: 10 });
  expect(warned(model, 'constant-column')).toEqual([]);
  expect(model.predictBatch(rows)).toEqual(rows.map(({ y }) => y));
});

test('rounding does not set the scale of a column that is mostly one value', async () => {
  const rows = range(200).map((i) => {
    const x = i % 10 === 0 ? 5 : i % 3 ? 0.3 : 0.1 + 0.2;
    return { x, y: 50 + 2 * x + Math.sin(i) };
  });
  const model = await fit(rows, { target: 'y', task: 'regression', model: 'elm', hidden: 10 });
  expect(Math.abs(model.predict({ x: 0.31 }) - 50.6)).toBeLessThan(0.5);
});

test.each(['auto', 'ls-elr', 'logistic', 'sums'])(
  'for %s, costs apply to probabilities without the class weights',
  async (model) => {
    const rows = patients(400).filter(({ died }, i) => died === 'no' || i % 4 === 0);
    const threshold = { falsePositiveCost: 1, falseNegativeCost: 9 };
    const options = { target: 'died', classWeights: 'balanced', threshold };
    const fitted =
      model === 'sums'
        ? await solve(await accumulate(await specify(rows, { ...options, hidden: 10 }), rows))
        : await fit(rows, { ...options, model, ...(model === 'ls-elr' && { hidden: 10 }) });
    const [no, yes] = fitted.summary.classRows;
    expect(fitted.threshold / (1 - fitted.threshold)).toBeCloseTo(no / yes / 9, 9);
  },
);

test.each([true, false])(
  'a model says that its rows have outgrown the spec (keepRows: %s)',
  async (keepRows) => {
    const year = range(1440).map((i) => ({
      day: new Date(Date.UTC(2024, 0, 1 + (i >> 2))),
      x: i % 5,
      y: i + (i % 5),
    }));
    const january = year.slice(0, 124);
    const spec = await specify(january, {
      target: 'y',
      task: 'regression',
      model: 'elm',
      hidden: 5,
      keepRows,
    });
    const sums = await accumulate(spec, january);
    expect(warned(await solve(sums), 'outgrown-spec')).toEqual([]);
    const model = await solve((await accumulate(sums, year.slice(124))).toBytes());
    expect(warned(model, 'outgrown-spec')).toMatchObject([{ column: 'day', value: 1316 }]);
    expect(model.check(year[10])).toEqual([]);
    expect(model.check(year[400])).toMatchObject([{ code: 'out-of-range', column: 'day' }]);
  },
);

// The three classes are bands of age, which therefore gives them away.
describe.each(PROBLEMS.filter(({ title }) => title !== 'three classes'))(
  'an input that gives away $title',
  ({ task, draw, options }) => {
    const model = { classification: 'naive-bayes', regression: 'elm', survival: 'cox' }[task];
    const suspects = async (rows) =>
      warned(
        await fit(rows, { ...options, model, ...(model === 'elm' && { hidden: 5 }) }),
        'outcome-leak',
      ).map(({ column }) => column);
    const rows = draw(500);
    const LEAKS = {
      classification: [
        ({ died }, i) => `${died}${i % 3}`,
        ({ died }, i) => 19_000 + (i % 97) + 100 * (died.charCodeAt(0) % 7),
      ],
      regression: [({ died }, i) => 1.2 * died + (i % 3) / 10],
      survival: [
        ({ died }, i) => (died ? ['heart', 'cancer'][i % 2] : null),
        (row) => 19_000 + row[options.time],
      ],
    };

    test('is named, and no other is', async () => {
      expect(await suspects(rows)).toEqual([]);
      for (const leak of LEAKS[task])
        expect(await suspects(rows.map((row, i) => ({ ...row, later: leak(row, i) })))).toEqual(['later']);
    });
  },
);
