// Counting events and survivors at a horizon, and refusing follow-up that nothing can be learned from.

import { ElrError, quote } from '../../core/errors.js';
import { dot, sum } from '../../linalg/matrix.js';
import { isLater } from '../../stats/survival/times.js';
import type { CensoringWeights } from '../../stats/survival/weights.js';
import { prepareCensoring } from '../../stats/survival/weights.js';
import type { Dataset } from '../dataset.js';
import type { SurvivalOutcome } from '../outcome.js';
import type { FollowUp } from '../task.js';

/** What follow-up showed at one horizon. */
export interface HorizonCounts {
  readonly horizon: number;
  /** Rows whose event came by the horizon, rows known to be free of it then, and rows censored earlier. */
  readonly events: number;
  readonly survivors: number;
  readonly censored: number;
  /** The observed risk: Kaplan-Meier's or, with competing causes, Aalen-Johansen's. Under other weights, their share of events. */
  readonly prevalence: number;
  /** The mean of the risks that the model gives its training rows. Absent if it was solved from sums, or recalibrated. */
  readonly meanRisk?: number;
  /** (Σw)² / Σw² of the weights that the learner was given. Absent for `cox`, which needs none. */
  readonly effectiveSampleSize?: number;
}

export function countAt(
  { time, event }: FollowUp,
  horizon: number,
  { labels, weights }: CensoringWeights,
): HorizonCounts {
  const events = sum(labels);
  const censored = time.filter((at, row) => isLater(horizon, at) && !event[row]).length;
  const prevalence = dot(labels, weights) / sum(weights);
  return { horizon, events, survivors: time.length - events - censored, censored, prevalence };
}

export function countHorizons(followUp: FollowUp, horizons: readonly number[]): HorizonCounts[] {
  const { time, event, ...others } = followUp;
  const weigh = prepareCensoring(time, event, { ...others, truncate: Infinity });
  return horizons.map((horizon) => countAt(followUp, horizon, weigh(horizon)));
}

/** A hazard model needs no known survivors, but with no event before any horizon it would give everyone a risk of 0. */
export function countForHazards(data: Dataset): HorizonCounts[] {
  refuseBlankAsCensored(data);
  const counts = countHorizons(data.followUp as FollowUp, (data.outcome as SurvivalOutcome).horizons);
  const last = counts[counts.length - 1];
  if (last.events === 0) checkBothOccur(last);
  return counts;
}

export function checkBothOccur({ horizon, events, survivors }: HorizonCounts): void {
  if (events > 0 && survivors > 0) return;
  const found = events > 0 ? 'No row is known to be free of the event at' : 'No row has its event by';
  throw new ElrError(
    'BAD_DATA',
    `${found} the horizon ${horizon}. Choose ${events > 0 ? 'an earlier' : 'a later'} one.`,
  );
}

/** Some files leave the event blank for those who are alive. Leaving them out would make every patient die. */
export function refuseBlankAsCensored({ followUp, leftOut, outcome }: Dataset): void {
  if (leftOut.missingTarget === 0 || followUp?.event.includes(0)) return;
  const found = `Every row of ${quote((outcome as SurvivalOutcome).event)} is the event, but for ${leftOut.missingTarget} with a blank event or time`;
  throw new ElrError(
    'BAD_DATA',
    `${found}. If a blank means censored, fill it in; if not, remove those rows.`,
  );
}
