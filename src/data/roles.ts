// Which column does what, and which rows can be used.
import { ElrError, quote, type Warning } from '../core/errors.js';
import type { OptionValues } from '../core/options.js';
import { either, listOf, NAME, option } from '../core/options.js';
import { hashText } from '../core/random.js';
import { cellError, findColumn, readAsTrained, readNumbers, selectRows } from './columns.js';
import { withColumn } from './memory-table.js';
import type { ColumnReading } from './schema.js';
import type { Batch, Cell, Table } from './table.js';

/** Sums of weights, and their squares, stay finite below this. */
const MAX_WEIGHT = 1e100;

export const ROLE_OPTIONS = {
  weights: option(
    either(NAME, listOf<number>()),
    'The column of row weights. A row with weight 3 counts as three rows.',
  ),
  group: option(
    either(NAME, listOf<Cell>()),
    "The column that identifies the patient, or other group, that each row belongs to. Cross-validation keeps a group's rows in one fold.",
  ),
};

/** A column that holds the outcome, and what messages call it, such as "the target". */
export interface OutcomeColumn {
  readonly name: string;
  readonly role: string;
}

export interface Roles {
  readonly table: Table;
  readonly targets: readonly number[];
  /** The `role` of each of those columns. */
  readonly targetRoles: readonly string[];
  readonly weights?: number;
  readonly group?: number;
  /** For a fitted model: how training read the columns of the outcome and the weights. */
  readonly readings?: ReadonlyMap<number, ColumnReading>;
}

/** Rows that took no part, by reason. */
export interface LeftOut {
  missingTarget: number;
  zeroWeight: number;
}

export function leftOutWarnings({ missingTarget: value }: LeftOut): Warning[] {
  const message = `Rows left out because they have no target: ${value}.`;
  return value > 0 ? [{ code: 'missing-target', value, message }] : [];
}

/** Finds the columns of the outcome, the weights and the groups. An array given for either is added to the table. */
export function findRoles(
  given: Table,
  outcome: readonly OutcomeColumn[],
  options: OptionValues<typeof ROLE_OPTIONS>,
): Roles {
  let table = given;
  const targets = outcome.map(({ name, role }) => findColumn(table, name, `the ${role}`));
  const [weights, group] = (['weights', 'group'] as const).map((role) => {
    const given = options[role];
    if (given === undefined) return undefined;
    if (typeof given === 'string') return findColumn(table, given, `the ${role}`);
    table = withColumn(table, role, given);
    return table.names.length - 1;
  });
  const twice = [...targets, weights, group].find((j, at, all) => j !== undefined && all.indexOf(j) < at);
  if (twice !== undefined) {
    throw new ElrError(
      'BAD_OPTION',
      `${quote(table.names[twice])} is named twice among ${[...new Set(outcome.map(({ role }) => role))].join(', ')}, weights and group. Each needs a column of its own.`,
    );
  }
  return { table, targets, targetRoles: outcome.map(({ role }) => role), weights, group };
}

export interface UsableBatch {
  readonly batch: Batch;
  readonly weights: Float64Array;
  /** Each row's position among all the table's rows. */
  readonly positions: readonly number[];
}

function countFrom(first: number, count: number): number[] {
  const numbers: number[] = [];
  for (let i = 0; i < count; i++) numbers.push(first + i);
  return numbers;
}

/** The kept rows' weights come first. */
function usableRows(
  roles: Roles,
  batch: Batch,
  leftOut?: LeftOut,
): { kept: number[]; weights: Float64Array } {
  const { table, weights: column } = roles;
  const targets = roles.targets.map((j) => batch.cells(j));
  const weights = new Float64Array(batch.rows).fill(1);
  if (column !== undefined) readNumbers(batch, column, table.names[column], weights);
  else if (!targets.some((cells) => cells.includes(null))) return { kept: countFrom(0, batch.rows), weights };
  const kept: number[] = [];
  for (let row = 0; row < batch.rows; row++) {
    let labelled = true;
    for (let k = 0; k < targets.length; k++) labelled &&= targets[k][row] !== null;
    if (labelled && column !== undefined && !(weights[row] >= 0 && weights[row] <= MAX_WEIGHT)) {
      throw cellError(
        batch,
        column,
        table.names[column],
        row,
        `but a weight must be a number from 0 to ${MAX_WEIGHT}.`,
      );
    }
    if (labelled && weights[row] > 0) weights[kept.push(row) - 1] = weights[row];
    else if (leftOut) leftOut[labelled ? 'zeroWeight' : 'missingTarget']++;
  }
  return { kept, weights };
}

/** The rows that have a target and a weight above 0. The others are counted in `leftOut`. */
export async function* usableBatches(roles: Roles, leftOut?: LeftOut): AsyncGenerator<UsableBatch> {
  let first = 0;
  for await (const given of roles.table.batches()) {
    const batch = roles.readings ? readAsTrained(given, roles.readings) : given;
    const { kept, weights } = usableRows(roles, batch, leftOut);
    const positions =
      kept.length === batch.rows ? countFrom(first, batch.rows) : kept.map((row) => first + row);
    first += batch.rows;
    if (kept.length > 0)
      yield { batch: selectRows(batch, kept), weights: weights.subarray(0, kept.length), positions };
  }
}

/** Numbers a batch's groups in order of appearance. Past `limit` groups, new ones get a hash instead. */
export function groupReader({ table, group }: Roles, limit: number, known = new Map<string, number>()) {
  return (batch: Batch): Float64Array | undefined => {
    if (group === undefined) return undefined;
    return Float64Array.from(batch.cells(group), (cell, row) => {
      if (cell === null) {
        throw new ElrError(
          'BAD_VALUE',
          `The group ${quote(table.names[group])} is blank on ${batch.place(row)}. Every row needs a group.`,
          { place: { ...batch.locate?.(row), column: table.names[group] } },
        );
      }
      const key = String(cell);
      if (known.size < limit && !known.has(key)) known.set(key, known.size);
      return known.get(key) ?? hashText(0, key);
    });
  };
}
