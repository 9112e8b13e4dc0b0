// The men's deaths: whether there are enough to study, and their causes where the table has them.

import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { sum } from '../../linalg/matrix.js';
import { isLater } from '../../stats/survival/times.js';
import type { Analysis } from '../cohort/analysis.js';
import { CANCER_DEATH } from './simulate.js';

/** Refuses men whose follow-up cannot be studied, and gives their deaths by the horizon. */
export function checkFollowUp(time: Float64Array, event: Float64Array, horizon: number, who: string): number {
  const deaths = sum(event.map((died, row) => Number(died === 1 && !isLater(time[row], horizon))));
  const men = `the ${time.length} ${who}`;
  if (deaths === 0) {
    const when = event.includes(1) ? `within ${horizon} months` : 'during follow-up';
    throw new ElrError(
      'BAD_DATA',
      `Nobody dies ${when} among ${men}, so no risk of death can be fitted or measured. The study needs more men, or longer follow-up.`,
    );
  }
  const longest = time.reduce((a, b) => Math.max(a, b));
  if (longest > horizon || time.some((months, row) => months === horizon && !event[row])) return deaths;
  throw new ElrError(
    'BAD_DATA',
    `None of ${men} is followed beyond ${longest} months. Set ${optionName('horizon')} below that.`,
  );
}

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
