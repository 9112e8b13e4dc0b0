// The tables, charts and records of a comparison of classifiers.
import { columnOf, sum } from '../../linalg/matrix.js';
import type { Observations } from '../../tasks/evaluation.js';
import type { ClassOutcome } from '../../tasks/outcome.js';
import type { Comparison, LearnerResult } from '../../validation/compare/compare.js';
import { ANY_COUNT, type Block, revealing } from '../blocks.js';
import { matrixRows } from '../chart.js';
import { matrixChart } from '../curves.js';
import { brierCountsMistakes } from '../figures.js';
import { count, fixed, percent, present } from '../format.js';
import { learnerRecords } from '../learner-records.js';
import { paperSection } from '../paper-choice.js';
import { type Events, learnersRocChart, MOST_CURVES } from '../predicted-rows.js';
import { isSmall } from '../small-counts.js';
import type { ComparisonPresenter } from './presenter.js';

const COLUMNS = {
  correct: ({ correct, weight }) => `${count(correct)}/${count(weight)}`,
  accuracy: ({ accuracy }) => percent(accuracy),
  seconds: ({ seconds }) => seconds.toFixed(3),
  kappa: ({ kappa }) => fixed(kappa),
  sensitivity: ({ sensitivity }) => fixed(sensitivity),
  specificity: ({ specificity }) => fixed(specificity),
  AUC: ({ auc }) => fixed(auc),
} satisfies Record<string, (learner: LearnerResult) => string>;

type Column = keyof typeof COLUMNS;

const RECORDED = [
  'correct',
  'weight',
  'accuracy',
  'seconds',
  'kappa',
  'sensitivity',
  'specificity',
  'auc',
] as const;
const MOST_CLASSES = 12;

/** Class `k` as the event. */
export const againstTheRest = ({ targets, weights }: Observations, k: number): Events => ({
  states: targets.map((label) => Number(label === k)),
  weights,
});

/** The cells of all the confusion matrices. Weights or repeats disguise them, so that they cannot be checked. */
const decisionCounts = ({ repeats, learners }: Comparison): readonly number[] =>
  repeats === 1 && learners.every(({ rows, weight }) => rows === weight)
    ? learners.flatMap(({ confusion }) => confusion.flat())
    : ANY_COUNT;

const learnerTable = ({ learners, failed }: Comparison, columns: readonly Column[]): Block => ({
  caption: present(
    'These figures pool all the held-out rows. The seconds are the mean time of one fit.',
    learners.some(({ rows, weight }) => rows !== weight) && 'Rows count by their weights.',
  ).join(' '),
  table: [
    ['learner', ...columns],
    ...learners.map((learner) => [learner.name, ...columns.map((column) => COLUMNS[column](learner))]),
    ...failed.map(({ name }) => [name, ...columns.map((_, j) => (j === 0 ? 'failed' : ''))]),
  ],
});

/** Weka prints one for every run, so it is what its users check first. */
const confusionTables = ({ learners, classes }: Comparison): Block[] =>
  learners.map(({ name, confusion, rows }) => {
    const [[corner, ...head], ...body] = matrixRows(matrixChart(classes, confusion, rows, ''));
    return { table: [[`${name}: ${corner}`, ...head], ...body] };
  });

export const classComparison: ComparisonPresenter<Comparison> = {
  subject: ({ target, rows }) => `${target} from ${count(rows)} rows`,
  note: ({ classes, positive }) =>
    positive === undefined
      ? `Rates are means over the ${classes.length} classes.`
      : `The positive class is ${positive}.`,
  tables: (result, whole) => [
    revealing(
      decisionCounts(whole),
      [learnerTable(result, Object.keys(COLUMNS) as Column[])],
      [
        learnerTable(result, ['seconds', 'AUC']),
        'Counts of right and wrong labels are left out, since some may be small.',
      ],
    ),
  ],
  appendix: (result) => [
    revealing(ANY_COUNT, result.weka ? confusionTables(result) : []),
    ...(result.paper ? [paperSection("The CML paper's loss", result.paper, result.classes)] : []),
  ],
  charts(result, whole) {
    const { learners, best, classes, repeats } = result;
    const caption = `These are the predictions of the best learner, ${best.learner}, for the held-out rows${repeats > 1 ? ', summed over the repeats' : ''}.`;
    const charts = learners
      .filter(({ name }) => name === best.learner && classes.length <= MOST_CLASSES)
      .map(({ confusion, rows }) => matrixChart(classes, confusion, rows, caption));
    return [revealing(decisionCounts(whole), [{ charts }])];
  },
  curves({ observations, learners }) {
    const { classes, positive } = observations.outcome as ClassOutcome;
    const chart = (k: number, title: string) => {
      const scored = learners.map(({ name, values }) => ({
        name,
        scores: columnOf(values, k, classes.length),
      }));
      return learnersRocChart(title, scored, againstTheRest(observations, k));
    };
    if (classes.length === 2) return chart(positive, 'ROC curves');
    return classes
      .slice(0, MOST_CURVES)
      .flatMap((label, k) => chart(k, `ROC curves: ${label} against the rest`));
  },
  counts: ({ learners, method, shares, rows, repeats }) =>
    learners[0].confusion.flatMap((row, k) => {
      const tested = sum(row) / repeats;
      // The rows that only trained are the cohort less those that were tested.
      return method === 'test' ? [tested] : [tested, Math.round(shares[k] * rows - tested)];
    }),
  revealingLearners: (result) =>
    result.learners
      .filter((learner) => brierCountsMistakes(learner, learner.rows / result.repeats, result.classes.length))
      .filter(
        (learner) => learner.accuracy < 1 && decisionCounts({ ...result, learners: [learner] }).some(isSmall),
      )
      .map(({ name }) => name),
  records(result) {
    const { paper, method } = result;
    const classes = paper ? result.classes : [];
    return learnerRecords(result, {
      head: RECORDED.map((name) => (name === 'weight' ? 'tested' : name)),
      figures: (learner) => [RECORDED.map((name) => learner[name])],
      tail: ['test', ...classes.map((label) => `paper_loss_${label}`)],
      tailCells({ name }, lead) {
        const own = paper?.candidates.find((one) => one.learner === name && one.method === method);
        return [lead?.test ?? null, ...classes.map((_, k) => own?.losses[k] ?? null)];
      },
    });
  },
};
