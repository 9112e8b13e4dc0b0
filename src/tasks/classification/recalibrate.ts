// Fitting a classifier's probabilities, and its threshold, to new rows.

import type { Warning } from '../../core/errors.js';
import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { columnOf } from '../../linalg/matrix.js';
import { classificationMetrics } from '../../stats/classification.js';
import type { ThresholdRule } from '../../stats/threshold.js';
import { chooseThreshold } from '../../stats/threshold.js';
import { weightedMean } from '../../stats/weights.js';
import type { FittedModel, Recalibration, RecalibrationOptions, ScoredRows } from '../evaluation.js';
import type { Link } from '../link.js';
import type { ClassOutcome } from '../outcome.js';
import type { TaskSummary } from '../task.js';
import { fitLink } from './calibrate.js';
import { probabilitiesOf } from './scoring.js';

/** With fewer rows of a class, its share is uncertain by more than a third either way. */
export const FEW_ROWS = 30;

export const FLAT_CALIBRATION: Warning = {
  code: 'flat-calibration',
  message:
    "The model's scores do not rise with the outcome in these rows, so every row now gets the same probability.",
};

const LEVEL_SEARCH = { steps: 500, tolerance: 1e-10 };

/** Shifts each curve until every class's mean probability is its share of the rows, which is where the likelihood is greatest. */
function fitLevels(
  old: Link,
  { classes, positive }: ClassOutcome,
  { scores, targets, weights }: ScoredRows,
): Link {
  const logOdds = (share: number): number => Math.log(share / (classes.length > 2 ? 1 : 1 - share));
  const labels = old.map((_, k) => (old.length > 1 ? k : positive));
  const shares = labels.map((label) =>
    weightedMean(
      targets.map((target) => Number(target === label)),
      weights,
    ),
  );
  let link = old;
  for (let step = 0; step < LEVEL_SEARCH.steps; step++) {
    const probabilities = probabilitiesOf(link, positive, scores);
    const shifts = labels.map((label, k) => {
      const mean = weightedMean(columnOf(probabilities, label, classes.length), weights);
      return logOdds(shares[k]) - logOdds(Math.max(mean, Number.MIN_VALUE));
    });
    if (shifts.every((shift) => Math.abs(shift) < LEVEL_SEARCH.tolerance)) break;
    link = link.map(([knot, level, below, above], k) => [knot, level + shifts[k], below, above]);
  }
  return link;
}

function checkClassRows({ classes }: ClassOutcome, { targets }: ScoredRows): Warning[] {
  const counts = classes.map(() => 0);
  for (const label of targets) counts[label]++;
  const least = Math.min(...counts);
  const rarest = quote(classes[counts.indexOf(least)]);
  if (least === 0)
    throw new ElrError('BAD_DATA', `No row has the class ${rarest}; recalibration needs every class.`);
  const message = `The class ${rarest} has only ${least} row${least > 1 ? 's' : ''}, so the new probabilities are uncertain.`;
  return least < FEW_ROWS ? [{ code: 'few-to-recalibrate', value: least, message }] : [];
}

/** The threshold that `rule` chooses under the new link. Without a rule the old one stays, with a warning unless it is 0.5. */
function newThreshold(
  model: FittedModel,
  link: Link,
  { scores, targets, weights }: ScoredRows,
  rule?: ThresholdRule,
) {
  const { positive } = model.outcome as ClassOutcome;
  const events = targets.map((label) => Number(label === positive));
  const risksBy = (used: Link): Float64Array =>
    columnOf(probabilitiesOf(used, positive, scores), positive, 2);
  const threshold = chooseThreshold(rule ?? model.threshold, events, risksBy(link), weights);
  const warnings: Warning[] = [];
  if (rule === undefined && threshold !== 0.5) {
    const [before, after] = [model.link, link].map((used) => {
      const { sensitivity, specificity } = classificationMetrics(events, risksBy(used), {
        threshold,
        weights,
      });
      return `${sensitivity.toFixed(2)} and ${specificity.toFixed(2)}`;
    });
    const message =
      `The threshold ${Number(threshold.toPrecision(3))} was set for the old probabilities and is kept: on these rows, ` +
      `sensitivity and specificity go from ${before} to ${after}. Give ${optionName('threshold')} to choose it again.`;
    warnings.push({ code: 'stale-threshold', value: threshold, message });
  }
  return { threshold, prevalence: weightedMean(events, weights), warnings };
}

export function recalibrateClasses(
  model: FittedModel,
  outcome: ClassOutcome,
  sample: ScoredRows,
  { threshold: rule, levelOnly }: RecalibrationOptions,
): Recalibration & { readonly summary: TaskSummary } {
  const warnings = checkClassRows(outcome, sample);
  const link = levelOnly
    ? fitLevels(model.link, outcome, sample)
    : fitLink(sample.scores, { ...sample, count: sample.weights.length }, outcome);
  if (link.every(([, , below, above]) => below === 0 && above === 0)) warnings.push(FLAT_CALIBRATION);
  const thresholdRule = rule ?? model.summary.thresholdRule;
  const decision =
    outcome.classes.length === 2 ? newThreshold(model, link, sample, thresholdRule) : undefined;
  return {
    link,
    threshold: decision?.threshold,
    summary: { prevalence: decision?.prevalence, thresholdRule },
    warnings: [...warnings, ...(decision?.warnings ?? [])],
  };
}
