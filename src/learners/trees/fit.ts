// Gradient boosting: one model for each fold, all stopped at the same number of trees, and averaged.
import { createRandom, mix } from '../../core/random.js';
import type { Rows } from '../../data/rows.js';
import type { Ensemble } from '../../engine/trees/ensemble.js';
import { KERNEL_LOSSES } from '../../engine/trees/kernels.js';
import type { WorkerPool } from '../../engine/worker-pool.js';
import { pickRows } from '../../linalg/matrix.js';
import type { Labelled, Loss } from '../../tasks/loss.js';
import { assemble } from './assemble.js';
import { binColumns } from './bins.js';
import { type FoldModel, type Problem, rowsWhere } from './booster.js';
import { type BoostingTask, boostingJob, SLICE_MS } from './job.js';
import type { TreeSettings } from './settings.js';

/** About the most that the rows of all models together may take. Beyond it, fewer models and then fewer rows are fitted. */
const MEMORY_BYTES = 2 ** 28;

export interface TreeInput {
  readonly rows: Rows;
  /** The number of levels of each column, or 0 for a number. */
  readonly levels: readonly number[];
  readonly loss: Loss;
  readonly settings: TreeSettings;
  readonly seed: number;
  /** Each row's fold, counting from 0. Without folds, one model with `settings.maxTrees` trees is fitted to all rows. */
  readonly folds?: ArrayLike<number>;
  /** Raw scores to boost from, row by row. The ensemble then gives what is to be added to them. */
  readonly starts?: Float64Array;
  /** Its earlier job is replaced. */
  readonly pool?: WorkerPool;
  /** Awaited between short pieces of work, with the number of trees that each model has so far. It may throw to abort. */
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

/** Chooses the rows to use and the number of models, within the memory allowed. Rows with no weight are left out. */
function plan({ rows, levels, loss, folds, settings, seed }: TreeInput) {
  const categories = levels.filter(Boolean).length;
  const features = levels.length + categories * Math.min(loss.outputs, settings.levelOutputs);
  const capacity = MEMORY_BYTES / (features + 16 * loss.outputs + 48);
  const random = createRandom(mix(seed, 1));
  const all = new Int32Array(rows.count);
  let [count, foldCount] = [0, 1];
  for (let row = 0; row < rows.count; row++) {
    if (!(rows.weights[row] > 0) || (rows.count > capacity && random.uniform() * rows.count > capacity))
      continue;
    all[count++] = row;
    if (folds) foldCount = Math.max(foldCount, folds[row] + 1);
  }
  const models = Math.max(1, Math.min(settings.models, foldCount, Math.floor(capacity / count)));
  return { places: all.subarray(0, count), models };
}

/**
 * The rows' targets, weights and starting scores as training sees them. Squared loss is fitted to the residuals of the
 * starting scores, in units of their root mean square, so that the targets' scale does not matter.
 */
function standardise({ rows, loss, starts: given }: TreeInput, places: Int32Array) {
  const { outputs } = loss;
  const count = places.length;
  const targets = pickRows(rows.targets, rows.targets.length / rows.count, places);
  const weights = pickRows(rows.weights, 1, places);
  const meanWeight = weights.reduce((sum, weight) => sum + weight / count, 0);
  for (let row = 0; row < count; row++) weights[row] = Math.fround(weights[row] / meanWeight);
  const labelled: Labelled = { count, targets, weights };
  const intercepts = given ? new Float64Array(outputs) : loss.constantScores(labelled);
  const starts = given ? pickRows(given, outputs, places) : intercepts;
  const units = new Float64Array(outputs).fill(1);
  if (loss.name !== 'squared')
    return { labelled, intercepts, units, starts, offsets: new Float64Array(outputs) };
  for (let at = 0; at < targets.length; at++) targets[at] -= starts[at % starts.length];
  for (let k = 0; k < outputs; k++) {
    let [largest, squares] = [0, 0];
    for (let at = k; at < targets.length; at += outputs) largest = Math.max(largest, Math.abs(targets[at]));
    if (largest === 0) continue;
    for (let row = 0; row < count; row++)
      squares += weights[row] * (targets[row * outputs + k] / largest) ** 2;
    units[k] = largest * Math.sqrt(squares / count) || largest;
    for (let at = k; at < targets.length; at += outputs) targets[at] /= units[k];
  }
  return { labelled, intercepts, units, starts: new Float64Array(outputs), offsets: starts };
}

function totalLoss(
  loss: Loss,
  { targets, weights }: Labelled,
  places: Int32Array,
  scores: Float64Array,
): number {
  const copy = scores.slice();
  let sum = 0;
  for (let i = 0; i < places.length; i++)
    sum += weights[places[i]] * loss.differentiate(targets, places[i], copy, i * loss.outputs);
  return sum;
}

/** Starts the job, and returns a function that does one task for every model. */
async function startBoosting(
  problem: Problem,
  models: number,
  pool: WorkerPool | undefined,
  pause: () => Promise<void>,
) {
  const started =
    pool &&
    pool.threads > 1 &&
    models > 1 &&
    typeof problem.loss === 'string' &&
    (await pool.start(boostingJob, problem));
  const local = started ? undefined : boostingJob.start(problem);
  return async <Result>(task: Omit<BoostingTask, 'fold'>): Promise<Result[]> => {
    const tasks = Array.from({ length: models }, (_, fold) => ({ ...task, fold }));
    const results: unknown[] = [];
    do {
      let fold = 0;
      const answers = started ? started.map(tasks, true) : tasks;
      for await (const answer of answers) {
        results[fold++] = local ? local(answer as BoostingTask) : answer;
        await pause();
      }
    } while (results.includes(undefined));
    return results as Result[];
  };
}

export async function fitTrees(input: TreeInput): Promise<TreeFit> {
  const { rows, levels, loss, settings, seed } = input;
  const { outputs } = loss;
  let trees = 0;
  let paused = performance.now();
  async function pause(): Promise<void> {
    if (performance.now() - paused < SLICE_MS / 2) return;
    await input.pause(trees);
    paused = performance.now();
  }

  await input.pause(0);
  const { places, models } = plan(input);
  const binning = binColumns(rows, places, levels, settings.bins, seed);
  let binned = binning.next();
  for (; !binned.done; binned = binning.next()) await pause();
  const { labelled, intercepts, units, starts, offsets } = standardise(input, places);
  await pause();
  const folds = places.map((row) => input.folds?.[row] ?? -1);
  const problem: Problem = {
    columns: binned.value,
    loss: KERNEL_LOSSES.find((name) => name === loss.name) ?? loss,
    outputs,
    targets:
      loss.name === 'logistic'
        ? labelled.targets.map((target) => +(target === loss.positive))
        : labelled.targets,
    weights: labelled.weights,
    folds,
    starts,
    maxStep: loss.name === 'squared' ? Infinity : 1,
    settings,
    seed,
  };
  const run = await startBoosting(problem, models, input.pool, pause);

  const heldOutOf = Array.from({ length: models }, (_, model) => rowsWhere(folds, (fold) => fold === model));
  const stopsEarly = heldOutOf.some(({ length }) => length > 0);
  let best = { trees: 0, loss: Infinity, scores: [] as Float64Array[] };
  while (trees < settings.maxTrees && trees - best.trees < settings.patience + best.trees * 0.1) {
    trees = Math.min(settings.maxTrees, trees + Math.min(settings.checkEvery, Math.max(1, trees >> 1)));
    const scores = await run<Float64Array>({ trees });
    let sum = 0;
    for (const [model, heldOut] of heldOutOf.entries()) {
      sum += totalLoss(loss, labelled, heldOut, scores[model]);
      await pause();
    }
    if (!stopsEarly || best.trees === 0 || sum < best.loss * (1 - settings.tol))
      best = { trees, loss: sum, scores };
  }
  const fitted = await run<FoldModel>({
    trees: Math.min(trees, Math.round(best.trees * settings.extra)),
    finish: true,
  });

  const heldOut = rowsWhere(folds, (fold) => fold >= 0 && fold < models);
  const scores = new Float64Array(heldOut.length * outputs);
  const read = new Int32Array(models);
  for (let i = 0; i < heldOut.length; i++) {
    const row = heldOut[i];
    for (let k = 0; k < outputs; k++) {
      const score = best.scores[folds[row]][read[folds[row]]++];
      scores[i * outputs + k] = offsets[(row * outputs + k) % offsets.length] + units[k] * score;
    }
  }
  return {
    ensemble: assemble(problem.columns, fitted, intercepts, units),
    models,
    treesPerModel: best.trees,
    heldOut: heldOut.map((row) => places[row]),
    scores,
  };
}
