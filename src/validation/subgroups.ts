// Subgroups: the rows that have each value of a column.

import { ElrError, quote, type Warning } from '../core/errors.js';
import { findColumn } from '../data/columns.js';
import { LevelCounter } from '../data/level-counter.js';
import type { Table } from '../data/table.js';
import type { Label } from '../data/values.js';
import type { BatchReader } from './scored.js';
import { rowsWhere } from './splits.js';

const MAX_SUBGROUPS = 100;
const BLANK = -1;

export interface Subgroup {
  readonly column: string;
  /** Null for the rows in which the column is blank. */
  readonly value: Label | null;
}

export interface SubgroupReader {
  readonly read: BatchReader;
  /** Takes all the codes that `read` gave, and gives the subgroups in sorted order, blanks last. Some may have no rows. */
  finish(codes: Float64Array, warn: (warning: Warning) => void): (Subgroup & { members: Int32Array })[];
}

export function subgroupReader(table: Table, name: string, caseSensitive: boolean): SubgroupReader {
  const at = findColumn(table, name, 'for subgroups');
  const column = table.names[at];
  const counter = new LevelCounter(caseSensitive, false);
  return {
    read(batch) {
      const codes = Float64Array.from(batch.cells(at), (cell) => (cell === null ? BLANK : counter.add(cell)));
      if (counter.size <= MAX_SUBGROUPS) return codes;
      const found = `${quote(column)} has more than ${MAX_SUBGROUPS} different values`;
      throw new ElrError(
        'LIMIT',
        `${found}, too many for subgroups. Group its values into a few ranges first.`,
      );
    },
    finish(codes, warn) {
      const declared = table.declared?.[at];
      const { labels, recode } = counter.finish(column, warn, declared === 'number' ? [] : declared);
      return [...labels, null].map((value, level) => {
        const code = value === null ? BLANK : recode.indexOf(level);
        return { column, value, members: rowsWhere(codes.length, (row) => codes[row] === code) };
      });
    },
  };
}
