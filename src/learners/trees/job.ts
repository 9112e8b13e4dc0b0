// Shares the growing of the folds' models among the threads.
import type { Steps } from '../../engine/steps.js';
import { runAtOnce } from '../../engine/steps.js';
import { createTreeArena, type TreeArena } from '../../engine/trees/kernels.js';
import { type Job, quietly, type WorkerPool } from '../../engine/worker-pool.js';
import { Booster, type BoostingTask, type Growth } from './booster.js';
import type { PreparedTrees, Problem } from './problem.js';

/** Runs a generator to its end on the calling thread, with pauses. */
export type Complete = <Result>(steps: Steps<Result>) => Promise<Result>;

/** A thread loads a fold's rows when it first gets a task for that fold. */
function boostersIn(arena: TreeArena, problem: Problem): (task: BoostingTask) => Steps<Growth> {
  const boosters: Booster[] = [];
  return (task) => {
    boosters[task.fold] ??= new Booster(arena, problem, task.fold);
    return boosters[task.fold].grow(task);
  };
}

export const boostingJob: Job<Problem, BoostingTask, Growth> = {
  name: 'boosting',
  start(problem) {
    let grow: ReturnType<typeof boostersIn> | undefined;
    return (task) => {
      grow ??= boostersIn(createTreeArena(), problem);
      return runAtOnce(grow(task));
    };
  },
};

/**
 * Returns a function that grows every model to a number of trees. It may be called again before the last call's
 * trees are ready, so that no thread waits for another.
 *
 * Where the models do not divide evenly among the threads, each of those left over moves between its own thread and
 * the calling one, to whichever has fewer tasks waiting.
 */
export async function startBoosting(
  { problem, models }: PreparedTrees,
  arena: TreeArena,
  pool: WorkerPool | undefined,
  complete: Complete,
): Promise<(trees: number) => Promise<Growth[]>> {
  const shared = pool && pool.threads > 1 && models > 1 && typeof problem.loss === 'string';
  const workers = shared ? (await pool.start(boostingJob, problem)).workers : [];
  const growHere = boostersIn(arena, problem);
  let queue: Promise<unknown> = Promise.resolve();
  function runHere(task: BoostingTask): Promise<Growth> {
    const result = queue.then(() => complete(growHere(task)));
    queue = result;
    return result;
  }
  const threads = [...workers, runHere];
  const here = workers.length;
  const waiting = threads.map(() => 0);
  const firstMoving = models > threads.length ? models - (models % threads.length) : models;
  const latest: Promise<Growth>[] = [];

  async function growModel(fold: number, trees: number): Promise<Growth> {
    const moves = fold >= firstMoving;
    const own = fold % threads.length;
    const thread = moves && waiting[here] < waiting[own] ? here : own;
    waiting[thread]++;
    const state = (await latest[fold])?.state;
    const growth = await threads[thread]({ fold, trees, moves, state });
    waiting[thread]--;
    return growth;
  }
  return (trees) => {
    for (let fold = 0; fold < models; fold++) latest[fold] = growModel(fold, trees);
    return quietly(Promise.all(latest));
  };
}
