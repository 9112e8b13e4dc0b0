// The rows of a Cox model prepared for its likelihood: standardised, and sorted from the latest time to the earliest.

import { ElrError } from '../../core/errors.js';
import { type Matrix, zeros } from '../../engine/dense.js';
import { type Buckets, type SortedFollowUp, sortIntoBuckets } from './check.js';

export interface CoxDesign {
  /** Only rows that have weight and are at risk at some event. A constant column is all 0. */
  readonly x: Matrix;
  readonly weights: Float64Array;
  /** The times with an event, falling. */
  readonly times: Float64Array;
  /** At time k the rows before `ends[k]` are at risk, and the last `tied[k]` of them have the event. */
  readonly ends: Int32Array;
  readonly tied: Int32Array;
  /** With late entry, bucket k holds the rows that are at risk at time k − 1 but have not entered by time k. */
  readonly notEntered?: Buckets & { readonly bucketOf: Int32Array };
  /** Each column's weighted mean and standard deviation, over all the rows. */
  readonly means: Float64Array;
  readonly deviations: Float64Array;
}

function moments({ data, rows, cols }: Matrix, weights: Float64Array): [Float64Array, Float64Array] {
  const total = weights.reduce((a, b) => a + b);
  // Offsets from one row keep the digits of a column far from 0, and leave a constant one exactly 0.
  const first = weights.indexOf(weights.reduce((a, b) => Math.max(a, b))) * cols;
  const origin = data.slice(first, first + cols);
  const [sums, squares] = [0, 1].map(() => new Float64Array(cols));
  for (let i = 0; i < rows; i++) {
    const share = weights[i] / total;
    for (let j = 0, at = i * cols; j < cols; j++, at++) {
      const offset = data[at] - origin[j];
      sums[j] += share * offset;
      squares[j] += share * offset * offset;
    }
  }
  const huge = squares.findIndex((square) => !Number.isFinite(square));
  if (huge >= 0) throw new ElrError('BAD_VALUE', `Column ${huge} of x has values too large to square.`);
  return [
    sums.map((sum, j) => origin[j] + sum),
    squares.map((square, j) => Math.sqrt(Math.max(0, square - sums[j] ** 2))),
  ];
}

function standardise(x: Matrix, rows: Int32Array, means: Float64Array, deviations: Float64Array): Matrix {
  const { data, cols } = x;
  const gains = deviations.map((deviation) => (deviation > 0 ? 1 / deviation : 0));
  const result = zeros(rows.length, cols);
  const out = result.data;
  for (let i = 0, to = 0; i < rows.length; i++) {
    for (let j = 0, from = rows[i] * cols; j < cols; j++) out[to++] = (data[from + j] - means[j]) * gains[j];
  }
  return result;
}

export function coxDesign(x: Matrix, followUp: SortedFollowUp, weights: Float64Array): CoxDesign {
  const { values, order, starts, event, entry } = followUp;
  if (x.rows !== followUp.rows) {
    throw new ElrError('BAD_DATA', `x has ${x.rows} rows, but time has ${followUp.rows}.`);
  }
  const [rows, times, ends, tied]: number[][] = [[], [], [], []];
  function take(k: number, status: number): number {
    const before = rows.length;
    for (let at = starts[k]; at < starts[k + 1]; at++) {
      if (event[order[at]] === status && weights[order[at]] > 0) rows.push(order[at]);
    }
    return rows.length - before;
  }
  // For each run, how many of the times with an event are at or after it.
  const timesFrom = new Int32Array(values.length);
  for (let k = values.length - 1; k >= 0; k--) {
    take(k, 0);
    const events = take(k, 1);
    timesFrom[k] = times.length + Math.sign(events);
    if (events === 0) continue;
    if (entry) {
      // A row whose whole follow-up lies between two events is never at risk at one.
      for (const row of rows.splice(ends.at(-1) ?? 0)) if (entry.firstRun[row] <= k) rows.push(row);
    }
    times.push(values[k]);
    ends.push(rows.length);
    tied.push(events);
  }
  if (times.length === 0) throw new ElrError('BAD_DATA', 'A Cox model needs an event, but no row has one.');
  const used = new Int32Array(rows).subarray(0, ends[ends.length - 1]);
  const bucketOf = entry && used.map((row) => timesFrom[entry.firstRun[row]]);
  const [means, deviations] = moments(x, weights);
  return {
    x: standardise(x, used, means, deviations),
    weights: new Float64Array(used).map((row) => weights[row]),
    times: new Float64Array(times),
    ends: new Int32Array(ends),
    tied: new Int32Array(tied),
    notEntered: bucketOf && { bucketOf, ...sortIntoBuckets(bucketOf, times.length + 1) },
    means,
    deviations,
  };
}
