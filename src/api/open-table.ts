// Data files where there is no file system: a page's upload, a download, pasted text.

import { ElrError, quote, type Warning } from '../core/errors.js';
import { checkOptions, FUNCTION, NAMES } from '../core/options.js';
import { findColumn } from '../data/columns.js';
import type { Cell, Table } from '../data/table.js';
import { rowsToPredict, tableValues } from '../data/table-values.js';
import { type ByteSource, memorySource } from '../io/bytes.js';
import { READ_OPTIONS, TEXT } from '../io/rules.js';
import type { ReadOptions } from '../io/source.js';
import { coreOf } from './model.js';
import type { Model } from './types.js';

const BLOB_STEP = 1 << 20;

type Content = Blob | ArrayBuffer | ArrayBufferView | string;

function blobSource(blob: Blob, name: string): ByteSource {
  async function read(start: number, end: number): Promise<Uint8Array> {
    try {
      return new Uint8Array(await blob.slice(start, end).arrayBuffer());
    } catch (cause) {
      const message = `Cannot read ${name}: was it changed or moved after it was chosen?`;
      throw new ElrError('IO', message, { cause });
    }
  }
  async function* open(): AsyncGenerator<Uint8Array> {
    for (let at = 0; at < blob.size; at += BLOB_STEP) yield read(at, at + BLOB_STEP);
  }
  return { name, open, randomAccess: { size: async () => blob.size, read } };
}

function sourceOf(content: Content, name: string): ByteSource {
  if ('size' in Object(content) && 'slice' in Object(content)) return blobSource(content as Blob, name);
  if (typeof content === 'string') return memorySource(new TextEncoder().encode(content), name);
  if (ArrayBuffer.isView(content))
    return memorySource(new Uint8Array(content.buffer, content.byteOffset, content.byteLength), name);
  if ('byteLength' in Object(content)) return memorySource(new Uint8Array(content as ArrayBuffer), name);
  throw new ElrError('BAD_OPTION', `openTable takes a File, a Blob, bytes or text, not ${quote(content)}.`);
}

/** The content of a data file as a table that `fit`, `evaluate` and `readRows` take. `name` is for messages. */
export async function openTable(
  content: Content,
  options: ReadOptions & { readonly name?: string } = {},
): Promise<Table> {
  checkOptions(options, { ...READ_OPTIONS, name: TEXT }, 'openTable');
  const isText = typeof content === 'string';
  if (isText && /^[^\n\r,;|\t]*\.(?:csv|tsv|txt|jsonl?|xlsx|arff|parquet|arrow|feather|gz)$/i.test(content))
    throw new ElrError(
      'BAD_OPTION',
      `openTable takes a file's content, not its name, ${quote(content)}. In Node, use openFile.`,
    );
  const source = sourceOf(content, options.name ?? (content as File | undefined)?.name ?? 'the data');
  const readers = await import('../io/index.js');
  // Text is decoded already.
  return readers.openTable(source, isText ? { ...options, encoding: undefined } : options);
}

export interface ReadRowsOptions {
  /** Other columns to copy as they were written, such as an id. */
  readonly keep?: readonly string[];
  /** Told, once a column, of unseen levels, new blanks and values out of range. */
  readonly onWarning?: (warning: Warning) => void;
}

/** A table's rows in order, as objects that `model` can score. Columns are matched by name. */
export async function readRows(
  model: Model,
  table: Table,
  options: ReadRowsOptions = {},
): Promise<Record<string, Cell>[]> {
  checkOptions(options, { keep: NAMES, onWarning: FUNCTION }, 'readRows');
  const { inputs } = coreOf(model).meta;
  if (typeof Object(table).batches !== 'function')
    throw new ElrError('BAD_DATA', 'readRows takes a table from openTable or openFile.');
  const { keep = [], onWarning } = options;
  const reader = tableValues(inputs, table);
  const sources = [...keep.map((name) => findColumn(table, name, 'to keep')), ...reader.columns];
  const names = [...keep, ...inputs.map(({ name }) => name)];
  const rows: Record<string, Cell>[] = [];
  for await (const batch of rowsToPredict(table)) {
    const values = reader.read(batch);
    const columns = sources.map((column, at): readonly Cell[] => {
      const j = at - keep.length;
      if (j < 0) return batch.cells(column);
      if (inputs[j].type === 'category') return reader.cells(batch, j);
      const numbers = Array.from({ length: batch.rows }, (_, row) => values[row * inputs.length + j]);
      return numbers.map((value) => (Number.isNaN(value) ? null : value));
    });
    for (let row = 0; row < batch.rows; row++)
      rows.push(Object.fromEntries(names.map((name, at) => [name, columns[at][row]])));
  }
  for (const warning of reader.warnings()) onWarning?.(warning);
  return rows;
}
