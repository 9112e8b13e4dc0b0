// What every kind of feature block is. A block is some hidden units of one kind, such as sigmoids.
import type { Block, Layer } from '../engine/network.js';

export type NamedArrays = Readonly<Record<string, Float64Array>>;

export const EMPTY = new Float64Array(0);

/** A kind's own file also has the functions that draw its units, which `/score` leaves out. */
export interface BlockType {
  /** The arrays that a file keeps for the layer's block of this kind, if it has one. */
  save(block: Block | undefined, layer: Layer): NamedArrays;
  /** The block that `save` wrote, or nothing if the arrays do not fit together. */
  restore(arrays: NamedArrays, inputs: number): Block | undefined;
  /** The derivative of a unit's feature in its projection, given the feature. Absent for units with no projection. */
  slope?(feature: number): number;
}
