import { readContainer, writeContainer } from '../api/container.js';
import { checkTwoClasses, THRESHOLD } from '../api/fit.js';
import { load } from '../api/learners.js';
import { coreOf, type Meta } from '../api/model.js';
import type { Classifier, Model, Summary } from '../api/types.js';
import type { Data } from '../data/memory-table.js';
import type { ClassOutcome } from '../data/schema.js';
import { ElrError, quote, type Warning } from '../errors.js';
import { type Link, probabilitiesOf } from '../learners/link.js';
import { fitLink } from '../learners/tuning/calibrate.js';
import { columnOf } from '../linalg/matrix.js';
import { classificationMetrics } from '../metrics/classification.js';
import { chooseThreshold, type ThresholdRule } from '../metrics/threshold.js';
import { weightedMean } from '../metrics/weights.js';
import { checkOptions, FUNCTION } from '../options.js';
import { LABEL_RULES, type LabelOptions, modelReaders, readLabelled, rolesFor } from './scored.js';

/** The options of `recalibrate`. */
export interface RecalibrateOptions extends LabelOptions {
  /** For two classes, a new threshold, or a rule that chooses one from the new probabilities. */
  readonly threshold?: ThresholdRule;
  readonly onWarning?: (warning: Warning) => void;
}

/** With fewer rows of a class, its share is uncertain by more than a third either way. */
const FEW_ROWS = 30;
/** Warnings of an earlier recalibration, which a new one makes untrue. */
const OWN_WARNINGS = ['few-to-recalibrate', 'flat-calibration', 'stale-threshold'];

interface Sample {
  readonly scores: Float64Array;
  readonly targets: Float64Array;
  readonly weights: Float64Array;
}

function checkClassRows({ classes }: ClassOutcome, { targets }: Sample): Warning[] {
  const counts = classes.map(() => 0);
  for (const label of targets) counts[label]++;
  const least = Math.min(...counts);
  const rarest = quote(classes[counts.indexOf(least)]);
  if (least === 0)
    throw new ElrError('BAD_DATA', `No row has the class ${rarest}; recalibration needs every class.`);
  const message = `The class ${rarest} has only ${least} row${least > 1 ? 's' : ''}, so the new probabilities are uncertain.`;
  return least < FEW_ROWS ? [{ code: 'few-to-recalibrate', value: least, message }] : [];
}

/** The threshold under the new link, by `rule`. Without one the old number stays, with a warning unless it is 0.5. */
function decisionPoint(meta: Meta, link: Link, { scores, targets, weights }: Sample, rule?: ThresholdRule) {
  const { positive } = meta.outcome as ClassOutcome;
  const events = targets.map((label) => Number(label === positive));
  const risksBy = (used: Link): Float64Array =>
    columnOf(probabilitiesOf(used, positive, scores), positive, 2);
  const threshold = chooseThreshold(rule ?? meta.threshold, events, risksBy(link), weights);
  const warnings: Warning[] = [];
  if (rule === undefined && threshold !== 0.5) {
    const [before, after] = [meta.link, link].map((used) => {
      const { sensitivity, specificity } = classificationMetrics(events, risksBy(used), {
        threshold,
        weights,
      });
      return `${sensitivity.toFixed(2)} and ${specificity.toFixed(2)}`;
    });
    const message =
      `The threshold ${Number(threshold.toPrecision(3))} was set for the old probabilities and is kept: on these rows, ` +
      `sensitivity and specificity go from ${before} to ${after}. Give "threshold" (--threshold) to choose it again.`;
    warnings.push({ code: 'stale-threshold', value: threshold, message });
  }
  return { threshold, prevalence: weightedMean(events, weights), warnings };
}

/** A new model with the same scores, whose probabilities are fitted to these rows, such as a new site's. */
export async function recalibrate(
  model: Model,
  data: Data,
  options: RecalibrateOptions = {},
): Promise<Classifier> {
  checkOptions(options, { ...LABEL_RULES, threshold: THRESHOLD, onWarning: FUNCTION }, 'recalibrate');
  const core = coreOf(model);
  const { meta } = core;
  const { outcome } = meta;
  if (outcome.kind !== 'classifier')
    throw new ElrError(
      'BAD_OPTION',
      `Only a classifier can be recalibrated, and this model is a ${outcome.kind === 'survival' ? 'survival model. Train it again on the new rows' : outcome.kind}.`,
    );
  checkTwoClasses(outcome, options.threshold);
  const roles = await rolesFor(meta, data, options);
  const source = modelReaders(core, roles);
  const { columns, weights, leftOut } = await readLabelled(roles, source.readers);
  const sample = { scores: columns[0], targets: columns[1], weights, count: weights.length };

  const warnings = checkClassRows(outcome, sample);
  const link = fitLink(sample.scores, sample, outcome);
  if (link.every(([, , below, above]) => below === 0 && above === 0)) {
    const message =
      "The model's scores do not rise with the outcome in these rows, so every row now gets the same probability.";
    warnings.push({ code: 'flat-calibration', message });
  }
  const old = meta.summary;
  const thresholdRule = options.threshold ?? old.thresholdRule;
  const decision =
    outcome.classes.length === 2 ? decisionPoint(meta, link, sample, thresholdRule) : undefined;
  warnings.push(...(decision?.warnings ?? []));

  const message = `Rows left out because they have no target: ${leftOut.missingTarget}.`;
  const unlabelled =
    leftOut.missingTarget > 0 ? [{ code: 'missing-target', value: leftOut.missingTarget, message }] : [];
  for (const warning of [...unlabelled, ...source.warnings(), ...warnings]) options.onWarning?.(warning);
  const summary: Summary = {
    ...old,
    recalibratedRows: sample.count,
    prevalence: decision?.prevalence,
    thresholdRule,
    warnings: [...old.warnings.filter(({ code }) => !OWN_WARNINGS.includes(code)), ...warnings],
  };
  const renewed: Meta = { ...meta, link, threshold: decision?.threshold ?? meta.threshold, summary };
  return load(writeContainer({ meta: renewed, arrays: readContainer(model.toBytes()).arrays })) as Classifier;
}
