// The tables, charts and records of a comparison on censored follow-up.
import { concatenate } from '../../data/rows.js';
import { columnOf, sum } from '../../linalg/matrix.js';
import { countUpTo } from '../../stats/survival/curves.js';
import type { SurvivalOutcome } from '../../tasks/outcome.js';
import type { SurvivalComparison } from '../../validation/compare/compare.js';
import type { Chart } from '../chart.js';
import {
  brierCountsMistakes,
  type Estimates,
  estimateCells,
  estimateColumns,
  estimateText,
  figureMeanings,
  titleOf,
} from '../figures.js';
import { count, horizonText } from '../format.js';
import { learnerRecords } from '../learner-records.js';
import { learnersRocChart } from '../predicted-rows.js';
import { eventsBy } from './follow-up.js';
import type { ComparisonPresenter } from './presenter.js';

const SHOWN = ['concordance', 'auc', 'brier'] as const;
const RECORDED = [...SHOWN, 'unoConcordance', 'weightedAccuracy'] as const;

const TWO_BRIER_SCORES =
  'The Brier score above is a mean over the splits, each with its own estimate of censoring. The brier loss that ranks ' +
  'the learners is a mean over all the tested rows and horizons, so the two can differ.';

/** Each score as its rank within its own split, from 0 to 1, so that fits whose risks differ in level can be pooled. */
function rankedWithin(scores: Float64Array, splits: readonly number[]): Float64Array {
  let end = 0;
  return concatenate(
    splits.map((rows) => {
      end += rows;
      const own = scores.subarray(end - rows, end);
      const sorted = own.toSorted();
      return own.map((score) => countUpTo(sorted, score) / rows);
    }),
  );
}

function concordanceChart(result: SurvivalComparison, k: number): Chart {
  const { learners, horizons, bootstrap } = result;
  const most = Math.max(...learners.map(({ byHorizon }) => byHorizon[k].concordance));
  const estimates = learners.map(({ name, byHorizon }) => {
    const { concordance: value, intervals } = byHorizon[k];
    const interval = intervals?.concordance.every(Number.isFinite) ? intervals.concordance : undefined;
    return { name, value, marked: value === most, interval };
  });
  const intervals = bootstrap
    ? ` The lines are ${100 * bootstrap.level}% intervals from ${bootstrap.resamples} resamples.`
    : '';
  return {
    title: `Concordance of the risk by ${horizonText(result, horizons[k])}`,
    caption: `Each dot is a mean over the splits. Higher is better, and the highest is in colour.${intervals}`,
    x: { label: 'Concordance' },
    estimates: estimates.filter(({ value }) => Number.isFinite(value)).sort((a, b) => b.value - a.value),
  };
}

export const survivalComparison: ComparisonPresenter<SurvivalComparison> = {
  subject: ({ event, rows }) => `${event} from ${count(rows)} rows of follow-up`,
  note: ({ bootstrap }) =>
    bootstrap &&
    `The brackets hold ${count(100 * bootstrap.level)}% intervals from ${count(bootstrap.resamples)} resamples.`,
  tables(result) {
    const { horizons, learners, failed } = result;
    const row = (name: string, estimates?: Estimates): string[][] =>
      estimates ? [[name, ...SHOWN.map((figure) => estimateText(estimates, figure))]] : [];
    const tables = horizons.map((horizon, k) => ({
      caption:
        `These figures are for the risk by ${horizonText(result, horizon)}. ${k === 0 ? figureMeanings(SHOWN) : ''}`.trim(),
      table: [
        [`horizon ${horizon}`, ...SHOWN.map(titleOf)],
        ...learners.flatMap(({ name, byHorizon }) => row(name, byHorizon[k])),
        ...learners.flatMap(({ name, byHorizon }) => row(`${name} minus Cox`, byHorizon[k].difference)),
      ],
    }));
    return [
      ...tables,
      ...(result.splits.length > 1 || horizons.length > 1 ? [TWO_BRIER_SCORES] : []),
      ...(failed.length > 0 ? [`Failed: ${failed.map(({ name }) => name).join(', ')}.`] : []),
    ];
  },
  charts: (result) => [{ charts: result.horizons.map((_, k) => concordanceChart(result, k)) }],
  curves({ observations, splits, learners }) {
    const outcome = observations.outcome as SurvivalOutcome;
    // The AUC in the tables is a mean over the splits, and the curves agree with it.
    const ranked = splits.length > 1;
    return outcome.horizons.flatMap((horizon, k) => {
      const scored = learners.map(({ name, values }) => {
        const scores = columnOf(values, k, outcome.horizons.length);
        return { name, scores: ranked ? rankedWithin(scores, splits) : scores };
      });
      const note = ranked ? ' Rows are ranked within their own split.' : '';
      return learnersRocChart(
        `ROC curves, by ${horizonText(outcome, horizon)}`,
        scored,
        eventsBy(observations, horizon),
        note,
      );
    });
  },
  revealingLearners(result) {
    const rows = sum(result.splits.map(({ testRows }) => testRows)) / result.repeats;
    return result.learners
      .filter(({ byHorizon }) => byHorizon.some((figures) => brierCountsMistakes(figures, rows)))
      .map(({ name }) => name);
  },
  records: (result) =>
    learnerRecords(result, {
      head: [
        'horizon',
        'seconds',
        ...RECORDED.flatMap((name) => [name, `${name}_minus_cox`].flatMap(estimateColumns)),
      ],
      figures: ({ seconds, byHorizon }) =>
        byHorizon.map((part) => [
          part.horizon,
          seconds,
          ...RECORDED.flatMap((name) =>
            [part, part.difference].flatMap((estimates) => estimateCells(estimates, name)),
          ),
        ]),
    }),
};
