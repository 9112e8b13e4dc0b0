// The tables and records of a comparison of regressors.
import type { RegressorComparison } from '../../validation/compare/compare.js';
import { estimateText, figureMeanings, titleOf } from '../figures.js';
import { count } from '../format.js';
import { learnerRecords } from '../learner-records.js';
import type { ComparisonPresenter } from './presenter.js';

const SHOWN = ['rmse', 'mae', 'r2'] as const;

export const regressionComparison: ComparisonPresenter<RegressorComparison> = {
  subject: ({ targets, rows }) => `${targets.join(', ')} from ${count(rows)} rows`,
  tables: ({ targets, learners, failed }) =>
    targets.map((target, k) => ({
      caption: `These figures pool all the held-out rows. ${figureMeanings(SHOWN)} The seconds are the mean time of one fit.`,
      table: [
        [target, ...SHOWN.map(titleOf), 'seconds'],
        ...learners.map(({ name, byTarget, seconds }) => [
          name,
          ...SHOWN.map((figure) => estimateText(byTarget[k], figure)),
          seconds.toFixed(3),
        ]),
        ...failed.map(({ name }) => [name, 'failed', ...SHOWN.map(() => '')]),
      ],
    })),
  records: (result) =>
    learnerRecords(result, {
      head: ['target', 'seconds', ...SHOWN],
      figures: ({ seconds, byTarget }) =>
        byTarget.map((part) => [part.target, seconds, ...SHOWN.map((name) => part[name])]),
    }),
};
