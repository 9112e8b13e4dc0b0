// One model's rows in an arena: its training rows, then its held-out rows, each padded to a multiple of 16.
import { roundUp } from '../arena.js';
import { MAX_DEPTH } from './ensemble.js';
import type { KernelLoss, TreeArena } from './kernels.js';

const MAX_LEAVES = 2 ** MAX_DEPTH;

type FloatField = 'scores' | 'targets' | 'weights' | 'gradients' | 'hessians';

export interface FoldShape {
  readonly trainingRows: number;
  readonly heldOutRows: number;
  readonly features: number;
  readonly outputs: number;
  /** Targets for each row. */
  readonly targets: number;
}

/** The views that it returns last until the arena next allocates. */
export class FoldRows {
  readonly arena: TreeArena;
  readonly shape: FoldShape;
  /** The padded number of training rows, which is where the held-out rows start. */
  readonly heldOutStart: number;
  /** The padded number of all rows. */
  readonly length: number;
  /** Where each array starts. Only src/engine reads these. */
  readonly at: Readonly<Record<FloatField | 'bins' | 'leaves' | 'sums', number>>;

  constructor(arena: TreeArena, shape: FoldShape) {
    this.arena = arena;
    this.shape = shape;
    this.heldOutStart = roundUp(shape.trainingRows, 16);
    this.length = this.heldOutStart + roundUp(shape.heldOutRows, 16);
    const floats = (arrays: number): number => arena.allocate(arrays * this.length * 4);
    this.at = {
      scores: floats(shape.outputs),
      targets: floats(shape.targets),
      weights: floats(1),
      gradients: floats(shape.outputs),
      hessians: floats(shape.outputs),
      bins: arena.allocate(shape.features * this.length),
      leaves: arena.allocate(this.length),
      sums: arena.allocate(MAX_LEAVES * 16),
    };
  }

  /** One output's array of a field. */
  floats(field: FloatField, output = 0): Float32Array {
    const start = this.at[field] / 4 + output * this.length;
    return this.arena.f32.subarray(start, start + this.length);
  }

  /** The scores of all the outputs. */
  allScores(): Float32Array {
    return this.arena.f32.subarray(this.at.scores / 4, this.at.scores / 4 + this.shape.outputs * this.length);
  }

  bins(feature: number): Uint8Array {
    const start = this.at.bins + feature * this.length;
    return this.arena.u8.subarray(start, start + this.length);
  }

  /** Sets the training rows' weighted gradients and Hessian weights from their scores. */
  differentiate(loss: KernelLoss, causes = 1): void {
    const { scores, targets, weights, gradients, hessians } = this.at;
    const kernel = this.arena.kernels[`${loss}Gradients`];
    kernel(
      scores,
      targets,
      weights,
      this.heldOutStart,
      this.shape.outputs,
      this.length * 4,
      gradients,
      hessians,
      causes,
    );
  }

  /** Writes the number of training rows in each leaf of the current tree to the second half of `counts`. */
  countLeaves(leaves: number, counts: Float64Array): void {
    const { kernels, i32 } = this.arena;
    const first = this.at.sums / 4;
    i32.fill(0, first, first + leaves);
    kernels.countLeaves(this.at.leaves, this.shape.trainingRows, this.at.sums);
    for (let leaf = 0; leaf < leaves; leaf++) counts[leaves + leaf] = i32[first + leaf];
  }

  /** The same for the sums of one output's gradients and Hessian weights. */
  sumLeaves(output: number, leaves: number, gradients: Float64Array, hessians: Float64Array): void {
    const { at, arena } = this;
    const { f64 } = arena;
    const [first, offset] = [at.sums / 8, output * this.length * 4];
    f64.fill(0, first, first + leaves * 2);
    arena.kernels.sumLeaves(
      at.leaves,
      at.gradients + offset,
      at.hessians + offset,
      this.heldOutStart,
      at.sums,
    );
    for (let leaf = 0; leaf < leaves; leaf++) {
      gradients[leaves + leaf] = f64[first + leaf * 2];
      hessians[leaves + leaf] = f64[first + leaf * 2 + 1];
    }
  }

  /** Adds the current tree to one output of every row. `values` has all outputs of each leaf in turn. */
  addLeaves(output: number, values: Float32Array): void {
    const { at, arena } = this;
    for (let from = output, to = at.sums / 4; from < values.length; from += this.shape.outputs)
      arena.f32[to++] = values[from];
    arena.kernels.addLeaves(at.leaves, at.sums, this.length, at.scores + output * this.length * 4);
  }
}
