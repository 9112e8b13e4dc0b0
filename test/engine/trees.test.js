import { describe, expect, test, vi } from 'vitest';
import { createRandom } from '../../src/core/random.ts';
import { inRange, numberBin } from '../../src/engine/trees/ensemble.ts';
import { FoldRows } from '../../src/engine/trees/fold-rows.ts';
import { createTreeArena } from '../../src/engine/trees/kernels.ts';
import { createTreeScorer } from '../../src/engine/trees/scorer.ts';
import { TreeSplitter } from '../../src/engine/trees/splitter.ts';
import { BAND_TRENDS, FIELDS, hazardLoss } from '../../src/tasks/survival/loss.ts';
import { largestGap, range } from '../support/plain.js';

const total = (values) => values.reduce((sum, value) => sum + value, 0);
const foldRows = (trainingRows, shape) =>
  new FoldRows(createTreeArena(), {
    trainingRows,
    heldOutRows: 5,
    features: 0,
    outputs: 1,
    targets: 1,
    ...shape,
  });
const contains = (packed, bin) =>
  range((packed >> 8) + 1).some((step) => ((packed & 255) + step) % 256 === bin);

describe('the gradient kernels match their formulas for every number of rows', () => {
  const fromProbabilities = (p, isTarget) => p.map((value, k) => [value - isTarget(k), value * (1 - value)]);
  const formulas = {
    logistic: ([z], [y]) => fromProbabilities([1 / (1 + Math.exp(-z))], () => y),
    softmax(scores, [y]) {
      const powers = scores.map((z) => Math.exp(z - Math.max(...scores)));
      return fromProbabilities(
        powers.map((power) => power / total(powers)),
        (k) => k === y,
      );
    },
    squared: (scores, targets) => scores.map((z, k) => [z - targets[k], 1]),
    poisson: (scores, targets) => scores.map((z, k) => [Math.exp(z) - targets[k], Math.exp(z)]),
  };
  test.each([
    ['logistic', 1, 1],
    ['softmax', 3, 1],
    ['softmax', 100, 1],
    ['squared', 1, 1],
    ['squared', 3, 3],
    ['poisson', 1, 1],
    ['poisson', 3, 3],
  ])('%s with %i outputs', (loss, outputs, targets) => {
    const random = createRandom(outputs);
    // The Poisson loss's mean has no bound, so its scores stay small enough for an absolute tolerance.
    const spread = (row) => (loss === 'poisson' ? 0.6 : row === 3 ? 300 : 3);
    for (let count = 1; count <= 33; count++) {
      const rows = foldRows(count, { outputs, targets });
      const ofRow = (field, width, row) => range(width).map((k) => rows.floats(field, k)[row]);
      for (const row of range(count)) {
        rows.floats('weights')[row] = random.uniform();
        for (const k of range(outputs)) rows.floats('scores', k)[row] = random.normal() * spread(row);
        for (const k of range(targets)) rows.floats('targets', k)[row] = random.integer(Math.max(2, outputs));
      }
      rows.differentiate(loss);
      const [found, expected] = [[], []];
      for (const row of range(rows.heldOutStart)) {
        const pairs = formulas[loss](ofRow('scores', outputs, row), ofRow('targets', targets, row));
        expected.push(...pairs.flat().map((value) => value * rows.floats('weights')[row]));
        found.push(
          ...range(outputs).flatMap((k) => [
            rows.floats('gradients', k)[row],
            rows.floats('hessians', k)[row],
          ]),
        );
      }
      expect(largestGap(found, expected)).toBeLessThan(5e-5);
    }
  });
});

test.each([
  [1, 1],
  [1, 3],
  [2, 1],
  [2, 3],
])('the hazard kernel matches the loss, for %i causes in %i bands', (causes, bands) => {
  const loss = hazardLoss({ causes, outputs: bands > 1 ? 2 * causes : causes });
  const width = FIELDS.exposures + causes * bands;
  const random = createRandom(width);
  const rows = foldRows(37, { outputs: loss.outputs, targets: width });
  const expected = range(37).flatMap((row) => {
    const targets = Float64Array.from(range(width), random.uniform);
    targets[FIELDS.cause] = random.integer(causes + 1);
    targets[FIELDS.trend] = BAND_TRENDS[random.integer(3)];
    const scores = Float64Array.from(range(loss.outputs), random.normal);
    const weight = random.uniform();
    rows.floats('weights')[row] = weight;
    for (const [k, target] of targets.entries()) rows.floats('targets', k)[row] = target;
    for (const [k, score] of scores.entries()) rows.floats('scores', k)[row] = score;
    const hessians = new Float64Array(loss.outputs);
    loss.differentiate(targets, 0, scores, 0, hessians);
    return [...scores, ...hessians].map((value) => value * weight);
  });
  rows.differentiate('hazard', causes);
  const found = range(37).flatMap((row) =>
    ['gradients', 'hessians'].flatMap((field) => range(loss.outputs).map((k) => rows.floats(field, k)[row])),
  );
  expect(largestGap(found, expected)).toBeLessThan(5e-5);
});

describe('growing a tree', () => {
  const PENALTY = 0.5;
  const SETTINGS = {
    depth: 4,
    rowShare: 1,
    penalty: PENALTY,
    noise: 0,
  };
  /** Thresholds with blanks on either side, or single bins. */
  const candidatesOf = (bins, single) => ({
    bins,
    blankBin: 0,
    runs: single
      ? [{ start: 0, count: bins, cumulative: false }]
      : [0, 1].map((start) => ({ start, count: bins - 1 - start, cumulative: true })),
  });
  const rangesOf = ({ start, count, cumulative }) =>
    range(count).map((i) => (cumulative ? start + 256 * i : start + i));

  function randomRows(count, width, outputs) {
    const random = createRandom(count * 10 + width);
    const rows = foldRows(count, { features: width, outputs });
    const features = range(width).map((j) =>
      candidatesOf(j === 4 ? 256 : 2 + random.integer(9), j % 3 === 1),
    );
    for (const row of range(count)) {
      for (const j of range(width)) rows.bins(j)[row] = random.integer(features[j].bins);
      for (const k of range(outputs)) {
        rows.floats('gradients', k)[row] = random.normal();
        rows.floats('hessians', k)[row] = random.uniform();
      }
    }
    return { rows, features, random };
  }

  function grow(splitter) {
    const steps = splitter.grow();
    for (;;) {
      const { done, value } = steps.next();
      if (done) return value;
    }
  }

  const leafOf = (rows, splits, row) =>
    total(splits.map((split, level) => inRange(rows.bins(split.feature)[row], split.range) << level));

  /** ΣG²/(H + penalty) over the leaves and outputs, straight from the rows. */
  function treeScore(rows, splits) {
    const leaves = range(rows.shape.trainingRows).map((row) => leafOf(rows, splits, row));
    let score = 0;
    for (const k of range(rows.shape.outputs)) {
      const [g, h] = [rows.floats('gradients', k), rows.floats('hessians', k)];
      const sums = range(2 ** splits.length).map(() => [0, PENALTY]);
      for (const [row, leaf] of leaves.entries())
        sums[leaf] = [sums[leaf][0] + g[row], sums[leaf][1] + h[row]];
      score += total(sums.map(([gradient, hessian]) => gradient ** 2 / hessian));
    }
    return score;
  }

  test('each split is the best of an exhaustive search, for every remainder of rows and features', () => {
    for (let count = 30; count <= 47; count++) {
      const width = 1 + (count % 9);
      const { rows, features, random } = randomRows(count, width, 1);
      const splits = grow(new TreeSplitter(rows, features, { ...SETTINGS, featureShare: 1 }, random));
      const all = features.flatMap(({ runs }, feature) =>
        runs.flatMap(rangesOf).map((packed) => ({ feature, range: packed })),
      );
      for (const level of range(SETTINGS.depth)) {
        const best = Math.max(...all.map((split) => treeScore(rows, [...splits.slice(0, level), split])));
        expect(treeScore(rows, splits.slice(0, level + 1))).toBeGreaterThan(best * (1 - 1e-5));
      }
    }
  });

  test('the leaves count, sum and update their own rows', () => {
    for (let count = 30; count <= 47; count++) {
      const { rows, features, random } = randomRows(count, 3, 2);
      const splits = grow(
        new TreeSplitter(rows, features, { ...SETTINGS, featureShare: 1, rowShare: 0.5 }, random),
      );
      const leaves = 2 ** splits.length;
      const [counts, gradients, hessians] = range(3).map(() => new Float64Array(2 * leaves));
      rows.countLeaves(leaves, counts);
      rows.sumLeaves(1, leaves, gradients, hessians);
      const members = range(leaves).map((leaf) =>
        range(count).filter((row) => leafOf(rows, splits, row) === leaf),
      );
      const sums = (field) => members.map((own) => total(own.map((row) => rows.floats(field, 1)[row])));
      expect([...counts.subarray(leaves)]).toEqual(members.map(({ length }) => length));
      expect([...gradients.subarray(leaves)]).toEqual(sums('gradients'));
      expect([...hessians.subarray(leaves)]).toEqual(sums('hessians'));
      rows.addLeaves(1, Float32Array.from(range(2 * leaves)));
      expect([...rows.floats('scores', 1)]).toEqual(
        range(rows.length).map((row) => 2 * leafOf(rows, splits, row) + 1),
      );
    }
  });

  test('rows are drawn with the stated chance, and weighted by its inverse', () => {
    const arena = createTreeArena();
    const count = 40_000;
    const [sizes, sampled] = [arena.allocate(count * 4), arena.allocate(count)];
    for (const row of range(count)) arena.f32[sizes / 4 + row] = (row % 5) * (-1) ** row;
    arena.kernels.sampleRows(sizes, count, 0.125, 0.25, 7, sizes, sampled);
    for (const size of range(5)) {
      const chance = Math.min(1, 0.125 + 0.25 * size);
      const own = range(count / 5).map((i) => i * 5 + size);
      const factors = own.map((row) => arena.f32[sizes / 4 + row]);
      expect(
        largestGap(
          factors,
          own.map((row) => arena.u8[sampled + row] / 255 / chance),
        ),
      ).toBeLessThan(1e-6);
      expect((total(factors) * chance) / own.length).toBeCloseTo(chance, 1.5);
    }
  });
});

test('a value on a cut point is in the bin below it', () => {
  for (const count of range(20)) {
    const cuts = Float64Array.from([99, ...range(count), -99]);
    for (let value = -1; value <= count; value += 0.5)
      expect(numberBin(value, cuts, 1, count)).toBe(1 + range(count).filter((cut) => value > cut).length);
    expect(numberBin(Number.NaN, cuts, 1, count)).toBe(0);
  }
});

describe('scoring', () => {
  const CUTS = [-1, 0, 0.5, 2];
  const LEVEL_BINS = [3, 0, 1, 200, 2];

  function randomEnsemble(outputs, random) {
    const depths = [3, 0, 1, 8, 6, 2, 5, 4, 7];
    const draw = (length, value) => Float64Array.from({ length }, value);
    return {
      columns: Float64Array.of(2, 0),
      categorical: Float64Array.of(0, 1),
      tableLengths: Float64Array.of(CUTS.length, LEVEL_BINS.length),
      tables: Float64Array.of(...CUTS, ...LEVEL_BINS),
      depths: Float64Array.from(depths),
      splitFeatures: draw(total(depths), () => random.integer(2)),
      splitRanges: draw(total(depths), () => random.integer(6) + 256 * [0, 1, 2, 252][random.integer(4)]),
      leaves: draw(outputs * total(depths.map((depth) => 2 ** depth)), () => random.integer(65535) - 32767),
      intercepts: draw(outputs, random.normal),
      scales: draw(outputs, random.normal),
    };
  }

  const randomRow = (random) => [
    [Number.NaN, -1, 0, 1, 2][random.integer(5)],
    7,
    [Number.NaN, -3, 0.2, 9, ...CUTS][random.integer(8)],
  ];

  function expectedScores(
    { depths, splitFeatures, splitRanges, leaves, intercepts, scales },
    [level, , number],
  ) {
    const bins = [
      Number.isNaN(number) ? 0 : 1 + CUTS.filter((cut) => number > cut).length,
      LEVEL_BINS[Number.isNaN(level) ? 0 : level + 2],
    ];
    const sums = [...intercepts].fill(0);
    let [split, first] = [0, 0];
    for (const depth of depths) {
      const leaf = total(
        range(depth).map((i) => contains(splitRanges[split + i], bins[splitFeatures[split + i]]) * 2 ** i),
      );
      for (const k of sums.keys()) sums[k] += leaves[first + leaf * sums.length + k];
      split += depth;
      first += 2 ** depth * sums.length;
    }
    return sums.map((sum, k) => intercepts[k] + scales[k] * sum);
  }

  async function plainScorer(...parts) {
    vi.resetModules();
    const fresh = await import('../../src/engine/trees/scorer.ts');
    vi.stubGlobal('WebAssembly', undefined);
    try {
      return fresh.createTreeScorer(...parts);
    } finally {
      vi.unstubAllGlobals();
    }
  }

  test.each([1, 2, 3, 4, 5, 9])(
    'both engines give exactly the sum of the leaves, with %i outputs',
    async (outputs) => {
      const random = createRandom(outputs);
      const ensemble = randomEnsemble(outputs, random);
      const scorers = [createTreeScorer(ensemble, 3, outputs), await plainScorer(ensemble, 3, outputs)];
      expect(scorers.map(({ engine }) => engine)).toEqual(['wasm', 'js']);
      for (const count of [...range(34), 63, 64, 65, 130]) {
        const x = range(count).map(() => randomRow(random));
        const expected = x.flatMap((row) => expectedScores(ensemble, row));
        for (const scorer of scorers) {
          const out = new Float64Array(count * outputs);
          expect(scorer.score(Float64Array.from(x.flat()), count, out)).toBe(true);
          expect([...out]).toEqual(expected);
        }
      }
      for (const scorer of scorers)
        expect(scorer.score(Float64Array.of(0, -Infinity, 0), 1, new Float64Array(outputs))).toBe(false);
    },
  );

  test('corrupt arrays are refused, or score without harm to another model', () => {
    const random = createRandom(1);
    const sound = randomEnsemble(2, random);
    const neighbour = createTreeScorer(sound, 3, 2);
    const [row, out] = [randomRow(random), new Float64Array(2)];
    const refusal = expect.objectContaining({ code: 'BAD_MODEL' });
    for (const [name, values] of Object.entries(sound)) {
      for (const changed of [undefined, values.subarray(1), Float64Array.of(...values, 0)])
        expect(() => createTreeScorer({ ...sound, [name]: changed }, 3, 2), name).toThrow(refusal);
      for (const bad of [-1, 0.5, 1e9, 2 ** 32, Infinity, Number.NaN]) {
        const create = () => createTreeScorer({ ...sound, [name]: values.with(0, bad) }, 3, 2);
        const isIndex = ['columns', 'tableLengths', 'depths', 'splitFeatures', 'splitRanges'].includes(name);
        if (isIndex || (['intercepts', 'scales'].includes(name) && !Number.isFinite(bad)))
          expect(create, name).toThrow(refusal);
        else
          expect(create().score(Float64Array.from(row), 1, out) && out.every(Number.isFinite), name).toBe(
            true,
          );
      }
    }
    neighbour.score(Float64Array.from(row), 1, out);
    expect([...out]).toEqual(expectedScores(sound, row));
  });
});
