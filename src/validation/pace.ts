// Progress and abort for a long loop of small steps.
import { checkAbort } from '../api/run.js';
import { pause } from '../engine/host.js';

export interface PaceOptions {
  /** Stops the work with the error code `'ABORTED'`. */
  readonly signal?: AbortSignal;
  /** Counts resamples, or shuffles. */
  readonly onProgress?: (progress: { readonly done: number; readonly total: number }) => void;
}

const ROWS_BETWEEN_PAUSES = 20_000;

/** Gives a function to await after each of `total` steps, with the rows that it went through. */
export function pacer(total: number, { signal, onProgress }: PaceOptions): (rows: number) => Promise<void> {
  let done = 0;
  let work = 0;
  return async (rows) => {
    done++;
    work += rows;
    if (work < ROWS_BETWEEN_PAUSES && done < total) return;
    work = 0;
    onProgress?.({ done, total });
    await pause();
    checkAbort(signal);
  };
}
