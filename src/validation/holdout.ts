// One split: a share of the rows trains, and the rest test.

import { ElrError } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { numberThat, withDefaults } from '../core/options.js';
import { createRandom, mix, permutation } from '../core/random.js';
import {
  type Plan,
  rowsWhere,
  SPLIT_OPTIONS,
  type Split,
  type SplitOptions,
  type Splittable,
  splitByTime,
  unitsOf,
} from './splits.js';

export const TRAINING_SHARE = numberThat(
  'the share of the rows to train on, between 0 and 1',
  (share) => share > 0 && share < 1,
);

/** Rows to split, with the stratum of each. */
type Stratified = Pick<Splittable, 'rows' | 'groups' | 'order'> & {
  readonly strata: ArrayLike<number> & Iterable<number>;
};

/** The number of training rows. A half rounds up, even where floating-point error leaves the product just short of it. */
export const trainingSize = (rows: number, share: number): number =>
  Math.round(Number((rows * share).toPrecision(14)));

export function checkHoldout(split: Split): Split {
  if (split.train.length > 0 && split.test.length > 0) return split;
  const side = split.test.length > 0 ? 'train' : 'test';
  throw new ElrError(
    'BAD_DATA',
    `The holdout leaves no row to ${side} on. Give another share in ${optionName('holdout')}.`,
  );
}

/** Gives 1 for each row that trains. Every stratum gives its share of the rows, and at least one row or group. */
function draw(labelled: Stratified, share: number, stratify: boolean, seed: number): Uint8Array {
  const units = unitsOf(labelled);
  const sizes: number[] = [];
  for (const label of labelled.strata) sizes[label] = (sizes[label] ?? 0) + 1;
  // A group with rows of several strata belongs to the rarest of them.
  const strata = units.map((rows) =>
    stratify ? rows.map((row) => labelled.strata[row]).reduce((a, b) => (sizes[b] < sizes[a] ? b : a)) : 0,
  );
  const order = [...permutation(units.length, createRandom(seed))].sort((a, b) => strata[a] - strata[b]);
  const trains = new Uint8Array(labelled.rows);
  let [seen, taken] = [0, 0];
  order.forEach((unit, at) => {
    const { length } = units[unit];
    seen += length;
    const isFirst = stratify && strata[unit] !== strata[order[at - 1]];
    if (!isFirst && taken + length / 2 > trainingSize(seen, share)) return;
    taken += length;
    for (const row of units[unit]) trains[row] = 1;
  });
  return trains;
}

/** With an order, the earliest rows train, and equal times stay together. Otherwise the split is random. */
export function holdoutPlan(labelled: Stratified, share: number, options: SplitOptions, seed: number): Plan {
  const { repeats, stratify } = withDefaults(options, SPLIT_OPTIONS);
  const { rows, order } = labelled;
  return {
    folds: 1,
    repeats,
    *splits() {
      if (order) {
        const start = order.toSorted()[trainingSize(rows, share)];
        return yield checkHoldout({ repeat: 1, fold: 1, ...splitByTime(labelled, order, start) });
      }
      for (let repeat = 1; repeat <= repeats; repeat++) {
        const trains = draw(labelled, share, stratify, mix(seed, repeat));
        const [test, train] = [0, 1].map((side) => rowsWhere(labelled.rows, (row) => trains[row] === side));
        yield checkHoldout({ repeat, fold: 1, train, test });
      }
    },
  };
}
