// The charts of a risk against what happened.

import { sum } from '../linalg/matrix.js';
import { aalenJohansen } from '../stats/survival/aalen-johansen.js';
import { isLater, timesUpTo } from '../stats/survival/times.js';
import { weightedMean } from '../stats/weights.js';
import { pickFollowUp } from '../tasks/survival/follow-up.js';
import type { FollowUp } from '../tasks/task.js';
import { type Band, EVENT, riskGroups, type Scored } from './bands.js';
import type { Chart, ConfusionChart, Point, Series } from './chart.js';
import { count } from './format.js';
import { mergeNeighbours, SMALLEST_COUNT } from './small-counts.js';

const Z = 1.959964;
const TIME_STEPS = 120;

export interface Curve extends Scored {
  readonly name: string;
  readonly bands: readonly Band[];
  /** Under censoring: each row's follow-up, and its weight without the censoring weight. */
  readonly followUp?: FollowUp & { readonly horizon: number };
}

const pick = (values: ArrayLike<number>, rows: readonly number[]): Float64Array =>
  Float64Array.from(rows, (row) => values[row]);

const guide = (name: string, ...points: Point[]): Series => ({ name, style: 'guide', points });

/** After each band, the weight of the events and of the other rows so far. */
function tallies({ bands, states, weights }: Curve): { cut: number; found: number; wrong: number }[] {
  let [found, wrong] = [0, 0];
  return bands.map(({ rows, cut }) => {
    for (const row of rows) {
      if (states[row] === EVENT) found += weights[row];
      else wrong += weights[row];
    }
    return { cut, found, wrong };
  });
}

export function wilson(share: number, rows: number): [low: number, high: number] {
  const spread = Z * Math.sqrt((share * (1 - share)) / rows + (Z / (2 * rows)) ** 2);
  const centre = share + Z ** 2 / (2 * rows);
  return [(centre - spread) / (1 + Z ** 2 / rows), (centre + spread) / (1 + Z ** 2 / rows)];
}

export function rocChart(curves: readonly Curve[]): Chart {
  const series = curves.map((curve): Series => {
    const steps = tallies(curve);
    const all = steps[steps.length - 1];
    const points = steps.map(({ found, wrong }): Point => [wrong / all.wrong, found / all.found]);
    return { name: curve.name, style: 'line', points: [[0, 0], ...points] };
  });
  return {
    title: 'ROC curve',
    caption:
      'Each point is one threshold. It shows the share of the cases that are found (sensitivity), against the share of the other rows that are wrongly flagged. A curve nearer the top left corner is better.',
    x: { label: '1 − specificity', domain: [0, 1], percent: true },
    y: { label: 'Sensitivity', domain: [0, 1], percent: true },
    series: [...series, guide('Chance', [0, 0], [1, 1])],
  };
}

/** The observed risk of some rows over time. Without competing causes it is one minus Kaplan-Meier. */
function incidenceOf(followUp: FollowUp, rows: readonly number[]) {
  const { time, event, weights, entry } = pickFollowUp(followUp, rows);
  const { causes, survival, time: times } = aalenJohansen(time, event, { weights, entry });
  return { ...causes[0], times, hasSurvivors: survival[survival.length - 1] > 0 };
}

const estimatorOf = ({ competing }: FollowUp): string => (competing ? 'Aalen-Johansen' : 'Kaplan-Meier');

function calibrationPoint({ scores, states, weights, followUp }: Curve, rows: readonly number[]): Point[] {
  // With late entry, the mean risk is of the population that the observed risk describes.
  const own = pick(followUp && !followUp.entry ? followUp.weights : weights, rows);
  const predicted = weightedMean(pick(scores, rows), own);
  if (!followUp) {
    const observed = weightedMean(pick(states, rows), own);
    return [[predicted, observed, ...wilson(observed, sum(own) ** 2 / sum(own.map((w) => w * w)))]];
  }
  if (Number.isNaN(predicted)) return [];
  const { at, times, lower, upper, hasSurvivors } = incidenceOf(followUp, rows);
  if (hasSurvivors && isLater(followUp.horizon, times[times.length - 1])) return [];
  const [observed, k] = [at(followUp.horizon), timesUpTo(times, followUp.horizon) - 1];
  return [observed > 0 && lower[k] >= 0 ? [predicted, observed, lower[k], upper[k]] : [predicted, observed]];
}

/** Tenths, or fewer groups where those would be small. */
const calibrationGroups = (bands: readonly Band[], rows: number): number[][] =>
  riskGroups(bands, Math.max(1, Math.min(10, Math.floor(rows / (2 * SMALLEST_COUNT)))));

/** `how` is a sentence on how the observed risks were found. */
export function calibrationOf(title: string, how: string, groups: readonly Omit<Series, 'style'>[]): Chart {
  const most = Math.max(0.01, ...groups.flatMap(({ points }) => points.flat().map(Number)));
  const top = Math.min(1, Math.ceil(10 * most) / 10);
  return {
    title,
    caption: `Each dot is a group of rows with similar predicted risks. On the diagonal the prediction is right, and above it the prediction is too low. ${how}`,
    x: { label: 'Predicted risk', domain: [0, top], percent: true },
    y: { label: 'Observed risk', domain: [0, top], percent: true },
    series: [
      ...groups.map((group): Series => ({ ...group, style: 'dots' })),
      guide('Ideal', [0, 0], [top, top]),
    ],
  };
}

export function calibrationChart(curves: readonly Curve[]): Chart {
  const groups = curves.map((curve) => ({
    name: curve.name,
    points: calibrationGroups(curve.bands, curve.scores.length).flatMap((rows) =>
      calibrationPoint(curve, rows),
    ),
  }));
  return calibrationOf(
    'Calibration',
    `The vertical lines are 95% intervals${curves[0].followUp ? ` of the ${estimatorOf(curves[0].followUp)} estimate` : ''}.`,
    groups,
  );
}

/** Vickers and Elkin's net benefit. With `coarse`, only at the cuts between bands. */
export function decisionChart(curves: readonly Curve[], coarse: boolean): Chart {
  const { found: events, wrong: others } = tallies(curves[0])[curves[0].bands.length - 1];
  const benefit = (t: number, found: number, wrong: number): Point => [
    t,
    (found - (wrong * t) / (1 - t)) / (events + others),
  ];
  const prevalence = events / (events + others);
  const top = Math.min(0.9, Math.ceil(40 * prevalence) / 10);
  const grid = Array.from({ length: 91 }, (_, k) => (k * top) / 90);
  const floor = -0.15 * prevalence;
  const series = curves.map((curve): Series => {
    const bands = coarse
      ? curve.bands
      : grid
          .toReversed()
          .map((cut, k, cuts) => ({ cut, rows: between(curve.scores, cut, cuts[k - 1] ?? Infinity) }));
    const steps = tallies({ ...curve, bands }).filter(({ cut }) => cut > 0 && cut <= top);
    const points = steps.map(({ cut, found, wrong }) => benefit(cut, found, wrong)).reverse();
    return {
      name: curve.name,
      style: coarse ? 'dots' : 'line',
      points: [benefit(0, events, others), ...points],
    };
  });
  const lowest = Math.min(floor, ...series.flatMap(({ points }) => points.map((point) => point[1])));
  return {
    title: 'Decision curve',
    caption:
      'The curve shows the net benefit of treating everyone whose predicted risk is above a threshold. The model is useful at the thresholds where it beats both treating all and treating none.',
    x: { label: 'Threshold', domain: [0, top], percent: true },
    y: { label: 'Net benefit', domain: [lowest, 1.1 * prevalence] },
    series: [
      ...series,
      guide('Treat all', ...grid.map((t) => benefit(t, events, others))),
      guide('Treat none', [0, 0], [top, 0]),
    ],
  };
}

function between(scores: Float64Array, from: number, below: number): number[] {
  const rows: number[] = [];
  for (let row = 0; row < scores.length; row++)
    if (scores[row] >= from && scores[row] < below) rows.push(row);
  return rows;
}

/** Up to the horizon, at evenly spaced times rather than at patients' own. With `coarse`, no step is a few events. */
export function kaplanMeierChart(
  { bands, followUp }: Required<Curve>,
  { timeName, horizonName }: Record<'timeName' | 'horizonName', string>,
  coarse: boolean,
): Chart {
  const { time, event, horizon, competing } = followUp;
  // Those who end in a competing cause are not free of events, so the chart then shows the risk itself.
  const shown = (risk: number): number => (competing ? risk : 1 - risk);
  const grid = Float64Array.from({ length: TIME_STEPS }, (_, k) => horizon * ((k + 1) / TIME_STEPS));
  const groups = riskGroups(bands, 3);
  const names = [['All rows'], ['Lower risk', 'Higher risk'], ['Low risk', 'Middle risk', 'High risk']][
    groups.length - 1
  ];
  const series = groups.map((rows, g): Series => {
    const curve = incidenceOf(followUp, rows);
    const events = Array.from(grid, () => [0]);
    for (const row of rows)
      if (event[row] === 1 && time[row] <= horizon) events[grid.findIndex((end) => time[row] <= end)][0]++;
    const times = coarse
      ? mergeNeighbours(events)
          .filter(({ counts }, at, all) => counts[0] > 0 || at === all.length - 1)
          .map(({ parts }) => grid[Math.max(...parts)])
      : [...grid].filter((_, k) => k === 0 || grid[k - 1] < curve.times[curve.times.length - 1]);
    const points = times.map((t): Point => [t, shown(curve.at(t))]);
    return {
      name: `${names[g]} (${count(rows.length)})`,
      style: coarse ? 'line' : 'steps',
      points: [[0, shown(0)], ...points],
    };
  });
  return {
    title: `${estimatorOf(followUp)} by risk group`,
    caption: `The rows are grouped by their predicted risk by ${horizonName}. Each curve shows the share of a group that ${competing ? 'has had' : 'is still free of'} the event. The size of each group is in brackets.`,
    x: { label: timeName, domain: [0, horizon] },
    y: { label: competing ? 'Cumulative incidence' : 'Free of the event', domain: [0, 1], percent: true },
    series,
  };
}

/** Group means only: a dot for each row would be the rows themselves. */
export function agreementChart(target: string, curves: readonly Curve[], actual: Float64Array): Chart {
  const series = curves.map(({ name, bands, scores, weights }): Series => {
    const points = calibrationGroups(bands, scores.length).map((rows): Point => {
      const own = pick(weights, rows);
      return [weightedMean(pick(scores, rows), own), weightedMean(pick(actual, rows), own)];
    });
    return { name, style: 'dots', points };
  });
  const all = series.flatMap(({ points }) => points.flat().map(Number));
  const [low, high] = [Math.min(...all), Math.max(...all)];
  return {
    title: `Calibration of ${target}`,
    caption:
      'Each dot is the mean of a group of rows with similar predictions. On the diagonal the predictions are right on average, and above it they are too low.',
    x: { label: 'Predicted' },
    y: { label: 'Observed' },
    series: [...series, guide('Ideal', [low, low], [high, high])],
  };
}

/** `rows` is how many rows are in the matrix. Its cells add up to something else only if the rows have weights. */
export function matrixChart(
  classes: readonly unknown[],
  cells: ConfusionChart['cells'],
  rows: number,
  caption: string,
): Chart & ConfusionChart {
  const weighted = sum(cells.flat()) !== rows || !cells.flat().every(Number.isInteger);
  const meaning = weighted ? 'a sum of weights, not a count of rows' : 'a count of rows';
  return {
    title: weighted ? 'Confusion matrix (weighted)' : 'Confusion matrix',
    caption: `${caption} Each cell is ${meaning}.`,
    labels: classes.map(String),
    cells,
    weighted,
  };
}
