// Where the records are in a JSON file.
import { ElrError, quote } from '../core/errors.js';
import type { Table } from '../data/table.js';
import type { ByteSource } from './bytes.js';
import {
  arrayTable,
  isObject,
  type JsonObject,
  objectTable,
  type Records,
  sheetTable,
} from './json-records.js';
import { isNested, jsonValues } from './json-values.js';
import { Reading } from './source.js';

/** Records that may share a line are known by their position. */
function numbered(records: Records): Records {
  return async function* () {
    let line = 0;
    for await (const some of records()) yield some.map(({ value }) => ({ value, line: ++line }));
  };
}

/** Records that are made as they are needed, since a copy of a large document may not fit in memory. */
function generated(length: number, recordAt: (row: number) => object): Records {
  const step = 256;
  return function* () {
    for (let first = 0; first < length; first += step)
      yield Array.from({ length: Math.min(step, length - first) }, (_, at) => ({
        value: recordAt(first + at),
        line: first + at + 1,
      }));
  };
}

const listed = (values: readonly object[]): Records => generated(values.length, (row) => values[row]);

/** The rows of `{"a": [1, 2]}`, or of pandas' `{"a": {"0": 1, "1": 2}}`, if the columns are alike. */
function rowsOfColumns(columns: readonly unknown[]): Records | undefined {
  if (columns.length === 0 || !columns.every(isNested)) return undefined;
  if (columns.every(Array.isArray)) {
    const [{ length }] = columns;
    if (columns.some((column) => column.length !== length)) return undefined;
    return generated(length, (row) => columns.map((column) => column[row]));
  }
  const keys = Object.keys(columns[0]);
  const alike = (column: object): boolean =>
    Object.keys(column).length === keys.length && keys.every((key) => Object.hasOwn(column, key));
  if (!columns.every(alike)) return undefined;
  return generated(keys.length, (row) => columns.map((column) => (column as JsonObject)[keys[row]]));
}

/** The keys that pandas' `table` layout makes up for an index with no name. A named index is a column, as in CSV. */
function unnamedIndex({ schema }: JsonObject): unknown[] {
  if (!isObject(schema) || !Array.isArray(schema.fields) || !('pandas_version' in schema)) return [];
  // pandas names no primary key if the index has repeats, but still writes the index first.
  const keys = Array.isArray(schema.primaryKey) ? schema.primaryKey : [schema.fields[0]?.name];
  return keys.filter((key) => /^(?:index|level_\d+)$/.test(String(key)));
}

/** Opens a file that is a single object: a wrapper around the records, a set of columns, or one record. */
function documentTable(document: JsonObject, reading: Reading): Promise<Table> {
  const { columns, data } = document;
  if (Array.isArray(columns) && Array.isArray(data) && data.every(Array.isArray))
    return arrayTable(listed(data), reading, columns.map(String));
  const lists = Object.entries(document).filter(
    (entry): entry is [string, JsonObject[]] =>
      Array.isArray(entry[1]) && entry[1].length > 0 && entry[1].every(isObject),
  );
  const list = lists.length === 1 ? lists[0] : lists.find(([key]) => key === 'data');
  if (list) return objectTable(listed(list[1]), reading, unnamedIndex(document));
  if (lists.length > 1) {
    const keys = lists.map(([key]) => quote(key)).join(', ');
    throw new ElrError(
      'BAD_FILE',
      `${reading.name} holds several lists of records: ${keys}. Save one on its own.`,
    );
  }
  const values = Object.values(document);
  // pandas' `index` layout has the row numbers outside.
  const isNumbered = (object: object): boolean => Object.keys(object).every((key) => /^\d+$/.test(key));
  if (isNumbered(document) && values.every(isObject) && !values.every(isNumbered))
    return objectTable(listed(values), reading);
  const rows = rowsOfColumns(values);
  if (rows) return arrayTable(rows, reading, Object.keys(document));
  if (values.length > 1 && values.every(Array.isArray))
    throw new ElrError('BAD_FILE', `${reading.name} has columns of different lengths.`);
  return objectTable(listed([document]), reading);
}

/** Opens JSON or JSON Lines. `start` is how the text begins. */
export async function openJson(source: ByteSource, reading: Reading, start: string): Promise<Table> {
  const inArray = /^\s*\[\s*[[{\]]/.test(start);
  const records: Records = () => jsonValues(source, reading, inArray);
  const first: object[] = [];
  for await (const some of records())
    if (first.push(...some.slice(0, 100).map(({ value }) => value)) > 1) break;
  const byPosition = new Reading(reading.name, reading.options, 'record');
  if (Array.isArray(first[0])) return sheetTable(numbered(records), byPosition, first);
  if (inArray) return objectTable(numbered(records), byPosition);
  const isDocument = first.length === 1 && !/\.(?:jsonl|ndjson)(?:\.gz)?$/i.test(reading.name);
  return isDocument ? documentTable(first[0] as JsonObject, byPosition) : objectTable(records, reading);
}
