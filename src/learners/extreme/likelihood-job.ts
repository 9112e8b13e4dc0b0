// A loss and its gradient for several models at once, which share the cost of the features.
import { mix } from '../../core/random.js';
import type { Differentiate, PassRows } from '../../engine/gradient.js';
import { GradientPasses } from '../../engine/gradient.js';
import type { FeatureSpec, Readout } from '../../engine/network.js';
import { featureCount } from '../../engine/network.js';
import type { Job } from '../../engine/worker-pool.js';
import type { LossSpec } from '../../tasks/loss.js';
import { createLoss } from '../../tasks/losses.js';

export interface LikelihoodSetup {
  readonly spec: FeatureSpec;
  /** For each model, the fold that it leaves out, or -1. */
  readonly without: readonly number[];
  readonly loss: LossSpec;
}

export interface LikelihoodRows {
  readonly x: Float64Array;
  readonly targets: Float64Array;
  readonly weights: Float64Array;
  readonly folds: Uint8Array;
}

/** Work on one block of rows. A block that is kept has its rows only the first time, and must always go to the same thread. */
export interface BlockTask {
  readonly index: number;
  readonly rows?: LikelihoodRows;
  readonly keep: boolean;
  /** Asks for a sketch of the Hessian in place of the gradient: each `run` rows are added up with random signs. */
  readonly sketch?: { readonly run: number; readonly seed: number };
}

/** What follows the gradient in a block's result: the loss on the rows that each model fits, and on those that it leaves out. */
export const LOSS_FIELDS = 2;

/** A readout, with the outputs of all the models, sets them for the blocks that follow. */
export const likelihoodJob: Job<LikelihoodSetup, Readout | BlockTask, Float64Array | undefined> = {
  name: 'likelihood',
  start({ spec, without, loss: lossSpec }) {
    const loss = createLoss(lossSpec);
    const { outputs } = loss;
    const width = without.length * outputs;
    const passes = new GradientPasses(spec, width);
    const kept: (Omit<LikelihoodRows, 'x'> & { readonly x: PassRows; curvatures?: Float64Array })[] = [];
    const scores = new Float64Array(width);
    const hessians = new Float64Array(width);

    /** Also writes each row's weighted Hessian weight, as a mean over the models and outputs. */
    function gradientOf(
      { x, targets, weights, folds }: (typeof kept)[number],
      curvatures: Float64Array,
    ): Float64Array {
      const result = new Float64Array(width * (featureCount(spec.layer) + 1) + LOSS_FIELDS);
      const losses = result.subarray(-LOSS_FIELDS);
      const differentiate: Differentiate = (values, start, row) => {
        let curvature = 0;
        for (let k = 0; k < width; k++) scores[k] = values[start + k];
        for (let model = 0, at = 0; model < without.length; model++) {
          const heldOut = folds[row] === without[model];
          losses[heldOut ? 1 : 0] += weights[row] * loss.differentiate(targets, row, scores, at, hessians);
          for (let k = 0; k < outputs; k++, at++) {
            values[start + at] = heldOut ? 0 : weights[row] * scores[at];
            if (!heldOut) curvature += hessians[at];
          }
        }
        curvatures[row] = (weights[row] * curvature) / width;
      };
      passes.gradient(x, differentiate, result);
      return result;
    }

    return (task) => {
      if ('intercepts' in task) return void passes.use(task);
      const { index, rows, sketch } = task;
      if (rows && task.keep) kept[index] = { ...rows, x: passes.keep(rows.x) };
      const block: (typeof kept)[number] = task.keep ? kept[index] : (rows as LikelihoodRows);
      // A sketch always follows a gradient at the same point, whose curvatures a kept block still has.
      const known = sketch && block.curvatures;
      block.curvatures ??= new Float64Array(block.weights.length);
      const gradient = known ? undefined : gradientOf(block, block.curvatures);
      if (!sketch) return gradient;
      const key = mix(sketch.seed, index);
      const factors = block.curvatures.map((weight, row) => (mix(key, row) & 1 ? 1 : -1) * Math.sqrt(weight));
      return passes.combine(block.x, factors, sketch.run);
    };
  },
};
