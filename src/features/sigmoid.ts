// Sigmoid units: sigmoid(w·x + bias) − ½.
import { concatenate } from '../data/rows.js';
import type { Block } from '../engine/network.js';
import { dot, pickRows } from '../linalg/matrix.js';
import type { BlockType } from './block.js';
import { EMPTY } from './block.js';
import { type LayerSample, logUniform } from './sample.js';

export const sigmoidBlock = (weights: Float64Array, biases: Float64Array): Block => ({
  kind: 'sigmoid',
  weights,
  biases,
  factors: EMPTY,
});

/** The sigmoids share a file's `weights` and `biases` with the Gaussians, and come first. */
export const sigmoid: BlockType = {
  save: (block) => ({ weights: block?.weights ?? EMPTY, biases: block?.biases ?? EMPTY }),
  restore({ weights, biases, falloffs }, inputs) {
    const units = biases.length - falloffs.length;
    if (units < 0 || weights.length !== biases.length * inputs) return undefined;
    return sigmoidBlock(weights.subarray(0, units * inputs), biases.subarray(0, units));
  },
  slope: (feature) => 0.25 - feature * feature,
};

/** The least and greatest length of a sparse unit's weights. */
export const STEEPNESS = [1.5, 16];
/** Sigmoids whose midpoints pass near training rows: a quarter of a standard deviation of noise away. */
function anchored(
  { x, variances, random }: LayerSample,
  count: number,
  direct: (weights: Float64Array) => void,
): Block {
  const weights = new Float64Array(count * x.cols);
  const biases = new Float64Array(count).map((_, unit) => {
    const row = weights.subarray(unit * x.cols, (unit + 1) * x.cols);
    direct(row);
    let [midpoint, variance] = [0, 0];
    for (let k = 0, from = random.integer(x.rows) * x.cols; k < x.cols; k++) {
      midpoint += row[k] * x.data[from + k];
      variance += row[k] * row[k] * variances[k];
    }
    return -midpoint - 0.25 * Math.sqrt(variance) * random.normal();
  });
  return sigmoidBlock(weights, biases);
}

export function denseSigmoids(sample: LayerSample, count: number): Block {
  return anchored(sample, count, (weights) => {
    const scale = logUniform(sample.random, [1, 4]) / Math.sqrt(sample.spread);
    for (let k = 0; k < weights.length; k++) weights[k] = scale * sample.random.normal();
  });
}

/** Soft thresholds on one to three inputs, which are picked in proportion to `chances`. */
export function sparseSigmoids(sample: LayerSample, count: number, chances: Float64Array): Block {
  const { random } = sample;
  let total = 0;
  const cumulative = chances.map((chance) => {
    total += chance;
    return total;
  });
  return anchored(sample, count, (weights) => {
    for (let left = 1 + random.integer(3); left > 0; left--) {
      const drawn = random.uniform() * total;
      weights[cumulative.findIndex((bound) => bound >= drawn)] = random.normal();
    }
    const gain = logUniform(random, STEEPNESS) / Math.sqrt(dot(weights, weights));
    for (let k = 0; k < weights.length; k++) weights[k] *= gain;
  });
}

/** The paper's layer: weights and biases uniform within ±1/√d. */
export function uniformSigmoids({ x: { cols }, random }: LayerSample, count: number): Block {
  const draw = (): number => (2 * random.uniform() - 1) / Math.sqrt(cols);
  return sigmoidBlock(new Float64Array(count * cols).map(draw), new Float64Array(count).map(draw));
}

export const joinSigmoids = (a: Block, b: Block): Block =>
  sigmoidBlock(concatenate([a.weights, b.weights]), concatenate([a.biases, b.biases]));

export const pickSigmoids = ({ weights, biases }: Block, units: readonly number[]): Block =>
  sigmoidBlock(pickRows(weights, weights.length / (biases.length || 1), units), pickRows(biases, 1, units));
