// The cells of a file that cannot be scored. The library stops at the first, and the page lists several.
import { readingOf } from '../../data/cell-value.js';
import { describeCell } from '../../data/columns.js';
import { type Input, isEmpty, LAST_DAY } from '../../data/schema.js';
import type { Table } from '../../data/table.js';
import { rowsToPredict, tableValues } from '../../data/table-values.js';
import { writtenNumber } from '../../data/written-number.js';

const LISTED = 10;

export interface BadCells {
  readonly count: number;
  /** A sentence for each of the first ten, in the order of the rows. */
  readonly first: readonly string[];
}

export async function findBadCells(inputs: readonly Input[], table: Table): Promise<BadCells> {
  const reader = tableValues(inputs, table);
  const numeric = [...inputs.entries()].flatMap(([j, input]) =>
    input.type === 'number' && !isEmpty(input) ? { ...input, j, reading: readingOf(input) } : [],
  );
  const first: string[] = [];
  let count = 0;
  for await (const batch of rowsToPredict(table)) {
    const read = numeric.map(({ j, reading }) => {
      const numbers = new Float64Array(batch.rows);
      batch.numbers(reader.columns[j], numbers, 0, 1, reading);
      return { numbers, cells: reader.cells(batch, j) };
    });
    for (let row = 0; row < batch.rows; row++)
      for (const [at, { j, name, date }] of numeric.entries()) {
        const cell = read[at].cells[row];
        if (cell === null || Math.abs(read[at].numbers[row]) <= (date ? LAST_DAY : Number.MAX_VALUE))
          continue;
        if (++count > LISTED) continue;
        const wanted =
          date || writtenNumber(String(cell)) ? 'written like the rest of its column' : 'a number';
        first.push(`${describeCell(batch, reader.columns[j], name, row)}, which is not ${wanted}.`);
      }
  }
  return { count, first };
}
