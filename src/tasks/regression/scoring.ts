// A regressor's predictions are its raw scores, kept within the limits that training set.

import type { Row } from '../../data/row-reader.js';
import type { RowBatch } from '../../data/row-scorer.js';
import { rawScores } from '../../data/row-scorer.js';
import { areLabels } from '../../data/schema.js';
import type { NumberOutcome } from '../outcome.js';
import type { Scoring } from '../task.js';

export function numberScoring({ targets, limits }: NumberOutcome): Scoring {
  const outputs = targets.length;
  const limit = (value: number, at: number): number =>
    limits ? Math.max(limits[at % outputs][0], Math.min(limits[at % outputs][1], value)) : value;
  return {
    outputs,
    answers: outputs,
    limit,
    isSound: () => areLabels(targets) && targets.every((_, k) => Number.isFinite(limit(0, k))),
    answer(_link, scores, rows, out, at) {
      for (let i = 0; i < rows * outputs; i++) out[at + i] = limit(scores[i], i);
    },
    members: (_saved, rows) => ({
      targets,
      predict: (row: Row) => (outputs === 1 ? limit(rows.one(row)[0], 0) : [...rows.one(row)].map(limit)),
      predictBatch: (x: RowBatch) => rawScores(rows, outputs, x).map(limit),
    }),
  };
}
