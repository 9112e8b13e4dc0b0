// Out-of-fold scores for any classifier, by fitting it again without each fold.

import { ElrError, quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { concatenate, joinRows, pickFrom, type Rows } from '../data/rows.js';
import { sum } from '../linalg/matrix.js';
import type { ClassOutcome } from '../tasks/outcome.js';
import { outputCount } from '../tasks/scoring.js';
import type { Learner, Run, TrainingData } from './contract.js';
import { FoldSample, foldAssigner, foldCount, rowsIn } from './tuning/folds.js';
import { warnOfRepeats } from './tuning/repeats.js';

export interface Folds {
  /** For each fold, its rows, or a bounded sample of them. */
  readonly rows: readonly Rows[];
  /** The raw scores of a fold's `rows`, from the learner fitted on the other folds. */
  score<Given>(
    learner: Learner<Given>,
    options: Given,
    fold: number,
    pause: () => Promise<void>,
  ): Promise<Float64Array>;
}

/** Assigns the rows to folds. Nothing but a sample is kept: each fit streams the rows that it needs. */
export async function assignFolds(data: TrainingData, run: Run): Promise<Folds> {
  warnOfRepeats(data, run);
  const outcome = data.outcome as ClassOutcome;
  const folds = foldCount(data, run);
  const sampler = new FoldSample(data, folds, run.seed);
  // For each fold, the rows and the weight of each class outside it.
  const outside = Array.from({ length: folds }, () => ({
    classRows: [...data.classRows],
    classWeights: [...data.classWeights],
  }));
  const assign = foldAssigner(data, folds, run.seed);
  for await (const block of data.blocks()) {
    const assigned = assign(block);
    sampler.offer(block, assigned);
    assigned.forEach((fold, row) => {
      outside[fold].classRows[block.targets[row]]--;
      outside[fold].classWeights[block.targets[row]] -= block.weights[row];
    });
    await run.report('tuning', 0);
  }
  const lone = outcome.classes.find((_, k) => outside.some(({ classRows }) => classRows[k] === 0));
  if (lone !== undefined) {
    const found = `the class ${quote(lone)} has only one ${data.groups === undefined ? 'row' : 'fold of groups'}`;
    const way = `Give ${optionName('threshold')} and any ${optionName('gamma')} as numbers.`;
    throw new ElrError('BAD_DATA', `Cross-validation is not possible: ${found}. ${way}`);
  }
  const rows = sampler.take();

  function without(fold: number): TrainingData {
    const others = (block: Rows, assigned: Uint8Array): Rows =>
      pickFrom(
        block,
        rowsIn(assigned, (other) => other !== fold),
      );
    const whole = data.sample.count === data.rows;
    const sample = whole
      ? others(data.sample, foldAssigner(data, folds, run.seed)(data.sample))
      : joinRows(rows.filter((_, other) => other !== fold));
    async function* blocks(): AsyncGenerator<Rows> {
      if (whole) return yield sample;
      const assignAgain = foldAssigner(data, folds, run.seed);
      for await (const block of data.blocks()) {
        const kept = others(block, assignAgain(block));
        if (kept.count > 0) yield kept;
      }
    }
    return { ...data, ...outside[fold], rows: sum(outside[fold].classRows), sample, blocks };
  }

  return {
    rows,
    async score(learner, options, fold, pause) {
      const { count, values } = rows[fold];
      const scores = new Float64Array(count * outputCount(outcome));
      if (count === 0) return scores;
      // Only the final model's warnings concern the user.
      const quiet: Run = { ...run, wantsHeldOut: false, warn: () => {}, report: pause };
      const parts = await learner.fit(without(fold), options, quiet);
      learner.restore(parts, data.inputs, outcome).score(values, count, scores);
      return scores;
    },
  };
}

/** The learner, made to return `heldOut` whenever a run wants it. */
export const withHeldOut = <Given>(learner: Learner<Given>): Learner<Given> => ({
  ...learner,
  async fit(data, options, run) {
    const trained = await learner.fit(data, options, run);
    if (trained.heldOut || !run.wantsHeldOut) return trained;
    const { rows, score } = await assignFolds(data, run);
    const scores: Float64Array[] = [];
    for (const fold of rows.keys()) {
      scores.push(await score(learner, options, fold, () => run.report('tuning', fold, rows.length)));
    }
    return { ...trained, heldOut: { rows: joinRows(rows), scores: concatenate(scores), folds: rows.length } };
  },
});
