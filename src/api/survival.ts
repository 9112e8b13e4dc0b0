// A fit to censored follow-up. Each horizon becomes two classes with censoring weights, which any learner can fit.

import { ElrError, quote, type Warning } from '../core/errors.js';
import type { Dataset, Totals } from '../data/dataset.js';
import type { FollowUp } from '../data/follow-up.js';
import { horizonView } from '../data/horizon-view.js';
import type { SurvivalOutcome } from '../data/schema.js';
import type { Learner, Run, Trained } from '../learners/contract.js';
import { cox, termMatrix } from '../learners/cox.js';
import { restoreNetwork } from '../learners/extreme/restore.js';
import { joinNetworks, SharedLayer } from '../learners/extreme/shared-layer.js';
import { learnCoding } from '../learners/logistic/terms.js';
import { joinSideBySide } from '../learners/side-by-side.js';
import { dot, sum } from '../linalg/matrix.js';
import { type CensoringWeights, prepareCensoring } from '../stats/survival/weights.js';
import type { Fitted } from './fitted.js';
import type { LearnerOptions } from './learners.js';
import type { CensoringOptions } from './survival-options.js';
import { tuningFigures } from './tuning-figures.js';
import type { HorizonSummary } from './types.js';

type Options = LearnerOptions & CensoringOptions;

function countAt(
  { time, event }: FollowUp,
  horizon: number,
  { labels, weights }: CensoringWeights,
): HorizonSummary {
  const events = sum(labels);
  const censored = time.filter((at, row) => at < horizon && !event[row]).length;
  const prevalence = dot(labels, weights) / sum(weights);
  return { horizon, events, survivors: time.length - events - censored, censored, prevalence };
}

export function checkBothOccur({ horizon, events, survivors }: HorizonSummary): void {
  if (events > 0 && survivors > 0) return;
  const found = events > 0 ? 'No row is known to be free of the event at' : 'No row has its event by';
  throw new ElrError(
    'BAD_DATA',
    `${found} the horizon ${horizon}. Choose ${events > 0 ? 'an earlier' : 'a later'} one.`,
  );
}

/** Some files leave the event blank for those who are alive. Leaving them out would make every patient die. */
function refuseBlankAsCensored({ followUp, leftOut, outcome }: Dataset): void {
  if (leftOut.missingTarget === 0 || followUp?.event.includes(0)) return;
  const found = `Every row of ${quote((outcome as SurvivalOutcome).event)} is the event, but for ${leftOut.missingTarget} with a blank event or time`;
  throw new ElrError(
    'BAD_DATA',
    `${found}. If a blank means censored, fill it in; if not, remove those rows.`,
  );
}

async function fitByCox(data: Dataset, options: Options, run: Run): Promise<Fitted> {
  refuseBlankAsCensored(data);
  const followUp = data.followUp as FollowUp;
  const weigh = prepareCensoring(followUp.time, followUp.event, {
    weights: followUp.weights,
    truncate: Infinity,
  });
  const byHorizon = (data.outcome as SurvivalOutcome).horizons.map((at) => countAt(followUp, at, weigh(at)));
  // Cox needs no known survivors, but with no event before any horizon it would give everyone a risk of 0.
  const last = byHorizon[byHorizon.length - 1];
  if (last.events === 0) checkBothOccur(last);
  const trained = await cox.fit(data, options, run);
  return { ...trained, details: { ...trained.details, byHorizon } };
}

/** Passes on each warning once. One that is about a horizon's own fit says which. */
export function warnOnce(run: Run, several: boolean): (warning: Warning, horizon?: number) => void {
  const said = new Set<string>();
  return (warning, horizon) => {
    const general = warning.code === 'repeated-rows';
    const message = `${several && horizon && !general ? `At horizon ${horizon}: ` : ''}${warning.message}`;
    const key = general ? warning.code : message;
    if (!said.has(key)) run.warn({ ...warning, message });
    said.add(key);
  };
}

/** Follow-up as two weighted classes at each horizon. */
export interface Horizons {
  readonly counts: readonly HorizonSummary[];
  /** The first draws the hidden layer for all, so it is the horizon whose rarer class has the most rows. */
  readonly order: readonly number[];
  view(k: number): Dataset;
}

export async function weighHorizons(data: Dataset, options: CensoringOptions, run: Run): Promise<Horizons> {
  refuseBlankAsCensored(data);
  const { censoring, weighting, truncate } = options;
  const followUp = data.followUp as FollowUp;
  const { event, horizons } = data.outcome as SurvivalOutcome;
  // Clipped, since one wild reading would otherwise decide that row's weight.
  const x =
    censoring === 'conditional'
      ? await termMatrix(data, learnCoding(data, true), 'Conditional censoring', run)
      : undefined;
  const weigh = prepareCensoring(followUp.time, followUp.event, {
    x,
    weighting,
    weights: followUp.weights,
    truncate,
  });
  const counts = horizons.map((horizon): HorizonSummary => {
    const weighed = weigh(horizon);
    const found = countAt(followUp, horizon, weighed);
    checkBothOccur(found);
    for (const warning of weighed.warnings) run.warn(warning);
    return { ...found, effectiveSampleSize: weighed.effectiveSampleSize };
  });
  const rarer = (k: number): number => Math.min(counts[k].events, counts[k].survivors);
  return {
    counts,
    order: [...horizons.keys()].sort((a, b) => rarer(b) - rarer(a)),
    view(k) {
      const { labels, weights } = weigh(horizons[k]);
      return horizonView(data, event, labels, weights);
    },
  };
}

/** One horizon's fit, as much of it as the model keeps. */
export const describeHorizon = (view: Totals, trained: Trained): Fitted => ({
  state: trained.state,
  arrays: trained.arrays,
  link: trained.link,
  details: { ...trained.details, tuning: tuningFigures(view, trained) },
});

/** `shared` says that the fits are networks on one hidden layer. */
export function joinHorizons(
  fits: readonly Fitted[],
  counts: readonly HorizonSummary[],
  shared: boolean,
  { censoring = 'marginal', weighting = 'ipcw' }: CensoringOptions = {},
): Fitted {
  return {
    ...(shared ? joinNetworks : joinSideBySide)(fits),
    link: fits.map(({ link }) => link[0]),
    details: {
      holdsRows: fits.some(({ details }) => details.holdsRows),
      hidden: shared ? Math.max(...fits.map(({ details }) => details.hidden ?? 0)) : undefined,
      censoring,
      weighting,
      byHorizon: counts.map((part, k) => ({ ...part, ...fits[k].details })),
    },
  };
}

export async function fitSurvival(
  learner: Learner<LearnerOptions>,
  data: Dataset,
  options: Options,
  run: Run,
): Promise<Fitted> {
  if (learner === cox) return fitByCox(data, options, run);
  const { horizons } = data.outcome as SurvivalOutcome;
  const warn = warnOnce(run, horizons.length > 1);
  const { counts, order, view } = await weighHorizons(data, options, { ...run, warn });
  const shared = learner.restore === restoreNetwork ? new SharedLayer() : undefined;
  const withShared = { ...options, shared };
  const fits: Fitted[] = [];
  for (const k of order) {
    const classes = view(k);
    const own: Run = { ...run, warn: (warning) => warn(warning, horizons[k]) };
    fits[k] = describeHorizon(classes, await learner.fit(classes, withShared, own));
  }
  return joinHorizons(fits, counts, shared !== undefined, options);
}
