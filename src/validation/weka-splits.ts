// Weka's percentage split and cross-validation, row for row and in its order of training rows.
import { ElrError } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { checkHoldout, trainingSize } from './holdout.js';
import type { LabelledTable } from './labelled-table.js';
import type { Plan } from './splits.js';

const MULTIPLIER = 0x5deece66dn;
const LEFT_OUT = -1;

/** `nextInt` of `java.util.Random`, as the Java specification defines it. */
function javaRandom(seed: number): (below: number) => number {
  let state = BigInt(seed) ^ MULTIPLIER;
  const next31 = (): number => {
    state = BigInt.asUintN(48, state * MULTIPLIER + 11n);
    return Number(state >> 17n);
  };
  return (below) => {
    if ((below & (below - 1)) === 0) return Math.floor(next31() / (2 ** 31 / below));
    let bits = next31();
    while (bits - (bits % below) + below > 2 ** 31) bits = next31();
    return bits % below;
  };
}

function swap(rows: Int32Array, i: number, j: number): void {
  [rows[i], rows[j]] = [rows[j], rows[i]];
}

function shuffle(rows: Int32Array, nextInt: (below: number) => number): Int32Array {
  for (let j = rows.length - 1; j > 0; j--) swap(rows, j, nextInt(j + 1));
  return rows;
}

/** Brings each class's rows together, and then takes every `folds`-th row in turn. */
function stratify(rows: Int32Array, classOf: (row: number) => number, folds: number): Int32Array {
  for (let i = 1; i < rows.length; i++) {
    const label = classOf(rows[i - 1]);
    for (let j = i; j < rows.length; j++) if (classOf(rows[j]) === label) swap(rows, i++, j);
  }
  const dealt = new Int32Array(rows.length);
  for (let start = 0, to = 0; start < folds; start++)
    for (let at = start; at < rows.length; at += folds) dealt[to++] = rows[at];
  return dealt;
}

/** Each repeat takes the next seed. A split's rows are in Weka's order, not ascending. */
export function wekaPlan(
  {
    tableRows,
    positions,
    targets,
    rows,
  }: Pick<LabelledTable, 'tableRows' | 'positions' | 'targets' | 'rows'>,
  { holdout, folds = 10, repeats = 1 }: { holdout?: number; folds?: number; repeats?: number },
  seed: number,
): Plan {
  if (holdout === undefined && folds > rows)
    throw new ElrError('BAD_DATA', `There are only ${rows} rows, too few for ${optionName('folds', folds)}.`);
  // Rows with no class are shuffled with the rest, and only then dropped.
  const all = new Int32Array(tableRows).fill(LEFT_OUT);
  positions.forEach((position, row) => {
    all[position] = row;
  });
  const usable = (part: Int32Array): Int32Array => part.filter((row) => row !== LEFT_OUT);
  return {
    folds: holdout === undefined ? folds : 1,
    repeats,
    *splits() {
      for (let repeat = 1; repeat <= repeats; repeat++) {
        const nextInt = javaRandom(seed + repeat - 1);
        const shuffled = shuffle(all.slice(), nextInt);
        if (holdout !== undefined) {
          const size = trainingSize(tableRows, holdout);
          const [train, test] = [shuffled.subarray(0, size), shuffled.subarray(size)].map(usable);
          yield checkHoldout({ repeat, fold: 1, train, test });
          continue;
        }
        const order = stratify(shuffled, (row) => targets[row] ?? LEFT_OUT, folds);
        for (let fold = 1, first = 0; fold <= folds; fold++) {
          const end = first + Math.floor(tableRows / folds) + Number(fold <= tableRows % folds);
          const others = order.filter((_, at) => at < first || at >= end);
          const [train, test] = [shuffle(others, nextInt), order.subarray(first, end)].map(usable);
          if (test.length > 0) yield { repeat, fold, train, test };
          first = end;
        }
      }
    },
  };
}
