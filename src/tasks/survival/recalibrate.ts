// Fitting a survival model's risks to new rows.
import { columnOf, pickRows } from '../../linalg/matrix.js';
import { prepareCensoring } from '../../stats/survival/weights.js';
import { recalibrateClasses } from '../classification/recalibrate.js';
import type { FittedModel, Recalibration, ScoredRows } from '../evaluation.js';
import type { SurvivalOutcome } from '../outcome.js';
import { horizonClasses } from './horizon-view.js';
import { checkHorizons } from './read.js';

/** Each horizon is recalibrated as two classes, with the censoring weights of the new rows. */
export function recalibrateHorizons(
  model: FittedModel,
  { event, horizons }: SurvivalOutcome,
  { scores, targets, weights }: ScoredRows,
): Recalibration {
  const [times, events] = [0, 1].map((k) => columnOf(targets, k, 2));
  checkHorizons(horizons, times);
  const weigh = prepareCensoring(times, events, { weights });
  const parts = horizons.map((horizon, k) => {
    const weighed = weigh(horizon);
    const known = [...weights.keys()].filter((row) => weighed.weights[row] > 0);
    const sample = {
      scores: pickRows(columnOf(scores, k, horizons.length), 1, known),
      targets: Float64Array.from(known, (row) => weighed.labels[row]),
      weights: pickRows(weighed.weights, 1, known),
    };
    const classes = { ...horizonClasses(event), classes: [`no event by ${horizon}`, `event by ${horizon}`] };
    const recalibration = recalibrateClasses(model, classes, sample);
    return { ...recalibration, warnings: [...weighed.warnings, ...recalibration.warnings] };
  });
  const byHorizon = model.summary.byHorizon?.map((part, k) => ({
    ...part,
    prevalence: Number(parts[k].summary.prevalence),
  }));
  return {
    link: parts.flatMap(({ link }) => link),
    summary: { byHorizon },
    warnings: parts.flatMap(({ warnings }) => warnings),
  };
}
