// Arrow's IPC formats: the file, which is also Feather version 2, and the stream.
import { setCompressionCodec } from '@uwdata/flechette/src/compression.js';
import { createTable } from '@uwdata/flechette/src/decode/table-from-ipc.js';
import { readInt32 } from '@uwdata/flechette/src/util/read.js';
import { decompress as decompressZstd } from 'fzstd';
import { decompressFrame } from 'lz4js';
import { type ArrowSchema, arrowFields, fieldValues, type LocatedField } from '../data/arrow-fields.js';
import type { Table } from '../data/table.js';
import { pandasIndex, type RowGroup } from '../data/typed-columns.js';
import { type Dictionary, Messages } from './arrow-messages.js';
import { type ByteSource, randomAccessTo } from './bytes.js';
import { Reading, type ReadOptions } from './source.js';
import { typedTable } from './typed-table.js';

type ArrowData = Parameters<typeof createTable>[0];

/** The parts of one of Flechette's decoded arrays that say where its lists or strings lie. */
interface ArrayParts {
  readonly length: number;
  readonly offsets?: ArrayLike<number | bigint>;
  readonly values?: ArrayLike<unknown>;
  readonly children?: readonly ArrayParts[];
  /** Views and unions have offsets that need not rise. */
  readonly sizes?: unknown;
  readonly typeIds?: unknown;
}

/** The numbers that the format gives to its codecs. */
const [LZ4_FRAME, ZSTD] = [0, 1] as const;
/** The flags of an LZ4 frame that add bytes to it. */
const LZ4_FLAGS = { contentSize: 8, blockChecksums: 16 };
const EXACT_VALUES = { useBigInt: true, useBigIntTimestamp: true, useDecimalInt: true, useProxy: true };

/** Whether an LZ4 frame holds the blocks that it says it does. lz4js would read on, far past its end. */
function holdsItsBlocks(frame: Uint8Array): boolean {
  const flags = frame[4];
  for (let at = flags & LZ4_FLAGS.contentSize ? 15 : 7; at + 4 <= frame.length; ) {
    const size = readInt32(frame, at);
    if (size === 0) return true;
    // The highest bit of the size marks a block that is not compressed.
    at += 4 + (size & 0x7fffffff) + (flags & LZ4_FLAGS.blockChecksums ? 4 : 0);
  }
  return false;
}

/** Gives Flechette the codecs for one record batch, whose buffers count towards the limit together. */
function setCodecs(messages: Messages): void {
  let total = 0;
  function allocate(length: number): Uint8Array {
    total += length;
    messages.checkBatchSize(total);
    return new Uint8Array(length);
  }
  function decodeLz4(frame: Uint8Array, length: number): Uint8Array {
    const bytes = allocate(length);
    if (!holdsItsBlocks(frame) || decompressFrame(frame, bytes) !== length)
      throw new Error('An LZ4 frame has the wrong length.');
    return bytes;
  }
  // A codec must have an encoder, though nothing is written here.
  const encode = (bytes: Uint8Array): Uint8Array => bytes;
  setCompressionCodec(LZ4_FRAME, { encode, decode: decodeLz4 });
  setCompressionCodec(ZSTD, { encode, decode: (packed, length) => decompressZstd(packed, allocate(length)) });
}

/** Whether each list or string lies within its data. A damaged offset could make one of billions of items. */
function hasSoundOffsets({ length, offsets, values, children, sizes, typeIds }: ArrayParts): boolean {
  if (children && !children.every(hasSoundOffsets)) return false;
  if (!offsets || sizes || typeIds || length === 0) return true;
  for (let at = 0; at < length; at++) if (!(offsets[at] <= offsets[at + 1])) return false;
  return offsets[0] >= 0 && offsets[length] <= ((children?.[0] ?? values)?.length ?? 0);
}

function rowGroup(data: ArrowData, fields: readonly LocatedField[], messages: Messages): RowGroup {
  setCodecs(messages);
  const arrays = createTable(data, EXACT_VALUES).children.map((column) => column.data[0]);
  const rows = data.records?.[0].length ?? 0;
  if (rows < 0 || (rows > 0 && !arrays.every((array) => array.length === rows && hasSoundOffsets(array))))
    throw new Error('A column does not fit its record batch.');
  function values(field: LocatedField, start: number, end: number): ArrayLike<unknown> {
    const array = arrays[field.column];
    if (field.keys.length > 0 || field.kind !== 'value')
      return fieldValues(field, start, end, (row) => array.at(row));
    // A column of plain numbers with no nulls is a typed array, which needs no copy.
    const slice = array.slice(start, end) as ArrayLike<unknown>;
    if (slice.length < end - start) throw new Error('A column has fewer values than rows.');
    return slice;
  }
  return { rows, values: (field, start, end) => messages.decoding(() => values(fields[field], start, end)) };
}

export async function openArrow(source: ByteSource, options: ReadOptions): Promise<Table> {
  const file = await randomAccessTo(source);
  const messages = new Messages(source.name, file, await file.size());
  const [schema, read] = await messages.open();
  const fields = messages.decoding(() => arrowFields(schema as ArrowSchema));
  async function* groups(): AsyncGenerator<RowGroup> {
    let dictionaries: Dictionary[] = [];
    for await (const batch of read()) {
      if ('id' in batch) {
        // A dictionary either adds to the earlier ones of its id or replaces them.
        dictionaries = [...dictionaries.filter(({ id }) => batch.isDelta || id !== batch.id), batch];
        continue;
      }
      const data = { schema, dictionaries, records: [batch], metadata: null };
      yield messages.decoding(() => rowGroup(data, fields, messages));
    }
  }
  const indexNames = pandasIndex(fields, schema.metadata?.get('pandas'));
  return typedTable({ fields, indexNames, groups }, new Reading(source.name, options, 'row'));
}
