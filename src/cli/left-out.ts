import { type Roles, usableBatches } from '../data/roles.js';
import type { Batch, Table } from '../data/table.js';
import { assignRoles, type RoleOptions } from '../tasks/dataset.js';
import type { OutputBatches, OutputTable } from './table-output.js';
import { columnCopier } from './table-output.js';

async function unusedRows(roles: Roles, batch: Batch): Promise<Set<number>> {
  const rows = new Set(Array(batch.rows).keys());
  async function* batches(): AsyncGenerator<Batch> {
    yield batch;
  }
  for await (const { positions } of usableBatches({ ...roles, table: { ...roles.table, batches } }))
    for (const row of positions) rows.delete(row);
  return rows;
}

/** The rows that a fit does not use, for the file at `path`: where each stands, why it was left out, and its cells. */
export async function leftOutTable(table: Table, options: RoleOptions, path: string): Promise<OutputTable> {
  const roles = assignRoles({ table }, options);
  const copy = await columnCopier(table, [...table.names.keys()], path);
  async function* batches(): OutputBatches {
    for await (const batch of table.batches()) {
      const rows = [...(await unusedRows(roles, batch))];
      if (rows.length === 0) continue;
      const targets = roles.targets.map((column) => batch.cells(column));
      const reasons = rows.map((row) => {
        const blank = targets.findIndex((cells) => cells[row] === null);
        return blank < 0 ? 'the weight is 0' : `${table.names[roles.targets[blank]]} is missing`;
      });
      const cells = copy(batch).map((column) => rows.map((row) => column[row]));
      yield [rows.map((row) => batch.place(row)), reasons, ...cells];
    }
  }
  return { names: ['left_out_from', 'left_out_because', ...table.names], batches: batches() };
}
