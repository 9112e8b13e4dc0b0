// The causes of the men's deaths, where the table has them.

import { ElrError, quote } from '../../core/errors.js';
import { isLater } from '../../stats/survival/times.js';
import type { Analysis } from '../cohort/analysis.js';
import { CANCER_DEATH } from './simulate.js';

/**
 * `events` is 1 for a death from prostate cancer and 2 for any other, and `deaths` counts the first kind by the horizon.
 * There is nothing to study unless each of the `parts` of the men has a death of each kind by then.
 */
export function causesOfDeath(
  { columns }: Analysis,
  horizon: number,
  parts: readonly Int32Array[],
): { events: Float64Array; deaths: number } | undefined {
  const [months, died, ofCancer] = ['months', 'died', CANCER_DEATH].map(
    (name) => columns.get(name) as Float64Array | undefined,
  );
  if (!months || !died || !ofCancer) return undefined;
  const alive = ofCancer.findIndex((flag, row) => flag > died[row]);
  if (alive >= 0)
    throw new ElrError(
      'BAD_DATA',
      `Man ${alive + 1} of the table has 1 for ${quote(CANCER_DEATH)}, but 0 for "died".`,
    );
  const events = died.map((flag, row) => flag * (2 - ofCancer[row]));
  const early = events.map((cause, row) => (isLater(months[row], horizon) ? 0 : cause));
  const hasBoth = (rows: Int32Array): boolean =>
    [1, 2].every((cause) => rows.some((row) => early[row] === cause));
  return parts.every(hasBoth) ? { events, deaths: early.filter((cause) => cause === 1).length } : undefined;
}
