// The report of `compare`, and the part of a study's that is a comparison.

import type { Table } from '../../data/table.js';
import { sum } from '../../linalg/matrix.js';
import type { Block, Chart } from '../../report/blocks.js';
import { horizonText } from '../../report/format.js';
import { lossChart } from '../../report/losses.js';
import { isTooFew, matrixChart, rivalCharts } from '../../report/performance.js';
import { isSmall, SMALLEST_COUNT } from '../../report/small-counts.js';
import type {
  Comparison,
  ComparisonPredictions,
  SurvivalComparison,
} from '../../validation/compare/compare.js';
import type { LabelledTable, LabelledTableOptions } from '../../validation/labelled-table.js';
import { PAPER_CAVEAT, paperBlocks, splitText, verdictBlocks } from '../comparison-text.js';
import { type FigureName, titleOf } from '../figures.js';
import { cohortBlocks, cohortOf, outcomeText, rowsText, TOO_FEW } from './cohort.js';
import { estimateText } from './figures.js';
import type { Report } from './write.js';

type Result = Comparison | SurvivalComparison;

/** Losses that are not counts of mistakes. */
const SMOOTH_LOSSES = ['log', 'brier', 'squared'];
const HORIZON_FIGURES: FigureName[] = ['concordance', 'auc', 'brier'];

/** Whether every learner's confusion matrix is free of small counts. Weights or repeats would disguise them. */
const isCountable = (result: Result): boolean =>
  result.kind === 'classifier' &&
  result.repeats === 1 &&
  result.learners.every(({ confusion, rows, weight }) => rows === weight && !confusion.flat().some(isSmall));

function hasFewTested(result: Result): boolean {
  const { splits, repeats } = result;
  if (sum(splits.map(({ testRows }) => testRows)) < SMALLEST_COUNT * repeats || isSmall(splits[0].trainRows))
    return true;
  if (result.kind === 'survival') return false;
  const { learners, method, shares, rows } = result;
  // The rows that only trained are the cohort less those that were tested.
  return learners[0].confusion.some((row, k) => {
    const tested = sum(row) / repeats;
    return isSmall(tested) || (method !== 'test' && isSmall(Math.round(shares[k] * rows - tested)));
  });
}

function classBlocks(
  { learners, classes, best, repeats }: Comparison,
  countable: boolean,
  hide: boolean,
): [Block[], Chart[]] {
  const names: FigureName[] = [
    'auc',
    'logLoss',
    'brier',
    ...(countable ? (['accuracy', 'kappa', 'sensitivity', 'specificity'] as const) : []),
  ];
  const table = [
    ['Learner', ...names.map(titleOf), 'Seconds a fit'],
    ...learners.map((learner) => [
      learner.name,
      ...names.map((name) => estimateText(learner, name)),
      learner.seconds.toFixed(3),
    ]),
  ];
  const cells = learners.find(({ name }) => name === best.learner)?.confusion;
  const caption = `Of ${best.learner}, on held-out rows${repeats > 1 ? ', summed over the repeats' : ''}.`;
  const notes =
    hide && !countable ? ['Counts of right and wrong labels are left out, since some may be small.'] : [];
  return [
    [{ table }, ...notes],
    cells && countable ? matrixChart({ labels: classes.map(String), cells }, caption) : [],
  ];
}

function horizonBlocks({ learners, horizons, time, bootstrap }: SurvivalComparison): [Block[], Chart[]] {
  const intervals = bootstrap
    ? `, with ${100 * bootstrap.level}% intervals from ${bootstrap.resamples} resamples`
    : '';
  const tables = horizons.map((horizon, k) => ({
    table: [
      [`By ${horizonText({ time }, horizon)}`, ...HORIZON_FIGURES.map(titleOf)],
      ...learners.flatMap(({ name, byHorizon: { [k]: part } }) => [
        [name, ...HORIZON_FIGURES.map((figure) => estimateText(part, figure))],
        ...(part.difference
          ? [[' minus Cox', ...HORIZON_FIGURES.map((figure) => estimateText(part.difference, figure))]]
          : []),
      ]),
    ],
  }));
  const charts = horizons.map((horizon, k): Chart => {
    const most = Math.max(...learners.map(({ byHorizon }) => byHorizon[k].concordance));
    const estimates = learners.map(
      ({
        name,
        byHorizon: {
          [k]: { concordance: value, intervals: found },
        },
      }) => ({
        name,
        value,
        marked: value === most,
        ...(found?.concordance.every(Number.isFinite) && { interval: found.concordance }),
      }),
    );
    return {
      title: `Concordance, of the risk by ${horizonText({ time }, horizon)}`,
      caption: `More is better. Means over the splits${intervals}.`,
      x: { label: 'Concordance' },
      estimates: estimates.filter(({ value }) => Number.isFinite(value)).sort((a, b) => b.value - a.value),
    };
  });
  return [tables, charts];
}

/** A comparison's charts and tables, without a heading. */
export async function comparisonSection(
  result: Result,
  hide: boolean,
  curves: readonly Chart[] = [],
): Promise<Block[]> {
  if (hide && hasFewTested(result)) return [TOO_FEW];
  const countable = !hide || isCountable(result);
  const smooth = result.verdicts.filter(({ loss }) => !hide || SMOOTH_LOSSES.includes(loss));
  const [tables, charts] =
    result.kind === 'survival' ? horizonBlocks(result) : classBlocks(result, countable, hide);
  const losses = await Promise.all(
    smooth.map((verdict) => lossChart({ ...result, verdicts: smooth }, verdict)),
  );
  const [risks, verdict, ...leads] =
    smooth.length > 0 ? verdictBlocks({ ...result, verdicts: smooth, best: smooth[0] }) : [];
  const failures = result.failed.map(({ name, message }) => ({
    notice: `${name} failed.${hide ? '' : ` ${message}`}`,
  }));
  return [
    verdict ?? [],
    failures,
    { charts: [...curves, ...losses, ...charts] },
    tables,
    risks ?? [],
    leads,
  ].flat();
}

/** Whether the cohort has so few rows of some outcome that no comparison of it may be shown. */
export const isSmallCohort = ({ outcome, targets, rows }: LabelledTable): boolean =>
  isTooFew({ observations: { outcome, targets, weights: new Float64Array(rows) } });

export async function comparisonReport(
  table: Table,
  options: LabelledTableOptions,
  result: Result,
  heldOut: ComparisonPredictions | undefined,
  hide: boolean,
): Promise<Report> {
  const cohort = await cohortOf(table, options);
  const withheld = hide && (isSmallCohort(cohort) || hasFewTested(result));
  const classes = result.kind === 'classifier' ? result : undefined;
  const positive = classes?.positive === undefined ? '' : ` The positive class is ${classes.positive}.`;
  // Only so many curves fit a chart, so the best learners come first.
  const risks = new Map(result.learners.map(({ name, risk }) => [name, risk[result.best.loss]]));
  const learners = heldOut?.learners.toSorted(
    (a, b) => Number(risks.get(a.name)) - Number(risks.get(b.name)),
  );
  const curves = heldOut && learners && !hide ? rivalCharts({ ...heldOut, learners }) : [];
  const paper =
    classes?.paper && !hide
      ? [{ heading: "The CML paper's loss" }, ...paperBlocks(classes.paper, classes.classes), PAPER_CAVEAT]
      : [];
  return {
    kind: 'Comparison report',
    title: `Predicting ${outcomeText(cohort.outcome)}`,
    summary: `Learners compared on identical splits of ${rowsText(result.rows, hide)}.${withheld ? '' : ` ${splitText(result)}.`}${positive}`,
    blocks: [
      { heading: 'The learners' },
      ...(withheld ? [TOO_FEW] : await comparisonSection(result, hide, curves)),
      ...paper,
      ...(await cohortBlocks({ ...cohort, roles: options }, hide)),
    ],
    warnings: result.warnings,
  };
}
