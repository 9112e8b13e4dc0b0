// A marginal censoring curve that is estimated once and then weighs rows that it never saw.

import { ElrError } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { pickFrom, type Rows } from '../../data/rows.js';
import { readFollowUp } from '../../stats/survival/check.js';
import { isLater, timesBefore } from '../../stats/survival/times.js';
import { horizonRun, inverseCensoring } from '../../stats/survival/weights.js';
import type { FollowUp } from '../task.js';
import { FOLLOW_UP_WIDTH } from './follow-up.js';

const MOST_STEPS = 5000;

export interface CensoringCurve {
  /** An event weighs `inverses[k]`, where k counts the `steps` that lie before it. */
  readonly steps: readonly number[];
  readonly inverses: readonly number[];
  /** A survivor's weight at each horizon. */
  readonly survivors: readonly number[];
}

/**
 * 1/G(t−), cut at `truncate`. With `cells`, or with more steps than are worth keeping, the curve is read at the
 * middles of equal stretches of time, so that it no longer tells when anyone was censored.
 */
export function censoringCurve(
  data: FollowUp,
  horizons: readonly number[],
  truncate: number,
  cells?: number,
): CensoringCurve {
  if (data.entry || data.competing)
    throw new ElrError(
      'BAD_OPTION',
      `Training from sums cannot allow for ${optionName(data.entry ? 'entry' : 'competing')}. Train on the rows in one place.`,
    );
  const followUp = readFollowUp(data.time, data.event);
  const inverse = inverseCensoring(followUp, data.weights);
  const before = (time: number): number =>
    Math.min(inverse[horizonRun(followUp, time)], truncate, Number.MAX_VALUE);
  const end = horizons[horizons.length - 1];
  const survivors = horizons.map(before);
  const exact = [...followUp.values].filter((time, k) => time < end && inverse[k + 1] !== inverse[k]);
  if (!cells && exact.length <= MOST_STEPS)
    return { steps: exact, inverses: [...exact, end].map(before), survivors };
  const count = cells ?? MOST_STEPS;
  const at = (place: number): number => (end * place) / count;
  return {
    steps: Array.from({ length: count - 1 }, (_, k) => at(k + 1)),
    inverses: Array.from({ length: count }, (_, k) => before(at(k + 0.5))),
    survivors,
  };
}

/** Rows of follow-up, as two weighted classes. Those censored earlier are left out. */
export function atHorizon(
  rows: Rows,
  { steps, inverses, survivors }: CensoringCurve,
  horizon: number,
  k: number,
): Rows {
  const known = [...rows.weights.keys()].filter(
    (row) =>
      rows.targets[FOLLOW_UP_WIDTH * row + 1] || !isLater(horizon, rows.targets[FOLLOW_UP_WIDTH * row]),
  );
  const { targets: followUp, ...kept } = pickFrom(rows, known);
  const targets = kept.weights.map((_, row) =>
    isLater(followUp[FOLLOW_UP_WIDTH * row], horizon) ? 0 : followUp[FOLLOW_UP_WIDTH * row + 1],
  );
  const weights = kept.weights.map((weight, row) => {
    const time = followUp[FOLLOW_UP_WIDTH * row];
    return weight * (targets[row] ? inverses[timesBefore(steps, time)] : survivors[k]);
  });
  return { ...kept, targets, weights };
}
