import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { multiply } from '../../src/engine/dense.ts';
import { features, gram, matmul } from '../../src/linalg.ts';
import {
  flat,
  largestGap,
  normals,
  plainFeatures,
  product,
  range,
  transpose,
  weightedGram,
} from '../support/plain.js';
import { expectThrow } from '../support/refusal.js';

describe('matmul', () => {
  function check(rows, depth, cols) {
    const [a, b] = [normals(rows, depth, 1), normals(depth, cols, 2)];
    const found = matmul(a, b);
    expect([found.rows, found.cols]).toEqual([rows, cols]);
    expect(largestGap(found, product(a, b)), `${rows} × ${depth} × ${cols}`).toBeLessThan(1e-12);
    expect(multiply(flat(transpose(a)), flat(b), 'first')).toEqual(found);
    expect(multiply(flat(a), flat(transpose(b)), 'second')).toEqual(found);
  }

  test('matches a plain loop around the tile', () => {
    const sizes = [1, 3, 4, 5, 8, 9];
    for (const rows of sizes) for (const depth of sizes) for (const cols of sizes) check(rows, depth, cols);
  });

  test('matches it around the padded stride and the blocks', () => {
    for (const size of [63, 64, 65, 255, 256, 257, 513]) {
      check(size, 5, 6);
      check(5, size, 6);
      check(5, 6, size);
    }
    check(5, 257, 261);
  });
});

describe('gram', () => {
  const SHAPES = [
    [1, 1],
    [2, 7],
    [3, 8],
    [255, 9],
    [256, 16],
    [257, 17],
    [511, 3],
    [512, 4],
    [513, 5],
  ];

  test.each([
    ['f64', 1e-14],
    ['fast', 1e-3],
  ])('in %s is within %d of a plain loop, whatever the sizes of the columns', (precision, tolerance) => {
    for (const [rows, cols] of SHAPES) {
      const x = normals(rows, cols).map((row) => row.map((value, j) => value * 1000 ** ((j % 5) - 2)));
      for (const weights of [undefined, range(rows).map((i) => (i + 1) % 4)]) {
        const expected = weightedGram(x, weights);
        const relative = (value, at) => {
          const [i, j] = [Math.floor(at / cols), at % cols];
          return value / Math.sqrt(expected[i][i] * expected[j][j]);
        };
        const { data } = gram(x, { precision, weights });
        expect(largestGap(data.map(relative), expected.flat().map(relative))).toBeLessThan(tolerance);
      }
    }
  });

  test('keeps a column of zeros, and is f64 by default', () => {
    expect([
      ...gram(
        [
          [0, 1],
          [0, 1],
        ],
        { precision: 'fast' },
      ).data,
    ]).toEqual([0, 0, 0, expect.closeTo(2, 12)]);
    expect(gram([[1], [1e-5]]).data[0]).toBe(1 + 1e-5 ** 2);
  });
});

test.each([
  ['sigmoid', undefined, 1e-14],
  ['gaussian', undefined, 1e-14],
  ['sigmoid', 'fast', 2e-4],
  ['gaussian', 'fast', 2e-4],
])(
  'features of %s units at precision %s are within %d of the formula',
  (activation, precision, tolerance) => {
    const x = normals(9, 5);
    const layer = { activation, weights: normals(35, 5, 2), biases: range(35).map((j) => (j + 1) / 100) };
    expect(largestGap(features(x, layer, { precision }), plainFeatures(x, layer))).toBeLessThan(tolerance);
  },
);

test.each([
  ['f64', 1e-14],
  ['fast', 3e-4],
])('Gaussian features in %s are within %d far from the origin too', (precision, tolerance) => {
  const far = (seed) => normals(9, 4, seed).map((row) => row.map((value) => 1e8 + value));
  const layer = { activation: 'gaussian', weights: far(2), biases: new Array(9).fill(0.2) };
  expect(largestGap(features(far(1), layer, { precision }), plainFeatures(far(1), layer))).toBeLessThan(
    tolerance,
  );
});

describe('arguments', () => {
  const a = [
    [1, 2],
    [3, 4],
  ];

  test.each([
    ['rows of typed arrays', a.map((row) => Int32Array.from(row))],
    ['a flat Float32Array', { data: Float32Array.of(1, 2, 3, 4), rows: 2, cols: 2 }],
    ['part of a larger buffer', { data: Float64Array.of(9, 1, 2, 3, 4, 9).subarray(1, 5), rows: 2, cols: 2 }],
    [
      'an array of another realm',
      runInNewContext('({ data: Float64Array.of(1, 2, 3, 4), rows: 2, cols: 2 })'),
    ],
    ["ml-matrix's form", { to2DArray: () => a }],
  ])('may be %s', (_, given) => {
    expect([...matmul(given, given).data]).toEqual([7, 10, 15, 22]);
  });

  test.each([
    [() => matmul(a, [[1, 2]]), 'BAD_DATA', /2 columns.*1 rows/],
    [() => matmul([[1, 2], [3]], a), 'BAD_DATA', /a\[1\] has 1 values/],
    [() => matmul([], a), 'BAD_DATA', /empty/],
    [() => matmul(a), 'BAD_DATA', /b must be/],
    [() => gram({ data: new Float64Array(5), rows: 2, cols: 2 }), 'BAD_DATA', /5 values/],
    [() => gram([[1, '2']]), 'BAD_VALUE', /x\[0\]\[1\] is "2"/],
    [
      () =>
        gram(
          flat([
            [1, 2],
            [NaN, 4],
          ]),
        ),
      'BAD_VALUE',
      /x\[1\]\[0\] is NaN/,
    ],
    [() => gram(a, { weights: [1] }), 'BAD_DATA', /1 weights for 2 rows/],
    [() => gram(a, { weights: [1, -1] }), 'BAD_VALUE', /weights\[1\]/],
    [() => gram(a, { precison: 'f64' }), 'BAD_OPTION', /Did you mean "precision"/],
    [() => features(a, { weights: [[1]], biases: [0] }), 'BAD_OPTION', /row of 2 weights/],
    [() => features(a, { activation: 'gaussian', weights: a, biases: [1, 0] }), 'BAD_OPTION', /biases\[1\]/],
    [() => features(a), 'BAD_OPTION', /layer/],
  ])('are refused when wrong (%#)', (call, code, message) => expectThrow(call, code, message));
});
