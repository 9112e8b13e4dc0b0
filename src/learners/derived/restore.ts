// Columns that are computed from a model's inputs before it scores them. fit.ts chooses them.
import type { Design } from '../../data/design.js';
import type { Input } from '../../data/schema.js';
import { DAY_MS } from '../../data/written-date.js';
import type { Restore, SavedParts } from '../contract.js';
import { checkSaved } from '../contract.js';
import { throughDesign } from '../extreme/restore.js';

/** From days since 1970 to the time of day, the weekday (0 is Monday) and the month, all in UTC. */
export const DATE_PARTS = [
  (days: number): number => Math.round((days - Math.floor(days)) * 1440) / 60,
  (days: number): number => new Date((days - 1) * DAY_MS).getUTCDay(),
  (days: number): number => new Date(days * DAY_MS).getUTCMonth(),
];

/**
 * A part of a date, or else a value for each level of a category. Those of column k are in the array `derived/k`,
 * which starts with the value for an unseen level.
 */
export interface DerivedColumn {
  /** The input that it is computed from. */
  readonly from: number;
  /** An index of DATE_PARTS. */
  readonly part?: number;
  /** If present, it is a category with so many levels, and takes its input's place. Otherwise it is added at the end. */
  readonly levels?: number;
}

/** The columns that the learner sees, of which only the types and the counts of levels are known, and how to fill them. */
export function derivedDesign(
  inputs: readonly Input[],
  derived: readonly DerivedColumn[],
  arrays: SavedParts['arrays'],
): [Design, Input[]] {
  const all: unknown[] = [...inputs];
  const writers = derived.map(({ from, part, levels }, k) => {
    const to = levels ? from : all.length;
    const table = arrays[`derived/${k}`];
    const compute = table ? (level: number) => table[level + 1] : DATE_PARTS[part as number];
    checkSaved(!!(inputs[from] && compute));
    all[to] = levels ? { type: 'category', levels: { length: levels } } : { type: 'number' };
    return { from, to, compute };
  });
  const [width, columns] = [inputs.length, all.length];
  function expand(values: ArrayLike<number>, rows: number, out: Float64Array): void {
    for (let row = 0; row < rows; row++) {
      for (let j = 0; j < width; j++) out[row * columns + j] = values[row * width + j];
      for (const { from, to, compute } of writers)
        out[row * columns + to] = compute(values[row * width + from]);
    }
  }
  return [{ columns, plain: false, expand }, all as Input[]];
}

export const restoreDerived =
  (restore: Restore): Restore =>
  (parts, inputs, outcome) => {
    const { derived } = parts.state as { derived?: DerivedColumn[] };
    if (!derived) return restore(parts, inputs, outcome);
    const [design, all] = derivedDesign(inputs, derived, parts.arrays);
    return throughDesign(design, restore(parts, all, outcome));
  };
