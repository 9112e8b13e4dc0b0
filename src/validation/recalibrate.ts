import { createModel } from '../api/learners.js';
import { coreOf, type Meta } from '../api/model.js';
import { RUN_OPTIONS } from '../api/run.js';
import type { Model, Regressor, Summary } from '../api/types.js';
import { ElrError, quote, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { checkOptions, type OptionValues, option } from '../core/options.js';
import type { Data } from '../data/memory-table.js';
import { leftOutWarnings } from '../data/roles.js';
import { columnOf, pickRows } from '../linalg/matrix.js';
import { classificationMetrics } from '../stats/classification.js';
import { prepareCensoring } from '../stats/survival/weights.js';
import { chooseThreshold, type ThresholdRule } from '../stats/threshold.js';
import { weightedMean } from '../stats/weights.js';
import { fitLink } from '../tasks/classification/calibrate.js';
import { CLASS_OPTIONS, checkTwoClasses } from '../tasks/classification/read.js';
import { probabilitiesOf } from '../tasks/classification/scoring.js';
import { rolesFor } from '../tasks/dataset.js';
import type { Link } from '../tasks/link.js';
import type { ClassOutcome, SurvivalOutcome } from '../tasks/outcome.js';
import { horizonClasses } from '../tasks/survival/horizon-view.js';
import { checkHorizons } from '../tasks/survival/read.js';
import { LABEL_OPTIONS, modelReaders, readLabelled } from './scored.js';

export const RECALIBRATE_OPTIONS = {
  ...LABEL_OPTIONS,
  threshold: option(
    CLASS_OPTIONS.threshold,
    'For two classes, a new threshold, or a rule that chooses one from the new probabilities.',
  ),
  onWarning: RUN_OPTIONS.onWarning,
};

/** The options of `recalibrate`. */
export interface RecalibrateOptions extends OptionValues<typeof RECALIBRATE_OPTIONS> {}

/** With fewer rows of a class, its share is uncertain by more than a third either way. */
const FEW_ROWS = 30;
/** Warnings that a recalibration makes untrue. */
const OUTDATED = ['uncalibrated', 'few-to-recalibrate', 'flat-calibration', 'stale-threshold'];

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
      `sensitivity and specificity go from ${before} to ${after}. Give ${optionName('threshold')} to choose it again.`;
    warnings.push({ code: 'stale-threshold', value: threshold, message });
  }
  return { threshold, prevalence: weightedMean(events, weights), warnings };
}

/** What a recalibration changes. */
interface Renewal {
  readonly link: Link;
  readonly threshold?: number;
  readonly summary: Partial<Summary>;
  readonly warnings: readonly Warning[];
}

function renewClasses(meta: Meta, outcome: ClassOutcome, sample: Sample, rule?: ThresholdRule): Renewal {
  const warnings = checkClassRows(outcome, sample);
  const link = fitLink(sample.scores, { ...sample, count: sample.weights.length }, outcome);
  if (link.every(([, , below, above]) => below === 0 && above === 0)) {
    const message =
      "The model's scores do not rise with the outcome in these rows, so every row now gets the same probability.";
    warnings.push({ code: 'flat-calibration', message });
  }
  const thresholdRule = rule ?? meta.summary.thresholdRule;
  const decision =
    outcome.classes.length === 2 ? decisionPoint(meta, link, sample, thresholdRule) : undefined;
  return {
    link,
    threshold: decision?.threshold,
    summary: { prevalence: decision?.prevalence, thresholdRule },
    warnings: [...warnings, ...(decision?.warnings ?? [])],
  };
}

/** Each horizon is two classes, under the censoring weights of the new rows. */
function renewHorizons(
  meta: Meta,
  { event, horizons }: SurvivalOutcome,
  { scores, targets, weights }: Sample,
): Renewal {
  const [times, events] = [0, 1].map((k) => columnOf(targets, k, 2));
  checkHorizons(horizons, times);
  const weigh = prepareCensoring(times, events, { weights });
  const parts = horizons.map((horizon, k) => {
    const weighed = weigh(horizon);
    const known = [...weights.keys()].filter((row) => weighed.weights[row] > 0);
    const sample = {
      scores: pickRows(columnOf(scores, k, horizons.length), 1, known),
      targets: Float64Array.from(known, (row) => weighed.labels[row]),
      weights: pickRows(weighed.weights, 1, known),
    };
    const classes = { ...horizonClasses(event), classes: [`no event by ${horizon}`, `event by ${horizon}`] };
    const renewal = renewClasses(meta, classes, sample);
    return { ...renewal, warnings: [...weighed.warnings, ...renewal.warnings] };
  });
  const byHorizon = meta.summary.byHorizon?.map((part, k) => ({
    ...part,
    prevalence: Number(parts[k].summary.prevalence),
  }));
  return {
    link: parts.flatMap(({ link }) => link),
    summary: { byHorizon },
    warnings: parts.flatMap(({ warnings }) => warnings),
  };
}

/** A new model with the same scores, whose probabilities or risks are fitted to these rows, such as a new site's. */
export async function recalibrate<Kind extends Model>(
  model: Kind,
  data: Data,
  options: RecalibrateOptions = {},
): Promise<Exclude<Kind, Regressor>> {
  checkOptions(options, RECALIBRATE_OPTIONS, 'recalibrate');
  const core = coreOf(model);
  const { meta, arrays } = core;
  const { outcome, summary: old } = meta;
  if (outcome.kind === 'regressor')
    throw new ElrError(
      'BAD_OPTION',
      'A regressor has no probabilities to recalibrate. Train it again on the new rows.',
    );
  if (outcome.kind === 'classifier' && options.threshold !== undefined) checkTwoClasses(outcome, 'threshold');
  else if (options.threshold !== undefined)
    throw new ElrError('BAD_OPTION', 'A survival model takes no "threshold".');
  const roles = await rolesFor(meta, data, options);
  const source = modelReaders(core, roles);
  const { columns, weights, leftOut } = await readLabelled(roles, source.readers);
  const sample = { scores: columns[0], targets: columns[1], weights };
  const {
    link,
    threshold = meta.threshold,
    warnings,
    ...renewal
  } = outcome.kind === 'classifier'
    ? renewClasses(meta, outcome, sample, options.threshold)
    : renewHorizons(meta, outcome, sample);

  for (const warning of [...leftOutWarnings(leftOut), ...source.warnings(), ...warnings])
    options.onWarning?.(warning);
  const summary: Summary = {
    ...old,
    recalibratedRows: weights.length,
    ...renewal.summary,
    warnings: [...old.warnings.filter(({ code }) => !OUTDATED.includes(code)), ...warnings],
  };
  return createModel({ ...meta, link, threshold, summary }, arrays) as Exclude<Kind, Regressor>;
}
