// The second step: a table's rows as sums.

import { ElrError, type Warning } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { OptionValues } from '../../core/options.js';
import { BOOLEAN, checkOptions, option } from '../../core/options.js';
import type { Data } from '../../data/memory-table.js';
import { sumPass } from '../../learners/extreme/accumulate.js';
import type { FoldedRows } from '../../learners/extreme/panels.js';
import { classOf } from '../../learners/tuning/folds.js';
import type { DataWithKeys, WithColumns } from '../column-names.js';
import { WORK_OPTIONS, withRun } from '../run.js';
import { checkFolds, SmallCellCounter } from './anonymity.js';
import { FADE_OPTIONS, fadeFactor } from './fade.js';
import { isSums, partsOf, toSums } from './files.js';
import { addSums } from './merge.js';
import { foldsOf, NO_ROWS, RankedSample } from './ranks.js';
import { type Setup, setupOf } from './setup.js';
import {
  inSteps,
  NOMINAL_ROWS,
  nominalWeight,
  openShard,
  problemRows,
  SHARD_OPTIONS,
  type ShardPass,
  weightStep,
} from './shard.js';
import { savedColumn } from './specify.js';
import type { ProblemSums, Saved, Spec, SpecHeader, Sums, SumsParts } from './types.js';

export const ACCUMULATE_OPTIONS = {
  ...SHARD_OPTIONS,
  ...FADE_OPTIONS,
  keepRows: option(BOOLEAN, 'Lets these sums keep a sample of rows for calibration, if the spec allows it.'),
  ...WORK_OPTIONS,
};

/** The options of `accumulate`. `weights` and `id` default to the columns that earlier rows had. */
export interface AccumulateOptions extends OptionValues<typeof ACCUMULATE_OPTIONS> {}

/**
 * Counts the rows of problem `k`. With `keepRows` it keeps a sample to calibrate on, and otherwise it counts
 * subgroups for the check of privacy.
 */
export function tally(header: SpecHeader, setup: Setup, pass: ShardPass, k: number, keepRows: boolean) {
  const classes = setup.classes?.length ?? 1;
  const [classRows, classWeights, foldRows] = [classes, classes, header.folds].map((length) =>
    new Array<number>(length).fill(0),
  );
  const sample = keepRows ? new RankedSample(header, classes) : undefined;
  const cells = keepRows ? undefined : new SmallCellCounter(header, setup);
  const step = weightStep(header);
  async function* blocks(): AsyncGenerator<FoldedRows> {
    for await (const block of pass.blocks()) {
      const rows = problemRows(header, setup, block, k);
      const folds = foldsOf(rows, header);
      folds.forEach((fold, row) => {
        const label = classOf({ classRows }, rows, row);
        foldRows[fold]++;
        classRows[label]++;
        classWeights[label] += inSteps(rows.weights[row], step);
      });
      sample?.offer(rows);
      cells?.count(rows, folds);
      if (rows.count > 0) yield [rows, folds];
    }
  }
  return {
    blocks: blocks(),
    cells,
    finish: () => ({ classRows, classWeights, foldRows, sample: sample?.take() ?? NO_ROWS }),
  };
}

/** Sums a table's rows under a spec. Given sums in place of a spec, it returns them with these rows added. */
export function accumulate<Key extends PropertyKey, Name extends string>(
  from: Saved<Spec | Sums>,
  data: DataWithKeys<Key>,
  options?: WithColumns<AccumulateOptions, Key, Name>,
): Promise<Sums>;
export async function accumulate(
  from: Saved<Spec | Sums>,
  data: Data,
  options: AccumulateOptions = {},
): Promise<Sums> {
  checkOptions(options, ACCUMULATE_OPTIONS, 'accumulate');
  const factor = fadeFactor(options);
  const parts = partsOf(from);
  const { header, arrays } = parts;
  const before = isSums(parts) ? parts : undefined;
  const holdsRows = (before?.holdsRows ?? header.keepRows) && options.keepRows !== false;
  if (options.keepRows && !holdsRows)
    throw new ElrError(
      'BAD_OPTION',
      `${optionName('keepRows')} cannot be true: the ${before ? 'sums were' : 'spec was'} made to keep no rows.`,
    );
  const setup = setupOf(parts);
  const { spec, targets } = setup;
  return withRun(options, false, async (run) => {
    const startPass = await openShard(header, data, options, before);
    const passes = Array.from({ length: setup.problems }, startPass);
    const problems: ProblemSums[] = [];
    const rare: Warning[] = [];
    for (const [k, pass] of passes.entries()) {
      const { blocks, cells, finish } = tally(header, setup, pass, k, holdsRows);
      const source = {
        blocks,
        repeats: header.repeats,
        folds: header.folds,
        totalWeight: nominalWeight(header),
        onRows: (rows: number) => run.report('training', rows),
      };
      const { folds } = await sumPass(spec, targets, source, run.workers((NOMINAL_ROWS * setup.length) / 8));
      problems.push({ ...finish(), triangles: folds });
      const warning = cells?.warning();
      if (warning) rare.push(warning);
    }
    const [pass] = passes;
    const { rows, weight, leftOut, id } = pass;
    const weights = savedColumn(options.weights);
    pass.warnings().forEach(run.warn);
    if (rows === 0)
      run.warn({ code: 'no-rows', message: 'The data has no row that can be used, so it adds nothing.' });
    const shards = rows > 0 ? [pass.shard] : [];
    const own: SumsParts = {
      header,
      arrays,
      shards,
      id,
      weights,
      holdsRows,
      rows,
      weight,
      leftOut,
      inputs: pass.inputs(holdsRows),
      targetRanges: pass.targetRanges(),
      outside: pass.outside(),
      problems,
    };
    const sums = before ? addSums(before, own, run.warn, ['the sums', 'the new rows'], factor) : own;
    // Faded rows do little to hide the new ones.
    const thin = holdsRows
      ? undefined
      : checkFolds(factor < 1 ? own : sums, spec.variants[0].penalties.length);
    const [rarest] = rare.sort((a, b) => Number(a.value) - Number(b.value));
    for (const warning of [thin, rarest]) if (warning) run.warn(warning);
    return toSums(sums);
  });
}
