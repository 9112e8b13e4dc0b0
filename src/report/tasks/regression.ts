// How regressors and their results are presented.

import { columnOf } from '../../linalg/matrix.js';
import type { NumberOutcome } from '../../tasks/outcome.js';
import type { RegressorEvaluation } from '../../validation/evaluate.js';
import { agreementChart } from '../curves.js';
import { estimateText, type FigureName, titleOf } from '../figures.js';
import { columnLabel } from '../labels.js';
import { learnerDetails } from '../learner-details.js';
import { curvesOf } from '../predicted-rows.js';
import { SMALLEST_COUNT } from '../small-counts.js';
import type { Presenter } from './presenter.js';
import { regressionComparison } from './regression-comparison.js';

const TABLE_FIGURES: FigureName[][] = [
  ['rmse', 'mae', 'r2'],
  ['calibrationSlope', 'calibrationIntercept', 'observedOverExpected'],
];

/** All the rows are in one group. */
const groupsOf = (outcome: NumberOutcome, targets: Float64Array): Int32Array =>
  new Int32Array(targets.length / outcome.targets.length);

export const regression: Presenter<'regressor'> = {
  subject: ({ targets }) => targets.join(', '),
  headings: ({ targets }) => (targets.length > 1 ? targets.map((target) => `: ${target}`) : ['']),

  groupNames: () => [''],
  groupsOf,
  describedTargets: ({ targets }) => targets,
  outcomeCounts: (outcome, targets) => [targets.length / outcome.targets.length],
  decisionCounts: () => [],
  charts(outcome, rows) {
    const { targets, weights } = rows.observations;
    return outcome.targets.map((target, k) => {
      if (weights.length < SMALLEST_COUNT) return [];
      // The bands are always coarse, since the mean of a few rows would show those rows.
      const curves = curvesOf(rows, k, { states: groupsOf(outcome, targets), weights }, true);
      return [agreementChart(target, curves, columnOf(targets, k, outcome.targets.length))];
    });
  },

  modelJson: ({ targets }) => ({ targets }),
  modelFacts: ({ targets }) => [['Target', targets.join(', ')]],
  learnerFacts: ({ summary, inputs }) =>
    learnerDetails(summary, { inputs, classes: [], positive: undefined }),
  trainingCounts: () => [],
  tuningLoss: { label: '1 − R²' },
  calculator: ({ targets }, _, labels) => ({
    risks: false,
    answers: targets.map((target, index) => ({
      name: `Predicted ${columnLabel(labels, target) ?? target}`,
      index,
    })),
    main: 'first',
  }),

  evaluationParts: ({ byTarget }: RegressorEvaluation) =>
    byTarget.map((values) => ({ title: values.target, values })),
  /** Without intervals or a score, two tables at the end have a row for each target. */
  figureTables({ byTarget, bootstrap }, k) {
    if (bootstrap || byTarget[0].score) return undefined;
    return (k < byTarget.length - 1 ? [] : TABLE_FIGURES).map((names) => ({
      table: [
        ['target', ...names.map(titleOf)],
        ...byTarget.map((part) => [part.target, ...names.map((name) => estimateText(part, name))]),
      ],
    }));
  },

  validationOutcome: ({ kind, byTarget }) => ({ kind, targets: byTarget.map(({ target }) => target) }),
  validationParts: ({ byTarget }) => byTarget.map((values) => ({ title: values.target, values })),
  stratifies: false,

  comparison: regressionComparison,
};
