// A score that is already in the data: probabilities, predicted numbers, or points that only rank the rows.

import { ElrError, quote } from '../core/errors.js';
import { describeCell, readNumbers } from '../data/columns.js';
import type { Table } from '../data/table.js';
import { prepareRanking, type RankingMetrics } from '../stats/ranking.js';
import { type Prepared, reweighable } from '../stats/weights.js';
import type { Observations, Predictions } from '../tasks/evaluation.js';
import type { Outcome } from '../tasks/outcome.js';
import { outputCount } from '../tasks/scoring.js';
import type { BatchReader } from './scored.js';

/** How a score column was read. `'prediction'` is a regression's, in the target's units. */
export type ScoreKind = 'probability' | 'ranking' | 'prediction';

/** Reads the column, with NaN for a blank. */
export function scoreReader({ names }: Table, column: number, kind?: ScoreKind): BatchReader {
  return (batch) => {
    const scores = new Float64Array(batch.rows);
    readNumbers(batch, column, names[column], scores);
    const bad = kind === 'probability' ? scores.findIndex((score) => score < 0 || score > 1) : -1;
    if (bad < 0) return scores;
    const found = describeCell(batch, column, names[column], bad);
    throw new ElrError('BAD_VALUE', `${found}, but a probability must be from 0 to 1.`);
  };
}

/** Scores from 0 to 1 are taken for probabilities, unless they are a flag of zeros and ones. */
export function scoreKindOf(outcome: Outcome, scores: Float64Array, given?: ScoreKind): ScoreKind {
  if (outcome.kind === 'regressor') {
    if (outcome.targets.length === 1) return 'prediction';
    throw new ElrError('BAD_OPTION', `A score column predicts one target, not ${outcome.targets.length}.`);
  }
  if (outcome.kind === 'survival' && outcome.horizons.length > 1) {
    if (given !== 'probability') return 'ranking';
    throw new ElrError(
      'BAD_OPTION',
      `A score column holds the risk at one horizon, not ${outcome.horizons.length}.`,
    );
  }
  if (outcome.kind === 'classifier' && outcome.classes.length > 2) {
    const found = `${quote(outcome.target)} has ${outcome.classes.length}`;
    throw new ElrError('BAD_OPTION', `A score column needs two classes, but ${found}.`);
  }
  const bounded = !scores.some((score) => score < 0 || score > 1);
  return given ?? (bounded && scores.some((score) => score > 0 && score < 1) ? 'probability' : 'ranking');
}

/** Probabilities of the positive class as those of both, and a risk once for each horizon; any other score as it is. */
export function scoreAsPredictions(outcome: Outcome, scores: Float64Array, kind: ScoreKind): Float64Array {
  const width = outputCount(outcome);
  if (outcome.kind === 'survival')
    return new Float64Array(width * scores.length).map((_, at) => scores[Math.floor(at / width)]);
  if (outcome.kind === 'regressor' || kind === 'ranking') return scores;
  return new Float64Array(2 * scores.length).map((_, at) =>
    at % 2 === outcome.positive ? scores[at >> 1] : 1 - scores[at >> 1],
  );
}

export function rankingFigures(
  { outcome, targets, weights }: Observations,
  { values }: Predictions,
): Prepared<RankingMetrics> {
  const positive = outcome.kind === 'classifier' ? outcome.positive : 1;
  return reweighable(weights, prepareRanking(new Int32Array(targets), values, positive));
}
