// The figures of risks at one horizon, under censoring.

import type { Warning } from '../../core/errors.js';
import { columnOf } from '../../linalg/matrix.js';
import { sortIntoRuns } from '../../stats/survival/check.js';
import { prepareSurvival, type SurvivalFigures } from '../../stats/survival/metrics.js';
import type { Prepared } from '../../stats/weights.js';
import type { Observations, Predictions } from '../evaluation.js';
import type { Outcome, SurvivalOutcome } from '../outcome.js';

export type HorizonFigures = SurvivalFigures;

function prepare(
  { outcome, targets, weights }: Observations,
  risks: Float64Array,
  k: number,
  prevalence?: number,
) {
  const [time, event] = [0, 1].map((column) => columnOf(targets, column, 2));
  return prepareSurvival(time, event, risks, (outcome as SurvivalOutcome).horizons[k], {
    weights,
    prevalence,
  });
}

const columnAt = ({ weights }: Observations, { values }: Predictions, k: number): Float64Array =>
  columnOf(values, k, values.length / weights.length);

/** The figures at horizon `k`. Censoring is estimated from the rows that are judged. */
export const horizonFigures = (
  observations: Observations,
  predicted: Predictions,
  k: number,
): Prepared<HorizonFigures> =>
  prepare(observations, columnAt(observations, predicted, k), k, predicted.prevalences?.[k]);

/** Those that need only the order of the scores. */
export function horizonRanking(
  observations: Observations,
  predicted: Predictions,
  k: number,
): Prepared<Pick<HorizonFigures, 'concordance' | 'unoConcordance' | 'auc'>> {
  const { runOf, values } = sortIntoRuns(columnAt(observations, predicted, k));
  const figures = prepare(
    observations,
    Float64Array.from(runOf, (run) => run / values.length),
    k,
  );
  return (multiplicity) => {
    const { concordance, unoConcordance, auc } = figures(multiplicity);
    return { concordance, unoConcordance, auc };
  };
}

/** For models that were trained with conditional censoring. */
export const MARGINAL_CENSORING_WARNING: Warning = {
  code: 'marginal-judging',
  message:
    'The figures weigh censoring marginally. If it depends on the inputs, they favour models that assume it does not.',
};

/** Says how many splits test no row that reaches the last horizon, if any does not. */
export function shortSplits(
  outcome: Outcome,
  tested: readonly Pick<Observations, 'targets'>[],
): string | undefined {
  if (outcome.kind !== 'survival') return undefined;
  const last = outcome.horizons[outcome.horizons.length - 1];
  const { length } = tested.filter(({ targets }) => columnOf(targets, 0, 2).every((time) => time < last));
  return length > 0
    ? `In ${length} of ${tested.length} splits, no tested row is followed up to the horizon ${last}`
    : undefined;
}

export const shortSplitsWarning = (found: string): Warning => ({
  code: 'short-splits',
  message: `${found}. The figures for that horizon are means over the others.`,
});
