import { describe, expect, test, vi } from 'vitest';
import { createRandom } from '../../src/core/random.ts';
import { createTreeScorer } from '../../src/engine/trees/scorer.ts';
import { WorkerPool } from '../../src/engine/worker-pool.ts';
import { scaleEnsemble } from '../../src/learners/auto/ensemble.ts';
import { cutPoints, distributionFinder } from '../../src/learners/trees/cut-points.ts';
import { fitTrees } from '../../src/learners/trees/fit.ts';
import { treeSettings } from '../../src/learners/trees/settings.ts';
import { classLoss } from '../../src/tasks/classification/loss.ts';
import { squaredLoss as squared } from '../../src/tasks/regression/loss.ts';
import { largestGap, meanGap, range, sigmoid } from '../support/plain.js';

const mean = (values) => values.reduce((sum, value) => sum + value / values.length, 0);

const softmax = (classes) => classLoss({ classes: range(classes).map(String), positive: 1 });
const logistic = softmax(2);

/** `draw` returns a row's values and its targets. */
function simulate(count, draw, seed = 1) {
  const random = createRandom(seed);
  const rows = range(count).map((row) => draw(random, row));
  return {
    count,
    values: Float64Array.from(rows.flatMap(([values]) => values)),
    targets: Float64Array.from(rows.flatMap(([, targets]) => targets)),
    weights: new Float64Array(count).fill(1),
  };
}

function fit(rows, levels, loss, { settings, effort = 'quick', ...rest } = {}) {
  return fitTrees({
    rows,
    levels,
    loss,
    seed: 1,
    folds: range(rows.count).map((row) => row % 5),
    settings: { ...treeSettings(effort, rows.count, levels.length, loss), models: 5, ...settings },
    pause() {},
    ...rest,
  });
}

function score(ensemble, inputs, values) {
  const out = new Float64Array((values.length / inputs) * ensemble.intercepts.length);
  createTreeScorer(ensemble, inputs, ensemble.intercepts.length).score(
    Float64Array.from(values),
    values.length / inputs,
    out,
  );
  return [...out];
}

/** Two numbers, of which one has blanks, and a category of 12 levels. */
const MIXED_LEVELS = [0, 0, 12];
const mixedLogit = ([a, b, level]) =>
  (a > 20 ? 1.5 : -1) + (Number.isNaN(b) || b > 1 ? 1 : -0.5) + (level % 3) - 1;
function mixedRow(random) {
  const values = [
    random.integer(40),
    random.uniform() < 0.2 ? Number.NaN : random.normal(),
    random.integer(12),
  ];
  return [values, +(random.uniform() < sigmoid(mixedLogit(values)))];
}
const mixed = simulate(2000, mixedRow);

describe('what the trees learn', () => {
  test.each(['quick', 'normal'])('steps, blanks and levels, with %s effort', async (effort) => {
    const { ensemble } = await fit(mixed, MIXED_LEVELS, logistic, { effort });
    const { values } = simulate(500, mixedRow, 2);
    const truth = range(500).map((row) => sigmoid(mixedLogit(values.subarray(row * 3, row * 3 + 3))));
    expect(meanGap(score(ensemble, 3, values).map(sigmoid), truth)).toBeLessThan(0.05);
  });

  test.each([3, 12])('%i classes', async (classes) => {
    const rows = simulate(600, (random, row) => [
      [random.normal(), (row % classes) + random.uniform() / 2],
      row % classes,
    ]);
    const { ensemble } = await fit(rows, [0, 0], softmax(classes));
    for (const k of range(classes)) {
      const powers = score(ensemble, 2, [0, k + 0.25]).map(Math.exp);
      expect(powers[k] / mean(powers) / classes).toBeGreaterThan(0.9);
    }
  });

  test('targets of very different scales', async () => {
    const rows = simulate(400, (_, row) => [
      [row % 2, row % 3],
      [1e100 * (5 + (row % 2)), 1e-100 * (row % 3), 7],
    ]);
    const [large, small, constant] = score((await fit(rows, [0, 0], squared(3))).ensemble, 2, [1, 2]);
    expect(largestGap([large / 1e100, small / 1e-100, constant], [6, 2, 7])).toBeLessThan(0.01);
  });

  test('weighted means', async () => {
    const rows = simulate(1200, (_, row) => [[row % 2], (row % 2) * (row % 4)]);
    rows.weights = rows.targets.map((target) => (target === 3 ? 3 : 1));
    expect(largestGap(score((await fit(rows, [0], squared(1))).ensemble, 1, [0, 1]), [0, 2.5])).toBeLessThan(
      0.05,
    );
  });

  test('only what the starting scores miss', async () => {
    const rows = simulate(500, (random, row) => [[row % 2], random.normal() * 10]);
    const starts = rows.targets.map((target, row) => target - (row % 2));
    const { ensemble, scores } = await fit(rows, [0], squared(1), { starts });
    expect(largestGap(score(ensemble, 1, [0, 1]), [0, 1])).toBeLessThan(0.01);
    expect(largestGap([...scores], [...rows.targets])).toBeLessThan(0.01);
  });

  test('the same from a loss that has no kernel', async () => {
    const settings = { maxTrees: 3 };
    const withKernel = await fit(mixed, MIXED_LEVELS, logistic, { settings });
    const without = await fit(mixed, MIXED_LEVELS, { ...logistic, name: 'other' }, { settings });
    expect(meanGap([...without.scores], [...withKernel.scores])).toBeLessThan(0.005);
  });

  test('a blank that training never saw goes with the median', async () => {
    const rows = simulate(500, (_, row) => [[row % 5], row % 5]);
    const [blank, median] = score((await fit(rows, [0], squared(1))).ensemble, 1, [Number.NaN, 2]);
    expect(blank).toBe(median);
  });

  test('from ten rows, from constant columns, and from 4,000 columns', async () => {
    const small = await fit(
      simulate(10, (_, row) => [[row], +(row > 4)]),
      [0],
      squared(1),
    );
    const [low, high] = score(small.ensemble, 1, [0, 9]);
    expect(high - low).toBeGreaterThan(0.3);
    const constant = await fit(
      simulate(20, (_, row) => [[1, Number.NaN, 0], row]),
      [0, 0, 1],
      squared(1),
    );
    expect(score(constant.ensemble, 3, [5, 5, -1])[0]).toBeCloseTo(9.5, 1);
    const wide = simulate(60, (random, row) => [
      range(4000).map((j) => (j % 100 ? random.integer(3) : row % 2)),
      row % 2,
    ]);
    const { scores } = await fit(wide, range(4000).fill(0), squared(1), { settings: { maxTrees: 60 } });
    expect(meanGap([...scores], [...wide.targets])).toBeLessThan(0.15);
  });
});

describe('held-out scores', () => {
  test("do not change with the targets of the row's own fold", async () => {
    const options = { starts: new Float64Array(2000), settings: { maxTrees: 1 } };
    const targets = mixed.targets.map((target, row) => (row % 5 === 2 ? 1 - target : target));
    const before = await fit(mixed, MIXED_LEVELS, logistic, options);
    const after = await fit({ ...mixed, targets }, MIXED_LEVELS, logistic, options);
    const same = range(2000).filter((row) => before.scores[row] === after.scores[row]);
    expect(same).toEqual(range(400).map((i) => i * 5 + 2));
  });

  test('are what the saved model gives those rows', async () => {
    const { ensemble, heldOut, scores } = await fit(mixed, MIXED_LEVELS, logistic, {
      settings: { models: 1 },
    });
    expect([...heldOut]).toEqual(range(400).map((i) => i * 5));
    const all = score(ensemble, 3, mixed.values);
    expect(
      largestGap(
        [...scores],
        [...heldOut].map((row) => all[row]),
      ),
    ).toBeLessThan(1e-3);
    expect(
      largestGap(
        score(
          scaleEnsemble(
            ensemble,
            ensemble.scales.map(() => 0.3),
          ),
          3,
          mixed.values,
        ),
        all.map((z) => 0.3 * z),
      ),
    ).toBeLessThan(1e-12);
  });

  test('find nothing in noise, even with 300 levels', async () => {
    const rows = simulate(2000, (random) => [[random.integer(300), random.normal()], random.integer(2)]);
    const { scores } = await fit(rows, [300, 0], logistic, { settings: { maxTrees: 100 } });
    const losses = range(2000).map((row) => logistic.differentiate(rows.targets, row, scores, row));
    expect(Math.abs(mean(losses) - Math.LN2)).toBeLessThan(0.004);
  });

  test('are absent without folds, when every tree asked for is grown', async () => {
    const { ensemble, heldOut } = await fit(mixed, MIXED_LEVELS, logistic, {
      folds: undefined,
      settings: { maxTrees: 37 },
    });
    expect([ensemble.depths.length, heldOut.length]).toEqual([37, 0]);
  });
});

describe('the result does not depend on', () => {
  const expected = fit(mixed, MIXED_LEVELS, logistic);

  test.each([2, 3, 4])('the number of threads: %i', async (threads) => {
    const pool = new WorkerPool(threads, (reason) => expect.unreachable(String(reason)));
    try {
      expect(await fit(mixed, MIXED_LEVELS, logistic, { pool })).toEqual(await expected);
      expect(pool.threads).toBe(threads);
    } finally {
      pool.close();
    }
  });

  test('the scale of the weights, or rows with none', async () => {
    const longer = simulate(2100, mixedRow);
    longer.weights.fill(1e-30).fill(0, 2000);
    const settings = { ...treeSettings('quick', 2000, 3, logistic), models: 5 };
    expect((await fit(longer, MIXED_LEVELS, logistic, { settings })).ensemble).toEqual(
      (await expected).ensemble,
    );
  });

  test('a constant added to a column', async () => {
    const values = mixed.values.map((value, at) => (at % 3 === 0 ? value + 1.7e12 : value));
    const { ensemble } = await fit({ ...mixed, values }, MIXED_LEVELS, logistic);
    expect(score(ensemble, 3, values)).toEqual(score((await expected).ensemble, 3, mixed.values));
  });
});

describe('the model holds no row', () => {
  test('cut points lie between values, and have several rows on each side', () => {
    const random = createRandom(1);
    const values = Float64Array.from(range(500), (i) => (i < 200 ? 0 : Math.exp(3 * random.normal()))).sort();
    const cuts = [...cutPoints(distributionFinder(500)(values.slice()), 32, 3)];
    expect(cuts.length).toBeGreaterThan(27);
    expect(cuts.length).toBeLessThan(32);
    expect(cuts.filter((cut) => values.includes(cut) || Math.fround(cut) !== cut)).toEqual([]);
    const below = [0, ...cuts.map((cut) => values.filter((value) => value <= cut).length), 500];
    expect(Math.min(...below.slice(1).map((count, i) => count - below[i]))).toBeGreaterThanOrEqual(3);
  });

  test('a rare level is scored as an unseen one', async () => {
    const rows = simulate(400, (_, row) => (row < 4 ? [[6], 100] : [[row % 6], row % 6]));
    const [rare, unseen] = score((await fit(rows, [7], squared(1))).ensemble, 1, [6, -1]);
    expect(rare).toBe(unseen);
  });

  test('a leaf with one row has the value of its parent', async () => {
    const rows = simulate(301, (_, row) => (row ? [[+(row % 3 === 1), +(row % 3 === 2)], 0] : [[1, 1], 100]));
    const { ensemble } = await fit(rows, [0, 0], squared(1), {
      folds: undefined,
      settings: { maxTrees: 1, rowShare: 1 },
    });
    const [alone, ...neighbours] = score(ensemble, 2, [1, 1, 1, 0, 0, 1]);
    expect([...ensemble.depths]).toEqual([2]);
    expect(alone - Math.max(...neighbours)).toBeLessThan(0.5);
  });
});

test('where the work is interrupted has no effect', async () => {
  const rows = simulate(12_000, mixedRow);
  const settings = { models: 3, maxTrees: 5 };
  const expected = await fit(rows, MIXED_LEVELS, logistic, { settings });
  let [time, pauses] = [0, 0];
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => 100 * time++);
  try {
    expect(await fit(rows, MIXED_LEVELS, logistic, { settings, pause: () => void pauses++ })).toEqual(
      expected,
    );
  } finally {
    clock.mockRestore();
  }
  expect(pauses).toBeGreaterThan(60);
});

test('a model of a very wide table, whose draws depend on its earlier splits, can move between threads', async () => {
  const wide = simulate(60, (random, row) => [
    range(800).map((j) => (j % 100 ? random.integer(3) : row % 2)),
    row % 2,
  ]);
  const fitWide = (pool) =>
    fit(wide, range(800).fill(0), squared(1), { settings: { maxTrees: 40, models: 3 }, pool });
  const pool = new WorkerPool(2, (reason) => expect.unreachable(String(reason)));
  expect(await fitWide(pool).finally(() => pool.close())).toEqual(await fitWide());
});

test('a distribution counts each value once, with both zeros as one and without blanks', () => {
  const { values, ends } = distributionFinder(8)(Float64Array.of(3, 0, Number.NaN, -1, -0, 3, 3, 0));
  expect([[...values], [...ends]]).toEqual([
    [-1, 0, 3],
    [1, 4, 7],
  ]);
});

test('a fit stops when its pause throws', async () => {
  const pause = (trees) => (trees > 0 ? Promise.reject(new Error('stop')) : undefined);
  await expect(
    fit(mixed, MIXED_LEVELS, logistic, { folds: undefined, settings: { maxTrees: 60_000 }, pause }),
  ).rejects.toThrow('stop');
});
