// Output weights that minimise a loss plus a ridge, for several models at once, each of which may leave out a fold.
//
// Each iteration takes one pass over the rows for the exact gradient. The features are kept between passes as far as
// memory allows. The Hessian only steers, so it comes from a sketch of the rows, unless that proves slow.

import { mix } from '../../core/random.js';
import { designRows } from '../../data/design.js';
import type { Matrix } from '../../engine/dense.js';
import { choleskySubstitute } from '../../engine/dense.js';
import { keptBytes } from '../../engine/gradient.js';
import type { Readout } from '../../engine/network.js';
import { featureCount } from '../../engine/network.js';
import { LOSS_FIELDS } from '../../engine/pass-loss.js';
import { SketchedHessian } from '../../engine/sketched-hessian.js';
import type { StartedJob } from '../../engine/worker-pool.js';
import type { Loss } from '../../tasks/loss.js';
import { specOfLoss } from '../../tasks/losses.js';
import type { Run, Stage } from '../contract.js';
import type { Minimum, Objective, Stopping } from '../quasi-newton.js';
import { addScaled, minimise } from '../quasi-newton.js';
import type { BlockResult, BlockTask, LikelihoodTask } from './likelihood-job.js';
import { likelihoodJob } from './likelihood-job.js';
import type { FoldedRows } from './panels.js';
import type { LayerSpec } from './spec.js';
import { forEngine } from './spec.js';

const BLOCK_ROWS = 1024;
/** The most memory that kept features take. Those of any further rows are made again on each pass. */
const KEPT_BYTES = 2 ** 28;
/**
 * A sketch has from 4 to 8 rows for each feature. More steer better, but cost more than the passes that they save
 * unless the table has many times as many rows.
 */
const SKETCH_ROWS = { least: 1000, leastPerFeature: 4, mostPerFeature: 8, share: 1 / 16 };
/** A sketch serves until the loss has changed by this share, since the Hessian weights change with it. */
const SKETCH_DRIFT = 0.15;
/** A fit gets this many steps before its held-out loss can end it. */
const TRIAL_STEPS = 3;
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

export interface LikelihoodStopping extends Pick<Stopping, 'tolerance' | 'maxIterations'> {
  /** The fit is given up if its held-out loss is above this after a few steps, since more would only overfit further. */
  readonly heldOutLimit?: number;
}

export interface LikelihoodFit extends Minimum {
  readonly readouts: Readout[];
  /** The weighted loss of the rows that were left out, each under the model that left it out. */
  readonly heldOutLoss: number;
}

/** How many rows' features fit in the memory that is set aside for them. */
export const keptRowLimit = ({ layer, precision }: LayerSpec, outputs: number): number =>
  precision === 'fast' ? Math.floor(KEPT_BYTES / keptBytes(featureCount(layer), outputs)) : 0;

/** Fits the same models again and again, with other ridges. θ is laid out as `GradientPasses` says. */
export class LikelihoodSolver {
  private job?: StartedJob<LikelihoodTask, BlockResult>;
  /** Blocks whose features the job has, and whether those are all. */
  private kept = 0;
  private allKept = false;
  /** The θ that the job has, with its gradient and losses before any ridge is added. */
  private latest?: { readonly theta: Float64Array; readonly sums: Float64Array };
  private hessian?: SketchedHessian;
  private sketches = 0;
  /** The loss at which the sketch was made. */
  private sketchedAt = Number.NaN;
  private readonly features: number;
  /** The outputs of all the models. */
  private readonly width: number;
  private readonly stage: Stage;

  constructor(
    private readonly problem: LikelihoodProblem,
    private readonly run: Run,
  ) {
    this.features = featureCount(problem.spec.layer);
    this.width = problem.without.length * problem.loss.outputs;
    this.stage = problem.without[0] < 0 ? 'training' : 'tuning';
  }

  /** `ridges` and `starts` have an entry for each model. A start may have no coefficients. `tolerance` is as in `minimise`. */
  async fit(
    ridges: readonly number[],
    starts: readonly Readout[],
    { heldOutLimit = Infinity, ...stop }: LikelihoodStopping,
  ): Promise<LikelihoodFit> {
    const { features } = this;
    const { outputs, name } = this.problem.loss;
    const size = outputs * (features + 1);
    const start = new Float64Array(starts.length * size);
    starts.forEach(({ coefficients, intercepts }, m) => {
      intercepts.forEach((intercept, k) => {
        start.set(coefficients.subarray(k * features, (k + 1) * features), m * size + k * (features + 1));
        start[m * size + k * (features + 1) + features] = intercept;
      });
    });
    const objective: Objective = {
      quadratic: name === 'squared' && this.run.precision === 'fast',
      evaluate: (theta) => this.evaluate(theta, ridges),
      inverseHessian: (theta, thorough) => this.inverseHessian(theta, Math.max(...ridges), thorough),
    };
    // Conjugate gradients evaluate other points than those that they step to, so the latest loss says nothing there.
    const isHopeless = (iterations: number): boolean =>
      !objective.quadratic &&
      iterations >= TRIAL_STEPS &&
      Number(this.latest?.sums[start.length + 1]) > heldOutLimit;
    const minimum = await minimise(objective, start, {
      ...stop,
      isHopeless,
      noise: NOISE[this.run.precision],
    });
    const { theta } = minimum;
    const readouts = starts.map((_, m) => this.toReadout(theta.subarray(m * size, (m + 1) * size)));
    const heldOutLoss = this.stage === 'tuning' ? (await this.sumsAt(theta))[theta.length + 1] : 0;
    return { ...minimum, readouts, heldOutLoss };
  }

  /** Lets the next solver use this one's memory. It must come after the last fit, and before the workers get another job. */
  async release(): Promise<void> {
    this.hessian?.release();
    await this.job?.all('release');
  }

  private toReadout(theta: Float64Array): Readout {
    const { features } = this;
    const intercepts = new Float64Array(theta.length / (features + 1));
    const coefficients = new Float64Array(intercepts.length * features);
    for (let k = 0, at = 0; k < intercepts.length; k++, at += features + 1) {
      coefficients.set(theta.subarray(at, at + features), k * features);
      intercepts[k] = theta[at + features];
    }
    return { coefficients, intercepts };
  }

  private async *tasks(sketch?: BlockTask['sketch']): AsyncGenerator<BlockTask> {
    const { problem, run } = this;
    const room = keptRowLimit(problem.spec, this.width);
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

  /** The gradient and the losses, without the ridge. Blocks are added in order, so the number of threads changes nothing. */
  private async sumsAt(theta: Float64Array): Promise<Float64Array> {
    if (this.latest && areEqual(this.latest.theta, theta)) return this.latest.sums;
    const { spec, without, loss, rows } = this.problem;
    const workers = this.run.workers(0);
    this.job ??= await workers.start(likelihoodJob, {
      spec: forEngine(spec),
      without,
      loss: specOfLoss(loss),
      keptRows: Math.min(rows, keptRowLimit(spec, this.width)) / workers.threads,
    });
    const [, sums] = await Promise.all([
      this.job.all(theta),
      addUp(this.job.map(this.tasks(), true), theta.length),
    ]);
    this.latest = { theta, sums };
    return sums;
  }

  private async evaluate(theta: Float64Array, ridges: readonly number[]) {
    const { features } = this;
    const { outputs } = this.problem.loss;
    const { penalties } = this.problem.spec.variants[0];
    const sums = await this.sumsAt(theta);
    const gradient = sums.slice(0, theta.length);
    let loss = sums[theta.length];
    for (let output = 0; output < this.width; output++) {
      const ridge = ridges[Math.floor(output / outputs)];
      for (let j = 0, i = output * (features + 1); j < features; j++, i++) {
        const pull = ridge * penalties[j] * theta[i];
        gradient[i] += pull;
        loss += (pull * theta[i]) / 2;
      }
    }
    return { loss, gradient };
  }

  /** One Hessian for all the models and outputs, from a CountSketch of the rows times the roots of their Hessian weights. */
  private async sketchedHessian(theta: Float64Array, renew: boolean): Promise<SketchedHessian> {
    const { rows, spec, loss } = this.problem;
    if (this.hessian && !renew && loss.name === 'squared') return this.hessian;
    const lossHere = (await this.sumsAt(theta))[theta.length];
    if (this.hessian && !renew && Math.abs(lossHere / this.sketchedAt - 1) < SKETCH_DRIFT)
      return this.hessian;

    const { least, leastPerFeature, mostPerFeature, share } = SKETCH_ROWS;
    const size = this.features + 1;
    const wanted = Math.max(least, leastPerFeature * size, Math.min(mostPerFeature * size, share * rows));
    const sketch = { run: Math.max(1, Math.round(rows / wanted)), seed: mix(this.run.seed, this.sketches++) };
    const parts: Float32Array[] = [];
    for await (const part of this.job?.map(this.tasks(sketch), true) ?? []) parts.push(part as Float32Array);
    this.hessian ??= new SketchedHessian(spec.variants[0].penalties, this.width);
    await this.hessian.setSketch(parts, () => this.run.report(this.stage, rows, rows));
    this.sketchedAt = lossHere;
    return this.hessian;
  }

  /** The outputs' effects on each other are left to the secants. */
  private async inverseHessian(theta: Float64Array, ridge: number, thorough: boolean) {
    const { exactFactors } = this.problem;
    if (!thorough || !exactFactors) {
      const hessian = await this.sketchedHessian(theta, thorough);
      hessian.setRidge(ridge);
      return (vector: Float64Array) => hessian.solve(vector);
    }
    const factors = await exactFactors(this.toReadout(theta), ridge);
    [this.job, this.latest, this.kept, this.allKept] = [undefined, undefined, 0, false];
    const size = this.features + 1;
    return (vector: Float64Array): Float64Array => {
      const result = new Float64Array(vector.length);
      for (let output = 0; output < this.width; output++) {
        const side = { data: vector.subarray(output * size, (output + 1) * size), rows: size, cols: 1 };
        result.set(choleskySubstitute(factors[output % factors.length], side).data, output * size);
      }
      return result;
    };
  }
}

function areEqual(a: Float64Array, b: Float64Array): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

async function addUp(gradients: AsyncIterable<BlockResult>, length: number): Promise<Float64Array> {
  const total = new Float64Array(length + LOSS_FIELDS);
  for await (const part of gradients) addScaled(total, 1, part as Float64Array);
  return total;
}
