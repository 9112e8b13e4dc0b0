// JSON records, which are objects or arrays, as a table.
import { ElrError, quote } from '../core/errors.js';
import type { Cell, Table } from '../data/table.js';
import { plainCell } from '../data/typed-cells.js';
import { type Field, indexWarning, type RowGroup } from '../data/typed-columns.js';
import { ArrayGrid, type Grid, isFull } from './grid.js';
import { gridTable } from './grid-table.js';
import { isNested, type JsonValue } from './json-values.js';
import { findTable } from './layout.js';
import { count, LIMITS, type Reading } from './source.js';
import { typedTable } from './typed-table.js';

export type Records = () => AsyncIterable<readonly JsonValue[]> | Iterable<readonly JsonValue[]>;
export type JsonObject = Readonly<Record<string, unknown>>;

/** Converts one record to a value for each name. */
type ToRow = (record: JsonValue) => unknown[];

/** Beyond this many keys, the records must fill this share of the table. Keys that are really values do not. */
const SPARSE_LIMIT = { keys: 4000, filled: 0.01 };
/** The keys under which pandas and R write row labels. */
const INDEX_KEY = /^(?:|_row|Unnamed: 0|__index_level_\d+__)$/;

export const isObject = (value: unknown): value is JsonObject => isNested(value) && !Array.isArray(value);

/** What a key has held so far: only nulls, only empty lists, only lists of numbers, or anything else. */
type Content = 'nothing' | 'empty lists' | 'numbers' | 'values';

/** The parser gives these as text. In a list they are numbers, so that one of them does not make the column text. */
const PYTHON_NUMBERS: ReadonlySet<unknown> = new Set(['NaN', 'Infinity', '-Infinity']);

const isNumberList = (value: unknown): boolean =>
  Array.isArray(value) &&
  value.every((item) => typeof item === 'number' || item === null || PYTHON_NUMBERS.has(item));

function withValue(content: Content | undefined, value: unknown): Content {
  if (value === null || content === 'values') return content ?? 'nothing';
  // pandas writes NaN for a list that is missing.
  if (value === 'NaN') return content ?? 'nothing';
  if (!isNumberList(value)) return 'values';
  // An empty list alone is the text [], as it is among lists of text.
  return content !== 'numbers' && (value as unknown[]).length === 0 ? 'empty lists' : 'numbers';
}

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

/** The rows of the records and their lines, a batch at a time. */
async function* rowBatches(records: Records, toRow: ToRow): AsyncGenerator<[unknown[][], number[]]> {
  let rows: unknown[][] = [];
  let lines: number[] = [];
  let listItems = 0;
  for await (const some of records())
    for (const record of some) {
      const row = toRow(record);
      if (rows.length === 0) listItems = row.flat().length - row.length;
      lines.push(record.line);
      if (!isFull(rows.push(row), row.length + listItems)) continue;
      yield [rows, lines];
      rows = [];
      lines = [];
    }
  if (rows.length > 0) yield [rows, lines];
}

async function* gridsOf(records: Records, toRow: ToRow): AsyncGenerator<Grid> {
  for await (const [rows, lines] of rowBatches(records, toRow)) yield new ArrayGrid(rows as Cell[][], lines);
}

/** A table of named columns. `toRow` gives a cell for each, or the list itself in a column of lists of numbers. */
function namedTable(
  records: Records,
  columns: readonly [string, Content][],
  toRow: ToRow,
  reading: Reading,
): Promise<Table> {
  if (columns.every(([, content]) => content !== 'numbers'))
    return gridTable({ names: columns.map(([name]) => name), grids: () => gridsOf(records, toRow) }, reading);
  const fields = columns.map(
    ([name, content]): Field => ({
      name,
      kind: content === 'numbers' ? 'numbers' : 'value',
      toCell: plainCell,
    }),
  );
  async function* groups(): AsyncGenerator<RowGroup> {
    for await (const [rows, lines] of rowBatches(records, toRow))
      yield {
        rows: rows.length,
        lines,
        values: (field, start, end) => rows.slice(start, end).map((row) => row[field]),
      };
  }
  return typedTable({ fields, groups }, reading);
}

function toValue(value: unknown, content: Content, line: number, reading: Reading): unknown {
  if (content !== 'numbers') return toCell(value, line, reading);
  return Array.isArray(value) ? value : null;
}

/** Every key that any record has. It takes a whole pass, since writers may leave out missing values. */
async function allKeys(records: Records, reading: Reading): Promise<[string, Content][]> {
  const contents = new Map<string, Content>();
  let rows = 0;
  let values = 0;
  function note(name: string, value: unknown): void {
    values++;
    const content = contents.get(name);
    if (content !== 'values') contents.set(name, withValue(content, value));
  }
  for await (const some of records())
    for (const { value: record, line } of some) {
      if (!isObject(record)) throw reading.error(line, 'is not an object, as the first record is.');
      rows++;
      eachField(record, note);
      reading.checkWidth(line, contents.size);
    }
  const names = [...contents.keys()];
  if (names.length > SPARSE_LIMIT.keys && values < SPARSE_LIMIT.filled * rows * names.length)
    throw new ElrError(
      'LIMIT',
      `${reading.name} has more than ${count(SPARSE_LIMIT.keys)} columns, the limit for records that each have few of them. Is a key such as ${quote(names.at(-1))} really a value?`,
    );
  // `"lab": null` beside `"lab": {"ldl": 3}` is a missing `lab.ldl`, not another column.
  const parents = new Set(names.map((name) => name.slice(0, Math.max(0, name.lastIndexOf('.')))));
  return [...contents].filter(([name, content]) => content !== 'nothing' || !parents.has(name));
}

/** `indexKeys` are keys that the file itself declares to be row labels. */
export async function objectTable(
  records: Records,
  reading: Reading,
  indexKeys: readonly unknown[] = [],
): Promise<Table> {
  const keys = await allKeys(records, reading);
  const isIndex = (name: string): boolean => INDEX_KEY.test(name) || indexKeys.includes(name);
  for (const [name] of keys) if (isIndex(name)) reading.warn(indexWarning(reading.name, name));
  const columns = keys.filter(([name]) => !isIndex(name));
  if (columns.length === 0) throw new ElrError('BAD_FILE', `${reading.name} is empty.`);
  const positions = new Map(columns.map(([name], position) => [name, position]));
  const toRow: ToRow = ({ value: record, line }) => {
    const row = new Array<unknown>(columns.length).fill(null);
    eachField(record as JsonObject, (name, value) => {
      const position = positions.get(name);
      if (position === undefined || value === null) return;
      if (row[position] !== null) throw reading.error(line, `has two values for ${quote(name)}.`);
      row[position] = toValue(value, columns[position][1], line, reading);
    });
    return row;
  };
  return namedTable(records, columns, toRow, reading);
}

function itemsOf({ value, line }: JsonValue, reading: Reading, width?: number): unknown[] {
  if (!Array.isArray(value)) throw reading.error(line, 'is not an array, as the first record is.');
  if (width !== undefined && value.length !== width)
    throw reading.error(line, `has ${value.length} values where there are ${width} columns.`);
  reading.checkWidth(line, value.length);
  return value;
}

/** Records that are arrays, whose names are known. */
export async function arrayTable(
  records: Records,
  reading: Reading,
  names: readonly string[],
): Promise<Table> {
  const columns = names.map((name): [string, Content] => [name, 'nothing']);
  for await (const some of records())
    for (const record of some)
      for (const [at, value] of itemsOf(record, reading, names.length).entries())
        columns[at][1] = withValue(columns[at][1], value);
  const toRow: ToRow = ({ value, line }) =>
    (value as unknown[]).map((item, at) => toValue(item, columns[at][1], line, reading));
  return namedTable(records, columns, toRow, reading);
}

/** Records that are arrays, laid out as the rows of a sheet are. `top` is the first few. */
export async function sheetTable(records: Records, reading: Reading, top: readonly object[]): Promise<Table> {
  const [header, ...below] = top as unknown[][];
  // Lists of numbers come from a program, which writes the names first and nothing else.
  if (header.every((name) => typeof name === 'string') && below.flat().some(isNumberList)) {
    const rest: Records = async function* () {
      for await (const some of records()) yield some.filter(({ line }) => line > 1);
    };
    return arrayTable(rest, reading, header);
  }
  const toRow: ToRow = (record) => itemsOf(record, reading).map((item) => toCell(item, record.line, reading));
  return gridTable(await findTable(() => gridsOf(records, toRow), reading), reading);
}
