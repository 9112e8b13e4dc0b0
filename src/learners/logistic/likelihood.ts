// One pass over the rows: the summed log loss of a multinomial model, with its gradient and Hessian.
//
// The Hessian comes from one Gram matrix for each pair of classes, G = Σ w·p_k·p_l·xxᵀ, which is added to the
// blocks (k, k) and (l, l) and taken from (k, l). Unlike p − p², that cancels nothing as p nears 1.

import { roundUp } from '../../engine/arena.js';
import { type Matrix, zeros } from '../../engine/dense.js';
import { addLinearSums, type Respond, STRIP_ROWS } from '../../engine/linear-sums.js';
import { triangleLength, triangleRow } from '../../engine/panel.js';
import type { Dataset } from '../../tasks/dataset.js';
import type { Run } from '../contract.js';
import type { RowEncoder } from './terms.js';

/** Encoded rows are kept between passes if they come to no more values than this (256 MB). */
const KEPT_VALUES = 2 ** 25;
const BLOCK_ROWS = 4096;
/** Multiplications between two reports of progress. */
const REPORT_WORK = 2e7;
/** A row is left out of a pair's Gram matrix if √(p_k·p_l) is below this. */
const NEGLIGIBLE = 1e-10;

const keepsRows = (rows: number, terms: number): boolean => rows * roundUp(terms, 8) <= KEPT_VALUES;

/** Whether a Hessian in `size` unknowns costs much more than a pass without one, which may have to read the rows again. */
export const isHessianDear = (rows: number, terms: number, size: number): boolean =>
  keepsRows(rows, terms) ? rows * size ** 2 > 1e8 : size ** 2 > 500 * terms;

interface Block {
  readonly x: Matrix;
  readonly labels: Float64Array;
  readonly weights: Float64Array;
}

export interface LikelihoodPoint {
  readonly loss: number;
  readonly gradient: Float64Array;
  /** Both triangles are filled. */
  readonly hessian?: Matrix;
  /** The greatest magnitude of any row's score. */
  readonly reach: number;
}

/** θ has `terms` coefficients for each of the scored classes in turn. */
export type Likelihood = (theta: Float64Array, withHessian: boolean) => Promise<LikelihoodPoint>;

/** Writes the softmax of `scores` to `p`, and returns the log loss of `label`. */
function logLoss(scores: Float64Array, label: number, p: Float64Array): number {
  let top = 0;
  for (let k = 1; k < p.length; k++) if (scores[k] > scores[top]) top = k;
  let rest = 0;
  for (let k = 0; k < p.length; k++) {
    p[k] = k === top ? 1 : Math.exp(scores[k] - scores[top]);
    if (k !== top) rest += p[k];
  }
  for (let k = 0; k < p.length; k++) p[k] /= 1 + rest;
  return Math.log1p(rest) + (scores[top] - scores[label]);
}

function assemble(
  grams: readonly Float64Array[],
  scored: readonly number[],
  classes: number,
  terms: number,
): Matrix {
  const hessian = zeros(scored.length * terms, scored.length * terms);
  const { data, cols } = hessian;
  function add(gram: Float64Array, down: number, across: number, sign: number): void {
    if (down < 0 || across < 0) return;
    const corner = (down * cols + across) * terms;
    for (let i = 0; i < terms; i++) {
      for (let j = 0, from = triangleRow(i); j <= i; j++) {
        data[corner + i * cols + j] += sign * gram[from + j];
        if (j < i) data[corner + j * cols + i] += sign * gram[from + j];
      }
    }
  }
  for (let k = 1, pair = 0; k < classes; k++) {
    for (let l = 0; l < k; l++, pair++) {
      const [a, b] = [scored.indexOf(k), scored.indexOf(l)];
      add(grams[pair], a, a, 1);
      add(grams[pair], b, b, 1);
      add(grams[pair], a, b, -1);
      add(grams[pair], b, a, -1);
    }
  }
  return hessian;
}

/** `scored` lists the classes that have coefficients; any other scores 0. */
export function createLikelihood(
  data: Dataset,
  encode: RowEncoder,
  terms: number,
  scored: readonly number[],
  run: Run,
): Likelihood {
  const classes = data.classRows.length;
  const outputs = scored.length;
  const width = data.inputs.length;
  const cols = roundUp(terms, 8);
  const keeps = keepsRows(data.rows, terms);
  let kept: Block[] | undefined;
  let work = REPORT_WORK;

  async function* read(): AsyncGenerator<Block> {
    const blocks: Block[] = [];
    for await (const { count, values, targets, weights } of data.blocks()) {
      for (let first = 0; first < count; first += BLOCK_ROWS) {
        const x = zeros(Math.min(BLOCK_ROWS, count - first), cols);
        for (let row = 0; row < x.rows; row++) encode(values, (first + row) * width, x.data, row * cols);
        const block = { x, labels: targets.subarray(first), weights: weights.subarray(first) };
        if (keeps) blocks.push(block);
        yield block;
      }
    }
    if (keeps) kept = blocks;
  }

  const logits = new Float64Array(classes);
  const p = new Float64Array(classes);
  /** `totals` holds the loss and the reach so far. */
  const responder =
    ({ labels, weights }: Block, withHessian: boolean, totals: Float64Array): Respond =>
    (first, count, scores, residuals, scales) => {
      let loss = 0;
      for (let row = 0; row < count; row++) {
        const label = labels[first + row] | 0;
        const weight = weights[first + row];
        for (let k = 0; k < outputs; k++) {
          logits[scored[k]] = scores[row * outputs + k];
          totals[1] = Math.max(totals[1], Math.abs(scores[row * outputs + k]));
        }
        loss += weight * logLoss(logits, label, p);
        let others = 0;
        for (let k = 0; k < classes; k++) if (k !== label) others += p[k];
        for (let k = 0; k < outputs; k++)
          residuals[row * outputs + k] = weight * (scored[k] === label ? -others : p[scored[k]]);
        if (!withHessian) continue;
        const root = Math.sqrt(weight);
        for (let k = 0, at = row; k < classes; k++) {
          p[k] = Math.sqrt(p[k]);
          for (let l = 0; l < k; l++, at += STRIP_ROWS)
            scales[at] = p[k] * p[l] < NEGLIGIBLE ? 0 : root * p[k] * p[l];
        }
      }
      totals[0] += loss;
    };

  const [padded, sums] = [0, 1].map(() => new Float64Array(outputs * cols));
  const allGrams = Array.from(
    { length: (classes * (classes - 1)) / 2 },
    () => new Float64Array(triangleLength(cols)),
  );
  const totals = new Float64Array(2);

  return async (theta, withHessian) => {
    for (let k = 0; k < outputs; k++) padded.set(theta.subarray(k * terms, (k + 1) * terms), k * cols);
    const grams = withHessian ? allGrams : [];
    for (const array of [sums, totals, ...grams]) array.fill(0);
    let seen = 0;
    for await (const block of kept ?? read()) {
      addLinearSums(block.x, padded, responder(block, withHessian, totals), sums, grams);
      seen += block.x.rows;
      work += block.x.rows * cols * (8 * outputs + grams.length * cols);
      if (work < REPORT_WORK) continue;
      work = 0;
      await run.report('training', seen, data.rows);
    }
    return {
      loss: totals[0],
      reach: totals[1],
      gradient: theta.map((_, i) => sums[Math.floor(i / terms) * cols + (i % terms)]),
      hessian: withHessian ? assemble(grams, scored, classes, terms) : undefined,
    };
  };
}
