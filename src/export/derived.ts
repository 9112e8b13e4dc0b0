// The derived columns of learners/derived/restore.ts: the parts of dates, and the stand-ins for large categories.
import { type CategoryInput, UNSEEN } from '../data/schema.js';
import { DAY_MS } from '../data/written-date.js';
import { levelSlot } from '../engine/trees/ensemble.js';
import type { SavedParts } from '../learners/contract.js';
import { type DerivedColumn, derivedDesign } from '../learners/derived/restore.js';
import { type Column, levelIndices } from './columns.js';
import type { Graph, Tensor } from './graph.js';

const floor = (g: Graph, x: Tensor): Tensor => g.op('Floor', [x]);
const quotient = (g: Graph, x: Tensor, divisor: number): Tensor => floor(g, g.div(x, divisor));
/** Never negative, which ONNX's `Mod` does not offer for doubles. */
const remainder = (g: Graph, x: Tensor, divisor: number): Tensor =>
  g.sub(x, g.mul(quotient(g, x, divisor), divisor));

/** The day that a `Date` would be in. It drops any fraction of a millisecond, toward 1970. */
function wholeDay(g: Graph, days: Tensor): Tensor {
  const milliseconds = g.mul(g.op('Sign', [days]), floor(g, g.op('Abs', [g.mul(days, DAY_MS)])));
  return quotient(g, milliseconds, DAY_MS);
}

const MARCH_2000 = Date.UTC(2000, 2, 1) / DAY_MS;
const DAYS_IN_400_YEARS = 146_097;
const DAYS_IN_4_YEARS = 1461;
const DAYS_FROM_MARCH_TO_JULY = 153;
/** `getUTCDay` of the first of January 1970. */
const THURSDAY = 4;

/** Years are counted from March, so that a leap day is the last day of its year, and of its four years or centuries. */
function month(g: Graph, days: Tensor): Tensor {
  // The day within one of the four parts of a cycle, of which the last is a day longer than the others.
  const withinQuarter = (day: Tensor, cycle: number): Tensor =>
    quotient(g, remainder(g, g.add(g.mul(day, 4), 3), cycle), 4);
  const ofCentury = withinQuarter(g.sub(wholeDay(g, days), MARCH_2000), DAYS_IN_400_YEARS);
  const ofYear = withinQuarter(ofCentury, DAYS_IN_4_YEARS);
  // The lengths of the months repeat after five of them.
  const sinceMarch = quotient(g, g.add(g.mul(ofYear, 5), 2), DAYS_FROM_MARCH_TO_JULY);
  return remainder(g, g.add(sinceMarch, 2), 12);
}

/** The time of day, the weekday and the month, in the order of DATE_PARTS. */
export const DATE_PART_GRAPHS: readonly ((g: Graph, days: Tensor) => Tensor)[] = [
  (g, days) => g.div(floor(g, g.add(g.mul(g.sub(days, floor(g, days)), 1440), 0.5)), 60),
  (g, days) => remainder(g, g.add(wholeDay(g, g.sub(days, 1)), THURSDAY), 7),
  month,
];

/** A category's value in a table that starts with the unseen level. The result is a category too if `isLevel`. */
function lookUp(g: Graph, { input, values }: Column, table: Float64Array, isLevel: boolean): Tensor {
  const bySlot = [NaN, ...[UNSEEN, ...levelIndices(input as CategoryInput)].map((level) => table[level + 1])];
  const constant = isLevel
    ? g.constant(bySlot.map(levelSlot), [bySlot.length], 'int64')
    : g.constant(bySlot, [bySlot.length]);
  return g.op('Gather', [constant, values]);
}

/** The columns that the learner saw. */
export function withDerived(g: Graph, { state, arrays }: SavedParts, columns: readonly Column[]): Column[] {
  const { derived = [] } = state as { derived?: readonly DerivedColumn[] };
  const all = columns.map(({ values }) => values);
  derived.forEach(({ from, part, levels }, k) => {
    const table = arrays[`derived/${k}`];
    all[levels ? from : all.length] = table
      ? lookUp(g, columns[from], table, Boolean(levels))
      : DATE_PART_GRAPHS[part as number](g, columns[from].values);
  });
  const own = columns.map(({ input }) => input);
  const [, inputs] = derivedDesign(own, derived, arrays);
  return inputs.map((input, j) => ({ input, values: all[j] }));
}
