import { optionName } from '../../core/option-names.js';
import { hashRow, wordsOf } from '../../data/rows.js';
import type { Dataset } from '../../tasks/dataset.js';
import type { Run } from '../contract.js';

/**
 * Copies of one row in different folds make any model look good. Rows of a few flags also repeat, but by chance,
 * so their targets differ; copies agree.
 */
export function warnOfRepeats({ sample, inputs, facts, groups }: Dataset, run: Run): void {
  if (groups !== undefined || facts.every(({ twoValued }) => twoValued)) return;
  const words = wordsOf(sample.values);
  const width = sample.targets.length / sample.count;
  const targets = new Map<number, number>();
  let disagreeing = 0;
  for (let row = 0; row < sample.count; row++) {
    const hash = hashRow(words, row, inputs.length);
    const target = sample.targets[row * width];
    if ((targets.get(hash) ?? target) !== target) disagreeing++;
    if (!targets.has(hash)) targets.set(hash, target);
  }
  const repeats = sample.count - targets.size;
  if (repeats < Math.max(10, 0.1 * sample.count) || disagreeing > 0.01 * repeats) return;
  const message =
    `${Math.round((100 * repeats) / sample.count)}% of the rows are repeated, which makes cross-validation too optimistic. ` +
    `If they belong to the same patient, name the column that says so in ${optionName('group')}.`;
  run.warn({ code: 'repeated-rows', message });
}
