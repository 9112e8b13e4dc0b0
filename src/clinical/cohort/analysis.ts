// The analysis table, which has one row for each man and is held by column.

import type { Batch, Cell, Table } from '../../data/table.js';
import { csvCell, csvLine } from '../../io/csv-cell.js';

/** Flags, numbers with NaN for a blank, or text. */
export type ColumnValues = Uint8Array | Float64Array | readonly string[];

export interface Analysis {
  readonly rows: number;
  readonly columns: ReadonlyMap<string, ColumnValues>;
}

/** How the names of each family of flags start. */
export const PREFIXES = {
  elixhauser: 'elix_',
  charlson: 'charlson_',
  ccs: 'ccs_',
  ccsProcedures: 'ccspr_',
  stems: 'icd_',
  procedureStems: 'icdpr_',
} as const;

/** Only simulated men's ids start with this, so that a table of them can always be recognised as simulated. */
export const SIMULATED_ID = 'simulated-';
export const UNKNOWN = 'unknown';

const BATCH_ROWS = 2048;

export const isText = (values: ColumnValues): values is readonly string[] => Array.isArray(values);

export function isSimulated({ columns }: Analysis): boolean {
  const ids = columns.get('id');
  return ids !== undefined && isText(ids) && ids.every((id) => id.startsWith(SIMULATED_ID));
}

/** Some of the rows, as a table that can be fitted and scored. */
export function tableOf({ columns }: Analysis, rows: Int32Array): Table {
  const all = [...columns.values()];
  const batchOf = (own: Int32Array): Batch => ({
    rows: own.length,
    place: (row) => `row ${own[row] + 1} of the cohort`,
    cells: (column) =>
      Array.from(own, (row): Cell => (Number.isNaN(all[column][row]) ? null : all[column][row])),
    numbers(column, out, offset, stride) {
      const values = all[column];
      const text = isText(values);
      for (let row = 0; row < own.length; row++) out[offset + row * stride] = text ? NaN : values[own[row]];
      return text ? 0 : -1;
    },
  });
  return {
    names: [...columns.keys()],
    declared: all.map((values) => (isText(values) ? undefined : 'number')),
    async *batches() {
      for (let first = 0; first < rows.length; first += BATCH_ROWS)
        yield batchOf(rows.subarray(first, first + BATCH_ROWS));
    },
  };
}

const [COMMA, ONE] = [44, 49];
const ENCODER = new TextEncoder();

/** Some rows of a column as cells. */
function cellsOf(values: ColumnValues, first: number, count: number): string[] {
  const cells: string[] = [];
  for (let row = first; row < first + count; row++) {
    const value = values[row];
    if (row > first && value === values[row - 1]) cells.push(cells[cells.length - 1]);
    else cells.push(typeof value === 'string' ? csvCell(value) : Number.isNaN(value) ? '' : String(value));
  }
  return cells;
}

/** Returns where the text ends. */
function writeText(text: string, bytes: Uint8Array, start: number): number {
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code > 127) return start + ENCODER.encodeInto(text, bytes.subarray(start)).written;
    bytes[start + at] = code;
  }
  return start + text.length;
}

/** Lines of `cells`, each followed by `noFlags`, in which the flags that are set are then changed. */
function linesOf(cells: readonly string[][], flags: readonly Uint8Array[], noFlags: Uint8Array): Uint8Array {
  const starts = new Int32Array(cells[0].length);
  let size = starts.length * noFlags.length;
  for (const column of cells) for (const text of column) size += 3 * text.length + 1;
  const bytes = new Uint8Array(size);
  let at = 0;
  for (let row = 0; row < starts.length; row++) {
    for (let column = 0; column < cells.length; column++) {
      if (column > 0) bytes[at++] = COMMA;
      at = writeText(cells[column][row], bytes, at);
    }
    bytes.set(noFlags, at);
    starts[row] = at;
    at += noFlags.length;
  }
  flags.forEach((values, flag) => {
    for (let row = values.indexOf(1); row >= 0; row = values.indexOf(1, row + 1))
      bytes[starts[row] + 2 * flag + 1] = ONE;
  });
  return bytes.subarray(0, at);
}

/** The table as CSV. Its flags come last, and are written as bytes, since they are nearly all of it. */
export function* csvOf({ rows, columns }: Analysis): Generator<Uint8Array | string> {
  const all = [...columns];
  const flags = all.flatMap(([, values]) => (values instanceof Uint8Array ? [values] : []));
  const others = all.filter(([, values]) => !(values instanceof Uint8Array));
  const names = [...others, ...all.filter(([, values]) => values instanceof Uint8Array)];
  yield csvLine(names.map(([name]) => name));
  const noFlags = ENCODER.encode(`${',0'.repeat(flags.length)}\n`);
  for (let first = 0; first < rows; first += BATCH_ROWS) {
    const count = Math.min(BATCH_ROWS, rows - first);
    yield linesOf(
      others.map(([, values]) => cellsOf(values, first, count)),
      flags.map((values) => values.subarray(first, first + count)),
      noFlags,
    );
  }
}
