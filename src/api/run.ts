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
    'The number of threads, counting the calling one. By default small jobs use one, and large jobs up to one for each core.',
  ),
  signal: option(
    rule<AbortSignal>('an AbortSignal', (value) => typeof Object(value).aborted === 'boolean'),
    'Cancels the work, which then fails with the error code ABORTED.',
  ),
  onProgress: option(callback<Progress>(), 'Called from time to time with the progress of the work.'),
  onWarning: option(callback<Warning>(), 'Called with each warning, as it arises.'),
};

export const RUN_OPTIONS = {
  seed: option(
    SEED,
    'The random seed, for the hidden layer, the folds and every other random choice. The same seed gives the same model.',
    1,
  ),
  precision: option(
    PRECISION,
    'The arithmetic: fast rounds the values of the hidden layer to 12 bits, and f64 uses double precision throughout.',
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
      message: `Worker threads could not start, so the work runs on fewer threads (${reason})`,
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
      // The abort may have come in a pause between two reports.
      checkAbort(options.signal);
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
