import { ElrError } from '../../src/core/errors.js';
import type { Cell, Table } from '../../src/data/table.js';
import { type ByteSource, openTable, type ReadOptions } from '../../src/io/index.js';

type Content = string | Uint8Array;
type Settings = ReadOptions & { name?: string; chunk?: number };

export function sourceOf(content: Content, name = 'data', chunk = 1 << 16): ByteSource {
  const bytes = typeof content === 'string' ? new TextEncoder().encode(content) : content;
  return {
    name,
    async *open() {
      for (let at = 0; at < bytes.length; at += chunk) yield bytes.subarray(at, at + chunk);
    },
  };
}

export interface Read {
  table: Table;
  /** Each column as a model would take it: numbers if all are and none is a code, and otherwise cells. */
  columns: Record<string, Cell[]>;
  places: string[];
  /** The codes of the warnings. */
  warnings: string[];
}

export async function read(content: Content, { name, chunk, ...options }: Settings = {}): Promise<Read> {
  const warnings: string[] = [];
  const onWarning: ReadOptions['onWarning'] = ({ code }) => warnings.push(code);
  const table = await openTable(sourceOf(content, name, chunk), { ...options, onWarning });
  const found = table.names.map((_, column) => ({
    cells: [] as Cell[],
    numbers: [] as Cell[],
    numeric: !Array.isArray(table.declared?.[column]),
  }));
  const places: string[] = [];
  for await (const batch of table.batches()) {
    const out = new Float64Array(batch.rows);
    for (let row = 0; row < batch.rows; row++) places.push(batch.place(row));
    for (const [column, each] of found.entries()) {
      each.numeric &&= !batch.hasLeadingZeros?.(column) && batch.numbers(column, out, 0, 1) < 0;
      each.cells.push(...batch.cells(column));
      for (const value of out) each.numbers.push(Number.isNaN(value) ? null : value);
    }
  }
  const entries = found.map((each, i) => [table.names[i], each.numeric ? each.numbers : each.cells]);
  return { table, columns: Object.fromEntries(entries), places, warnings };
}

export const columnsOf = async (content: Content, settings?: Settings): Promise<Read['columns']> =>
  (await read(content, settings)).columns;

/** The code and the message with which a file is refused. */
export async function refusal(content: Content, settings?: Settings): Promise<string> {
  try {
    await read(content, settings);
  } catch (error) {
    if (error instanceof ElrError) return `${error.code}: ${error.message}`;
    throw error;
  }
  return 'accepted';
}
