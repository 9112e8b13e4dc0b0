// Classification: two or more classes, log loss, and calibrated probabilities.
import { columnOf, sum } from '../../linalg/matrix.js';
import { classificationMetrics } from '../../stats/classification.js';
import { logLoss } from '../../stats/losses.js';
import type { ThresholdRule } from '../../stats/threshold.js';
import { chooseThreshold } from '../../stats/threshold.js';
import type { Link } from '../link.js';
import { plainLink } from '../link.js';
import type { ClassOutcome } from '../outcome.js';
import { plainScale } from '../scale.js';
import { TARGET_OPTIONS, targetColumns } from '../target-column.js';
import type { HeldOut, TaskType, Training } from '../task.js';
import { fitLink } from './calibrate.js';
import { classExplained } from './explained.js';
import { classLoss } from './loss.js';
import type { ClassOptions } from './read.js';
import { CLASS_OPTIONS, classReader, surveyClasses } from './read.js';
import { classScoring, decide, probabilitiesOf } from './scoring.js';
import { classTargets } from './targets.js';

function classTraining(outcome: ClassOutcome): Training {
  const { classes, positive } = outcome;
  const loss = classLoss(outcome);

  /** Applies a threshold's rule to scores that the model did not learn from. */
  function applyRule(
    rule: ThresholdRule,
    factors: readonly number[],
    link: Link,
    { rows, scores }: HeldOut,
  ): number {
    if (typeof rule === 'object' && 'falsePositiveCost' in rule) {
      // Class weights have multiplied the model's odds, and so have already done that much of the costs' work.
      const falsePositiveCost = (rule.falsePositiveCost * factors[positive]) / factors[1 - positive];
      return chooseThreshold({ ...rule, falsePositiveCost }, [], []);
    }
    const actual = rows.targets.map((label) => (label === positive ? 1 : 0));
    const risks = columnOf(probabilitiesOf(link, positive, scores), positive, 2);
    return chooseThreshold(rule, actual, risks, rows.weights);
  }

  return {
    loss,
    fittingScale: () => plainScale(loss),
    leastSquaresTargets: ({ size }) => classTargets(outcome, size),
    rawLink: (slope) => plainLink(loss.outputs, slope),
    calibrate: (scores, rows) => fitLink(scores, rows, outcome),
    tuningLoss: (link, scores, { targets, weights }) =>
      logLoss(targets, probabilitiesOf(link, positive, scores), { weights }),
    tuningFigures(link, scores, { targets, weights }) {
      const probabilities = probabilitiesOf(link, positive, scores);
      const figures = classificationMetrics(targets, probabilities, {
        classes: classes.length,
        positive,
        weights,
      });
      return { auc: figures.auc, logLoss: figures.logLoss };
    },
    summarise: (
      { classRows, classWeights, classFactors },
      { link, heldOut },
      rule = CLASS_OPTIONS.threshold.default,
    ) => ({
      threshold: heldOut ? applyRule(rule, classFactors, link, heldOut) : Number(rule),
      summary: {
        classRows,
        prevalence: classes.length === 2 ? classWeights[positive] / sum(classWeights) : undefined,
        thresholdRule: typeof rule === 'number' ? undefined : rule,
      },
    }),
  };
}

export const classification: TaskType<ClassOptions, ClassOutcome> = {
  name: 'classification',
  title: 'classification',
  options: { ...TARGET_OPTIONS, ...CLASS_OPTIONS },
  columns: targetColumns,
  survey: surveyClasses,
  bind(outcome) {
    const { target, classes } = outcome;
    return {
      ...classScoring(outcome),
      name: 'classification',
      classes,
      columnOptions: { target },
      reader: (roles) => classReader(roles, outcome),
      method: 'probabilities',
      resultNames: ['label', ...classes.map((label) => `p_${label}`)],
      decisions: ({ threshold }, answers) => [
        Array.from(
          { length: answers.length / classes.length },
          (_, row) => classes[decide(outcome, threshold, answers, row * classes.length)],
        ),
      ],
      explained: classExplained(outcome),
      training: classTraining(outcome),
    };
  },
};
