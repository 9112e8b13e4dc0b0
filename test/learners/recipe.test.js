import { describe, expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.js';
import { openData } from '../../src/data/memory-table.js';
import { encodeMatrix } from '../../src/engine/matrix-kernels.js';
import { WorkerPool } from '../../src/engine/worker-pool.js';
import { fit } from '../../src/index.js';
import { readContainer } from '../../src/io/container.js';
import { sumPass } from '../../src/learners/extreme/accumulate.js';
import { countRepeats, hasRepeats } from '../../src/learners/extreme/distinct.js';
import { prepareLayer } from '../../src/learners/extreme/specify.js';
import { foldedBlocks } from '../../src/learners/tuning/folds.js';
import { symmetricEigen } from '../../src/linalg/statistics.js';
import { gram, matmul, solve } from '../../src/linalg.js';
import { auc, calibrationMetrics } from '../../src/metrics.js';
import { classTargets } from '../../src/tasks/classification/targets.ts';
import { assignRoles, surveyData } from '../../src/tasks/dataset.ts';

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Simulated rows with a known risk. */
function simulate(rows, inputs, logit, seed) {
  const random = createRandom(seed);
  const x = Array.from({ length: rows }, () => Array.from({ length: inputs }, random.normal));
  const risk = x.map((row) => 1 / (1 + Math.exp(-logit(row))));
  return { x, risk, y: risk.map((p) => (random.uniform() < p ? 1 : 0)) };
}

const risksOf = (model, x) => model.probabilitiesBatch(x).filter((_, at) => at % 2 === 1);
const curved = ([a, b, c, d]) => a * b + Math.sin(2 * c) + 0.8 * d;

describe('calibration on simulated data', () => {
  test('the slope is within 0.95..1.05', async () => {
    const model = await fit(simulate(30_000, 6, curved, 1), { hidden: 200 });
    const { x, y } = simulate(60_000, 6, curved, 2);
    expect(Math.abs(calibrationMetrics(y, risksOf(model, x)).slope - 1)).toBeLessThan(0.05);
  });

  test('with 1% events, risk is within 20% of the truth in the lower half and in the top 1%', async () => {
    const rare = ([a, b, c]) => -5.6 + 0.8 * a + 0.7 * Math.abs(b) + (c > 1 ? 0.8 : 0);
    const model = await fit(simulate(100_000, 6, rare, 3), { hidden: 200 });
    const { x, risk } = simulate(50_000, 6, rare, 4);
    expect(mean(risk)).toBeCloseTo(0.01, 2);
    const predicted = risksOf(model, x);
    const order = [...predicted.keys()].sort((i, j) => predicted[i] - predicted[j]);
    for (const part of [order.slice(0, 25_000), order.slice(-500)]) {
      const ratio = mean(part.map((i) => predicted[i])) / mean(part.map((i) => risk[i]));
      expect(Math.abs(ratio - 1)).toBeLessThan(0.2);
    }
  });
});

describe('the default layer', () => {
  test('finds two thresholds among forty inputs, and tunes without the rows that found them', async () => {
    const steps = (row) => (row[7] > 0.5 ? 2.5 : 0) + (Math.abs(row[23]) > 1 ? 2.5 : 0) - 1.5;
    const model = await fit(simulate(3000, 40, steps, 5), { hidden: 200 });
    const { x, y, risk } = simulate(5000, 40, steps, 6);
    expect(auc(y, risksOf(model, x))).toBeGreaterThan(auc(y, risk) - 0.015);
    expect(model.summary.tuning.rows).toBe(1500);
  });

  test('claims nothing on labels that are noise', async () => {
    const model = await fit(
      simulate(2000, 20, () => 0, 7),
      { hidden: 200 },
    );
    expect(Math.abs(model.summary.tuning.auc - 0.5)).toBeLessThan(0.04);
  });

  test("hidden: 'auto' takes the widest layer on a few rows", async () => {
    const model = await fit(
      simulate(150, 2, ([a, b]) => 6 * a * b, 8),
      { hidden: 'auto' },
    );
    expect(model.summary).toMatchObject({ hidden: 4000, solver: 'dual' });
  });

  test('carries no training row: those are no nearer to its centres than strangers are', async () => {
    const inputs = 12;
    const [members, strangers] = [9, 10].map((seed) => simulate(300, inputs, ([a, b]) => 6 * a * b, seed));
    const model = await fit(members, { gamma: 10 });
    const { weights, falloffs, diagonal, axes, scaling } = readContainer(model.toBytes()).arrays;
    expect(falloffs.length).toBe(500);
    // A Gaussian's weights are 2·falloff·Q·centre.
    const rows = Array.from({ length: axes.length / inputs }, (_, i) =>
      axes.subarray(i * inputs, (i + 1) * inputs),
    );
    const metric = Array.from(diagonal, (own, j) =>
      Array.from(diagonal, (_, k) => rows.reduce((sum, axis) => sum + axis[j] * axis[k], j === k ? own : 0)),
    );
    const centres = Array.from(falloffs, (falloff, unit) =>
      solve(
        metric,
        weights.subarray((500 + unit) * inputs, (501 + unit) * inputs).map((w) => w / (2 * falloff)),
      ),
    );
    const nearness = (points) =>
      [...members.x, ...strangers.x].map((row) => {
        const z = encodeMatrix(scaling, { data: Float64Array.from(row), rows: 1, cols: inputs }).data;
        return -Math.min(...points.map((point) => Math.hypot(...z.map((value, k) => value - point[k]))));
      });
    const isMember = [...members.x.map(() => 1), ...strangers.x.map(() => 0)];
    expect(auc(isMember, nearness(centres))).toBeLessThan(0.58);
    expect(model.summary.holdsRows).toBe(false);

    // The same search does find the rows that a kernel model keeps.
    const kept = readContainer((await fit(members, { model: 'ls-klr', gamma: 10 })).toBytes()).arrays.rows;
    expect(
      auc(isMember, nearness(members.x.map((_, i) => kept.subarray(i * inputs, (i + 1) * inputs)))),
    ).toBe(1);
  });
});

test('eigenvectors and eigenvalues rebuild their matrix', () => {
  const { x } = simulate(9, 9, () => 0, 11);
  const a = Float64Array.from(x.flatMap((row, i) => row.map((value, j) => value + x[j][i])));
  const { values, vectors } = symmetricEigen({ data: a, rows: 9, cols: 9 }, 1e-13);
  const scaled = x.map((_, i) => Array.from(values, (value, k) => value * vectors.data[k * 9 + i]));
  for (const [at, value] of matmul(scaled, vectors).data.entries()) expect(value).toBeCloseTo(a[at], 10);
});

test('counting repeated rows changes no bit of the sums', async () => {
  const random = createRandom(12);
  const x = Array.from({ length: 6000 }, () => [
    random.integer(3),
    random.integer(2),
    random.integer(9) || null,
  ]);
  const options = { weights: x.map(() => [0.3, 1, 7][random.integer(3)]) };
  const crew = new WorkerPool(1);
  const run = {
    seed: 1,
    precision: 'fast',
    warn() {},
    report() {},
    onRows: async () => {},
    crew: () => crew,
  };
  const data = await surveyData(
    assignRoles(await openData({ x, y: x.map(() => random.integer(2)) }), options),
    options,
    run,
  );
  const spec = (await prepareLayer(data, { layer: 'sigmoid' }, run)).draw(21);
  const sums = (blocks) =>
    sumPass(spec, classTargets(data.outcome, 2), { ...run, blocks, folds: 3, totalWeight: 2e4 }, crew);
  expect(hasRepeats(data.sample)).toBe(true);
  for await (const [rows] of countRepeats(foldedBlocks(data, 3, 1)))
    expect(rows.count).toBeLessThanOrEqual(3 * 2 * 9 * 3 * 2 * 3);
  expect(await sums(countRepeats(foldedBlocks(data, 3, 1)))).toEqual(await sums(foldedBlocks(data, 3, 1)));
});

test('with fewer rows than columns, the saved directions do not stay in the span of the rows', async () => {
  const data = simulate(20, 60, ([a]) => 3 * a, 13);
  const { weights, axes } = readContainer((await fit(data, { hidden: 400, gamma: 10 })).toBytes()).arrays;
  expect(axes.length).toBe(0);
  const gaussians = { data: weights.slice(200 * 60), rows: 200, cols: 60 };
  const { values } = symmetricEigen(gram(gaussians), 1e-12);
  expect(Math.min(...values) / Math.max(...values)).toBeGreaterThan(1e-3);
});

describe('regression', () => {
  const options = { model: 'elm', task: 'regression', hidden: 100 };
  const { x } = simulate(1200, 8, () => 0, 14);

  test("a target's fit does not depend on another's units", async () => {
    const run = (unit) =>
      fit({ x, y: x.map(([a, b]) => [Math.sin(3 * a), unit * Math.sin(3 * b)]) }, options);
    const [even, uneven] = [await run(1), await run(2 ** 20)];
    expect(uneven.summary.tuning.rmse[0]).toBeCloseTo(even.summary.tuning.rmse[0], 6);
  });

  test('a line far from 0 is followed to the end of a skewed input', async () => {
    const rows = x.map(([a, b]) => [Math.exp(a), b]);
    const y = rows.map(([a, b]) => 1e5 + 3 * a + b);
    const model = await fit({ x: rows, y }, { ...options, scale: false });
    expect(Math.max(...model.predictBatch(rows).map((value, i) => Math.abs(value - y[i])))).toBeLessThan(0.2);
  });
});

test('forty classes are calibrated', async () => {
  const random = createRandom(15);
  const make = (rows) => {
    const y = Array.from({ length: rows }, (_, i) => i % 40);
    return { y, x: y.map((k) => [(k % 8) + 0.3 * random.normal(), (k >> 3) + 0.3 * random.normal()]) };
  };
  const model = await fit(make(2000), { hidden: 150, layer: 'sigmoid', gamma: 1e4 });
  const { x, y } = make(2000);
  const p = model.probabilitiesBatch(x);
  const confidence = mean(y.map((_, i) => Math.max(...p.subarray(40 * i, 40 * i + 40))));
  expect(
    Math.abs(confidence - mean(model.predictBatch(x).map((label, i) => +(label === y[i])))),
  ).toBeLessThan(0.05);
});

test('a model that cannot be calibrated, or learned nothing, says so', async () => {
  const codes = async (data, options) =>
    (await fit(data, { hidden: 20, ...options })).summary.warnings.map(({ code }) => code);
  expect(await codes({ x: [[1], [2], [3], [4.5]], y: [0, 1, 1, 0] })).toContain('uncalibrated');
  const { x } = simulate(200, 2, () => 0, 16);
  const y = x.map(([a]) => +(a > 0));
  expect(await codes({ x, y }, { group: y.map((label, i) => (label ? -1 : i % 20)) })).toContain('no-signal');
});
