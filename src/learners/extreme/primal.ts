// Least squares by features: one pass for the sums, then a system of one equation a feature.

import type { Rows } from '../../data/rows.js';
import type { Matrix } from '../../engine/dense.js';
import { runAtOnce, runWithPauses } from '../../engine/steps.js';
import type { StartedJob } from '../../engine/worker-pool.js';
import { sum } from '../../linalg/matrix.js';
import type { Dataset } from '../../tasks/dataset.js';
import type { Targets } from '../../tasks/targets.js';
import type { Run } from '../contract.js';
import { FoldSample, foldedBlocks } from '../tuning/folds.js';
import type { Setting } from '../tuning/tune.js';
import { type FoldGrams, sumPass } from './accumulate.js';
import { hasRepeats } from './distinct.js';
import { type FoldSetup, type FoldTask, foldJob, scoreFold, solveSystem } from './fold-job.js';
import { type System, squaredError } from './ridge.js';
import type { Solver } from './solve.js';
import { designMatrix, forEngine, type LayerSpec, variantSpec } from './spec.js';

export interface RidgeProblem {
  readonly data: Dataset;
  readonly spec: LayerSpec;
  readonly targets: Targets;
  /** The ridge is this over γ. */
  readonly ridgeFactor: number;
  readonly freeBias: boolean;
  readonly folds: number;
}

export async function primalSolver(problem: RidgeProblem, eq14: boolean, run: Run): Promise<Solver> {
  const { data, spec, targets, folds } = problem;
  const sample = folds > 1 ? new FoldSample(data, folds, run.seed) : undefined;
  const blocks = foldedBlocks(data, folds, run.seed, sample);
  const pass = {
    blocks,
    repeats: hasRepeats(data.sample),
    folds,
    totalWeight: sum(data.classWeights),
    onRows: (rows: number) => run.report('training', rows, data.rows),
  };
  const sums = await sumPass(spec, targets, pass, run.workers(0));
  return sumsSolver(problem, sums, sample?.take() ?? [], eq14, run);
}

/** `rows` has some of each fold's rows, to be scored by the models that leave that fold out. */
export function sumsSolver(
  { spec, targets, ridgeFactor, freeBias }: Omit<RidgeProblem, 'data' | 'folds'>,
  { folds: foldSums, ...sums }: FoldGrams,
  rows: readonly Rows[],
  eq14: boolean,
  run: Run,
): Solver & { foldError(setting: Setting, fold: number): number } {
  const setup: FoldSetup = {
    layer: spec.layer,
    sums,
    targets: { mixes: targets.mixes, offsets: targets.offsets },
    method: eq14 ? 'eq14' : freeBias ? 'free-bias' : 'no-bias',
  };
  const systemOf = ({ gamma, variant }: Setting): System & FoldSetup => ({
    ...setup,
    variant: spec.variants[variant],
    ridge: ridgeFactor / gamma,
  });
  let job: StartedJob<FoldTask, Float64Array> | undefined;
  const designs: Matrix[] = [];
  const designOf = (fold: number): Matrix => (designs[fold] ??= designMatrix(spec, rows[fold]));
  return {
    variants: spec.variants.length,
    rows,
    async heldOut({ gamma, variant }, which, pause) {
      const shared = {
        variant: spec.variants[variant],
        ridge: ridgeFactor / gamma,
        spec: forEngine(variantSpec(spec, variant)),
      };
      const tasks = which.map((fold) => ({
        ...shared,
        without: foldSums[fold],
        x: designOf(fold),
      }));
      // The inputs alone are solved faster than their sums are sent.
      if (variant > 0) return tasks.map(foldJob.start(setup));
      job ??= await run.workers(0).start(foldJob, setup);
      // The threads take turns. The calling one goes last, and does its share while the workers do theirs.
      const { workers } = job;
      const sent = tasks.map((task, at) => workers[at % (workers.length + 1)]?.(task));
      const scores: Float64Array[] = [];
      for (const [at, task] of tasks.entries()) {
        if (sent[at] !== undefined) continue;
        await pause();
        scores[at] = await runWithPauses(scoreFold(setup, task));
      }
      return Promise.all(sent.map((result, at) => result ?? scores[at]));
    },
    foldError(setting, fold) {
      const system = { ...systemOf(setting), without: foldSums[fold] };
      return squaredError(system, runAtOnce(solveSystem(system)), foldSums[fold]);
    },
    async finish(setting) {
      const readout = await runWithPauses(solveSystem(systemOf(setting), run.warn));
      return { readout, details: { solver: eq14 ? 'eq14' : 'primal' } };
    },
  };
}
