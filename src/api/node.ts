// Opening data files, and saving and loading models, where there is a file system.
import { fileURLToPath } from 'node:url';
import { ElrError, quote } from '../core/errors.js';
import { checkOptions } from '../core/options.js';
import type { Row } from '../data/row-reader.js';
import type { Table } from '../data/table.js';
import { openTable, type ReadOptions } from '../io/index.js';
import { fileSource, readSaved } from '../io/node/files.js';
import { writeAtomically } from '../io/node/write.js';
import { READ_OPTIONS } from '../io/rules.js';
import { load } from './learners.js';
import { coreOf } from './model.js';
import type { Spec, Sums } from './sums/types.js';
import type { Model } from './types.js';

function toPath(file: string | URL): string {
  // Only on the command line does - stand for a standard stream.
  if (typeof file === 'string') return file === '-' ? './-' : file;
  if (file instanceof URL && file.protocol === 'file:') return fileURLToPath(file);
  throw new ElrError('BAD_OPTION', `A file is named by its path or a file: URL, not ${quote(file)}.`);
}

/** A data file as a table that `fit` and `evaluate` take. It is streamed, not held in memory. */
export async function openFile(file: string | URL, options: ReadOptions = {}): Promise<Table> {
  const path = toPath(file);
  checkOptions(options, READ_OPTIONS, 'openFile');
  return openTable(fileSource(path), options);
}

/** Saves a model. An existing file is replaced only once the new one is whole. */
export async function saveModel(model: Model, file: string | URL): Promise<void> {
  coreOf(model);
  await writeAtomically(toPath(file), [model.toBytes()]);
}

/** Saves a spec or sums, as `saveModel` does a model. What takes them also takes the file's bytes. */
export async function saveSums(sums: Spec | Sums, file: string | URL): Promise<void> {
  if (!['spec', 'sums'].includes(sums?.kind))
    throw new ElrError('BAD_OPTION', 'saveSums takes what specify, accumulate or merge returns.');
  await writeAtomically(toPath(file), [sums.toBytes()]);
}

/** Loads a model file. */
export async function loadModel<In extends Row = Row>(file: string | URL): Promise<Model<In>> {
  const path = toPath(file);
  return readSaved(fileSource(path), load, 'model');
}
