// Reads every cell of a file, as training and scoring do.
import { openFile } from 'extreme-logistic/node';

/** The output is each column's total: of its numbers, or of the lengths of its texts. */
export const read = ({ path, isText }) => ({
  async run() {
    const totals = new Float64Array(isText.length);
    for await (const batch of (await openFile(path)).batches()) {
      const numbers = new Float64Array(batch.rows);
      isText.forEach((text, column) => {
        if (text) for (const cell of batch.cells(column)) totals[column] += cell.length;
        else {
          batch.numbers(column, numbers, 0, 1);
          for (let row = 0; row < numbers.length; row++) totals[column] += numbers[row];
        }
      });
    }
    return totals;
  },
});
