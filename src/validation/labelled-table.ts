// A table's labelled rows, read once, and sub-tables of them. Rows are numbered among the usable ones.
import type { FitOptions } from '../api/fit.js';
import { ElrError } from '../core/errors.js';
import { describeCell, findColumn, readNumbers, selectRows } from '../data/columns.js';
import { type Data, openData, withColumn } from '../data/memory-table.js';
import { groupReader, type LeftOut, usableBatches } from '../data/roles.js';
import { concatenate } from '../data/rows.js';
import type { Input } from '../data/schema.js';
import type { Batch, Table } from '../data/table.js';
import { rowsToPredict } from '../data/table-values.js';
import type { Run } from '../learners/contract.js';
import { warnOfRepeats } from '../learners/tuning/repeats.js';
import { assignRoles, surveyData } from '../tasks/dataset.js';
import { taskOf } from '../tasks/index.js';
import type { Outcome } from '../tasks/outcome.js';

export interface LabelledTable {
  readonly table: Table;
  /** All the table's rows, usable or not. */
  readonly tableRows: number;
  /** A fold may use only their names and types, because their other fields were learned from all the rows. */
  readonly inputs: readonly Input[];
  readonly outcome: Outcome;
  readonly rows: number;
  readonly leftOut: LeftOut;
  /** Each row's place in the table. */
  readonly positions: Float64Array;
  /** A class's index, a number for each target, or the row's follow-up. */
  readonly targets: Float64Array;
  /** Row weights, without class weights; absent if none were given. */
  readonly weights?: Float64Array;
  /** Each row's group, numbered from 0. */
  readonly groups?: Float64Array;
  /** The values of `orderBy`. */
  readonly order?: Float64Array;
}

export type LabelledTableOptions = FitOptions & {
  readonly orderBy?: string | ArrayLike<number | string | Date>;
};

/** Finds the column of this name, or adds this array to the table as a column. */
export function columnFor(
  table: Table,
  given: string | ArrayLike<unknown>,
  option: string,
): { table: Table; column: number } {
  if (typeof given === 'string') return { table, column: findColumn(table, given, option) };
  return { table: withColumn(table, option, given), column: table.names.length };
}

function readOrder({ names }: Table, batch: Batch, column: number): Float64Array {
  const order = new Float64Array(batch.rows);
  readNumbers(batch, column, names[column], order);
  const blank = order.findIndex(Number.isNaN);
  if (blank < 0) return order;
  const found = describeCell(batch, column, names[column], blank);
  throw new ElrError('BAD_VALUE', `${found}, but a split by time needs a number or a date in every row.`);
}

/** Learns the classes and each column's kind from the whole table, so that all folds agree on them. */
export async function readLabelledTable(
  data: Data,
  options: LabelledTableOptions,
  run: Run,
): Promise<LabelledTable> {
  const { orderBy, features, ignore = [] } = options;
  const opened = await openData(data);
  const roles = assignRoles(opened, options);
  const ordering = orderBy === undefined ? undefined : columnFor(roles.table, orderBy, 'orderBy');
  const dataset = await surveyData(
    roles,
    { ...options, ignore: typeof orderBy === 'string' && !features ? [...ignore, orderBy] : ignore },
    { ...run, largeCategories: true, onRows: (rows) => run.report('reading', rows) },
  );
  const { inputs, outcome, rows, leftOut } = dataset;

  warnOfRepeats(dataset, run);

  const table = ordering?.table ?? roles.table;
  const readTargets = taskOf(outcome).reader(roles);
  const readGroups = groupReader(roles, Infinity);
  const none = new Float64Array(0);
  const parts: Float64Array[][] = [];
  for await (const { batch, weights, positions } of usableBatches({ ...roles, table })) {
    const order = ordering ? readOrder(table, batch, ordering.column) : none;
    parts.push([new Float64Array(positions), readTargets(batch), weights, readGroups(batch) ?? none, order]);
  }
  const joined = (at: number): Float64Array => concatenate(parts.map((part) => part[at]));
  return {
    table: opened.table,
    tableRows: rows + leftOut.missingTarget + leftOut.zeroWeight,
    inputs,
    outcome,
    rows,
    leftOut,
    positions: joined(0),
    targets: joined(1),
    weights: roles.weights === undefined ? undefined : joined(2),
    groups: roles.group === undefined ? undefined : joined(3),
    order: ordering && joined(4),
  };
}

async function* placesOf(batches: AsyncIterable<Batch>): AsyncGenerator<string> {
  for await (const batch of batches) for (let row = 0; row < batch.rows; row++) yield batch.place(row);
}

export type RowPositions = Pick<LabelledTable, 'positions' | 'tableRows'>;

/** Where the rows stand among those that `predict` and `readRows` give, which include a file's rows of empty cells. */
export async function placeAsPredicted({
  table,
  positions,
  tableRows,
}: LabelledTable): Promise<RowPositions> {
  if (!('everyRow' in table)) return { positions, tableRows };
  let total = 0;
  for await (const { rows } of rowsToPredict(table)) total += rows;
  if (total === tableRows) return { positions, tableRows };
  const filled = placesOf(table.batches());
  const places: number[] = [];
  let [at, next] = [0, await filled.next()];
  for await (const place of placesOf(rowsToPredict(table))) {
    if (place === next.value) {
      places.push(at);
      next = await filled.next();
    }
    at++;
  }
  if (places.length !== tableRows) throw new ElrError('BAD_DATA', 'The data changed while it was read.');
  return { positions: positions.map((position) => places[position]), tableRows: total };
}

/** The table of some of the usable rows, which are given in ascending order. Messages still name the original lines. */
export function subTable({ table, positions }: LabelledTable, rows: ArrayLike<number>): Table {
  return {
    names: table.names,
    declared: table.declared,
    reading: table.reading,
    async *batches() {
      let first = 0;
      let next = 0;
      for await (const batch of table.batches()) {
        const kept: number[] = [];
        for (; next < rows.length && positions[rows[next]] < first + batch.rows; next++)
          kept.push(positions[rows[next]] - first);
        first += batch.rows;
        if (kept.length > 0) yield selectRows(batch, kept);
      }
      if (next < rows.length) throw new ElrError('BAD_DATA', 'The data changed while it was read.');
    },
  };
}
