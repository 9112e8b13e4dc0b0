// From a survival model's raw scores to risks. A hazard model's scores are log hazard ratios, and any other model has
// a score for each horizon.

import { ElrError, quote } from '../../core/errors.js';
import type { Row } from '../../data/row-reader.js';
import type { RowBatch } from '../../data/row-scorer.js';
import { outputArray } from '../../data/row-scorer.js';
import type { Floats } from '../../engine/feature-map.js';
import type { Link } from '../link.js';
import { isSoundLink, logitOf, probabilityOf } from '../link.js';
import type { Hazards, SurvivalOutcome } from '../outcome.js';
import type { Scoring } from '../task.js';

/** A log hazard ratio stops here, so that sums of hazards are finite. */
export const MAX_LOG_RATIO = 600;
/** A little less than 1, so that rounding never takes the sum of the risks above 1. */
export const EVERYONE = 1 - 1e-14;

/**
 * Replaces the scores with risks. Horizons are fitted apart, so a row's risks may cross. They are sorted, which never
 * takes them further from any true curve that rises.
 */
function applyRisks(link: Link, scores: Float64Array, rows: number): void {
  for (let i = 0; i < rows * link.length; i++) {
    let k = i % link.length;
    const risk = probabilityOf(link[k], scores[i]);
    let to = i;
    for (; k > 0 && scores[to - 1] > risk; k--, to--) scores[to] = scores[to - 1];
    scores[to] = risk;
  }
}

/** Writes each cause's cumulative incidence at `time` to `risks`, for the row whose scores start at `at`. */
function writeIncidences(
  { times, baselines, trend }: Hazards,
  link: Link,
  scores: Float64Array,
  at: number,
  time: number,
  risks: number[],
  ratios: number[],
): void {
  const causes = risks.fill(0).length;
  let cumulative = 0;
  for (let j = 0; times[j] < time; j++) {
    let total = 0;
    for (let c = 0; c < causes; c++) {
      if (!j || trend?.[j] !== trend?.[j - 1]) {
        const change = trend ? trend[j] * logitOf(link[causes + c], scores[at + causes + c]) : 0;
        ratios[c] = Math.exp(Math.min(logitOf(link[c], scores[at + c]) + change, MAX_LOG_RATIO));
      }
      total += ratios[c] * baselines[c][j];
    }
    const hazard = total * Math.min(1, (time - times[j]) / (times[j + 1] - times[j]));
    // A single cause needs only the sum, which is much quicker.
    if (causes > 1 && total) {
      const ended = -EVERYONE * Math.exp(-cumulative) * Math.expm1(-hazard);
      for (let c = 0; c < causes; c++) risks[c] += ended * ((ratios[c] * baselines[c][j]) / total);
    }
    cumulative += hazard;
  }
  if (causes < 2) risks[0] = -EVERYONE * Math.expm1(-cumulative);
}

/** The time that a caller asked for, if the model has a risk for it. A model's only horizon may be left out. */
export function checkedHorizon({ horizons, hazards }: SurvivalOutcome, given: unknown): number {
  const time = (given === undefined && horizons.length === 1 ? horizons[0] : given) as number;
  const end = hazards?.times.at(-1);
  if (end ? typeof time === 'number' && time >= 0 && time <= end : horizons.includes(time)) return time;
  const allowed = end ? `from 0 to ${end}` : horizons.join(' or ');
  throw new ElrError('BAD_OPTION', `The horizon must be ${allowed}, not ${quote(given)}.`);
}

const rises = (values: readonly number[], from: number): boolean =>
  values.every((value, k) => value > (values[k - 1] ?? from));

export interface SurvivalScoring extends Scoring {
  /** `times` are in place of the horizons, and must have passed `checkedHorizon`. */
  answer(
    link: Link,
    scores: Float64Array,
    rows: number,
    out: Floats | number[],
    at: number,
    times?: readonly number[],
  ): void;
}

export function survivalScoring(outcome: SurvivalOutcome): SurvivalScoring {
  const { time, event, labels, horizons, hazards, causes = [labels?.[0] ?? 1] } = outcome;
  const risks = hazards?.baselines.map(() => 0) ?? [0];
  const ratios = [...risks];
  const outputs = hazards ? risks.length * (hazards.trend ? 2 : 1) : horizons.length;
  const answer: SurvivalScoring['answer'] = (link, scores, rows, out, at, times = horizons) => {
    if (!hazards) applyRisks(link, scores, rows);
    for (let first = 0; first < rows * outputs; first += outputs) {
      for (const until of times) {
        if (hazards) writeIncidences(hazards, link, scores, first, until, risks, ratios);
        out[at++] = hazards ? risks[0] : scores[first + horizons.indexOf(until)];
      }
    }
  };
  return {
    outputs,
    answers: horizons.length,
    isSound: ({ link }) =>
      horizons.length > 0 &&
      rises(horizons, 0) &&
      isSoundLink(link, outputs) &&
      (!hazards ||
        (rises(hazards.times, -1) &&
          horizons.every((horizon) => horizon <= (hazards.times.at(-1) as number)) &&
          hazards.times
            .slice(1)
            .every(
              (_, j) =>
                hazards.baselines.every((pieces) => pieces[j] >= 0) &&
                (!hazards.trend || hazards.trend[j] < 1),
            ))),
    answer,
    members({ link }, rows) {
      function risk(row: Row, horizon?: number): number {
        answer(link, rows.one(row), 1, risks, 0, [checkedHorizon(outcome, horizon)]);
        return risks[0];
      }
      return {
        time,
        event,
        positive: labels?.[0],
        horizons,
        causes: Object.freeze(causes.slice(0, risks.length)),
        risk,
        risks: (row: Row, horizon?: number): number[] => [risk(row, horizon), ...risks.slice(1)],
        riskBatch(x: RowBatch, options?: { horizon?: number; out?: Floats }): Floats {
          if (typeof options === 'number')
            throw new ElrError('BAD_OPTION', `Give the horizon as { horizon: ${options} }.`);
          const { horizon, ...others } = options ?? {};
          const times = horizon === undefined ? horizons : [checkedHorizon(outcome, horizon)];
          let out: Floats = new Float64Array(0);
          rows.many(x, (total) => {
            out = outputArray(total * times.length, others);
            return (scores, first, count) => answer(link, scores, count, out, first * times.length, times);
          });
          return out;
        },
      };
    },
  };
}

/** Rows × times of the risks of the event, which by default are at the model's horizons. The scores stay as they are. */
export function risksAt(
  { outcome, link }: { readonly outcome: SurvivalOutcome; readonly link: Link },
  scores: Float64Array,
  times = outcome.horizons,
): Float64Array {
  const rows = scores.length / link.length;
  const risks = new Float64Array(rows * times.length);
  survivalScoring(outcome).answer(link, scores.slice(), rows, risks, 0, times);
  return risks;
}
