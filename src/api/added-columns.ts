// The columns that scoring adds to a table. `elr predict` and the calculator's download both write these.
import type { Warning } from '../core/errors.js';
import { NOTES_COLUMN, rowNotes } from '../data/row-notes.js';
import type { Batch, Cell, Table } from '../data/table.js';
import { type TableValues, tableValues } from '../data/table-values.js';
import { resultColumns, taskOf } from '../tasks/index.js';
import { intervalColumns } from './intervals/columns.js';
import { coreOf } from './model.js';
import type { Model } from './types.js';

/** A batch that has been read, and is ready to be scored. */
interface ReadBatch {
  readonly rows: number;
  readonly values: Float64Array;
  readonly notes?: readonly (string | null)[];
}

interface AddedColumns {
  readonly names: readonly string[];
  readonly reader: TableValues;
  /** `onNote` is told of each warning that goes into a row's notes. */
  read(batch: Batch, onNote?: (row: number, warning: Warning) => void): ReadBatch;
  /** A column for each name, given the raw scores of the batch's values. */
  columns(batch: ReadBatch, scores: Float64Array): ArrayLike<Cell>[];
}

/** The model's answers, then the ends of their intervals if `interval` gives a level, and then any notes. */
export function addedColumns(
  model: Model,
  table: Table,
  { interval, notes }: { readonly interval?: number; readonly notes?: boolean },
): AddedColumns {
  const { meta } = coreOf(model);
  const reader = tableValues(meta.inputs, table);
  const ends = intervalColumns(model, interval);
  return {
    names: [...taskOf(meta.outcome).resultNames, ...ends.names, ...(notes ? [NOTES_COLUMN] : [])],
    reader,
    read(batch, onNote) {
      const values = reader.read(batch);
      return {
        rows: batch.rows,
        values,
        notes: notes ? rowNotes(meta.inputs, reader, batch, values, onNote) : undefined,
      };
    },
    columns: (batch, scores) => [
      ...resultColumns(meta, scores),
      ...ends.of(batch.values),
      ...(batch.notes ? [batch.notes] : []),
    ],
  };
}
