// Reading the dates, ids and words of a cohort's files.

import { ElrError } from '../../core/errors.js';
import { describeCell } from '../../data/columns.js';
import type { Batch, Cell, Table } from '../../data/table.js';
import { DAY_MS } from '../../data/values.js';
import { Coder, type Spellings } from '../../io/coder.js';
import { dayOf } from '../codes/days.js';

/** Stands for a blank date. It is later than any real date, so a living person dies after every date. */
export const NO_DATE = 2 ** 29;

export const dateOf = (day: number): Date => new Date(day * DAY_MS);

export const badCell = (
  { names }: Table,
  batch: Batch,
  column: number,
  row: number,
  fault: string,
): ElrError => new ElrError('BAD_VALUE', `${describeCell(batch, column, names[column], row)}, ${fault}.`);

/** Reads one column of dates as days since 1970. A number must be YYYYMMDD, since programs differ in where they count days from. */
export function dateCoder(table: Table): Coder {
  let read: { batch: Batch; days: Float64Array } | undefined;
  return new Coder((cell, batch, column, row) => {
    if (cell === null) return NO_DATE;
    let day = dayOf(String(cell).replace(/^(\d{4}-\d\d-\d\d)[T ].*/, '$1'));
    if (day === undefined && /\d[-/. ].*[-/. ]\d|[a-z]{3}/i.test(String(cell))) {
      // The table knows whether its days or its months come first.
      if (read?.batch !== batch) {
        read = { batch, days: new Float64Array(batch.rows) };
        batch.numbers(column, read.days, 0, 1);
      }
      day = Math.floor(read.days[row]);
    }
    if (day !== undefined && Number.isFinite(day)) return day;
    throw badCell(table, batch, column, row, 'not a date such as 2009-03-31 or 20090331');
  });
}

/** Reads a column of words as their places in `patterns`, and a blank as -1. */
export const wordCoder = (table: Table, patterns: readonly RegExp[], wanted: string): Coder =>
  new Coder((cell, batch, column, row) => {
    const found = patterns.findIndex((pattern) => pattern.test(String(cell)));
    if (found >= 0 || cell === null) return found;
    throw badCell(table, batch, column, row, `not ${wanted}`);
  });

/** Reads ids, which are text and may not be blank, as whatever numbers `find` gives them. */
export const idCoder = (table: Table, find: (id: string) => number, spellings: Spellings): Coder =>
  new Coder((cell: Cell, batch, column, row) => {
    if (cell === null) throw badCell(table, batch, column, row, 'but every row needs an id');
    if (!/^\d[.,]\d+E\+\d+$/.test(String(cell))) return find(String(cell));
    throw badCell(table, batch, column, row, 'an id that a spreadsheet has rounded. Export the ids as text');
  }, spellings);
