// Linear units: each input times a gain.
import type { Block } from '../engine/network.js';
import type { BlockType } from './block.js';
import { EMPTY } from './block.js';

const linearBlock = (gains: Float64Array): Block => ({
  kind: 'linear',
  weights: EMPTY,
  biases: EMPTY,
  factors: gains,
});

/** One unit for each input, scaled to lie within ±½. `extents` are the inputs' largest magnitudes. */
export const scaledInputs = (extents: Float64Array): Block =>
  linearBlock(extents.map((extent) => 0.5 / (extent || 1)));

export const linear: BlockType = {
  save: (block) => ({ linearGains: block?.factors ?? EMPTY }),
  restore: ({ linearGains }, inputs) =>
    [0, inputs].includes(linearGains.length) ? linearBlock(linearGains) : undefined,
};
