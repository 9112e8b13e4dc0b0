// Reading labelled rows for a fitted model.
import type { Core } from '../api/model.js';
import { checkAbort } from '../api/run.js';
import { ElrError, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { type OptionValues, option } from '../core/options.js';
import { type LeftOut, ROLE_OPTIONS, type Roles, usableBatches } from '../data/roles.js';
import { concatenate } from '../data/rows.js';
import type { Batch } from '../data/table.js';
import { tableValues } from '../data/table-values.js';
import { checkTwoClasses } from '../tasks/classification/read.js';
import { TASK_OPTIONS, taskOf, taskTypeOf } from '../tasks/index.js';
import type { Outcome } from '../tasks/outcome.js';
import { outputCount } from '../tasks/scoring.js';

/** The columns that hold the observed outcomes of a fitted model's new rows. */
export const LABEL_OPTIONS = {
  target: option(
    TASK_OPTIONS.target,
    'The column of true outcomes. The default is the one that the model was trained on.',
  ),
  time: option(
    TASK_OPTIONS.time,
    'For survival, the column of follow-up times. The default is the one used in training.',
  ),
  event: option(
    TASK_OPTIONS.event,
    'For survival, the column that says whether the event happened. The default is the one used in training.',
  ),
  entry: option(
    TASK_OPTIONS.entry,
    'For survival, the column of entry times. The default is the one used in training.',
  ),
  origin: option(
    TASK_OPTIONS.origin,
    'For survival, the column of starting dates. The default is the one used in training.',
  ),
  weights: ROLE_OPTIONS.weights,
};
export type LabelOptions = OptionValues<typeof LABEL_OPTIONS>;

/** Reads some numbers for each row of a batch. */
export type BatchReader = (batch: Batch) => Float64Array;

/** Reads the usable rows in one pass. `columns` has, for each reader, all the numbers that it gave. */
export async function readLabelled(
  roles: Roles,
  readers: readonly BatchReader[],
  signal?: AbortSignal,
): Promise<{ columns: Float64Array[]; weights: Float64Array; leftOut: LeftOut }> {
  const leftOut = { missingTarget: 0, zeroWeight: 0 };
  const parts = readers.map((): Float64Array[] => []);
  const weights: Float64Array[] = [];
  for await (const usable of usableBatches(roles, leftOut)) {
    checkAbort(signal);
    for (const [at, read] of readers.entries()) parts[at].push(read(usable.batch));
    weights.push(usable.weights);
  }
  if (weights.length === 0) throw noRows();
  return { columns: parts.map(concatenate), weights: concatenate(weights), leftOut };
}

export const noRows = (): ElrError => new ElrError('BAD_DATA', 'No row has a target to evaluate against.');

/** Readers of a model's raw scores and of its targets. `warnings` is about the rows that they have read. */
export function modelReaders(
  { meta, scorer }: Core,
  roles: Roles,
): { readers: [scores: BatchReader, targets: BatchReader]; warnings(): Warning[] } {
  const values = tableValues(meta.inputs, roles.table);
  const readScores = (batch: Batch): Float64Array => {
    const scores = new Float64Array(batch.rows * outputCount(meta.outcome));
    scorer.score(values.read(batch), batch.rows, scores);
    return scores;
  };
  return { readers: [readScores, taskOf(meta.outcome).reader(roles)], warnings: () => values.warnings() };
}

/** Refuses the option `name`, which makes sense only for an outcome of two classes. */
export function requireTwoClasses(outcome: Outcome, name: string): void {
  const { classes, columnOptions } = taskOf(outcome);
  if (classes) checkTwoClasses({ classes, target: String(columnOptions.target) }, name);
  else
    throw new ElrError(
      'BAD_OPTION',
      `${optionName(name)} needs two classes, so it is not for ${taskTypeOf(outcome).title}.`,
    );
}
