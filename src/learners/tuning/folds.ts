// Assigning training rows to folds as they go by, and keeping some to tune and calibrate on.

import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { mix } from '../../core/random.js';
import { joinRows, pickFrom, type Rows } from '../../data/rows.js';
import { sampleCapacity } from '../../data/survey.js';
import type { Dataset } from '../../tasks/dataset.js';
import { taskOf } from '../../tasks/index.js';
import type { Totals } from '../../tasks/task.js';
import type { Run } from '../contract.js';

const FOLDS = 10;

/** `most`, or fewer where a class or the groups cannot reach them all. */
export function foldCount(
  { outcome, classRows, groups = Infinity }: Dataset,
  run: Run,
  most = FOLDS,
): number {
  const { classes } = taskOf(outcome);
  const rarest = Math.min(...classRows);
  const folds = Math.min(most, Math.max(2, rarest), groups);
  if (folds < 2 || (!classes && rarest < 2)) {
    const way = `Give a fixed ${optionName('gamma')} with ${optionName('calibration', 'none')}.`;
    throw new ElrError(
      'BAD_DATA',
      `Cross-validation needs at least two ${folds < 2 ? 'groups' : 'rows'}. ${way}`,
    );
  }
  if (folds < most) {
    const owner = classes ? `The class ${quote(classes[classRows.indexOf(rarest)])}` : 'The data';
    const cause =
      groups < rarest
        ? `There are only ${groups} groups`
        : `${owner} has only ${rarest} row${rarest > 1 ? 's' : ''}`;
    run.warn({
      code: 'few-folds',
      value: folds,
      message: `${cause}, so tuning uses ${folds} folds, not ${most}.`,
    });
  }
  return folds;
}

/** A row's place in `classRows`, which is its first target. Without classes or strata, all the rows share one entry. */
export const classOf = ({ classRows }: Pick<Totals, 'classRows'>, rows: Rows, row: number): number =>
  classRows.length > 1 ? rows.targets[(row * rows.targets.length) / rows.count] : 0;

/**
 * Gives the folds of one pass's blocks. A group stays together. Otherwise each class is assigned in rounds of one
 * row a fold, each round starting at a fold of its own so that no period in the data lines up with the folds.
 */
export function foldAssigner(data: Dataset, folds: number, seed: number): (rows: Rows) => Uint8Array {
  const seen = data.classRows.map(() => 0);
  return (rows) => {
    const result = new Uint8Array(rows.count);
    for (let row = 0; row < rows.count; row++) {
      const label = classOf(data, rows, row);
      const turn = data.groups === undefined ? seen[label]++ : rows.groups[row];
      const start = mix(seed, Math.floor(turn / folds)) + (data.groups === undefined ? label : 0);
      result[row] = (turn + start) % folds;
    }
    return result;
  };
}

export const rowsIn = (folds: Uint8Array, test: (fold: number) => boolean): number[] =>
  [...folds.keys()].filter((row) => test(folds[row]));

/** Scales the weights of some of the data's rows so that, over all the parts, each class has its weight in the data. */
export function reweigh(parts: readonly Rows[], data: Totals): Rows[] {
  const held = data.classWeights.map(() => 0);
  for (const rows of parts)
    for (let row = 0; row < rows.count; row++) held[classOf(data, rows, row)] += rows.weights[row];
  const gains = held.map((weight, label) => data.classWeights[label] / weight);
  return parts.map((rows) => ({
    ...rows,
    weights: rows.weights.map((weight, row) => weight * gains[classOf(data, rows, row)]),
  }));
}

/** A bounded sample, by fold, in which rare classes keep all their rows. Its weights add up as the data's do. */
export class FoldSample {
  private readonly data: Dataset;
  private readonly seed: number;
  private readonly chances: number[];
  private readonly parts: Rows[][];
  private seen = 0;

  constructor(data: Dataset, folds: number, seed: number, capacity = sampleCapacity(data.inputs.length)) {
    this.data = data;
    this.seed = ~seed;
    // The greatest number of rows a class may keep, such that the classes together fill the sample.
    let room = capacity;
    let quota = 0;
    data.classRows
      .toSorted((a, b) => a - b)
      .forEach((rows, rank, all) => {
        quota = room / (all.length - rank);
        room -= Math.min(rows, quota);
      });
    this.chances = data.classRows.map((rows) => quota / rows);
    this.parts = Array.from({ length: folds }, () => []);
  }

  offer(rows: Rows, folds: Uint8Array): void {
    const chosen = this.parts.map((): number[] => []);
    for (let row = 0; row < rows.count; row++) {
      const label = classOf(this.data, rows, row);
      if (mix(this.seed, this.seen++) >= this.chances[label] * 2 ** 32) continue;
      chosen[folds[row]].push(row);
    }
    for (const [fold, indices] of chosen.entries())
      if (indices.length > 0) this.parts[fold].push(pickFrom(rows, indices));
  }

  take(): Rows[] {
    return reweigh(this.parts.splice(0).map(joinRows), this.data);
  }
}

/** One pass over the data, each block with its rows' folds. */
export async function* foldedBlocks(
  data: Dataset,
  folds: number,
  seed: number,
  sample?: FoldSample,
): AsyncGenerator<[Rows, Uint8Array]> {
  const assign = foldAssigner(data, folds, seed);
  for await (const rows of data.blocks()) {
    const assigned = assign(rows);
    sample?.offer(rows, assigned);
    yield [rows, assigned];
  }
}
