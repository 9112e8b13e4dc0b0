import { createTreeArena } from '../../engine/trees/kernels.js';
import type { Job } from '../../engine/worker-pool.js';
import { Booster, type FoldModel } from './booster.js';
import type { Problem } from './problem.js';

/** A thread works for about this long before it lets the caller pause. */
export const SLICE_MS = 16;

export interface BoostingTask {
  readonly fold: number;
  /** The number of trees that the model is to have. */
  readonly trees: number;
  /** Whether to return the model, cut back to that many trees, in place of its held-out scores. */
  readonly finish?: boolean;
}

/**
 * Boosts the model of each fold, whose tasks must all go to one thread. A task that runs out of time returns nothing,
 * and is to be sent again. Where the work is interrupted has no effect on its result.
 */
export const boostingJob: Job<Problem, BoostingTask, Float64Array | FoldModel | undefined> = {
  name: 'boosting',
  start(problem) {
    const arena = createTreeArena();
    const boosters: Booster[] = [];
    return ({ fold, trees, finish }) => {
      const deadline = performance.now() + SLICE_MS;
      boosters[fold] ??= new Booster(arena, problem, fold);
      const { model, steps } = boosters[fold];
      while (model.trees.length < trees) {
        steps.next();
        if (performance.now() > deadline) return undefined;
      }
      return finish ? { ...model, trees: model.trees.slice(0, trees) } : boosters[fold].heldOutScores();
    };
  },
};
