// How classifiers and their results are presented.

import type { Label } from '../../data/values.js';
import { classFigures } from '../../tasks/classification/figures.js';
import type { Observations } from '../../tasks/evaluation.js';
import type { ClassOutcome } from '../../tasks/outcome.js';
import { ANY_COUNT, type Fact, revealing } from '../blocks.js';
import type { Chart } from '../chart.js';
import { calibrationChart, matrixChart, rocChart } from '../curves.js';
import { brief, count, firstFew, fixed } from '../format.js';
import { columnLabel, type Labels, valueLabel } from '../labels.js';
import { learnerDetails } from '../learner-details.js';
import {
  curvesOf,
  hasBothStates,
  MOST_CURVES,
  type PredictedRows,
  riskCharts,
  tally,
} from '../predicted-rows.js';
import { isSmall } from '../small-counts.js';
import { againstTheRest, classComparison } from './classification-comparison.js';
import type { Presenter } from './presenter.js';

const MOST_CLASSES = 12;
const SHORT_LABEL = 5;

/** The predictions that give the rows their labels, and the threshold if all rows share one. */
function labelling({ model, score, ranks }: PredictedRows) {
  const predictions = model ?? (ranks ? undefined : score);
  return {
    threshold: predictions?.threshold ?? (predictions?.decisions ? undefined : 0.5),
    confusionOf: (observations: Observations) =>
      predictions && classFigures(observations, predictions)().confusion,
  };
}

function decisionCounts(rows: PredictedRows): readonly number[] {
  const { observations } = rows;
  const { threshold, confusionOf } = labelling(rows);
  const weighted = confusionOf(observations);
  // Labels from several thresholds fall across the bands of the curves.
  if (!weighted || (weighted.length === 2 && threshold === undefined)) return ANY_COUNT;
  const unweighted = confusionOf({ ...observations, weights: observations.weights.map(() => 1) }) ?? [];
  return [...weighted.flat(), ...unweighted.flat()];
}

function labelRule(classes: number, positive: unknown, threshold?: number): string {
  if (classes > 2) return 'Each row is given the class with the highest probability.';
  if (threshold === undefined) return 'Each fold chose its own threshold.';
  return `A row is predicted to be ${positive} if its risk is ${Number((100 * threshold).toPrecision(3))}% or more.`;
}

function charts({ classes, positive }: ClassOutcome, rows: PredictedRows, coarse: boolean): Chart[] {
  const besideMatrix = coarse && !decisionCounts(rows).some(isSmall);
  const curvesFor = (k: number, threshold?: number) =>
    curvesOf(rows, k, againstTheRest(rows.observations, k), coarse, threshold);
  if (classes.length === 2)
    return riskCharts(
      curvesFor(positive, besideMatrix ? labelling(rows).threshold : undefined),
      rows,
      coarse,
    );
  // A class's curve and the matrix count nearly the same rows, so their difference would be a small count.
  if (besideMatrix) return [];
  const curves = classes
    .slice(0, MOST_CURVES)
    .map((label, k) => ({ ...curvesFor(k)[0], name: String(label) }))
    .filter(hasBothStates);
  const note = ` Each class is set against all the others.${classes.length > MOST_CURVES ? ` Only the first ${MOST_CURVES} are drawn.` : ''}`;
  const drawn = curves.length > 0 ? [rocChart(curves), calibrationChart(curves)] : [];
  return drawn.map((chart) => ({ ...chart, caption: chart.caption + note }));
}

const [YES, NO] = [/^(?:1|y|yes|true)$/i, /^(?:0|n|no|false)$/i];

/** A class as the words that follow "Chance of". */
function classText(target: string, classes: readonly Label[], label: Label, labels?: Labels): string {
  const given = valueLabel(labels, target, label);
  if (given) return given;
  const named = columnLabel(labels, target);
  if (classes.length === 2 && YES.test(String(label)) && classes.some((other) => NO.test(String(other))))
    return named ?? `“${target}”`;
  return `${Number.isNaN(Number(label)) ? `“${label}”` : `class ${label}`} (${named ?? target})`;
}

export const classification: Presenter<'classifier'> = {
  subject: ({ target }) => target,
  headings: () => [''],

  // A label such as "yes" or 1 means little without the name of its column.
  groupNames: ({ target, classes }) =>
    classes.map((label) =>
      classes.some((own) => String(own).length <= SHORT_LABEL) ? `${target}: ${label}` : String(label),
    ),
  groupsOf: (_, targets) => new Int32Array(targets),
  outcomeCounts: (_, targets) => tally(targets),
  decisionCounts,
  charts: (outcome, rows, coarse) => [charts(outcome, rows, coarse)],
  matrix({ classes, positive }, rows) {
    const { threshold, confusionOf } = labelling(rows);
    const cells = classes.length > MOST_CLASSES ? undefined : confusionOf(rows.observations);
    return cells
      ? [
          matrixChart(
            classes,
            cells,
            rows.observations.weights.length,
            labelRule(classes.length, classes[positive], threshold),
          ),
        ]
      : [];
  },

  modelJson: ({ target, classes, positive, threshold }) => ({ target, classes, positive, threshold }),
  modelFacts({ target, classes, positive, threshold, summary }) {
    const sizes = classes.map((label, k) => `${label} (${count(summary.classRows?.[k] ?? 0)})`);
    const facts: Fact[] = [['Target', `${target}: ${firstFew(sizes)}`]];
    if (threshold !== undefined)
      facts.push(['Positive', `${positive}, from a probability of ${brief(threshold)}`]);
    return facts;
  },
  learnerFacts: (model) => learnerDetails(model.summary, model),
  trainingCounts: ({ summary }) => summary.classRows ?? [],
  tuningLoss: { label: 'Log loss' },
  calculator: ({ target, classes, positive }, _, labels) => ({
    risks: true,
    answers: classes
      .map((label, index) => ({ name: `Chance of ${classText(target, classes, label, labels)}`, index }))
      .filter(({ index }) => positive === undefined || classes[index] === positive),
    main: 'largest',
  }),

  evaluationParts: (values) => [{ values }],
  evaluationDetails({ classes, positive, confusion, byClass, rows }, threshold, counts) {
    // A score that only ranks the rows gives them no labels.
    if (!confusion) return [];
    const rule = labelRule(classes.length, positive, threshold ?? 0.5);
    const matrix = matrixChart(classes, confusion, rows, rule);
    const table = [
      ['class', matrix.weighted ? 'weight' : 'rows', 'sensitivity', 'specificity', 'precision', 'F1', 'AUC'],
      ...byClass.map(({ support, sensitivity, specificity, precision, f1, auc }, k) => [
        String(classes[k]),
        count(support),
        ...[sensitivity, specificity, precision, f1, auc].map(fixed),
      ]),
    ];
    const caption = 'Each line treats one class as the positive one, and all the others as negative.';
    return [revealing(counts, [{ charts: [matrix] }]), revealing(ANY_COUNT, [{ table, caption }])];
  },
  scoreWording: ({ positive }) => ({ higher: String(positive), rankFigures: 'AUC and average precision' }),

  validationOutcome: ({ kind, target, classes, positive }) => ({
    kind,
    target,
    classes,
    positive: classes.indexOf(positive ?? classes[0]),
  }),
  validationParts: (values) => [{ title: values.target, values }],
  stratifies: true,

  comparison: classComparison,
};
