// The one pass over new data, which counts its rows into the bins of a model's profile.
import type { Core } from '../../api/model.js';
import { type Profile, profiledOutputs } from '../../api/profile.js';
import { checkAbort } from '../../api/run.js';
import { ElrError, type Warning } from '../../core/errors.js';
import { createRandom, type Random } from '../../core/random.js';
import { binCount, countInto, type Histogram, roundMedian } from '../../data/histogram.js';
import { presentValues } from '../../data/quantiles.js';
import { Reservoir } from '../../data/rows.js';
import type { Input, NumberInput } from '../../data/schema.js';
import { sampleCapacity } from '../../data/survey.js';
import type { Table } from '../../data/table.js';
import { tableValues } from '../../data/table-values.js';
import { UnseenLevels } from '../../data/unseen-levels.js';
import { pauseIfDue } from '../../engine/host.js';
import { scoreValues } from '../../learners/score-job.js';
import { sum } from '../../linalg/matrix.js';
import { answersOf, scoringOf } from '../../tasks/scoring.js';

/** A histogram of the profile, with the new rows that fell in each of its bins. */
export interface Tally {
  readonly histogram: Histogram;
  readonly counts: Float64Array;
}

export interface Counted {
  readonly rows: number;
  readonly inputs: readonly Tally[];
  /** For each output, a tally for each histogram that the profile has of it. */
  readonly outputs: readonly (readonly Tally[])[];
  /** The same, had the rows' dates been like those in training. It is absent if no input is a date. */
  readonly outputsAtOldDates?: readonly (readonly Tally[])[];
  /** Round values near the medians of the new rows, for the inputs that are numbers and for the outputs. */
  readonly medians: Readonly<Record<'inputs' | 'outputs', readonly (number | undefined)[]>>;
  readonly unseen: UnseenLevels;
  readonly warnings: readonly Warning[];
}

export interface PassOptions {
  readonly signal?: AbortSignal;
  onProgress?(progress: { readonly done: number }): void;
}

/** The medians are those of a sample of at most this many rows. */
const MEDIAN_ROWS = 5000;

export const isDate = (input: Input): input is NumberInput => input.type === 'number' && input.date === true;

const tallyOf = (histogram: Histogram): Tally => ({
  histogram,
  counts: new Float64Array(binCount(histogram)),
});

/** Gives a function that draws a date at random from the training dates' histogram. */
function dateDrawer(
  { range }: NumberInput,
  { cuts = [], counts }: Histogram,
  { uniform }: Random,
): () => number {
  const ends = [range[0], ...cuts, range[1]];
  const rows = counts.slice(1, -2).map((count) => count ?? 0);
  const total = sum(rows);
  const hasNoTimes = range.every(Number.isInteger);
  return () => {
    let [bin, left] = [0, uniform() * total];
    while (bin < rows.length - 1 && left >= rows[bin]) left -= rows[bin++];
    const date = ends[bin] + uniform() * (ends[bin + 1] - ends[bin]);
    return hasNoTimes ? Math.round(date) : date;
  };
}

/** Gives a function that copies rows' values, with each date replaced by one like those in training. */
function dateReplacer(inputs: readonly Input[], profile: Profile): (values: Float64Array) => Float64Array {
  const dates = inputs.flatMap((input, j) =>
    isDate(input) ? { j, draw: dateDrawer(input, profile.inputs[j], createRandom(j)) } : [],
  );
  return (values) => {
    const copy = values.slice();
    for (const { j, draw } of dates)
      for (let at = j; at < copy.length; at += inputs.length) if (!Number.isNaN(copy[at])) copy[at] = draw();
    return copy;
  };
}

export async function countRows(
  { meta, scorer }: Core,
  profile: Profile,
  table: Table,
  { signal, onProgress }: PassOptions,
): Promise<Counted> {
  const reader = tableValues(meta.inputs, table);
  const unseen = new UnseenLevels(meta.inputs, reader);
  const reservoir = new Reservoir(
    Math.min(MEDIAN_ROWS, sampleCapacity(meta.inputs.length)),
    createRandom(1).integer,
  );
  const profiled = profiledOutputs(meta.outcome);
  const width = scoringOf(meta.outcome).answers;
  const outputTallies = (): Tally[][] =>
    profile.outputs.map((own, k) => [own, ...(profile.heldOut ? [profile.heldOut[k]] : [])].map(tallyOf));
  const [inputs, outputs] = [profile.inputs.map(tallyOf), outputTallies()];
  const outputsAtOldDates = meta.inputs.some(isDate) ? outputTallies() : undefined;
  const withOldDates = dateReplacer(meta.inputs, profile);

  function countPredictions(tallies: readonly Tally[][], values: Float64Array): Float64Array {
    // The reader has refused any infinity, so there are always scores.
    const answers = answersOf(profile.calibration ?? meta, scoreValues(scorer, meta, values) as Float64Array);
    for (const [k, { index }] of profiled.entries())
      for (const { histogram, counts } of tallies[k])
        countInto(counts, histogram, undefined, answers, index, width);
    return answers;
  }

  const none = new Float64Array(0);
  let rows = 0;
  for await (const batch of table.batches()) {
    checkAbort(signal);
    const values = reader.read(batch);
    unseen.add(batch, values);
    for (const [j, { histogram, counts }] of inputs.entries())
      countInto(counts, histogram, meta.inputs[j], values, j, inputs.length);
    const answers = countPredictions(outputs, values);
    if (outputsAtOldDates) countPredictions(outputsAtOldDates, withOldDates(values));
    reservoir.offer({ count: batch.rows, values, targets: answers, weights: none, groups: none });
    rows += batch.rows;
    onProgress?.({ done: rows });
    await pauseIfDue();
  }
  const sample = reservoir.take();
  if (!sample || rows === 0) throw new ElrError('BAD_DATA', 'The data has no rows.');
  const median = (matrix: Float64Array, stride: number, column: number): number | undefined =>
    roundMedian(presentValues(matrix, stride, column).sort());
  const medians = {
    inputs: meta.inputs.map(({ type }, j) =>
      type === 'number' ? median(sample.values, inputs.length, j) : undefined,
    ),
    outputs: profiled.map(({ index }) => median(sample.targets, width, index)),
  };
  return { rows, inputs, outputs, outputsAtOldDates, medians, unseen, warnings: reader.warnings() };
}
