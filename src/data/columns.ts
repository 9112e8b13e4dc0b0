// Finding a table's columns and reading them as a model's values.
import { ElrError, quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { suggestion } from '../core/suggestion.js';
import { readingOf, takesNumbersAsGiven } from './cell-value.js';
import { type ColumnReading, type Input, isEmpty, LAST_DAY } from './schema.js';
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

/** The column of that name or, if there is none, those inside it: `lab` has `lab.ldl`, and `emb` has `emb[0]`. */
export function findColumns(table: Pick<Table, 'names'>, name: string, use: string): number[] {
  const { names } = table;
  if (names.some((other) => other === name) || names.some((other) => fold(other) === fold(name)))
    return [findColumn(table, name, use)];
  const inside = [...names.keys()].filter(
    (j) => names[j].startsWith(`${name}.`) || names[j].startsWith(`${name}[`),
  );
  return inside.length > 0 ? inside : [findColumn(table, name, use)];
}

/** `"age" on line 7 of a.csv is "old"`: how a message about one cell starts. */
export function describeCell(batch: Batch, column: number, name: string, row: number): string {
  const cell = batch.cells(column)[row];
  return `${quote(name)} on ${batch.place(row)} is ${cell === null ? 'blank' : quote(cell)}`;
}

/** An error about one cell, with its place. `fault` goes on from `"age" on line 7 of a.csv is "old"`. */
export function cellError(batch: Batch, column: number, name: string, row: number, fault: string): ElrError {
  const place = { ...batch.locate?.(row), column: name };
  return new ElrError('BAD_VALUE', `${describeCell(batch, column, name, row)}, ${fault}`, { place });
}

export function readNumbers(
  batch: Batch,
  column: number,
  name: string,
  out: Float64Array,
  offset = 0,
  stride = 1,
  trained?: ColumnReading,
): void {
  let bad = batch.numbers(column, out, offset, stride, trained);
  for (let row = 0; trained?.date && bad < 0 && row < batch.rows; row++)
    if (Math.abs(out[offset + row * stride]) > LAST_DAY) bad = row;
  if (bad < 0) return;
  const wanted = trained?.date ? 'a date written like the others' : 'a finite number';
  const way = `Correct the cell, or read it as blank with ${optionName('missing')}.`;
  throw cellError(batch, column, name, bad, `not ${wanted}. ${way}`);
}

/** Refuses a column that varies too little or too much for doubles to scale it. */
export function checkSpan(
  name: string,
  [low, high]: readonly [number, number],
  least: number,
  most: number,
): void {
  if (low === high || (high - low >= least && high - low <= most)) return;
  const found = `${quote(name)} runs from ${low} to ${high}, which is too wide or too narrow a range to compute with`;
  throw new ElrError('LIMIT', `${found}. Give it in other units.`);
}

/** Reads a batch's values for `inputs`, which stand in `columns`. */
export function valueReader(
  inputs: readonly Input[],
  columns: readonly number[],
): (batch: Batch) => Float64Array {
  const readings = inputs.map(readingOf);
  const finders = inputs.map((input) => input.type === 'category' && levelFinder(input.levels));
  const asGiven = inputs.every(takesNumbersAsGiven);
  const width = inputs.length;
  return (batch) => {
    const ready = asGiven && batch.inPlace?.(columns);
    if (ready) return ready;
    const values = new Float64Array(batch.rows * width);
    if (asGiven && !inputs.some(isEmpty) && batch.plainRows?.(columns, values, readings)) return values;
    inputs.forEach((input, j) => {
      const find = finders[j];
      if (find) {
        const cells = batch.cells(columns[j], readings[j]);
        for (let row = 0; row < batch.rows; row++)
          values[row * width + j] = cells[row] === null ? NaN : find(cells[row]);
      } else if (isEmpty(input)) for (let at = j; at < values.length; at += width) values[at] = NaN;
      else readNumbers(batch, columns[j], input.name, values, j, width, readings[j]);
    });
    return values;
  };
}

/** The batch with some of its columns read as a model's training read them. */
export function readAsTrained(batch: Batch, readings: ReadonlyMap<number, ColumnReading>): Batch {
  return {
    rows: batch.rows,
    place: (row) => batch.place(row),
    locate: batch.locate?.bind(batch),
    hasLeadingZeros: batch.hasLeadingZeros?.bind(batch),
    inPlace: batch.inPlace?.bind(batch),
    plainRows: batch.plainRows?.bind(batch),
    cells: (column, trained = readings.get(column)) => batch.cells(column, trained),
    numbers: (column, out, offset, stride, trained = readings.get(column)) =>
      batch.numbers(column, out, offset, stride, trained),
  };
}

/** Some of a batch's rows. What the others hold raises no error. */
export function selectRows(batch: Batch, kept: readonly number[]): Batch {
  if (kept.length === batch.rows) return batch;
  return {
    rows: kept.length,
    place: (row) => batch.place(kept[row]),
    locate: (row) => batch.locate?.(kept[row]) ?? {},
    hasLeadingZeros: (column) => batch.hasLeadingZeros?.(column) === true,
    cells(column, trained) {
      const cells = batch.cells(column, trained);
      return kept.map((row) => cells[row]);
    },
    numbers(column, out, offset, stride, trained) {
      const all = new Float64Array(batch.rows);
      const clean = batch.numbers(column, all, 0, 1, trained) < 0;
      for (let i = 0; i < kept.length; i++) out[offset + i * stride] = all[kept[i]];
      if (clean) return -1;
      const cells = batch.cells(column, trained);
      return kept.findIndex((row) => Number.isNaN(all[row]) && cells[row] !== null);
    },
  };
}
