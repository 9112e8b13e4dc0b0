// What one trial fit teaches: the inputs along which its score changes, and the thresholds that it misses.

import type { Rows } from '../../data/rows.js';
import { concatenate } from '../../data/rows.js';
import { type Matrix, multiply, zeros } from '../../engine/dense.js';
import { GradientPasses } from '../../engine/gradient.js';
import { featureMatrix, scoreMatrix } from '../../engine/matrix-kernels.js';
import type { Block, Readout } from '../../engine/network.js';
import { hiddenCount, metricOf } from '../../engine/network.js';
import type { Steps } from '../../engine/steps.js';
import { timesMetric } from '../../features/gaussian.js';
import { BLOCKS } from '../../features/layer.js';
import { type LayerSample, leadingRows } from '../../features/sample.js';
import { joinSigmoids, pickSigmoids, sparseSigmoids } from '../../features/sigmoid.js';
import { columnVariances } from '../../linalg/statistics.js';
import { squaredLoss } from '../../tasks/regression/loss.js';
import { type Targets, targetMatrix } from '../../tasks/targets.js';
import { addScaled } from '../quasi-newton.js';
import type { Relevance } from './mixed-layer.js';
import { tempered } from './mixed-layer.js';
import type { LayerSpec } from './spec.js';

/** Rows for the score's gradient, and for the candidates' variances. */
const GRADIENT_ROWS = 1500;
const VARIANCE_ROWS = 500;
/** Rows that the candidates are tried on between two pauses. */
const STEP_ROWS = 2048;
/** Sigmoids kept from each round's candidates. */
const KEPT = 25;
/** Added to a candidate's variance, so that one which is on for a few rows cannot win by luck. */
const VARIANCE_FLOOR = 0.0025;

export interface TrialFit {
  readonly spec: LayerSpec;
  readonly readout: Readout;
  readonly rows: Rows;
  /** The design matrix of the rows. */
  readonly design: Matrix;
  readonly targets: Targets;
}

/** For each input, the weighted sum over rows of the score's squared derivative. */
function* squaredGradients({ x: all, random }: LayerSample, fit: TrialFit): Steps<Float64Array> {
  const { spec, readout, rows, design } = fit;
  const { layer } = spec;
  const x = leadingRows(all, GRADIENT_ROWS);
  const { data: phi, cols: features } = featureMatrix(spec, leadingRows(design, GRADIENT_ROWS));
  const units = hiddenCount(layer);
  const hidden = layer.blocks.filter((block) => block.weights.length > 0);
  const gains = layer.blocks[layer.blocks.length - 1].factors;
  // Outputs are added with random signs, which on average adds their squares.
  const signs = zeros(x.rows, readout.intercepts.length);
  signs.data.set(signs.data.map(() => random.integer(2) * 2 - 1));
  const { data: weights } = multiply(signs, { data: readout.coefficients, rows: signs.cols, cols: features });

  yield;
  const slopes = zeros(x.rows, units);
  const inward = new Float64Array(x.rows);
  let first = 0;
  for (const { kind, biases, factors, metric } of hidden) {
    const slopeAt = BLOCKS[kind].slope as (feature: number) => number;
    for (let row = 0; row < x.rows; row++) {
      for (let j = 0, at = row * features + first; j < biases.length; j++, at++) {
        const slope = weights[at] * slopeAt(phi[at]);
        slopes.data[row * units + first + j] = slope;
        if (metric) inward[row] += 2 * slope * factors[j];
      }
    }
    first += biases.length;
    yield;
  }
  const { data: along } = multiply(slopes, {
    data: concatenate(hidden.map((block) => block.weights)),
    rows: units,
    cols: x.cols,
  });
  const pulls = timesMetric(metricOf(layer), x);
  const squares = new Float64Array(x.cols);
  for (let row = 0, at = 0; row < x.rows; row++) {
    for (let k = 0; k < x.cols; k++, at++) {
      const gradient = along[at] - inward[row] * pulls[at] + weights[row * features + units + k] * gains[k];
      squares[k] += rows.weights[row] * gradient * gradient;
    }
  }
  return squares;
}

/** The candidates that would explain most of what the fit leaves unexplained. */
function* bestCandidates(
  candidates: Block,
  { spec, readout, rows, design: x, targets }: TrialFit,
): Steps<Block> {
  const { biases } = candidates;
  const { data: scores, cols: outputs } = scoreMatrix(spec, readout, x);
  const { data: wanted } = targetMatrix(targets, rows);
  const pool = { ...spec, layer: { inputs: x.cols, blocks: [candidates] } };
  yield;
  // With a free bias the residuals add up to 0, so these products are covariances.
  // They are also the gradient, at zero, of the squared error in the residuals.
  const passes = new GradientPasses(pool, { loss: squaredLoss(outputs), without: [-1] });
  passes.use(new Float64Array(outputs * (biases.length + 1)));
  const residuals = wanted.map((target, at) => target - scores[at]);
  const products = new Float64Array(outputs * (biases.length + 1));
  for (let first = 0; first < rows.count; first += STEP_ROWS) {
    const end = Math.min(first + STEP_ROWS, rows.count);
    const gradient = passes.gradient({
      x: x.data.subarray(first * x.cols, end * x.cols),
      targets: residuals.subarray(first * outputs, end * outputs),
      weights: rows.weights.subarray(first, end),
      folds: new Uint8Array(end - first),
    });
    addScaled(products, 1, gradient);
    yield;
  }
  passes.release();
  const merits = columnVariances(featureMatrix(pool, leadingRows(x, VARIANCE_ROWS))).map((variance, unit) => {
    let squares = 0;
    for (let k = 0; k < outputs; k++) squares += products[k * (biases.length + 1) + unit] ** 2;
    return squares / (variance + VARIANCE_FLOOR);
  });
  return pickSigmoids(candidates, [...merits.keys()].sort((a, b) => merits[b] - merits[a]).slice(0, KEPT));
}

export function* updateRelevance(
  sample: LayerSample,
  fit: TrialFit,
  { kept }: Relevance,
  candidateCount: number,
): Steps<Relevance> {
  const squares = yield* squaredGradients(sample, fit);
  yield;
  const chances = tempered(squares.map((square, k) => square * sample.variances[k]));
  const candidates = sparseSigmoids(sample, candidateCount, chances);
  yield;
  const found = yield* bestCandidates(candidates, fit);
  return { metricWeights: tempered(squares), chances, kept: joinSigmoids(kept, found) };
}
