// Follow-up at one horizon as two classes, so that a classifier can fit it without knowing of censoring.

import { pickFrom, type Rows } from '../../data/rows.js';
import type { Dataset } from '../dataset.js';
import type { ClassOutcome } from '../outcome.js';

export const horizonClasses = (target: string): ClassOutcome => ({
  kind: 'classifier',
  target,
  classes: ['no event', 'event'],
  positive: 1,
});

/** `labels` and `weights` have an entry for each row of `data.followUp`. Rows of weight 0 are left out. */
export function horizonView(
  data: Dataset,
  target: string,
  labels: ArrayLike<number>,
  weights: ArrayLike<number>,
): Dataset {
  const classRows = [0, 0];
  const classWeights = [0, 0];
  for (let row = 0; row < data.rows; row++) {
    if (!(weights[row] > 0)) continue;
    classRows[labels[row]]++;
    classWeights[labels[row]] += weights[row];
  }
  const relabel = (block: Rows): Rows => {
    const weighted: number[] = [];
    for (let at = 0; at < block.count; at++) if (weights[block.targets[at]] > 0) weighted.push(at);
    const kept = pickFrom(block, weighted);
    return {
      ...kept,
      targets: kept.targets.map((row) => labels[row]),
      weights: kept.targets.map((row) => weights[row]),
    };
  };
  const rows = classRows[0] + classRows[1];
  const sample = relabel(data.sample);
  return {
    ...data,
    outcome: horizonClasses(target),
    followUp: undefined,
    classRows,
    classWeights,
    rows,
    sample,
    async *blocks() {
      if (sample.count === rows) return yield sample;
      for await (const block of data.blocks()) {
        const kept = relabel(block);
        if (kept.count > 0) yield kept;
      }
    },
  };
}
