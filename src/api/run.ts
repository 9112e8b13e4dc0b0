// What surrounds a fit: its threads, progress, warnings and abort.

import { ElrError, type Warning } from '../core/errors.js';
import type { OptionValues } from '../core/options.js';
import { callback, option, PRECISION, rule, SEED, wholeNumber, withDefaults } from '../core/options.js';
import { coreCount, pauseIfDue } from '../engine/host.js';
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

/** How work is run. None of these changes a result. */
export const WORK_OPTIONS = {
  threads: option(
    wholeNumber(1, 256),
    "Threads in all, the caller's among them, which by default are as many cores as the work is worth.",
  ),
  signal: option(
    rule<AbortSignal>('an AbortSignal', (value) => typeof Object(value).aborted === 'boolean'),
    'Stops the work with the error code ABORTED.',
  ),
  onProgress: option(callback<Progress>(), 'Called from time to time with how far the work has come.'),
  onWarning: option(callback<Warning>(), 'Called with each warning, as it arises.'),
};

export const RUN_OPTIONS = {
  seed: option(
    SEED,
    'Decides everything that is drawn at random, such as the hidden layer and the folds.',
    1,
  ),
  precision: option(
    PRECISION,
    'Whether features are rounded to 12 bits and summed exactly, or doubles are used throughout.',
    'fast',
  ),
  ...WORK_OPTIONS,
};
export type RunOptions = OptionValues<typeof RUN_OPTIONS>;

/** Multiplications that repay the start of one more thread. */
const WORK_PER_THREAD = 5e9;
/** Each thread holds sums of its own, so more than this are used only on request. */
const DEFAULT_THREAD_LIMIT = 16;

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

/** Calls `work` with a run, and stops its workers afterwards. `warnings` grows as the work warns. */
export async function withRun<T>(
  options: RunOptions,
  wantsHeldOut: boolean,
  work: (run: Run, warnings: Warning[]) => Promise<T>,
): Promise<T> {
  const warnings: Warning[] = [];
  let workers: WorkerPool | undefined;
  const { seed, precision } = withDefaults(options, RUN_OPTIONS);
  const run: Run = {
    seed,
    precision,
    wantsHeldOut,
    warn(warning) {
      warnings.push(warning);
      options.onWarning?.(warning);
    },
    async report(stage, done, total) {
      options.onProgress?.({ stage, done, total, threads: workers?.threads ?? 1 });
      await pauseIfDue();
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
