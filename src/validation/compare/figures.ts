// Each learner's figures over all the splits, with intervals and differences where the task asks for them.

import { pickRows, sum } from '../../linalg/matrix.js';
import type { Prepared } from '../../stats/weights.js';
import type { Predictions } from '../../tasks/evaluation.js';
import { evaluatorOf } from '../../tasks/evaluators.js';
import { estimate } from '../estimate.js';
import { across } from '../figures.js';
import type { LabelledTable } from '../labelled-table.js';
import { stepReporter } from '../progress.js';
import { observationsOf, poolSplits } from '../subset.js';
import type { LearnerRun, TestSet } from './fit-learners.js';
import type { CompareSettings } from './options.js';

/** The coverage of a comparison's intervals. */
export const COMPARISON_LEVEL = 0.95;

/** For each of `runs`, the fields that hold its figures, such as `byHorizon`. */
export async function learnerFigures(
  runs: readonly LearnerRun[],
  testSets: readonly TestSet[],
  tested: LabelledTable,
  { rules, resamples, common }: CompareSettings,
  seed: number,
): Promise<object[]> {
  const { parts, arrange, figures, basicFigures = figures } = evaluatorOf(tested.outcome);

  /** A resample counts how often each row of the table was drawn, so each set of rows takes its own counts from it. */
  function prepareRows(
    { rows, predicted }: { rows: Int32Array; predicted: Predictions },
    part: number,
  ): Prepared<object> {
    const prepared = basicFigures(observationsOf(tested, rows), predicted, part);
    return (drawn) => prepared(drawn && pickRows(drawn, 1, rows));
  }

  function prepare({ results }: LearnerRun, part: number): Prepared<object> {
    const splits = testSets.map(({ rows }, at) => ({ rows, predicted: results[at].predicted }));
    if (rules.pooled) return prepareRows(poolSplits(splits), part);
    const bySplit = splits.map((split) => prepareRows(split, part));
    return (drawn) =>
      across(
        bySplit.map((prepared) => prepared(drawn)),
        'mean',
      );
  }

  const report = stepReporter(resamples * runs.length * parts, { signal: common.signal });
  const step = (): Promise<void> => report(sum(testSets.map(({ rows }) => rows.length)));
  const resampling = resamples > 0 ? { resamples, level: COMPARISON_LEVEL, seed, step } : undefined;
  const reference = runs.find(({ learner }) => learner.options.model === rules.reference);
  const byRun = runs.map((): object[] => []);
  for (let part = 0; part < parts; part++) {
    const baseline = reference && prepare(reference, part);
    for (const [at, run] of runs.entries()) {
      const { score: _, ...own } = await estimate(
        prepare(run, part),
        run === reference ? undefined : baseline,
        tested,
        resampling,
      );
      byRun[at].push(own);
    }
  }
  return byRun.map(arrange);
}
