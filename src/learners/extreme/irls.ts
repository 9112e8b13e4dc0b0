// IRLS-ELR: the penalised maximum likelihood that Eq 10 and 11 converge to, |β|²/2 + γ·Σ w·log loss.
// More than two classes make one multinomial model.
import { optionName } from '../../core/option-names.js';
import { scoreMatrix } from '../../engine/matrix-kernels.js';
import type { Readout } from '../../engine/network.js';
import { EMPTY } from '../../features/block.js';
import { sum } from '../../linalg/matrix.js';
import type { Dataset } from '../../tasks/dataset.js';
import { trainingOf } from '../../tasks/index.js';
import type { Learner, Run } from '../contract.js';
import type { Minimum } from '../quasi-newton.js';
import { FoldSample, foldedBlocks } from '../tuning/folds.js';
import type { Setting, TuningOptions } from '../tuning/tune.js';
import { TUNING_OPTIONS } from '../tuning/tune.js';
import { fitNetwork } from './fit.js';
import { hessianFactors } from './hessian.js';
import { withPresets } from './least-squares.js';
import { LikelihoodSolver } from './likelihood.js';
import { restoreNetwork } from './restore.js';
import type { Solver } from './solve.js';
import { designMatrix, type LayerSpec, variantSpec } from './spec.js';
import type { LayerOptions } from './specify.js';
import { LAYER_OPTIONS } from './specify.js';

/** Shares of the loss: see `minimise`. Models that only serve tuning need not be close. */
const TOLERANCE = { tuning: 1e-4, fast: 1e-7, f64: 1e-21 };

export function warnIfUnconverged(
  { converged, iterations }: Pick<Minimum, 'converged' | 'iterations'>,
  run: Run,
): void {
  const message = `The fit had not converged after ${iterations} iterations. A smaller ${optionName('gamma')} converges sooner.`;
  if (!converged) run.warn({ code: 'not-converged', message });
}

async function irlsSolver(data: Dataset, whole: LayerSpec, folds: number, run: Run): Promise<Solver> {
  const { loss } = trainingOf(data.outcome);
  const sampler = new FoldSample(data, folds, run.seed);
  if (folds > 1) for await (const _ of foldedBlocks(data, folds, run.seed, sampler));
  const rows = folds > 1 ? sampler.take() : [];
  const totalWeight = sum(data.classWeights);
  const constant = { coefficients: EMPTY, intercepts: loss.constantScores(data.sample, data.classWeights) };
  // A fold's model starts from that fold's last: one that had seen the fold's rows would leak them.
  const latest = whole.variants.map((): (Readout | undefined)[] => []);
  let current: { key: string; solver: LikelihoodSolver } | undefined;

  /** The solver is kept for as long as the models stay the same, since it holds their features. */
  function solverFor(variant: number, without: readonly number[]): LikelihoodSolver {
    const key = `${variant}: ${without}`;
    if (current?.key === key) return current.solver;
    const spec = variantSpec(whole, variant);
    const blocks = () => foldedBlocks(data, folds, run.seed);
    const exactFactors = (readout: Readout, ridge: number) =>
      hessianFactors({ data, spec, readout, ridge }, run);
    current = {
      key,
      solver: new LikelihoodSolver({ spec, loss, rows: data.rows, blocks, without, exactFactors }, run),
    };
    return current.solver;
  }

  async function heldOut({ gamma, variant }: Setting, without: readonly number[]): Promise<Float64Array[]> {
    const spec = variantSpec(whole, variant);
    const ridges = without.map((fold) => (1 - sum(rows[fold].weights) / totalWeight) / gamma);
    const starts = without.map((fold) => latest[variant][fold] ?? constant);
    const { readouts } = await solverFor(variant, without).fit(ridges, starts, {
      tolerance: TOLERANCE.tuning,
    });
    return without.map((fold, m) => {
      latest[variant][fold] = readouts[m];
      return scoreMatrix(spec, readouts[m], designMatrix(spec, rows[fold])).data;
    });
  }

  async function finish({ gamma, variant }: Setting): ReturnType<Solver['finish']> {
    const start = latest[variant].findLast((readout) => readout) ?? constant;
    const final = await solverFor(variant, [-1]).fit([1 / gamma], [start], {
      tolerance: TOLERANCE[run.precision],
    });
    warnIfUnconverged(final, run);
    const { converged, iterations } = final;
    return {
      readout: final.readouts[0],
      details: { convergence: { converged, iterations, objective: gamma * final.loss } },
    };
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
