// A table's rows as a fitted model's values, with what was doubtful in them counted rather than repeated.
import { findColumn, valueReader } from '../data/columns.js';
import { type Input, UNSEEN } from '../data/schema.js';
import type { Batch, Table } from '../data/table.js';
import { quote, type Warning } from '../errors.js';

const NAMED_LEVELS = 5;

export interface TableValues {
  read(batch: Batch): Float64Array;
  /** One warning for each column and kind of doubt, over all that was read. */
  warnings(): Warning[];
}

/** Columns are matched by name, in any order. */
export function tableValues(inputs: readonly Input[], table: Table): TableValues {
  const columns = inputs.map(({ name }) => findColumn(table, name, 'an input of the model'));
  const read = valueReader(inputs, columns);
  const tallies = inputs.map(() => ({ missing: 0, unseen: 0, levels: new Set<string>(), first: '' }));
  return {
    read(batch) {
      const values = read(batch);
      inputs.forEach((input, j) => {
        const tally = tallies[j];
        const categorical = input.type === 'category';
        let cells: ReturnType<Batch['cells']> | undefined;
        for (let row = 0; row < batch.rows; row++) {
          const value = values[row * inputs.length + j];
          if (Number.isNaN(value)) tally.missing++;
          else if (categorical && value === UNSEEN) {
            cells ??= batch.cells(columns[j]);
            if (tally.unseen++ === 0) tally.first = batch.place(row);
            if (tally.levels.size < NAMED_LEVELS) tally.levels.add(String(cells[row]));
          }
        }
      });
      return values;
    },
    warnings: () =>
      tallies.flatMap(({ missing, unseen, levels, first }, j) => {
        const column = inputs[j].name;
        const rows = (count: number): string => `${count} row${count === 1 ? '' : 's'}`;
        const found: Warning[] = [];
        if (unseen > 0) {
          const named = [...levels].map(quote).join(', ');
          const message = `${quote(column)} has a level not seen in training in ${rows(unseen)}, first on ${first}: ${named}.`;
          found.push({ code: 'unseen-level', column, value: [...levels][0], message });
        }
        if (missing > 0 && inputs[j].missing === 0) {
          const message = `${quote(column)} is blank in ${rows(missing)} and was filled; it never was in training.`;
          found.push({ code: 'missing', column, value: missing, message });
        }
        return found;
      }),
  };
}
