// Effect curves (partial dependence): the mean answer over some rows, when one input is set to each of several values.
import type { DataWithKeys, WithColumns } from '../api/column-names.js';
import { type Core, coreOf, type Meta } from '../api/model.js';
import { checkAbort } from '../api/run.js';
import type { Model } from '../api/types.js';
import { ElrError, type Warning } from '../core/errors.js';
import { checkOptions, type OptionValues, option, SEED, withDefaults } from '../core/options.js';
import { createRandom, permutation } from '../core/random.js';
import { type Data, openData } from '../data/memory-table.js';
import { findRoles, ROLE_OPTIONS, usableBatches } from '../data/roles.js';
import { pickFrom, Reservoir, type Rows } from '../data/rows.js';
import { type Input, isEmpty } from '../data/schema.js';
import { sampleCapacity } from '../data/survey.js';
import { tableValues } from '../data/table-values.js';
import type { Label } from '../data/values.js';
import { scoreValues } from '../learners/score-job.js';
import { columnOf, dot, sum } from '../linalg/matrix.js';
import { descendingOrder } from '../stats/order.js';
import { answerNames } from '../tasks/index.js';
import { answersOf } from '../tasks/scoring.js';
import { STEP_OPTIONS, stepReporter } from './progress.js';

export const EFFECTS_OPTIONS = {
  weights: ROLE_OPTIONS.weights,
  seed: option(SEED, 'The random seed for the sample of rows.', 1),
  ...STEP_OPTIONS,
};

/** The options of `effects`. */
export interface EffectsOptions extends OptionValues<typeof EFFECTS_OPTIONS> {}

/** One point of an input's curve. */
interface EffectPoint {
  /** A level or a number. A date is in days since 1970. */
  readonly value: Label;
  /** How many rows, of a sample of at most 20,000, have this level or lie nearest to this number. */
  readonly rows: number;
  /** For each of `outputs`, its mean if every row had this value. */
  readonly means: readonly number[];
}

/** What `effects` found. */
export interface Effects {
  /** The probabilities, predictions or risks, named as `elr predict` names its columns. */
  readonly outputs: readonly string[];
  /** Usable rows, and how many of them the means are taken over. */
  readonly rows: number;
  readonly sampled: number;
  /** `range` is the most that any mean changes along the curve. The largest comes first. */
  readonly byInput: readonly {
    readonly name: string;
    readonly range: number;
    readonly points: readonly EffectPoint[];
  }[];
  readonly warnings: readonly Warning[];
}

/** The shares of the rows' weight that lie below the points of a number's curve. */
const SHARES = [0.025, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.975];
const MOST_LEVELS = 20;
/** The means are taken over fewer rows where there are more inputs, so that the time grows with the inputs and not their square. */
const SAMPLE = { values: 20_000, least: 50, most: 1000 };

/** The values to try for one input (see schema.ts), with the rows at or near each. */
type Grid = readonly { readonly value: number; readonly rows: number }[];

/** Weighted quantiles, rounded to about a hundredth of their range so that they are easy to read and no row's own. */
function numberGrid(values: Float64Array, weights: Float64Array): Grid {
  const present = Int32Array.from(values.keys()).filter((row) => !Number.isNaN(values[row]));
  const order = descendingOrder(Float64Array.from(present, (row) => -values[row])).map((at) => present[at]);
  const total = order.reduce((weight, row) => weight + weights[row], 0);
  const quantiles: number[] = [];
  let below = 0;
  for (const row of order) {
    below += weights[row];
    while (below >= total * SHARES[quantiles.length]) quantiles.push(values[row]);
  }
  if (quantiles.length === 0) return [];
  // A rare flag has the same value at every quantile.
  if (quantiles[0] === quantiles.at(-1))
    quantiles.splice(0, Infinity, values[order[0]], quantiles[0], values[order[order.length - 1]]);
  const step = 10 ** Math.floor(Math.log10((quantiles[quantiles.length - 1] - quantiles[0]) / 30));
  const round = (value: number): number =>
    step > 0 ? Number((Math.round(value / step) * step).toPrecision(15)) : value;
  const grid = [...new Set(quantiles.map(round))].map((value) => ({ value, rows: 0 }));
  let at = 0;
  for (const row of order) {
    while (at + 1 < grid.length && values[row] > (grid[at].value + grid[at + 1].value) / 2) at++;
    grid[at].rows++;
  }
  return grid;
}

/** The levels with the most weight, in the model's order. */
function levelGrid(values: Float64Array, weights: Float64Array): Grid {
  const levels = new Map<number, { value: number; rows: number; weight: number }>();
  values.forEach((value, row) => {
    if (!(value >= 0)) return;
    const { rows, weight } = levels.get(value) ?? { rows: 0, weight: 0 };
    levels.set(value, { value, rows: rows + 1, weight: weight + weights[row] });
  });
  const commonest = [...levels.values()].sort((a, b) => b.weight - a.weight).slice(0, MOST_LEVELS);
  return commonest.sort((a, b) => a.value - b.value);
}

async function readSample({ inputs, outcome }: Meta, data: Data, options: EffectsOptions & { seed: number }) {
  const { table } = await openData(
    data,
    inputs.map(({ name }) => name),
  );
  const found = findRoles(table, [], options);
  const readings = new Map(
    found.weights === undefined ? [] : [[found.weights, outcome.reading?.weights ?? {}]],
  );
  const reader = tableValues(inputs, found.table);
  const reservoir = new Reservoir(sampleCapacity(inputs.length), createRandom(options.seed).integer);
  const none = new Float64Array(0);
  let rows = 0;
  for await (const { batch, weights } of usableBatches({ ...found, readings })) {
    checkAbort(options.signal);
    reservoir.offer({ count: batch.rows, values: reader.read(batch), targets: none, weights, groups: none });
    rows += batch.rows;
  }
  const sample = reservoir.take();
  if (!sample) throw new ElrError('BAD_DATA', 'The data has no rows with a weight above 0.');
  return { sample, rows, warnings: reader.warnings() };
}

/** The weighted mean of each answer, with input `j` of every row set to `value`. */
function meansAt(
  { meta, scorer }: Core,
  { count, values, weights }: Rows,
  j: number,
  value: number,
): number[] {
  const changed = values.slice();
  for (let at = j; at < changed.length; at += meta.inputs.length) changed[at] = value;
  const answers = answersOf(meta, scoreValues(scorer, meta, changed) as Float64Array);
  const width = answers.length / count;
  return Array.from({ length: width }, (_, k) => dot(columnOf(answers, k, width), weights) / sum(weights));
}

const labelOf = (input: Input, value: number): Label =>
  input.type === 'number' ? value : input.levels[value];

/** A curve for each input: how the model's mean probability, prediction or risk changes with it. The rows need no labels. */
export function effects<Key extends PropertyKey, Name extends string>(
  model: Model,
  data: DataWithKeys<Key>,
  options?: WithColumns<EffectsOptions, Key, Name>,
): Promise<Effects>;
export async function effects(model: Model, data: Data, options: EffectsOptions = {}): Promise<Effects> {
  checkOptions(options, EFFECTS_OPTIONS, 'effects');
  const settings = withDefaults(options, EFFECTS_OPTIONS);
  const core = coreOf(model);
  const { inputs, outcome } = core.meta;
  const { sample, rows, warnings } = await readSample(core.meta, data, settings);
  const size = Math.max(SAMPLE.least, Math.min(SAMPLE.most, Math.ceil(SAMPLE.values / inputs.length)));
  const some = pickFrom(sample, permutation(sample.count, createRandom(settings.seed)).subarray(0, size));
  const outputs = answerNames(outcome);

  const step = stepReporter(inputs.length, options);
  const byInput: Effects['byInput'][number][] = [];
  for (const [j, input] of inputs.entries()) {
    const gridOf = input.type === 'number' ? numberGrid : levelGrid;
    const grid = isEmpty(input) ? [] : gridOf(columnOf(sample.values, j, inputs.length), sample.weights);
    const points = grid.map(({ value, rows }) => ({
      value: labelOf(input, value),
      rows,
      means: meansAt(core, some, j, value),
    }));
    const ranges = outputs.map((_, k) => {
      const curve = points.map(({ means }) => means[k]);
      return Math.max(...curve) - Math.min(...curve);
    });
    byInput.push({ name: input.name, range: Math.max(0, ...ranges), points });
    await step(grid.length * some.count);
  }
  return { outputs, rows, sampled: some.count, byInput: byInput.sort((a, b) => b.range - a.range), warnings };
}
