import { type Roles, usableBatches } from '../data/roles.js';
import type { Batch, Table } from '../data/table.js';
import { csvLine } from '../io/csv-cell.js';
import { assignRoles, type RoleOptions } from '../tasks/dataset.js';

async function unusedRows(roles: Roles, batch: Batch): Promise<Set<number>> {
  const rows = new Set(Array(batch.rows).keys());
  async function* batches(): AsyncGenerator<Batch> {
    yield batch;
  }
  for await (const { positions } of usableBatches({ ...roles, table: { ...roles.table, batches } }))
    for (const row of positions) rows.delete(row);
  return rows;
}

/** The rows that a fit does not use, as CSV: where each stands, why it was left out, and its cells. */
export async function* leftOutLines(table: Table, options: RoleOptions): AsyncGenerator<string> {
  const roles = assignRoles({ table }, options);
  yield csvLine(['left_out_from', 'left_out_because', ...table.names]);
  for await (const batch of table.batches()) {
    const rows = [...(await unusedRows(roles, batch))];
    if (rows.length === 0) continue;
    const columns = table.names.map((_, column) => batch.cells(column));
    const lines = rows.map((row) => {
      const blank = roles.targets.find((column) => columns[column][row] === null);
      const reason = blank === undefined ? 'the weight is 0' : `${table.names[blank]} is missing`;
      return csvLine([batch.place(row), reason, ...columns.map((cells) => cells[row])]);
    });
    yield lines.join('');
  }
}
