// A Table of the apache-arrow package as one of ours. It is read through its own methods, so nothing is imported.
import { ElrError, type Warning } from '../core/errors.js';
import { type ArrowSchema, arrowFields, fieldValues } from './arrow-fields.js';
import { dateColumns, memoryBatch, rowsFrom } from './memory-batch.js';
import type { Table } from './table.js';
import { indexWarning, pandasIndex, type RowGroup, type RowNaming, typedColumns } from './typed-columns.js';

interface ArrowVector {
  get(row: number): unknown;
}

interface ArrowRecordBatch {
  readonly numRows: number;
  getChildAt(column: number): ArrowVector | null;
}

/** What is used of an apache-arrow Table. */
export interface ArrowTable {
  readonly schema: ArrowSchema;
  readonly batches: readonly ArrowRecordBatch[];
}

/** Rows in memory are counted from 0, as those of an array are. */
const NAMING: RowNaming = { firstRow: 0, place: (row) => `row ${row}` };

/** Our own tables have `batches` too, but as a function. */
export function isArrowTable(value: unknown): value is ArrowTable {
  const { schema, batches } = Object(value) as Partial<ArrowTable>;
  return Array.isArray(schema?.fields) && Array.isArray(batches);
}

/** The values are converted as those of an Arrow file are. `onWarning` is told of a pandas index, which is left out. */
export async function arrowTable(
  { schema, batches }: ArrowTable,
  onWarning?: (warning: Warning) => void,
): Promise<Table> {
  if (batches.every(({ numRows }) => numRows === 0)) throw new ElrError('BAD_DATA', 'The data has no rows.');
  const fields = arrowFields(schema);
  const indexNames = pandasIndex(fields, schema.metadata?.get('pandas'));
  for (const name of indexNames) onWarning?.(indexWarning('the Arrow table', name));
  const groupOf = (batch: ArrowRecordBatch): RowGroup => ({
    rows: batch.numRows,
    values(at, start, end) {
      const vector = batch.getChildAt(fields[at].column);
      const values = fieldValues(fields[at], start, end, (row) => vector?.get(row));
      // A list comes as a vector, which cannot be indexed.
      return fields[at].kind === 'numbers'
        ? values.map((list) => list && Array.from(list as Iterable<unknown>))
        : values;
    },
  });
  const { names, blocks } = await typedColumns(
    { fields, indexNames, groups: () => batches.map(groupOf) },
    NAMING,
  );
  const { onDate, reading } = dateColumns();
  return {
    names,
    reading,
    async *batches() {
      for await (const block of blocks()) {
        const { lines } = block;
        yield memoryBatch(
          names,
          lines.length,
          rowsFrom(lines[0]),
          (column) => Array.from(block.cells(column)),
          onDate,
        );
      }
    },
  };
}
