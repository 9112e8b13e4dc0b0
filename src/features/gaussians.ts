// Drawing Gaussian units, and the metric in which they measure distance.
import { type Matrix, multiply, zeros } from '../engine/dense.js';
import type { Layer } from '../engine/network.js';
import { dot, sum } from '../linalg/matrix.js';
import { centreColumns, symmetricEigen } from '../linalg/statistics.js';
import { type Ground, leadingRows, logUniform } from './ground.js';

/** See `Layer`. */
export type Metric = Pick<Layer, 'diagonal' | 'axes'>;

/** The least and greatest falloff, in a metric that gives the rows a total variance of 1. */
export const FALLOFF = [0.2, 4];
/** Rows that give the centres their mean and covariance. */
const CENTRE_ROWS = 1000;
/** A covariance from fewer rows for each column is not used: it spans little more than those rows, and so gives them away. */
const ROWS_PER_COLUMN = 3;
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

/** Each row times the metric's matrix Q, for which |x|² = x·Qx. */
export function pulled({ diagonal, axes }: Metric, x: Matrix): Float64Array {
  const matrix = { data: axes, rows: axes.length / x.cols, cols: x.cols };
  const result =
    axes.length > 0 ? multiply(multiply(x, matrix, 'second'), matrix).data : new Float64Array(x.data.length);
  for (let at = 0; at < result.length; at++) result[at] += diagonal[at % x.cols] * x.data[at];
  return result;
}

/** Points around 0 with the covariance of the centred rows, or only their variances if the rows are few. */
function drawDeviations({ variances, random }: Ground, centred: Matrix, count: number): Matrix {
  const { rows, cols } = centred;
  if (rows < ROWS_PER_COLUMN * cols) {
    const data = new Float64Array(count * cols).map(
      (_, at) => Math.sqrt(variances[at % cols]) * random.normal(),
    );
    return { data, rows: count, cols };
  }
  const signs = zeros(count, rows);
  const size = 1 / Math.sqrt(rows);
  for (let at = 0, bits = 0; at < signs.data.length; at++, bits >>>= 1) {
    if (at % 32 === 0) bits = random.integer(2 ** 32);
    signs.data[at] = ((bits & 1) * 2 - 1) * size;
  }
  return multiply(signs, centred);
}

/**
 * Gaussians in the metric that whitens and then weighs each input by its `relevance`. A centre is the mean plus
 * all the rows' deviations with random signs: centres have the rows' mean and covariance, and tell no more of them.
 */
export function drawGaussians(
  ground: Ground,
  count: number,
  whitening: Whitening,
  relevance: Float64Array,
): Omit<Layer, 'linearGains'> {
  const { x, random } = ground;
  const { cols } = x;
  const { means, centred } = centreColumns(leadingRows(x, Math.max(CENTRE_ROWS, ROWS_PER_COLUMN * cols)));
  const whitened = new Set(whitening.columns);
  const unscaled = {
    diagonal: relevance.map((weight, k) => (whitened.has(k) ? 0 : weight)),
    axes: whitening.axes.map(
      (value, at) => value * Math.sqrt(relevance[whitening.columns[Math.floor(at / cols)]]),
    ),
  };
  const variance = dot(pulled(unscaled, centred), centred.data) / centred.rows || 1;
  const diagonal = unscaled.diagonal.map((value) => Math.fround(value / variance));
  const axes = unscaled.axes.map((value) => Math.fround(value / Math.sqrt(variance)));

  const centres = drawDeviations(ground, centred, count);
  for (let at = 0; at < centres.data.length; at++) centres.data[at] += means[at % cols];

  // −f·|x − c|² = 2f·Qc·x − f·c·Qc − f·|x|²
  const pulls = pulled({ diagonal, axes }, centres);
  const falloffs = new Float64Array(count).map(() => Math.fround(logUniform(random, FALLOFF)));
  const row = (data: Float64Array, unit: number): Float64Array =>
    data.subarray(unit * cols, (unit + 1) * cols);
  return {
    weights: pulls.map((value, at) => 2 * falloffs[Math.floor(at / cols)] * value),
    biases: falloffs.map((falloff, unit) => -falloff * dot(row(pulls, unit), row(centres.data, unit))),
    falloffs,
    diagonal,
    axes,
  };
}
