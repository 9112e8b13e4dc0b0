// Solving without one fold and scoring that fold's rows, on any thread.

import type { Warning } from '../../core/errors.js';
import type { Matrix } from '../../engine/dense.js';
import { scoreMatrix } from '../../engine/matrix-kernels.js';
import type { FeatureSpec, Readout } from '../../engine/network.js';
import { runAtOnce, type Steps } from '../../engine/steps.js';
import type { Job } from '../../engine/worker-pool.js';
import { solveEq14 } from './eq14.js';
import { type System, solveRidge } from './ridge.js';

/** What all of a fit's systems share. */
export interface FoldSetup extends Pick<System, 'layer' | 'sums' | 'targets'> {
  readonly method: 'free-bias' | 'no-bias' | 'eq14';
}

export interface FoldTask extends Pick<System, 'variant' | 'ridge' | 'without'> {
  /** The variant's features, and the fold's rows. */
  readonly spec: FeatureSpec;
  readonly x: Matrix;
}

export function* solveSystem(system: System & FoldSetup, warn?: (warning: Warning) => void): Steps<Readout> {
  return system.method === 'eq14'
    ? solveEq14(system, warn)
    : yield* solveRidge(system, system.method === 'free-bias');
}

export function* scoreFold(setup: FoldSetup, task: FoldTask): Steps<Float64Array> {
  return scoreMatrix(task.spec, yield* solveSystem({ ...setup, ...task }), task.x).data;
}

export const foldJob: Job<FoldSetup, FoldTask, Float64Array> = {
  name: 'fold',
  start: (setup) => (task) => runAtOnce(scoreFold(setup, task)),
};
