// From the user's data to rows that a learner can fit: the task names the outcome's columns, and surveys them.

import { ElrError, quote } from '../core/errors.js';
import type { OptionValues } from '../core/options.js';
import type { Data, Opened } from '../data/memory-table.js';
import { openData } from '../data/memory-table.js';
import type { Roles } from '../data/roles.js';
import { findRoles, type ROLE_OPTIONS } from '../data/roles.js';
import { savedReading } from '../data/saved-reading.js';
import type { ColumnReading, Input } from '../data/schema.js';
import type { InputOptions, Observer, SurveyedRows } from '../data/survey.js';
import { surveyRows } from '../data/survey.js';
import type { TaskOptions } from './index.js';
import { checkTaskOptions, taskTypeFor, taskTypeOf } from './index.js';
import type { Outcome } from './outcome.js';
import { targetMeans } from './regression/loss.js';
import type { OutcomeColumnOptions, OutcomeFacts } from './task.js';

export type RoleOptions = OutcomeColumnOptions & OptionValues<typeof ROLE_OPTIONS>;

/** A table whose inputs and outcome are known. */
export interface Dataset extends SurveyedRows, OutcomeFacts {}

export const assignRoles = (opened: Opened, options: RoleOptions & TaskOptions): Roles =>
  findRoles(opened.table, taskTypeFor(options).columns(opened, options), options);

export async function surveyData(
  roles: Roles,
  options: TaskOptions & InputOptions,
  observer: Observer,
): Promise<Dataset> {
  const dataset = await surveyRows(
    roles,
    () => taskTypeFor(options).survey(roles, options),
    options,
    observer,
  );
  const read = (column: number): ColumnReading | undefined => savedReading(roles.table, column);
  const targets = roles.targets.map(read);
  const weights = roles.weights === undefined ? undefined : read(roles.weights);
  if (!weights && !targets.some(Boolean)) return dataset;
  const reading = { targets: targets.map((target) => target ?? {}), weights };
  return { ...dataset, outcome: { ...dataset.outcome, reading } };
}

/** How to read the outcome and the weights of new data, by column. */
function trainedReadings(outcome: Outcome, { targets, weights }: Roles): Roles['readings'] {
  // A label such as NA is no blank. A date is allowed, since a file of format 1 does not say which targets were dates.
  const labels = 'classes' in outcome ? outcome.classes : 'labels' in outcome ? outcome.labels : undefined;
  const common: ColumnReading = {
    notMissing: labels?.map(String),
    date: outcome.reading ? undefined : 'days',
  };
  const readings = new Map(
    targets.map((column, k) => [column, { ...common, ...outcome.reading?.targets[k] }]),
  );
  return weights === undefined ? readings : readings.set(weights, outcome.reading?.weights ?? {});
}

/** The roles of new data's columns for a fitted model. The outcome is where it was in training, unless it is named. */
export async function rolesFor(
  { inputs, outcome }: { readonly inputs: readonly Input[]; readonly outcome: Outcome },
  data: Data,
  options: RoleOptions,
): Promise<Roles> {
  const opened = await openData(
    data,
    inputs.map(({ name }) => name),
  );
  const type = taskTypeOf(outcome);
  const trained = type.bind(outcome).columnOptions;
  const { target, time, event, entry, origin } = options;
  checkTaskOptions({ target, time, event, entry, origin }, type);
  const starts = { entry: entry ?? trained.entry, origin: origin ?? trained.origin };
  const named = {
    target: target ?? trained.target,
    time: time ?? trained.time,
    event: event ?? trained.event,
  };
  const columns = type.columns(opened, { ...(opened.targets ? options : named), ...starts });
  const roles = findRoles(opened.table, columns, options);
  const names = [trained.target ?? []].flat();
  if (names.length === 0 || roles.targets.length === names.length)
    return { ...roles, readings: trainedReadings(outcome, roles) };
  const counts = `The model has ${names.length} (${names.map(quote).join(', ')}), the data ${roles.targets.length}`;
  throw new ElrError('BAD_OPTION', `The number of targets differs. ${counts}.`);
}

/** The mean of each numeric target in the sample. */
export const meanTargets = ({ targetRanges, sample }: Dataset): number[] =>
  targetRanges.length > 0 ? [...targetMeans(sample)] : [];
