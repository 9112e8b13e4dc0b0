import type { Rows } from '../data/rows.js';
import { type Matrix, zeros } from '../engine/dense.js';
import { columnVariances } from '../linalg/statistics.js';

/** The first extra column is the bias, always this. Like the features, extras stay within ±½. */
export const BIAS = 0.5;

export interface Extras {
  readonly columns: number;
  /** Writes one row's extra columns. The row is about to be multiplied by `scale`. */
  write(rows: Rows, row: number, scale: number, out: Float64Array, at: number): void;
}

export interface Targets extends Extras {
  /** Each output's target, as a combination of the extra columns. */
  readonly mixes: readonly (readonly number[])[];
  /** What was taken off each target, to be given back in the intercept. */
  readonly offsets: readonly number[];
  value(rows: Rows, row: number, output: number): number;
}

/** What a task may need in order to write its outcome as numbers. */
export interface TargetScale {
  /** A class is this against the rest, which are minus this. */
  readonly size: number;
  /** Each numeric target's least and greatest value, and what is taken off it. */
  readonly ranges: readonly (readonly [number, number])[];
  readonly offsets: readonly number[];
}

export const BIAS_ALONE: Extras = {
  columns: 1,
  write(_rows, _row, _scale, out, at) {
    out[at] = BIAS;
  },
};

export function targetMatrix(targets: Targets, rows: Rows): Matrix {
  const outputs = targets.offsets.length;
  const matrix = zeros(rows.count, outputs);
  for (let at = 0; at < matrix.data.length; at++)
    matrix.data[at] = targets.value(rows, Math.floor(at / outputs), at % outputs);
  return matrix;
}

/** The same targets, centred, each divided by its spread in `rows`: their errors can then be added. */
export function standardised(targets: Targets, rows: Rows): Targets {
  const gains = columnVariances(targetMatrix(targets, rows)).map((variance) => 1 / Math.sqrt(variance || 1));
  return {
    ...targets,
    mixes: targets.mixes.map((mix, k) => mix.map((factor) => factor * gains[k])),
    offsets: targets.offsets.map(() => 0),
    value: (all, row, k) => targets.value(all, row, k) * gains[k],
  };
}
