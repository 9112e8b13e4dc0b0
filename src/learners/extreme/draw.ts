// Drawing hidden units at random. Weights are rounded to f32, which halves the model file.
import type { Random } from '../../data/random.js';
import type { Matrix } from '../../engine/dense.js';
import type { Layer } from '../../engine/network.js';
import { sigmoidLayer } from '../../linalg/hidden-layer.js';
import { dot, sum } from '../../linalg/matrix.js';
import { columnVariances } from '../../linalg/statistics.js';

/** The encoded sample that units are placed on. */
export interface Ground {
  readonly x: Matrix;
  readonly variances: Float64Array;
  /** The sum of the variances: the mean squared distance from the centre. */
  readonly spread: number;
  readonly random: Random;
}

export function surveyGround(x: Matrix, random: Random): Ground {
  const variances = columnVariances(x);
  return { x, variances, spread: sum(variances) || 1, random };
}

export const logUniform = (random: Random, low: number, high: number): number =>
  low * (high / low) ** random.uniform();

/** A training row plus a quarter of a standard deviation of noise. */
function anchor({ x, variances, random }: Ground): Float64Array {
  const from = random.integer(x.rows) * x.cols;
  return variances.map((variance, k) => x.data[from + k] + 0.25 * Math.sqrt(variance) * random.normal());
}

/** Sigmoids whose midpoints pass through anchors. A unit keeps only one number of its anchor. */
export function anchoredSigmoids(
  ground: Ground,
  count: number,
  direction: (weights: Float64Array) => void,
): Layer {
  const inputs = ground.x.cols;
  const weights = new Float64Array(count * inputs);
  const biases = new Float64Array(count).map((_, unit) => {
    const row = weights.subarray(unit * inputs, (unit + 1) * inputs);
    direction(row);
    return -dot(row, anchor(ground));
  });
  return sigmoidLayer(weights, biases, inputs);
}

export function denseSigmoids(ground: Ground, count: number): Layer {
  return anchoredSigmoids(ground, count, (weights) => {
    const scale = logUniform(ground.random, 1, 4) / Math.sqrt(ground.spread);
    for (let k = 0; k < weights.length; k++) weights[k] = scale * ground.random.normal();
  });
}

export function sparseSigmoids(ground: Ground, count: number): Layer {
  const { random } = ground;
  return anchoredSigmoids(ground, count, (weights) => {
    for (let left = 1 + random.integer(4); left > 0; left--)
      weights[random.integer(weights.length)] = random.normal();
    const gain = logUniform(random, 1, 8) / Math.sqrt(dot(weights, weights));
    for (let k = 0; k < weights.length; k++) weights[k] *= gain;
  });
}

/** The paper's layer: weights and biases uniform within ±1/√d. */
export function uniformSigmoids({ x: { cols }, random }: Ground, count: number): Layer {
  const draw = (): number => (2 * random.uniform() - 1) / Math.sqrt(cols);
  return sigmoidLayer(new Float64Array(count * cols).map(draw), new Float64Array(count).map(draw), cols);
}
