import type { Random } from '../core/random.js';
import { permutation } from '../core/random.js';
import type { Encoding } from '../data/scaling.js';
import { encodeRows } from '../data/scaling.js';
import type { SurveyedRows } from '../data/survey.js';
import type { Matrix } from '../engine/dense.js';
import { pickRows, sum } from '../linalg/matrix.js';
import { columnVariances } from '../linalg/statistics.js';

/** The encoded rows that units are placed among, in random order. */
export interface LayerSample {
  readonly x: Matrix;
  readonly variances: Float64Array;
  /** The sum of the variances: the mean squared distance from the centre. */
  readonly spread: number;
  readonly random: Random;
}

export function layerSample(x: Matrix, random: Random): LayerSample {
  const variances = columnVariances(x);
  return { x, variances, spread: sum(variances) || 1, random };
}

/** At most `count` of the surveyed rows. */
export function drawSample(
  { sample, inputs }: SurveyedRows,
  encoding: Encoding,
  count: number,
  random: Random,
): LayerSample {
  const chosen = permutation(sample.count, random).subarray(0, count);
  return layerSample(
    encodeRows(encoding, pickRows(sample.values, inputs.length, chosen), chosen.length),
    random,
  );
}

export const leadingRows = ({ data, rows, cols }: Matrix, count: number): Matrix => ({
  data: data.subarray(0, count * cols),
  rows: Math.min(rows, count),
  cols,
});

export const logUniform = (random: Random, [low, high]: readonly number[]): number =>
  low * (high / low) ** random.uniform();
