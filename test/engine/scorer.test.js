import { describe, expect, test } from 'vitest';
import { scorePlainly } from '../../src/engine/plain-scorer.ts';
import { createScorer } from '../../src/engine/scorer.ts';
import { flat, largestGap, normals } from '../support/plain.js';
import { network, readoutFor } from './support.js';

const MIXED = { inputs: 21, sigmoids: 37, gaussians: 30, axes: 5, linear: true };

function build(shape, precision, outputs) {
  const { spec, featuresOf } = network(shape, precision);
  const { readout, scoresOf } = readoutFor(spec, outputs);
  const scorer =
    precision === 'js'
      ? { score: (...rest) => scorePlainly(spec, readout, ...rest) }
      : createScorer(spec, readout);
  function score(x) {
    const out = new Float64Array(x.length * outputs);
    return scorer.score(flat(x).data, x.length, out) ? [...out] : undefined;
  }
  return { scorer, score, expected: (x) => x.map((row) => scoresOf(featuresOf(row))) };
}

describe.each([
  ['f64', 1e-13],
  ['js', 1e-13],
  ['fast', 3e-4],
])('%s scoring', (precision, tolerance) => {
  test(`is within ${tolerance} of a plain loop for any number of features and outputs`, () => {
    const x = normals(5, 3);
    for (let sigmoids = 1; sigmoids <= 35; sigmoids++) {
      const { score, expected } = build({ inputs: 3, sigmoids }, precision, 1 + (sigmoids % 4));
      expect(largestGap(score(x), expected(x)), `${sigmoids} units`).toBeLessThan(tolerance);
    }
  });

  test('is so around a group and a window of rows', () => {
    // A window holds 256 rows of 5 inputs, and 196 of 21.
    for (const [inputs, window] of [
      [5, 256],
      [21, 196],
    ]) {
      const { score, expected } = build({ ...MIXED, inputs }, precision, 3);
      const x = normals(2 * window + 1, inputs);
      const all = expected(x);
      for (const rows of [1, 3, 4, 5, window - 1, window, window + 1, 2 * window + 1])
        expect(largestGap(score(x.slice(0, rows)), all.slice(0, rows)), `${rows} rows`).toBeLessThan(
          tolerance,
        );
    }
  });

  test('gives a row the same bits alone, among dense rows and among sparse ones', () => {
    const { score } = build(MIXED, precision, 2);
    const dense = normals(8, MIXED.inputs);
    const sparse = dense.map((row, i) => row.map((value, k) => (k === i ? value : 0)));
    for (const x of [dense, sparse, [sparse[0], ...dense.slice(1)], [dense[0], ...sparse.slice(1)]])
      expect(score(x)).toEqual(x.flatMap((row) => score([row])));
  });

  test('reports an infinity in any column, and scores as before afterwards', () => {
    const { score } = build({ inputs: 3, sigmoids: 4, linear: true }, precision, 1);
    const before = score([[1, 2, 3]]);
    for (const row of [
      [Infinity, 0, 0],
      [0, -Infinity, 0],
      [0, 0, Infinity],
    ])
      expect(score([[1, 2, 3], row])).toBeUndefined();
    expect(score([[1, 2, 3]])).toEqual(before);
  });
});

test('a model that was evicted from the full arena scores as it did', () => {
  const { scorer, score } = build(MIXED, 'fast', 1);
  expect(scorer.engine).toBe('wasm');
  const x = normals(5, MIXED.inputs);
  const before = score(x);
  // 8 MB each: more than the arena holds.
  const { spec } = network({ inputs: 1000, sigmoids: 1 }, 'f64');
  const large = {
    ...spec,
    layer: { ...spec.layer, weights: new Float64Array(1e6), biases: new Float64Array(1000) },
  };
  for (let i = 0; i < 10; i++) createScorer(large, readoutFor(large, 1).readout);
  expect(score(x)).toEqual(before);
});
