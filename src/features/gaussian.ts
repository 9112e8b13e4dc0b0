// Gaussian units: exp(−falloff·|x − centre|²) − ½, kept as exp(w·x + bias − falloff·|x|²) − ½. They share one metric.
import { type Matrix, multiply, zeros } from '../engine/dense.js';
import type { Block, DistanceMetric } from '../engine/network.js';
import { metricOf } from '../engine/network.js';
import { dot } from '../linalg/matrix.js';
import { centreColumns } from '../linalg/statistics.js';
import type { BlockType } from './block.js';
import { EMPTY } from './block.js';
import { type LayerSample, leadingRows, logUniform } from './sample.js';
import type { Whitening } from './whitening.js';
import { ROWS_PER_COLUMN } from './whitening.js';

/** The Gaussians share a file's `weights` and `biases` with the sigmoids, and come last. */
export const gaussian: BlockType = {
  save: (block, layer) => ({
    weights: block?.weights ?? EMPTY,
    biases: block?.biases ?? EMPTY,
    falloffs: block?.factors ?? EMPTY,
    ...metricOf(layer),
  }),
  restore({ weights, biases, falloffs, diagonal, axes }, inputs) {
    if (diagonal.length !== inputs || axes.length % inputs !== 0) return undefined;
    const first = biases.length - falloffs.length;
    return {
      kind: 'gaussian',
      weights: weights.subarray(first * inputs),
      biases: biases.subarray(first),
      factors: falloffs,
      metric: { diagonal, axes },
    };
  },
  slope: (feature) => feature + 0.5,
};

/** The least and greatest falloff, in a metric that gives the rows a total variance of 1. */
export const FALLOFF = [0.2, 4];
/** Rows that give the centres their mean and covariance. */
const CENTRE_ROWS = 1000;

/** Each row times the metric's matrix Q, for which |x|² = x·Qx. */
export function timesMetric({ diagonal, axes }: DistanceMetric, x: Matrix): Float64Array {
  const matrix = { data: axes, rows: axes.length / x.cols, cols: x.cols };
  const result =
    axes.length > 0 ? multiply(multiply(x, matrix, 'second'), matrix).data : new Float64Array(x.data.length);
  for (let at = 0; at < result.length; at++) result[at] += diagonal[at % x.cols] * x.data[at];
  return result;
}

/** Points around 0 with the covariance of the centred rows, or only their variances if the rows are few. */
function drawDeviations({ variances, random }: LayerSample, centred: Matrix, count: number): Matrix {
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
  sample: LayerSample,
  count: number,
  whitening: Whitening,
  relevance: Float64Array,
): Block {
  const { x, random } = sample;
  const { cols } = x;
  const { means, centred } = centreColumns(leadingRows(x, Math.max(CENTRE_ROWS, ROWS_PER_COLUMN * cols)));
  const whitened = new Set(whitening.columns);
  const unscaled = {
    diagonal: relevance.map((weight, k) => (whitened.has(k) ? 0 : weight)),
    axes: whitening.axes.map(
      (value, at) => value * Math.sqrt(relevance[whitening.columns[Math.floor(at / cols)]]),
    ),
  };
  const variance = dot(timesMetric(unscaled, centred), centred.data) / centred.rows || 1;
  const diagonal = unscaled.diagonal.map((value) => Math.fround(value / variance));
  const axes = unscaled.axes.map((value) => Math.fround(value / Math.sqrt(variance)));

  const centres = drawDeviations(sample, centred, count);
  for (let at = 0; at < centres.data.length; at++) centres.data[at] += means[at % cols];

  // −f·|x − c|² = 2f·Qc·x − f·c·Qc − f·|x|²
  const pulls = timesMetric({ diagonal, axes }, centres);
  const falloffs = new Float64Array(count).map(() => Math.fround(logUniform(random, FALLOFF)));
  const row = (data: Float64Array, unit: number): Float64Array =>
    data.subarray(unit * cols, (unit + 1) * cols);
  return {
    kind: 'gaussian',
    weights: pulls.map((value, at) => 2 * falloffs[Math.floor(at / cols)] * value),
    biases: falloffs.map((falloff, unit) => -falloff * dot(row(pulls, unit), row(centres.data, unit))),
    factors: falloffs,
    metric: { diagonal, axes },
  };
}
