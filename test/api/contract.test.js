// What every learner must do on every task that it declares. A learner inherits these tests by being listed in LEARNERS.
import { beforeAll, describe, expect, test } from 'vitest';
import { LEARNERS } from '../../src/api/learners.ts';
import { createPool, drift, evaluate, fit, load } from '../../src/index.ts';
import { isPortable } from '../../src/learners/portable.ts';
import { load as loadToScore } from '../../src/score.ts';
import { TASKS } from '../../src/tasks/index.ts';
import { largestGap, meanGap, normals, range } from '../support/plain.js';
import { expectRejection, expectThrow } from '../support/refusal.js';
import { PROBLEMS } from './problems.js';

const CASES = Object.keys(LEARNERS).flatMap((name) =>
  PROBLEMS.map((problem) => ({ name, ...problem, declared: LEARNERS[name].tasks.includes(problem.task) })),
);

test('every task has a problem to test it on', () => {
  const names = Object.values(TASKS).map(({ name }) => name);
  expect(new Set(PROBLEMS.map(({ task }) => task))).toEqual(new Set(names));
});

test.each(CASES.filter(({ declared }) => !declared))('$name refuses $title', ({ name, draw, options }) =>
  expectRejection(fit(draw(50), { ...options, model: name }), 'BAD_OPTION', `${name} is for`),
);

describe.each(CASES.filter(({ declared }) => declared))('$name on $title', (problem) => {
  const { name, method, draw, one } = problem;
  const declared = LEARNERS[name].options;
  const withBlanks = (some) => some.map((row, i) => (i % 17 === 3 ? { ...row, marker: null } : row));
  const rows = withBlanks(draw(problem.rows ?? 240));
  const fresh = draw(problem.rows ?? 400, 2);
  const answers = (model, some) => model[`${method}Batch`](some);
  /** Those of the options that this learner takes. */
  const accepted = (options) =>
    Object.fromEntries(Object.entries(options).filter(([option, value]) => declared[option]?.test(value)));
  const OPTIONS = { model: name, ...problem.options, ...accepted({ hidden: 30, ...problem.quick }) };
  /** Nothing is tuned, so nothing depends on folds. */
  const FIXED = { ...OPTIONS, ...accepted({ penalty: 'l2', gamma: 2, calibration: 'none', width: 2 }) };
  let model;
  beforeAll(async () => {
    model = await fit(rows, OPTIONS);
  });

  test('learns', async () => {
    expect(model.learner).toBe(name);
    expect(model.inputs.map((input) => input.name)).toEqual(['age', 'marker', 'stage']);
    problem.expectLearned(model, fresh, await evaluate(model, fresh));
  });

  test('refits agree to the byte, from an array or a stream, and leave the data alone', async () => {
    const copy = structuredClone(rows);
    async function* stream() {
      yield* copy;
    }
    expect((await fit(stream, OPTIONS)).toBytes()).toEqual(model.toBytes());
    expect(copy).toEqual(rows);
  });

  test('batching and the pool change no bit', async () => {
    const many = draw(1030, 3);
    const expected = many.flatMap((row) => one(model, row));
    const width = expected.length / many.length;
    for (const count of [0, 1, 3, 4, 5, 1024, 1030])
      expect([...answers(model, many.slice(0, count))]).toEqual(expected.slice(0, width * count));
    expect([...(await answers(createPool(model, { threads: 1 }), many))]).toEqual(expected);
  });

  test('a row of weight 0 is as if it were absent', async () => {
    const weights = rows.map((_, i) => (i % 4 ? 1 : 0));
    const weighted = await fit(rows, { ...FIXED, weights });
    const dropped = await fit(
      rows.filter((_, i) => weights[i]),
      FIXED,
    );
    expect(weighted.summary.leftOut.zeroWeight).toBe(rows.length / 4);
    expect(meanGap(answers(weighted, fresh), answers(dropped, fresh))).toBeLessThan(1e-9);
  });

  test('reloads from bytes and from JSON', () => {
    const bytes = model.toBytes();
    for (const saved of [bytes, bytes.buffer, JSON.parse(JSON.stringify(model))]) {
      const loaded = load(saved);
      expect(answers(loaded, fresh)).toEqual(answers(model, fresh));
      expect([loaded.inputs, loaded.summary]).toEqual([model.inputs, model.summary]);
      expect(loaded.toBytes()).toEqual(bytes);
    }
  });

  test(isPortable(name) ? '/score loads it' : '/score refuses it', () => {
    if (isPortable(name)) expect(answers(loadToScore(model.toBytes()), fresh)).toEqual(answers(model, fresh));
    else expectThrow(() => loadToScore(model.toBytes()), 'UNSUPPORTED_MODEL', name);
  });

  test('has a profile, which tells fresh rows from changed ones', async () => {
    expect((await drift(model, withBlanks(fresh))).drifted).toBe(false);
    const { byInput, byOutput } = await drift(
      model,
      fresh.map((row) => ({ ...row, age: 3 * row.age })),
    );
    expect([byInput[0].name, byInput[0].status, byOutput[0].status]).toEqual(['age', 'drifted', 'drifted']);
  });

  test('cannot be changed', () => {
    const before = one(model, fresh[0]);
    const bytes = model.toBytes();
    const loaded = load(bytes);
    bytes.fill(0);
    loaded.toBytes().fill(0);
    expect(() => (loaded.classes ?? loaded.targets ?? loaded.horizons).push(1)).toThrow(TypeError);
    expect(() => Object.assign(loaded, { threshold: 0 })).toThrow(TypeError);
    expect(one(load(loaded.toBytes()), fresh[0])).toEqual(before);
  });

  test('gives possible answers for blank, unseen and huge values', () => {
    const odd = [
      { age: null, marker: '', stage: NaN },
      { age: 60, marker: 0, stage: 'IV' },
      { age: 1e308, marker: -1e308, stage: 'I' },
    ];
    const [low, high] = problem.bounds;
    expect([...answers(model, odd)].filter((value) => !(value >= low && value <= high))).toEqual([]);
  });

  test('refuses bad training data', async () => {
    const attempt = (data, options) => fit(data, { ...OPTIONS, ...options });
    await expectRejection(attempt([]), 'BAD_DATA', /no rows/);
    await expectRejection(
      attempt(rows.with(7, { ...rows[7], age: Infinity })),
      'BAD_VALUE',
      /"age" on row 7/,
    );
    await expectRejection(attempt(rows, { weights: rows.map((_, i) => 5 - i) }), 'BAD_VALUE', /row 6 is -1/);
    await expectRejection(attempt(rows.map(({ died, ...row }) => row)), 'MISSING_COLUMN', /"died"/);
    await expectRejection(attempt(rows, { signal: AbortSignal.abort() }), 'ABORTED');
  });

  test('refuses an unknown option, and nonsense for each of its own', async () => {
    await expectRejection(fit(rows, { ...OPTIONS, sede: 1 }), 'BAD_OPTION', /no option "sede"/);
    for (const option of Object.keys(declared)) {
      const error = await fit(rows, { ...OPTIONS, [option]: NaN }).catch((reason) => reason);
      expect(error).toMatchObject({ code: 'BAD_OPTION', options: [option] });
    }
  });

  test('refuses bad rows to score', () => {
    expectThrow(() => one(model, { age: 60, stage: 'I' }), 'MISSING_COLUMN', /"marker"/);
    expectThrow(() => one(model, { ...fresh[0], age: 'old' }), 'BAD_VALUE', /"old" for "age"/);
    expectThrow(() => answers(model, [fresh[0], [60, Infinity, 'I']]), 'BAD_VALUE', /Row 1 .*"marker"/);
    expectThrow(() => one(model, [60, 0]), 'BAD_DATA', /2 values.*3 inputs/);
    expectThrow(() => one(model, null), 'BAD_DATA');
  });
});

// Scaling and drawn units come from the rows, not their weights. So this holds for the learners where both can be fixed.
test.each([
  ['ls-elr', { layer: { weights: normals(12, 3), biases: normals(1, 12, 2)[0] }, calibration: 'none' }],
  ['irls-elr', { layer: { weights: normals(12, 3), biases: normals(1, 12, 2)[0] }, calibration: 'none' }],
  ['elm', { layer: { weights: normals(12, 3), biases: normals(1, 12, 2)[0] }, calibration: 'none' }],
  ['ls-klr', { width: 2, calibration: 'none' }],
  ['irls-klr', { width: 2, calibration: 'none' }],
  ['logistic', { penalty: 'l2' }],
])('for %s, whole weights equal repeated rows', async (model, own) => {
  const options = { model, gamma: 2, precision: 'f64', scale: false, clip: false, ...own };
  const x = normals(90, 3, 3);
  const y = x.map(([a, b], i) => a + b * b + Math.sin(i) > 1);
  const weights = range(90).map((i) => 1 + (i % 3));
  const repeat = (values) => values.flatMap((value, i) => new Array(weights[i]).fill(value));
  const weighted = await fit({ x, y }, { ...options, weights });
  const repeated = await fit({ x: repeat(x), y: repeat(y) }, options);
  expect(largestGap(weighted.probabilitiesBatch(x), repeated.probabilitiesBatch(x))).toBeLessThan(1e-6);
});

test.each(CASES.filter(({ declared, title }) => declared && title === 'two classes'))(
  '$name refuses one class',
  ({ name, draw, options }) => {
    const rows = draw(50).map((row) => ({ ...row, died: 'no' }));
    return expectRejection(fit(rows, { ...options, model: name }), 'BAD_DATA', /only one class, "no"/);
  },
);
