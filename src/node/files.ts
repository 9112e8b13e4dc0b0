import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { open, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { load } from '../api/learners.js';
import { coreOf } from '../api/model.js';
import type { Model } from '../api/types.js';
import { openTable, type ReadOptions } from '../data/read/index.js';
import type { Table } from '../data/table.js';
import { ElrError, quote } from '../errors.js';
import { checkOptions, either, FUNCTION, type Rule, rule } from '../options.js';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of its path is not a folder',
  ENOSPC: 'the disk is full',
};

const TEXT = rule('text', (value) => typeof value === 'string');
const NUMBER = rule('a number', (value) => typeof value === 'number');
/** Only the types: the readers check the values. */
const READ_RULES: Record<keyof ReadOptions, Rule> = {
  encoding: TEXT,
  delimiter: TEXT,
  decimal: TEXT,
  sheet: either(TEXT, NUMBER),
  headerLine: NUMBER,
  missing: rule('an array of texts', (value) => Array.isArray(value) && value.every(TEXT.test)),
  dateOrder: TEXT,
  onWarning: FUNCTION,
};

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
  const file = await open(temporary, 'wx', mode);
  try {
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
  return loadNamed(path, path);
}

/** Loads the file at `path`, which messages call `name`. */
export async function loadNamed(path: string, name: string): Promise<Model> {
  const bytes = await readFile(path).catch((cause) => Promise.reject(ioError('read', name, cause)));
  try {
    return load(bytes);
  } catch (error) {
    throw error instanceof ElrError
      ? new ElrError(error.code, `${name}: ${error.message}`, { cause: error })
      : error;
  }
}
