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
import { classificationMetrics } from '../stats/classification.js';
import { rolesFor } from '../tasks/dataset.js';
import { taskOf } from '../tasks/index.js';
import { targetFigures } from '../tasks/regression/figures.js';
import { outputCount } from '../tasks/scoring.js';
import { horizonFigures } from '../tasks/survival/figures.js';
import { meanAndSd } from './figures.js';
import { STEP_OPTIONS, stepReporter } from './progress.js';
import { LABEL_OPTIONS, noRows, predictionsOf } from './scored.js';

const CLASS_METRICS = ['logLoss', 'auc', 'brier', 'accuracy'] as const;
const TARGET_METRICS = ['rmse', 'mae', 'r2'] as const;
const HORIZON_METRICS = ['concordance', 'auc', 'brier'] as const;
const METRICS = { classifier: CLASS_METRICS, regressor: TARGET_METRICS, survival: HORIZON_METRICS };
const HIGHER_IS_BETTER: readonly Metric[] = ['concordance', 'auc', 'accuracy', 'r2'];

type ClassMetric = (typeof CLASS_METRICS)[number];
type TargetMetric = (typeof TARGET_METRICS)[number];
type HorizonMetric = (typeof HORIZON_METRICS)[number];
type Metric = ClassMetric | TargetMetric | HorizonMetric;

export const IMPORTANCE_OPTIONS = {
  ...LABEL_OPTIONS,
  metric: option(
    oneOf<Metric[]>(...new Set(Object.values(METRICS).flat())),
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

function measure(meta: Meta, { targets, weights }: Rows, scores: Float64Array, metric: Metric): number {
  const { outcome, threshold } = meta;
  const predicted = predictionsOf(meta, scores);
  if (outcome.kind === 'classifier') {
    const settings = { classes: outcome.classes.length, positive: outcome.positive, threshold, weights };
    return classificationMetrics(targets, predicted.values, settings)[metric as ClassMetric];
  }
  const observations = { outcome, targets, weights };
  if (outcome.kind === 'survival')
    return meanAndSd(
      outcome.horizons.map((_, k) => horizonFigures(observations, predicted, k)()[metric as HorizonMetric]),
    ).mean;
  return meanAndSd(
    outcome.targets.map((_, k) => targetFigures(observations, predicted, k)()[metric as TargetMetric]),
  ).mean;
}

/** Permutation importance: how much worse a model does on labelled rows when one input column is shuffled. */
export async function importance(
  model: Model,
  data: Data,
  options: ImportanceOptions = {},
): Promise<Importance> {
  const { meta, scorer } = coreOf(model);
  const { inputs, outcome } = meta;
  const metrics = METRICS[outcome.kind];
  checkOptions(options, { ...IMPORTANCE_OPTIONS, metric: oneOf(...metrics) }, 'importance');
  const several = outcome.kind === 'regressor' && outcome.targets.length > 1;
  const { metric = several ? 'r2' : metrics[0], repeats, seed } = withDefaults(options, IMPORTANCE_OPTIONS);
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
    throw new ElrError(
      'BAD_DATA',
      `${outcome.kind === 'survival' ? 'These rows have too few events or survivors' : 'The target is the same in every row'}, so there is no ${metric} to measure.`,
    );
  const step = stepReporter(inputs.length * repeats, options);
  const byInput: Importance['byInput'][number][] = [];
  for (const [j, { name }] of inputs.entries()) {
    const original = new Float64Array(count).map((_, row) => values[row * inputs.length + j]);
    const losses: number[] = [];
    for (let repeat = 0; repeat < repeats; repeat++) {
      // Every column gets the same shuffles, so that their differences are less a matter of chance.
      const order = permutation(count, createRandom(mix(seed, repeat)));
      for (let row = 0; row < count; row++) values[row * inputs.length + j] = original[order[row]];
      losses.push(HIGHER_IS_BETTER.includes(metric) ? baseline - measureNow() : measureNow() - baseline);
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
