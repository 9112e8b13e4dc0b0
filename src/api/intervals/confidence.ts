// Confidence intervals for probabilities and risks. The whole fit is repeated on halves of the rows, with other seeds,
// and only a model of how much the refits disagree is kept. docs/explanations/intervals.md says what the intervals cover.

import { ElrError } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { BOOLEAN, type OptionValues, option } from '../../core/options.js';
import { mix } from '../../core/random.js';
import { selectRows } from '../../data/columns.js';
import { groupReader, type Roles, usableBatches } from '../../data/roles.js';
import { concatenate } from '../../data/rows.js';
import type { Batch } from '../../data/table.js';
import { tableValues } from '../../data/table-values.js';
import type { Run } from '../../learners/contract.js';
import { scoreValues } from '../../learners/score-job.js';
import { columnOf, dot, pickRows, sum } from '../../linalg/matrix.js';
import { criticalValue } from '../../stats/level.js';
import { answerNames, type TaskOptions } from '../../tasks/index.js';
import { answersOf } from '../../tasks/scoring.js';
import { createModel } from '../learners.js';
import { coreOf } from '../model.js';
import type { Model } from '../types.js';
import { fitSpread, saveSpread } from './spread.js';

/** The rows are split in two this many times. A split with a half that cannot be fitted is replaced, up to MAX_TRIES in all. */
const SPLITS = 10;
const MAX_TRIES = 30;
/** The errors that say a half has too little in it, such as no event. */
const TOO_LITTLE = ['BAD_DATA', 'BAD_OPTION', 'SINGULAR'];
/** The refits are compared on at most this many rows. */
const MAX_ROWS = 4000;
const TREES = { depth: 4, maxTrees: 60, firstRate: 0.2, bins: 32 };
/** A probability counts as at least this far from 0 and 1. */
const LEAST = 1e-6;

export const CONFIDENCE_OPTIONS = {
  confidenceIntervals: option(
    BOOLEAN,
    'Lets the model give a confidence interval for each probability or risk. This takes 20 more fits, each on half of the rows.',
  ),
};

export function checkConfidenceOptions(options: TaskOptions & OptionValues<typeof CONFIDENCE_OPTIONS>): void {
  if (!options.confidenceIntervals || options.task !== 'regression') return;
  throw new ElrError(
    'BAD_OPTION',
    `${optionName('confidenceIntervals')} is for probabilities and risks. A regressor has prediction intervals without it.`,
  );
}

/** A half must read as categories the columns that the whole table did. It needs no threshold. */
export const refitOptions = ({ inputs }: Model, { table }: Roles) => ({
  categorical: inputs.flatMap(({ name, type }) =>
    type === 'category' && table.names.includes(name) ? name : [],
  ),
  threshold: undefined,
});

/** Fits the same model to other rows. */
export type Refit = (roles: Roles, run: Run) => Promise<Model>;

/** Which half of a split a group is in. */
const sideOf = (seed: number, group: number): number => mix(seed, group) >>> 31;

/** The usable rows that pass a test of their group and of their number among the usable rows. */
async function* rowsWhere(roles: Roles, test: (group: number, index: number) => boolean) {
  const readGroups = groupReader(roles, 0);
  let first = 0;
  for await (const { batch, weights, positions } of usableBatches(roles)) {
    const groups = readGroups(batch) ?? new Float64Array(positions);
    const kept = [...groups.keys()].filter((row) => test(groups[row], first + row));
    first += batch.rows;
    if (kept.length > 0)
      yield {
        batch: selectRows(batch, kept),
        groups: pickRows(groups, 1, kept),
        weights: pickRows(weights, 1, kept),
      };
  }
}

function halfOf(roles: Roles, seed: number, side: number): Roles {
  async function* batches(): AsyncGenerator<Batch> {
    for await (const { batch } of rowsWhere(roles, (group) => sideOf(seed, group) === side)) yield batch;
  }
  const { names, declared, reading } = roles.table;
  return { ...roles, table: { names, declared, reading: reading?.bind(roles.table), batches } };
}

/** Evenly spaced rows, as the model reads them, with its answers. */
async function scoreSample(model: Model, roles: Roles, step: number) {
  const { meta, scorer } = coreOf(model);
  const reader = tableValues(meta.inputs, roles.table);
  const parts: Float64Array[][] = [];
  for await (const { batch, groups, weights } of rowsWhere(roles, (_, index) => index % step === 0))
    parts.push([reader.read(batch), groups, weights]);
  const [values, groups, weights] = [0, 1, 2].map((field) => concatenate(parts.map((part) => part[field])));
  const answers = answersOf(meta, scoreValues(scorer, meta, values) as Float64Array);
  return { count: groups.length, values, groups, weights, answers };
}

/** A refit's log-odds for the sample, in the order of the model's answers. A class that it never saw has no chance. */
async function refitLogOdds(
  model: Model,
  refitted: Model,
  roles: Roles,
  step: number,
): Promise<Float64Array> {
  const { answers, count } = await scoreSample(refitted, roles, step);
  const [wanted, own] = [model, refitted].map((one) => answerNames(coreOf(one).meta.outcome));
  // A half may spell a label in another letter case.
  const places = wanted.map((name) =>
    own.includes(name)
      ? own.indexOf(name)
      : own.findIndex((other) => other.toLowerCase() === name.toLowerCase()),
  );
  return new Float64Array(count * places.length).map((_, at) => {
    const place = places[at % places.length];
    const answer = place < 0 ? 0 : answers[Math.floor(at / places.length) * own.length + place];
    return Math.log((answer + LEAST) / (1 - answer + LEAST));
  });
}

/** For each split, the log-odds of each row of the sample from the half that it is not in, as a new row would be. */
async function heldOutLogOdds(
  groups: Float64Array,
  fitHalf: (seed: number, side: number, done: number) => Promise<Float64Array>,
  run: Run,
): Promise<Float64Array[]> {
  const splits: Float64Array[] = [];
  let cause: ElrError | undefined;
  for (let tries = 0; splits.length < SPLITS && tries < MAX_TRIES; tries++) {
    const seed = mix(run.seed, tries);
    try {
      const halves = [
        await fitHalf(seed, 0, 2 * splits.length),
        await fitHalf(seed, 1, 2 * splits.length + 1),
      ];
      const width = halves[0].length / groups.length;
      splits.push(halves[0].map((_, at) => halves[1 - sideOf(seed, groups[Math.floor(at / width)])][at]));
    } catch (error) {
      if (!(error instanceof ElrError && TOO_LITTLE.includes(error.code))) throw error;
      cause = error;
    }
  }
  if (splits.length === SPLITS) return splits;
  const found = `${optionName('confidenceIntervals')} fits the model again on halves of the rows, and most of those fits failed. Use more rows, or leave the option out`;
  throw new ElrError('BAD_DATA', `${found}. One of them gave: ${cause?.message}`, { cause });
}

function standardDeviations(splits: readonly Float64Array[]): Float64Array {
  return splits[0].map((_, at) => {
    const mean = sum(splits.map((split) => split[at])) / splits.length;
    return Math.sqrt(sum(splits.map((split) => (split[at] - mean) ** 2)) / (splits.length - 1));
  });
}

/** Student's two-sided critical value, from the first terms of its series in the normal one. */
function studentValue(level: number, freedom: number): number {
  const z = criticalValue(level);
  return z + (z ** 3 + z) / (4 * freedom) + (5 * z ** 5 + 16 * z ** 3 + 3 * z) / (96 * freedom ** 2);
}

/**
 * The model with confidence intervals. A fit to half the rows has about twice the variance of a fit to all, but halves
 * of one table share half their rows. So the variance among them estimates that of the whole fit as it stands.
 */
export async function withConfidenceIntervals(
  model: Model,
  roles: Roles,
  refit: Refit,
  run: Run,
): Promise<Model> {
  const { meta, arrays } = coreOf(model);
  const step = Math.ceil(meta.summary.rows / MAX_ROWS);
  const sample = await scoreSample(model, roles, step);
  async function fitHalf(seed: number, side: number, done: number): Promise<Float64Array> {
    // Only the warnings of the fit to all the rows concern the user.
    const quiet: Run = {
      ...run,
      seed: mix(~seed, side),
      wantsHeldOut: false,
      warn: () => {},
      report: () => run.report('tuning', done, 2 * SPLITS),
    };
    return refitLogOdds(model, await refit(halfOf(roles, seed, side), quiet), roles, step);
  }
  const deviations = standardDeviations(await heldOutLogOdds(sample.groups, fitHalf, run));
  const spread = await fitSpread(meta.inputs, { ...sample, targets: deviations }, TREES, run);

  // The trees fit logarithms, and miss some of the detail. These factors make the variances right on average.
  const answers = deviations.length / sample.count;
  const ratios = pickRows(deviations, answers, spread.heldOut).map((value, at) => value / spread.spreads[at]);
  const factors = Array.from({ length: answers }, (_, k) => {
    const own = columnOf(ratios, k, answers);
    return Math.sqrt(dot(own, own) / own.length);
  });
  const saved = saveSpread(spread, (level, k) => {
    const reach = factors[k] * studentValue(level, SPLITS);
    return [-reach, reach];
  });
  const summary = { ...meta.summary, intervals: { rows: sample.count, refits: 2 * SPLITS } };
  return createModel({ ...meta, summary }, { ...arrays, ...saved }, () => meta.profile);
}
