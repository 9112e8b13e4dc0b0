// The study's six sets of inputs, from an analysis table.

import { ElrError, quote, type Warning } from '../../core/errors.js';
import { findColumn, readNumbers } from '../../data/columns.js';
import { concatenate } from '../../data/rows.js';
import type { Batch, Table } from '../../data/table.js';
import { labelNumber } from '../../data/values.js';
import { type Analysis, type ColumnValues, isText, PREFIXES, UNKNOWN } from '../cohort/analysis.js';
import { badCell } from '../cohort/cells.js';
import { FACTORS, readFactor } from '../cohort/registry.js';
import { CANCER_DEATH, TRUE_RISK } from './simulate.js';

const { elixhauser, charlson, ccs, ccsProcedures, stems, procedureStems } = PREFIXES;
const INDEX = [elixhauser, charlson];
const GROUPS = [ccs, ccsProcedures, stems, procedureStems];
/** A category is dropped if a smaller share of the training rows has it. */
export const RAREST = 0.0005;
/** A PAP with more values than this is a measurement and not a code. */
const MOST_LEVELS = 10;

const startsWithAny = (name: string, prefixes: readonly string[]): boolean =>
  prefixes.some((prefix) => name.startsWith(prefix));

function columnReader(
  table: Table,
  column: number,
  name: string,
): ((batch: Batch) => ColumnValues) | undefined {
  const checked = (allowed: (value: number) => boolean, wanted: string) => (batch: Batch) => {
    const values = new Float64Array(batch.rows);
    readNumbers(batch, column, table.names[column], values);
    const bad = values.findIndex((value) => !allowed(value));
    if (bad >= 0) throw badCell(table, batch, column, bad, `not ${wanted}`);
    return values;
  };
  const flags = checked((value) => value === 0 || value === 1, '0 or 1');
  if (name === 'id') return (batch) => batch.cells(column).map(String);
  if (name === 'died' || name === CANCER_DEATH) return flags;
  if (name === 'months' || name === 'age') return checked((value) => value >= 0, 'a number, 0 or more');
  if (name.startsWith(TRUE_RISK)) return checked((value) => value >= 0 && value <= 1, 'a probability');
  if (name === 'psa' || name === 'gleason')
    return (batch) =>
      Float64Array.from(readFactor(table, batch, column, name), (value) => Number(value ?? NaN));
  if (name === 'stage' || name === 'pap')
    return (batch) => readFactor(table, batch, column, name).map((value) => String(value ?? UNKNOWN));
  if (name === 'aggressive' || startsWithAny(name, [...INDEX, ...GROUPS]))
    return (batch) => new Uint8Array(flags(batch));
  return undefined;
}

function joined(parts: readonly ColumnValues[]): ColumnValues {
  if (parts[0] instanceof Float64Array) return concatenate(parts as Float64Array[]);
  if (isText(parts[0])) return (parts as string[][]).flat();
  return new Uint8Array(concatenate(parts.map((part) => new Float64Array(part as Uint8Array))));
}

/** Reads the columns that the study uses from a table that `elr cohort` wrote, or one with the same names. */
export async function readAnalysis(table: Table, onRows?: (rows: number) => void): Promise<Analysis> {
  for (const name of ['months', 'died', 'age']) findColumn(table, name, 'as elr cohort writes it');
  const readers = table.names.flatMap((written, column) => {
    const name = written.replace(/^[^_]+/, (start) => start.toLowerCase());
    const read = columnReader(table, column, name);
    return read ? [{ name, read, parts: [] as ColumnValues[] }] : [];
  });
  let rows = 0;
  for await (const batch of table.batches()) {
    for (const { read, parts } of readers) parts.push(read(batch));
    rows += batch.rows;
    onRows?.(rows);
  }
  if (rows === 0) throw new ElrError('BAD_DATA', 'The table has no rows.');
  const columns = new Map(readers.map(({ name, parts }) => [name, joined(parts.splice(0))]));
  const seen = new Set<string>();
  for (const id of (columns.get('id') ?? []) as string[])
    if (seen.size === seen.add(id).size)
      throw new ElrError(
        'BAD_DATA',
        `The id ${quote(id)} has several rows, but the study takes one for each man.`,
      );
  return { rows, columns };
}

/** PSA is skewed, so every learner gets its logarithm. An unknown number gets a flag, so that imputation does not hide it. */
function tumourColumns({ columns }: Analysis): [string, ColumnValues][] {
  return FACTORS.flatMap((name): [string, ColumnValues][] => {
    let values = columns.get(name);
    if (!values) return [];
    if (isText(values)) {
      const levels = [...new Set(values)].filter((level) => level !== UNKNOWN);
      if (name !== 'pap' || levels.length <= MOST_LEVELS) return [[name, values]];
      const odd = levels.find((level) => Number.isNaN(labelNumber(level)));
      if (odd !== undefined) {
        const found = `"pap" has ${levels.length} different values, so it is a measurement, but ${quote(odd)} is not a number`;
        throw new ElrError('BAD_VALUE', `${found}. Write a number such as 0.1, or leave the cell blank.`);
      }
      values = Float64Array.from(values, labelNumber);
    }
    const numbers = values as Float64Array;
    return [
      name === 'psa' ? ['log_psa', numbers.map(Math.log1p)] : [name, numbers],
      [`${name}_${UNKNOWN}`, Uint8Array.from(numbers, (value) => Number(Number.isNaN(value)))],
    ];
  });
}

export interface InputSet {
  /** M1 to M6. */
  readonly name: string;
  readonly description: string;
  readonly inputs: ReadonlyMap<string, ColumnValues>;
}

export interface Categories {
  readonly grouping: 'ccs' | 'three-digit' | 'none';
  readonly kept: number;
  /** Too rare among the training rows. */
  readonly dropped: readonly string[];
}

/** The models that the table has columns for. What is dropped is learned from the training rows alone. */
export function inputSetsOf(
  analysis: Analysis,
  train: Int32Array,
  warn: (warning: Warning) => void,
): { designs: InputSet[]; categories: Categories } {
  const all = [...analysis.columns];
  const named = (prefixes: readonly string[]) => all.filter(([name]) => startsWithAny(name, prefixes));
  const varies = ([, values]: [string, ColumnValues]): boolean =>
    train.some((row) => !Object.is(values[row], values[train[0]]));
  const common = ([, values]: [string, ColumnValues]): boolean => {
    let count = 0;
    for (const row of train) count += (values as Uint8Array)[row];
    return count >= RAREST * train.length;
  };
  const groups = named(GROUPS);
  const kept = groups.filter(common);
  const grouping = groups.length === 0 ? 'none' : named([ccs]).length > 0 ? 'ccs' : 'three-digit';
  const parts = {
    index: [named([charlson]).length > 0 ? 'Charlson' : 'Elixhauser', named(INDEX)],
    groups: [grouping === 'three-digit' ? 'three-digit ICD' : 'CCS', kept],
    tumour: ['tumour', tumourColumns(analysis)],
    treatment: ['treatment', all.filter(([name]) => name === 'aggressive')],
  } satisfies Record<string, [string, [string, ColumnValues][]]>;
  const age = all.filter(([name]) => name === 'age');
  const additions = [[], [parts.tumour], [parts.tumour, parts.treatment]];
  const skipped = new Map<string, string[]>();
  const designs = additions
    .flatMap((added) => [parts.index, parts.groups].map((first) => [first, ...added]))
    .flatMap((own, at): InputSet[] => {
      const name = `M${at + 1}`;
      const useless = own.find(([, columns]) => !columns.some(varies));
      if (useless) {
        const [title, { length }] = useless;
        const lacking = `${title} column${length > 0 ? ' that differs among the training men' : 's'}`;
        skipped.set(lacking, [...(skipped.get(lacking) ?? []), name]);
        return [];
      }
      const inputs = new Map([...age, ...own.flatMap(([, columns]) => columns)].filter(varies));
      return [{ name, description: ['age', ...own.map(([title]) => title)].join(' + '), inputs }];
    });
  if (designs.length === 0) {
    if (named([...INDEX, ...GROUPS]).length > 0)
      throw new ElrError(
        'BAD_DATA',
        'No comorbidity differs among the training men, so no model can be fitted.',
      );
    const starts = Object.values(PREFIXES).join(', ');
    throw new ElrError(
      'MISSING_COLUMN',
      `The table has no comorbidities: no column's name starts with ${starts}.`,
    );
  }
  for (const [lacking, names] of skipped)
    warn({
      code: 'models-skipped',
      value: names.join(', '),
      message: `The table has no ${lacking}, so ${names.join(', ')} cannot be fitted.`,
    });
  const dropped = groups.filter((column) => !kept.includes(column)).map(([name]) => name);
  return { designs, categories: { grouping, kept: kept.length, dropped } };
}
