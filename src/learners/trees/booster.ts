// Boosts one model: on all rows but one fold's, whose scores it keeps up to date.

import { createRandom, mix, permutation, type Random } from '../../core/random.js';
import type { Steps } from '../../engine/steps.js';
import type { DrawState } from '../../engine/trees/feature-draw.js';
import { FoldRows } from '../../engine/trees/fold-rows.js';
import type { TreeArena } from '../../engine/trees/kernels.js';
import { type TreeSplit, TreeSplitter } from '../../engine/trees/splitter.js';
import { sum } from '../../linalg/matrix.js';
import type { Feature } from './bins.js';
import { LeafFitter } from './leaves.js';
import { hasLevelScores, levelScoreFeature, SCORED_OUTPUTS } from './level-scores.js';
import type { Problem } from './problem.js';

export interface Tree {
  readonly splits: readonly TreeSplit[];
  /** All outputs of each leaf in turn. */
  readonly values: Float32Array;
}

/** A model's features are the problem's columns, followed by its own. */
export interface FoldModel {
  readonly ownFeatures: Feature[];
  readonly trees: Tree[];
}

/** All that a thread needs in order to go on with a model that another thread has been growing. */
export interface BoosterState {
  readonly trees: number;
  readonly scores: Float32Array;
  readonly draws: number;
  readonly features: DrawState;
}

export interface BoostingTask {
  readonly fold: number;
  /** The number of trees that the model is to have. */
  readonly trees: number;
  /** Whether the model's next task may go to another thread, which will then need its state. */
  readonly moves: boolean;
  readonly state?: BoosterState;
}

/** The trees that one task added, and the held-out rows' scores after them, row by row. */
export interface Growth extends FoldModel {
  readonly scores: Float64Array;
  readonly state?: BoosterState;
}

/** The rows whose fold is from `first` to `last`, or with `inside` false, all the others. */
export function rowsInFolds(folds: Int32Array, first: number, last: number, inside = true): Int32Array {
  const places = new Int32Array(folds.length);
  let count = 0;
  for (let row = 0; row < folds.length; row++)
    if ((folds[row] >= first && folds[row] <= last) === inside) places[count++] = row;
  return places.subarray(0, count);
}

/** Copies one of the `width` values of each row at `places`. */
function gatherFloats(
  to: Float32Array,
  from: Float64Array,
  places: Int32Array,
  width: number,
  offset: number,
): void {
  for (let i = 0; i < places.length; i++) to[i] = from[places[i] * width + offset];
}

function gatherBins(to: Uint8Array, bins: Uint8Array, places: Int32Array): void {
  for (let i = 0; i < places.length; i++) to[i] = bins[places[i]];
}

function gatherLevelBins(to: Uint8Array, slots: Uint32Array, table: Float64Array, places: Int32Array): void {
  for (let i = 0; i < places.length; i++) to[i] = table[slots[places[i]]];
}

function interleave(to: Float64Array, from: Float32Array, width: number, offset: number): void {
  for (let i = 0, at = offset; at < to.length; at += width) to[at] = from[i++];
}

export class Booster {
  private readonly problem: Problem;
  private readonly rows: FoldRows;
  private readonly training: Int32Array;
  private readonly heldOut: Int32Array;
  private readonly ownFeatures: Feature[] = [];
  private readonly counter = { draws: 0 };
  private readonly fitter: LeafFitter;
  private splitter?: TreeSplitter;
  private trees = 0;

  constructor(arena: TreeArena, problem: Problem, fold: number) {
    const { columns, folds, outputs } = problem;
    this.problem = problem;
    this.training = rowsInFolds(folds, fold, fold, false);
    this.heldOut = rowsInFolds(folds, fold, fold);
    this.rows = new FoldRows(arena, {
      trainingRows: this.training.length,
      heldOutRows: this.heldOut.length,
      features: columns.length + columns.filter(hasLevelScores).length * Math.min(outputs, SCORED_OUTPUTS),
      outputs,
      targets: typeof problem.loss === 'string' ? problem.targets.length / folds.length : 0,
    });
    this.fitter = new LeafFitter(this.rows, problem.settings.smoothing, problem.maxStep);
  }

  /** It yields between short pieces of work. Neither that nor a change of thread has any effect on the trees. */
  *grow({ fold, trees, moves, state }: BoostingTask): Steps<Growth> {
    const { rows, counter, ownFeatures } = this;
    this.splitter ??= yield* this.start(fold);
    const { draw } = this.splitter;
    if (state) {
      rows.allScores().set(state.scores);
      this.trees = state.trees;
      counter.draws = state.draws;
      draw.state = state.features;
    }
    const added = yield* this.addTrees(this.splitter, trees);
    return {
      ownFeatures,
      trees: added,
      scores: this.heldOutScores(),
      state: moves
        ? { trees, scores: rows.allScores().slice(), draws: counter.draws, features: draw.state }
        : undefined,
    };
  }

  private *addTrees(splitter: TreeSplitter, total: number): Steps<Tree[]> {
    const { loss, causes, settings } = this.problem;
    const { firstRate, rateStep, maxRate } = settings;
    const added: Tree[] = [];
    for (; this.trees < total; this.trees++) {
      yield;
      if (typeof loss === 'string') this.rows.differentiate(loss, causes);
      else yield* this.differentiate();
      yield;
      const splits = yield* splitter.grow();
      yield;
      const rate = Math.min(maxRate, firstRate + rateStep * this.trees);
      added.push({ splits, values: this.fitter.addTree(splits.length, rate) });
    }
    return added;
  }

  private heldOutScores(): Float64Array {
    const { rows } = this;
    const { outputs } = this.problem;
    const scores = new Float64Array(this.heldOut.length * outputs);
    for (let k = 0; k < outputs; k++)
      interleave(scores, rows.floats('scores', k).subarray(rows.heldOutStart), outputs, k);
    return scores;
  }

  private *start(fold: number): Steps<TreeSplitter> {
    const { columns, settings, seed } = this.problem;
    const random = createRandom(mix(seed, fold), this.counter);
    yield;
    yield* this.load(this.training, 0);
    yield* this.load(this.heldOut, this.rows.heldOutStart);
    yield* this.orderLevels(random, fold);
    const features = [...columns.map(({ feature }) => feature), ...this.ownFeatures];
    return new TreeSplitter(this.rows, features, settings, random);
  }

  /** Copies the problem's rows at `places` into the arena's rows from `first` on. */
  private *load(places: Int32Array, first: number): Steps<void> {
    const { rows } = this;
    const { columns, outputs, targets, weights, starts } = this.problem;
    gatherFloats(rows.floats('weights').subarray(first), weights, places, 1, 0);
    for (let k = 0; k < rows.shape.targets; k++) {
      gatherFloats(rows.floats('targets', k).subarray(first), targets, places, rows.shape.targets, k);
      yield;
    }
    for (let k = 0; k < outputs; k++) {
      gatherFloats(
        rows.floats('scores', k).subarray(first),
        starts,
        places,
        starts.length > outputs ? outputs : 0,
        k,
      );
      yield;
    }
    for (const [index, { feature, codes }] of columns.entries()) {
      const bins = rows.bins(index).subarray(first);
      if (codes instanceof Uint8Array) gatherBins(bins, codes, places);
      else gatherLevelBins(bins, codes, feature.table, places);
      yield;
    }
  }

  private *orderLevels(random: Random, fold: number): Steps<void> {
    const { rows, training, heldOut, ownFeatures } = this;
    const { columns, outputs } = this.problem;
    const count = Math.min(outputs, SCORED_OUTPUTS);
    const ordered = columns.filter(hasLevelScores);
    if (ordered.length === 0) return;
    yield* this.differentiate();
    const order = permutation(training.length, random);
    yield;
    const trainingBins = new Uint8Array(training.length);
    const scratch = new Float64Array(training.length);
    for (let k = 0; k < count; k++) {
      // With many outputs, each model takes others. These are copies, since the arena may grow meanwhile.
      const [gradients, hessians] = (['gradients', 'hessians'] as const).map((field) =>
        rows.floats(field, (fold * count + k) % outputs).slice(),
      );
      const given = {
        places: training,
        order,
        gradients,
        hessians,
        totalHessian: sum(new Float64Array(hessians)),
        scratch,
      };
      for (const column of ordered) {
        const feature = yield* levelScoreFeature(column, given, trainingBins);
        const bins = rows.bins(columns.length + ownFeatures.length);
        bins.set(trainingBins);
        gatherLevelBins(bins.subarray(rows.heldOutStart), column.codes, feature.table, heldOut);
        ownFeatures.push(feature);
      }
    }
  }

  private *differentiate(): Steps<void> {
    const { rows, training } = this;
    const { loss, causes, outputs, targets, weights } = this.problem;
    if (typeof loss === 'string') return rows.differentiate(loss, causes);
    const [gradient, hessian] = [new Float64Array(outputs), new Float64Array(outputs)];
    const blockRows = Math.ceil(2 ** 16 / outputs);
    for (let first = 0; first < training.length; first += blockRows) {
      const [scores, gradients, hessians] = (['scores', 'gradients', 'hessians'] as const).map((field) =>
        Array.from(gradient, (_, k) => rows.floats(field, k)),
      );
      for (let i = first; i < Math.min(training.length, first + blockRows); i++) {
        for (let k = 0; k < outputs; k++) gradient[k] = scores[k][i];
        loss.differentiate(targets, training[i], gradient, 0, hessian);
        for (let k = 0; k < outputs; k++) {
          gradients[k][i] = gradient[k] * weights[training[i]];
          hessians[k][i] = hessian[k] * weights[training[i]];
        }
      }
      yield;
    }
  }
}
