// A fit to censored follow-up. Each horizon becomes two classes with censoring weights, which any learner can fit.
import { type CensoringWeights, prepareCensoring } from '../censoring/weights.js';
import type { Dataset } from '../data/dataset.js';
import type { FollowUp } from '../data/follow-up.js';
import { horizonView } from '../data/horizon-view.js';
import type { SurvivalOutcome } from '../data/schema.js';
import { ElrError, quote, type Warning } from '../errors.js';
import type { Learner, Parts, Run, Trained } from '../learners/contract.js';
import { cox, termMatrix } from '../learners/cox.js';
import { restoreNetwork } from '../learners/extreme/restore.js';
import { joinNetworks, SharedLayer } from '../learners/extreme/shared-layer.js';
import type { Link } from '../learners/link.js';
import { learnCoding } from '../learners/logistic/terms.js';
import { joinSideBySide } from '../learners/side-by-side.js';
import { dot, sum } from '../linalg/matrix.js';
import type { LearnerOptions } from './learners.js';
import type { CensoringOptions } from './survival-options.js';
import { tuningFigures } from './tuning-figures.js';
import type { HorizonSummary, Summary } from './types.js';

type Options = LearnerOptions & CensoringOptions;

export interface Fitted extends Parts {
  readonly link: Link;
  readonly threshold?: number;
  readonly details: Omit<Summary, 'rows' | 'leftOut' | 'seed' | 'warnings'>;
}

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

function checkBothOccur({ horizon, events, survivors }: HorizonSummary): void {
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
function warnOnce(run: Run, several: boolean): (warning: Warning, horizon?: number) => void {
  const said = new Set<string>();
  return (warning, horizon) => {
    const general = warning.code === 'repeated-rows';
    const message = `${several && horizon && !general ? `At horizon ${horizon}: ` : ''}${warning.message}`;
    const key = general ? warning.code : message;
    if (!said.has(key)) run.warn({ ...warning, message });
    said.add(key);
  };
}

export async function fitSurvival(
  learner: Learner<LearnerOptions>,
  data: Dataset,
  options: Options,
  run: Run,
): Promise<Fitted> {
  refuseBlankAsCensored(data);
  if (learner === cox) return fitByCox(data, options, run);
  const { censoring = 'marginal', weighting = 'ipcw', truncate } = options;
  const followUp = data.followUp as FollowUp;
  const { event, horizons } = data.outcome as SurvivalOutcome;
  const warn = warnOnce(run, horizons.length > 1);
  // Clipped, since one wild reading would otherwise decide that row's weight.
  const x =
    censoring === 'conditional'
      ? await termMatrix(data, learnCoding(data, true), 'Conditional censoring', run)
      : undefined;
  const weigh = prepareCensoring(followUp.time, followUp.event, {
    x,
    method: weighting,
    weights: followUp.weights,
    truncate,
  });
  const byHorizon = horizons.map((horizon): HorizonSummary => {
    const weighed = weigh(horizon);
    const counts = countAt(followUp, horizon, weighed);
    checkBothOccur(counts);
    for (const warning of weighed.warnings) warn(warning);
    return { ...counts, effectiveSampleSize: weighed.effectiveSampleSize };
  });

  // The first fit draws the hidden layer for all, so it is the one whose rarer class has the most rows.
  const rarer = (k: number): number => Math.min(byHorizon[k].events, byHorizon[k].survivors);
  const shared = learner.restore === restoreNetwork ? new SharedLayer() : undefined;
  const withShared = { ...options, shared };
  const fits: Trained[] = [];
  for (const k of [...horizons.keys()].sort((a, b) => rarer(b) - rarer(a))) {
    const { labels, weights } = weigh(horizons[k]);
    const view = horizonView(data, event, labels, weights);
    const trained = await learner.fit(view, withShared, {
      ...run,
      warn: (warning) => warn(warning, horizons[k]),
    });
    byHorizon[k] = { ...byHorizon[k], ...trained.details, tuning: tuningFigures(view, trained) };
    fits[k] = { ...trained, heldOut: undefined };
  }
  return {
    ...(shared ? joinNetworks : joinSideBySide)(fits),
    link: fits.map(({ link }) => link[0]),
    details: {
      holdsRows: fits.some(({ details }) => details.holdsRows),
      hidden: shared && Math.max(...fits.map(({ details }) => details.hidden ?? 0)),
      censoring,
      weighting,
      byHorizon,
    },
  };
}
