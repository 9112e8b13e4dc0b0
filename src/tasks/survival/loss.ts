// The hazard likelihood: a Poisson loss for each cause and band of time, offset by the baseline hazard that the row
// was at risk for. A cause has a score for its level. With a trend it has a second one, which is taken off the level
// in the first of three bands and added to it in the last.

import type { Loss, LossSpec } from '../loss.js';
import type { Hazards } from '../outcome.js';
import type { GridRows } from './grid.js';

/** The weight of the trend score in each band. It is below 1, so that a ridge holds a trend back more than a level. */
export const BAND_TRENDS = [-0.5, 0, 0.5];

/** A row's targets: these fields, and then its exposure for each cause in each band. assembly/hazard.ts reads them too. */
export const FIELDS = { anyEvent: 0, row: 1, cause: 2, trend: 3, constant: 4, exposures: 5 };

/** Only the constant in the loss needs this, for an event that came with no time at risk. */
const LEAST_EXPOSURE = 1e-3;
/** A log hazard ratio stops here while fitting, so that a step too far has a finite loss. */
const MAX_SCORE = 30;
/** A cause that some rows lack is given this many events, so that its score is finite. */
const ABSENT_EVENTS = 1e-3;

/** Gives the targets of the rows that have these numbers. */
export function hazardTargets(
  { times, baselines, trend }: Hazards,
  rows: GridRows,
): (numbers: Float64Array) => Float64Array {
  const bands = trend ? BAND_TRENDS : [0];
  const pieces = times.length - 1;
  /** For each cause and band, the baseline that has built up by a place on the grid. */
  const cumulative = baselines.flatMap((baseline) =>
    bands.map((weight) => {
      const own = baseline.map((hazard, j) => (!trend || trend[j] === weight ? hazard : 0));
      const before = new Float64Array(pieces + 1);
      for (let j = 0; j < pieces; j++) before[j + 1] = before[j] + own[j];
      return (place: number): number => {
        const j = Math.min(Math.floor(place), pieces - 1);
        return before[j] + (place - j) * own[j];
      };
    }),
  );
  const width = FIELDS.exposures + cumulative.length;
  return (numbers) => {
    const targets = new Float64Array(numbers.length * width);
    numbers.forEach((row, i) => {
      const at = i * width;
      for (let k = 0; k < cumulative.length; k++)
        targets[at + FIELDS.exposures + k] = Math.max(
          0,
          cumulative[k](rows.to[row]) - cumulative[k](rows.from[row]),
        );
      targets[at + FIELDS.row] = row;
      const cause = rows.cause[row];
      if (!cause) return;
      const weight = trend ? trend[rows.piece[row]] : 0;
      const exposure = targets[at + FIELDS.exposures + (cause - 1) * bands.length + bands.indexOf(weight)];
      targets[at + FIELDS.anyEvent] = 1;
      targets[at + FIELDS.cause] = cause;
      targets[at + FIELDS.trend] = weight;
      targets[at + FIELDS.constant] = -1 - Math.log(Math.max(exposure, LEAST_EXPOSURE));
    });
    return targets;
  };
}

/** Half the Poisson deviance. */
export function hazardLoss({ outputs, causes = 1 }: Omit<LossSpec, 'name'>): Loss {
  const bands = outputs > causes ? BAND_TRENDS.length : 1;
  const width = FIELDS.exposures + causes * bands;
  const step = BAND_TRENDS[2];
  const exp = (score: number): number => Math.exp(Math.max(-MAX_SCORE, Math.min(score, MAX_SCORE)));
  return {
    name: 'hazard',
    outputs,
    causes,
    targetCount: width,
    typicalHessian: 0.25,
    constantScores({ count, targets, weights }) {
      const [events, exposures] = [0, 1].map(() => new Float64Array(causes));
      for (let row = 0, at = 0; row < count; row++, at += width) {
        if (targets[at + FIELDS.cause]) events[targets[at + FIELDS.cause] - 1] += weights[row];
        for (let k = 0; k < causes * bands; k++)
          exposures[Math.floor(k / bands)] += weights[row] * targets[at + FIELDS.exposures + k];
      }
      return new Float64Array(outputs).map((_, c) =>
        exposures[c] > 0 ? Math.log((events[c] || ABSENT_EVENTS * weights[0]) / exposures[c]) : 0,
      );
    },
    differentiate(targets, row, scores, at, hessians) {
      const first = row * width;
      let loss = targets[first + FIELDS.constant];
      for (let c = 0, from = first + FIELDS.exposures; c < causes; c++, from += bands) {
        const event = targets[first + FIELDS.cause] === c + 1 ? 1 : 0;
        const ratio = exp(scores[at + c]);
        let expected = ratio * targets[from];
        loss -= event * Math.min(scores[at + c], MAX_SCORE);
        if (bands > 1) {
          const second = at + causes + c;
          const growth = exp(step * scores[second]);
          const early = expected / growth;
          const late = ratio * targets[from + 2] * growth;
          const weight = event * targets[first + FIELDS.trend];
          expected = early + ratio * targets[from + 1] + late;
          loss -= Math.min(weight * scores[second], MAX_SCORE);
          scores[second] = step * (late - early) - weight;
          if (hessians) hessians[second] = step * step * (early + late);
        }
        loss += expected;
        scores[at + c] = expected - event;
        if (hessians) hessians[at + c] = expected;
      }
      return loss;
    },
  };
}
