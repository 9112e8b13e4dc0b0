// For learners that hold every row in memory.

import { ElrError } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import type { Rows } from '../data/rows.js';
import type { Dataset } from '../tasks/dataset.js';
import type { Run } from './contract.js';

const MAX_ROWS = 1_000_000;
const MAX_VALUES = 50_000_000;

/** Throws if `learner` cannot hold so many rows of `columns` values. */
export function checkRoom(learner: string, rows: number, columns = 1): void {
  const limit = Math.min(MAX_ROWS, Math.floor(MAX_VALUES / columns));
  if (rows <= limit) return;
  const size = `${limit} rows${limit < MAX_ROWS ? ` of ${columns} columns` : ''}`;
  const way = `Use ${optionName('model', 'ls-elr')}, logistic or naive-bayes, which have no limit.`;
  throw new ElrError('LIMIT', `${learner} holds its rows in memory and takes at most ${size}. ${way}`);
}

/** All the rows, in order. They must not be changed. */
export async function allRows(data: Dataset, run: Run): Promise<Omit<Rows, 'groups'>> {
  const { rows: count, inputs, sample } = data;
  if (sample.count === count) return sample;
  const [values, targets, weights] = [inputs.length, 1, 1].map((width) => new Float64Array(count * width));
  let seen = 0;
  for await (const block of data.blocks()) {
    // If the data has grown since the survey, the extra rows are skipped. `blocks` reports that at the end of the
    // pass.
    if (seen + block.count <= count) {
      values.set(block.values, seen * inputs.length);
      targets.set(block.targets, seen);
      weights.set(block.weights, seen);
    }
    seen += block.count;
    await run.report('reading', seen, count);
  }
  return { count, values, targets, weights };
}
