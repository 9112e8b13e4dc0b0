// Writes columns as a Parquet file, one row group at a time.
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { ParquetWriter } from 'hyparquet-writer/src/parquet-writer.js';
import { ElrError, quote } from '../core/errors.js';
import type { Cell } from '../data/table.js';

/** One column of a batch. A missing value is null or NaN. */
export type OutputColumn = readonly Cell[] | Float64Array;

/** A row group is written once it has this many rows or cells. */
const GROUP = { rows: 100_000, cells: 2_000_000 };

const TYPES = {
  number: { type: 'DOUBLE' },
  boolean: { type: 'BOOLEAN' },
  string: { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } },
} as const;

type ColumnType = keyof typeof TYPES;

/** The cells of a row group by column, and whether each column came as a `Float64Array`. */
type Group = { readonly cells: Cell[]; isNumeric: boolean }[];

/** The last group may be empty, so that even a file of no rows has a first group to take its types from. */
async function* rowGroups(
  width: number,
  batches: AsyncIterable<readonly OutputColumn[]>,
): AsyncGenerator<Group> {
  const empty = (): Group => Array.from({ length: width }, () => ({ cells: [], isNumeric: false }));
  let group = empty();
  for await (const batch of batches) {
    for (const [at, column] of batch.entries()) {
      group[at].isNumeric = column instanceof Float64Array;
      for (const cell of column) group[at].cells.push(Number.isNaN(cell) ? null : cell);
    }
    const rows = group[0].cells.length;
    if (rows < GROUP.rows && rows * width < GROUP.cells) continue;
    yield group;
    group = empty();
  }
  yield group;
}

function typeOf({ cells, isNumeric }: Group[number]): ColumnType {
  if (isNumeric) return 'number';
  const types = new Set(cells.filter((cell) => cell !== null).map((cell) => typeof cell as ColumnType));
  return types.size === 1 ? [...types][0] : 'string';
}

function cellsAs(type: ColumnType, cells: Cell[], name: string): Cell[] {
  if (type === 'string') return cells.map((cell) => (cell === null ? null : String(cell)));
  const other = cells.find((cell) => cell !== null && typeof cell !== type);
  if (other === undefined) return cells;
  throw new ElrError(
    'BAD_VALUE',
    `Column ${quote(name)} has ${quote(other)} after many rows of only ${type}s, and a Parquet column has one type. Write CSV instead.`,
    { place: { column: name } },
  );
}

/**
 * The bytes of a Parquet file, compressed with Snappy. Each batch has a column for each name. A column's type comes from
 * the first row group: doubles or booleans if it holds only those, and otherwise text.
 */
export async function* parquetBytes(
  names: readonly string[],
  batches: AsyncIterable<readonly OutputColumn[]>,
): AsyncGenerator<Uint8Array> {
  const repeated = names.find((name, at) => names.indexOf(name) < at);
  if (repeated !== undefined)
    throw new ElrError(
      'BAD_OPTION',
      `Two columns would be called ${quote(repeated)}, which Parquet does not allow.`,
    );
  const writer = new ByteWriter();
  function takeBytes(): Uint8Array {
    const bytes = writer.getBytes().slice();
    // The buffer is reused. The writer counts the position in the file apart from it.
    writer.index = 0;
    return bytes;
  }
  let types: ColumnType[] | undefined;
  let file: ParquetWriter | undefined;
  for await (const group of rowGroups(names.length, batches)) {
    types ??= group.map(typeOf);
    const columns = types.map((type, at) => ({
      name: names[at],
      repetition_type: 'OPTIONAL' as const,
      ...TYPES[type],
    }));
    file ??= new ParquetWriter({
      writer,
      schema: [{ name: 'root', num_children: names.length }, ...columns],
    });
    const columnData = types.map((type, at) => ({
      name: names[at],
      data: cellsAs(type, group[at].cells, names[at]),
    }));
    await file.write({ columnData, rowGroupSize: Math.max(1, group[0].cells.length) });
    yield takeBytes();
  }
  await file?.finish();
  yield takeBytes();
}
