// A labelled table kept in memory, so that its rows can be given in any order and no fit parses a file again.

import { ElrError } from '../core/errors.js';
import type { Batch, Cell } from '../data/table.js';
import { pickRows } from '../linalg/matrix.js';
import type { LabelledTable } from './labelled-table.js';

const BATCH_ROWS = 4096;

/** Some rows of a labelled table, as `fitSubset` and `predictSubset` take them. */
export type Subset = readonly [labelled: LabelledTable, rows: Int32Array];

function remembered<T>(make: (column: number) => T): (column: number) => T {
  const made: T[] = [];
  return (column) => {
    made[column] ??= make(column);
    return made[column];
  };
}

/** Gives any of the rows, in any order, as a labelled table of their own. Messages still name the original lines. */
export async function cacheRows(labelled: LabelledTable): Promise<(rows: Int32Array) => Subset> {
  const { table, tableRows, positions, targets, weights, groups } = labelled;
  const held: { batch: Batch; first: number }[] = [];
  let total = 0;
  for await (const batch of table.batches()) {
    held.push({ batch, first: total });
    total += batch.rows;
  }
  if (total !== tableRows) throw new ElrError('BAD_DATA', 'The data changed while it was read.');

  const cellsOf = remembered((column): Cell[] => held.flatMap(({ batch }) => batch.cells(column)));
  const padded = remembered((column) => held.some(({ batch }) => batch.hasLeadingZeros?.(column)));
  const numbersOf = remembered((column) => {
    const values = new Float64Array(total);
    const clean = held.map(({ batch, first }) => batch.numbers(column, values, first, 1) < 0).every(Boolean);
    return { values, clean };
  });
  const batchOf = (places: Int32Array): Batch => ({
    rows: places.length,
    place(row) {
      const { batch, first } = held[held.findLastIndex(({ first }) => first <= places[row])];
      return batch.place(places[row] - first);
    },
    hasLeadingZeros: padded,
    cells(column) {
      const cells = cellsOf(column);
      return Array.from(places, (at) => cells[at]);
    },
    numbers(column, out, offset, stride) {
      const { values, clean } = numbersOf(column);
      for (let row = 0; row < places.length; row++) out[offset + row * stride] = values[places[row]];
      return clean ? -1 : places.findIndex((at) => Number.isNaN(values[at]) && cellsOf(column)[at] !== null);
    },
  });

  return (rows) => {
    const places = rows.map((row) => positions[row]);
    const numbered = rows.map((_, at) => at);
    const part: LabelledTable = {
      ...labelled,
      table: {
        names: table.names,
        declared: table.declared,
        reading: table.reading,
        async *batches() {
          for (let first = 0; first < places.length; first += BATCH_ROWS)
            yield batchOf(places.subarray(first, first + BATCH_ROWS));
        },
      },
      tableRows: rows.length,
      rows: rows.length,
      positions: new Float64Array(numbered),
      targets: pickRows(targets, targets.length / labelled.rows, rows),
      weights: weights && pickRows(weights, 1, rows),
      groups: groups && pickRows(groups, 1, rows),
      order: undefined,
    };
    return [part, numbered];
  };
}
