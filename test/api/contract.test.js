// What every learner must do. A learner inherits these tests by being listed in LEARNERS.
import { beforeAll, describe, expect, test } from 'vitest';
import { LEARNERS } from '../../src/api/learners.ts';
import { evaluate, fit, load } from '../../src/index.ts';
import { patients } from '../support/data.js';
import { largestGap, meanGap, normals, range } from '../support/plain.js';
import { expectRejection, expectThrow } from '../support/refusal.js';

const rows = patients(240).map((row, i) => (i % 17 === 3 ? { ...row, marker: null } : row));
const fresh = patients(400, 2);

// Cox has no classes to learn. test/survival puts every learner through the same on follow-up.
describe.each(Object.keys(LEARNERS).filter((name) => name !== 'cox'))('%s', (name) => {
  const { options: rules } = LEARNERS[name];
  /** Those of the options that this learner takes. */
  const accepted = (options) =>
    Object.fromEntries(Object.entries(options).filter(([option, value]) => rules[option]?.test(value)));
  const OPTIONS = { model: name, target: 'died', ...accepted({ hidden: 30 }) };
  /** Nothing is tuned, so nothing depends on folds. */
  const FIXED = { ...OPTIONS, ...accepted({ penalty: 'l2', gamma: 2, calibration: 'none', width: 2 }) };
  let model;
  beforeAll(async () => {
    model = await fit(rows, OPTIONS);
  });

  test('learns: it ranks new rows well, and its probabilities add up to 1', async () => {
    expect(model).toMatchObject({
      kind: 'classifier',
      learner: name,
      classes: ['no', 'yes'],
      positive: 'yes',
    });
    expect((await evaluate(model, fresh)).auc).toBeGreaterThan(0.75);
    const totals = fresh.map(model.probabilities).map(([no, yes]) => no + yes);
    expect(
      largestGap(
        totals,
        fresh.map(() => 1),
      ),
    ).toBeLessThan(1e-12);
  });

  test('learns three classes', async () => {
    const banded = (some) =>
      some.map((row) => ({ ...row, died: row.age < 55 ? 'a' : row.age < 65 ? 'b' : 'c' }));
    const three = await fit(banded(rows), OPTIONS);
    expect(three).toMatchObject({ classes: ['a', 'b', 'c'], positive: undefined, threshold: undefined });
    expect((await evaluate(three, banded(fresh))).accuracy).toBeGreaterThan(0.7);
    const probabilities = three.probabilities(fresh[0]);
    expect(probabilities.reduce((sum, p) => sum + p)).toBeCloseTo(1, 12);
    expect(three.predict(fresh[0])).toBe(three.classes[probabilities.indexOf(Math.max(...probabilities))]);
  });

  test('refits agree to the byte, from an array or a stream, and leave the data alone', async () => {
    const copy = structuredClone(rows);
    expect((await fit(copy, OPTIONS)).toBytes()).toEqual(model.toBytes());
    expect(copy).toEqual(rows);
    async function* stream() {
      yield* rows;
    }
    expect((await fit(stream, OPTIONS)).toBytes()).toEqual(model.toBytes());
  });

  test('batching changes no bit', () => {
    const many = patients(1030, 3);
    const expected = many.flatMap(model.probabilities);
    for (const count of [0, 1, 3, 4, 5, 1024, 1030])
      expect([...model.probabilitiesBatch(many.slice(0, count))]).toEqual(expected.slice(0, 2 * count));
    expect(model.predictBatch(fresh)).toEqual(fresh.map(model.predict));
    expect([...model.scoresBatch(fresh)]).toEqual(fresh.flatMap(model.scores));
  });

  test('a row of weight 0 is as if it were absent', async () => {
    const weights = rows.map((_, i) => (i % 4 ? 1 : 0));
    const weighted = await fit(rows, { ...FIXED, weights });
    const dropped = await fit(
      rows.filter((_, i) => weights[i]),
      FIXED,
    );
    expect(weighted.summary.leftOut.zeroWeight).toBe(60);
    expect(meanGap(weighted.probabilitiesBatch(fresh), dropped.probabilitiesBatch(fresh))).toBeLessThan(1e-9);
  });

  // Scaling and drawn units come from the rows, not their weights. So this holds where both can be fixed.
  const layer = { weights: normals(12, 3), biases: normals(1, 12, 2)[0] };
  const PINNED = {
    ...FIXED,
    hidden: undefined,
    precision: 'f64',
    ...accepted({ scale: false, clip: false, layer }),
  };
  if (PINNED.scale === false && (!rules.hidden || PINNED.layer)) {
    test('whole weights equal repeated rows', async () => {
      const x = normals(90, 3, 3);
      const y = x.map(([a, b], i) => a + b * b + Math.sin(i) > 1);
      const weights = range(90).map((i) => 1 + (i % 3));
      const repeat = (values) => values.flatMap((value, i) => new Array(weights[i]).fill(value));
      const weighted = await fit({ x, y }, { ...PINNED, target: undefined, weights });
      const repeated = await fit({ x: repeat(x), y: repeat(y) }, { ...PINNED, target: undefined });
      expect(largestGap(weighted.probabilitiesBatch(x), repeated.probabilitiesBatch(x))).toBeLessThan(1e-6);
    });
  }

  test('reloads from bytes and from JSON', () => {
    const bytes = model.toBytes();
    for (const saved of [bytes, bytes.buffer, JSON.parse(JSON.stringify(model))]) {
      const loaded = load(saved);
      expect(loaded.probabilitiesBatch(fresh)).toEqual(model.probabilitiesBatch(fresh));
      expect([loaded.inputs, loaded.summary]).toEqual([model.inputs, model.summary]);
      expect(loaded.toBytes()).toEqual(bytes);
    }
  });

  test('cannot be changed', () => {
    const before = model.probabilities(fresh[0]);
    const bytes = model.toBytes();
    const loaded = load(bytes);
    bytes.fill(0);
    loaded.toBytes().fill(0);
    expect(() => loaded.classes.reverse()).toThrow(TypeError);
    expect(() => Object.assign(loaded, { threshold: 0 })).toThrow(TypeError);
    expect(load(loaded.toBytes()).probabilities(fresh[0])).toEqual(before);
  });

  test('scores blank, unseen and huge values finitely', () => {
    const odd = [
      { age: null, marker: '', stage: NaN },
      { age: 60, marker: 0, stage: 'IV' },
      { age: 1e308, marker: -1e308, stage: 'I' },
    ];
    expect(model.probabilitiesBatch(odd).every((p) => p >= 0 && p <= 1)).toBe(true);
  });

  test('refuses bad training data', async () => {
    const attempt = (data, options) => fit(data, { ...OPTIONS, ...options });
    await expectRejection(attempt([]), 'BAD_DATA', /no rows/);
    await expectRejection(
      attempt(rows.map((row) => ({ ...row, died: 'no' }))),
      'BAD_DATA',
      /only one class, "no"/,
    );
    await expectRejection(
      attempt(rows.with(7, { ...rows[7], age: Infinity })),
      'BAD_VALUE',
      /"age" on row 7/,
    );
    await expectRejection(attempt(rows, { weights: rows.map((_, i) => 5 - i) }), 'BAD_VALUE', /row 6 is -1/);
    await expectRejection(attempt(rows, { target: 'dead' }), 'MISSING_COLUMN', /"dead"/);
    await expectRejection(attempt(rows, { signal: AbortSignal.abort() }), 'ABORTED');
  });

  test('refuses an unknown option, and nonsense for each of its own', async () => {
    await expectRejection(fit(rows, { ...OPTIONS, sede: 1 }), 'BAD_OPTION', /no option "sede"/);
    for (const option of Object.keys(rules))
      await expectRejection(fit(rows, { ...OPTIONS, [option]: NaN }), 'BAD_OPTION', option);
  });

  test('refuses bad rows to score', () => {
    expectThrow(() => model.predict({ age: 60, stage: 'I' }), 'MISSING_COLUMN', /"marker"/);
    expectThrow(() => model.predict({ ...fresh[0], age: 'old' }), 'BAD_VALUE', /"old" for "age"/);
    expectThrow(() => model.predictBatch([fresh[0], [60, Infinity, 'I']]), 'BAD_VALUE', /Row 1 .*"marker"/);
    expectThrow(() => model.predict([60, 0]), 'BAD_DATA', /2 values.*3 inputs/);
    expectThrow(() => model.predict(null), 'BAD_DATA');
  });
});
