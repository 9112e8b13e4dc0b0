// A loss and its gradient for several models at once, which share the cost of the features.
import { mix } from '../../core/random.js';
import { exactGradient } from '../../engine/exact-gradient.js';
import { GradientPasses, type KeptRows } from '../../engine/gradient.js';
import type { FeatureSpec } from '../../engine/network.js';
import type { PassRows } from '../../engine/pass-loss.js';
import type { Job } from '../../engine/worker-pool.js';
import type { LossSpec } from '../../tasks/loss.js';
import { createLoss } from '../../tasks/losses.js';

export interface LikelihoodSetup {
  readonly spec: FeatureSpec;
  /** For each model, the fold that it leaves out, or -1. */
  readonly without: readonly number[];
  readonly loss: LossSpec;
  /** About how many rows each thread will keep. */
  readonly keptRows: number;
}

/** Work on one block of rows. A block that is kept has its rows only the first time, and must always go to the same thread. */
export interface BlockTask {
  readonly index: number;
  readonly rows?: PassRows;
  readonly keep: boolean;
  /** Asks for a sketch of the Hessian in place of the gradient: each `run` rows are added up with random signs. */
  readonly sketch?: { readonly run: number; readonly seed: number };
}

export type BlockResult = Float64Array | Float32Array | undefined;

/** An array sets θ for the blocks that follow, and 'release' ends the job. */
export type LikelihoodTask = Float64Array | BlockTask | 'release';

export const likelihoodJob: Job<LikelihoodSetup, LikelihoodTask, BlockResult> = {
  name: 'likelihood',
  start({ spec, without, loss, keptRows }) {
    const models = { loss: createLoss(loss), without };
    const passes = new GradientPasses(spec, models, keptRows);
    const kept: KeptRows[] = [];
    let theta: Float64Array;
    return (task) => {
      if (task === 'release') return void passes.release();
      if (task instanceof Float64Array) {
        theta = task;
        return void passes.use(theta);
      }
      const { index, keep, sketch } = task;
      const rows = task.rows as PassRows;
      if (keep) kept[index] ??= passes.keep(rows);
      // A sketch only steers, so it is made on the fast path whatever the precision.
      if (sketch) return passes.sketch(kept[index] ?? rows, sketch.run, mix(sketch.seed, index));
      return spec.precision === 'fast'
        ? passes.gradient(kept[index] ?? rows)
        : exactGradient(spec, models, theta, rows);
    };
  },
};
