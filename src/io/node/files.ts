import { randomUUID } from 'node:crypto';
import { createReadStream, read } from 'node:fs';
import { type FileHandle, open, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { ElrError } from '../../core/errors.js';
import type { ByteSource } from '../bytes.js';
import { isContainer } from '../container.js';
import { removeIfStopped } from './temporary.js';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of its path is not a folder',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file is larger than the system allows',
};

/** More than any model or sums can take. */
const MAX_SAVED_BYTES = 2e9;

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

type Parts = Iterable<Uint8Array | string> | AsyncIterable<Uint8Array | string>;

/** A file that is written but has not yet taken the place of the old one. */
interface Staged {
  commit(): Promise<void>;
  discard(): Promise<void>;
}

/** A link is followed, and a pipe or device is written to directly: renaming would destroy them. */
async function stage(given: string, parts: Parts): Promise<Staged> {
  const existing = await stat(given).catch(() => undefined);
  if (existing && !existing.isFile())
    return { commit: () => writeFile(given, parts), discard: async () => {} };
  const path = existing ? await realpath(given) : given;
  const temporary = `${path}.${randomUUID().slice(0, 8)}.tmp`;
  const release = removeIfStopped(temporary);
  const discard = (): Promise<void> => rm(temporary, { force: true }).finally(release);
  try {
    // A private file stays private.
    const file = await open(temporary, 'wx', existing && existing.mode & 0o777);
    try {
      // Each part is written while the next is made.
      let writing: Promise<void> | undefined;
      for await (const part of parts) {
        await writing;
        writing = file.writeFile(part);
        writing.catch(() => {});
      }
      await writing;
      await file.sync();
    } finally {
      await file.close();
    }
  } catch (error) {
    await discard();
    throw error;
  }
  return { commit: () => rename(temporary, path), discard };
}

/** Writes beside each file, and renames them in order once all are whole. So a failure leaves the old ones. */
export async function writeTogether(
  files: readonly (readonly [path: string, parts: Parts])[],
): Promise<void> {
  const staged: Staged[] = [];
  const failing =
    (path: string) =>
    (cause: unknown): never => {
      throw ioError('write', path, cause);
    };
  try {
    for (const [path, parts] of files) staged.push(await stage(path, parts).catch(failing(path)));
    for (const [at, { commit }] of staged.entries()) await commit().catch(failing(files[at][0]));
  } finally {
    for (const { discard } of staged) await discard();
  }
}

export const writeAtomically = (path: string, parts: Parts): Promise<void> => writeTogether([[path, parts]]);

/** A saved file's bytes. Of any other file, which may be huge, only enough to say what it is. */
async function savedBytes(source: ByteSource): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source.open()) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= 64 && !isContainer(Buffer.concat(chunks, 64))) break;
    if (size > MAX_SAVED_BYTES)
      throw new ElrError(
        'LIMIT',
        `${source.name} is larger than ${MAX_SAVED_BYTES / 1e6} MB, the limit for a model or sums.`,
      );
  }
  return Buffer.concat(chunks);
}

/** Reads a model, spec or sums file with `read`, and puts the file's name in any refusal. */
export async function readSaved<T>(source: ByteSource, read: (bytes: Uint8Array) => T): Promise<T> {
  const bytes = await savedBytes(source);
  try {
    return read(bytes);
  } catch (error) {
    throw error instanceof ElrError
      ? new ElrError(error.code, `${source.name}: ${error.message}`, { cause: error })
      : error;
  }
}
