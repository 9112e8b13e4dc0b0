// The figures of risks at one horizon, under censoring.

import { columnOf } from '../../linalg/matrix.js';
import { sortIntoRuns } from '../../stats/survival/check.js';
import { prepareSurvival, type SurvivalFigures } from '../../stats/survival/metrics.js';
import type { Prepared } from '../../stats/weights.js';
import type { Observations, Predictions } from '../evaluation.js';
import type { SurvivalOutcome } from '../outcome.js';
import { followUpOf } from './follow-up.js';

export type HorizonFigures = SurvivalFigures;

function prepare(observations: Observations, risks: Float64Array, k: number, prevalence?: number) {
  const { time, event, ...others } = followUpOf(observations);
  const horizon = (observations.outcome as SurvivalOutcome).horizons[k];
  return prepareSurvival(time, event, risks, horizon, { ...others, prevalence });
}

const columnAt = ({ weights }: Observations, { values }: Predictions, k: number): Float64Array =>
  columnOf(values, k, values.length / weights.length);

/** The figures at horizon `k`. Censoring is estimated from the rows themselves. */
export const horizonFigures = (
  observations: Observations,
  predicted: Predictions,
  k: number,
): Prepared<HorizonFigures> =>
  prepare(observations, columnAt(observations, predicted, k), k, predicted.prevalences?.[k]);

/** The figures that need only the order of the scores. */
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
