// The rows that a mixture's parts are fitted to, in memory and in folds.
import type { Rows } from '../../data/rows.js';
import { joinRows } from '../../data/rows.js';
import { sum } from '../../linalg/matrix.js';
import type { Dataset } from '../../tasks/dataset.js';
import { trainingOf } from '../../tasks/index.js';
import type { FittingScale } from '../../tasks/scale.js';
import type { Run } from '../contract.js';
import { FoldSample, foldCount, foldedBlocks } from '../tuning/folds.js';
import { warnOfRepeats } from '../tuning/repeats.js';
import { warnOfUnevenWeights } from '../tuning/tune.js';

const FOLDS = 5;
/** The sample holds at most this many values, whatever the limit on its rows. */
const MAX_VALUES = 40_000_000;

export interface FoldedSample {
  /** Their targets are on the fitting scale, and their weights have a mean of 1. */
  readonly rows: Rows;
  readonly folds: Uint8Array;
  readonly foldCount: number;
  /** The targets as the task reads them. */
  readonly targets: Float64Array;
  readonly scale: FittingScale;
}

/** All the rows if they are at most `maxRows`, and otherwise a sample in which rare classes keep all of theirs. */
export async function foldedSample(data: Dataset, maxRows: number, run: Run): Promise<FoldedSample> {
  warnOfRepeats(data, run);
  warnOfUnevenWeights(data.sample, run);
  const count = foldCount(data, run, FOLDS);
  const sampler = new FoldSample(data, count, run.seed, Math.min(maxRows, MAX_VALUES / data.inputs.length));
  let seen = 0;
  for await (const [block] of foldedBlocks(data, count, run.seed, sampler)) {
    seen += block.count;
    await run.report('reading', seen, data.rows);
  }
  const parts = sampler.take();
  const all = joinRows(parts);
  const folds = new Uint8Array(all.count);
  for (let fold = 0, first = 0; fold < count; first += parts[fold++].count) folds.fill(fold, first);
  const meanWeight = sum(all.weights) / all.count;
  const weights = all.weights.map((weight) => weight / meanWeight);
  const scale = trainingOf(data.outcome).fittingScale({ ...all, weights }, data.targetRanges);
  return { rows: scale.encode({ ...all, weights }), folds, foldCount: count, targets: all.targets, scale };
}
