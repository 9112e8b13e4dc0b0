// An apache-arrow Table as rows to score. `/score` leaves this out, to stay small.
import { ElrError, quote } from '../core/errors.js';
import { unwrapMatrix } from '../linalg/matrix.js';
import { arrowFields, fieldValues, type LocatedField } from './arrow-fields.js';
import { type ArrowTable, isArrowTable } from './arrow-table.js';
import type { Unwrap } from './row-scorer.js';

/** How many rows are converted at a time. */
const BLOCK_ROWS = 1024;

function cellOf(field: LocatedField, value: unknown, row: number): unknown {
  if (value === null) return null;
  const convert = (item: unknown): unknown => {
    const cell = field.kind === 'unreadable' ? undefined : item === null ? null : field.toCell(item);
    if (cell !== undefined) return cell;
    const holds = field.kind === 'unreadable' ? field.holds : 'binary data';
    const message = `Row ${row} has ${holds} for ${quote(field.name)}, which no input can take.`;
    throw new ElrError('BAD_VALUE', message, { place: { row, column: field.name } });
  };
  return field.kind === 'numbers' ? Array.from(value as Iterable<unknown>, convert) : convert(value);
}

/** The rows as objects that have only the named inputs. They must be asked for in order. */
function* objectsOf({ schema, batches }: ArrowTable, names: readonly string[]): Generator<object> {
  const needed = new Set(names.flatMap((name) => [name, name.replace(/\[\d+]$/, '')]));
  const fields = arrowFields(schema).filter(({ name }) => needed.has(name));
  let row = 0;
  for (const batch of batches)
    for (let start = 0; start < batch.numRows; start += BLOCK_ROWS) {
      const end = Math.min(start + BLOCK_ROWS, batch.numRows);
      const columns = fields.map((field) => {
        const vector = batch.getChildAt(field.column);
        return fieldValues(field, start, end, (at) => vector?.get(at));
      });
      for (let at = 0; at < end - start; at++, row++)
        yield Object.fromEntries(fields.map((field, j) => [field.name, cellOf(field, columns[j][at], row)]));
    }
}

/** Unwraps every form of a batch of rows, an Arrow table among them. */
export const unwrapRows: Unwrap = (x, label, names) => {
  if (!isArrowTable(x)) return unwrapMatrix(x, label);
  const rows = objectsOf(x, names);
  return { length: x.batches.reduce((sum, { numRows }) => sum + numRows, 0), at: () => rows.next().value };
};
