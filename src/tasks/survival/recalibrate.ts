// Fitting a survival model's risks to new rows.
import type { Warning } from '../../core/errors.js';
import { ElrError } from '../../core/errors.js';
import { columnOf, pickRows } from '../../linalg/matrix.js';
import { prepareCensoring } from '../../stats/survival/weights.js';
import { FEW_ROWS, FLAT_CALIBRATION, recalibrateClasses } from '../classification/recalibrate.js';
import type { FittedModel, Recalibration, RecalibrationOptions, ScoredRows } from '../evaluation.js';
import type { Hazards, SurvivalOutcome } from '../outcome.js';
import type { FollowUp } from '../task.js';
import { fitSlope, withBaselines } from './baseline.js';
import { countHorizons } from './counts.js';
import { followUpOf } from './follow-up.js';
import { placeOnGrid } from './grid.js';
import { horizonClasses } from './horizon-view.js';
import { checkHorizons } from './read.js';

/** The most that recalibration multiplies a log hazard ratio by. */
const MAX_SLOPE = 4;

type Refitted = Omit<Recalibration, 'summary'>;

/** Each horizon is recalibrated as two classes, with the censoring weights of the new rows. */
function refitHorizons(
  model: FittedModel,
  followUp: FollowUp,
  scores: Float64Array,
  options: RecalibrationOptions,
): Refitted {
  const { event: name, horizons } = model.outcome as SurvivalOutcome;
  const { time, event, ...others } = followUp;
  const weigh = prepareCensoring(time, event, others);
  const parts = horizons.map((horizon, k) => {
    const weighed = weigh(horizon);
    const known = [...time.keys()].filter((row) => weighed.weights[row] > 0);
    const sample = {
      scores: pickRows(columnOf(scores, k, horizons.length), 1, known),
      targets: Float64Array.from(known, (row) => weighed.labels[row]),
      weights: pickRows(weighed.weights, 1, known),
    };
    const outcome = { ...horizonClasses(name), classes: [`no event by ${horizon}`, `event by ${horizon}`] };
    const { link, warnings } = recalibrateClasses(
      { ...model, outcome, link: [model.link[k]] },
      outcome,
      sample,
      options,
    );
    return { link, warnings: [...weighed.warnings, ...warnings] };
  });
  return { link: parts.flatMap(({ link }) => link), warnings: parts.flatMap(({ warnings }) => warnings) };
}

/** Each cause gets a new baseline hazard and, unless only the level is wanted, a factor on its log hazard ratios. */
function refitHazards(
  model: FittedModel,
  hazards: Hazards,
  followUp: FollowUp,
  scores: Float64Array,
  { levelOnly }: RecalibrationOptions,
): Refitted {
  const rows = placeOnGrid(followUp, hazards.times);
  const causes = hazards.baselines.length;
  const eventsOf = (cause: number): number => rows.cause.filter((code) => code === cause + 1).length;
  const events = eventsOf(0);
  if (events === 0) throw new ElrError('BAD_DATA', 'No row has the event; recalibration needs some that do.');
  let { link } = model;
  for (let cause = 0; cause < causes && !levelOnly; cause++) {
    // The slope of a rare competing cause would be mostly chance.
    if (cause === 0 || eventsOf(cause) >= FEW_ROWS)
      ({ link } = fitSlope(hazards, { rows, scores, link }, cause, [cause, causes + cause], MAX_SLOPE));
  }
  const warnings: Warning[] = link[0][3] === 0 ? [FLAT_CALIBRATION] : [];
  if (events < FEW_ROWS) {
    const message = `The event occurs in only ${events} row${events > 1 ? 's' : ''}, so the new risks are uncertain.`;
    warnings.push({ code: 'few-to-recalibrate', value: events, message });
  }
  const outcome = {
    ...(model.outcome as SurvivalOutcome),
    hazards: withBaselines(hazards, { rows, scores, link }),
  };
  return { link, outcome, warnings };
}

export function recalibrateSurvival(
  model: FittedModel,
  rows: ScoredRows,
  options: RecalibrationOptions,
): Recalibration {
  const { horizons, hazards } = model.outcome as SurvivalOutcome;
  const followUp = followUpOf(rows);
  checkHorizons(horizons, followUp.time);
  const refitted = hazards
    ? refitHazards(model, hazards, followUp, rows.scores, options)
    : refitHorizons(model, followUp, rows.scores, options);
  const counts = countHorizons(followUp, horizons);
  // The mean risk of the training rows, and a baseline hazard, described the old risks.
  const byHorizon = model.summary.byHorizon?.map((part, k) => ({
    ...part,
    prevalence: counts[k].prevalence,
    meanRisk: undefined,
  }));
  return { ...refitted, summary: { byHorizon, baselineHazard: undefined } };
}
