// One split: a share of the rows trains, and the rest test.

import { ElrError } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { createRandom, mix, permutation } from '../core/random.js';
import { type Plan, rowsWhere, type Split, type SplitOptions, type Splittable, unitsOf } from './splits.js';

/** A half rounds up, even where the product falls a bit short of it. */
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

/** Whether each row trains. Every stratum gives its share, and at least one unit. */
function draw(labelled: Splittable, share: number, stratify: boolean, seed: number): Uint8Array {
  const units = unitsOf(labelled);
  const sizes: number[] = [];
  for (const label of labelled.targets) sizes[label] = (sizes[label] ?? 0) + 1;
  // A group of mixed classes counts for its rarest.
  const strata = units.map((rows) =>
    stratify ? rows.map((row) => labelled.targets[row]).reduce((a, b) => (sizes[b] < sizes[a] ? b : a)) : 0,
  );
  const order = [...permutation(units.length, createRandom(seed))].sort((a, b) => strata[a] - strata[b]);
  const trains = new Uint8Array(labelled.rows);
  let [seen, taken] = [0, 0];
  order.forEach((unit, at) => {
    const { length } = units[unit];
    seen += length;
    const opens = stratify && strata[unit] !== strata[order[at - 1]];
    if (!opens && taken + length / 2 > trainingSize(seen, share)) return;
    taken += length;
    for (const row of units[unit]) trains[row] = 1;
  });
  return trains;
}

/** The earliest rows train. Equal times stay together, and a group that is tested loses its earlier rows. */
function byTime({ rows, groups }: Splittable, order: Float64Array, share: number): Split {
  const start = order.toSorted()[trainingSize(rows, share)];
  const test = rowsWhere(rows, (row) => order[row] >= start);
  const tested = new Set(groups && Array.from(test, (row) => groups[row]));
  const train = rowsWhere(rows, (row) => order[row] < start && !(groups && tested.has(groups[row])));
  return { repeat: 1, fold: 1, train, test };
}

/** For a cohort of classes. */
export function holdoutPlan(labelled: Splittable, share: number, options: SplitOptions, seed: number): Plan {
  const { repeats = 1, stratify = true } = options;
  return {
    folds: 1,
    repeats,
    *splits() {
      if (labelled.order) return yield checkHoldout(byTime(labelled, labelled.order, share));
      for (let repeat = 1; repeat <= repeats; repeat++) {
        const trains = draw(labelled, share, stratify, mix(seed, repeat));
        const [test, train] = [0, 1].map((side) => rowsWhere(labelled.rows, (row) => trains[row] === side));
        yield checkHoldout({ repeat, fold: 1, train, test });
      }
    },
  };
}
