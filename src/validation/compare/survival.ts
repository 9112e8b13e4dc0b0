// A comparison on censored follow-up: each learner's figures at each horizon, and their differences from Cox's.
import { columnOf } from '../../api/fit.js';
import { prepareCensoring } from '../../censoring/weights.js';
import type { SurvivalOutcome } from '../../data/schema.js';
import type { Run } from '../../learners/contract.js';
import { pickRows, sum } from '../../linalg/matrix.js';
import { ROW_LOSSES } from '../../metrics/row-losses.js';
import type { Prepared } from '../../metrics/weights.js';
import { type Assessed, assess } from '../assess.js';
import type { Cohort } from '../cohort.js';
import { across } from '../figures.js';
import { type HorizonFigures, horizonFigures } from '../horizon-figures.js';
import { pacer } from '../pace.js';
import type { Entry, Round } from './contest.js';
import type { Setup } from './options.js';

export const LEVEL = 0.95;

/** Means over the splits. `difference` is from the first `cox` among the learners, if there is one. */
export type HorizonResult = Omit<Assessed<HorizonFigures>, 'score'> & { readonly horizon: number };

/** The entries with each row's losses, weighted for censoring and averaged over the horizons. */
export function withCensoredLosses(
  entries: readonly Entry[],
  rounds: readonly Round[],
  { outcome, targets, weights }: Cohort,
  { losses }: Setup,
): Entry[] {
  const { horizons } = outcome as SurvivalOutcome;
  const [time, event] = [0, 1].map((column) => columnOf(targets, column, 2));
  const known = horizons.map(prepareCensoring(time, event, { weights, truncate: Infinity }));
  function lossesOf(name: string, { rows }: Round, risks: Float64Array): Float64Array {
    const total = new Float64Array(rows.length);
    known.forEach(({ labels, weights: weighed }, k) => {
      const risk = columnOf(risks, k, horizons.length);
      const probabilities = new Float64Array(2 * rows.length).map((_, at) =>
        at % 2 ? risk[at >> 1] : 1 - risk[at >> 1],
      );
      const own = ROW_LOSSES[name as 'brier' | 'log']({
        classes: 2,
        actual: rows.map((row) => labels[row]),
        probabilities,
      });
      // The row's own weight is applied with the others' when the losses are averaged.
      for (const [at, row] of rows.entries())
        total[at] += (own[at] * weighed[row]) / (weights?.[row] ?? 1) / horizons.length;
    });
    return total;
  }
  return entries.map((entry) => ({
    ...entry,
    answers: entry.answers.map((answer, at) => ({
      ...answer,
      losses: losses.map(({ name }) => lossesOf(name, rounds[at], answer.probabilities)),
    })),
  }));
}

/** Pairs of rows are compared only within a split, since each split has a model of its own. */
function meanOverSplits(
  { answers }: Entry,
  rounds: readonly Round[],
  { outcome }: Cohort,
  k: number,
): Prepared<HorizonFigures> {
  const prepared = rounds.map(({ targets, weights }, at) => {
    const { probabilities: values, prevalences } = answers[at];
    return horizonFigures({ outcome, targets, weights }, { values, prevalences }, k);
  });
  return (drawn) =>
    across(
      prepared.map((figures, at) => figures(drawn && pickRows(drawn, 1, rounds[at].rows))),
      'mean',
    );
}

/** For each entry, its figures at each horizon. */
export async function horizonResults(
  entries: readonly Entry[],
  rounds: readonly Round[],
  tested: Cohort,
  { resamples, common }: Setup,
  { seed }: Run,
): Promise<HorizonResult[][]> {
  const { horizons } = tested.outcome as SurvivalOutcome;
  const cox = entries.find(({ entrant }) => entrant.options.model === 'cox');
  const pace = pacer(resamples * entries.length * horizons.length, { signal: common.signal });
  const step = (): Promise<void> => pace(sum(rounds.map(({ rows }) => rows.length)));
  const resampling = resamples > 0 ? { resamples, level: LEVEL, seed, step } : undefined;
  const results = entries.map((): HorizonResult[] => []);
  for (const [k, horizon] of horizons.entries()) {
    const rival = cox && meanOverSplits(cox, rounds, tested, k);
    for (const [at, entry] of entries.entries()) {
      const own = meanOverSplits(entry, rounds, tested, k);
      const { score: _, ...figures } = await assess(
        own,
        entry === cox ? undefined : rival,
        tested,
        resampling,
      );
      results[at].push({ horizon, ...figures });
    }
  }
  return results;
}
