// Data that is stored by field, as in Parquet and Arrow, seen as the columns of a table.
// A field is one column, unless it holds lists of numbers: an embedding `emb` is `emb[0]`, `emb[1]` and so on.
import { ElrError, quote, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import type { Cell } from './table.js';
import { integerCell, plainCell, type ToCell } from './typed-cells.js';

/** A field of the data. The fields of a struct are listed one by one, with dotted names. */
export type Field = { readonly name: string } & (
  | { readonly kind: 'value'; readonly toCell: ToCell }
  /** `toCell` converts an item, and `size` is the length of the lists if their type states it. */
  | { readonly kind: 'numbers'; readonly toCell: ToCell; readonly size?: number }
  /** `holds` says what is in it, such as "maps", for the error when it is used. */
  | { readonly kind: 'unreadable'; readonly holds: string }
);

/** Rows that are stored together: a row group of Parquet, or a record batch of Arrow. */
export interface RowGroup {
  readonly rows: number;
  /** One field's values in the rows from `start` up to `end`. A missing value is null, and a list is array-like. */
  values(field: number, start: number, end: number): ArrayLike<unknown>;
  /** The line of each row, in a format that has lines. */
  readonly lines?: readonly number[];
}

export interface TypedData {
  readonly fields: readonly Field[];
  /** The names of fields that only label the rows. They are left out. */
  readonly indexNames?: readonly string[];
  groups(): AsyncIterable<RowGroup> | Iterable<RowGroup>;
}

/** How the rows are numbered and described in messages. */
export interface RowNaming {
  readonly firstRow: number;
  place(row: number): string;
}

/** Some consecutive rows. A column is converted when it is first asked for. */
export interface ColumnBlock {
  /** The number of each row, for messages. */
  readonly lines: readonly number[];
  /** A missing cell is null or NaN. Throws if the column cannot be read. */
  cells(column: number): ArrayLike<Cell>;
}

export interface TypedColumns {
  readonly names: readonly string[];
  blocks(): AsyncIterable<ColumnBlock>;
}

interface Column {
  readonly name: string;
  readonly field: number;
  /** In a field of lists: the length of a list, and which item this column holds if the lists were split. */
  readonly size?: number;
  readonly item?: number;
}

const BLOCK_ROWS = 4096;
const BLOCK_CELLS = 1 << 18;
/** The rows that are looked at together to learn the length of a field's lists. */
const SAMPLE_ROWS = 256;
/** As many as a file may have columns. */
const MAX_LIST_SIZE = 100_000;

type List = ArrayLike<unknown> | null;

/** The fields that pandas saved its index in, from the metadata that it stores beside them. */
export function pandasIndex(fields: readonly Field[], metadata: string | undefined): string[] {
  let named: unknown[] = [];
  try {
    named = [...JSON.parse(metadata ?? '').index_columns];
  } catch {
    // Without readable metadata, an index is known only by the name that pandas makes up for it.
  }
  return fields
    .map(({ name }) => name)
    .filter((name) => named.includes(name) || /^__index_level_\d+__$/.test(name));
}

export function indexWarning(source: string, column: string): Warning {
  const message = `The column ${quote(column)} of ${source} is the index of a data frame. It was treated as row labels and left out.`;
  return { code: 'index-column', message, column };
}

/** For each of these fields, the distinct lengths among its first lists. */
async function listSizes(data: TypedData, fields: readonly number[]): Promise<Map<number, number[]>> {
  const sizes = new Map<number, number[]>();
  if (fields.length === 0) return sizes;
  for await (const group of data.groups())
    for (let start = 0; start < group.rows; start += SAMPLE_ROWS) {
      for (const field of fields.filter((each) => !sizes.has(each))) {
        const values = group.values(field, start, Math.min(start + SAMPLE_ROWS, group.rows));
        const found = new Set(Array.from(values as ArrayLike<List>).flatMap((list) => list?.length ?? []));
        if (found.size > 0) sizes.set(field, [...found]);
      }
      if (sizes.size === fields.length) return sizes;
    }
  return sizes;
}

async function columnsOf(data: TypedData): Promise<Column[]> {
  const kept = [...data.fields.entries()].filter(([, { name }]) => !data.indexNames?.includes(name));
  const unsized = kept.filter(([, field]) => field.kind === 'numbers' && field.size === undefined);
  const sizes = await listSizes(
    data,
    unsized.map(([at]) => at),
  );
  return kept.flatMap(([at, field]): Column[] => {
    const { name } = field;
    if (field.kind !== 'numbers') return [{ name, field: at }];
    const [size = 0, ...others] = sizes.get(at) ?? [field.size];
    // Lists that differ from the start stay one column, so that they can be ignored by its name.
    if (size === 0 || others.length > 0) return [{ name, field: at, size }];
    if (size > MAX_LIST_SIZE)
      throw new ElrError('LIMIT', `Column ${quote(name)} has lists of more than 100,000 numbers, the limit.`);
    return Array.from({ length: size }, (_, item) => ({ name: `${name}[${item}]`, field: at, size, item }));
  });
}

const isNumberArray = (values: ArrayLike<unknown>): values is ArrayLike<number> =>
  ArrayBuffer.isView(values) && typeof values[0] === 'number';

class Block implements ColumnBlock {
  private readonly converted: ArrayLike<Cell>[] = [];
  private readonly lists: ArrayLike<List>[] = [];

  constructor(
    readonly lines: readonly number[],
    private readonly values: (field: number) => ArrayLike<unknown>,
    private readonly fields: readonly Field[],
    private readonly columns: readonly Column[],
    private readonly naming: RowNaming,
  ) {}

  cells(column: number): ArrayLike<Cell> {
    this.converted[column] ??= this.convert(this.columns[column]);
    return this.converted[column];
  }

  private convert(column: Column): ArrayLike<Cell> {
    const field = this.fields[column.field];
    if (field.kind === 'unreadable') throw this.unreadable(field.name, field.holds, 0);
    if (field.kind === 'numbers') return this.items(column, field.toCell);
    const { toCell } = field;
    const values = this.values(column.field);
    if (isNumberArray(values) && (toCell === plainCell || toCell === integerCell)) return values;
    return this.lines.map((_, row) => {
      const cell = values[row] == null ? null : toCell(values[row]);
      if (cell === undefined) throw this.unreadable(field.name, 'binary data', row);
      return cell;
    });
  }

  private items({ field, size, item }: Column, toCell: ToCell): Float64Array {
    this.lists[field] ??= this.values(field) as ArrayLike<List>;
    const lists = this.lists[field];
    const numbers = new Float64Array(lists.length);
    for (let row = 0; row < lists.length; row++) {
      const list = lists[row];
      if (list && list.length !== size) throw this.ragged(this.fields[field].name, row, list.length, size);
      const value = item === undefined ? null : list?.[item];
      numbers[row] = value == null ? Number.NaN : Number(toCell(value));
    }
    return numbers;
  }

  private unreadable(name: string, holds: string, row: number): ElrError {
    return new ElrError(
      'BAD_VALUE',
      `Column ${quote(name)} holds ${holds} on ${this.naming.place(this.lines[row])}. A cell must be a number, text, a boolean, a date or a list of numbers. Leave the column out with ${optionName('ignore')}.`,
      { place: { column: name } },
    );
  }

  private ragged(name: string, row: number, length: number, size?: number): ElrError {
    return new ElrError(
      'BAD_VALUE',
      `Column ${quote(name)} has a list of length ${length} on ${this.naming.place(this.lines[row])}, where the lists before it have length ${size}. Each number of a list is an input, so all the lists must have one length.`,
      { place: { column: name } },
    );
  }
}

/** Names the columns of typed data, and reads it in blocks of bounded size. */
export async function typedColumns(data: TypedData, naming: RowNaming): Promise<TypedColumns> {
  const columns = await columnsOf(data);
  const step = Math.min(BLOCK_ROWS, Math.ceil(BLOCK_CELLS / columns.length));
  async function* blocks(): AsyncGenerator<ColumnBlock> {
    let next = naming.firstRow;
    for await (const group of data.groups())
      for (let start = 0; start < group.rows; start += step) {
        const end = Math.min(start + step, group.rows);
        const lines = group.lines?.slice(start, end) ?? [];
        while (lines.length < end - start) lines.push(next++);
        yield new Block(lines, (field) => group.values(field, start, end), data.fields, columns, naming);
      }
  }
  return { names: columns.map(({ name }) => name), blocks };
}
