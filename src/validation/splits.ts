// Which rows train and which test. Nothing here reads a table or fits a model.

import { ElrError, quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import {
  BOOLEAN,
  either,
  listOf,
  NAME,
  type OptionValues,
  option,
  wholeNumber,
  withDefaults,
} from '../core/options.js';
import { createRandom, mix, permutation, type Random } from '../core/random.js';
import type { Warn } from '../tasks/evaluation.js';
import { evaluatorOf } from '../tasks/evaluators.js';
import { taskOf } from '../tasks/index.js';
import type { LabelledTable } from './labelled-table.js';

export const SPLIT_OPTIONS = {
  folds: option(
    wholeNumber(2, 100_000),
    `The number of folds. The default is 10, or 5 with ${optionName('orderBy')}.`,
  ),
  repeats: option(
    wholeNumber(1, 1000),
    'How many times to repeat the validation, each time with a new random split.',
    1,
  ),
  stratify: option(BOOLEAN, 'Gives every fold the same share of each class, or of the events.', true),
  orderBy: option(
    either(NAME, listOf<number | string | Date>()),
    'Validates in time order, by this column of dates or numbers: each fold trains on earlier rows and tests on the next ones.',
  ),
};
export type SplitOptions = OptionValues<typeof SPLIT_OPTIONS>;

/** `repeat` and `fold` count from 1. Rows are numbered as in the labelled table, in ascending order. */
export interface Split {
  readonly repeat: number;
  readonly fold: number;
  readonly train: Int32Array;
  readonly test: Int32Array;
}

export interface Plan {
  readonly folds: number;
  readonly repeats: number;
  /** The same splits on every call, made one at a time. */
  splits(): Iterable<Split>;
}

export type Splittable = Pick<LabelledTable, 'rows' | 'outcome' | 'targets' | 'groups' | 'order'>;

export const rowsWhere = (rows: number, test: (row: number) => boolean): Int32Array =>
  new Int32Array(rows).map((_, row) => row).filter(test);

/** The rows of each group, or each row alone. */
export function unitsOf({ rows, groups }: Pick<Splittable, 'rows' | 'groups'>): number[][] {
  const units: number[][] = [];
  for (let row = 0; row < rows; row++) {
    const unit = groups ? groups[row] : row;
    units[unit] ??= [];
    units[unit].push(row);
  }
  return units;
}

/**
 * Gives each row's fold. A unit is a group or a single row. The units with the largest share of their strata are
 * assigned first, each to the fold that has least of those strata so far.
 */
function assignFolds(units: number[][], strata: Int32Array, folds: number, random: Random): Int32Array {
  const totals: number[] = [];
  for (const stratum of strata) totals[stratum] = (totals[stratum] ?? 0) + 1;
  // Without jitter, groups that all differ in size would get the same folds in every repeat.
  const shares = units.map(
    (rows) =>
      rows.reduce((share, row) => share + 1 / totals[strata[row]], 0) *
      (rows.length > 1 ? 0.5 + random.uniform() : 1),
  );
  const order = [...permutation(units.length, random)].sort(
    (a, b) => shares[b] - shares[a] || strata[units[a][0]] - strata[units[b][0]],
  );
  const stratumRows = new Float64Array(folds * totals.length);
  const sizes = new Float64Array(folds);
  const foldOf = new Int32Array(strata.length);
  for (const unit of order) {
    let best = 0;
    let least = Infinity;
    for (let fold = 0; fold < folds; fold++) {
      let cost = 0;
      for (const row of units[unit])
        cost += stratumRows[strata[row] * folds + fold] / totals[strata[row]] ** 2;
      if (cost < least || (cost === least && sizes[fold] < sizes[best])) [best, least] = [fold, cost];
    }
    for (const row of units[unit]) {
      foldOf[row] = best;
      stratumRows[strata[row] * folds + best]++;
      sizes[best]++;
    }
  }
  return foldOf;
}

function warnOfFewer(warn: Warn, cause: string, folds: number, wanted: number): void {
  const message = `${cause}, so cross-validation uses ${folds} fold${folds > 1 ? 's' : ''}, not ${wanted}.`;
  if (folds < wanted) warn({ code: 'few-validation-folds', value: folds, message });
}

function shuffledPlan(labelled: Splittable, options: SplitOptions, seed: number, warn: Warn): Plan {
  const { rows, outcome, targets, groups } = labelled;
  const { folds: wanted = 10, repeats, stratify } = withDefaults(options, SPLIT_OPTIONS);
  const units = unitsOf(labelled);
  const noun = groups ? 'group' : 'row';
  if (units.length < 2) throw new ElrError('BAD_DATA', `Cross-validation needs at least two ${noun}s.`);
  let folds = Math.min(wanted, units.length);
  let cause = `There are only ${units.length} ${noun}s`;
  const strata = stratify ? evaluatorOf(outcome).strata(targets) : new Int32Array(rows);
  const { classes } = taskOf(outcome);
  if (stratify && classes) {
    const unitsByClass = classes.map(() => 0);
    for (const unit of units) for (const k of new Set(unit.map((row) => strata[row]))) unitsByClass[k]++;
    const rarest = Math.min(...unitsByClass);
    if (rarest < folds) {
      folds = Math.max(2, rarest);
      cause = `The class ${quote(classes[unitsByClass.indexOf(rarest)])} is in only ${rarest} ${noun}${rarest > 1 ? 's' : ''}`;
    }
  }
  warnOfFewer(warn, cause, folds, wanted);
  return {
    folds,
    repeats,
    *splits() {
      for (let repeat = 1; repeat <= repeats; repeat++) {
        const foldOf = assignFolds(units, strata, folds, createRandom(mix(seed, repeat)));
        for (let fold = 0; fold < folds; fold++) {
          const train = rowsWhere(rows, (row) => foldOf[row] !== fold);
          yield { repeat, fold: fold + 1, train, test: rowsWhere(rows, (row) => foldOf[row] === fold) };
        }
      }
    },
  };
}

/** The times at which the later periods start. Periods have nearly equal numbers of rows, and equal times stay together. */
function periodStarts(order: Float64Array, wanted: number): number[] {
  const sorted = order.toSorted();
  const changes = rowsWhere(sorted.length, (at) => at > 0 && sorted[at] > sorted[at - 1]);
  const count = Math.min(wanted, changes.length);
  let next = 0;
  return Array.from({ length: count }, (_, period) => {
    const distance = (at: number): number =>
      Math.abs(changes[at] - ((period + 1) * sorted.length) / (count + 1));
    while (next < changes.length - (count - period) && distance(next + 1) < distance(next)) next++;
    return sorted[changes[next++]];
  });
}

/** Tests the rows from `start` up to `end`, and trains on the earlier ones, except those of a group that is tested. */
export function splitByTime(
  { rows, groups }: Pick<Splittable, 'rows' | 'groups'>,
  order: Float64Array,
  start: number,
  end = Infinity,
): Pick<Split, 'train' | 'test'> {
  const test = rowsWhere(rows, (row) => order[row] >= start && order[row] < end);
  const tested = new Set(groups && Array.from(test, (row) => groups[row]));
  return {
    train: rowsWhere(rows, (row) => order[row] < start && !(groups && tested.has(groups[row]))),
    test,
  };
}

/** Forward chaining: each fold trains on the earlier periods and tests on the next one. */
function forwardPlan(labelled: Splittable, order: Float64Array, wanted: number, warn: Warn): Plan {
  const starts = periodStarts(order, wanted);
  if (starts.length === 0)
    throw new ElrError(
      'BAD_DATA',
      `${optionName('orderBy')} is the same in every row, so the rows cannot be split into earlier and later ones.`,
    );
  warnOfFewer(warn, `There are only ${starts.length + 1} different times`, starts.length, wanted);
  return {
    folds: starts.length,
    repeats: 1,
    *splits() {
      for (const [at, start] of starts.entries()) {
        const { train, test } = splitByTime(labelled, order, start, starts[at + 1]);
        if (train.length === 0) {
          const cause = 'every earlier row belongs to a group that is in its test set';
          throw new ElrError('BAD_DATA', `Fold ${at + 1} has no rows to train on: ${cause}.`);
        }
        yield { repeat: 1, fold: at + 1, train, test };
      }
    },
  };
}

export function checkSplitOptions({ orderBy, repeats = 1, stratify }: SplitOptions): void {
  if (orderBy === undefined || (repeats === 1 && !stratify)) return;
  const other = optionName(stratify ? 'stratify' : 'repeats');
  throw new ElrError(
    'BAD_OPTION',
    `${optionName('orderBy')} fixes the folds, so it cannot be used with ${other}.`,
  );
}

export function planFolds(labelled: Splittable, options: SplitOptions, seed: number, warn: Warn): Plan {
  return labelled.order
    ? forwardPlan(labelled, labelled.order, options.folds ?? 5, warn)
    : shuffledPlan(labelled, options, seed, warn);
}
