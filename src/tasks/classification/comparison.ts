// How classifiers are compared: their losses, and what a comparison of classes reports besides.

import { quote } from '../../core/errors.js';
import type { Label } from '../../data/values.js';
import { sum } from '../../linalg/matrix.js';
import type { PaperCandidate, PaperChoice } from '../../stats/paper-choice.js';
import { paperChoice } from '../../stats/paper-choice.js';
import type { Costs, Decided } from '../../stats/row-losses.js';
import { costLosses, ROW_LOSSES } from '../../stats/row-losses.js';
import type {
  ComparisonFindings,
  ComparisonRules,
  Observations,
  Predictions,
  RowLoss,
  Warn,
} from '../evaluation.js';
import type { ClassOutcome } from '../outcome.js';
import type { BasicClassFigures } from './figures.js';

/** What a user's own loss is told of one tested row. */
export interface LossCase {
  readonly actual: Label;
  readonly predicted: Label;
  /** The probability given to the actual class. */
  readonly probability: number;
  /** In the order of `classes`. */
  readonly probabilities: readonly number[];
  readonly classes: readonly Label[];
  /** The row's place in the data, or in the test data, counted from 0. */
  readonly row: number;
}

type LearnerFigures = BasicClassFigures & { readonly name: string };

interface ClassFindings extends Pick<ComparisonFindings, 'method'> {
  readonly learners: readonly LearnerFigures[];
  readonly shares: readonly number[];
}

/** Real outcomes are not predicted this well, on this many rows, unless the inputs give them away. */
const DETERMINED = { kappa: 0.98, rows: 50 };

function decided({ outcome, targets }: Observations, { values, decisions }: Predictions): Decided {
  const { classes, positive } = outcome as ClassOutcome;
  return {
    classes: classes.length,
    positive,
    actual: new Int32Array(targets),
    probabilities: values,
    decisions: decisions as Int32Array,
  };
}

/** The paper's choice among the learners of some comparisons of the same rows. */
export function paperChoiceOf(comparisons: readonly ClassFindings[]): PaperChoice {
  const candidates = comparisons.flatMap(({ method, learners }) =>
    learners.map(
      ({ name, confusion, weight }): PaperCandidate => ({
        learner: name,
        method,
        correct: confusion.map((row, k) => row[k]),
        rows: weight,
      }),
    ),
  );
  return paperChoice(
    candidates,
    comparisons[0].shares.map((share) => 100 * share),
  );
}

function warnIfDetermined(learners: readonly LearnerFigures[], target: string, warn: Warn): void {
  const exact = learners.find(({ kappa, rows }) => kappa >= DETERMINED.kappa && rows >= DETERMINED.rows);
  if (!exact) return;
  const message =
    `${quote(target)} is almost determined by the inputs: ${quote(exact.name)} gets ${(100 * exact.accuracy).toFixed(1)}% right. ` +
    'If it was computed from them, or an input gives it away, these figures say nothing about real outcomes.';
  warn({ code: 'label-determined', column: target, message });
}

/** The total weight of each class. */
export function weightByClass({ outcome, targets, weights }: Observations): number[] {
  const totals = (outcome as ClassOutcome).classes.map(() => 0);
  for (let row = 0; row < targets.length; row++) totals[targets[row]] += weights[row];
  return totals;
}

export const classComparison: ComparisonRules = {
  options: ['weka', 'costs', 'paperLoss'],
  pooled: true,
  losses: {
    ...Object.fromEntries(
      Object.entries(ROW_LOSSES).map(([name, loss]): [string, RowLoss] => [
        name,
        (tested, predicted) => loss(decided(tested, predicted)),
      ]),
    ),
    cost: (tested, predicted, costs) => costLosses(decided(tested, predicted), costs as Costs),
  },
  lossCase({ outcome, targets }, { values, decisions }, at): Omit<LossCase, 'row'> {
    const { classes } = outcome as ClassOutcome;
    const probabilities = Array.from(values.subarray(at * classes.length, (at + 1) * classes.length));
    return {
      actual: classes[targets[at]],
      predicted: classes[(decisions as Int32Array)[at]],
      probability: probabilities[targets[at]],
      probabilities,
      classes: [...classes],
    };
  },
  conclude({ observations, method, paperLoss, ...findings }, warn) {
    const learners = findings.learners as readonly LearnerFigures[];
    const shares = weightByClass(observations).map((total, _, totals) => total / sum(totals));
    warnIfDetermined(learners, (observations.outcome as ClassOutcome).target, warn);
    if (!paperLoss) return { shares };
    const paper = paperChoiceOf([{ method, learners, shares }]);
    for (const warning of paper.warnings) warn(warning);
    return { shares, paper };
  },
};
