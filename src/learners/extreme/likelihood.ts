// Output weights that minimise a loss plus a ridge, for several models at once, each of which may leave out a fold.
//
// Each iteration takes one pass over the rows for the exact gradient. The features are kept between passes as far as
// memory allows. The Hessian only steers, so it comes from a sketch of the rows, unless that proves slow.

import { mix } from '../../core/random.js';
import { designRows } from '../../data/design.js';
import { concatenate } from '../../data/rows.js';
import type { Matrix } from '../../engine/dense.js';
import { choleskySubstitute, zeros } from '../../engine/dense.js';
import { keptBytes } from '../../engine/gradient.js';
import type { Readout } from '../../engine/network.js';
import { featureCount } from '../../engine/network.js';
import type { StartedJob } from '../../engine/worker-pool.js';
import type { Loss } from '../../tasks/loss.js';
import { specOfLoss } from '../../tasks/losses.js';
import type { Run, Stage } from '../contract.js';
import type { Minimum, Objective, Stopping } from '../quasi-newton.js';
import { minimise } from '../quasi-newton.js';
import type { BlockTask } from './likelihood-job.js';
import { LOSS_FIELDS, likelihoodJob } from './likelihood-job.js';
import type { FoldedRows } from './panels.js';
import type { Inverse } from './sketch.js';
import { inverseOfSketch } from './sketch.js';
import type { LayerSpec } from './spec.js';
import { forEngine } from './spec.js';

const BLOCK_ROWS = 1024;
/** The most memory that kept features take. Those of any further rows are made again on each pass. */
const KEPT_BYTES = 2 ** 28;
/** A sketch has about this many rows for each feature. Fewer steer badly, and more cost more than the steps that they save. */
const SKETCH_ROWS = { least: 1000, perFeature: 4 };
/** The share of the loss that is rounding. */
const NOISE = { fast: 5e-8, f64: 1e-12 };

export interface LikelihoodProblem {
  readonly spec: LayerSpec;
  readonly loss: Loss;
  readonly rows: number;
  /** A fresh pass over the rows, with their folds. */
  blocks(): AsyncIterable<FoldedRows> | Iterable<FoldedRows>;
  /** For each model, the fold that it leaves out, or -1. */
  readonly without: readonly number[];
  /** The Cholesky factor of each output's exact Hessian, for when the sketch steers badly. It may replace the workers' job. */
  exactFactors?(readout: Readout, ridge: number): Promise<Matrix[]>;
}

export interface LikelihoodFit extends Minimum {
  readonly readouts: Readout[];
  /** The weighted loss of the rows that were left out, each under the model that left it out. */
  readonly heldOutLoss: number;
}

/** Fits the same models again and again, with other ridges. θ holds all their coefficients, output by output, and then their intercepts. */
export class LikelihoodSolver {
  private job?: StartedJob<Readout | BlockTask, Float64Array | undefined>;
  /** Blocks whose features the job has, and whether those are all. */
  private kept = 0;
  private allKept = false;
  private sketches = 0;
  private readonly features: number;
  private readonly stage: Stage;

  constructor(
    private readonly problem: LikelihoodProblem,
    private readonly run: Run,
  ) {
    this.features = featureCount(problem.spec.layer);
    this.stage = problem.without[0] < 0 ? 'training' : 'tuning';
  }

  /** `ridges` and `starts` have an entry for each model. A start may have no coefficients. `tolerance` is as in `minimise`. */
  async fit(
    ridges: readonly number[],
    starts: readonly Readout[],
    stop: Omit<Stopping, 'noise'>,
  ): Promise<LikelihoodFit> {
    const { outputs } = this.problem.loss;
    const size = outputs * this.features;
    const start = new Float64Array(starts.length * (size + outputs));
    starts.forEach(({ coefficients, intercepts }, m) => {
      start.set(coefficients, m * size);
      start.set(intercepts, starts.length * size + m * outputs);
    });
    let heldOutLoss = NaN;
    const objective: Objective = {
      evaluate: async (theta) => {
        const found = await this.evaluate(theta, ridges);
        ({ heldOutLoss } = found);
        return found;
      },
      inverseHessian: (theta, thorough) => this.inverseHessian(theta, Math.max(...ridges), thorough),
    };
    const minimum = await minimise(objective, start, { ...stop, noise: NOISE[this.run.precision] });
    const { coefficients, intercepts } = this.toReadout(minimum.theta);
    const readouts = starts.map((_, m) => ({
      coefficients: coefficients.slice(m * size, (m + 1) * size),
      intercepts: intercepts.slice(m * outputs, (m + 1) * outputs),
    }));
    return { ...minimum, readouts, heldOutLoss };
  }

  private toReadout(theta: Float64Array): Readout {
    const split = theta.length - theta.length / (this.features + 1);
    return { coefficients: theta.slice(0, split), intercepts: theta.slice(split) };
  }

  private async *tasks(sketch?: BlockTask['sketch']): AsyncGenerator<BlockTask> {
    const { problem, run } = this;
    const room = problem.spec.precision === 'fast' ? KEPT_BYTES / keptBytes(this.features) : 0;
    let [index, seen] = [0, 0];
    if (this.allKept) {
      for (; index < this.kept; index++) {
        yield { index, keep: true, sketch };
        await run.report(this.stage, Math.min((index + 1) * BLOCK_ROWS, problem.rows), problem.rows);
      }
      return;
    }
    for await (const [rows, folds] of problem.blocks()) {
      for (let first = 0; first < rows.count; first += BLOCK_ROWS, index++) {
        const count = Math.min(BLOCK_ROWS, rows.count - first);
        seen += count;
        const task = { index, keep: seen <= room, sketch };
        if (index < this.kept) yield task;
        else {
          const part = (values: Float64Array): Float64Array =>
            values.slice(
              (first * values.length) / rows.count,
              ((first + count) * values.length) / rows.count,
            );
          const x = designRows(problem.spec.encoding.design, part(rows.values), count);
          if (task.keep) this.kept++;
          yield {
            ...task,
            rows: {
              x,
              targets: part(rows.targets),
              weights: part(rows.weights),
              folds: folds.slice(first, first + count),
            },
          };
        }
        await run.report(this.stage, seen, problem.rows);
      }
    }
    this.allKept = this.kept === index;
  }

  /** Results come in the order of the blocks, so the number of threads changes nothing. */
  private async *pass(theta: Float64Array, sketch?: BlockTask['sketch']): AsyncGenerator<Float64Array> {
    const { spec, without, loss } = this.problem;
    this.job ??= await this.run
      .workers(0)
      .start(likelihoodJob, { spec: forEngine(spec), without, loss: specOfLoss(loss) });
    await this.job.all(this.toReadout(theta));
    yield* this.job.map(this.tasks(sketch), true) as AsyncGenerator<Float64Array>;
  }

  private async evaluate(theta: Float64Array, ridges: readonly number[]) {
    const { features } = this;
    const { outputs } = this.problem.loss;
    const { penalties } = this.problem.spec.variants[0];
    const total = new Float64Array(theta.length + LOSS_FIELDS);
    for await (const part of this.pass(theta)) for (let i = 0; i < total.length; i++) total[i] += part[i];
    let [loss, heldOutLoss] = total.subarray(theta.length);
    for (let output = 0, i = 0; output < ridges.length * outputs; output++) {
      const ridge = ridges[Math.floor(output / outputs)];
      for (let j = 0; j < features; j++, i++) {
        const pull = ridge * penalties[j] * theta[i];
        total[i] += pull;
        loss += (pull * theta[i]) / 2;
      }
    }
    return { loss, heldOutLoss, gradient: total.subarray(0, theta.length) };
  }

  /** One Hessian for all the models and outputs, from a CountSketch of the rows times the roots of their Hessian weights. */
  private async sketchedInverse(theta: Float64Array, ridge: number): Promise<Inverse> {
    const { rows, spec } = this.problem;
    const size = this.features + 1;
    const wanted = Math.max(SKETCH_ROWS.least, SKETCH_ROWS.perFeature * size);
    const sketch = { run: Math.max(1, Math.round(rows / wanted)), seed: mix(this.run.seed, this.sketches++) };
    const parts: Float64Array[] = [];
    for await (const part of this.pass(theta, sketch)) parts.push(part);
    const data = concatenate(parts);
    return inverseOfSketch(
      { data, rows: data.length / size, cols: size },
      spec.variants[0].penalties.map((penalty) => ridge * penalty),
    );
  }

  /** The outputs' effects on each other are left to the secants. */
  private async inverseHessian(theta: Float64Array, ridge: number, thorough: boolean) {
    const { exactFactors } = this.problem;
    let inverses: Inverse[];
    if (thorough && exactFactors) {
      const factors = await exactFactors(this.toReadout(theta), ridge);
      inverses = factors.map((factor) => (sides) => choleskySubstitute(factor, sides));
      [this.job, this.kept, this.allKept] = [undefined, 0, false];
    } else inverses = [await this.sketchedInverse(theta, ridge)];
    const { features } = this;
    const width = theta.length / (features + 1);
    const cols = width / inverses.length;
    return (vector: Float64Array): Float64Array => {
      const result = new Float64Array(vector.length);
      inverses.forEach((inverse, k) => {
        const sides = zeros(features + 1, cols);
        const place = (j: number, output: number): number =>
          j < features ? output * features + j : width * features + output;
        for (let j = 0, at = 0; j <= features; j++)
          for (let output = k; output < width; output += inverses.length)
            sides.data[at++] = vector[place(j, output)];
        const { data } = inverse(sides);
        for (let j = 0, at = 0; j <= features; j++)
          for (let output = k; output < width; output += inverses.length)
            result[place(j, output)] = data[at++];
      });
      return result;
    };
  }
}
