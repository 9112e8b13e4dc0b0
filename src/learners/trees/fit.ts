// Gradient boosting: one model for each fold, all stopped at the same number of trees, and averaged.

import { ElrError } from '../../core/errors.js';
import type { Steps } from '../../engine/steps.js';
import type { Ensemble } from '../../engine/trees/ensemble.js';
import { withTreeArena } from '../../engine/trees/kernels.js';
import type { WorkerPool } from '../../engine/worker-pool.js';
import type { Labelled, Loss } from '../../tasks/loss.js';
import { assemble } from './assemble.js';
import { type FoldModel, type Growth, rowsInFolds, type Tree } from './booster.js';
import { type Complete, startBoosting } from './job.js';
import { type PreparedTrees, prepare, type TreeData } from './problem.js';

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

/** The calling thread works for about this long between two pauses. */
const WORK_MS = 8;

/** The weighted loss of the rows at `places`. */
function weightedLoss(
  loss: Loss,
  targets: Float64Array,
  weights: Float64Array,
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
function* totalLoss(loss: Loss, rows: Labelled, places: Int32Array, scores: Float64Array): Steps<number> {
  let total = 0;
  for (let first = 0, block = Math.ceil(2 ** 16 / loss.outputs); first < places.length; first += block) {
    if (first > 0) yield;
    total += weightedLoss(
      loss,
      rows.targets,
      rows.weights,
      places.subarray(first, first + block),
      scores.subarray(first * loss.outputs),
    );
  }
  return total;
}

/** Puts the models' held-out scores of `rows` in the order of those rows, and in the caller's units. */
function outOfFold(
  rows: Int32Array,
  folds: Int32Array,
  ofModels: readonly Float64Array[],
  offsets: Float64Array,
  units: Float64Array,
): Float64Array {
  const outputs = units.length;
  const scores = new Float64Array(rows.length * outputs);
  const read = new Int32Array(ofModels.length);
  for (let i = 0; i < rows.length; i++) {
    const fold = folds[rows[i]];
    for (let k = 0; k < outputs; k++) {
      const offset = offsets[(rows[i] * outputs + k) % offsets.length];
      scores[i * outputs + k] = offset + units[k] * ofModels[fold][read[fold]++];
    }
  }
  return scores;
}

/** Grows the models until their held-out loss stops falling, and cuts them back to where it was lowest. */
async function boost(
  { loss, settings }: TreeInput,
  { problem, models, labelled }: PreparedTrees,
  grow: (trees: number) => Promise<Growth[]>,
  complete: Complete,
  onTrees: (trees: number) => void,
): Promise<{ fitted: FoldModel[]; scores: Float64Array[] }> {
  const { maxTrees, checkEvery, patience } = settings;
  const heldOut = Array.from({ length: models }, (_, fold) => rowsInFolds(problem.folds, fold, fold));
  const stopsEarly = heldOut.some(({ length }) => length > 0);
  const grown = heldOut.map((): Tree[] => []);
  const rounds: { trees: number; growths: Promise<Growth[]> }[] = [];
  let best = { trees: 0, loss: Infinity, growths: [] as Growth[] };
  for (let planned = 0; ; ) {
    // These rounds are needed whatever the earlier ones find, so they can all be started now.
    while (planned < maxTrees && planned < best.trees * 1.1 + patience) {
      // The first checks come sooner, since a table with little to learn needs only a few trees.
      planned = Math.min(maxTrees, planned + Math.min(checkEvery, planned + 1));
      rounds.push({ trees: planned, growths: grow(planned) });
    }
    const round = rounds.shift();
    if (!round) break;
    onTrees(round.trees);
    const growths = await round.growths;
    let total = 0;
    for (const [fold, { trees, scores }] of growths.entries()) {
      grown[fold].push(...trees);
      total += await complete(totalLoss(loss, labelled, heldOut[fold], scores));
    }
    if (!stopsEarly || best.trees === 0 || total < best.loss)
      best = { trees: round.trees, loss: total, growths };
  }
  return {
    fitted: best.growths.map(({ ownFeatures }, fold) => ({
      ownFeatures,
      trees: grown[fold].slice(0, best.trees),
    })),
    scores: best.growths.map(({ scores }) => scores),
  };
}

export async function fitTrees(input: TreeInput): Promise<TreeFit> {
  let trees = 0;
  let paused = -Infinity;
  let ended = false;
  async function pause(): Promise<void> {
    await input.pause(trees);
    paused = performance.now();
  }
  const complete: Complete = async (steps) => {
    for (;;) {
      if (performance.now() - paused >= WORK_MS) await pause();
      // Tasks that were queued on this thread must not outlive a fit that has failed.
      if (ended) throw new ElrError('ABORTED', 'The work was aborted.');
      const step = steps.next();
      if (step.done) return step.value;
    }
  };

  const prepared = await complete(prepare(input));
  const { problem, models, places, intercepts, offsets, units } = prepared;
  const { fitted, scores } = await withTreeArena(async (arena) =>
    boost(input, prepared, await startBoosting(prepared, arena, input.pool, complete), complete, (count) => {
      trees = count;
    }),
  ).finally(() => {
    ended = true;
  });
  const ensemble = assemble(problem.columns, fitted, intercepts, units);
  await pause();
  const rows = rowsInFolds(problem.folds, 0, models - 1);
  return {
    ensemble,
    models,
    treesPerModel: fitted[0].trees.length,
    heldOut: places.length === input.rows.count ? rows : rows.map((row) => places[row]),
    scores: outOfFold(rows, problem.folds, scores, offsets, units),
  };
}
