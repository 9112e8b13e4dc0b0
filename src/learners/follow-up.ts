// What every learner says of a fit to follow-up: whether it had enough events, and the mean of its risks.

import type { Rows } from '../data/rows.js';
import { pickFrom } from '../data/rows.js';
import { columnOf, evenlySpaced } from '../linalg/matrix.js';
import type { SortedFollowUp } from '../stats/survival/check.js';
import { readFollowUp } from '../stats/survival/check.js';
import { outcomeFactors } from '../stats/survival/weights.js';
import { weightedMean } from '../stats/weights.js';
import type { Dataset } from '../tasks/dataset.js';
import type { SurvivalOutcome } from '../tasks/outcome.js';
import { pickFollowUp } from '../tasks/survival/follow-up.js';
import { risksAt } from '../tasks/survival/scoring.js';
import type { FollowUp } from '../tasks/task.js';
import type { Restore, Run, Trained } from './contract.js';
import { listTerms } from './logistic/terms.js';

/** The usual rule of thumb (Peduzzi and others, 1995). */
const EVENTS_PER_TERM = 10;
/** The mean risk is that of at most this many training rows, and of fewer where they are wide. */
const SCORED = { rows: 10_000, values: 1_000_000 };

/** `terms` is by default one for each number, and one for each level of a category but its first. */
export function warnOfFewEvents(
  { inputs, followUp }: Dataset,
  run: Run,
  terms = listTerms(inputs).length - 1,
): void {
  const events = (followUp as FollowUp).event.filter((cause) => cause === 1).length;
  if (events >= EVENTS_PER_TERM * terms) return;
  const message =
    `The number of events, ${events}, is less than ${EVENTS_PER_TERM} for each input term (the model has ${terms}), ` +
    'so the risks may be unstable. Use fewer inputs or more patients, and validate the model.';
  run.warn({ code: 'few-events', value: events, message });
}

/** Some training rows, with the risks that the fitted model gives them at each horizon. */
export interface TrainingRisks {
  readonly rows: Rows;
  readonly followUp: SortedFollowUp;
  readonly byHorizon: readonly Float64Array[];
}

/**
 * The mean of some rows' risks. Those who live to enter late have lower risks than the population that the observed
 * risk describes, so with late entry each row counts as it does in that.
 */
export function meanRiskOf(
  followUp: SortedFollowUp,
  risks: Float64Array,
  weights: Float64Array,
  horizon: number,
): number {
  const factors = followUp.entry && outcomeFactors(followUp, weights, horizon);
  return weightedMean(risks, factors ? weights.map((weight, row) => weight * factors[row]) : weights);
}

/** Scores the training rows, and adds their mean risk at each horizon to the summary. */
export function withMeanRisks(
  data: Dataset,
  fitted: Trained,
  restore: Restore,
): { trained: Trained; risks: TrainingRisks } {
  const { inputs, sample } = data;
  const { link, details } = fitted;
  const outcome = (fitted.outcome ?? data.outcome) as SurvivalOutcome;
  const { horizons } = outcome;
  const most = Math.min(SCORED.rows, Math.ceil(SCORED.values / inputs.length));
  const rows = pickFrom(sample, evenlySpaced(sample.count, most));
  const scores = new Float64Array(rows.count * link.length);
  restore(fitted, inputs, outcome).score(rows.values, rows.count, scores);
  const all = risksAt({ outcome, link }, scores);
  const byHorizon = horizons.map((_, k) => columnOf(all, k, horizons.length));
  const { time, event, ...others } = pickFollowUp(data.followUp as FollowUp, rows.targets);
  const followUp = readFollowUp(time, event, others);
  const summaries = details.byHorizon?.map((part, k) => ({
    ...part,
    meanRisk: meanRiskOf(followUp, byHorizon[k], rows.weights, horizons[k]),
  }));
  return {
    trained: { ...fitted, details: { ...details, byHorizon: summaries } },
    risks: { rows, followUp, byHorizon },
  };
}
