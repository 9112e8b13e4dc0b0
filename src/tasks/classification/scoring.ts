// From a classifier's raw scores to probabilities and labels.

import type { Row } from '../../data/row-reader.js';
import type { RowBatch, RowScorer } from '../../data/row-scorer.js';
import { outputArray, rawScores } from '../../data/row-scorer.js';
import { areLabels } from '../../data/schema.js';
import type { Label } from '../../data/values.js';
import type { Link } from '../link.js';
import { isSoundLink, logitOf, probabilityOf } from '../link.js';
import type { ClassOutcome } from '../outcome.js';
import type { SavedTask, Scoring } from '../task.js';

/** Writes `rows` × classes probabilities from `out[at]` on. It may overwrite the scores. */
export function applyLink(
  link: Link,
  positive: number,
  scores: Float64Array,
  rows: number,
  out: Float32Array | Float64Array,
  at: number,
): void {
  const outputs = link.length;
  for (let row = 0; row < rows; row++) {
    if (outputs === 1) {
      const probability = probabilityOf(link[0], scores[row]);
      out[at + row * 2 + positive] = probability;
      out[at + row * 2 + 1 - positive] = 1 - probability;
      continue;
    }
    const first = row * outputs;
    let largest = -Infinity;
    let total = 0;
    for (let k = 0; k < outputs; k++) {
      scores[first + k] = logitOf(link[k], scores[first + k]);
      largest = Math.max(largest, scores[first + k]);
    }
    for (let k = 0; k < outputs; k++) {
      scores[first + k] = Math.exp(scores[first + k] - largest);
      total += scores[first + k];
    }
    for (let k = 0; k < outputs; k++) out[at + first + k] = scores[first + k] / total;
  }
}

/** The probabilities of all the scores' rows. */
export function probabilitiesOf(link: Link, positive: number, scores: Float64Array): Float64Array {
  const rows = scores.length / link.length;
  const out = new Float64Array(rows * Math.max(2, link.length));
  applyLink(link, positive, scores.slice(), rows, out, 0);
  return out;
}

/** The index of the class that a row's probabilities, from `at` on, decide for. */
export function decide(
  { classes, positive }: ClassOutcome,
  threshold: number,
  probabilities: ArrayLike<number>,
  at: number,
): number {
  if (classes.length === 2) return probabilities[at + positive] >= threshold ? positive : 1 - positive;
  let best = 0;
  for (let k = 1; k < classes.length; k++) if (probabilities[at + k] > probabilities[at + best]) best = k;
  return best;
}

function classifierMembers(outcome: ClassOutcome, saved: SavedTask, rows: RowScorer): object {
  const { threshold } = saved;
  const { classes, positive, target } = outcome;
  // Frozen arrays are slower to read.
  const link = saved.link.map((curve) => [...curve] as const);
  const single = new Float64Array(classes.length);
  const one = (row: Row): Float64Array => {
    applyLink(link, positive, rows.one(row), 1, single, 0);
    return single;
  };
  const toArray = (values: Float64Array): number[] => {
    const array: number[] = [];
    for (let k = 0; k < values.length; k++) array.push(values[k]);
    return array;
  };
  function probabilitiesBatch(
    x: RowBatch,
    options?: { out?: Float32Array | Float64Array },
  ): Float32Array | Float64Array {
    let out: Float32Array | Float64Array = single;
    rows.many(x, (total) => {
      out = outputArray(total * classes.length, options);
      return (scores, first, count) => applyLink(link, positive, scores, count, out, first * classes.length);
    });
    return out;
  }
  return {
    target,
    classes,
    positive: classes.length === 2 ? classes[positive] : undefined,
    threshold: classes.length === 2 ? threshold : undefined,
    predict: (row: Row): Label => classes[decide(outcome, threshold, one(row), 0)],
    predictBatch(x: RowBatch): Label[] {
      const all = probabilitiesBatch(x);
      return Array.from(
        { length: all.length / classes.length },
        (_, i) => classes[decide(outcome, threshold, all, i * classes.length)],
      );
    },
    probabilities: (row: Row): number[] => toArray(one(row)),
    probabilitiesBatch,
    scores: (row: Row): number[] => toArray(rows.one(row)),
    scoresBatch: (x: RowBatch): Float64Array => rawScores(rows, link.length, x),
  };
}

export function classScoring(outcome: ClassOutcome): Scoring {
  const { classes, positive } = outcome;
  const outputs = classes.length === 2 ? 1 : classes.length;
  return {
    outputs,
    answers: classes.length,
    isSound: ({ link, threshold }) =>
      areLabels(classes) &&
      classes.length > 1 &&
      [...classes.keys()].includes(positive) &&
      Number.isFinite(threshold) &&
      isSoundLink(link, outputs),
    answer: (link, scores, rows, out, at) => applyLink(link, positive, scores, rows, out, at),
    members: (saved, rows) => classifierMembers(outcome, saved, rows),
  };
}
