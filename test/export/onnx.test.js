// Exported models, checked by `onnx.checker` and run by Python's onnxruntime, against the models' own answers.
import { existsSync, readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { createModel } from '../../src/api/learners.ts';
import { coreOf } from '../../src/api/model.ts';
import { ACTIVATIONS } from '../../src/engine/activations.ts';
import { DATE_PART_GRAPHS } from '../../src/export/derived.ts';
import { restoreLayer } from '../../src/features/layer.ts';
import { load } from '../../src/index.ts';
import { DATE_PARTS } from '../../src/learners/derived/restore.ts';
import { toOnnx } from '../../src/onnx.ts';
import { load as loadToScore } from '../../src/score.ts';
import { projectPath } from '../support/data.js';
import { largestGap, meanGap } from '../support/plain.js';
import { elr, scratchFolder } from '../support/process.js';
import { expectThrow } from '../support/refusal.js';
import { describeIf } from '../support/shared.js';
import { CASES, withAwkwardRows } from './cases.js';
import { answersOf, columnsOf, hasRuntime, LACKS_RUNTIME, runOnnx } from './runtime.js';

const fixture = (name) => projectPath(`test/fixtures/learners/${name}.elr`);
const saved = (name) => load(readFileSync(fixture(name)));
const OUTPUTS = { classifier: 'probabilities', regressor: 'predictions', survival: 'risks' };

/** The same model, scored without the 16-bit rounding of its hidden layer. */
function inDoubles(model) {
  const { meta, arrays } = coreOf(model);
  const state = JSON.parse(JSON.stringify(meta.state), (key, value) => (key === 'precision' ? 'f64' : value));
  return createModel({ ...meta, state }, arrays);
}

/** A date in milliseconds and an infinity, between rows that are sound. */
const REFUSED = [{}, { joined: 1.7e12 }, { amount: -Infinity }, {}];

describeIf(hasRuntime(), LACKS_RUNTIME)('in onnxruntime', () => {
  const runs = {};
  beforeAll(async () => {
    for (const [title, make] of Object.entries(CASES)) {
      const [model, rows] = await make();
      runs[title] = { model, rows: withAwkwardRows(model, rows) };
    }
    const { model, rows } = runs['auto, causes'];
    runs.refused = { model, rows: REFUSED.map((cells) => ({ ...rows[0], ...cells })) };
    const all = Object.values(runs);
    const jobs = all.map(({ model, rows }) => ({
      bytes: toOnnx(model),
      columns: columnsOf(model.inputs, rows),
    }));
    for (const [at, result] of runOnnx(jobs).entries()) Object.assign(all[at], result);
  }, 300_000);

  test.each(Object.keys(CASES))('%s gives the answers of the model', (title) => {
    const { model, rows, error, domains, all, first, none } = runs[title];
    expect(error).toBeUndefined();
    expect(['', 'ai.onnx.ml']).toEqual(expect.arrayContaining(domains));
    const name = OUTPUTS[model.kind];
    const { shape, values } = all[name];
    const [own, exact] = [model, inDoubles(model)].map((each) => answersOf(each, rows));
    const width = own.length / rows.length;
    expect(shape).toEqual([rows.length, width]);
    expect(values.every(Number.isFinite)).toBe(true);
    const scale = model.kind === 'regressor' ? Math.max(...exact.map(Math.abs)) : 1;
    // Far beyond its last knot, a spline is a small difference of large cubes, which each side rounds in its own way.
    expect(largestGap(values, exact)).toBeLessThan((model.summary.splines ? 1e-6 : 1e-9) * scale);
    expect(meanGap(values, own)).toBeLessThan(1e-3 * scale);
    expect(largestGap(first[name].values, exact.slice(0, width))).toBeLessThan(1e-9 * scale);
    expect(none[name].shape).toEqual([0, width]);
  });

  test('the cases reach every part of a model', () => {
    const cores = Object.values(runs).map(({ model }) => coreOf(model));
    const some = (holds) => cores.some(({ meta, arrays }) => holds({ ...meta, arrays }));
    const hasUnits = (kind) => (arrays) =>
      arrays.linearGains &&
      restoreLayer(arrays, arrays.scaling.length / 8).blocks.some(
        (block) => block.kind === kind && block.biases.length + block.factors.length > 0,
      );
    const parts = {
      ...Object.fromEntries(
        Object.keys(ACTIVATIONS).map((kind) => [kind, ({ arrays }) => hasUnits(kind)(arrays)]),
      ),
      mixture: ({ state, arrays }) => state?.network && arrays['trees/leaves'],
      wrappedRange: ({ arrays }) =>
        arrays['trees/splitRanges']?.some((range) => (range & 255) + (range >> 8) > 255),
      logarithmic: ({ state }) => state?.logarithmic,
      dateParts: ({ state }) => DATE_PARTS.every((_, k) => state?.derived?.some(({ part }) => part === k)),
      largeCategory: ({ state }) => state?.derived?.some(({ levels }) => levels),
      bentLink: ({ link }) => link.some(([, , below, above]) => below !== above),
      trend: ({ outcome }) => outcome.hazards?.trend && outcome.hazards.baselines.length > 1,
      coxOfFormat1: ({ arrays }) => arrays.logHazards,
    };
    expect(Object.keys(parts).filter((name) => !some(parts[name]))).toEqual([]);
  });

  test.each([
    'auto, causes',
    'irls-elr, causes',
    'recalibrated cox, causes',
    'effects that change with time',
  ])('%s gives the risk of each cause', (title) => {
    const { model, rows, all, metadata } = runs[title];
    const exact = inDoubles(model);
    const risks = rows.flatMap((row) => model.horizons.flatMap((horizon) => exact.risks(row, horizon)));
    expect(all.risks_by_cause.shape).toEqual([rows.length, 3, 2]);
    expect(largestGap(all.risks_by_cause.values, risks)).toBeLessThan(1e-9);
    expect(metadata).toMatchObject({ kind: 'survival', horizons: [3, 3.1, 12], causes: ['left', 'died'] });
  });

  test('a row that the model refuses gets NaN, and leaves the others alone', () => {
    const { model, rows, all } = runs.refused;
    for (const row of rows.slice(1, 3)) expectThrow(() => model.risk(row, 3), 'BAD_VALUE');
    for (const { values } of Object.values(all)) {
      const width = values.length / rows.length;
      expect(values.map(Number.isNaN)).toEqual(
        [false, true, true, false].flatMap((is) => Array(width).fill(is)),
      );
    }
  });

  test('the metadata says how to call the graph and how to read its answers', () => {
    const { metadata } = runs['auto, first of two'];
    expect(metadata).toMatchObject({
      kind: 'classifier',
      learner: 'auto',
      target: 'left',
      classes: ['no', 'yes'],
      positive: 'no',
      threshold: 0.3,
    });
    expect(metadata.inputs).toContainEqual({ name: 'joined', column: 'joined', type: 'date' });
    expect(runs['auto, three'].metadata).not.toHaveProperty('threshold');
    expect(runs['elm, numbers'].metadata.targets).toEqual(['noisy', 'months']);
    expect(runs['odd columns'].metadata.inputs.slice(0, 3)).toEqual([
      { name: 'probabilities_', column: 'probabilities', type: 'number' },
      { name: 'constant_1', column: 'constant_1', type: 'category' },
      { name: 'größe [0]', column: 'größe [0]', type: 'number' },
    ]);
  });
});

describe('toOnnx', () => {
  test.each(['naive-bayes', 'bayes-net', 'mlp', 'part'])(
    'refuses %s, and names the learners that it takes',
    (name) => {
      const message = new RegExp(`"${name}" model cannot be exported to ONNX.*auto, trees.*logistic, cox`);
      expectThrow(() => toOnnx(saved(`${name}.two`)), 'UNSUPPORTED_MODEL', message);
    },
  );

  test('refuses what is not a model', () => {
    expectThrow(() => toOnnx(readFileSync(fixture('auto.two'))), 'BAD_OPTION', /from fit or load/);
  });

  test('gives the same bytes for a model that /score loaded, in a buffer of their own', () => {
    const bytes = toOnnx(loadToScore(readFileSync(fixture('auto.two'))));
    expect(Buffer.compare(bytes, toOnnx(saved('auto.two')))).toBe(0);
    expect(bytes.buffer.byteLength).toBe(bytes.length);
  });

  test('knows every part of a date', () => expect(DATE_PART_GRAPHS).toHaveLength(DATE_PARTS.length));
});

describe('elr export', () => {
  const path = scratchFolder();

  test('writes ONNX where the name ends in .onnx', () => {
    const out = path('model.ONNX');
    const { stdout } = elr(['export', fixture('cox.splines'), '--out', out, '--json']);
    const bytes = toOnnx(saved('cox.splines'));
    expect(JSON.parse(stdout)).toEqual({ out, bytes: bytes.length, holdsRows: false });
    expect(Buffer.compare(readFileSync(out), bytes)).toBe(0);
  });

  test.each([
    ['part.two', [], /cannot be exported to ONNX/],
    ['ls-klr.two', [], /read patients' rows out of it.*--include-training-rows/s],
    ['cox.splines', ['--time-unit', 'months'], /--time-unit is for a calculator page/],
  ])('refuses %s %j, and writes nothing', (name, flags, message) => {
    const { status, stderr } = elr(['export', fixture(name), '--out', path('refused.onnx'), ...flags]);
    expect(stderr).toMatch(message);
    expect(status).toBeGreaterThan(0);
    expect(existsSync(path('refused.onnx'))).toBe(false);
  });
});
