// The charts that fit some predictions, and which of their figures would give a small count away.

import { concatenate } from '../data/rows.js';
import { columnOf } from '../linalg/matrix.js';
import { countUpTo } from '../stats/survival/curves.js';
import { censoringWeights } from '../stats/survival/weights.js';
import { classFigures } from '../tasks/classification/figures.js';
import type { Observations, Predictions } from '../tasks/evaluation.js';
import type { ClassOutcome, Outcome, SurvivalOutcome } from '../tasks/outcome.js';
import { scoringOf } from '../tasks/scoring.js';
import type { ComparisonPredictions } from '../validation/compare/compare.js';
import type { EvaluationRows } from '../validation/evaluation-data.js';
import { bandsOf, CENSORED, EVENT, NO_EVENT, type Scored } from './bands.js';
import type { Chart, Matrix } from './blocks.js';
import {
  agreementChart,
  type Curve,
  calibrationChart,
  decisionChart,
  kaplanMeierChart,
  rocChart,
} from './curves.js';
import { horizonText } from './format.js';
import { isSmall, SMALLEST_COUNT } from './small-counts.js';

const MOST_CURVES = 6;
const MOST_CLASSES = 12;
/** With so few values a score is a category: its AUC and its curve, beside the cohort's table, give its counts back. */
const FEW_VALUES = 12;

export interface Performance {
  /** One list for a classifier, and else one for each horizon or target. */
  readonly charts: readonly Chart[][];
  /** Whether figures that count right and wrong labels, such as accuracy, may be shown. */
  readonly countable: boolean;
}

export interface Drawn extends EvaluationRows {
  /** The score column's name, and whether it only ranks the rows. */
  readonly scoreName?: string;
  readonly ranks?: boolean;
}

/** What became of each row: its class, or its state at the last horizon. A regression has one kind. */
export function kindsOf(outcome: Outcome, targets: Float64Array, horizon?: number): Int32Array {
  if (outcome.kind === 'classifier') return new Int32Array(targets);
  if (outcome.kind === 'regressor') return new Int32Array(targets.length / outcome.targets.length);
  const end = horizon ?? outcome.horizons[outcome.horizons.length - 1];
  return new Int32Array(targets.length / 2).map((_, row) => {
    if (targets[2 * row + 1] && targets[2 * row] <= end) return EVENT;
    return targets[2 * row] < end ? CENSORED : NO_EVENT;
  });
}

function tally<Key>(keys: Iterable<Key>): number[] {
  const counts = new Map<Key, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return [...counts.values()];
}

/** Whether any figure at all of these rows would rest on, or give away, a small count. */
export function isTooFew({
  observations: { outcome, targets, weights },
  model,
  score,
}: EvaluationRows): boolean {
  const horizons = outcome.kind === 'survival' ? outcome.horizons : [undefined];
  if (horizons.some((horizon) => tally(kindsOf(outcome, targets, horizon)).some(isSmall))) return true;
  const kinds = kindsOf(outcome, targets);
  return [model, score].some((forecast) => {
    const scores = forecast && columnOf(forecast.values, 0, forecast.values.length / weights.length);
    if (!scores || new Set(scores).size > FEW_VALUES) return false;
    return tally(Array.from(scores, (value, row) => `${value} ${kinds[row]}`)).some(isSmall);
  });
}

export const matrixChart = (matrix: Matrix, caption: string): Chart[] =>
  matrix.labels.length > MOST_CLASSES
    ? []
    : [{ title: 'Confusion matrix', caption: `${caption} Percentages are of the actual class.`, ...matrix }];

/** The model's curve and the score column's, of output `k`. */
function curvesOf(
  drawn: Drawn,
  k: number,
  rest: Omit<Scored, 'scores'>,
  hide: boolean,
  threshold?: number,
): Curve[] {
  const named: [string, Predictions | undefined][] = [
    ['Model', drawn.model],
    [drawn.scoreName ?? 'Score', drawn.score],
  ];
  return named.flatMap(([name, forecast], at) => {
    if (!forecast) return [];
    const width = forecast.values.length / rest.weights.length;
    const scored = { ...rest, scores: columnOf(forecast.values, Math.min(k, width - 1), width) };
    return {
      ...scored,
      name,
      bands: bandsOf(scored, hide, at === 0 || !drawn.model ? threshold : undefined),
    };
  });
}

const hasBoth = ({ kinds }: Pick<Scored, 'kinds'>): boolean =>
  [EVENT, NO_EVENT].every((kind) => Array.prototype.includes.call(kinds, kind));

function riskCharts(curves: readonly Curve[], { ranks, score }: Drawn, hide: boolean): Chart[] {
  if (!hasBoth(curves[0])) return [];
  const risks = score && ranks ? curves.slice(0, -1) : curves;
  return [
    rocChart(curves),
    ...(risks.length > 0 ? [calibrationChart(risks), decisionChart(risks, hide)] : []),
  ];
}

function classPerformance(drawn: Drawn, { classes, positive }: ClassOutcome, hide: boolean): Performance {
  const { observations, model } = drawn;
  const forecast = model ?? (drawn.ranks ? undefined : drawn.score);
  const confusion = (of: Observations) => forecast && classFigures(of, forecast)().confusion;
  const rows = confusion({ ...observations, weights: observations.weights.map(() => 1) });
  const cells = confusion(observations);
  const threshold = forecast?.threshold ?? (forecast?.decisions ? undefined : 0.5);
  // Labels from several thresholds fall across the bands of the curves.
  const aligned = classes.length > 2 || threshold !== undefined;
  const countable =
    !hide || (aligned && cells !== undefined && ![rows, cells].flat(2).map(Number).some(isSmall));
  const rule =
    classes.length > 2
      ? 'Each row gets its likeliest class.'
      : threshold === undefined
        ? 'Each fold chose its own threshold.'
        : `A row is called ${classes[positive]} from a risk of ${Number((100 * threshold).toPrecision(3))}%.`;
  const matrix = cells && countable ? matrixChart({ labels: classes.map(String), cells }, rule) : [];
  const against = (k: number) => ({
    kinds: observations.targets.map((label) => Number(label === k)),
    weights: observations.weights,
  });
  if (classes.length === 2) {
    const curves = curvesOf(
      drawn,
      positive,
      against(positive),
      hide,
      hide && countable ? threshold : undefined,
    );
    return { charts: [[...riskCharts(curves, drawn, hide), ...matrix]], countable };
  }
  // A class's curve and the matrix count nearly the same rows, so their difference would be a small count.
  if (hide && countable) return { charts: [matrix], countable };
  const curves = classes
    .slice(0, MOST_CURVES)
    .map((label, k) => ({ ...curvesOf(drawn, k, against(k), hide)[0], name: `${label} against the rest` }))
    .filter(hasBoth);
  return {
    charts: [[...(curves.length > 0 ? [rocChart(curves), calibrationChart(curves)] : []), ...matrix]],
    countable,
  };
}

function horizonCharts(drawn: Drawn, outcome: SurvivalOutcome, k: number, hide: boolean): Chart[] {
  const horizon = outcome.horizons[k];
  const last = k === outcome.horizons.length - 1;
  // The curves of two horizons could be subtracted from each other.
  if (hide && !last) return [];
  const { targets, weights } = drawn.observations;
  const [time, event] = [0, 1].map((column) => columnOf(targets, column, 2));
  const kinds = kindsOf(outcome, targets, horizon);
  if (!hasBoth({ kinds })) return [];
  const known = censoringWeights(time, event, horizon, { weights, truncate: Infinity });
  const curves = curvesOf(drawn, k, { kinds, weights: known.weights }, hide).map((curve) => ({
    ...curve,
    followUp: { time, event, weights, horizon },
  }));
  return [
    ...riskCharts(curves, drawn, hide),
    ...(last ? [kaplanMeierChart(curves[0], outcome.time, hide)] : []),
  ];
}

/** Each score as its share of the way up its own split, so that fits whose risks sit at different levels can be pooled. */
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

/** The learners' ROC curves together: a chart for each horizon, or for each class against the rest. They hide nothing. */
export function rivalCharts({
  observations: { outcome, targets, weights },
  splits,
  learners,
}: ComparisonPredictions): Chart[] {
  // As in the tables: the AUC of follow-up is a mean over the splits, and that of classes is of all rows together.
  const within = outcome.kind === 'survival' && splits.length > 1;
  const chart = (k: number, title: string, rest: Omit<Scored, 'scores'>): Chart[] => {
    if (!hasBoth(rest)) return [];
    const curves = learners.slice(0, MOST_CURVES).map(({ name, values }) => {
      const scores = columnOf(values, k, scoringOf(outcome).answers);
      const scored = { ...rest, scores: within ? rankedWithin(scores, splits) : scores };
      return { ...scored, name, bands: bandsOf(scored, false) };
    });
    const roc = rocChart(curves);
    return [
      { ...roc, title, caption: roc.caption + (within ? ' Rows are ranked within their own split.' : '') },
    ];
  };
  if (outcome.kind === 'regressor') return [];
  if (outcome.kind === 'survival') {
    const [time, event] = [0, 1].map((column) => columnOf(targets, column, 2));
    return outcome.horizons.flatMap((horizon, k) =>
      chart(k, `ROC curves, by ${horizonText(outcome, horizon)}`, {
        kinds: kindsOf(outcome, targets, horizon),
        weights: censoringWeights(time, event, horizon, { weights, truncate: Infinity }).weights,
      }),
    );
  }
  const { classes, positive } = outcome;
  const against = (k: number) => ({ kinds: targets.map((label) => Number(label === k)), weights });
  if (classes.length === 2) return chart(positive, 'ROC curves', against(positive));
  return classes
    .slice(0, MOST_CURVES)
    .flatMap((label, k) => chart(k, `ROC curves: ${label} against the rest`, against(k)));
}

/** With `hide`, the evidence must not be too few. */
export function performanceOf(drawn: Drawn, hide: boolean): Performance {
  const { outcome, targets, weights } = drawn.observations;
  if (outcome.kind === 'classifier') return classPerformance(drawn, outcome, hide);
  if (outcome.kind === 'survival')
    return {
      charts: outcome.horizons.map((_, k) => horizonCharts(drawn, outcome, k, hide)),
      countable: !hide,
    };
  const charts = outcome.targets.map((target, k) => {
    if (weights.length < SMALLEST_COUNT) return [];
    const curves = curvesOf(drawn, k, { kinds: kindsOf(outcome, targets), weights }, true);
    return [agreementChart(target, curves, columnOf(targets, k, scoringOf(outcome).answers))];
  });
  return { charts, countable: true };
}
