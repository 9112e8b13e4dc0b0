// Intervals around a model's answers. Trees give each row's spread, and saved quantiles say how many spreads an
// interval reaches on each side.

import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { Row } from '../../data/row-reader.js';
import {
  createRowScorer,
  type RowBatch,
  type RowScorer,
  rawScores,
  type Unwrap,
} from '../../data/row-scorer.js';
import type { Floats } from '../../engine/feature-map.js';
import type { Scorer } from '../../engine/scorer.js';
import type { Ensemble } from '../../engine/trees/ensemble.js';
import { createTreeScorer } from '../../engine/trees/scorer.js';
import { arraysUnder, checkSaved } from '../../learners/contract.js';
import { sigmoid } from '../../tasks/link.js';
import { answersOf, scoringOf } from '../../tasks/scoring.js';
import type { Core } from '../model.js';

/** What the names of the arrays start with. They are an ensemble of trees, and `quantiles`. */
export const SPREAD = 'spread/';

/** Quantiles are saved for the levels 0, 1 / LEVELS and so on, short of 1: for each answer, the low and then the high one. */
export const LEVELS = 200;

/** What the trees read: each row's `width` values, followed by its `count` answers. */
export function withAnswers(
  values: Floats,
  width: number,
  answers: Float64Array,
  count: number,
): Float64Array {
  const joined = new Float64Array((answers.length / count) * (width + count));
  for (let row = 0, to = 0; to < joined.length; row++) {
    for (let j = 0; j < width; j++) joined[to++] = values[row * width + j];
    for (let k = 0; k < count; k++) joined[to++] = answers[row * count + k];
  }
  return joined;
}

const HIGHEST_LEVEL = (LEVELS - 1) / LEVELS;

function noIntervals(ofNumbers: boolean): ElrError {
  const way = ofNumbers
    ? `Prediction intervals come from cross-validation during training. There is none if ${optionName('gamma')} is fixed, if the model came from sums that keep no rows, or if the first release made it. Train it again with cross-validation.`
    : `Train it again with ${optionName('confidenceIntervals', true)}.`;
  return new ElrError('BAD_OPTION', `This model has no intervals. ${way}`);
}

/** Gives, for any level, a scorer that writes a low and a high end for each answer. */
export function intervalScorer({ meta, scorer, arrays }: Core): (level: number) => Scorer {
  const { answers, outputs, limit } = scoringOf(meta.outcome);
  const width = meta.inputs.length;
  const { quantiles, ...ensemble } = arraysUnder(SPREAD, arrays);
  if (!quantiles) throw noIntervals(limit !== undefined);
  checkSaved(quantiles.length === 2 * answers * LEVELS);
  const trees = createTreeScorer(ensemble as Ensemble, width + answers, answers);
  return (level) => {
    if (!(typeof level === 'number' && level > 0 && level <= HIGHEST_LEVEL))
      throw new ElrError(
        'BAD_OPTION',
        `The level must be above 0 and at most ${HIGHEST_LEVEL}, such as 0.9, not ${quote(level)}.`,
      );
    const first = 2 * answers * Math.ceil(level * LEVELS - 1e-9);
    return {
      engine: scorer.engine,
      score(values, rows, out) {
        const scores = new Float64Array(rows * outputs);
        if (!scorer.score(values, rows, scores)) return false;
        const found = answersOf(meta, scores);
        const logSpreads = new Float64Array(found.length);
        trees.score(withAnswers(values, width, found, answers), rows, logSpreads);
        for (let i = 0; i < 2 * found.length; i++) {
          const answer = found[i >> 1];
          const reach = Math.exp(logSpreads[i >> 1]) * quantiles[first + (i % (2 * answers))];
          // A number moves in its own units, and a probability in log-odds.
          out[i] = limit ? limit(answer + reach, i >> 1) : sigmoid(Math.log(answer / (1 - answer)) + reach);
        }
        return true;
      },
    };
  };
}

/** `predictionInterval` or `confidenceInterval`, and its batch form. Nothing is prepared until one of them is called. */
export function intervalMethods(core: Core, unwrap?: Unwrap) {
  const { answers, limit } = scoringOf(core.meta.outcome);
  let scorerAt: ReturnType<typeof intervalScorer> | undefined;
  let last: { level: number; rows: RowScorer } | undefined;
  function rowScorer(level = 0.95): RowScorer {
    scorerAt ??= intervalScorer(core);
    if (last?.level !== level)
      last = { level, rows: createRowScorer(core.meta.inputs, scorerAt(level), 2 * answers, unwrap) };
    return last.rows;
  }
  function one(row: Row, level?: number): number[] | number[][] {
    const ends = rowScorer(level).one(row);
    const pairs = Array.from({ length: answers }, (_, k) => [ends[2 * k], ends[2 * k + 1]]);
    return limit && answers === 1 ? pairs[0] : pairs;
  }
  const batch = (x: RowBatch, level?: number): Float64Array => rawScores(rowScorer(level), 2 * answers, x);
  return [one, batch] as const;
}
