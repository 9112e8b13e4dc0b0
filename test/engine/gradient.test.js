import { describe, expect, test } from 'vitest';
import { mix } from '../../src/core/random.ts';
import { exactGradient } from '../../src/engine/exact-gradient.ts';
import { BIAS_FEATURE, GradientPasses, paddedWidth } from '../../src/engine/gradient.ts';
import { SketchedHessian } from '../../src/engine/sketched-hessian.ts';
import { createLoss } from '../../src/tasks/losses.ts';
import { dot, normals, range } from '../support/plain.js';
import { network } from './support.js';

const INPUTS = 3;
const LOSSES = {
  logistic: { outputs: 1, positive: 0, targets: (row) => [row % 3 ? 1 : 0] },
  softmax: { outputs: 3, targets: (row) => [(row * row) % 3] },
  squared: { outputs: 2, targets: (row) => [Math.cos(row), row % 4] },
  // It has no kernel, so it is called row by row.
  poisson: { outputs: 1, targets: (row) => [row % 4] },
};

/** A small problem, and its gradient, losses and weighted rows worked out from their definitions. */
function problem({ name = 'logistic', rows = 9, units = 5, without = [0, 2, -1], precision = 'fast' }) {
  const { spec, featuresOf } = network({ inputs: INPUTS, sigmoids: units }, precision);
  const loss = createLoss({ name, ...LOSSES[name] });
  const x = normals(rows, INPUTS);
  const data = {
    x: Float64Array.from(x.flat()),
    targets: Float64Array.from(range(rows).flatMap(LOSSES[name].targets)),
    weights: Float64Array.from(range(rows), (row) => 0.5 + (row % 3)),
    folds: Uint8Array.from(range(rows), (row) => row % 4),
  };
  const { outputs } = loss;
  const width = without.length * outputs;
  const thetaOf = (seed) =>
    Float64Array.from(normals(width, units + 1, seed).flat(), (v) => v / Math.sqrt(units));
  function expected(theta) {
    const result = new Float64Array(theta.length + 2);
    const curvatures = x.map((values, row) => {
      const phi = [...featuresOf(values), 1];
      const scores = Float64Array.from(range(width), (k) => dot(phi, theta.subarray(k * phi.length)));
      const hessians = new Float64Array(width);
      let curvature = 0;
      without.forEach((fold, model) => {
        const heldOut = fold === data.folds[row];
        const value = loss.differentiate(data.targets, row, scores, model * outputs, hessians);
        result[theta.length + Number(heldOut)] += data.weights[row] * value;
        for (let k = model * outputs; !heldOut && k < (model + 1) * outputs; k++) {
          curvature += (data.weights[row] * hessians[k]) / width;
          for (const [j, feature] of phi.entries())
            result[k * phi.length + j] += data.weights[row] * scores[k] * feature;
        }
      });
      return curvature;
    });
    return { result, curvatures };
  }
  return { spec, models: { loss, without }, data, thetaOf, expected, features: x.map(featuresOf) };
}

function relativeGap(found, wanted) {
  expect(found.length).toBe(wanted.length);
  return (
    Math.max(...wanted.map((value, at) => Math.abs(value - found[at]))) / Math.max(...wanted.map(Math.abs))
  );
}

/** Around a pair, a group of four and a strip of 128. */
const ROWS = [1, 2, 3, 4, 5, 127, 128, 129, 259];
/** Around a vector of 8, and the 13 that with their padding fill 16. */
const UNITS = [1, 7, 8, 9, 13, 14, 16, 29, 30, 33];

describe.each(Object.keys(LOSSES))('the gradient and value of the %s loss', (name) => {
  const shapes = [
    ...ROWS.map((rows) => ({ rows })),
    ...UNITS.map((units) => ({ units })),
    ...[[-1], [1, 3]].map((without) => ({ without })),
  ];

  test('match their definition, for kept rows and others, over several steps', () => {
    for (const shape of shapes) {
      const { spec, models, data, thetaOf, expected } = problem({ name, ...shape });
      const passes = new GradientPasses(spec, models);
      const kept = passes.keep(data);
      for (const theta of [thetaOf(1), thetaOf(2), thetaOf(3).fill(0), thetaOf(4)]) {
        passes.use(theta);
        const { result } = expected(theta);
        for (const rows of [kept, kept, data])
          expect(relativeGap(passes.gradient(rows), result), JSON.stringify(shape)).toBeLessThan(5e-4);
      }
    }
  });

  test('match it in f64', () => {
    for (const shape of shapes) {
      const { spec, models, data, thetaOf, expected } = problem({ name, ...shape, precision: 'f64' });
      const theta = thetaOf(1);
      expect(relativeGap(exactGradient(spec, models, theta, data), expected(theta).result)).toBeLessThan(
        1e-12,
      );
    }
  });
});

test('kept scores recover from a wild step, and do not drift over many small ones', () => {
  const { spec, models, data, thetaOf } = problem({ rows: 40, units: 30 });
  const passes = new GradientPasses(spec, models);
  const kept = passes.keep(data);
  const [start, direction] = [thetaOf(1), thetaOf(2)];
  for (const length of [0, 1e7, ...range(50).map((step) => 0.8 ** step)]) {
    passes.use(start.map((value, at) => value + length * direction[at]));
    passes.gradient(kept);
  }
  expect(relativeGap(passes.gradient(kept), passes.gradient(data))).toBeLessThan(1e-5);
});

test('no integer sum overflows when every feature, weight and residual is at its largest', () => {
  const [units, rows] = [600, 128];
  const { spec } = network({ inputs: 1, sigmoids: units }, 'fast');
  spec.layer.blocks[0].biases.fill(40);
  const passes = new GradientPasses(spec, {
    loss: createLoss({ name: 'squared', outputs: 1 }),
    without: [-1],
  });
  passes.use(new Float64Array(units + 1).fill(1));
  const [x, targets] = [new Float64Array(rows), new Float64Array(rows)];
  const found = passes.gradient({ x, targets, weights: x.map(() => 1), folds: new Uint8Array(rows) });
  const score = units / 2 + 1;
  expect(found[0] / ((rows * score) / 2)).toBeCloseTo(1, 3);
  expect(found[units + 1] / ((rows * score ** 2) / 2)).toBeCloseTo(1, 3);
});

test.each(['softmax', 'poisson'])(
  'a sketch adds up runs of signed, weighted rows under the %s loss',
  (name) => {
    for (const [rows, run, units] of [
      [1, 1, 1],
      [7, 3, 13],
      [130, 1, 14],
      [130, 50, 30],
      [5, 9, 4],
    ]) {
      const { spec, models, data, thetaOf, expected, features } = problem({
        name,
        rows,
        units,
        without: [1, -1],
      });
      const passes = new GradientPasses(spec, models);
      passes.use(thetaOf(1));
      const sketch = passes.sketch(passes.keep(data), run, 7);
      const wanted = range(Math.ceil(rows / run)).map(() => new Array(units + 1).fill(0));
      expected(thetaOf(1)).curvatures.forEach((curvature, row) => {
        const factor = (mix(7, row) & 1 ? 1 : -1) * Math.sqrt(curvature);
        for (const [j, value] of [...features[row], BIAS_FEATURE].entries())
          wanted[Math.floor(row / run)][j] += factor * value;
      });
      const found = wanted.flatMap((_, i) => [
        ...sketch.subarray(i * paddedWidth(units)).subarray(0, units + 1),
      ]);
      expect(relativeGap(found, wanted.flat())).toBeLessThan(1e-3);
    }
  },
);

describe('a sketched Hessian solves its system', () => {
  /** Each solution is multiplied by SᵀS plus the ridge again. Few rows also put a small ridge on the bias. */
  async function check(rowCounts, features, outputs, tolerance) {
    const penalties = Float64Array.from(range(features), (j) => 1 + (j % 3));
    const hessian = new SketchedHessian(penalties, outputs);
    for (const rows of rowCounts) {
      const sketch = normals(rows, features + 1).map((row) =>
        row.map((v, j) => Math.fround(v / (1 + (j % 5)))),
      );
      const padded = sketch.map((row) => [...row, ...new Array(paddedWidth(features) - row.length).fill(9)]);
      const parts = [padded.slice(0, 1), padded.slice(1)].map((part) => Float32Array.from(part.flat()));
      await hessian.setSketch(parts, async () => {});
      const design = sketch.map((row) => row.with(-1, row.at(-1) / BIAS_FEATURE));
      const diagonal = [...penalties, rows < 0.6 * (features + 1) ? 0.01 / BIAS_FEATURE ** 2 : 0];
      for (const ridge of [3, 0.5]) {
        hessian.setRidge(ridge);
        const sides = normals(outputs, features + 1, 2).flat();
        const solved = hessian.solve(Float64Array.from(sides));
        const back = range(outputs).flatMap((k) => {
          const own = [...solved.subarray(k * (features + 1), (k + 1) * (features + 1))];
          const scores = design.map((row) => dot(row, own));
          return own.map((value, j) =>
            scores.reduce((sum, score, i) => sum + score * design[i][j], ridge * diagonal[j] * value),
          );
        });
        expect(relativeGap(back, sides), `${rows} × ${features}`).toBeLessThan(tolerance);
      }
    }
  }

  test('with many rows, to 12 bits', async () => {
    for (const features of [1, 6, 7, 8, 15, 16, 33])
      for (const outputs of [1, 8, 9]) await check([63, 66, 515], features, outputs, 3e-3);
  });

  test('with few rows', async () => {
    for (const features of [119, 120])
      for (const outputs of [1, 9]) await check([1, 7, 8, 9, 65], features, outputs, 1e-5);
  });
});
