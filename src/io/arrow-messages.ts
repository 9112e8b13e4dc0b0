// The messages of an Arrow file or stream: a schema, then dictionaries and record batches, which are read one at a time.
import { decodeBlocks } from '@uwdata/flechette/src/decode/block.js';
import { decodeDictionaryBatch } from '@uwdata/flechette/src/decode/dictionary-batch.js';
import { decodeRecordBatch } from '@uwdata/flechette/src/decode/record-batch.js';
import { decodeSchema } from '@uwdata/flechette/src/decode/schema.js';
import { readInt16, readInt32, readInt64, readObject, readUint8 } from '@uwdata/flechette/src/util/read.js';
import { ElrError } from '../core/errors.js';
import type { RandomAccess } from './bytes.js';
import { count } from './source.js';
import { decoding } from './typed-table.js';

export type Schema = ReturnType<typeof decodeSchema>;
export type Dictionary = ReturnType<typeof decodeDictionaryBatch>;
export type RecordBatch = ReturnType<typeof decodeRecordBatch>;
type Version = Parameters<typeof decodeSchema>[2];

interface Message {
  readonly content: Schema | Dictionary | RecordBatch;
  /** Where the next message starts. */
  readonly end: number;
}

/** The most bytes that a record batch may take, packed or unpacked. */
const MAX_BATCH_BYTES = 2_000_000_000;
const MAGIC = 'ARROW1';
/** By the number that the format gives to each kind of message. */
const DECODERS = { 1: decodeSchema, 2: decodeDictionaryBatch, 3: decodeRecordBatch };
/** Where the FlatBuffers tables of a message and of the footer keep these fields. */
const MESSAGE = { version: 4, kind: 6, content: 8, bodyLength: 10 };
const FOOTER = { version: 4, schema: 6, dictionaries: 8, records: 10 };

const hasMagic = (bytes: Uint8Array): boolean =>
  String.fromCharCode(...bytes.subarray(0, MAGIC.length)) === MAGIC;

/** Bytes that throw when read out of range. Flechette would read zeros there, as many as a damaged length asks for. */
const bounded = (bytes: Uint8Array): Uint8Array =>
  new Proxy(bytes, {
    get(target, key) {
      const value = Reflect.get(target, key);
      if (value === undefined) throw new RangeError('The metadata points outside itself.');
      return typeof value === 'function' ? value.bind(target) : value;
    },
  });

function decodeHead(head: Uint8Array): [content: Message['content'], bodyLength: number] {
  const get = readObject(bounded(head), 0);
  const decode = DECODERS[get(MESSAGE.kind, readUint8, 0) as keyof typeof DECODERS];
  const version = get(MESSAGE.version, readInt16, 0) as Version;
  const content = get(MESSAGE.content, (bytes, at) => decode(bytes, at, version));
  if (!content) throw new Error('A message is empty.');
  return [content, get(MESSAGE.bodyLength, readInt64, 0)];
}

/** A message opens with the length of its head, after a mark of four bytes that the oldest files lack. */
const prefixLength = (start: Uint8Array): number => (readInt32(start, 0) === -1 ? 8 : 4);

/** The schema that Arrow's writers keep in a Parquet file, as a message in base64. */
export function storedSchema(base64: string): Schema {
  const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  return decodeHead(bytes.subarray(prefixLength(bytes)))[0] as Schema;
}

export class Messages {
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

  /** The message that starts here, or undefined for the mark that ends a stream. */
  private async at(start: number): Promise<Message | undefined> {
    const prefix = await this.read(start, start + 8);
    const headStart = start + prefixLength(prefix);
    const bodyStart = headStart + readInt32(prefix, prefixLength(prefix) - 4);
    if (bodyStart === headStart) return undefined;
    const head = await this.read(headStart, bodyStart);
    const [content, bodyLength] = this.decoding(() => decodeHead(head));
    const end = bodyStart + bodyLength;
    return { content: { ...content, body: await this.read(bodyStart, end) }, end };
  }

  private batchOf(message: Message | undefined): Dictionary | RecordBatch {
    this.check(message !== undefined && !('fields' in message.content));
    return message?.content as Dictionary | RecordBatch;
  }

  /** A stream may end after any message, with or without its mark. */
  private async *from(start: number): AsyncGenerator<Dictionary | RecordBatch> {
    for (let at = start; at < this.size; ) {
      const message = await this.at(at);
      // More bytes after the mark would be rows that are silently dropped.
      if (!message) return this.check(at + 8 >= this.size);
      yield this.batchOf(message);
      at = message.end;
    }
  }

  private async *listed(starts: readonly number[]): AsyncGenerator<Dictionary | RecordBatch> {
    for (const start of starts) yield this.batchOf(await this.at(start));
  }

  /** The schema, and a function that gives the dictionaries and record batches. A file lists them in its footer. */
  async open(): Promise<[Schema, () => AsyncIterable<Dictionary | RecordBatch>]> {
    if (!hasMagic(await this.read(0, MAGIC.length))) {
      const first = await this.at(0);
      this.check(first !== undefined && 'fields' in first.content);
      const { content, end } = first as Message;
      return [content as Schema, () => this.from(end)];
    }
    const footerEnd = this.size - MAGIC.length - 4;
    const tail = await this.read(footerEnd, this.size);
    this.check(hasMagic(tail.subarray(4)));
    const footer = await this.read(footerEnd - readInt32(tail, 0), footerEnd);
    return this.decoding(() => {
      const get = readObject(bounded(footer), 0);
      const version = get(FOOTER.version, readInt16, 0) as Version;
      const schema = get(FOOTER.schema, (bytes, at) => decodeSchema(bytes, at, version));
      const blocks = [
        ...get(FOOTER.dictionaries, decodeBlocks, []),
        ...get(FOOTER.records, decodeBlocks, []),
      ];
      return [schema, () => this.listed(blocks.map(({ offset }) => offset))];
    });
  }
}
