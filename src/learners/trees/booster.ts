// Boosts one model: on all rows but one fold's, whose scores it keeps up to date.
import { createRandom, mix, permutation, type Random } from '../../core/random.js';
import { FoldRows } from '../../engine/trees/fold-rows.js';
import type { TreeArena } from '../../engine/trees/kernels.js';
import { type TreeSplit, TreeSplitter } from '../../engine/trees/splitter.js';
import type { BinnedColumn, Feature } from './bins.js';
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

export function rowsWhere(folds: Int32Array, test: (fold: number) => boolean): Int32Array {
  const places = new Int32Array(folds.length);
  let count = 0;
  for (let row = 0; row < folds.length; row++) if (test(folds[row])) places[count++] = row;
  return places.slice(0, count);
}

export class Booster {
  readonly model: FoldModel = { ownFeatures: [], trees: [] };
  /** Each step is a short piece of work. It never ends. */
  readonly steps: Generator<void, never>;
  private readonly problem: Problem;
  private readonly rows: FoldRows;
  private readonly training: Int32Array;
  private readonly heldOut: Int32Array;

  constructor(arena: TreeArena, problem: Problem, fold: number) {
    const { columns, folds, outputs } = problem;
    this.problem = problem;
    this.training = rowsWhere(folds, (other) => other !== fold);
    this.heldOut = rowsWhere(folds, (other) => other === fold);
    this.rows = new FoldRows(arena, {
      trainingRows: this.training.length,
      heldOutRows: this.heldOut.length,
      features: columns.length + columns.filter(hasLevelScores).length * Math.min(outputs, SCORED_OUTPUTS),
      outputs,
      targets: typeof problem.loss === 'string' ? problem.targets.length / folds.length : 0,
    });
    this.steps = this.boost(fold);
  }

  /** The held-out rows' scores, row by row. */
  heldOutScores(): Float64Array {
    const { outputs } = this.problem;
    const scores = new Float64Array(this.heldOut.length * outputs);
    for (let k = 0; k < outputs; k++) {
      const own = this.rows.floats('scores', k).subarray(this.rows.heldOutStart);
      for (let i = 0; i < this.heldOut.length; i++) scores[i * outputs + k] = own[i];
    }
    return scores;
  }

  private *boost(fold: number): Generator<void, never> {
    const { problem, rows, model } = this;
    const { settings, columns } = problem;
    const random = createRandom(mix(problem.seed, fold));
    yield;
    yield* this.load();
    yield* this.differentiate();
    yield* this.orderLevels(random, fold);
    const features = [...columns.map(({ feature }) => feature), ...model.ownFeatures];
    const splitter = new TreeSplitter(rows, features, settings, random);
    const fitter = new LeafFitter(rows, settings.smoothing, problem.maxStep);
    for (;;) {
      yield;
      const splits = yield* splitter.grow();
      const rate = Math.min(settings.maxRate, settings.firstRate + settings.rateStep * model.trees.length);
      model.trees.push({ splits, values: fitter.addTree(splits.length, rate) });
      yield;
      yield* this.differentiate();
    }
  }

  /** Copies one of the `width` values of each row into the order of `rows`. */
  private gather(to: Float32Array | Uint8Array, from: ArrayLike<number>, width = 1, offset = 0): void {
    const { training, heldOut } = this;
    for (let i = 0; i < training.length; i++) to[i] = from[training[i] * width + offset];
    for (let i = 0, at = this.rows.heldOutStart; i < heldOut.length; i++)
      to[at + i] = from[heldOut[i] * width + offset];
  }

  private *load(): Generator<void> {
    const { rows } = this;
    const { columns, outputs, targets, weights, starts } = this.problem;
    this.gather(rows.floats('weights'), weights);
    for (let k = 0; k < outputs; k++) {
      if (k < rows.shape.targets) this.gather(rows.floats('targets', k), targets, rows.shape.targets, k);
      this.gather(rows.floats('scores', k), starts, starts.length > outputs ? outputs : 0, k);
      yield;
    }
    for (const [index, { feature, codes }] of columns.entries()) {
      this.gather(rows.bins(index), feature.categorical ? binsOfLevels(codes, feature) : codes);
      yield;
    }
  }

  private *orderLevels(random: Random, fold: number): Generator<void> {
    const { rows, training, heldOut, model } = this;
    const { columns, outputs } = this.problem;
    const count = Math.min(outputs, SCORED_OUTPUTS);
    const ordered = columns.filter(hasLevelScores);
    if (ordered.length === 0) return;
    const order = permutation(training.length, random);
    yield;
    const trainingBins = new Uint8Array(training.length);
    for (let k = 0; k < count; k++) {
      // With many outputs, each model takes others. These are copies, since the arena may grow meanwhile.
      const [gradients, hessians] = (['gradients', 'hessians'] as const).map((field) =>
        rows.floats(field, (fold * count + k) % outputs).slice(),
      );
      for (const column of ordered) {
        const feature = yield* levelScoreFeature(
          column,
          { places: training, order, gradients, hessians },
          trainingBins,
        );
        const bins = rows.bins(columns.length + model.ownFeatures.length);
        bins.set(trainingBins);
        for (let i = 0; i < heldOut.length; i++)
          bins[rows.heldOutStart + i] = feature.table[column.codes[heldOut[i]]];
        model.ownFeatures.push(feature);
      }
    }
  }

  private *differentiate(): Generator<void> {
    const { rows, training } = this;
    const { loss, outputs, targets, weights } = this.problem;
    if (typeof loss === 'string') return rows.differentiate(loss);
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

function binsOfLevels(slots: BinnedColumn['codes'], { table }: Feature): Uint8Array {
  const bins = new Uint8Array(slots.length);
  for (let row = 0; row < slots.length; row++) bins[row] = table[slots[row]];
  return bins;
}
