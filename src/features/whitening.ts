// Partial whitening of the inputs, for units that measure distance.

import type { Matrix } from '../engine/dense.js';
import { multiply, zeros } from '../engine/dense.js';
import { dot, sum } from '../linalg/matrix.js';
import { centreColumns, symmetricEigen } from '../linalg/statistics.js';

/** A covariance from fewer rows for each column is not used: it spans little more than those rows, and so gives them away. */
export const ROWS_PER_COLUMN = 3;
/** Whitening goes this share of the way, stops short of variances below the floor, and is skipped past a size. */
const WHITENING = { share: 0.75, floor: 0.01, rows: 4000, columns: 250 };

/** A linear map on some of the columns: row i of `axes` is what becomes of `columns[i]`. */
export interface Whitening {
  readonly columns: readonly number[];
  readonly axes: Float64Array;
}

export const NO_WHITENING: Whitening = { columns: [], axes: new Float64Array(0) };

/** Partly decorrelates the given columns and keeps their total variance, so that what they share does not drown what sets them apart. */
export function whiten(all: Matrix, columns: readonly number[]): Whitening {
  const size = columns.length;
  if (size < 2 || size > WHITENING.columns || all.rows < ROWS_PER_COLUMN * size) return NO_WHITENING;
  const x = zeros(Math.min(all.rows, WHITENING.rows), size);
  for (let i = 0; i < x.rows; i++)
    for (let j = 0; j < size; j++) x.data[i * size + j] = all.data[i * all.cols + columns[j]];
  const { centred } = centreColumns(x);
  const covariance = multiply(centred, centred, 'first');
  const { values, vectors } = symmetricEigen(
    { ...covariance, data: covariance.data.map((v) => v / x.rows) },
    WHITENING.floor / 100,
  );
  const factors = values.map((value) => (Math.max(0, value) + WHITENING.floor) ** (-WHITENING.share / 2));
  const gain =
    Math.sqrt(
      sum(values) /
        dot(
          values,
          factors.map((factor) => factor * factor),
        ),
    ) || 1;
  const stretched = vectors.data.map((value, at) => value * gain * factors[Math.floor(at / size)]);
  const axes = new Float64Array(size * all.cols);
  multiply(vectors, { ...vectors, data: stretched }, 'first').data.forEach((value, at) => {
    axes[Math.floor(at / size) * all.cols + columns[at % size]] = value;
  });
  return { columns, axes };
}
