// Linear algebra in plain loops on arrays of rows: the independent answers for the kernels.
import { expect } from 'vitest';
import { createRandom } from '../../src/core/random.ts';

export const range = (length) => Array.from({ length }, (_, i) => i);
export const tabulate = (rows, cols, entry) => range(rows).map((i) => range(cols).map((j) => entry(i, j)));
export const dot = (a, b) => a.reduce((sum, value, k) => sum + value * b[k], 0);
export const transpose = (a) => tabulate(a[0].length, a.length, (i, j) => a[j][i]);
export const sigmoid = (z) => 1 / (1 + Math.exp(-z));

export function normals(rows, cols, seed = 1) {
  const random = createRandom(seed);
  return tabulate(rows, cols, () => random.normal());
}

export const flat = (a) => ({ data: Float64Array.from(a.flat()), rows: a.length, cols: a[0].length });
export const nested = ({ data, rows, cols }) => tabulate(rows, cols, (i, j) => data[i * cols + j]);

export function product(a, b) {
  const columns = transpose(b);
  return a.map((row) => columns.map((column) => dot(row, column)));
}

export const weightedGram = (x, weights) =>
  product(transpose(x.map((row, i) => row.map((value) => value * (weights?.[i] ?? 1)))), x);

/** Gauss-Jordan elimination with partial pivoting. */
export function eliminate(a, b) {
  const rows = a.map((row, i) => [...row, ...b[i]]);
  for (let j = 0; j < a.length; j++) {
    let best = j;
    for (let i = j; i < a.length; i++) if (Math.abs(rows[i][j]) > Math.abs(rows[best][j])) best = i;
    [rows[j], rows[best]] = [rows[best], rows[j]];
    const pivot = rows[j].map((value) => value / rows[j][j]);
    for (let i = 0; i < a.length; i++) {
      const factor = rows[i][j];
      for (let k = j; k < pivot.length; k++) rows[i][k] = i === j ? pivot[k] : rows[i][k] - factor * pivot[k];
    }
  }
  return rows.map((row) => row.slice(a.length));
}

/** Minimises Σ weight·|y − x·β|² + Σ penalty·β², with a penalty for each column. */
export function plainRidge(x, y, penalties, weights) {
  const system = weightedGram(x, weights).map((row, i) =>
    row.map((v, j) => v + (i === j ? penalties[i] : 0)),
  );
  const weighted = y.map((row, i) => row.map((value) => value * (weights?.[i] ?? 1)));
  return eliminate(system, product(transpose(x), weighted));
}

/** A hidden layer as the papers write it. */
export const plainFeatures = (x, { activation, weights, biases }) =>
  x.map((row) =>
    weights.map((w, j) =>
      activation === 'gaussian'
        ? Math.exp(-biases[j] * row.reduce((sum, value, k) => sum + (value - w[k]) ** 2, 0))
        : sigmoid(dot(w, row) + biases[j]),
    ),
  );

const values = (a) => a.data ?? (Array.isArray(a) ? a.flat() : a);

function differences(actual, expected) {
  const [left, right] = [values(actual), values(expected)];
  expect(left.length).toBe(right.length);
  return Float64Array.from(left, (value, at) => Math.abs(value - right[at]));
}

/** Both take vectors or matrices in any form, and give NaN if either holds one. */
export const largestGap = (a, b) => differences(a, b).reduce((most, gap) => Math.max(most, gap), 0);
export const meanGap = (a, b) => differences(a, b).reduce((sum, gap, _, all) => sum + gap / all.length, 0);
