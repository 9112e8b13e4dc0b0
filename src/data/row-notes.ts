// The warnings of each row of a table, as text for a column beside the row's scores.
import type { Warning } from '../core/errors.js';
import { valueWarning } from './row-reader.js';
import type { Input } from './schema.js';
import type { Batch, Cell } from './table.js';
import type { TableValues } from './table-values.js';

/** What a scored table calls the column. */
export const NOTES_COLUMN = 'notes';

/**
 * For each row of the batch, the sentences that `model.check` gives for it, or null if there are none. `values` is
 * what `reader.read` returned for the batch.
 */
export function rowNotes(
  inputs: readonly Input[],
  reader: TableValues,
  batch: Batch,
  values: Float64Array,
  onNote?: (row: number, warning: Warning) => void,
): (string | null)[] {
  const notes = new Array<string | null>(batch.rows).fill(null);
  for (const [j, input] of inputs.entries()) {
    const [low, high] = input.type === 'number' ? input.range : [0, Infinity];
    let cells: readonly Cell[] | undefined;
    for (let row = 0; row < batch.rows; row++) {
      const value = values[row * inputs.length + j];
      // Nearly every value is in order, and wording a warning is slow.
      if (value >= low && value <= high) continue;
      if (input.type === 'category') cells ??= reader.cells(batch, j);
      const warning = valueWarning(input, value, cells?.[row]);
      if (!warning) continue;
      notes[row] = notes[row] === null ? warning.message : `${notes[row]} ${warning.message}`;
      onNote?.(row, warning);
    }
  }
  return notes;
}
