// The columns of rows that are objects. A nested record gives dotted names, and a list of numbers gives `emb[0]` and so on.
import { ElrError, quote } from '../core/errors.js';
import { isList } from '../linalg/matrix.js';
import { cellLocator } from './nested-cell.js';

type Members = Record<string, unknown>;

/** A record that lies deeper is left as one cell, which is an error only if its column is used. */
const MAX_DEPTH = 8;
const MAX_LIST_LENGTH = 100_000;

/** An instance of a class, such as a date or a decimal, is one value and not a record. The test works across realms. */
const isRecord = (value: unknown): value is Members =>
  typeof value === 'object' &&
  value !== null &&
  !Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype);

const isNumberList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value)
    ? value.every((item) => typeof item === 'number' || item === null)
    : isList(value) && 'length' in value;

/** A copy of a row with its records and lists, since a generator may refill one object. */
export function copyRow(row: object, outer: readonly object[] = []): object {
  const copy: Members = { ...row };
  for (const key in copy) {
    const value = copy[key];
    if (typeof value !== 'object' || value === null) continue;
    if (isNumberList(value)) copy[key] = Array.from(value);
    else if (isRecord(value) && mayEnter(value, outer)) copy[key] = copyRow(value, [...outer, value]);
  }
  return copy;
}

const mayEnter = (record: object, outer: readonly object[]): boolean =>
  outer.length < MAX_DEPTH && !outer.includes(record);

interface Member {
  readonly name: string;
  readonly nested: boolean;
  /** Whether some row has a cell here, and not only null, a record or a list. */
  hasCell: boolean;
  hasRecord?: boolean;
  /** The length of the first list here, and the error for the first list of another length. */
  length?: number;
  ragged?: ElrError;
}

export interface ObjectColumn {
  readonly name: string;
  /** Absent where the cell is simply the row's member of that name. */
  cell?(row: object): unknown;
}

function nestedColumn(name: string): ObjectColumn {
  const locate = cellLocator(name);
  return {
    name,
    cell(row) {
      const found = locate(row);
      return found?.[0][found[1]];
    },
  };
}

/** Learns the columns from all the rows, since a row may leave out what is missing. */
export class ObjectColumns {
  private readonly members = new Map<string, Member>();
  private readonly recent: Member[] = [];

  add(record: object, row: number, prefix = '', outer: readonly object[] = []): void {
    let at = 0;
    // This kind of loop, with this test, reads an object's members without making a list of them.
    for (const key in record) {
      // biome-ignore lint/suspicious/noPrototypeBuiltins: V8 makes this form free, and not Object.hasOwn.
      if (!Object.prototype.hasOwnProperty.call(record, key)) continue;
      const member = this.member(prefix ? prefix + key : key, at++, prefix !== '');
      const value = (record as Members)[key];
      if (typeof value !== 'object') member.hasCell ||= value !== undefined;
      else if (value !== null) this.addObject(member, value, row, outer);
    }
  }

  private addObject(member: Member, value: object, row: number, outer: readonly object[]): void {
    if (isNumberList(value) && value.length <= MAX_LIST_LENGTH)
      this.addList(member, member.name, value.length, row);
    else if (isRecord(value) && mayEnter(value, outer)) {
      member.hasRecord = true;
      this.add(value, row, `${member.name}.`, [...outer, value]);
    } else member.hasCell = true;
  }

  private member(name: string, position: number, nested: boolean): Member {
    // Rows mostly have the same keys in the same order, and this is quicker than looking each one up.
    if (this.recent[position]?.name === name) return this.recent[position];
    const member = this.members.get(name) ?? { name, nested, hasCell: false };
    this.members.set(name, member);
    this.recent[position] = member;
    return member;
  }

  private addList(member: Member, name: string, length: number, row: number): void {
    member.length ??= length;
    if (length === member.length || member.ragged) return;
    const found = `${quote(name)} on row ${row} is a list of length ${length}, where the lists before it have length ${member.length}`;
    const rule = 'Each number of a list is an input, so all the lists must have one length.';
    member.ragged = new ElrError('BAD_VALUE', `${found}. ${rule}`, { place: { row, column: name } });
  }

  finish(): ObjectColumn[] {
    return [...this.members].flatMap(
      ([name, { nested, hasCell, hasRecord, length, ragged }]): ObjectColumn[] => {
        // The error waits until the column is read, so that the column can be ignored.
        const refuse = (): never => {
          throw ragged;
        };
        if (ragged) return [{ name, cell: refuse }];
        if (!hasCell && length) return Array.from({ length }, (_, item) => nestedColumn(`${name}[${item}]`));
        if (!hasCell && hasRecord) return [];
        return [nested || name in {} ? nestedColumn(name) : { name }];
      },
    );
  }
}
