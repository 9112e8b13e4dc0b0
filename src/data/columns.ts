// Finding a table's columns and reading them as a model's values.
import { ElrError, quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { suggestion } from '../core/suggestion.js';
import { type Input, isEmpty } from './schema.js';
import type { Batch, Table } from './table.js';
import { levelFinder } from './values.js';

const fold = (name: string): string => name.trim().replace(/\s+/g, ' ').toLowerCase();

/** The column of that name, or the only one that has it but for letter case and spaces. `use` says what it is for. */
export function findColumn({ names }: Pick<Table, 'names'>, name: string, use: string): number {
  const exact = names.indexOf(name);
  if (exact >= 0) return exact;
  const near = names.filter((other) => fold(other) === fold(name));
  if (near.length === 1) return names.indexOf(near[0]);
  const listed = ` It has ${names.slice(0, 12).map(quote).join(', ')}${names.length > 12 ? ' and more' : ''}.`;
  const hint = suggestion(name, names) || listed;
  throw new ElrError('MISSING_COLUMN', `The data has no column ${quote(name)} (${use}).${hint}`);
}

/** `"age" on line 7 of a.csv is "old"`: how a message about one cell starts. */
export function describeCell(batch: Batch, column: number, name: string, row: number): string {
  const cell = batch.cells(column)[row];
  return `${quote(name)} on ${batch.place(row)} is ${cell === null ? 'blank' : quote(cell)}`;
}

export function readNumbers(
  batch: Batch,
  column: number,
  name: string,
  out: Float64Array,
  offset = 0,
  stride = 1,
  wanted = 'a finite number',
): void {
  const bad = batch.numbers(column, out, offset, stride);
  if (bad < 0) return;
  const found = `${describeCell(batch, column, name, bad)}, not ${wanted}`;
  throw new ElrError(
    'BAD_VALUE',
    `${found}. Correct the cell, or read it as blank with ${optionName('missing')}.`,
  );
}

/** Refuses a column that varies too little or too much for doubles to scale it. */
export function checkSpan(
  name: string,
  [low, high]: readonly [number, number],
  least: number,
  most: number,
): void {
  if (low === high || (high - low >= least && high - low <= most)) return;
  const found = `${quote(name)} runs from ${low} to ${high}, which is beyond the arithmetic`;
  throw new ElrError('LIMIT', `${found}. Give it in other units.`);
}

/** Reads a batch's values for `inputs`, which stand in `columns`. */
export function valueReader(
  inputs: readonly Input[],
  columns: readonly number[],
): (batch: Batch) => Float64Array {
  const finders = inputs.map((input) => (input.type === 'category' ? levelFinder(input.levels) : undefined));
  const numeric = finders.every((find) => !find);
  return (batch) => {
    const ready = numeric && batch.inPlace?.(columns);
    if (ready) return ready;
    const values = new Float64Array(batch.rows * inputs.length);
    if (numeric && !inputs.some(isEmpty) && batch.plainRows?.(columns, values)) return values;
    finders.forEach((find, j) => {
      const input = inputs[j];
      if (find) {
        const cells = batch.cells(columns[j]);
        for (let row = 0; row < batch.rows; row++) {
          values[row * inputs.length + j] = cells[row] === null ? NaN : find(cells[row]);
        }
      } else if (isEmpty(input)) for (let at = j; at < values.length; at += inputs.length) values[at] = NaN;
      else {
        const wanted = 'date' in input ? 'a date written like the others' : undefined;
        readNumbers(batch, columns[j], input.name, values, j, inputs.length, wanted);
      }
    });
    return values;
  };
}

/** Some of a batch's rows. What the others hold raises no error. */
export function selectRows(batch: Batch, kept: readonly number[]): Batch {
  if (kept.length === batch.rows) return batch;
  return {
    rows: kept.length,
    place: (row) => batch.place(kept[row]),
    hasLeadingZeros: (column) => batch.hasLeadingZeros?.(column) === true,
    cells(column) {
      const cells = batch.cells(column);
      return kept.map((row) => cells[row]);
    },
    numbers(column, out, offset, stride) {
      const all = new Float64Array(batch.rows);
      const clean = batch.numbers(column, all, 0, 1) < 0;
      for (let i = 0; i < kept.length; i++) out[offset + i * stride] = all[kept[i]];
      if (clean) return -1;
      const cells = batch.cells(column);
      return kept.findIndex((row) => Number.isNaN(all[row]) && cells[row] !== null);
    },
  };
}
