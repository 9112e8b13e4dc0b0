// The table of feature blocks, and a hidden layer to and from a file's arrays.

import { concatenate } from '../data/rows.js';
import type { BlockKind } from '../engine/activations.js';
import type { Layer } from '../engine/network.js';
import type { BlockType, NamedArrays } from './block.js';
import { EMPTY } from './block.js';
import { cosine } from './cosine.js';
import { gaussian } from './gaussian.js';
import { linear } from './linear.js';
import { sigmoid } from './sigmoid.js';

/** A layer has at most one block of each kind, in this order. */
export const BLOCKS: Readonly<Record<BlockKind, BlockType>> = { sigmoid, gaussian, cosine, linear };

/** Arrays that several kinds save under one name are joined, in the order of the table. */
export function saveLayer(layer: Layer): NamedArrays {
  const arrays: Record<string, Float64Array> = {};
  for (const [kind, { save }] of Object.entries(BLOCKS)) {
    const block = layer.blocks.find((own) => own.kind === kind);
    for (const [name, values] of Object.entries(save(block, layer)))
      arrays[name] = concatenate([arrays[name] ?? EMPTY, values]);
  }
  return arrays;
}

/** Nothing if the arrays do not fit together. */
export function restoreLayer(arrays: NamedArrays, inputs: number): Layer | undefined {
  const blocks = Object.values(BLOCKS).map(({ restore }) => restore(arrays, inputs));
  return blocks.every((block) => block !== undefined) ? { inputs, blocks } : undefined;
}

/** The same layer with only the blocks that pass the inputs through. */
export const withoutHiddenUnits = ({ inputs, blocks }: Layer): Layer => ({
  inputs,
  blocks: blocks.map((block) =>
    block.weights.length === 0
      ? block
      : {
          ...block,
          weights: EMPTY,
          biases: EMPTY,
          factors: EMPTY,
          metric: block.metric && { ...block.metric, axes: EMPTY },
        },
  ),
});
