// Counting events and survivors at a horizon, and refusing follow-up that nothing can be learned from.

import { ElrError, quote } from '../../core/errors.js';
import { dot, sum } from '../../linalg/matrix.js';
import type { CensoringWeights } from '../../stats/survival/weights.js';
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
  /** The weighted share of events: the mean risk that the training rows imply. */
  readonly prevalence: number;
  /** (Σw)² / Σw² of the weights that the learner was given. Absent for `cox`, which needs none. */
  readonly effectiveSampleSize?: number;
}

export function countAt(
  { time, event }: FollowUp,
  horizon: number,
  { labels, weights }: CensoringWeights,
): HorizonCounts {
  const events = sum(labels);
  const censored = time.filter((at, row) => at < horizon && !event[row]).length;
  const prevalence = dot(labels, weights) / sum(weights);
  return { horizon, events, survivors: time.length - events - censored, censored, prevalence };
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
