import type { DataWithKeys, WithColumns } from '../api/column-names.js';
import { coreOf, type Meta } from '../api/model.js';
import { checkAbort } from '../api/run.js';
import type { Model } from '../api/types.js';
import { ElrError, type Warning } from '../core/errors.js';
import {
  checkOptions,
  type OptionValues,
  oneOf,
  option,
  SEED,
  wholeNumber,
  withDefaults,
} from '../core/options.js';
import { createRandom, mix, permutation } from '../core/random.js';
import type { Data } from '../data/memory-table.js';
import { type LeftOut, type Roles, usableBatches } from '../data/roles.js';
import { pickFrom, Reservoir, type Rows } from '../data/rows.js';
import { sampleCapacity } from '../data/survey.js';
import { tableValues } from '../data/table-values.js';
import { columnOf } from '../linalg/matrix.js';
import { rolesFor } from '../tasks/dataset.js';
import type { Metric } from '../tasks/evaluators.js';
import { EVALUATIONS, evaluationOf, evaluatorOf } from '../tasks/evaluators.js';
import { taskOf, taskTypeOf } from '../tasks/index.js';
import { outputCount } from '../tasks/scoring.js';
import { meanAndSd } from './figures.js';
import { STEP_OPTIONS, stepReporter } from './progress.js';
import { LABEL_OPTIONS, noRows } from './scored.js';

const METRICS = Object.values(EVALUATIONS).flatMap(({ metrics }) => Object.keys(metrics) as Metric[]);

/** One shuffle covers about this many values, but no fewer rows than this. */
const SHUFFLED = { values: 100_000, leastRows: 250 };

export const IMPORTANCE_OPTIONS = {
  ...LABEL_OPTIONS,
  metric: option(
    oneOf<Metric[]>(...new Set(METRICS)),
    'The metric by which importance is measured. The default is logLoss for classes, rmse for one target, r2 for several and concordance for survival.',
  ),
  repeats: option(wholeNumber(1, 1000), 'The number of shuffles of each column.', 5),
  seed: option(SEED, 'The random seed for the shuffles and the sample of rows.', 1),
  ...STEP_OPTIONS,
};

/** The options of `importance`. */
export interface ImportanceOptions extends OptionValues<typeof IMPORTANCE_OPTIONS> {}

/** What `importance` found. */
export interface Importance {
  readonly metric: Metric;
  /** The metric with nothing shuffled. */
  readonly baseline: number;
  readonly repeats: number;
  /** Usable rows, and how many of them were drawn to be shuffled: 20,000 at most. */
  readonly rows: number;
  readonly sampled: number;
  readonly leftOut: LeftOut;
  /** How much worse the metric gets, as its mean and standard deviation over the shuffles. Largest first. */
  readonly byInput: readonly { readonly name: string; readonly mean: number; readonly sd: number }[];
  readonly warnings: readonly Warning[];
}

async function readSample({ inputs, outcome }: Meta, roles: Roles, seed: number, signal?: AbortSignal) {
  const reader = tableValues(inputs, roles.table);
  const readTargets = taskOf(outcome).reader(roles);
  const reservoir = new Reservoir(sampleCapacity(inputs.length), createRandom(seed).integer);
  const leftOut = { missingTarget: 0, zeroWeight: 0 };
  let rows = 0;
  for await (const { batch, weights, positions } of usableBatches(roles, leftOut)) {
    checkAbort(signal);
    const groups = new Float64Array(positions);
    reservoir.offer({
      count: batch.rows,
      values: reader.read(batch),
      targets: readTargets(batch),
      weights,
      groups,
    });
    rows += batch.rows;
  }
  const sample = reservoir.take();
  if (!sample) throw noRows();
  if (rows < 2)
    throw new ElrError(
      'BAD_DATA',
      'Importance is measured by shuffling values between rows, so it needs more than one row.',
    );
  return { sample, rows, leftOut, warnings: reader.warnings() };
}

/** The metric of these raw scores, averaged over the parts of the outcome. */
function measure(meta: Meta, { targets, weights }: Rows, scores: Float64Array, metric: Metric): number {
  const { predictions, parts, figures, basicFigures = figures } = evaluatorOf(meta.outcome);
  const [observations, predicted] = [{ outcome: meta.outcome, targets, weights }, predictions(meta, scores)];
  const ofPart = (part: number): number =>
    (basicFigures(observations, predicted, part)() as Record<Metric, number>)[metric];
  return meanAndSd(Array.from({ length: parts }, (_, part) => ofPart(part))).mean;
}

/**
 * The rows of one repeat. Scoring a row takes longer the more inputs it has, so a wide table's repeats each take a
 * different part of the sample. The time then grows with the inputs, and not with their square.
 */
function rowsToShuffle(sample: Rows, inputs: number, seed: number, repeat: number): Rows {
  const size = Math.max(SHUFFLED.leastRows, Math.ceil(SHUFFLED.values / inputs));
  if (size >= sample.count) return sample;
  const order = permutation(sample.count, createRandom(~seed));
  return pickFrom(
    sample,
    order.subarray(0, size).map((_, at) => order[(repeat * size + at) % sample.count]),
  );
}

/** Permutation importance: how much worse a model does on labelled rows when one input column is shuffled. */
export function importance<Key extends PropertyKey, Name extends string>(
  model: Model,
  data: DataWithKeys<Key>,
  options?: WithColumns<ImportanceOptions, Key, Name>,
): Promise<Importance>;
export async function importance(
  model: Model,
  data: Data,
  options: ImportanceOptions = {},
): Promise<Importance> {
  const { meta, scorer } = coreOf(model);
  const { inputs, outcome } = meta;
  const { metrics } = evaluationOf(taskTypeOf(outcome));
  checkOptions(options, { ...IMPORTANCE_OPTIONS, metric: oneOf(...Object.keys(metrics)) }, 'importance');
  const { metric: usual, whyMissing } = evaluatorOf(outcome).importance;
  const { metric = usual as Metric, repeats, seed } = withDefaults(options, IMPORTANCE_OPTIONS);
  const { sample, ...facts } = await readSample(
    meta,
    await rolesFor(meta, data, options),
    seed,
    options.signal,
  );

  function measureOn(rows: Rows): number {
    const scores = new Float64Array(rows.count * outputCount(outcome));
    scorer.score(rows.values, rows.count, scores);
    return measure(meta, rows, scores, metric);
  }
  const baseline = measureOn(sample);
  if (Number.isNaN(baseline))
    throw new ElrError('BAD_DATA', `${whyMissing}, so there is no ${metric} to measure.`);
  const step = stepReporter(inputs.length * repeats, options);
  const losses = inputs.map((): number[] => []);
  for (let repeat = 0; repeat < repeats; repeat++) {
    const part = rowsToShuffle(sample, inputs.length, seed, repeat);
    const ofPart = part === sample ? baseline : measureOn(part);
    // A part may lack a rare class, and then has no metric.
    const [rows, before] = Number.isNaN(ofPart) ? [sample, baseline] : [part, ofPart];
    const { count, values } = rows;
    // Every column gets the same shuffle, so that their differences are less a matter of chance.
    const order = permutation(count, createRandom(mix(seed, repeat)));
    for (const j of inputs.keys()) {
      const original = columnOf(values, j, inputs.length).slice();
      for (let row = 0; row < count; row++) values[row * inputs.length + j] = original[order[row]];
      const after = measureOn(rows);
      losses[j].push(metrics[metric] === 'higher' ? before - after : after - before);
      for (let row = 0; row < count; row++) values[row * inputs.length + j] = original[row];
      await step(count);
    }
  }
  const byInput = inputs.map(({ name }, j) => ({ name, ...meanAndSd(losses[j]) }));
  return {
    metric,
    baseline,
    repeats,
    ...facts,
    sampled: sample.count,
    byInput: byInput.sort((a, b) => b.mean - a.mean),
  };
}
