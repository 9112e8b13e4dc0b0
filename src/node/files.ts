import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { open, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { isContainer } from '../api/container.js';
import { load } from '../api/learners.js';
import { coreOf } from '../api/model.js';
import type { Model } from '../api/types.js';
import { type ByteSource, openTable, type ReadOptions } from '../data/read/index.js';
import { READ_RULES } from '../data/read/rules.js';
import type { Table } from '../data/table.js';
import { ElrError, quote } from '../errors.js';
import { checkOptions } from '../options.js';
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

/** Three times the largest model that can be fitted. */
const MAX_MODEL_BYTES = 500_000_000;

function toPath(file: string | URL): string {
  if (typeof file === 'string') return file;
  if (file instanceof URL && file.protocol === 'file:') return fileURLToPath(file);
  throw new ElrError('BAD_OPTION', `A file is named by its path or a file: URL, not ${quote(file)}.`);
}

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
export async function openFile(file: string | URL, options: ReadOptions = {}): Promise<Table> {
  const path = toPath(file);
  checkOptions(options, READ_RULES, 'openFile');
  return openTable({ name: path, open: () => readBytes(path) }, options);
}

type Parts = Iterable<Uint8Array | string> | AsyncIterable<Uint8Array | string>;

/** `mode` is that of the file being replaced, so that a private file stays private. */
async function replace(path: string, parts: Parts, mode?: number): Promise<void> {
  const temporary = `${path}.${randomUUID().slice(0, 8)}.tmp`;
  const release = removeIfStopped(temporary);
  try {
    const file = await open(temporary, 'wx', mode);
    try {
      for await (const part of parts) await file.writeFile(part);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  } finally {
    release();
  }
}

/**
 * Writes beside the file and then renames, so the file is always either the old one or the whole new one.
 * A link is followed, and a pipe or device is written to directly: renaming would destroy them.
 */
export async function writeAtomically(path: string, parts: Parts): Promise<void> {
  try {
    const existing = await stat(path).catch(() => undefined);
    if (!existing) await replace(path, parts);
    else if (existing.isFile()) await replace(await realpath(path), parts, existing.mode & 0o777);
    else await writeFile(path, parts);
  } catch (cause) {
    throw ioError('write', path, cause);
  }
}

/** Saves a model. An existing file is replaced only once the new one is whole. */
export async function saveModel(model: Model, file: string | URL): Promise<void> {
  coreOf(model);
  await writeAtomically(toPath(file), [model.toBytes()]);
}

/** Loads a model file. */
export async function loadModel(file: string | URL): Promise<Model> {
  const path = toPath(file);
  return loadSource({ name: path, open: () => readBytes(path) });
}

/** A model file's bytes. Of any other file, which may be huge, only enough for `load` to say what it is. */
async function modelBytes(source: ByteSource): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source.open()) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= 64 && !isContainer(Buffer.concat(chunks, 64))) break;
    if (size > MAX_MODEL_BYTES)
      throw new ElrError(
        'LIMIT',
        `${source.name} is larger than ${MAX_MODEL_BYTES / 1e6} MB, the limit for a model.`,
      );
  }
  return Buffer.concat(chunks);
}

export async function loadSource(source: ByteSource): Promise<Model> {
  const { name } = source;
  const bytes = await modelBytes(source);
  try {
    return load(bytes);
  } catch (error) {
    throw error instanceof ElrError
      ? new ElrError(error.code, `${name}: ${error.message}`, { cause: error })
      : error;
  }
}
