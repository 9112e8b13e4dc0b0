// What surrounds a fit: its threads, progress, warnings and abort.

import { ElrError, type Warning } from '../core/errors.js';
import { FUNCTION, PRECISION, rule, SEED, wholeNumber } from '../core/options.js';
import { coreCount, pause } from '../engine/host.js';
import type { Precision } from '../engine/network.js';
import { WorkerPool } from '../engine/worker-pool.js';
import type { Run, Stage } from '../learners/contract.js';

/** How far a fit has come. */
export interface Progress {
  readonly stage: Stage;
  /** Rows, or while tuning the settings tried. */
  readonly done: number;
  /** Absent where it is not known beforehand. */
  readonly total?: number;
  /** Threads at work, the caller's among them. */
  readonly threads: number;
}

export interface RunOptions {
  /** Decides the hidden layer, the samples and the folds. The default is 1. */
  readonly seed?: number;
  /** Threads in all, the caller's among them. By default, as many cores as the work is worth. */
  readonly threads?: number;
  /** `'fast'` (the default) sums 12-bit features exactly; `'f64'` is double precision throughout. */
  readonly precision?: Precision;
  /** Stops the work with the error code `'ABORTED'`. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  readonly onWarning?: (warning: Warning) => void;
}

export const THREADS = wholeNumber(1, 256);

/** How work is run, where the result is decided elsewhere. */
export type WorkOptions = Omit<RunOptions, 'seed' | 'precision'>;

export const WORK_RULES = {
  threads: THREADS,
  signal: rule('an AbortSignal', (value) => typeof Object(value).aborted === 'boolean'),
  onProgress: FUNCTION,
  onWarning: FUNCTION,
};

export const RUN_RULES = { ...WORK_RULES, seed: SEED, precision: PRECISION };

/** Multiplications that repay the start of one more thread. */
const WORK_PER_THREAD = 5e9;
/** Each thread holds sums of its own, so more than this are used only on request. */
const DEFAULT_THREAD_LIMIT = 16;

/** A turn of the event loop costs as much as a small fit, so it is taken only this often, over all fits. */
const PAUSE_MS = 1;
let pausedAt = -Infinity;

export function startWorkers(threads: number, onWarning?: (warning: Warning) => void): WorkerPool {
  return new WorkerPool(threads, (reason) =>
    onWarning?.({
      code: 'no-workers',
      message: `Worker threads could not start, so fewer do the work (${reason})`,
    }),
  );
}

export function checkAbort(signal?: AbortSignal): void {
  if (signal?.aborted) throw new ElrError('ABORTED', 'The work was aborted.', { cause: signal.reason });
}

/** Lends a run to `work`, and stops its workers afterwards. `warnings` grows as the work warns. */
export async function withRun<T>(
  options: RunOptions,
  wantsHeldOut: boolean,
  work: (run: Run, warnings: Warning[]) => Promise<T>,
): Promise<T> {
  const warnings: Warning[] = [];
  let workers: WorkerPool | undefined;
  const run: Run = {
    seed: options.seed ?? 1,
    precision: options.precision ?? 'fast',
    wantsHeldOut,
    warn(warning) {
      warnings.push(warning);
      options.onWarning?.(warning);
    },
    async report(stage, done, total) {
      options.onProgress?.({ stage, done, total, threads: workers?.threads ?? 1 });
      if (performance.now() - pausedAt > PAUSE_MS) {
        await pause();
        pausedAt = performance.now();
      }
      checkAbort(options.signal);
    },
    workers(size) {
      const worth = Math.min(coreCount(), DEFAULT_THREAD_LIMIT, Math.ceil(size / WORK_PER_THREAD));
      workers ??= startWorkers(options.threads ?? worth, options.onWarning);
      return workers;
    },
  };
  checkAbort(options.signal);
  try {
    return await work(run, warnings);
  } finally {
    workers?.close();
  }
}
