// Reading files from disk, and the wording of the system's errors.
import { createReadStream, read } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { promisify } from 'node:util';
import { ElrError } from '../../core/errors.js';
import type { ByteSource } from '../bytes.js';
import { isContainer } from '../container.js';
import { count } from '../source.js';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EROFS: 'the file system is read-only',
  ELOOP: 'its symbolic links form a loop',
  ENAMETOOLONG: 'its name is too long',
  EBADF: 'it is not open',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of its path is not a folder',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file is larger than the system allows',
};

/** docs/reference/tables.md states these. A spec has the limit of sums. */
const MAX_SAVED_BYTES = { model: 5e8, sums: 2e9 };
type SavedKind = keyof typeof MAX_SAVED_BYTES;

/** The first bytes of a saved file tell what it is, and hold its length at this offset. */
const [START_BYTES, LENGTH_OFFSET] = [64, 16];

export function ioError(verb: 'read' | 'write', path: string, cause: unknown): ElrError {
  if (cause instanceof ElrError) return cause;
  const { code = '', message } = cause as NodeJS.ErrnoException;
  return new ElrError('IO', `Cannot ${verb} ${path}: ${REASONS[code] ?? message}.`, { cause });
}

export async function* readBytes(path: string): AsyncGenerator<Uint8Array> {
  try {
    yield* createReadStream(path, { highWaterMark: 1 << 18 });
  } catch (cause) {
    throw ioError('read', path, cause);
  }
}

/** The bytes of an open file from `start` up to `end`, or fewer if it ends first. */
export async function readRange(descriptor: number, start: number, end: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(end - start);
  let filled = 0;
  while (filled < bytes.length) {
    const { bytesRead } = await promisify(read)(
      descriptor,
      bytes,
      filled,
      bytes.length - filled,
      start + filled,
    );
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return bytes.subarray(0, filled);
}

/** A file by its path. It is opened for each read, so a table that is dropped leaves nothing to close. */
export function fileSource(path: string): ByteSource {
  async function whileOpen<T>(use: (file: FileHandle) => Promise<T>): Promise<T> {
    try {
      const file = await open(path);
      return await use(file).finally(() => file.close());
    } catch (cause) {
      throw ioError('read', path, cause);
    }
  }
  return {
    name: path,
    open: () => readBytes(path),
    randomAccess: {
      size: () => whileOpen(async (file) => (await file.stat()).size),
      read: (start, end) => whileOpen((file) => readRange(file.fd, start, end)),
    },
  };
}

/**
 * A saved file's bytes. Any other file may be huge, so reading stops as soon as there is enough to refuse it:
 * after its first bytes if it is of another format, and after the length that it states if it goes on.
 */
async function savedBytes(source: ByteSource, kind: SavedKind): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  let stated: number | undefined;
  for await (const chunk of source.open()) {
    chunks.push(chunk);
    size += chunk.length;
    if (size < START_BYTES) continue;
    if (stated === undefined) {
      const start = Buffer.concat(chunks, START_BYTES);
      stated = isContainer(start) ? start.readUInt32LE(LENGTH_OFFSET) : 0;
    }
    if (stated > MAX_SAVED_BYTES[kind])
      throw new ElrError(
        'LIMIT',
        `${source.name} gives its size as ${count(stated)} bytes, and the limit for a ${kind} file is ${count(MAX_SAVED_BYTES[kind] / 1e6)} MB.`,
      );
    if (size > stated) break;
  }
  return Buffer.concat(chunks);
}

/** Reads a model, spec or sums file with `read`, and puts the file's name in any refusal. */
export async function readSaved<T>(
  source: ByteSource,
  read: (bytes: Uint8Array) => T,
  kind: SavedKind,
): Promise<T> {
  const bytes = await savedBytes(source, kind);
  try {
    return read(bytes);
  } catch (error) {
    throw error instanceof ElrError
      ? new ElrError(error.code, `${source.name}: ${error.message}`, { cause: error })
      : error;
  }
}
