// Which column does what, and which rows can be used.
import { ElrError, quote, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { hashText } from '../core/random.js';
import { describeCell, findColumn, readNumbers, selectRows } from './columns.js';
import { type Opened, withColumn } from './memory-table.js';
import type { Batch, Cell, Table } from './table.js';

/** Sums of weights, and their squares, stay finite below this. */
const MAX_WEIGHT = 1e100;

export interface RoleOptions {
  /** The column to predict; several, for a regression on several targets. `{ x, y }` needs none. */
  readonly target?: string | readonly string[];
  /** For censored follow-up, in place of `target`: the column of how long each row was followed. */
  readonly time?: string;
  /** The column that says whether the event ended it: 0/1, false/true, or the label that `positive` names. */
  readonly event?: string;
  /** A column of row weights, or the weights themselves. A weight of 3 counts as the row three times. */
  readonly weights?: string | ArrayLike<number>;
  /** A column, or an array, that says whose row it is. Rows of one group always share a fold. */
  readonly group?: string | ArrayLike<Cell>;
}

export interface Roles {
  readonly table: Table;
  readonly targets: readonly number[];
  readonly weights?: number;
  readonly group?: number;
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

function targetNames(
  { table, targets }: Opened,
  options: RoleOptions & { horizon?: unknown },
): readonly string[] {
  const { target, time, event, horizon } = options;
  const refuse = (text: string): ElrError => new ElrError('BAD_OPTION', text);
  if (time !== undefined || event !== undefined || (horizon !== undefined && !targets)) {
    if (targets)
      throw refuse('With { x, y } the time and the event are the two columns of y: leave out their options.');
    if (target !== undefined)
      throw refuse(
        `Give either ${optionName('target')} or ${optionName('time')} and ${optionName('event')}.`,
      );
    if (time === undefined || event === undefined)
      throw refuse(`Censored follow-up needs both ${optionName('time')} and ${optionName('event')}.`);
    return [time, event];
  }
  if (targets && target !== undefined)
    throw refuse('With { x, y } the target is y: leave out the option "target".');
  const names = targets ?? [target ?? table.defaultTarget ?? []].flat();
  if (names.length === 0) throw refuse(`Name the column to predict with ${optionName('target')}.`);
  return names;
}

export function assignRoles(opened: Opened, options: RoleOptions): Roles {
  let { table } = opened;
  const uses = options.time === undefined ? [] : ['the time', 'the event'];
  const targets = targetNames(opened, options).map((name, k) =>
    findColumn(table, name, uses[k] ?? 'the target'),
  );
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
      `${quote(table.names[twice])} is named twice among ${uses.length > 0 ? 'time, event' : 'target'}, weights and group.`,
    );
  }
  return { table, targets, weights, group };
}

export interface UsableBatch {
  readonly batch: Batch;
  readonly weights: Float64Array;
  /** Each row's position among all the table's rows. */
  readonly positions: readonly number[];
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
  const kept: number[] = [];
  for (let row = 0; row < batch.rows; row++) {
    let labelled = true;
    for (let k = 0; k < targets.length; k++) labelled &&= targets[k][row] !== null;
    if (labelled && column !== undefined && !(weights[row] >= 0 && weights[row] <= MAX_WEIGHT)) {
      const found = describeCell(batch, column, table.names[column], row);
      throw new ElrError('BAD_VALUE', `${found}, but a weight must be a number from 0 to ${MAX_WEIGHT}.`);
    }
    if (labelled && weights[row] > 0) weights[kept.push(row) - 1] = weights[row];
    else if (leftOut) leftOut[labelled ? 'zeroWeight' : 'missingTarget']++;
  }
  return { kept, weights };
}

/** The rows that have a target and a weight above 0. The others are counted in `leftOut`. */
export async function* usableBatches(roles: Roles, leftOut?: LeftOut): AsyncGenerator<UsableBatch> {
  let first = 0;
  for await (const batch of roles.table.batches()) {
    const { kept, weights } = usableRows(roles, batch, leftOut);
    const positions = kept.map((row) => first + row);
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
          `The group ${quote(table.names[group])} is blank on ${batch.place(row)}.`,
        );
      }
      const key = String(cell);
      if (known.size < limit && !known.has(key)) known.set(key, known.size);
      return known.get(key) ?? hashText(0, key);
    });
  };
}
