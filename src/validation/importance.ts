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
import { Reservoir, type Rows } from '../data/rows.js';
import { sampleCapacity } from '../data/survey.js';
import { tableValues } from '../data/table-values.js';
import { rolesFor } from '../tasks/dataset.js';
import type { Metric } from '../tasks/evaluators.js';
import { EVALUATIONS, evaluationOf, evaluatorOf } from '../tasks/evaluators.js';
import { taskOf, taskTypeOf } from '../tasks/index.js';
import { outputCount } from '../tasks/scoring.js';
import { meanAndSd } from './figures.js';
import { STEP_OPTIONS, stepReporter } from './progress.js';
import { LABEL_OPTIONS, noRows } from './scored.js';

const METRICS = Object.values(EVALUATIONS).flatMap(({ metrics }) => Object.keys(metrics) as Metric[]);

export const IMPORTANCE_OPTIONS = {
  ...LABEL_OPTIONS,
  metric: option(
    oneOf<Metric[]>(...new Set(METRICS)),
    'The figure that shuffling makes worse; by default logLoss for classes, rmse for one target, r2 for several and concordance for survival.',
  ),
  repeats: option(wholeNumber(1, 1000), 'The number of shuffles of each column.', 5),
  seed: option(SEED, 'Decides the shuffles and the sample of rows.', 1),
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
  if (rows < 2) throw new ElrError('BAD_DATA', 'One row cannot be shuffled: importance needs many.');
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

/** Permutation importance: how much worse a model does on labelled rows when one input column is shuffled. */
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

  const { count, values } = sample;
  const scores = new Float64Array(count * outputCount(outcome));
  const measureNow = (): number => {
    scorer.score(values, count, scores);
    return measure(meta, sample, scores, metric);
  };
  const baseline = measureNow();
  if (Number.isNaN(baseline))
    throw new ElrError('BAD_DATA', `${whyMissing}, so there is no ${metric} to measure.`);
  const step = stepReporter(inputs.length * repeats, options);
  const byInput: Importance['byInput'][number][] = [];
  for (const [j, { name }] of inputs.entries()) {
    const original = new Float64Array(count).map((_, row) => values[row * inputs.length + j]);
    const losses: number[] = [];
    for (let repeat = 0; repeat < repeats; repeat++) {
      // Every column gets the same shuffles, so that their differences are less a matter of chance.
      const order = permutation(count, createRandom(mix(seed, repeat)));
      for (let row = 0; row < count; row++) values[row * inputs.length + j] = original[order[row]];
      losses.push(metrics[metric] === 'higher' ? baseline - measureNow() : measureNow() - baseline);
      await step(count);
    }
    for (let row = 0; row < count; row++) values[row * inputs.length + j] = original[row];
    byInput.push({ name, ...meanAndSd(losses) });
  }
  return {
    metric,
    baseline,
    repeats,
    ...facts,
    sampled: count,
    byInput: byInput.sort((a, b) => b.mean - a.mean),
  };
}
