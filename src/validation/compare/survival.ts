// A comparison on censored follow-up: each learner's figures at each horizon, and their differences from Cox's.

import { ElrError } from '../../core/errors.js';
import type { Run } from '../../learners/contract.js';
import { columnOf, pickRows, sum } from '../../linalg/matrix.js';
import { ROW_LOSSES } from '../../stats/row-losses.js';
import { prepareCensoring } from '../../stats/survival/weights.js';
import type { Prepared } from '../../stats/weights.js';
import type { SurvivalOutcome } from '../../tasks/outcome.js';
import {
  type HorizonFigures,
  horizonFigures,
  MARGINAL_CENSORING_WARNING,
  shortSplits,
  shortSplitsWarning,
} from '../../tasks/survival/figures.js';
import { type EstimatedWithScore, estimate } from '../estimate.js';
import { across } from '../figures.js';
import type { LabelledTable } from '../labelled-table.js';
import { stepReporter } from '../progress.js';
import type { LearnerRun, TestSet } from './fit-learners.js';
import type { CompareSettings } from './options.js';

export const LEVEL = 0.95;

/** Means over the splits. `difference` is from the first `cox` among the learners, if there is one. */
export type HorizonResult = Omit<EstimatedWithScore<HorizonFigures>, 'score'> & { readonly horizon: number };

/** For each horizon, the labels of a round's rows and their censoring weights, without the rows' own weights. */
type Known = { readonly labels: Int32Array; readonly weights: Float64Array }[];

function knownAt(
  horizons: readonly number[],
  { targets, weights }: Pick<LabelledTable, 'targets' | 'weights'>,
): Known {
  const [time, event] = [0, 1].map((column) => columnOf(targets, column, 2));
  return horizons.map(prepareCensoring(time, event, { weights, truncate: Infinity })).map((known) => ({
    labels: new Int32Array(known.labels),
    weights: known.weights.map((weight, row) => weight / (weights?.[row] ?? 1)),
  }));
}

/**
 * Random splits share one estimate of censoring, from all the rows. Splits by time do not: later rows have been
 * followed for less long, so each split has its own, and must reach the horizons.
 */
function knownByRound(
  testSets: readonly TestSet[],
  tested: LabelledTable,
  ordered: boolean,
  run: Run,
): Known[] {
  const { horizons } = tested.outcome as SurvivalOutcome;
  const short = shortSplits(tested.outcome, testSets);
  if (short && ordered)
    throw new ElrError('BAD_DATA', `${short}. Choose an earlier horizon, or a holdout that starts earlier.`);
  if (short) run.warn(shortSplitsWarning(short));
  if (ordered) return testSets.map((round) => knownAt(horizons, round));
  const all = knownAt(horizons, tested);
  return testSets.map(({ rows }) =>
    all.map(({ labels, weights }) => ({
      labels: rows.map((row) => labels[row]),
      weights: pickRows(weights, 1, rows),
    })),
  );
}

/** The entries with each row's losses, weighted for censoring and averaged over the horizons. */
export function withCensoredLosses(
  entries: readonly LearnerRun[],
  testSets: readonly TestSet[],
  tested: LabelledTable,
  { losses }: CompareSettings,
  ordered: boolean,
  run: Run,
): LearnerRun[] {
  const { horizons } = tested.outcome as SurvivalOutcome;
  if (entries.some(({ learner }) => learner.options.censoring === 'conditional'))
    run.warn(MARGINAL_CENSORING_WARNING);
  const byRound = knownByRound(testSets, tested, ordered, run);
  function lossesOf(name: string, known: Known, risks: Float64Array): Float64Array {
    const total = new Float64Array(known[0].labels.length);
    known.forEach(({ labels, weights }, k) => {
      const risk = columnOf(risks, k, horizons.length);
      const probabilities = new Float64Array(2 * total.length).map((_, at) =>
        at % 2 ? risk[at >> 1] : 1 - risk[at >> 1],
      );
      const own = ROW_LOSSES[name as 'brier' | 'log']({
        classes: 2,
        actual: labels,
        probabilities,
      });
      for (let row = 0; row < total.length; row++) total[row] += (own[row] * weights[row]) / horizons.length;
    });
    return total;
  }
  return entries.map((entry) => ({
    ...entry,
    answers: entry.answers.map((answer, at) => ({
      ...answer,
      losses: losses.map(({ name }) => lossesOf(name, byRound[at], answer.probabilities)),
    })),
  }));
}

/** Pairs of rows are compared only within a split, since each split has a model of its own. */
function meanOverSplits(
  { answers }: LearnerRun,
  testSets: readonly TestSet[],
  { outcome }: LabelledTable,
  k: number,
): Prepared<HorizonFigures> {
  const prepared = testSets.map(({ targets, weights }, at) => {
    const { probabilities: values, prevalences } = answers[at];
    return horizonFigures({ outcome, targets, weights }, { values, prevalences }, k);
  });
  return (drawn) =>
    across(
      prepared.map((figures, at) => figures(drawn && pickRows(drawn, 1, testSets[at].rows))),
      'mean',
    );
}

/** For each entry, its figures at each horizon. */
export async function horizonResults(
  entries: readonly LearnerRun[],
  testSets: readonly TestSet[],
  tested: LabelledTable,
  { resamples, common }: CompareSettings,
  { seed }: Run,
): Promise<HorizonResult[][]> {
  const { horizons } = tested.outcome as SurvivalOutcome;
  const cox = entries.find(({ learner }) => learner.options.model === 'cox');
  const pace = stepReporter(resamples * entries.length * horizons.length, { signal: common.signal });
  const step = (): Promise<void> => pace(sum(testSets.map(({ rows }) => rows.length)));
  const resampling = resamples > 0 ? { resamples, level: LEVEL, seed, step } : undefined;
  const results = entries.map((): HorizonResult[] => []);
  for (const [k, horizon] of horizons.entries()) {
    const reference = cox && meanOverSplits(cox, testSets, tested, k);
    for (const [at, entry] of entries.entries()) {
      const own = meanOverSplits(entry, testSets, tested, k);
      const { score: _, ...figures } = await estimate(
        own,
        entry === cox ? undefined : reference,
        tested,
        resampling,
      );
      results[at].push({ horizon, ...figures });
    }
  }
  return results;
}
