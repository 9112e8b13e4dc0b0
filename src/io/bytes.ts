import { ElrError } from '../core/errors.js';
import { gzipDecoder } from '../engine/host.js';
import { count, LIMITS } from './source.js';

/** Reads any part of a file, as Parquet, Arrow and xlsx need: each has its index at the end. */
export interface RandomAccess {
  size(): Promise<number>;
  /** The bytes from `start` up to `end`, or fewer if the file ends first. */
  read(start: number, end: number): Promise<Uint8Array>;
}

/** Bytes that can be read again from the start. */
export interface ByteSource {
  /** For messages, and for its extension if it has one. */
  readonly name: string;
  open(): AsyncIterable<Uint8Array>;
  /** Absent if the bytes can be read only in order, as those inside a gzip file. */
  readonly randomAccess?: RandomAccess;
}

const memoryAccess = (bytes: Uint8Array): RandomAccess => ({
  size: async () => bytes.length,
  read: async (start, end) => bytes.subarray(start, end),
});

/** Bytes that are already in memory. */
export function memorySource(bytes: Uint8Array, name: string): ByteSource {
  return {
    name,
    async *open() {
      yield bytes;
    },
    randomAccess: memoryAccess(bytes),
  };
}

/** Input goes in by small steps, since each may unpack to a thousand times its size. */
const GZIP_STEP = 1 << 15;
/** The most that is unpacked into memory for a format that needs random access. */
const MAX_HELD_BYTES = 500_000_000;

/** A source's first bytes: all of them, or at least `length`. */
export async function readBytes(source: ByteSource, length: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source.open()) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= length) break;
  }
  const bytes = new Uint8Array(size);
  size = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, size);
    size += chunk.length;
  }
  return bytes;
}

/** Random access to any source. One that has none of its own is read into memory. */
export async function randomAccessTo(source: ByteSource): Promise<RandomAccess> {
  if (source.randomAccess) return source.randomAccess;
  const bytes = await readBytes(source, MAX_HELD_BYTES + 1);
  if (bytes.length <= MAX_HELD_BYTES) return memoryAccess(bytes);
  throw new ElrError(
    'LIMIT',
    `${source.name} unpacks to more than ${count(MAX_HELD_BYTES)} bytes, the limit for its format. Unpack it first.`,
  );
}

async function* gunzip(source: ByteSource): AsyncGenerator<Uint8Array> {
  const { readable, writable } = gzipDecoder();
  const reader = readable.getReader();
  const writer = writable.getWriter();
  const ignore = (): void => {};
  let packed = 0;
  let unpacked = 0;
  let sourceFault: unknown;
  // Each write is awaited by hand: under `pipeThrough`, Node queues thousands of chunks.
  const feeding = (async (): Promise<void> => {
    const accepted = (step: Promise<void>): Promise<boolean> => step.then(() => true).catch(() => false);
    for await (const chunk of source.open())
      for (let at = 0; at < chunk.length; at += GZIP_STEP) {
        const step = new Uint8Array(chunk.subarray(at, at + GZIP_STEP));
        packed += step.length;
        if (!(await accepted(writer.write(step)))) return;
      }
    await accepted(writer.close());
  })();
  feeding.catch((error: unknown) => {
    sourceFault = error;
    reader.cancel().catch(ignore);
  });
  try {
    for (;;) {
      const next = await reader.read().catch((cause: unknown) => {
        throw (
          sourceFault ??
          new ElrError('BAD_FILE', `${source.name} is a damaged or cut-off gzip file.`, { cause })
        );
      });
      if (sourceFault) throw sourceFault;
      if (next.done) return;
      unpacked += next.value.length;
      if (unpacked > Math.max(LIMITS.gzipSize, LIMITS.gzipRatio * packed))
        throw new ElrError(
          'LIMIT',
          `${source.name} unpacks to more than ${count(LIMITS.gzipSize)} bytes and ${LIMITS.gzipRatio} times its size, the limit. If it is what you expect, unpack it first.`,
        );
      yield next.value;
    }
  } finally {
    await reader.cancel().catch(ignore);
  }
}

export const gunzipped = (source: ByteSource): ByteSource => ({
  name: source.name,
  open: () => gunzip(source),
});
