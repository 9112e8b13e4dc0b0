import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { open, readFile, rename, rm } from 'node:fs/promises';
import { load } from '../api/learners.js';
import type { Model } from '../api/types.js';
import { openTable, type ReadOptions } from '../data/read/index.js';
import type { Table } from '../data/table.js';
import { ElrError } from '../errors.js';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
  ENOSPC: 'the disk is full',
};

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

/** A data file as a table that `fit` and `evaluate` take. It is streamed, not held in memory. */
export function openFile(path: string, options?: ReadOptions): Promise<Table> {
  return openTable({ name: path, open: () => readBytes(path) }, options);
}

/** Writes beside the file and then renames, so the file is always either the old one or the whole new one. */
export async function writeAtomically(
  path: string,
  parts: Iterable<Uint8Array | string> | AsyncIterable<Uint8Array | string>,
): Promise<void> {
  const temporary = `${path}.${randomUUID().slice(0, 8)}.tmp`;
  try {
    const file = await open(temporary, 'wx');
    try {
      for await (const part of parts) await file.writeFile(part);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(temporary, path);
  } catch (cause) {
    await rm(temporary, { force: true });
    throw ioError('write', path, cause);
  }
}

/** Saves a model. An existing file is replaced only once the new one is whole. */
export async function saveModel(model: Model, path: string): Promise<void> {
  await writeAtomically(path, [model.toBytes()]);
}

/** Loads a model file. */
export async function loadModel(path: string): Promise<Model> {
  const bytes = await readFile(path).catch((cause) => Promise.reject(ioError('read', path, cause)));
  try {
    return load(bytes);
  } catch (error) {
    throw error instanceof ElrError
      ? new ElrError(error.code, `${path}: ${error.message}`, { cause: error })
      : error;
  }
}
