// From a survival model's raw scores, one for each horizon, to risks.

import { ElrError, quote } from '../core/errors.js';
import type { Row } from '../data/row-reader.js';
import type { SurvivalOutcome } from '../data/schema.js';
import { type Link, logitOf, sigmoid } from '../learners/link.js';
import { outputArray, type RowScorer } from './batch.js';
import type { RowBatch } from './types.js';

type Floats = Float32Array | Float64Array;

/** Beyond these log-odds a risk would round to 1. */
const SURE = 36;

/**
 * Writes `rows` × horizons risks from `out[at]` on, which may be the scores themselves. Horizons are fitted apart,
 * so a row's risks may cross. They are sorted, which never takes them further from any true curve that rises.
 */
export function applyRisks(link: Link, scores: Float64Array, rows: number, out: Floats, at: number): void {
  for (let i = 0; i < rows * link.length; i++) {
    let k = i % link.length;
    const risk = sigmoid(Math.max(-SURE, Math.min(SURE, logitOf(link[k], scores[i]))));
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

export function riskMethods(link: Link, { time, event, labels, horizons }: SurvivalOutcome, rows: RowScorer) {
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
