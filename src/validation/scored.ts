// A table's labelled rows as a fitted model sees them.
import { ROLE_RULES } from '../api/fit.js';
import type { Core, Meta } from '../api/model.js';
import { risksOf } from '../api/risk.js';
import { checkAbort } from '../api/run.js';
import { tableValues } from '../api/table-values.js';
import { type Data, openData } from '../data/memory-table.js';
import { targetReader } from '../data/outcome-survey.js';
import { assignRoles, type LeftOut, type RoleOptions, type Roles, usableBatches } from '../data/roles.js';
import { concatenate } from '../data/rows.js';
import { outcomeColumns, outputCount } from '../data/schema.js';
import type { Batch } from '../data/table.js';
import { ElrError, quote, type Warning } from '../errors.js';
import { probabilitiesOf } from '../learners/link.js';
import { sum } from '../linalg/matrix.js';
import type { Forecast } from './figures.js';

/** The target is the column that the model was trained on, unless another is named. */
export type LabelOptions = Pick<RoleOptions, 'target' | 'time' | 'event' | 'weights'>;
const { group: _, ...LABEL_RULES } = ROLE_RULES;

export { LABEL_RULES };

/** Reads some numbers for each row of a batch. */
export type BatchReader = (batch: Batch) => Float64Array;

export async function rolesFor({ inputs, outcome }: Meta, data: Data, options: RoleOptions): Promise<Roles> {
  const opened = await openData(
    data,
    inputs.map(({ name }) => name),
  );
  const trainedOn = outcomeColumns(outcome);
  const survival = outcome.kind === 'survival';
  const wrong = (survival ? (['target'] as const) : (['time', 'event'] as const)).find(
    (name) => options[name] !== undefined,
  );
  if (wrong)
    throw new ElrError('BAD_OPTION', `A ${outcome.kind} model takes no ${quote(wrong)} (--${wrong}).`);
  const { target = trainedOn, time = trainedOn[0], event = trainedOn[1] } = options;
  const named = survival ? { time, event } : { target };
  const roles = assignRoles(opened, opened.targets ? options : { ...options, ...named });
  if (roles.targets.length === trainedOn.length) return roles;
  const counts = `The model has ${trainedOn.length} (${trainedOn.map(quote).join(', ')}), the data ${roles.targets.length}`;
  throw new ElrError('BAD_OPTION', `The number of targets differs. ${counts}.`);
}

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
  return { readers: [readScores, targetReader(roles, meta.outcome)], warnings: () => values.warnings() };
}

/** What a model says, given its raw scores. */
export function forecastOf({ outcome, link, threshold, summary }: Meta, scores: Float64Array): Forecast {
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
