// Sums over very few rows can reveal those rows, so they are checked before they are shared.

import { ElrError, quote, type Warning } from '../../core/errors.js';
import type { Rows } from '../../data/rows.js';
import type { Input } from '../../data/schema.js';
import type { Setup } from './setup.js';
import type { SpecHeader, SumsParts } from './types.js';

/** Medicare's least cell size. */
const LEAST_CELL = 11;

/**
 * The subgroups that an input defines: one for each level, or one for numbers other than the median, and one for
 * blanks.
 */
const subgroupNames = (input: Input): string[] =>
  [
    ...(input.type === 'category'
      ? input.levels.map((level) => `is ${quote(level)}`)
      : ['differs from its median']),
    'is blank',
  ].map((mark) => `${quote(input.name)} ${mark}`);

/**
 * A fold's sums hold the totals of every input over each class, level and flag, so a rare one shows its rows.
 * This counts those cells.
 */
export class SmallCellCounter {
  private readonly names: string[];
  /** Where each input's cells start. The classes' come first. */
  private readonly starts: number[];
  private readonly counts: Float64Array;

  constructor(
    private readonly header: SpecHeader,
    private readonly setup: Setup,
  ) {
    this.names = setup.classes?.map((label) => `the outcome is ${quote(label)}`) ?? ['the outcome is known'];
    this.starts = header.inputs.map((input) => {
      const start = this.names.length;
      this.names.push(...subgroupNames(input));
      return start;
    });
    this.counts = new Float64Array(header.folds * this.names.length);
  }

  count(rows: Rows, folds: Uint8Array): void {
    const { inputs, flagged } = this.header;
    const { counts, names, starts } = this;
    folds.forEach((fold, row) => {
      counts[fold * names.length + (this.setup.classes ? rows.targets[row] : 0)]++;
    });
    inputs.forEach((input, j) => {
      const blank = flagged.includes(j) ? (starts[j + 1] ?? names.length) - 1 : -1;
      for (let row = 0; row < rows.count; row++) {
        const [value, first] = [rows.values[row * inputs.length + j], folds[row] * names.length];
        if (Number.isNaN(value)) {
          if (blank >= 0) counts[first + blank]++;
        } else if (input.type === 'category') counts[first + starts[j] + value]++;
        else if (value !== input.fill) counts[first + starts[j]]++;
      }
    });
  }

  /** The smallest cell, if it is too small. */
  warning(): Warning | undefined {
    const fewest = this.counts.reduce((least, rows) => (rows > 0 && rows < least ? rows : least), LEAST_CELL);
    if (fewest === LEAST_CELL) return undefined;
    const name = this.names[this.counts.indexOf(fewest) % this.names.length];
    const shown = fewest === 1 ? "that patient's values" : "those patients' mean values";
    const message = `In one fold, ${name} in only ${fewest} of these rows, so ${shown} can be worked out from the sums. Before sharing them, add more rows, or make a spec that leaves out or merges the rare value.`;
    return { code: 'rare-in-sums', value: fewest, message };
  }
}

/** Refuses a fold of very few rows, and gives a warning for one with no more rows than there are features. */
export function checkFolds({ problems }: SumsParts, features: number): Warning | undefined {
  const fewest = Math.min(...problems.flatMap(({ foldRows }) => foldRows.filter((rows) => rows > 0)));
  const found = `A fold of these sums has only ${fewest} row${fewest > 1 ? 's' : ''}`;
  if (fewest < LEAST_CELL)
    throw new ElrError(
      'BAD_DATA',
      `${found}, and the sums of so few would reveal their values. Sums that keep no rows need at least ${LEAST_CELL} rows in each fold, so add more rows.`,
    );
  const message = `${found} for ${features} features, so whoever knows a patient's values can test whether that patient is in them. Use more rows, or a spec with fewer hidden units.`;
  return fewest <= features ? { code: 'revealing-sums', value: fewest, message } : undefined;
}
