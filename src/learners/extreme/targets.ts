// What least squares regresses on, and how that rides along as extra columns of the Gram matrix.
import type { Dataset } from '../../data/dataset.js';
import type { Rows } from '../../data/rows.js';
import { type ClassOutcome, outputCount } from '../../data/schema.js';
import { type Matrix, zeros } from '../../engine/dense.js';
import { FAST_SCALE } from '../../engine/panel.js';
import { sum } from '../../linalg/matrix.js';
import { columnVariances } from '../../linalg/statistics.js';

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

export const BIAS_ALONE: Extras = {
  columns: 1,
  write(_rows, _row, _scale, out, at) {
    out[at] = BIAS;
  },
};

/** ±`size` for each output's class against the rest. */
export function classTargets(outcome: ClassOutcome, size: number): Targets {
  const outputs = outputCount(outcome);
  const sign = (rows: Rows, row: number, k: number): number =>
    rows.targets[row] === (outputs === 1 ? outcome.positive : k) ? 1 : -1;
  return {
    columns: 1 + outputs,
    mixes: Array.from({ length: outputs }, (_, k) =>
      Array.from({ length: 1 + outputs }, (_, e) => (e === k + 1 ? 2 * size : 0)),
    ),
    offsets: new Array(outputs).fill(0),
    value: (rows, row, k) => size * sign(rows, row, k),
    write(rows, row, _scale, out, at) {
      out[at] = BIAS;
      for (let k = 0; k < outputs; k++) out[at + 1 + k] = 0.5 * sign(rows, row, k);
    },
  };
}

export const targetMeans = ({ targetRanges, sample: { weights, targets } }: Dataset): number[] =>
  targetRanges.map(
    (_, k, { length }) =>
      sum(weights.map((weight, row) => weight * targets[row * length + k])) / sum(weights),
  );

/** Numbers, less their offsets. Each takes two columns, its 12 bits and what they leave, so it keeps 24. */
export function numberTargets(ranges: Dataset['targetRanges'], offsets: readonly number[]): Targets {
  const outputs = ranges.length;
  const middles = ranges.map(([low, high]) => (low + high) / 2);
  const spans = ranges.map(([low, high]) => high - low || 1);
  return {
    columns: 1 + 2 * outputs,
    mixes: offsets.map((offset, k) => [
      (middles[k] - offset) / BIAS,
      ...spans.flatMap((span, l) => (l === k ? [span, span / FAST_SCALE] : [0, 0])),
    ]),
    offsets,
    value: (rows, row, k) => rows.targets[row * outputs + k] - offsets[k],
    write(rows, row, scale, out, at) {
      out[at] = BIAS;
      for (let k = 0; k < outputs; k++) {
        const counts = ((rows.targets[row * outputs + k] - middles[k]) / spans[k]) * scale * FAST_SCALE;
        out[at + 1 + 2 * k] = Math.round(counts) / (scale * FAST_SCALE);
        out[at + 2 + 2 * k] = (counts - Math.round(counts)) / scale;
      }
    },
  };
}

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
