// Gradient boosting: one model for each fold, all stopped at the same number of trees, and averaged.
import type { Ensemble } from '../../engine/trees/ensemble.js';
import type { WorkerPool } from '../../engine/worker-pool.js';
import type { Labelled, Loss } from '../../tasks/loss.js';
import { assemble } from './assemble.js';
import { type FoldModel, rowsWhere } from './booster.js';
import { type BoostingTask, boostingJob, SLICE_MS } from './job.js';
import { type PreparedTrees, type Problem, prepare, type TreeData } from './problem.js';

export interface TreeInput extends TreeData {
  /** Its earlier job is replaced. */
  readonly pool?: WorkerPool;
  /** Awaited between short pieces of work, with the number of trees that each model is growing to. It may throw to abort. */
  pause(trees: number): Promise<void> | void;
}

export interface TreeFit {
  readonly ensemble: Ensemble;
  readonly models: number;
  readonly treesPerModel: number;
  /** The rows that were held out, in ascending order, and their raw scores (with any starting scores), row by row. */
  readonly heldOut: Int32Array;
  readonly scores: Float64Array;
}

type Pause = () => Promise<void>;

async function complete<Result>(steps: Generator<void, Result>, pause: Pause): Promise<Result> {
  for (;;) {
    const step = steps.next();
    await pause();
    if (step.done) return step.value;
  }
}

/** The weighted loss of the rows at `places`. */
function weightedLoss(
  loss: Loss,
  { targets, weights }: Labelled,
  places: Int32Array,
  scores: Float64Array,
): number {
  const own = new Float64Array(loss.outputs);
  let sum = 0;
  for (let i = 0; i < places.length; i++) {
    for (let k = 0; k < own.length; k++) own[k] = scores[i * own.length + k];
    sum += weights[places[i]] * loss.differentiate(targets, places[i], own, 0);
  }
  return sum;
}

/** The same, yielding between blocks of rows. */
function* totalLoss(
  loss: Loss,
  rows: Labelled,
  places: Int32Array,
  scores: Float64Array,
): Generator<void, number> {
  let total = 0;
  for (let first = 0, block = Math.ceil(2 ** 16 / loss.outputs); first < places.length; first += block) {
    if (first > 0) yield;
    total += weightedLoss(
      loss,
      rows,
      places.subarray(first, first + block),
      scores.subarray(first * loss.outputs),
    );
  }
  return total;
}

/** The job on this thread alone, where it need not wait for the event loop between tasks. */
function startHere(problem: Problem) {
  const handle = boostingJob.start(problem);
  return {
    *map(tasks: readonly BoostingTask[], _fixed: boolean) {
      for (const task of tasks) yield handle(task);
    },
  };
}

/** Starts the job, and returns a function that does one task for every model. */
async function startBoosting({ problem, models }: PreparedTrees, pool: WorkerPool | undefined, pause: Pause) {
  const shared = pool && pool.threads > 1 && models > 1 && typeof problem.loss === 'string';
  const started = shared ? await pool.start(boostingJob, problem) : startHere(problem);
  return async <Result>(task: Omit<BoostingTask, 'fold'>): Promise<Result[]> => {
    const tasks = Array.from({ length: models }, (_, fold) => ({ ...task, fold }));
    for (;;) {
      const results: unknown[] = [];
      for await (const result of started.map(tasks, true)) {
        results.push(result);
        await pause();
      }
      if (!results.includes(undefined)) return results as Result[];
    }
  };
}

/** Puts the models' held-out scores in the order of the rows, and in the caller's units. */
function outOfFold(
  { problem, models, places, offsets, units }: PreparedTrees,
  ofModels: readonly Float64Array[],
): Pick<TreeFit, 'heldOut' | 'scores'> {
  const { folds, outputs } = problem;
  const rows = rowsWhere(folds, (fold) => fold >= 0 && fold < models);
  const scores = new Float64Array(rows.length * outputs);
  const read = new Int32Array(models);
  for (let i = 0; i < rows.length; i++) {
    const fold = folds[rows[i]];
    for (let k = 0; k < outputs; k++) {
      const offset = offsets[(rows[i] * outputs + k) % offsets.length];
      scores[i * outputs + k] = offset + units[k] * ofModels[fold][read[fold]++];
    }
  }
  return { heldOut: rows.map((row) => places[row]), scores };
}

export async function fitTrees(input: TreeInput): Promise<TreeFit> {
  const { maxTrees, checkEvery, patience } = input.settings;
  let trees = 0;
  let paused = -Infinity;
  async function pause(): Promise<void> {
    if (performance.now() - paused < SLICE_MS / 2) return;
    await input.pause(trees);
    paused = performance.now();
  }

  const prepared = await complete(prepare(input), pause);
  const { problem, models, labelled } = prepared;
  const run = await startBoosting(prepared, input.pool, pause);
  const heldOut = Array.from({ length: models }, (_, model) =>
    rowsWhere(problem.folds, (fold) => fold === model),
  );
  const stopsEarly = heldOut.some(({ length }) => length > 0);
  let best = { trees: 0, loss: Infinity, scores: [] as Float64Array[] };
  while (trees < maxTrees && trees < best.trees * 1.1 + patience) {
    // The first checks come sooner, since a table with little to learn needs only a few trees.
    trees = Math.min(maxTrees, trees + Math.min(checkEvery, trees + 1));
    const scores = await run<Float64Array>({ trees });
    let loss = 0;
    for (const [model, rows] of heldOut.entries())
      loss += await complete(totalLoss(input.loss, labelled, rows, scores[model]), pause);
    if (!stopsEarly || best.trees === 0 || loss < best.loss) best = { trees, loss, scores };
  }
  const fitted = await run<FoldModel>({ trees: best.trees, finish: true });
  const ensemble = assemble(problem.columns, fitted, prepared.intercepts, prepared.units);
  await pause();
  return { ensemble, models, treesPerModel: best.trees, ...outOfFold(prepared, best.scores) };
}
