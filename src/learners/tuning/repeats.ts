import { optionName } from '../../core/option-names.js';
import { hashRow, wordsOf } from '../../data/rows.js';
import type { Dataset } from '../../tasks/dataset.js';
import type { Run } from '../contract.js';

/** Counts the rows whose inputs an earlier row has too, and those among them whose first target differs from that row's. */
function countRepeats(
  words: Int32Array,
  targets: Float64Array,
  rows: number,
): { repeats: number; disagreeing: number } {
  const counts = { repeats: 0, disagreeing: 0 };
  const inputs = words.length / 2 / rows;
  const width = targets.length / rows;
  const firstRows = new Map<number, number>();
  for (let row = 0; row < rows; row++) {
    const hash = hashRow(words, row, inputs);
    const first = firstRows.get(hash) ?? row;
    if (first === row) firstRows.set(hash, row);
    counts.repeats += +(first !== row);
    counts.disagreeing += +(targets[first * width] !== targets[row * width]);
  }
  return counts;
}

/**
 * Copies of one row in different folds make any model look good. Rows of a few flags also repeat, but by chance,
 * so their targets differ; copies agree.
 */
export function warnOfRepeats({ sample, facts, groups }: Dataset, run: Run): void {
  if (groups !== undefined || facts.every(({ twoValued }) => twoValued)) return;
  const { repeats, disagreeing } = countRepeats(wordsOf(sample.values), sample.targets, sample.count);
  if (repeats < Math.max(10, 0.1 * sample.count) || disagreeing > 0.01 * repeats) return;
  const message =
    `${Math.round((100 * repeats) / sample.count)}% of the rows are repeated, which makes cross-validation too optimistic. ` +
    `If they belong to the same patient, name the column that says so in ${optionName('group')}.`;
  run.warn({ code: 'repeated-rows', message });
}
