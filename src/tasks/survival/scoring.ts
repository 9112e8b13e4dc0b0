// From a survival model's raw scores, one for each horizon, to risks.

import { ElrError, quote } from '../../core/errors.js';
import type { Row } from '../../data/row-reader.js';
import type { RowBatch } from '../../data/row-scorer.js';
import { outputArray, type RowScorer } from '../../data/row-scorer.js';
import type { Floats } from '../../engine/feature-map.js';
import type { Link } from '../link.js';
import { isSoundLink, probabilityOf } from '../link.js';
import type { SurvivalOutcome } from '../outcome.js';
import type { Scoring } from '../task.js';

/**
 * Writes `rows` × horizons risks from `out[at]` on, which may be the scores themselves. Horizons are fitted apart,
 * so a row's risks may cross. They are sorted, which never takes them further from any true curve that rises.
 */
export function applyRisks(link: Link, scores: Float64Array, rows: number, out: Floats, at: number): void {
  for (let i = 0; i < rows * link.length; i++) {
    let k = i % link.length;
    const risk = probabilityOf(link[k], scores[i]);
    let to = at + i;
    for (; k > 0 && out[to - 1] > risk; k--, to--) out[to] = out[to - 1];
    out[to] = risk;
  }
}

export function risksOf(link: Link, scores: Float64Array): Float64Array {
  const risks = new Float64Array(scores.length);
  applyRisks(link, scores, scores.length / link.length, risks, 0);
  return risks;
}

export function horizonIndex(horizons: readonly number[], horizon: unknown): number {
  const index = horizon === undefined && horizons.length === 1 ? 0 : horizons.indexOf(horizon as number);
  if (index >= 0) return index;
  throw new ElrError('BAD_OPTION', `The horizon must be ${horizons.join(' or ')}, not ${quote(horizon)}.`);
}

function survivalMembers(
  { time, event, labels, horizons }: SurvivalOutcome,
  link: Link,
  rows: RowScorer,
): object {
  const width = horizons.length;
  return {
    time,
    event,
    positive: labels?.[0],
    horizons,
    risk(row: Row, horizon?: number): number {
      const scores = rows.one(row);
      applyRisks(link, scores, 1, scores, 0);
      return scores[horizonIndex(horizons, horizon)];
    },
    riskBatch(x: RowBatch, options?: { horizon?: number; out?: Floats }): Floats {
      if (typeof options === 'number')
        throw new ElrError('BAD_OPTION', `Give the horizon as { horizon: ${options} }.`);
      const { horizon, ...others } = options ?? {};
      const [start, step] = horizon === undefined ? [0, 1] : [horizonIndex(horizons, horizon), width];
      let out: Floats = new Float64Array(0);
      rows.many(x, (total) => {
        out = outputArray((total * width) / step, others);
        return (scores, first, count) => {
          applyRisks(link, scores, count, scores, 0);
          for (let i = start, to = (first * width) / step; i < count * width; i += step)
            out[to++] = scores[i];
        };
      });
      return out;
    },
  };
}

export function survivalScoring(outcome: SurvivalOutcome): Scoring {
  const { horizons } = outcome;
  return {
    outputs: horizons.length,
    answers: horizons.length,
    isSound: ({ link }) =>
      horizons.length > 0 &&
      horizons.every((time, k) => time > (horizons[k - 1] ?? 0)) &&
      isSoundLink(link, horizons.length),
    answer: applyRisks,
    members: ({ link }, rows) => survivalMembers(outcome, link, rows),
  };
}
