// IRLS-ELR: the penalised maximum likelihood that Eq 10 and 11 converge to, |β|²/2 + γ·Σ w·log loss.
//
// Each iteration streams the rows once for the exact gradient. The reweighted Gram matrix only steers, so it
// comes from a sample and is reused, unless that proves slow. More than two classes make one multinomial model.

import { optionName } from '../../core/option-names.js';
import { joinRows, pickFrom, type Rows } from '../../data/rows.js';
import { choleskySubstitute, type Matrix } from '../../engine/dense.js';
import { scoreMatrix } from '../../engine/matrix-kernels.js';
import { featureCount, type Readout } from '../../engine/network.js';
import type { StartedJob } from '../../engine/worker-pool.js';
import { evenlySpaced, sum } from '../../linalg/matrix.js';
import type { Dataset } from '../../tasks/dataset.js';
import { trainingOf } from '../../tasks/index.js';
import type { Outcome } from '../../tasks/outcome.js';
import { outputCount } from '../../tasks/scoring.js';
import type { Learner, Run, Stage } from '../contract.js';
import { type Minimum, minimise, type Objective } from '../quasi-newton.js';
import { FoldSample, foldedBlocks, reweigh } from '../tuning/folds.js';
import type { Setting, TuningOptions } from '../tuning/tune.js';
import { TUNING_OPTIONS } from '../tuning/tune.js';
import { fitNetwork } from './fit.js';
import { hessianFactor } from './hessian.js';
import { withPresets } from './least-squares.js';
import { type LikelihoodBlock, likelihoodJob } from './likelihood-job.js';
import { restoreNetwork } from './restore.js';
import type { Solver } from './solve.js';
import { designMatrix, forEngine, type LayerSpec, variantSpec } from './spec.js';
import type { LayerOptions } from './specify.js';
import { LAYER_OPTIONS } from './specify.js';

const BLOCK_ROWS = 1024;
/** With fewer rows for each feature a Hessian steers badly; with more it costs more than the steps it saves. */
const HESSIAN_ROWS = { least: 4000, perFeature: 8 };
/** Shares of the loss: see `minimise`. Models that only serve tuning need not be close. */
const TOLERANCE = { tuning: 1e-4, fast: 1e-7, f64: 1e-21 };
const NOISE = { fast: 5e-8, f64: 1e-12 };

interface Context {
  readonly data: Dataset;
  readonly outcome: Outcome;
  readonly folds: number;
  /** The sample that Hessians come from. */
  readonly sample: Rows;
  readonly run: Run;
}

/** Some models that are fitted together. θ holds all their coefficients, output by output, and then their intercepts. */
interface Models {
  readonly spec: LayerSpec;
  /** For each model, the fold it leaves out (or -1) and its ridge. */
  readonly without: readonly number[];
  readonly ridges: readonly number[];
}

function toReadout({ layer }: LayerSpec, theta: Float64Array): Readout {
  const split = theta.length - theta.length / (featureCount(layer) + 1);
  return { coefficients: theta.slice(0, split), intercepts: theta.slice(split) };
}

async function* likelihoodBlocks(
  { data, folds, run }: Context,
  spec: LayerSpec,
  stage: Stage,
): AsyncGenerator<LikelihoodBlock> {
  let seen = 0;
  for await (const [rows, assigned] of foldedBlocks(data, folds, run.seed)) {
    const { data: x, cols } = designMatrix(spec, rows);
    for (let first = 0; first < rows.count; first += BLOCK_ROWS) {
      const end = Math.min(first + BLOCK_ROWS, rows.count);
      const width = rows.targets.length / rows.count;
      const [labels, weights] = [
        rows.targets.slice(first * width, end * width),
        rows.weights.slice(first, end),
      ];
      yield { x: x.slice(first * cols, end * cols), labels, weights, folds: assigned.slice(first, end) };
      await run.report(stage, seen + end, data.rows);
    }
    seen += rows.count;
  }
}

function createObjective(context: Context, { spec, without, ridges }: Models): Objective {
  const { data, outcome, sample, run } = context;
  const stage = without[0] < 0 ? 'training' : 'tuning';
  const outputs = outputCount(outcome);
  const models = without.length;
  const { penalties } = spec.variants[0];
  const features = penalties.length;
  let job: StartedJob<Readout | LikelihoodBlock, Float64Array> | undefined;
  return {
    async evaluate(theta) {
      job ??= await run.workers(0).start(likelihoodJob, {
        spec: forEngine(spec),
        without,
        outcome,
      });
      await job.all(toReadout(spec, theta));
      // Blocks are added in order, so the number of threads changes nothing.
      const total = new Float64Array(theta.length + 1);
      for await (const part of job.map(likelihoodBlocks(context, spec, stage))) {
        for (let i = 0; i < total.length; i++) total[i] += part[i];
      }
      for (let i = 0; i < models * outputs * features; i++) {
        const pull = ridges[Math.floor(i / (outputs * features))] * penalties[i % features] * theta[i];
        total[i] += pull;
        total[theta.length] += (pull * theta[i]) / 2;
      }
      return { loss: total[theta.length], gradient: total.subarray(0, theta.length) };
    },

    /** One Hessian for each output, shared by the models; classes' effects on each other are left to the secants. */
    async inverseHessian(theta, thorough) {
      const at = {
        data,
        sample: thorough ? undefined : sample,
        spec,
        readout: toReadout(spec, theta),
        ridge: Math.max(...ridges),
        onRows: (rows: number) => run.report(stage, rows, data.rows),
      };
      const factors: Matrix[] = [];
      for (let k = 0; k < outputs; k++) factors.push(await hessianFactor(at, k, run.workers(0)));
      // The workers have had another job meanwhile.
      job = undefined;
      const place = (k: number, at: number): number => {
        const [j, output] = [Math.floor(at / models), (at % models) * outputs + k];
        return j < features ? output * features + j : models * outputs * features + output;
      };
      return (vector) => {
        const result = new Float64Array(vector.length);
        factors.forEach((factor, k) => {
          const data = new Float64Array(factor.rows * models).map((_, at) => vector[place(k, at)]);
          choleskySubstitute(factor, { data, rows: factor.rows, cols: models }).data.forEach((value, at) => {
            result[place(k, at)] = value;
          });
        });
        return result;
      };
    },
  };
}

/** Fits one model for each entry of `without`, from `starts` where they are given and else from constant scores. */
async function fitModels(
  context: Context,
  models: Models,
  starts: (Readout | undefined)[],
  tolerance: number,
): Promise<Minimum & { readouts: Readout[] }> {
  const { outcome, data, run } = context;
  const outputs = outputCount(outcome);
  const size = outputs * featureCount(models.spec.layer);
  const prior = trainingOf(outcome).loss.constantScores(context.sample, data.classWeights);
  const start = new Float64Array(starts.length * (size + outputs));
  starts.forEach((readout, m) => {
    start.set(readout?.coefficients ?? [], m * size);
    start.set(readout?.intercepts ?? prior, starts.length * size + m * outputs);
  });
  const minimum = await minimise(createObjective(context, models), start, tolerance, NOISE[run.precision]);
  const { coefficients, intercepts } = toReadout(models.spec, minimum.theta);
  const readouts = starts.map((_, m) => ({
    coefficients: coefficients.slice(m * size, (m + 1) * size),
    intercepts: intercepts.slice(m * outputs, (m + 1) * outputs),
  }));
  return { ...minimum, readouts };
}

export function warnIfUnconverged(
  { converged, iterations }: Pick<Minimum, 'converged' | 'iterations'>,
  run: Run,
): void {
  const message = `The fit had not converged after ${iterations} iterations. A smaller ${optionName('gamma')} converges sooner.`;
  if (!converged) run.warn({ code: 'not-converged', message });
}

async function irlsSolver(data: Dataset, whole: LayerSpec, folds: number, run: Run): Promise<Solver> {
  const sampler = new FoldSample(data, folds, run.seed);
  for await (const _ of foldedBlocks(data, folds, run.seed, sampler));
  const rows = sampler.take();
  const all = joinRows(rows);
  const wanted = Math.max(HESSIAN_ROWS.least, HESSIAN_ROWS.perFeature * featureCount(whole.layer));
  const [sample] = reweigh([pickFrom(all, evenlySpaced(all.count, wanted))], data);
  const context = { data, outcome: data.outcome, folds, sample, run };
  // A fold's model starts from that fold's last: one that had seen the fold's rows would leak them.
  const latest = whole.variants.map((): (Readout | undefined)[] => []);

  async function heldOut({ gamma, variant }: Setting, without: readonly number[]): Promise<Float64Array[]> {
    const spec = variantSpec(whole, variant);
    const ridges = without.map((fold) => (1 - sum(rows[fold].weights) / sum(all.weights)) / gamma);
    const starts = without.map((fold) => latest[variant][fold]);
    const { readouts } = await fitModels(context, { spec, without, ridges }, starts, TOLERANCE.tuning);
    return without.map((fold, m) => {
      latest[variant][fold] = readouts[m];
      return scoreMatrix(spec, readouts[m], designMatrix(spec, rows[fold])).data;
    });
  }

  async function finish({ gamma, variant }: Setting): ReturnType<Solver['finish']> {
    const spec = variantSpec(whole, variant);
    const start = latest[variant].findLast((readout) => readout);
    const final = await fitModels(
      context,
      { spec, without: [-1], ridges: [1 / gamma] },
      [start],
      TOLERANCE[run.precision],
    );
    warnIfUnconverged(final, run);
    const convergence = {
      converged: final.converged,
      iterations: final.iterations,
      objective: gamma * final.loss,
    };
    return { readout: final.readouts[0], details: { convergence } };
  }

  return { variants: whole.variants.length, rows, heldOut, finish };
}

export const irlsElr: Learner<LayerOptions & TuningOptions> = {
  options: { ...LAYER_OPTIONS, ...TUNING_OPTIONS },
  tasks: ['classification', 'regression'],
  fit: (data, options, run) =>
    fitNetwork(
      { rawSlope: 1, accumulate: (spec, folds) => irlsSolver(data, spec, folds, run) },
      data,
      withPresets(options, data),
      run,
    ),
  restore: restoreNetwork,
};
