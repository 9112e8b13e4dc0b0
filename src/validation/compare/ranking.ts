// Which learner has the least risk under a loss, and whether its lead is more than chance.
import { concatenate } from '../../data/rows.js';
import { sum } from '../../linalg/matrix.js';
import { correctedTTest, mcnemarTest, pairedTTest, type Significance } from '../../stats/significance.js';
import { weightedMean } from '../../stats/weights.js';
import type { LearnerRun, TestSet } from './fit-learners.js';

export const SIGNIFICANCE_LEVEL = 0.05;

export interface LossRanking {
  readonly loss: string;
  /** The learner with the least risk. Of equals, the first. */
  readonly learner: string;
  readonly risk: number;
  /** Whether there are rivals, and its lead over every one has p < 0.05. */
  readonly significant: boolean;
  /** The other learners, from the least risk up. `difference` is a rival's risk minus the best. */
  readonly rivals: readonly (Significance & { readonly learner: string; readonly difference: number })[];
}

/** The weighted mean of loss number `k` over all the tested rows. */
export const riskOf = (testSets: readonly TestSet[], { results }: LearnerRun, k: number): number =>
  weightedMean(
    concatenate(results.map(({ losses }) => losses[k])),
    concatenate(testSets.map(({ weights }) => weights)),
  );

function testLead(
  testSets: readonly TestSet[],
  best: LearnerRun,
  other: LearnerRun,
  k: number,
  loss: string,
): Promise<Significance> {
  const gaps = testSets.map((_, at) =>
    other.results[at].losses[k].map((value, row) => value - best.results[at].losses[k][row]),
  );
  if (testSets.length > 1) {
    const ratio = sum(gaps.map(({ length }) => length)) / sum(testSets.map(({ trainRows }) => trainRows));
    return correctedTTest(
      testSets.map(({ weights }, at) => weightedMean(gaps[at], weights)),
      ratio,
    );
  }
  const [{ weights, groups }] = testSets;
  // McNemar's test counts mistakes, of rows that are independent and count alike.
  if (loss !== 'zero-one' || groups || weights.some((weight) => weight !== weights[0]))
    return pairedTTest(gaps[0], weights, groups);
  return mcnemarTest(gaps[0].filter((gap) => gap < 0).length, gaps[0].filter((gap) => gap > 0).length);
}

/** `runs` are those of the learners that did not fail, and `k` is the loss's place among the losses. */
export async function rankLearners(
  testSets: readonly TestSet[],
  runs: readonly LearnerRun[],
  loss: string,
  k: number,
): Promise<LossRanking> {
  const [best, ...others] = runs
    .map((run) => ({ run, learner: run.learner.name, risk: riskOf(testSets, run, k) }))
    .sort((a, b) => a.risk - b.risk);
  const rivals = await Promise.all(
    others.map(async ({ run, learner, risk }) => ({
      learner,
      difference: risk - best.risk,
      ...(await testLead(testSets, best.run, run, k, loss)),
    })),
  );
  const significant = rivals.length > 0 && rivals.every(({ p }) => p < SIGNIFICANCE_LEVEL);
  return { loss, learner: best.learner, risk: best.risk, significant, rivals };
}
