// Parquet files. One row group is held at a time, as it is stored, and a column is decoded only if it is asked for.
import type { ColumnMetaData, FileMetaData } from 'hyparquet';
import { parquetMetadata, parquetSchema } from 'hyparquet/src/metadata.js';
import { ElrError } from '../core/errors.js';
import { arrowFields } from '../data/arrow-fields.js';
import type { Table } from '../data/table.js';
import { integerCell } from '../data/typed-cells.js';
import { pandasIndex, type RowGroup } from '../data/typed-columns.js';
import { storedSchema } from './arrow-messages.js';
import { type ByteSource, type RandomAccess, randomAccessTo } from './bytes.js';
import { ColumnChunk } from './parquet-column.js';
import { type ParquetField, parquetFields } from './parquet-fields.js';
import { count, Reading, type ReadOptions } from './source.js';
import { decoding, typedTable } from './typed-table.js';

/** The most bytes that a row group may take in the file. */
const MAX_GROUP_BYTES = 2_000_000_000;
/** A file ends with the length of its metadata and the letters PAR1. */
const TAIL = 8;

/** Where a row group lies in the file, and where each field lies in it. */
interface GroupPlan {
  readonly rows: number;
  readonly start: number;
  readonly end: number;
  readonly chunks: readonly (ColumnMetaData | undefined)[];
}

async function readMetadata(file: RandomAccess, size: number, name: string): Promise<FileMetaData> {
  const tail = await file.read(Math.max(0, size - TAIL), size);
  const length = decoding(name, 'Parquet', () => {
    const stated = new DataView(tail.buffer, tail.byteOffset, tail.length).getUint32(0, true) + TAIL;
    if (String.fromCharCode(...tail.subarray(4)) !== 'PAR1' || stated > size)
      throw new Error('The file has no footer.');
    return stated;
  });
  const footer = await file.read(size - length, size);
  return decoding(name, 'Parquet', () => parquetMetadata(footer, { geoparquet: false }));
}

const storedText = (metadata: FileMetaData, name: string): string | undefined =>
  metadata.key_value_metadata?.find(({ key }) => key === name)?.value;

/** Parquet has no type for a duration or a list of fixed length. Arrow's writers note those in a schema of their own. */
function fieldsOf(metadata: FileMetaData): ParquetField[] {
  const fields = parquetFields(parquetSchema(metadata));
  const stored = storedText(metadata, 'ARROW:schema');
  const noted = new Map(
    (stored ? arrowFields(storedSchema(stored)) : []).map((field) => [field.name, field]),
  );
  return fields.map((field) => {
    const note = noted.get(field.name);
    if (field.kind === 'numbers' && note?.kind === 'numbers') return { ...field, size: note.size };
    if (field.kind !== 'value' || note?.kind !== 'value') return field;
    return field.toCell === integerCell ? { ...field, toCell: note.toCell } : field;
  });
}

/** Some writers give 0 for the offset of a dictionary that is not there. */
function chunkRange(chunk: ColumnMetaData): [start: number, end: number] {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  return [start, start + Number(chunk.total_compressed_size)];
}

function planGroups(metadata: FileMetaData, fields: readonly ParquetField[], size: number): GroupPlan[] {
  const paths = fields.map(({ schemaPath }) => JSON.stringify(schemaPath[schemaPath.length - 1].path));
  const groups = metadata.row_groups.filter((group) => group.num_rows > 0);
  if (groups.reduce((rows, group) => rows + group.num_rows, 0n) !== metadata.num_rows)
    throw new Error('The row groups do not add up to the rows of the file.');
  return groups.map((group) => {
    const byPath = new Map(
      group.columns.map(({ meta_data }) => [JSON.stringify(meta_data?.path_in_schema), meta_data]),
    );
    // Two columns may have one name. Where each field is one column, they are told apart by position.
    const isFlat = group.columns.length === fields.length;
    const chunks = paths.map((path, at) => (isFlat ? group.columns[at].meta_data : byPath.get(path)));
    const ranges = chunks.flatMap((chunk) => (chunk ? [chunkRange(chunk)] : []));
    if (!ranges.every(([start, end]) => start > 0 && start <= end && end <= size))
      throw new Error('A column lies outside the file.');
    const end = ranges.reduce((last, range) => Math.max(last, range[1]), 0);
    const start = ranges.reduce((first, range) => Math.min(first, range[0]), end);
    return { rows: Number(group.num_rows), start, end, chunks };
  });
}

function rowGroup(
  plan: GroupPlan,
  bytes: Uint8Array,
  fields: readonly ParquetField[],
  name: string,
): RowGroup {
  const opened: ColumnChunk[] = [];
  function open(field: number): ColumnChunk {
    const metadata = plan.chunks[field] as ColumnMetaData;
    const [start, end] = chunkRange(metadata);
    return new ColumnChunk(
      bytes.subarray(start - plan.start, end - plan.start),
      fields[field],
      metadata,
      name,
    );
  }
  return {
    rows: plan.rows,
    values: (field, start, end) =>
      decoding(name, 'Parquet', () => {
        opened[field] ??= open(field);
        return opened[field].values(start, end);
      }),
  };
}

export async function openParquet(source: ByteSource, options: ReadOptions): Promise<Table> {
  const { name } = source;
  const file = await randomAccessTo(source);
  const size = await file.size();
  const metadata = await readMetadata(file, size, name);
  const fields = decoding(name, 'Parquet', () => fieldsOf(metadata));
  const plans = decoding(name, 'Parquet', () => planGroups(metadata, fields, size));
  if (plans.some(({ start, end }) => end - start > MAX_GROUP_BYTES))
    throw new ElrError(
      'LIMIT',
      `${name} has a row group of more than ${count(MAX_GROUP_BYTES)} bytes, the limit. Save it in smaller row groups.`,
    );
  async function* groups(): AsyncGenerator<RowGroup> {
    for (const plan of plans) yield rowGroup(plan, await file.read(plan.start, plan.end), fields, name);
  }
  const indexNames = pandasIndex(fields, storedText(metadata, 'pandas'));
  return typedTable({ fields, indexNames, groups }, new Reading(name, options, 'row'));
}
