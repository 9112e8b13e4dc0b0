// Breslow's baseline hazard on a grid, for rows whose scores are known, and the likelihood that goes with it.

import { dot, sum } from '../../linalg/matrix.js';
import type { Curve, Link } from '../link.js';
import { logitOf } from '../link.js';
import type { Hazards } from '../outcome.js';
import type { GridRows } from './grid.js';
import { MAX_LOG_RATIO } from './scoring.js';

/** Keeps a baseline finite where events came with no time at risk, as at time 0. */
const LEAST_EXPOSURE_PER_EVENT = 1e-6;
/** With MAX_LOG_RATIO, this keeps a row's hazard finite. */
export const MAX_LOG_BASELINE = 90;
const GOLDEN = (Math.sqrt(5) - 1) / 2;
const SEARCH_STEPS = 16;

/** Rows with their raw scores, which have a curve each in `link`. */
export interface ScoredGridRows {
  readonly rows: GridRows;
  readonly scores: Float64Array;
  readonly link: Link;
}

/** One output's scores under its curve. */
function logRatiosOf(scores: Float64Array, outputs: number, output: number, curve: Curve): Float64Array {
  const values = new Float64Array(scores.length / outputs);
  for (let row = 0; row < values.length; row++) values[row] = logitOf(curve, scores[row * outputs + output]);
  return values;
}

/** Each piece's time at risk, times the rows' weights and hazard ratios. */
function sumExposures(
  from: Float64Array,
  to: Float64Array,
  weights: Float64Array,
  levels: Float64Array,
  changes: Float64Array,
  trend: Float64Array,
): Float64Array {
  const exposures = new Float64Array(trend.length);
  for (let row = 0; row < weights.length; row++) {
    const start = from[row];
    const end = to[row];
    for (let first = start | 0, j = first, ratio = 0; j < end; j++) {
      if (j === first || trend[j] !== trend[j - 1])
        ratio = weights[row] * Math.exp(Math.min(levels[row] + trend[j] * changes[row], MAX_LOG_RATIO));
      exposures[j] += ratio * (Math.min(end, j + 1) - (j === first ? start : j));
    }
  }
  return exposures;
}

/** For one cause, each piece's events and its time at risk times the hazard ratios, and the events' summed log ratios. */
function tally(hazards: Hazards, { rows, scores, link }: ScoredGridRows, cause: number) {
  const { from, to, piece, weights } = rows;
  const [events, trend] = [0, 1].map(() => new Float64Array(hazards.times.length - 1));
  trend.set(hazards.trend ?? []);
  const second = hazards.baselines.length + cause;
  const levels = logRatiosOf(scores, link.length, cause, link[cause]);
  const changes = hazards.trend
    ? logRatiosOf(scores, link.length, second, link[second])
    : new Float64Array(levels.length);
  let logRatios = 0;
  for (let row = rows.cause.indexOf(cause + 1); row >= 0; row = rows.cause.indexOf(cause + 1, row + 1)) {
    events[piece[row]] += weights[row];
    logRatios += weights[row] * Math.min(levels[row] + trend[piece[row]] * changes[row], MAX_LOG_RATIO);
  }
  return { events, exposures: sumExposures(from, to, weights, levels, changes, trend), logRatios };
}

/** Estimates the baselines again. Where none of the rows is at risk, the old one is scaled as the rest of it was. */
export function withBaselines(hazards: Hazards, scored: ScoredGridRows): Hazards {
  const baselines = hazards.baselines.map((old, cause) => {
    const { events, exposures } = tally(hazards, scored, cause);
    const expected = dot(exposures, Float64Array.from(old));
    const factor = expected > 0 ? sum(events) / expected : 1;
    return old.map((hazard, j) => {
      if (exposures[j] > 0) return Math.min(events[j] / exposures[j], Math.exp(MAX_LOG_BASELINE));
      return events[j] > 0 ? 1 / LEAST_EXPOSURE_PER_EVENT : hazard * factor;
    });
  });
  return { ...hazards, baselines };
}

/** The log likelihood of one cause with the best baseline for these scores, less a constant. */
function profileLikelihood(hazards: Hazards, scored: ScoredGridRows, cause: number): number {
  const { events, exposures, logRatios } = tally(hazards, scored, cause);
  return (
    logRatios -
    sum(events.map((count, j) => (count > 0 && exposures[j] > 0 ? count * Math.log(exposures[j]) : 0)))
  );
}

/**
 * Multiplies some outputs of one cause by the likeliest factor from 0 to `most`, which a golden-section search finds.
 * `gain` is how much likelier that is than a factor of 0, as a log likelihood.
 */
export function fitSlope(
  hazards: Hazards,
  scored: ScoredGridRows,
  cause: number,
  outputs: readonly number[],
  most: number,
): { link: Link; gain: number } {
  function trial(factor: number) {
    const link = scored.link.map((curve, k): Link[number] =>
      outputs.includes(k) ? [curve[0], factor * curve[1], factor * curve[2], factor * curve[3]] : curve,
    );
    return { factor, link, likelihood: profileLikelihood(hazards, { ...scored, link }, cause) };
  }
  let [low, high] = [0, most];
  let [left, right] = [trial(most - GOLDEN * most), trial(GOLDEN * most)];
  for (let step = 0; step < SEARCH_STEPS; step++) {
    if (left.likelihood >= right.likelihood) {
      high = right.factor;
      [left, right] = [trial(high - GOLDEN * (high - low)), left];
    } else {
      low = left.factor;
      [left, right] = [right, trial(low + GOLDEN * (high - low))];
    }
  }
  const none = trial(0);
  const best = left.likelihood > none.likelihood ? left : none;
  return { link: best.link, gain: best.likelihood - none.likelihood };
}
