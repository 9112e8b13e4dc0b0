// Reporting progress from a long loop of small steps, and stopping it on request.

import { checkAbort, RUN_OPTIONS } from '../api/run.js';
import { callback, type OptionValues, option } from '../core/options.js';
import { pause } from '../engine/host.js';

export const STEP_OPTIONS = {
  signal: RUN_OPTIONS.signal,
  onProgress: option(
    callback<{ readonly done: number; readonly total: number }>(),
    'Called from time to time with the count of resamples or shuffles done.',
  ),
};
export type StepOptions = OptionValues<typeof STEP_OPTIONS>;

const ROWS_BETWEEN_PAUSES = 20_000;

/** Gives a function to await after each of `total` steps, with the number of rows that the step processed. */
export function stepReporter(
  total: number,
  { signal, onProgress }: StepOptions,
): (rows: number) => Promise<void> {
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
