import { describe, expect, test } from 'vitest';
import {
  cholesky,
  choleskySolve,
  features,
  gram,
  lu,
  luSolve,
  matmul,
  ridge,
  solve,
} from '../../src/linalg.ts';
import {
  eliminate,
  flat,
  largestGap,
  nested,
  normals,
  plainRidge,
  product,
  range,
  tabulate,
  transpose,
  weightedGram,
} from '../support/plain.js';
import { expectThrow } from '../support/refusal.js';

/** Every remainder of the tile (4) and of Cholesky's block (32), and the padded stride (64). */
const SIZES = [...range(37).map((i) => i + 1), 63, 64, 65, 97];

const definite = (size) => weightedGram(normals(2 * size + 3, size, size));

function plainCholesky(a) {
  const l = tabulate(a.length, a.length, () => 0);
  for (let i = 0; i < a.length; i++) {
    for (let j = 0; j <= i; j++) {
      let value = a[i][j];
      for (let k = 0; k < j; k++) value -= l[i][k] * l[j][k];
      l[i][j] = i === j ? Math.sqrt(value) : value / l[j][j];
    }
  }
  return l;
}

describe('Cholesky', () => {
  test('and its solve match plain loops at every size', () => {
    for (const size of SIZES) {
      const [a, b] = [definite(size), normals(size, 1 + (size % 6))];
      const l = cholesky(a);
      expect(largestGap(l, plainCholesky(a)), `size ${size}`).toBeLessThan(1e-12);
      expect(largestGap(choleskySolve(l, b), eliminate(a, b)), `size ${size}`).toBeLessThan(1e-12);
    }
  });

  test('refuses a matrix that is not symmetric, wherever that shows', () => {
    expectThrow(
      () =>
        cholesky([
          [4, 3],
          [0, 4],
        ]),
      'BAD_DATA',
      /not symmetric/,
    );
    for (const [i, j] of [
      [15, 14],
      [16, 0],
      [16, 15],
      [32, 31],
    ]) {
      const a = definite(33);
      a[j][i] += 1e-3;
      expectThrow(() => cholesky(a), 'BAD_DATA', `not symmetric: a[${i}][${j}]`);
    }
  });

  test('names the pivot of a singular or indefinite matrix', () => {
    for (const pivot of [1, 3, 4, 5, 31, 32, 36]) {
      const x = normals(80, 37).map((row) => row.with(pivot, 3 * row[0]));
      expectThrow(() => cholesky(weightedGram(x)), 'SINGULAR', `pivot ${pivot} `);
      const a = definite(37);
      a[pivot][pivot] = -1;
      expectThrow(() => cholesky(a), 'SINGULAR', `pivot ${pivot} `);
    }
    expectThrow(() => cholesky([[0]]), 'SINGULAR', 'pivot 0 ');
  });
});

describe('LU', () => {
  test('rebuilds the matrix, with no multiplier above 1, and solves as a plain loop does', () => {
    for (const size of SIZES) {
      const [a, b] = [normals(size, size, size), normals(size, 1 + (size % 6))];
      const factors = lu(a);
      const both = nested(factors.lu);
      const l = tabulate(size, size, (i, j) => (j < i ? both[i][j] : +(i === j)));
      const u = tabulate(size, size, (i, j) => (j < i ? 0 : both[i][j]));
      expect(
        largestGap(
          product(l, u),
          [...factors.order].map((i) => a[i]),
        ),
        `size ${size}`,
      ).toBeLessThan(1e-12);
      expect(Math.max(...l.flat().map(Math.abs))).toBe(1);
      expect(largestGap(luSolve(factors, b), eliminate(a, b)), `size ${size}`).toBeLessThan(1e-9);
    }
  });

  test('pivots past a tiny entry', () => {
    expect([
      ...solve(
        [
          [1e-20, 1],
          [1, 1],
        ],
        [1, 2],
      ),
    ]).toEqual([1, 1]);
  });

  test('does not take a badly scaled matrix for a singular one', () => {
    expect([
      ...solve(
        [
          [2 ** -400, 0],
          [0, 2 ** 400],
        ],
        [2 ** -400, 2 ** 401],
      ),
    ]).toEqual([1, 2]);
  });

  test('names the pivot of a singular matrix, exactly so or within rounding', () => {
    expectThrow(
      () =>
        lu([
          [1, 2],
          [2, 4],
        ]),
      'SINGULAR',
      'pivot 1 ',
    );
    expectThrow(
      () =>
        solve(
          [
            [1, 2, 3],
            [4, 5, 6],
            [7, 8, 9],
          ],
          [1, 1, 1],
        ),
      'SINGULAR',
      'pivot 2 ',
    );
    for (const pivot of [2, 3, 4, 5, 8, 12]) {
      for (const factor of [0, 0.3]) {
        const a = normals(13, 13).map((row) => row.with(pivot, factor * (row[0] - row[1])));
        expectThrow(() => lu(a), 'SINGULAR', `pivot ${pivot} `);
      }
    }
  });
});

test.each([
  [9, 255],
  [9, 256],
  [9, 257],
  [511, 2],
  [512, 2],
  [521, 2],
])(
  'solves of size %d with %d right-hand sides, around the blocks of their products, recover x',
  (size, sides) => {
    const a = tabulate(size, size, (i, j) => Math.sin(i * j + 1) + (i === j ? 2 * size : 0));
    const x = normals(size, sides);
    const b = product(a, x);
    expect(largestGap(choleskySolve(cholesky(a), b), x)).toBeLessThan(1e-12);
    // Upside down, so that every row is swapped.
    expect(largestGap(solve(a.toReversed(), b.toReversed()), x)).toBeLessThan(1e-12);
  },
);

describe('ridge', () => {
  test('matches the normal equations, with weights or none, and with fewer rows than columns', () => {
    for (const [rows, cols, penalty] of [
      [1, 1, 1],
      [3, 9, 0.5],
      [40, 8, 0],
      [257, 33, 2],
    ]) {
      const [x, y] = [normals(rows, cols), normals(rows, 3, 2)];
      for (const weights of [undefined, range(rows).map((i) => (i + 1) % 3)]) {
        const expected = plainRidge(x, y, new Array(cols).fill(penalty), weights);
        expect(largestGap(ridge(x, y, penalty, { weights }), expected)).toBeLessThan(1e-12);
        const vector = ridge(x, transpose(y)[0], penalty, { weights });
        expect(vector).toBeInstanceOf(Float64Array);
        expect(largestGap(vector, transpose(expected)[0])).toBeLessThan(1e-12);
      }
    }
  });

  test('names a repeated column when there is no penalty', () => {
    expectThrow(
      () =>
        ridge(
          [
            [1, 1],
            [2, 2],
          ],
          [1, 2],
          0,
        ),
      'SINGULAR',
      'pivot 1 ',
    );
  });
});

test('no function changes its arguments, or a result that it gave earlier', () => {
  const a = flat(definite(6));
  const weights = Float64Array.of(1, 2, 3, 4, 5, 6);
  const held = { a, weights, b: flat(normals(6, 2)), l: cholesky(a), factors: lu(a) };
  const before = structuredClone(held);
  for (const precision of ['fast', 'f64']) {
    gram(a, { precision, weights });
    for (const activation of ['sigmoid', 'gaussian'])
      features(a, { activation, weights: a, biases: weights }, { precision });
  }
  for (const b of [held.b, weights]) {
    choleskySolve(held.l, b);
    luSolve(held.factors, b);
    solve(a, b);
    ridge(a, b, 1, { weights });
  }
  cholesky(a);
  // Large enough to grow the memory.
  matmul(normals(1200, 1), normals(1, 1200));
  expect(held).toEqual(before);
});

test.each([
  [() => lu([[1, 2]]), 'BAD_DATA', /1 × 2, not square/],
  [() => solve([[1]], [1, 2]), 'BAD_DATA', /b has 2 rows/],
  [() => solve([[1]], [Infinity]), 'BAD_VALUE', /b\[0\]/],
  [
    () =>
      choleskySolve(
        [
          [1, 0],
          [1, 0],
        ],
        [1, 1],
      ),
    'SINGULAR',
    /pivot 1 /,
  ],
  [
    () =>
      choleskySolve(
        [
          [2, 1],
          [1, 2],
        ],
        [1, 1],
      ),
    'BAD_DATA',
    /not lower triangular: l\[0\]\[1\]/,
  ],
  [
    () =>
      luSolve(
        {
          lu: [
            [1, 0],
            [0, 1],
          ],
          order: [0, 0],
        },
        [1, 1],
      ),
    'BAD_DATA',
    /each of the 2 rows once/,
  ],
  [() => luSolve(undefined, [1]), 'BAD_DATA', /factors.lu/],
  [() => ridge([[1]], [1], -1), 'BAD_OPTION', /penalty/],
])('wrong arguments are refused (%#)', (call, code, message) => expectThrow(call, code, message));

test('solve with definite goes by Cholesky, and refuses what Cholesky does', () => {
  const x = solve(
    [
      [4, 2],
      [2, 3],
    ],
    [2, 5],
    { definite: true },
  );
  expect(x[0]).toBeCloseTo(-0.5, 14);
  expect(x[1]).toBeCloseTo(2, 14);
  expect(() =>
    solve(
      [
        [4, 3],
        [0, 4],
      ],
      [1, 1],
      { definite: true },
    ),
  ).toThrow('not symmetric');
  expect(() =>
    solve(
      [
        [1, 2],
        [2, 1],
      ],
      [1, 1],
      { definite: true },
    ),
  ).toThrow('pivot 1');
});
