// Scores a file, and writes the scored copy in the way that the file was written, so that it opens where it came from.
import { addedColumns } from '../../api/added-columns.js';
import { coreOf } from '../../api/model.js';
import type { Model } from '../../api/types.js';
import type { Warning } from '../../core/errors.js';
import type { Batch, Cell, Table } from '../../data/table.js';
import { rowsToPredict } from '../../data/table-values.js';
import { type CsvStyle, csvLines } from '../../io/csv-columns.js';
import type { ReadOptions } from '../../io/source.js';
import { outputCount } from '../../tasks/scoring.js';
import { LEVEL } from './results.js';

/** Tells a spreadsheet the file's encoding. */
const BYTE_ORDER_MARK = '\ufeff';

export interface ScoredFile {
  readonly rows: number;
  readonly blob: Blob;
  readonly style: CsvStyle;
  /** How many rows have a note, and what the column of notes is called. */
  readonly noted: number;
  readonly notesColumn: string;
  /** By the code of a warning: how many rows have it, and for which inputs. */
  readonly notes: ReadonlyMap<string, { rows: number; columns: Set<string> }>;
  readonly warnings: readonly Warning[];
}

/** The decimal mark is that of the inputs, or else of the other columns, or else the one that goes with the separator. */
function styleOf(table: Table, inputColumns: readonly number[], { decimal }: ReadOptions): CsvStyle {
  const written = table.written?.delimiter ?? ',';
  const delimiter = written.charCodeAt(0) < 128 ? written : ',';
  const marks = [...inputColumns, ...table.names.keys()].map((column) => table.reading?.(column).decimal);
  return { delimiter, decimal: decimal ?? marks.find(Boolean) ?? (delimiter === ';' ? ',' : '.') };
}

/** A file that was scored before keeps its old scores, and the new ones get other names. */
function unusedName(name: string, taken: readonly string[]): string {
  return taken.includes(name) ? unusedName(`${name}_new`, taken) : name;
}

/** Excel splits text at tabs only if it is UTF-16, as its own "Unicode text" is. A Blob writes a string as UTF-8. */
const encoded = (text: string, { encoding }: ReadOptions): BlobPart =>
  encoding?.startsWith('utf-16') ? new Uint16Array(text.length).map((_, at) => text.charCodeAt(at)) : text;

/** `options` are those that the table was opened with. */
export async function scoreFile(
  model: Model,
  table: Table,
  options: ReadOptions,
  onRows: (rows: number) => void,
): Promise<ScoredFile> {
  const { meta, scorer } = coreOf(model);
  const added = addedColumns(model, table, { interval: model.summary.intervals && LEVEL, notes: true });
  const numeric = added.reader.columns.filter((column, j) => column >= 0 && meta.inputs[j].type === 'number');
  const style = styleOf(table, numeric, options);
  const headings = table.written?.headings ?? table.names;
  const copied = (batch: Batch): (readonly Cell[])[] =>
    headings.map((_, j) => (table.written && batch.written?.(j)) || batch.cells(j));
  const names = added.names.map((name) => unusedName(name, headings));
  const parts = [
    encoded(
      BYTE_ORDER_MARK +
        csvLines(
          [...headings, ...names].map((name) => [name]),
          style,
        ),
      options,
    ),
  ];
  const notes = new Map<string, { rows: number; columns: Set<string>; seen: Set<number> }>();
  let [rows, noted] = [0, 0];
  for await (const batch of rowsToPredict(table)) {
    const read = added.read(batch, (row, { code, column = '' }) => {
      const tally = notes.get(code) ?? { rows: 0, columns: new Set(), seen: new Set() };
      notes.set(code, tally);
      tally.columns.add(column);
      if (!tally.seen.has(row)) tally.rows++;
      tally.seen.add(row);
    });
    for (const { seen } of notes.values()) seen.clear();
    const scores = new Float64Array(batch.rows * outputCount(meta.outcome));
    scorer.score(read.values, batch.rows, scores);
    parts.push(encoded(csvLines([...copied(batch), ...added.columns(read, scores)], style), options));
    noted += read.notes?.filter(Boolean).length ?? 0;
    rows += batch.rows;
    onRows(rows);
  }
  const blob = new Blob(parts, { type: style.delimiter === '\t' ? 'text/plain' : 'text/csv' });
  return {
    rows,
    blob,
    style,
    noted,
    notesColumn: names[names.length - 1],
    notes,
    warnings: added.reader.warnings(),
  };
}
