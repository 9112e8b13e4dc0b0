// From the caller's rows to what every model of an ensemble is fitted to.

import { createRandom, mix } from '../../core/random.js';
import type { Rows } from '../../data/rows.js';
import type { Steps } from '../../engine/steps.js';
import { KERNEL_LOSSES, type KernelLoss } from '../../engine/trees/kernels.js';
import { pickRows } from '../../linalg/matrix.js';
import type { Labelled, Loss } from '../../tasks/loss.js';
import { type BinnedColumn, binColumns } from './bins.js';
import { SCORED_OUTPUTS } from './level-scores.js';
import type { TreeSettings } from './settings.js';

/** About the most that the rows of all models together may take. Beyond it, fewer models and then fewer rows are fitted. */
const MEMORY_BYTES = 2 ** 28;

export interface TreeData {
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
}

export interface Problem {
  readonly columns: readonly BinnedColumn[];
  /** The name of a kernel, or else the loss itself, which cannot be sent to another thread. */
  readonly loss: KernelLoss | Loss;
  readonly outputs: number;
  /** See `LossSpec`. */
  readonly causes?: number;
  /** As the kernel or the loss reads them. */
  readonly targets: Float64Array;
  /** Their mean is 1. */
  readonly weights: Float64Array;
  /** Each row's fold, or -1. Model i holds out fold i. */
  readonly folds: Int32Array;
  /** The scores before the first tree: for each row, or one set for all. */
  readonly starts: Float64Array;
  /** The most that one tree may change a score by. */
  readonly maxStep: number;
  readonly settings: TreeSettings;
  readonly seed: number;
}

export interface PreparedTrees {
  readonly problem: Problem;
  readonly models: number;
  /** Which of the caller's rows the problem has. */
  readonly places: Int32Array;
  /** The problem's rows as the loss reads them. */
  readonly labelled: Labelled;
  readonly intercepts: Float64Array;
  /** The caller's score is an offset (laid out as `starts` is), plus its output's unit times the problem's score. */
  readonly offsets: Float64Array;
  readonly units: Float64Array;
}

/** The rows that have a weight, or a random sample of them if there are more rows than `capacity`. */
function chooseRows(weights: Float64Array, capacity: number, seed: number): Int32Array {
  const rows = weights.length;
  const random = createRandom(mix(seed, 1));
  const places = new Int32Array(rows);
  let count = 0;
  for (let row = 0; row < rows; row++)
    if (weights[row] > 0 && !(rows > capacity && random.uniform() * rows > capacity)) places[count++] = row;
  return places.subarray(0, count);
}

/** Writes the folds of the rows at `places` to `folds`, and returns how many folds those reach. */
function pickFolds(all: ArrayLike<number>, places: Int32Array, folds: Int32Array): number {
  let count = 1;
  for (let i = 0; i < places.length; i++) {
    folds[i] = all[places[i]];
    count = Math.max(count, folds[i] + 1);
  }
  return count;
}

/** Chooses the rows to use and the number of models, within the memory allowed. */
function plan(data: TreeData): { places: Int32Array; folds: Int32Array; models: number } {
  const { rows, levels, loss, settings, seed } = data;
  const features = levels.length + levels.filter(Boolean).length * Math.min(loss.outputs, SCORED_OUTPUTS);
  const capacity = MEMORY_BYTES / (features + 16 * loss.outputs + 48);
  const places = chooseRows(rows.weights, capacity, seed);
  const folds = new Int32Array(places.length).fill(-1);
  const foldCount = data.folds ? pickFolds(data.folds, places, folds) : 1;
  return {
    places,
    folds,
    models: Math.max(1, Math.min(settings.models, foldCount, Math.floor(capacity / places.length))),
  };
}

/** Scales weights to a mean of 1. Rounding to f32, which the kernels use, removes the last trace of their scale. */
function normalise(weights: Float64Array): Float64Array {
  let mean = 0;
  for (let row = 0; row < weights.length; row++) mean += weights[row] / weights.length;
  for (let row = 0; row < weights.length; row++) weights[row] = Math.fround(weights[row] / mean);
  return weights;
}

/** Replaces one output's targets with their residuals, over the residuals' root mean square, and returns that. */
function standardise(
  targets: Float64Array,
  weights: Float64Array,
  starts: Float64Array,
  output: number,
): number {
  const count = weights.length;
  const outputs = targets.length / count;
  let largest = 0;
  let squares = 0;
  for (let at = output; at < targets.length; at += outputs) {
    targets[at] -= starts[at % starts.length];
    largest = Math.max(largest, Math.abs(targets[at]));
  }
  for (let row = 0; row < count; row++)
    squares += weights[row] * (targets[row * outputs + output] / largest) ** 2;
  const unit = largest * Math.sqrt(squares / count) || 0;
  for (let at = output; at < targets.length; at += outputs) targets[at] = unit && targets[at] / unit;
  return unit;
}

/** It yields between passes over the rows. */
export function* prepare(data: TreeData): Steps<PreparedTrees> {
  const { rows, levels, loss, settings, seed } = data;
  const { outputs } = loss;
  const { places, folds, models } = plan(data);
  yield;
  const columns = yield* binColumns(rows, places, levels, settings.bins, seed);
  const targets = pickRows(rows.targets, rows.targets.length / rows.count, places);
  yield;
  const weights = normalise(pickRows(rows.weights, 1, places));
  yield;
  const labelled = { count: places.length, targets, weights };
  const zeros = new Float64Array(outputs);
  const intercepts = data.starts ? zeros : loss.constantScores(labelled);
  const starts = data.starts ? pickRows(data.starts, outputs, places) : intercepts;
  // Squared loss is fitted to standardised residuals, so that the targets' scale does not matter.
  const squared = loss.name === 'squared';
  const units = new Float64Array(outputs).fill(1);
  for (let k = 0; squared && k < outputs; k++) {
    yield;
    units[k] = standardise(targets, weights, starts, k);
  }
  yield;

  const problem: Problem = {
    columns,
    loss: KERNEL_LOSSES.find((name) => name === loss.name) ?? loss,
    outputs,
    causes: loss.causes,
    targets: loss.name === 'logistic' ? targets.map((target) => +(target === loss.positive)) : targets,
    weights,
    folds,
    starts: squared ? zeros : starts,
    maxStep: squared ? Infinity : 1,
    settings,
    seed,
  };
  return { problem, models, places, labelled, intercepts, offsets: squared ? starts : zeros, units };
}
