// A fit to censored follow-up. Each horizon becomes two classes with censoring weights, which any learner can fit.

import { withDefaults } from '../../core/options.js';
import { prepareCensoring } from '../../stats/survival/weights.js';
import type { Dataset } from '../../tasks/dataset.js';
import type { SurvivalOutcome } from '../../tasks/outcome.js';
import { outputCount } from '../../tasks/scoring.js';
import type { HorizonCounts } from '../../tasks/survival/counts.js';
import { checkBothOccur, countAt, refuseBlankAsCensored } from '../../tasks/survival/counts.js';
import { horizonView } from '../../tasks/survival/horizon-view.js';
import type { HorizonWeighting } from '../../tasks/survival/options.js';
import { CENSORING_OPTIONS } from '../../tasks/survival/options.js';
import type { FollowUp, Totals } from '../../tasks/task.js';
import type { Learner, Run, Trained } from '../contract.js';
import { createTerms, PLAIN_TERMS, termMatrix } from '../cox-terms.js';
import { tuningOf } from '../details.js';
import { warnOfFewEvents, withMeanRisks } from '../follow-up.js';
import { learnCoding } from '../logistic/terms.js';
import { warnOfBiasedRisks } from './check.js';
import type { HorizonStorage } from './join.js';
import { SEPARATE_MODELS } from './join.js';

/** Follow-up as two weighted classes at each horizon. */
export interface Horizons {
  readonly counts: readonly HorizonCounts[];
  /** The order of fitting. The first fit may draw a hidden layer for all, so it is the one whose rarer class is largest. */
  readonly order: readonly number[];
  view(k: number): Dataset;
}

/** Warnings that are the same at every horizon, or that name their horizon themselves. */
const GENERAL_WARNINGS = ['repeated-rows', 'censoring-drift'];

/** A run for each horizon. Between them they give each warning once, and say which horizon it is about. */
export function horizonRuns(
  run: Run,
  several: boolean,
  general: readonly string[] = [],
): (horizon?: number) => Run {
  const said = new Set<string>();
  return (horizon) => ({
    ...run,
    warn(warning) {
      const named = several && horizon && ![...GENERAL_WARNINGS, ...general].includes(warning.code);
      const message = `${named ? `At horizon ${horizon}: ` : ''}${warning.message}`;
      // The share of repeated rows differs a little between the horizons.
      const key = warning.code === 'repeated-rows' ? warning.code : message;
      if (!said.has(key)) run.warn({ ...warning, message });
      said.add(key);
    },
  });
}

export async function weighHorizons(data: Dataset, options: HorizonWeighting, run: Run): Promise<Horizons> {
  refuseBlankAsCensored(data);
  const { censoring, weighting, truncate } = options;
  const followUp = data.followUp as FollowUp;
  const { event, horizons } = data.outcome as SurvivalOutcome;
  // Clipped, since one wild reading would otherwise decide that row's weight.
  const x =
    censoring === 'conditional'
      ? await termMatrix(
          data,
          createTerms(data.inputs, learnCoding(data, true), PLAIN_TERMS),
          'Conditional censoring',
          run,
        )
      : undefined;
  const { time, event: causes, ...others } = followUp;
  const weigh = prepareCensoring(time, causes, { ...others, x, weighting, truncate });
  const counts = horizons.map((horizon): HorizonCounts => {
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

/** Fits each horizon's two classes with `fitOne`, and joins the fits into one survival model. */
export async function fitHorizons(
  { counts, order }: Pick<Horizons, 'counts' | 'order'>,
  fitOne: (k: number) => Promise<[Totals, Trained]>,
  storage: HorizonStorage,
  options: HorizonWeighting,
): Promise<Trained> {
  const fits: Trained[] = [];
  for (const k of order) {
    const [totals, { heldOut, ...trained }] = await fitOne(k);
    fits[k] = {
      ...trained,
      details: { ...trained.details, tuning: tuningOf(totals, { ...trained, heldOut }) },
    };
  }
  const { censoring, weighting } = withDefaults(options, CENSORING_OPTIONS);
  const { state, arrays, hidden } = storage.join(fits);
  return {
    state,
    arrays,
    link: fits.map(({ link }) => link[0]),
    details: {
      holdsRows: fits.some(({ details }) => details.holdsRows),
      hidden,
      censoring,
      weighting,
      byHorizon: counts.map((part, k) => ({ ...part, ...fits[k].details })),
    },
  };
}

/** The classifier, made to fit censored follow-up too. */
export const withHorizons = <Given extends object>(
  learner: Learner<Given>,
  storage = SEPARATE_MODELS,
): Learner<Given & HorizonWeighting> => ({
  ...learner,
  options: { ...learner.options, ...CENSORING_OPTIONS },
  tasks: [...learner.tasks, 'survival'],
  async fit(data, options, run) {
    if (!data.followUp) return learner.fit(data, options, run);
    const runAt = horizonRuns(run, outputCount(data.outcome) > 1);
    const horizons = await weighHorizons(data, options, runAt());
    warnOfFewEvents(data, run);
    const sharing = { ...options, ...storage.share() };
    async function fitOne(k: number): Promise<[Totals, Trained]> {
      const view = horizons.view(k);
      return [view, await learner.fit(view, sharing, runAt(horizons.counts[k].horizon))];
    }
    const fitted = await fitHorizons(horizons, fitOne, storage, options);
    const { trained, risks } = withMeanRisks(data, fitted, storage.restore(learner.restore));
    warnOfBiasedRisks(data.inputs, (data.outcome as SurvivalOutcome).horizons, risks, run);
    return trained;
  },
  restore: storage.restore(learner.restore),
});
