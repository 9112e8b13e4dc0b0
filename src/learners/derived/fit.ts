// Gives a learner more useful columns in place of large categories, and beside dates. docs/explanations/trees.md has the method.

import { type ColumnFacts, LARGE_CATEGORY } from '../../data/column-survey.js';
import { designRows, designWidth } from '../../data/design.js';
import { presentValues, quantiles } from '../../data/quantiles.js';
import type { Rows } from '../../data/rows.js';
import { MAX_COLUMNS } from '../../data/scaling.js';
import type { Input } from '../../data/schema.js';
import { withValues } from '../../data/survey.js';
import { sum } from '../../linalg/matrix.js';
import type { Dataset } from '../../tasks/dataset.js';
import { type Learner, type Run, withHeldOutValues } from '../contract.js';
import { type Effect, effectFold, type LevelEffects, levelEffects } from './level-effects.js';
import { DATE_PARTS, type DerivedColumn, derivedDesign, restoreDerived } from './restore.js';

/** A large category keeps at most this many levels apart, each with at least so many rows. */
const COMMON = { levels: 32, rows: 50 };
/** Where the levels of all the inputs are too many, the categories share about this many columns. */
const SHARED_COLUMNS = 1000;
/** For each of DATE_PARTS, the days that the dates must span. Over fewer, the part would only repeat the trend. */
const LEAST_SPANS = [2, 14, 360];

interface Plan extends DerivedColumn {
  readonly table?: Float64Array;
  readonly effect?: Effect;
}

function planDates({ inputs, facts }: Dataset): Plan[] {
  return inputs.flatMap((input, from) => {
    if (input.type !== 'number' || !input.date) return [];
    const { values } = facts[from];
    return DATE_PARTS.flatMap((compute, part) => {
      const varies = values.some((days) => compute(days) !== compute(values[0]));
      return varies && input.range[1] - input.range[0] >= LEAST_SPANS[part] ? { from, part } : [];
    });
  });
}

/** The most levels that a category may have and stay as it is. */
function levelLimit(inputs: readonly Input[]): number {
  const columnsUnder = (limit: number): number =>
    sum(
      inputs.map(
        (input) => Math.min(limit, designWidth(input)) + +(input.missing > 0) + ('date' in input ? 3 : 0),
      ),
    );
  let limit = LARGE_CATEGORY;
  if (columnsUnder(limit) > MAX_COLUMNS) while (limit > 2 && columnsUnder(limit) > SHARED_COLUMNS) limit--;
  return limit;
}

/** A category of the common levels and one for all others, and a number for each effect: at most `room` columns in all. */
function planCategory(from: number, { counts, effects }: LevelEffects, room: number): Plan[] {
  const kept = effects.slice(0, Math.min(COMMON.levels, room >> 1));
  const common = [...counts.keys()]
    .filter((index) => counts[index] >= COMMON.rows)
    .sort((a, b) => counts[b] - counts[a])
    .slice(0, Math.min(COMMON.levels, room - kept.length - 1));
  const table = new Float64Array(counts.length);
  for (const [rank, index] of common.entries()) table[index] = rank + 1;
  return [
    { from, levels: common.length + 1, table },
    ...kept.map((effect) => ({ from, table: effect.table, effect })),
  ];
}

async function planCategories(data: Dataset, run: Run): Promise<Plan[]> {
  const limit = levelLimit(data.inputs);
  const large = [...data.inputs.keys()].filter(
    (j) => designWidth(data.inputs[j]) > limit || data.facts[j].large,
  );
  if (large.length === 0) return [];
  const found = await levelEffects(data, large, run);
  return large.flatMap((from, k) => planCategory(from, found[k], limit));
}

/** What the survey would have found of a derived column, from its values in the sample. */
function describe({ levels, part, effect }: Plan, source: Input, values: Float64Array): [Input, ColumnFacts] {
  if (levels) {
    const shares = new Array<number>(levels).fill(0);
    for (const level of values) shares[level] += 1 / values.length;
    const { name, missing } = source;
    return [
      { name, type: 'category', levels: [...shares.keys()], commonest: 0, missing },
      { twoValued: true, values: new Float64Array(0), shares },
    ];
  }
  const [low = 0, fill = 0, high = 0] = quantiles(values, [0, 0.5, 1]);
  // Its input says where it is blank, so it needs no flag of its own.
  const name = `${source.name}\0${part ?? effect?.output}`;
  return [
    { name, type: 'number', range: [low, high], fill, missing: 0 },
    { twoValued: values.every((value) => value === low || value === high), values, shares: [] },
  ];
}

/** The data with its derived columns. A row's effects come from the other folds, so they never hold its own outcome. */
function derive(
  data: Dataset,
  plans: readonly Plan[],
  arrays: Record<string, Float64Array>,
  seed: number,
): Dataset {
  const [design] = derivedDesign(data.inputs, plans, arrays);
  const width = data.inputs.length;
  let added = width;
  const places = plans.map(({ from, levels }) => (levels ? from : added++));
  const derived = withValues(data, ({ count, values, groups }: Rows) => {
    const out = designRows(design, values, count);
    plans.forEach(({ from, effect }, k) => {
      for (let row = 0; effect && row < count; row++) {
        const index = values[row * width + from] + 1;
        if (index >= 0)
          out[row * design.columns + places[k]] = effect.without(effectFold(seed, groups[row]), index);
      }
    });
    return out;
  });
  const [inputs, facts] = [[...data.inputs], [...data.facts]];
  plans.forEach((plan, k) => {
    const values = presentValues(derived.sample.values, design.columns, places[k]);
    [inputs[places[k]], facts[places[k]]] = describe(plan, data.inputs[plan.from], values);
  });
  return { ...derived, inputs, facts };
}

/** The values of the `width` inputs in derived rows. The level of a category that was replaced is lost, and so is blank. */
function inputValues({ count, values }: Rows, width: number, plans: readonly Plan[]): Float64Array {
  const replaced = new Set(plans.flatMap(({ from, levels }) => (levels ? from : [])));
  return new Float64Array(count * width).map((_, at) =>
    replaced.has(at % width) ? NaN : values[(Math.floor(at / width) * values.length) / count + (at % width)],
  );
}

/** The learner, whose state must be a record, made to take large categories and to use the parts of dates. */
export const withDerivedColumns = <Given>(learner: Learner<Given>): Learner<Given> => ({
  ...learner,
  largeCategories: true,
  async fit(data, options, run) {
    const plans = [...planDates(data), ...(await planCategories(data, run))];
    if (plans.length === 0) return learner.fit(data, options, run);
    const tables = Object.fromEntries(
      plans.flatMap(({ table }, k) => (table ? [[`derived/${k}`, table]] : [])),
    );
    const trained = await learner.fit(derive(data, plans, tables, run.seed), options, run);
    const derived = plans.map(({ from, part, levels }): DerivedColumn => ({ from, part, levels }));
    return {
      ...withHeldOutValues(trained, (rows) => inputValues(rows, data.inputs.length, plans)),
      state: { ...(trained.state as object), derived },
      arrays: { ...trained.arrays, ...tables },
    };
  },
  restore: restoreDerived(learner.restore),
});
