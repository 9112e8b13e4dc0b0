// The columns that `predict --interval` adds.
import { intervalScorer } from '../api/intervals/scoring.js';
import { coreOf } from '../api/model.js';
import type { Model } from '../api/types.js';
import { columnOf } from '../linalg/matrix.js';
import { answerNames } from '../tasks/index.js';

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
