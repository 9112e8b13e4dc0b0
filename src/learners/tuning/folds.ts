// Assigning training rows to folds as they go by, and keeping some to tune and calibrate on.

import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { mix } from '../../core/random.js';
import { joinRows, pickFrom, type Rows } from '../../data/rows.js';
import { sampleCapacity } from '../../data/survey.js';
import { columnOf } from '../../linalg/matrix.js';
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

/** `classOf` for every row. */
function classesOf({ classRows }: Pick<Totals, 'classRows'>, { count, targets }: Rows): Float64Array {
  if (classRows.length <= 1) return new Float64Array(count);
  return targets.length === count ? targets : columnOf(targets, 0, targets.length / count);
}

/** `seen` counts the rows of each class so far. */
function foldsByClass(classes: Float64Array, seen: Float64Array, folds: number, seed: number): Uint8Array {
  const result = new Uint8Array(classes.length);
  for (let row = 0; row < classes.length; row++) {
    const turn = seen[classes[row]]++;
    result[row] =
      ((turn % folds) + (mix(seed, Math.floor(turn / folds)) % folds) + (classes[row] | 0)) % folds;
  }
  return result;
}

function foldsByGroup(groups: Float64Array, folds: number, seed: number): Uint8Array {
  const result = new Uint8Array(groups.length);
  for (let row = 0; row < groups.length; row++)
    result[row] = (groups[row] + mix(seed, Math.floor(groups[row] / folds))) % folds;
  return result;
}

/**
 * Gives the folds of one pass's blocks. A group stays together. Otherwise each class is assigned in rounds of one
 * row a fold, each round starting at a fold of its own so that no period in the data lines up with the folds.
 */
export function foldAssigner(data: Dataset, folds: number, seed: number): (rows: Rows) => Uint8Array {
  const seen = new Float64Array(data.classRows.length);
  return (rows) =>
    data.groups === undefined
      ? foldsByClass(classesOf(data, rows), seen, folds, seed)
      : foldsByGroup(rows.groups, folds, seed);
}

export const rowsIn = (folds: Uint8Array, test: (fold: number) => boolean): number[] =>
  [...folds.keys()].filter((row) => test(folds[row]));

function addByClass(classes: Float64Array, weights: Float64Array, totals: Float64Array): void {
  for (let row = 0; row < classes.length; row++) totals[classes[row]] += weights[row];
}

function scaleByClass(classes: Float64Array, weights: Float64Array, gains: Float64Array): Float64Array {
  const scaled = new Float64Array(weights.length);
  for (let row = 0; row < classes.length; row++) scaled[row] = weights[row] * gains[classes[row]];
  return scaled;
}

/** Scales the weights of some of the data's rows so that, over all the parts, each class has its weight in the data. */
export function reweigh(parts: readonly Rows[], data: Totals): Rows[] {
  const held = new Float64Array(data.classWeights.length);
  for (const rows of parts) addByClass(classesOf(data, rows), rows.weights, held);
  const gains = held.map((weight, label) => data.classWeights[label] / weight);
  return parts.map((rows) => ({
    ...rows,
    weights: scaleByClass(classesOf(data, rows), rows.weights, gains),
  }));
}

/** Draws from the rows of one fold, each with the chance of its class. `first` is the number of rows in earlier blocks. */
function drawFromFold(
  fold: number,
  folds: Uint8Array,
  classes: Float64Array,
  chances: Float64Array,
  seed: number,
  first: number,
): Int32Array {
  const chosen = new Int32Array(folds.length);
  let count = 0;
  for (let row = 0; row < folds.length; row++)
    if (folds[row] === fold && !(mix(seed, first + row) >= chances[classes[row]] * 2 ** 32))
      chosen[count++] = row;
  return chosen.subarray(0, count);
}

/** A bounded sample, by fold, in which rare classes keep all their rows. Its weights add up as the data's do. */
export class FoldSample {
  private readonly data: Dataset;
  private readonly seed: number;
  private readonly chances: Float64Array;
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
    this.chances = Float64Array.from(data.classRows, (rows) => quota / rows);
    this.parts = Array.from({ length: folds }, () => []);
  }

  offer(rows: Rows, folds: Uint8Array): void {
    const classes = classesOf(this.data, rows);
    for (const [fold, blocks] of this.parts.entries()) {
      const chosen = drawFromFold(fold, folds, classes, this.chances, this.seed, this.seen);
      if (chosen.length > 0) blocks.push(pickFrom(rows, chosen));
    }
    this.seen += rows.count;
  }

  take(): Rows[] {
    return reweigh(
      this.parts.splice(0).map((blocks) => (blocks.length === 1 ? blocks[0] : joinRows(blocks))),
      this.data,
    );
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
