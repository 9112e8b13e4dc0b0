import { ElrError, quote } from '../core/errors.js';
import type { Cell, Table } from '../data/table.js';
import type { ByteSource } from './bytes.js';
import { ArrayGrid, type Grid, isFull } from './grid.js';
import { gridTable } from './grid-table.js';
import { type JsonValue, jsonValues } from './json-values.js';
import { findTable } from './layout.js';
import { LIMITS, Reading } from './source.js';

type Records = () => AsyncIterable<readonly JsonValue[]> | Iterable<readonly JsonValue[]>;
type JsonObject = Readonly<Record<string, unknown>>;

const isNested = (value: unknown): value is object => typeof value === 'object' && value !== null;
const isObject = (value: unknown): value is JsonObject => isNested(value) && !Array.isArray(value);

function toCell(value: unknown, line: number, reading: Reading): Cell {
  const cell = isNested(value) ? JSON.stringify(value) : (value as Cell);
  if (typeof cell === 'string' && cell.length > LIMITS.cellLength)
    throw reading.tooLong(line, 'a cell', LIMITS.cellLength);
  return cell;
}

/** Visits a record's values under their column names: `{"lab": {"ldl": 3}}` has `lab.ldl`. */
function eachField(record: JsonObject, visit: (name: string, value: unknown) => void, prefix = ''): void {
  for (const key of Object.keys(record)) {
    const value = record[key];
    if (isObject(value)) eachField(value, visit, `${prefix}${key.trim()}.`);
    else visit(prefix + key.trim(), value);
  }
}

async function* gridsOf(records: Records, toRow: (record: JsonValue) => Cell[]): AsyncGenerator<Grid> {
  let rows: Cell[][] = [];
  let lines: number[] = [];
  for await (const some of records())
    for (const record of some) {
      const row = toRow(record);
      lines.push(record.line);
      if (!isFull(rows.push(row), row.length)) continue;
      yield new ArrayGrid(rows, lines);
      rows = [];
      lines = [];
    }
  if (rows.length > 0) yield new ArrayGrid(rows, lines);
}

/** Every name that any record has. It takes a whole pass, since writers may leave out missing values. */
async function allNames(records: Records, reading: Reading): Promise<string[]> {
  const hasValue = new Map<string, boolean>();
  for await (const some of records())
    for (const { value: record, line } of some) {
      if (!isObject(record)) throw reading.error(line, 'is not an object, as the first record is.');
      eachField(record, (name, value) => hasValue.get(name) || hasValue.set(name, value !== null));
      reading.checkWidth(line, hasValue.size);
    }
  const names = [...hasValue.keys()];
  // `"lab": null` beside `"lab": {"ldl": 3}` is a missing `lab.ldl`, not another column.
  const parents = new Set(names.map((name) => name.slice(0, Math.max(0, name.lastIndexOf('.')))));
  return names.filter((name) => hasValue.get(name) || !parents.has(name));
}

async function objectTable(records: Records, reading: Reading): Promise<Table> {
  // The empty key and `_row` hold the row labels of pandas and R.
  const names = (await allNames(records, reading)).filter((name) => !/^(?:|_row|Unnamed: 0)$/.test(name));
  if (names.length === 0) throw new ElrError('BAD_FILE', `${reading.name} is empty.`);
  const positions = new Map(names.map((name, position) => [name, position]));
  const toRow = ({ value: record, line }: JsonValue): Cell[] => {
    const row = new Array<Cell>(names.length).fill(null);
    eachField(record as JsonObject, (name, value) => {
      const position = positions.get(name);
      if (position === undefined || value === null) return;
      if (row[position] !== null) throw reading.error(line, `has two values for ${quote(name)}.`);
      row[position] = toCell(value, line, reading);
    });
    return row;
  };
  return gridTable({ names, grids: () => gridsOf(records, toRow) }, reading);
}

async function arrayTable(records: Records, reading: Reading, names?: readonly string[]): Promise<Table> {
  const toRow = ({ value, line }: JsonValue): Cell[] => {
    if (!Array.isArray(value)) throw reading.error(line, 'is not an array, as the first record is.');
    if (names && value.length !== names.length)
      throw reading.error(line, `has ${value.length} values where there are ${names.length} columns.`);
    reading.checkWidth(line, value.length);
    return value.map((each) => toCell(each, line, reading));
  };
  const grids = (): AsyncGenerator<Grid> => gridsOf(records, toRow);
  return gridTable(names ? { names, grids } : await findTable(grids, reading), reading);
}

/** Records that may share a line are known by their position. */
function numbered(records: Records): Records {
  return async function* () {
    let line = 0;
    for await (const some of records()) yield some.map(({ value }) => ({ value, line: ++line }));
  };
}

const listed = (values: readonly object[]): Records =>
  numbered(() => [values.map((value) => ({ value, line: 0 }))]);

/** The rows of `{"a": [1, 2]}`, or of pandas' `{"a": {"0": 1, "1": 2}}`, if the columns are alike. */
function rowsOfColumns(columns: readonly unknown[]): unknown[][] | undefined {
  if (columns.length === 0 || !columns.every(isNested)) return undefined;
  const keys = Object.keys(columns[0]);
  const alike = (column: object): boolean =>
    Object.keys(column).length === keys.length && keys.every((key) => Object.hasOwn(column, key));
  if (!columns.every(alike)) return undefined;
  return keys.map((key) => columns.map((column) => (column as JsonObject)[key]));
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
  if (list) return objectTable(listed(list[1]), reading);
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
  if (rows) return arrayTable(listed(rows), reading, Object.keys(document));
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
    if (first.push(...some.slice(0, 2).map(({ value }) => value)) > 1) break;
  const byPosition = new Reading(reading.name, reading.options, 'record');
  if (Array.isArray(first[0])) return arrayTable(numbered(records), byPosition);
  if (inArray) return objectTable(numbered(records), byPosition);
  const isDocument = first.length === 1 && !/\.(?:jsonl|ndjson)(?:\.gz)?$/i.test(reading.name);
  return isDocument ? documentTable(first[0] as JsonObject, byPosition) : objectTable(records, reading);
}
