// What a model keeps of how training read a column.
import type { ColumnReading } from './schema.js';
import type { Table } from './table.js';

/** For a column of categories, whose cells are matched as text. */
export const NO_NUMBER_FORMAT: ColumnReading = {
  decimal: undefined,
  dateOrder: undefined,
  date: undefined,
  mixed: undefined,
};

const listLengths = new WeakMap<Table['names'], Map<string, number>>();

/** The length of the list that a column such as `emb[3]` is an item of. */
function listLength(names: Table['names'], column: number): number | undefined {
  const itemOf = (name: string): string[] => /^(.+)\[(\d+)]$/.exec(name) ?? [];
  const [, list] = itemOf(names[column]);
  if (!list) return undefined;
  let lengths = listLengths.get(names);
  if (!lengths) {
    lengths = new Map();
    for (const [, name, item] of names.map(itemOf))
      lengths.set(name, Math.max(lengths.get(name) ?? 0, +item + 1));
    listLengths.set(names, lengths);
  }
  return lengths.get(list);
}

/** A column's reading after a pass over the table, changed by `known`. It is undefined if it would be empty. */
export function savedReading(table: Table, column: number, known?: ColumnReading): ColumnReading | undefined {
  const reading = { ...table.reading?.(column), listLength: listLength(table.names, column), ...known };
  const entries = Object.entries(reading).filter(([, value]) =>
    Array.isArray(value) ? value.length > 0 : value,
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
