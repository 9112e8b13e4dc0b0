// The analysis table, held by column: one row a man.
import { csvCell } from '../../data/read/csv-cell.js';
import type { Batch, Cell, Table } from '../../data/table.js';

/** Flags, numbers with NaN for a blank, or text. */
export type Values = Uint8Array | Float64Array | readonly string[];

export interface Analysis {
  readonly rows: number;
  readonly columns: ReadonlyMap<string, Values>;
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

/** Only simulated men have ids that start so, and so a table of them says what it is wherever it goes. */
export const SIMULATED_ID = 'simulated-';
export const UNKNOWN = 'unknown';

const BATCH_ROWS = 2048;

export const isText = (values: Values): values is readonly string[] => Array.isArray(values);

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

const [COMMA, ZERO, NEWLINE] = [44, 48, 10];

/** The table as CSV. Its flags come last, and are written as bytes, since they are nearly all of it. */
export function* csvOf({ rows, columns }: Analysis): Generator<Uint8Array | string> {
  const all = [...columns];
  const flags = all.flatMap(([, values]) => (values instanceof Uint8Array ? [values] : []));
  const others = all.filter(([, values]) => !(values instanceof Uint8Array));
  const names = [...others, ...all.filter(([, values]) => values instanceof Uint8Array)];
  yield `${names.map(([name]) => csvCell(name)).join(',')}\n`;
  const [encoder, width] = [new TextEncoder(), 2 * flags.length + 1];
  const cell = (value: string | number): string =>
    typeof value === 'string' ? csvCell(value) : Number.isNaN(value) ? '' : String(value);
  for (let first = 0; first < rows; first += BATCH_ROWS) {
    const count = Math.min(BATCH_ROWS, rows - first);
    const starts = Array.from({ length: count }, (_, at) =>
      others.map(([, values]) => cell(values[first + at])).join(','),
    );
    const bytes = new Uint8Array(starts.reduce((sum, text) => sum + 3 * text.length + width, 0));
    let at = 0;
    starts.forEach((text, row) => {
      at += encoder.encodeInto(text, bytes.subarray(at)).written;
      for (const values of flags) {
        bytes[at++] = COMMA;
        bytes[at++] = ZERO + values[first + row];
      }
      bytes[at++] = NEWLINE;
    });
    yield bytes.subarray(0, at);
  }
}
