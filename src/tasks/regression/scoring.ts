// A regressor's raw scores are its predictions.

import type { Row } from '../../data/row-reader.js';
import type { RowBatch } from '../../data/row-scorer.js';
import { rawScores } from '../../data/row-scorer.js';
import { areLabels } from '../../data/schema.js';
import type { NumberOutcome } from '../outcome.js';
import type { Scoring } from '../task.js';

export function numberScoring({ targets }: NumberOutcome): Scoring {
  const outputs = targets.length;
  return {
    outputs,
    answers: outputs,
    isSound: () => areLabels(targets),
    answer: (_link, scores, rows, out, at) => out.set(scores.subarray(0, rows * outputs), at),
    members: (_saved, rows) => ({
      targets,
      predict: (row: Row) => (outputs === 1 ? rows.one(row)[0] : [...rows.one(row)]),
      predictBatch: (x: RowBatch) => rawScores(rows, outputs, x),
    }),
  };
}
