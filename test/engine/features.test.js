import { describe, expect, test } from 'vitest';
import { encodeMatrix, featureMatrix } from '../../src/engine/matrix-kernels.ts';
import { flat, largestGap, normals, range, sigmoid, tabulate } from '../support/plain.js';
import { network } from './support.js';

/** Around a vector (2 and 4), a tile (8) and a strip (16 and 32). */
const UNITS = [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65];

describe.each([
  ['f64', 1e-13],
  ['fast', 3e-4],
])('%s features are within %d of their definition', (precision, tolerance) => {
  function check(shape, x = normals(5, shape.inputs)) {
    const { spec, featuresOf } = network(shape, precision);
    const gap = largestGap(featureMatrix(spec, flat(x)), x.map(featuresOf));
    expect(gap, JSON.stringify(shape)).toBeLessThan(tolerance);
  }

  test.each(['sigmoids', 'gaussians', 'cosines'])('for any number of %s', (kind) => {
    for (const count of UNITS) for (const inputs of [1, 2, 3, 8, 9]) check({ inputs, [kind]: count });
  });

  test('for any number of metric axes', () => {
    for (const axes of UNITS) check({ inputs: 7, sigmoids: 3, gaussians: 6, axes });
  });

  test('wherever one kind of unit ends and the next begins', () => {
    for (const sigmoids of range(6))
      for (const gaussians of range(6))
        for (const inputs of [1, 4, 5]) check({ inputs, sigmoids, gaussians, axes: 1, linear: true });
  });

  test('wherever the cosines begin and end', () => {
    for (const gaussians of range(5))
      for (const cosines of range(6)) check({ inputs: 3, sigmoids: 1, gaussians, cosines, linear: true });
  });

  test('for any number of rows in a group, and for wide rows', () => {
    const shape = { inputs: 6, sigmoids: 20, gaussians: 20, axes: 2, linear: true };
    for (let rows = 1; rows <= 9; rows++) check(shape, normals(rows, 6));
    for (const inputs of [255, 1024, 1025]) check({ inputs, sigmoids: 9, gaussians: 2, linear: true });
  });

  test('for sparse rows and a row of zeros', () => {
    const x = tabulate(9, 41, (i, j) => (i > 0 && j % 20 === i % 3 ? 1 : 0));
    check({ inputs: 41, sigmoids: 33, gaussians: 5, axes: 3, linear: true }, x);
  });

  /** The features of one sigmoid with these weights and no bias. */
  function oneSigmoid(weights, x) {
    const { spec } = network({ inputs: weights.length, sigmoids: 1 }, precision);
    spec.layer.blocks[0].weights.set(weights);
    for (const { biases } of spec.layer.blocks) biases.fill(0);
    return featureMatrix(spec, flat(x));
  }

  test('over the whole range of a sigmoid', () => {
    const z = [-1e12, -800, ...range(2001).map((i) => (i - 1000) / 25), 800, 1e12];
    const expected = z.map((value) => sigmoid(value) - 0.5);
    expect(
      largestGap(
        oneSigmoid(
          [1],
          z.map((value) => [value]),
        ),
        expected,
      ),
    ).toBeLessThan(tolerance);
  });

  test('for rows parallel to the weights, whose integer sums are the largest', () => {
    for (const inputs of [1, 2, 3, 4, 5, 100, 4000]) {
      const unit = range(inputs).map(() => 1 / Math.sqrt(inputs));
      const x = [1, -1, 1, -1].map((sign) => unit.map((value) => sign * value));
      const expected = [1, -1, 1, -1].map((z) => sigmoid(z) - 0.5);
      expect(largestGap(oneSigmoid(unit, x), expected), `${inputs} inputs`).toBeLessThan(tolerance);
    }
  });

  test('far from every Gaussian', () => {
    const x = [1e2, -1e4, 1e8, 1e12].map((size) => [size, 1, -size]);
    check({ inputs: 3, gaussians: 9, axes: 2 }, x);
  });
});

describe('encoding', () => {
  const column = (k) => [k / 4, -1.5, 2, 0.25, 1 + k, k % 3 === 0 ? 1 : 0, 0.5, -k];

  test('fills, clips, squashes and scales, for odd and even widths and across windows', () => {
    for (const cols of [1, 2, 3, 4, 5, 64]) {
      const rows = Math.ceil(4096 / cols) + 1;
      const x = normals(rows, cols).map((row, i) => row.map((value, k) => ((i + k) % 7 ? value : NaN)));
      const expected = tabulate(rows, cols, (i, k) => {
        const [fill, low, high, centre, gain, squash, stretch, shift] = column(k);
        const u = (Math.min(high, Math.max(low, Number.isNaN(x[i][k]) ? fill : x[i][k])) - centre) * gain;
        return (squash ? Math.asinh(u) : u) * stretch + shift;
      });
      const scaling = Float64Array.from(range(cols).flatMap(column));
      expect(largestGap(encodeMatrix(scaling, flat(x)), expected), `${cols} columns`).toBeLessThan(1e-13);
    }
  });

  test('has asinh within 1e-14 from 1e-12 to 1e12', () => {
    const x = range(481).flatMap((i) => [[10 ** (i / 20 - 12)], [-(10 ** (i / 20 - 12))]]);
    const encoded = encodeMatrix(Float64Array.of(0, -Infinity, Infinity, 0, 1, 1, 1, 0), flat(x));
    expect(largestGap(encoded, x.flat().map(Math.asinh))).toBeLessThan(1e-14);
  });
});
