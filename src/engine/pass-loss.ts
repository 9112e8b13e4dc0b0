// The loss of several models, each of which may leave out a fold, as the passes of an iterative fit need it.
import type { TrainArena } from './train-arena.js';

/** What the engine needs of a task's `Loss`. */
export interface DifferentiableLoss {
  readonly name: string;
  readonly outputs: number;
  readonly positive?: number;
  readonly causes?: number;
  readonly targetCount?: number;
  differentiate(
    targets: Float64Array,
    row: number,
    scores: Float64Array,
    at: number,
    hessians?: Float64Array,
  ): number;
}

export interface PassModels {
  readonly loss: DifferentiableLoss;
  /** For each model, the fold that it leaves out, or -1. */
  readonly without: readonly number[];
}

export interface PassLabels {
  readonly targets: Float64Array;
  readonly weights: Float64Array;
  readonly folds: Uint8Array;
}

export interface PassRows extends PassLabels {
  /** Raw rows. */
  readonly x: Float64Array;
}

/** What follows a gradient: the loss on the rows that each model fits, and on those that it leaves out. */
export const LOSS_FIELDS = 2;

/**
 * Replaces one row's scores under all the models with its weighted gradients, writes its weighted Hessian weights,
 * and adds to the two `losses`. A model gets zeros from a row that it leaves out.
 */
export function differentiateRow(
  { loss, without }: PassModels,
  { targets, weights, folds }: PassLabels,
  row: number,
  scores: Float64Array,
  hessians: Float64Array,
  losses: Float64Array,
): void {
  for (let model = 0, at = 0; model < without.length; model++) {
    const heldOut = folds[row] === without[model];
    losses[heldOut ? 1 : 0] += weights[row] * loss.differentiate(targets, row, scores, at, hessians);
    for (let k = 0; k < loss.outputs; k++, at++) {
      scores[at] = heldOut ? 0 : weights[row] * scores[at];
      hessians[at] = heldOut ? 0 : weights[row] * hessians[at];
    }
  }
}

const KERNEL_LOSSES = ['logistic', 'softmax', 'squared', 'hazard'] as const;

/** The same for a strip of rows in f32, by kernels where the loss has them. */
export class StripLoss {
  /** A strip's worth of values for each output of each model. */
  readonly gradients: number;
  readonly hessians: number;
  /** The room that `writeLabels` needs. */
  readonly labelBytes: number;
  private readonly kernel?: (typeof KERNEL_LOSSES)[number];
  private readonly rows: number;
  private readonly scratch: number;
  private readonly rowScores: Float64Array;
  private readonly rowHessians: Float64Array;

  constructor(
    private readonly arena: TrainArena,
    private readonly models: PassModels,
  ) {
    const { loss, without } = models;
    const width = without.length * loss.outputs;
    this.rows = arena.kernels.STRIP_ROWS.value;
    this.kernel = KERNEL_LOSSES.find((name) => name === loss.name);
    this.labelBytes =
      (2 + (this.kernel === 'squared' ? loss.outputs : (loss.targetCount ?? 1))) * this.rows * 4;
    this.gradients = arena.allocate(width * this.rows * 4);
    this.hessians = arena.allocate(width * this.rows * 4);
    this.scratch = arena.allocate(3 * this.rows * 4);
    this.rowScores = new Float64Array(width);
    this.rowHessians = new Float64Array(width);
  }

  /** Copies the weights, folds and targets of the strip that starts at row `first` to `to`, for the kernels. */
  writeLabels({ targets, weights, folds }: PassLabels, first: number, to: number): void {
    const { rows, kernel } = this;
    if (!kernel) return;
    const { f32 } = this.arena;
    const { positive = 1 } = this.models.loss;
    const width = targets.length / weights.length;
    f32.fill(0, to / 4, (to + this.labelBytes) / 4);
    for (let row = first, at = to / 4; row < Math.min(first + rows, weights.length); row++, at++) {
      f32[at] = weights[row];
      f32[at + rows] = folds[row];
      if (kernel === 'logistic') f32[at + 2 * rows] = targets[row] === positive ? 1 : 0;
      else for (let k = 0; k < width; k++) f32[at + (2 + k) * rows] = targets[row * width + k];
    }
  }

  /** Fills `gradients` and `hessians` from the scores of the strip that starts at row `first`, and adds to `losses`. */
  differentiate(
    labels: PassLabels,
    first: number,
    written: number,
    scores: number,
    losses: Float64Array,
  ): void {
    const { rows, kernel, scratch } = this;
    if (!kernel) {
      this.differentiateByRow(labels, first, scores, losses);
      return;
    }
    const { kernels } = this.arena;
    const { loss, without } = this.models;
    const { outputs, causes = 1 } = loss;
    const bytes = rows * 4;
    const targets = written + 2 * bytes;
    const heldOut = scratch + bytes;
    const fitted = scratch + 2 * bytes;
    const writeLosses = kernels[`${kernel}Losses`];
    const writeGradients = kernels[`${kernel}Gradients`];
    for (let model = 0, at = 0; model < without.length; model++, at += outputs * bytes) {
      kernels.splitWeights(written, written + bytes, rows, without[model], heldOut, fitted);
      writeLosses(scores + at, targets, rows, outputs, bytes, scratch, causes);
      losses[0] += kernels.weightedSum(scratch, fitted, rows);
      losses[1] += kernels.weightedSum(scratch, heldOut, rows);
      writeGradients(
        scores + at,
        targets,
        fitted,
        rows,
        outputs,
        bytes,
        this.gradients + at,
        this.hessians + at,
        causes,
      );
    }
  }

  private differentiateByRow(labels: PassLabels, first: number, scores: number, losses: Float64Array): void {
    const { rows, rowScores, rowHessians } = this;
    const { f32 } = this.arena;
    const [from, gradients, hessians] = [scores / 4, this.gradients / 4, this.hessians / 4];
    const count = Math.min(rows, labels.weights.length - first);
    if (count < rows) f32.fill(0, gradients, gradients + rowScores.length * rows);
    for (let row = 0; row < count; row++) {
      for (let k = 0; k < rowScores.length; k++) rowScores[k] = f32[from + k * rows + row];
      differentiateRow(this.models, labels, first + row, rowScores, rowHessians, losses);
      for (let k = 0; k < rowScores.length; k++) {
        f32[gradients + k * rows + row] = rowScores[k];
        f32[hessians + k * rows + row] = rowHessians[k];
      }
    }
  }
}
