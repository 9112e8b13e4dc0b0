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

/** Each column's mean, and the matrix with it taken off. */
export function centreColumns({ data, rows, cols }: Matrix): { means: Float64Array; centred: Matrix } {
  const means = new Float64Array(cols);
  for (let at = 0; at < data.length; at++) means[at % cols] += data[at] / rows;
  return { means, centred: { data: data.map((value, at) => value - means[at % cols]), rows, cols } };
}

/** Rotates two lines of a matrix, whose values lie `step` apart. */
function rotate(
  data: Float64Array,
  p: number,
  q: number,
  step: number,
  count: number,
  cos: number,
  sin: number,
): void {
  for (let k = 0; k < count; k++, p += step, q += step) {
    const first = data[p];
    data[p] = cos * first - sin * data[q];
    data[q] = sin * first + cos * data[q];
  }
}

/** A small symmetric matrix's eigenvalues, and its eigenvectors as rows, by Jacobi's rotations. */
export function symmetricEigen(
  { data, rows: size }: Matrix,
  tolerance: number,
): { values: Float64Array; vectors: Matrix } {
  const a = data.slice();
  const vectors = a.map((_, at) => (at % (size + 1) === 0 ? 1 : 0));
  for (let sweep = 0, moved = true; moved && sweep < 50; sweep++) {
    moved = false;
    for (let p = 0; p < size; p++) {
      for (let q = p + 1; q < size; q++) {
        if (Math.abs(a[p * size + q]) <= tolerance) continue;
        const angle = Math.atan((2 * a[p * size + q]) / (a[q * size + q] - a[p * size + p])) / 2;
        const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
        rotate(a, p * size, q * size, 1, size, cos, sin);
        rotate(a, p, q, size, size, cos, sin);
        rotate(vectors, p * size, q * size, 1, size, cos, sin);
        moved = true;
      }
    }
  }
  return {
    values: new Float64Array(size).map((_, i) => a[i * (size + 1)]),
    vectors: { data: vectors, rows: size, cols: size },
  };
}
