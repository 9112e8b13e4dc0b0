import type { Core, Meta } from '../api/model.js';
import { checkAbort } from '../api/run.js';
import { ElrError, type Warning } from '../core/errors.js';
import { type OptionValues, option } from '../core/options.js';
import { type LeftOut, ROLE_OPTIONS, type Roles, usableBatches } from '../data/roles.js';
import { concatenate } from '../data/rows.js';
import type { Batch } from '../data/table.js';
import { tableValues } from '../data/table-values.js';
import { sum } from '../linalg/matrix.js';
import { probabilitiesOf } from '../tasks/classification/scoring.js';
import type { Predictions } from '../tasks/evaluation.js';
import { TASK_OPTIONS, taskOf } from '../tasks/index.js';
import { outputCount } from '../tasks/scoring.js';
import { risksOf } from '../tasks/survival/scoring.js';

/** The columns that hold the observed outcomes of a fitted model's new rows. */
export const LABEL_OPTIONS = {
  target: option(
    TASK_OPTIONS.target,
    'The column of true labels, which by default is the one that the model was trained on.',
  ),
  time: option(
    TASK_OPTIONS.time,
    'For survival, the column of follow-up times, which by default is as in training.',
  ),
  event: option(
    TASK_OPTIONS.event,
    'For survival, the column that says whether the event ended follow-up, which by default is as in training.',
  ),
  weights: ROLE_OPTIONS.weights,
};
export type LabelOptions = OptionValues<typeof LABEL_OPTIONS>;

/** Reads some numbers for each row of a batch. */
export type BatchReader = (batch: Batch) => Float64Array;

/** One pass over the usable rows. `columns` has all that each reader gave. */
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

/** Readers of a model's raw scores and of its targets, and what was doubtful in the rows that they read. */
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

/** What a model says, given its raw scores. */
export function predictionsOf(
  { outcome, link, threshold, summary }: Meta,
  scores: Float64Array,
): Predictions {
  if (outcome.kind === 'regressor') return { values: scores };
  const { classRows, prevalence, byHorizon } = summary;
  if (outcome.kind === 'survival')
    return { values: risksOf(link, scores), prevalences: byHorizon?.map((part) => part.prevalence) };
  return {
    values: probabilitiesOf(link, outcome.positive, scores),
    threshold,
    prevalence: prevalence ?? (classRows && classRows[outcome.positive] / sum(classRows)),
  };
}
