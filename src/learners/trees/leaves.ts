// The values of a tree's leaves.
import { MAX_DEPTH } from '../../engine/trees/ensemble.js';
import type { FoldRows } from '../../engine/trees/fold-rows.js';

/** A node with fewer training rows than this has its parent's value. */
const MIN_LEAF_ROWS = 3;

/** Nodes are numbered so that those after `level` splits start at 2^level. This fills in the sums above the leaves. */
function sumUpward(sums: Float64Array, leaves: number): void {
  for (let width = leaves >> 1; width > 0; width >>= 1)
    for (let node = width; node < 2 * width; node++) sums[node] = sums[node + width] + sums[node + 2 * width];
}

/** Sets each node's Newton step, which is shrunk toward its parent's. */
function shrunkSteps(
  counts: Float64Array,
  gradients: Float64Array,
  hessians: Float64Array,
  leaves: number,
  smoothing: number,
  steps: Float64Array,
): void {
  for (let width = 1; width <= leaves; width *= 2) {
    const half = width >> 1;
    for (let i = 0; i < width; i++) {
      const node = width + i;
      const parent = half && steps[half + (i & (half - 1))];
      steps[node] =
        counts[node] < MIN_LEAF_ROWS
          ? parent
          : (smoothing * parent - gradients[node]) / (hessians[node] + smoothing);
    }
  }
}

const nodeArray = (): Float64Array => new Float64Array(2 << MAX_DEPTH);

export class LeafFitter {
  private readonly rows: FoldRows;
  private readonly smoothing: number;
  private readonly maxStep: number;
  private readonly counts = nodeArray();
  private readonly gradients = nodeArray();
  private readonly hessians = nodeArray();
  private readonly steps = nodeArray();

  constructor(rows: FoldRows, smoothing: number, maxStep: number) {
    this.rows = rows;
    this.smoothing = smoothing;
    this.maxStep = maxStep;
  }

  /** Fits the leaves that the rows are now in, and adds them to the scores.  */
  addTree(depth: number, learningRate: number): Float32Array {
    const { rows, counts, gradients, hessians, steps, smoothing, maxStep } = this;
    const { outputs } = rows.shape;
    const leaves = 1 << depth;
    const values = new Float32Array(leaves * outputs);
    rows.countLeaves(leaves, counts);
    sumUpward(counts, leaves);
    for (let k = 0; k < outputs; k++) {
      rows.sumLeaves(k, leaves, gradients, hessians);
      sumUpward(gradients, leaves);
      sumUpward(hessians, leaves);
      shrunkSteps(counts, gradients, hessians, leaves, smoothing, steps);
      for (let leaf = 0; leaf < leaves; leaf++)
        values[leaf * outputs + k] = Math.max(
          -maxStep,
          Math.min(maxStep, learningRate * steps[leaves + leaf]),
        );
      rows.addLeaves(k, values);
    }
    return values;
  }
}
