// Drawing sigmoid units.
import { concatenate } from '../data/rows.js';
import { dot, pickRows } from '../linalg/matrix.js';
import { type Ground, logUniform } from './ground.js';

export interface Sigmoids {
  readonly weights: Float64Array;
  readonly biases: Float64Array;
}

/** The least and greatest length of a sparse unit's weights. */
export const STEEPNESS = [1.5, 16];
export const NO_SIGMOIDS: Sigmoids = { weights: new Float64Array(0), biases: new Float64Array(0) };

/** Sigmoids whose midpoints pass near training rows: a quarter of a standard deviation of noise away. */
function anchored(
  { x, variances, random }: Ground,
  count: number,
  direct: (weights: Float64Array) => void,
): Sigmoids {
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
  return { weights, biases };
}

export function denseSigmoids(ground: Ground, count: number): Sigmoids {
  return anchored(ground, count, (weights) => {
    const scale = logUniform(ground.random, [1, 4]) / Math.sqrt(ground.spread);
    for (let k = 0; k < weights.length; k++) weights[k] = scale * ground.random.normal();
  });
}

/** Soft thresholds on one to three inputs, which are picked in proportion to `chances`. */
export function sparseSigmoids(ground: Ground, count: number, chances: Float64Array): Sigmoids {
  const { random } = ground;
  let total = 0;
  const cumulative = chances.map((chance) => {
    total += chance;
    return total;
  });
  return anchored(ground, count, (weights) => {
    for (let left = 1 + random.integer(3); left > 0; left--) {
      const drawn = random.uniform() * total;
      weights[cumulative.findIndex((bound) => bound >= drawn)] = random.normal();
    }
    const gain = logUniform(random, STEEPNESS) / Math.sqrt(dot(weights, weights));
    for (let k = 0; k < weights.length; k++) weights[k] *= gain;
  });
}

/** The paper's layer: weights and biases uniform within ±1/√d. */
export function uniformSigmoids({ x: { cols }, random }: Ground, count: number): Sigmoids {
  const draw = (): number => (2 * random.uniform() - 1) / Math.sqrt(cols);
  return { weights: new Float64Array(count * cols).map(draw), biases: new Float64Array(count).map(draw) };
}

export const joinSigmoids = (a: Sigmoids, b: Sigmoids): Sigmoids => ({
  weights: concatenate([a.weights, b.weights]),
  biases: concatenate([a.biases, b.biases]),
});

export const pickSigmoids = ({ weights, biases }: Sigmoids, units: readonly number[]): Sigmoids => ({
  weights: pickRows(weights, weights.length / (biases.length || 1), units),
  biases: pickRows(biases, 1, units),
});
