// The first pass over a table: it learns the schema and keeps a sample. Later passes give rows as numbers.

import { ElrError, quote, type Warning } from '../core/errors.js';
import type { OptionValues } from '../core/options.js';
import { BOOLEAN, NAMES, option } from '../core/options.js';
import { createRandom } from '../core/random.js';
import { pauseIfDue } from '../engine/host.js';
import { type ColumnFacts, ColumnSurvey, type LateFindings } from './column-survey.js';
import { findColumns, valueReader } from './columns.js';
import {
  groupReader,
  type LeftOut,
  leftOutWarnings,
  type Roles,
  type UsableBatch,
  usableBatches,
} from './roles.js';
import { Reservoir, type Rows } from './rows.js';
import type { Input } from './schema.js';
import type { Batch } from './table.js';

/** A sample holds this many rows, or fewer if they would pass SAMPLE_VALUES. */
const SAMPLE_ROWS = 20_000;
const SAMPLE_VALUES = 8_000_000;
/** Groups that are numbered, and so dealt evenly to folds; any more are hashed. */
const NUMBERED_GROUPS = 10_000;

export const sampleCapacity = (columns: number): number =>
  Math.min(SAMPLE_ROWS, Math.ceil(SAMPLE_VALUES / columns));

export const INPUT_OPTIONS = {
  features: option(NAMES, 'The input columns. The default is every column that no other option names.'),
  ignore: option(NAMES, 'Columns to leave out.'),
  categorical: option(
    NAMES,
    'Columns to treat as categories although they hold numbers, such as a stage or a site code.',
  ),
  caseSensitive: option(
    BOOLEAN,
    'Treats labels and category values that differ only in letter case, such as Yes and yes, as different.',
  ),
};
export type InputOptions = OptionValues<typeof INPUT_OPTIONS>;

/** Learns what the outcome is while the rows go by. Each task has its own. */
export interface TargetSurvey<Facts> {
  /** A batch's targets, in a provisional form if the final one depends on rows still to come. */
  read(batch: Batch, weights: Float64Array): Float64Array;
  finish(warn: (warning: Warning) => void): SurveyedTargets<Facts>;
}

export interface SurveyedTargets<Facts> {
  readonly facts: Facts;
  /** Turns a target that `read` gave into its final form. */
  recode(provisional: number): number;
  /** Reads final targets in a later pass. `first` is the number of usable rows before the batch. */
  readAgain(batch: Batch, first: number): Float64Array;
  /** Changes the rows' weights, if the task's options ask for that. */
  weigh?(rows: Rows): Rows;
}

export interface Observer {
  readonly seed: number;
  /** Makes each group's number a hash of its name, and so the same in any other table. */
  readonly hashGroups?: boolean;
  /** Allows categories of up to a million levels, and pools the rare levels of large ones. */
  readonly largeCategories?: boolean;
  warn(warning: Warning): void;
  /** Called after each batch with the rows so far. */
  onRows(rows: number): Promise<void>;
}

/** A table whose inputs are known. */
export interface SurveyedRows {
  readonly inputs: readonly Input[];
  readonly facts: readonly ColumnFacts[];
  readonly rows: number;
  readonly leftOut: LeftOut;
  /** How many groups there are, up to a large bound; undefined if rows are not grouped. */
  readonly groups?: number;
  /** A seeded, uniform sample. If it has all the rows, they are in order. */
  readonly sample: Rows;
  /** A fresh pass over all the rows. */
  blocks(): AsyncIterable<Rows>;
}

/** The same rows with other values, which `compute` gives for the sample and for each block. */
export function withValues<Data extends SurveyedRows>(
  data: Data,
  compute: (rows: Rows) => Float64Array,
): Data {
  const sample = { ...data.sample, values: compute(data.sample) };
  async function* blocks(): AsyncGenerator<Rows> {
    for await (const rows of data.blocks())
      yield rows === data.sample ? sample : { ...rows, values: compute(rows) };
  }
  return { ...data, sample, blocks };
}

/** A copy of the values in which each column that has a constant takes it, wherever it is not blank. */
const withConstants = (values: Float64Array, constants: readonly (number | undefined)[]): Float64Array =>
  values.map((value, at) => (Number.isNaN(value) ? value : (constants[at % constants.length] ?? value)));

function inputColumns({ table, targets, weights, group }: Roles, options: InputOptions): number[] {
  const used = [...targets, weights, group];
  const chosen = options.features?.flatMap((name) => findColumns(table, name, 'a feature'));
  const clash = chosen?.find((column) => used.includes(column));
  if (clash !== undefined) {
    throw new ElrError(
      'BAD_OPTION',
      `${quote(table.names[clash])} is the target, weights or group, so it cannot be a feature.`,
    );
  }
  const excluded = new Set([
    ...used,
    ...(options.ignore ?? []).flatMap((name) => findColumns(table, name, 'to ignore')),
  ]);
  return [...new Set(chosen ?? table.names.keys())].filter((column) => !excluded.has(column));
}

const namedCategorical = ({ table }: Roles, { categorical }: InputOptions): Set<number> =>
  new Set(categorical?.flatMap((name) => findColumns(table, name, 'categorical')));

/** One try at the first pass. If a column proves late to be text, or not to be an id, that is noted and nothing is returned. */
async function scan<Facts>(
  roles: Roles,
  targetSurvey: TargetSurvey<Facts>,
  options: InputOptions,
  found: LateFindings,
  observer: Observer,
) {
  const caseSensitive = options.caseSensitive ?? false;
  const columns = inputColumns(roles, options);
  const named = namedCategorical(roles, options);
  const surveys = columns.map(
    (j) =>
      new ColumnSurvey(roles.table, j, found.texts.has(j), caseSensitive, {
        named: named.has(j),
        chosen: options.features !== undefined,
        largeCategories: observer.largeCategories,
        repeats: found.repeats.has(j),
      }),
  );

  const reservoir = new Reservoir(sampleCapacity(surveys.length), createRandom(observer.seed).integer);
  const leftOut = { missingTarget: 0, zeroWeight: 0 };
  const groups = new Map<string, number>();
  const readGroups = groupReader(roles, observer.hashGroups ? 0 : NUMBERED_GROUPS, groups);
  const toRows = (
    { batch, weights, positions }: UsableBatch,
    values: Float64Array,
    targets: Float64Array,
  ): Rows => {
    return {
      count: batch.rows,
      values,
      targets,
      weights,
      groups: readGroups(batch) ?? new Float64Array(positions),
    };
  };
  let rows = 0;
  for await (const usable of usableBatches(roles, leftOut)) {
    const { batch } = usable;
    const targets = targetSurvey.read(batch, usable.weights);
    const ready = surveys.some(({ isText }) => isText) ? undefined : batch.inPlace?.(columns);
    const values = ready ?? new Float64Array(batch.rows * surveys.length);
    if (ready)
      for (const [j, survey] of surveys.entries()) survey.countNumbers(ready, j, surveys.length, batch.rows);
    const late = surveys.filter((survey, j) => !ready && !survey.read(batch, values, j, surveys.length));
    for (const { column, isText } of late) found[isText ? 'repeats' : 'texts'].add(column);
    if (late.length > 0) return undefined;
    reservoir.offer(toRows(usable, values, targets));
    rows += batch.rows;
    await observer.onRows(rows);
  }
  const sample = reservoir.take();
  if (sample) return { surveys, targetSurvey, sample, rows, leftOut, groups, toRows };
  const reasons = `${leftOut.missingTarget} have no target and ${leftOut.zeroWeight} have weight 0`;
  const none = leftOut.missingTarget + leftOut.zeroWeight === 0;
  throw new ElrError('BAD_DATA', none ? 'The data has no rows.' : `No row can be used: ${reasons}.`);
}

export async function surveyRows<Facts>(
  roles: Roles,
  surveyTargets: () => TargetSurvey<Facts>,
  options: InputOptions,
  observer: Observer,
): Promise<SurveyedRows & Facts> {
  for (const warning of roles.table.warnings ?? []) observer.warn(warning);
  const late = { texts: namedCategorical(roles, options), repeats: new Set<number>() };
  let scanned = await scan(roles, surveyTargets(), options, late, observer);
  while (!scanned) scanned = await scan(roles, surveyTargets(), options, late, observer);
  const { surveys, sample: raw, rows, leftOut, toRows } = scanned;

  const { facts, recode, readAgain, weigh = (block) => block } = scanned.targetSurvey.finish(observer.warn);
  const kept: { input: Input; facts: ColumnFacts; survey: ColumnSurvey; at: number }[] = [];
  for (const [at, survey] of surveys.entries()) {
    const found = survey.finish([raw.values, surveys.length, at], observer.warn);
    if (found) kept.push({ ...found, survey, at });
    await pauseIfDue();
  }
  if (kept.length === 0)
    throw new ElrError(
      'BAD_DATA',
      'No input column is left to learn from. The table needs a column, besides the outcome, that is not ignored or an id.',
    );
  for (const warning of leftOutWarnings(leftOut)) observer.warn(warning);

  for (const { survey, at } of kept) survey.recodeColumn(raw.values, at, surveys.length);
  const isKept = surveys.map(() => false);
  for (const { at } of kept) isKept[at] = true;
  const values =
    kept.length < surveys.length ? raw.values.filter((_, at) => isKept[at % surveys.length]) : raw.values;
  const sample = weigh({ ...raw, values, targets: raw.targets.map(recode) });
  const inputs = kept.map(({ input }) => input);

  const surveyed: SurveyedRows & Facts = {
    ...facts,
    inputs,
    facts: kept.map((column) => column.facts),
    rows,
    leftOut,

    groups: roles.group === undefined ? undefined : scanned.groups.size,
    sample,
    async *blocks() {
      if (sample.count === rows) return yield sample;
      const readValues = valueReader(
        inputs,
        kept.map(({ survey }) => survey.column),
      );

      let seen = 0;
      for await (const usable of usableBatches(roles)) {
        const { batch } = usable;
        const targets = readAgain(batch, seen);
        seen += batch.rows;
        yield weigh(toRows(usable, readValues(batch), targets));
      }
      if (seen !== rows)
        throw new ElrError(
          'BAD_DATA',
          `The data changed while it was read: ${rows} rows, then ${seen}. Training reads it more than once, so it must stay the same until the end.`,
        );
    },
  };
  const constants = kept.map(({ survey }) => survey.constant);
  if (constants.every((constant) => constant === undefined)) return surveyed;
  return withValues(surveyed, (block) => withConstants(block.values, constants));
}
