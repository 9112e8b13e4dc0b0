import type { Matrix } from '../engine/dense.js';

const MOMENT_ROWS = 4000;

/** Each column's variance, from at most MOMENT_ROWS evenly spaced rows. */
export function columnVariances(x: Matrix): Float64Array {
  const { data, cols } = x;
  const rows = Math.min(x.rows, MOMENT_ROWS);
  const [sums, squares] = [0, 1].map(() => new Float64Array(cols));
  for (let i = 0; i < rows; i++) {
    const from = Math.floor((i * x.rows) / rows) * cols;
    for (let k = 0; k < cols; k++) {
      const offset = data[from + k] - data[k];
      sums[k] += offset;
      squares[k] += offset * offset;
    }
  }
  return squares.map((square, k) => Math.max(0, square / rows - (sums[k] / rows) ** 2));
}
