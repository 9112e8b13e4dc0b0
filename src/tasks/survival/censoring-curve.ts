// A marginal censoring curve that is estimated once and then weighs rows that it never saw.

import { pickFrom, type Rows } from '../../data/rows.js';
import { readFollowUp } from '../../stats/survival/check.js';
import { countUpTo } from '../../stats/survival/curves.js';
import { horizonRun, inverseCensoring } from '../../stats/survival/weights.js';
import type { FollowUp } from '../task.js';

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

/** Rows whose targets are a time and an event flag, as two weighted classes. Those censored earlier are left out. */
export function atHorizon(
  rows: Rows,
  { steps, inverses, survivors }: CensoringCurve,
  horizon: number,
  k: number,
): Rows {
  const known = [...rows.weights.keys()].filter(
    (row) => rows.targets[2 * row + 1] || rows.targets[2 * row] >= horizon,
  );
  const { targets: followUp, ...kept } = pickFrom(rows, known);
  const targets = kept.weights.map((_, row) => (followUp[2 * row] <= horizon ? followUp[2 * row + 1] : 0));
  const weights = kept.weights.map((weight, row) => {
    const time = followUp[2 * row];
    const passed = countUpTo(steps, time);
    return (
      weight * (targets[row] ? inverses[steps[passed - 1] === time ? passed - 1 : passed] : survivors[k])
    );
  });
  return { ...kept, targets, weights };
}
