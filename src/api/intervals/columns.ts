// The columns that intervals add to a scored table.

import { columnOf } from '../../linalg/matrix.js';
import { answerNames } from '../../tasks/index.js';
import { coreOf } from '../model.js';
import type { Model } from '../types.js';
import { intervalScorer } from './scoring.js';

interface IntervalColumns {
  readonly names: readonly string[];
  /** The columns for rows with these values. */
  of(values: Float64Array): Float64Array[];
}

/** Without a level there are none. */
export function intervalColumns(model: Model, level?: number): IntervalColumns {
  if (level === undefined) return { names: [], of: () => [] };
  const core = coreOf(model);
  const scorer = intervalScorer(core)(level);
  const names = answerNames(core.meta.outcome).flatMap((name) => [`${name}_low`, `${name}_high`]);
  return {
    names,
    of(values) {
      const rows = values.length / model.inputs.length;
      const ends = new Float64Array(rows * names.length);
      scorer.score(values, rows, ends);
      return names.map((_, j) => columnOf(ends, j, names.length));
    },
  };
}
