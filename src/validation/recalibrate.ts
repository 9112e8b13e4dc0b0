import type { DataWithKeys, WithColumns } from '../api/column-names.js';
import { withoutSpread } from '../api/intervals/spread.js';
import { createModel } from '../api/learners.js';
import { coreOf } from '../api/model.js';
import { RUN_OPTIONS } from '../api/run.js';
import type { Model, Regressor, Summary } from '../api/types.js';
import { ElrError } from '../core/errors.js';
import { BOOLEAN, checkOptions, type OptionValues, option } from '../core/options.js';
import type { Data } from '../data/memory-table.js';
import { leftOutWarnings } from '../data/roles.js';
import { CLASS_OPTIONS } from '../tasks/classification/read.js';
import { rolesFor } from '../tasks/dataset.js';
import { evaluatorOf } from '../tasks/evaluators.js';
import { LABEL_OPTIONS, modelReaders, readLabelled, requireTwoClasses } from './scored.js';

export const RECALIBRATE_OPTIONS = {
  ...LABEL_OPTIONS,
  threshold: option(
    CLASS_OPTIONS.threshold,
    'For two classes, a new threshold, or a rule that chooses one from the new probabilities.',
  ),
  levelOnly: option(
    BOOLEAN,
    'Only shifts the probabilities or risks up or down, and keeps the calibration slope. Use it when you have few rows.',
  ),
  onWarning: RUN_OPTIONS.onWarning,
};

/** The options of `recalibrate`. */
export interface RecalibrateOptions extends OptionValues<typeof RECALIBRATE_OPTIONS> {}

/** Warnings that a recalibration makes untrue. */
const OUTDATED = [
  'uncalibrated',
  'few-to-recalibrate',
  'flat-calibration',
  'stale-threshold',
  'far-from-observed',
];

const INTERVALS_DROPPED = {
  code: 'intervals-dropped',
  message:
    'The recalibrated model has no confidence intervals, because they were those of the old probabilities.',
};

/** A new model with the same scores, whose probabilities or risks are fitted to these rows, such as a new site's. */
export function recalibrate<
  Kind extends Model,
  Key extends PropertyKey = PropertyKey,
  Name extends string = string,
>(
  model: Kind,
  data: DataWithKeys<Key>,
  options?: WithColumns<RecalibrateOptions, Key, Name>,
): Promise<Exclude<Kind, Regressor>>;
export async function recalibrate<Kind extends Model>(
  model: Kind,
  data: Data,
  options: RecalibrateOptions = {},
): Promise<Exclude<Kind, Regressor>> {
  checkOptions(options, RECALIBRATE_OPTIONS, 'recalibrate');
  const core = coreOf(model);
  const { meta, arrays } = core;
  const { outcome, summary: old } = meta;
  const evaluator = evaluatorOf(outcome);
  if (!evaluator.recalibrate)
    throw new ElrError(
      'BAD_OPTION',
      `A ${outcome.kind} has no probabilities to recalibrate. Train it again on the new rows.`,
    );
  if (options.threshold !== undefined) requireTwoClasses(outcome, 'threshold');
  const roles = await rolesFor(meta, data, options);
  const source = modelReaders(core, roles);
  const { columns, weights, leftOut } = await readLabelled(roles, source.readers);
  const rows = { scores: columns[0], targets: columns[1], weights };
  const {
    link,
    threshold = meta.threshold,
    outcome: refitted = outcome,
    warnings: found,
    summary: changed,
  } = evaluator.recalibrate(meta, rows, options);

  const warnings = old.intervals ? [...found, INTERVALS_DROPPED] : found;
  for (const warning of [...leftOutWarnings(leftOut), ...source.warnings(), ...warnings])
    options.onWarning?.(warning);
  const summary: Summary = {
    ...old,
    recalibratedRows: weights.length,
    ...changed,
    intervals: undefined,
    warnings: [...old.warnings.filter(({ code }) => !OUTDATED.includes(code)), ...warnings],
  };
  // The profile's predictions were made under the first calibration, so new rows must be compared under that.
  const profile = meta.profile && { calibration: { link: meta.link, outcome }, ...meta.profile };
  return createModel(
    { ...meta, outcome: refitted, link, threshold, summary },
    withoutSpread(arrays),
    () => profile,
  ) as Exclude<Kind, Regressor>;
}
