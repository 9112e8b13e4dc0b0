// A table's rows as a fitted model's values, with what was doubtful in them counted rather than repeated.

import { ElrError, quote, type Warning } from '../core/errors.js';
import { readingOf } from './cell-value.js';
import { findColumn, valueReader } from './columns.js';
import { type Input, isEmpty, type NumberInput, rangeText } from './schema.js';
import type { Batch, Cell, Table } from './table.js';

const NAMED_LEVELS = 5;
/** A new row may fall this far outside the training range by chance, as a share of the range's width. */
const CHANCE_DISTANCE = 0.5;
/** Excel's serial number for 1970-01-01. */
const EXCEL_EPOCH = 25_569;

/** The batches to predict: a file's rows of empty cells are among them. */
export const rowsToPredict = (table: Table): AsyncIterable<Batch> => table.everyRow?.() ?? table.batches();

/** An unseen level lies below the others. A constant input has no effect, whatever it is given. */
function rangeOf(input: Input): readonly [number, number] {
  if (input.type === 'category') return [0, Infinity];
  return input.range[0] === input.range[1] ? [-Infinity, Infinity] : input.range;
}

/** Blanks count as outside. */
function forEachOutside(
  values: Float64Array,
  lows: Float64Array,
  highs: Float64Array,
  note: (column: number, row: number, value: number) => void,
): void {
  const width = lows.length;
  const end = values.length;
  for (let j = 0; j < width; j++) {
    const low = lows[j];
    const high = highs[j];
    for (let at = j; at < end; at += width) {
      const value = values[at];
      if (!(value >= low && value <= high)) note(j, (at - j) / width, value);
    }
  }
}

/** `found` says in which rows. `value` is the farthest, and `cell` is how a date's was written. */
function rangeWarning(input: NumberInput, found: string, value: number, cell: Cell): Warning {
  const { name, range, date } = input;
  const days = value - EXCEL_EPOCH;
  const serial = date && value > range[1] && days > range[0] - 3650 && days < range[1] + 3650;
  const shown = serial
    ? `${value}. If that is Excel's serial number for a date, format the column as dates`
    : (cell ?? value);
  const message = `${quote(name)} is outside the training range of ${rangeText(input)} in ${found}: ${shown}.`;
  return { code: 'out-of-range', column: name, value, message };
}

const rows = (count: number): string => `${count} row${count === 1 ? '' : 's'}`;

export interface TableValues {
  /** Where each input stands in the table; -1 for one that was always blank, which need not be there. */
  readonly columns: readonly number[];
  read(batch: Batch): Float64Array;
  /** An input's cells as they were written, with null for what the model takes as a blank. */
  cells(batch: Batch, input: number): readonly Cell[];
  /** One warning for each column and kind of doubt, over all that was read. */
  warnings(): Warning[];
}

/** Refuses lists that are longer than in training. Shorter ones lack a column, which is refused as any other is. */
function checkListLengths(inputs: readonly Input[], table: Table): void {
  const names = new Set(table.names);
  for (const { name, reading } of inputs) {
    const list = name.replace(/\[\d+]$/, '');
    if (!reading?.listLength || !names.has(`${list}[${reading.listLength}]`)) continue;
    const message = `The lists in ${quote(list)} are longer than those in training, which had length ${reading.listLength}.`;
    throw new ElrError('BAD_VALUE', message, { place: { column: list } });
  }
}

/** Columns are matched by name, in any order. */
export function tableValues(inputs: readonly Input[], table: Table): TableValues {
  const columns = inputs.map((input) =>
    isEmpty(input) ? table.names.indexOf(input.name) : findColumn(table, input.name, 'an input of the model'),
  );
  checkListLengths(inputs, table);
  const read = valueReader(inputs, columns);
  const readings = inputs.map(readingOf);
  const cellsOf = (batch: Batch, j: number): readonly Cell[] => batch.cells(columns[j], readings[j]);
  const tallies = inputs.map(() => ({
    missing: 0,
    unseen: 0,
    outside: 0,
    /** The greatest distance from the range, in widths of it. */
    farthest: 0,
    levels: new Set<string>(),
    first: '',
    value: 0,
    cell: null as Cell,
    ignored: false,
  }));
  const [lows, highs] = [0, 1].map((end) => Float64Array.from(inputs, (input) => rangeOf(input)[end]));
  let total = 0;
  // An empty line of a sheet is one doubt, and not one for every column.
  const blank = { rows: 0, first: '' };
  return {
    columns,
    cells: cellsOf,
    read(batch) {
      const values = read(batch);
      total += batch.rows;
      for (let row = 0; row < batch.rows && inputs.length > 1; row++) {
        let j = 0;
        while (j < inputs.length && Number.isNaN(values[row * inputs.length + j])) j++;
        if (j === inputs.length && blank.rows++ === 0) blank.first = batch.place(row);
      }
      for (const [j, input] of inputs.entries())
        if (isEmpty(input) && columns[j] >= 0)
          tallies[j].ignored ||= cellsOf(batch, j).some((cell) => cell !== null);
      const cells: (readonly Cell[])[] = [];
      const cellAt = (j: number, row: number): Cell => {
        cells[j] ??= cellsOf(batch, j);
        return cells[j][row];
      };
      function note(j: number, row: number, value: number): void {
        const tally = tallies[j];
        if (Number.isNaN(value)) tally.missing++;
        else if (inputs[j].type === 'category') {
          if (tally.unseen++ === 0) tally.first = batch.place(row);
          if (tally.levels.size < NAMED_LEVELS) tally.levels.add(String(cellAt(j, row)));
        } else {
          tally.outside++;
          const distance = Math.max(lows[j] - value, value - highs[j]) / (highs[j] - lows[j]);
          if (distance <= tally.farthest) return;
          tally.farthest = distance;
          tally.first = batch.place(row);
          tally.value = value;
          if ('date' in inputs[j]) tally.cell = cellAt(j, row);
        }
      }
      forEachOutside(values, lows, highs, note);
      return values;
    },
    warnings: () =>
      tallies.flatMap(({ missing, unseen, outside, farthest, levels, first, value, cell, ignored }, j) => {
        const input = inputs[j];
        const column = input.name;
        const found: Warning[] = [];
        if (ignored) {
          const message = `${quote(column)} has values here, but was blank in every training row, so they have no effect.`;
          found.push({ code: 'empty-column', column, message });
        }
        if (unseen > 0) {
          const named = [...levels].map(quote).join(', ');
          const message = `${quote(column)} has a level not seen in training, or too rare there, in ${rows(unseen)}, first on ${first}: ${named}.`;
          found.push({ code: 'unseen-level', column, value: [...levels][0], message });
        }
        // A few new rows fall a little outside by chance.
        if (input.type === 'number' && (farthest > CHANCE_DISTANCE || 2 * outside > total))
          found.push(rangeWarning(input, `${rows(outside)}, farthest on ${first}`, value, cell));
        if (missing > blank.rows && input.missing === 0) {
          const message = `${quote(column)} is blank in ${rows(missing)} but never was in training. A typical value was used in its place.`;
          found.push({ code: 'missing', column, value: missing, message });
        }
        if (j === 0 && blank.rows > 0 && inputs.some((other) => other.missing === 0)) {
          const message = `Every input is blank in ${rows(blank.rows)}, first on ${blank.first}. Typical values were used in their place.`;
          found.unshift({ code: 'missing', value: blank.rows, message });
        }
        return found;
      }),
  };
}
