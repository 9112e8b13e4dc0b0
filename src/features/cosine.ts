import type { Random } from '../core/random.js';
import type { Block } from '../engine/network.js';
import { dot } from '../linalg/matrix.js';
import type { BlockType, NamedArrays } from './block.js';
import { EMPTY } from './block.js';
import type { LayerSample } from './sample.js';

const cosineBlock = (weights: Float64Array, biases: Float64Array): Block => ({
  kind: 'cosine',
  weights,
  biases,
  factors: EMPTY,
});

export const cosine: BlockType = {
  save: (block): NamedArrays =>
    block?.biases.length ? { cosineWeights: block.weights, cosineBiases: block.biases } : {},
  restore: ({ cosineWeights = EMPTY, cosineBiases = EMPTY }, inputs) =>
    cosineWeights.length === cosineBiases.length * inputs
      ? cosineBlock(cosineWeights, cosineBiases)
      : undefined,
};

/** Normal rows, made orthogonal in runs of as many as there are columns. That halves the error of the kernel. */
function orthogonalNormals(count: number, cols: number, random: Random): Float64Array {
  const data = new Float64Array(count * cols).map(() => random.normal());
  const row = (i: number): Float64Array => data.subarray(i * cols, (i + 1) * cols);
  const run = Math.min(cols, 64);
  for (let i = 0; i < count; i++) {
    const own = row(i);
    const length = dot(own, own);
    for (let j = i - (i % run); j < i; j++) {
      const other = row(j);
      const along = dot(own, other) / dot(other, other);
      for (let k = 0; k < cols; k++) own[k] -= along * other[k];
    }
    const gain = Math.sqrt(length / dot(own, own));
    for (let k = 0; k < cols; k++) own[k] *= gain;
  }
  return data;
}

/**
 * A cosine and a sine for each of `falloffs`, which together approximate exp(−falloff·|a − b|²). Distance weighs each
 * input by `metricWeights`, and is scaled so that the rows have a total variance of 1.
 */
export function drawCosines(
  { variances, random }: LayerSample,
  falloffs: Float64Array,
  metricWeights: Float64Array,
): Block {
  const cols = variances.length;
  const directions = orthogonalNormals(falloffs.length, cols, random);
  const total = dot(variances, metricWeights) || 1;
  const weights = new Float64Array(2 * directions.length).map((_, at) => {
    const [pair, k] = [Math.floor(at / cols) >> 1, at % cols];
    return directions[pair * cols + k] * Math.sqrt((2 * falloffs[pair] * metricWeights[k]) / total);
  });
  return cosineBlock(
    weights,
    new Float64Array(2 * falloffs.length).map((_, unit) => (unit % 2) * (Math.PI / 2)),
  );
}
