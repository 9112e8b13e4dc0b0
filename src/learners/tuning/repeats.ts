import type { Dataset } from '../../data/dataset.js';
import { mix } from '../../data/random.js';
import type { Run } from '../contract.js';

/** A hash of row `row` of a matrix with `width` doubles a row, given its memory as 32-bit words. */
export function hashRow(words: Int32Array, row: number, width: number): number {
  let hash = 0;
  for (let at = row * width * 2; at < (row + 1) * width * 2; at++) {
    hash = Math.imul((hash << 5) | (hash >>> 27), 0x9e3779b1) ^ words[at];
  }
  return mix(hash, 0) >>> 2;
}

export const wordsOf = (values: Float64Array): Int32Array =>
  new Int32Array(values.buffer, values.byteOffset, values.length * 2);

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
    `${Math.round((100 * repeats) / sample.count)}% of the rows are repeated, which flatters cross-validation. ` +
    'If they belong to the same patient, name the column that says so in "group" (--group).';
  run.warn({ code: 'repeated-rows', message });
}
