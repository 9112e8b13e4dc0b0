// Arrow's IPC formats: the file, which is also Feather version 2, and the stream. One record batch is read at a time.
import { setCompressionCodec } from '@uwdata/flechette/src/compression.js';
import { decodeBlocks } from '@uwdata/flechette/src/decode/block.js';
import { decodeMessage } from '@uwdata/flechette/src/decode/message.js';
import { decodeSchema } from '@uwdata/flechette/src/decode/schema.js';
import { createTable } from '@uwdata/flechette/src/decode/table-from-ipc.js';
import { readInt16, readInt32, readInt64, readObject } from '@uwdata/flechette/src/util/read.js';
import { decompress as decompressZstd } from 'fzstd';
import { decompressFrame } from 'lz4js';
import { ElrError } from '../core/errors.js';
import { type ArrowSchema, arrowFields, fieldValues, type LocatedField } from '../data/arrow-fields.js';
import type { Table } from '../data/table.js';
import { pandasIndex, type RowGroup } from '../data/typed-columns.js';
import { type ByteSource, type RandomAccess, randomAccessTo } from './bytes.js';
import { count, Reading, type ReadOptions } from './source.js';
import { decoding, typedTable } from './typed-table.js';

type ArrowData = Parameters<typeof createTable>[0];
type Dictionary = NonNullable<ArrowData['dictionaries']>[number];
type Schema = NonNullable<ArrowData['schema']>;
type Message = NonNullable<ReturnType<typeof decodeMessage>>;

/** The most bytes that a record batch may take, packed or unpacked. */
const MAX_BATCH_BYTES = 2_000_000_000;
const MAGIC = 'ARROW1';
/** The numbers that the format gives to kinds of message and to codecs. */
const [SCHEMA, DICTIONARY, RECORDS] = [1, 2, 3];
const [LZ4_FRAME, ZSTD] = [0, 1] as const;
/** Where the FlatBuffers tables of a message and of the footer keep these fields. */
const MESSAGE = { bodyLength: 10 };
const FOOTER = { version: 4, schema: 6, dictionaries: 8, records: 10 };
const EXACT_VALUES = { useBigInt: true, useBigIntTimestamp: true, useDecimalInt: true, useProxy: true };

const hasMagic = (bytes: Uint8Array): boolean =>
  String.fromCharCode(...bytes.subarray(0, MAGIC.length)) === MAGIC;

/** The messages of one file. */
class Messages {
  constructor(
    private readonly name: string,
    private readonly file: RandomAccess,
    private readonly size: number,
  ) {}

  decoding<T>(decode: () => T): T {
    return decoding(this.name, 'Arrow', decode);
  }

  private check(isSound: boolean): void {
    this.decoding(() => {
      if (!isSound) throw new Error('The messages do not fit the file.');
    });
  }

  checkBatchSize(bytes: number): void {
    if (bytes > MAX_BATCH_BYTES)
      throw new ElrError(
        'LIMIT',
        `${this.name} has a record batch of more than ${count(MAX_BATCH_BYTES)} bytes, the limit. Save it in smaller batches.`,
      );
  }

  private async read(start: number, end: number): Promise<Uint8Array> {
    this.check(start >= 0 && start <= end && end <= this.size);
    this.checkBatchSize(end - start);
    const bytes = await this.file.read(start, end);
    // Typed arrays are laid over these bytes, and must start at a multiple of their item's size.
    return bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
  }

  /** The message that starts here, or null for the mark that ends a stream. Its `index` is its length. */
  private async at(start: number): Promise<Message | null> {
    const prefix = await this.read(start, start + 8);
    const prefixLength = readInt32(prefix, 0) === -1 ? 8 : 4;
    const headLength = readInt32(prefix, prefixLength - 4);
    if (headLength === 0) return null;
    const bodyStart = start + prefixLength + headLength;
    const head = await this.read(start + prefixLength, bodyStart);
    const bodyLength = this.decoding(() => readObject(head, 0)(MESSAGE.bodyLength, readInt64, 0));
    const bytes = await this.read(start, bodyStart + bodyLength);
    return this.decoding(() => decodeMessage(bytes, 0));
  }

  /** A stream may end after any message, with or without its mark. */
  private async *from(start: number): AsyncGenerator<Message> {
    for (let at = start; at < this.size; ) {
      const message = await this.at(at);
      // More bytes after the mark would be rows that are silently dropped.
      if (!message) return this.check(at + 8 >= this.size);
      this.check(message.type === DICTIONARY || message.type === RECORDS);
      yield message;
      at += message.index;
    }
  }

  private async *listed(starts: readonly number[]): AsyncGenerator<Message> {
    for (const start of starts) {
      const message = await this.at(start);
      this.check(message?.type === DICTIONARY || message?.type === RECORDS);
      yield message as Message;
    }
  }

  /** The schema, and a function that gives the dictionaries and record batches. */
  async open(): Promise<[Schema, () => AsyncIterable<Message>]> {
    if (!hasMagic(await this.read(0, MAGIC.length))) {
      const first = await this.at(0);
      this.check(first?.type === SCHEMA);
      const { content, index } = first as Message;
      return [content as Schema, () => this.from(index)];
    }
    const footerEnd = this.size - MAGIC.length - 4;
    const tail = await this.read(footerEnd, this.size);
    this.check(hasMagic(tail.subarray(4)));
    const footer = await this.read(footerEnd - readInt32(tail, 0), footerEnd);
    return this.decoding(() => {
      const get = readObject(footer, 0);
      const version = get(FOOTER.version, readInt16, 0) as Message['version'];
      const schema = get(FOOTER.schema, (bytes, at) => decodeSchema(bytes, at, version));
      const blocks = [
        ...get(FOOTER.dictionaries, decodeBlocks, []),
        ...get(FOOTER.records, decodeBlocks, []),
      ];
      return [schema, () => this.listed(blocks.map(({ offset }) => offset))];
    });
  }
}

/** Gives Flechette the codecs for one record batch, whose buffers count towards the limit together. */
function setCodecs(messages: Messages): void {
  let total = 0;
  function allocate(length: number): Uint8Array {
    total += length;
    messages.checkBatchSize(total);
    return new Uint8Array(length);
  }
  function decodeLz4(packed: Uint8Array, length: number): Uint8Array {
    const bytes = allocate(length);
    if (decompressFrame(packed, bytes) !== length) throw new Error('An LZ4 frame has the wrong length.');
    return bytes;
  }
  const encode = (bytes: Uint8Array): Uint8Array => bytes;
  setCompressionCodec(LZ4_FRAME, { encode, decode: decodeLz4 });
  setCompressionCodec(ZSTD, { encode, decode: (packed, length) => decompressZstd(packed, allocate(length)) });
}

function rowGroup(data: ArrowData, fields: readonly LocatedField[], messages: Messages): RowGroup {
  setCodecs(messages);
  const table = createTable(data, EXACT_VALUES);
  const rows = data.records?.[0].length ?? 0;
  if (table.children.some(({ length }) => length !== rows)) throw new Error('The columns differ in length.');
  return {
    rows,
    values: (at, start, end) =>
      messages.decoding(() => {
        const field = fields[at];
        const [batch] = table.getChildAt(field.column).data;
        // A column of plain numbers with no nulls is a typed array, which needs no copy.
        if (field.keys.length === 0 && field.kind === 'value')
          return batch.slice(start, end) as ArrayLike<unknown>;
        return fieldValues(field, start, end, (row) => batch.at(row));
      }),
  };
}

/** The schema that Arrow's writers keep in a Parquet file, as base64. */
export function storedSchema(base64: string): ArrowSchema {
  const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  return decodeMessage(bytes, 0)?.content as ArrowSchema;
}

export async function openArrow(source: ByteSource, options: ReadOptions): Promise<Table> {
  const file = await randomAccessTo(source);
  const messages = new Messages(source.name, file, await file.size());
  const [schema, read] = await messages.open();
  const fields = messages.decoding(() => arrowFields(schema as ArrowSchema));
  async function* groups(): AsyncGenerator<RowGroup> {
    let dictionaries: Dictionary[] = [];
    for await (const { type, content } of read()) {
      if (type === RECORDS) {
        const data = { schema, dictionaries, records: [content], metadata: null } as ArrowData;
        yield messages.decoding(() => rowGroup(data, fields, messages));
        continue;
      }
      // A dictionary either adds to the earlier ones of its id or replaces them.
      const added = content as Dictionary;
      dictionaries = messages.decoding(() => [
        ...dictionaries.filter(({ id }) => added.isDelta || id !== added.id),
        added,
      ]);
    }
  }
  const indexNames = pandasIndex(fields, schema.metadata?.get('pandas'));
  return typedTable({ fields, indexNames, groups }, new Reading(source.name, options, 'row'));
}
