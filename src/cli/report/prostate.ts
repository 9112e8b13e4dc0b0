// The report of `study prostate`.
import { type Analysis, PREFIXES, tableOf } from '../../clinical/cohort/analysis.js';
import { FACTORS } from '../../clinical/cohort/registry.js';
import type { RiskFigures } from '../../clinical/prostate/figures.js';
import type { ProstateStudy, StudyModel } from '../../clinical/prostate/study.js';
import { sum } from '../../linalg/matrix.js';
import type { Block, Chart, Point } from '../../report/blocks.js';
import { calibrationOf } from '../../report/curves.js';
import { isSmall } from '../../report/small-counts.js';
import type { LabelledTable } from '../../validation/labelled-table.js';
import { titleOf } from '../figures.js';
import { prostateBlocks } from '../prostate-text.js';
import { cohortBlocks, cohortOf, rowsText, TOO_FEW } from './cohort.js';
import { isSmallCohort } from './comparison.js';
import { estimateText } from './figures.js';
import type { Report } from './write.js';

const DESCRIBED: readonly string[] = ['months', 'died', 'age', ...FACTORS, 'aggressive'];
const SMOOTH = ['concordance', 'auc', 'brier'] as const;

/** The men, with their tumours and comorbidities but not their hundreds of categories. */
function cohortOfMen({ rows, columns }: Analysis, horizon: number): Promise<LabelledTable> {
  const described = [...columns].filter(
    ([name]) =>
      DESCRIBED.includes(name) || name.startsWith(PREFIXES.elixhauser) || name.startsWith(PREFIXES.charlson),
  );
  const table = tableOf(
    { rows, columns: new Map(described) },
    new Int32Array(rows).map((_, row) => row),
  );
  return cohortOf(table, { time: 'months', event: 'died', horizon });
}

/** One for each model, all on one scale. */
function concordanceCharts({ models, bootstrap }: ProstateStudy): Chart[] {
  const ends = models
    .flatMap(({ learners }) =>
      learners.flatMap(({ concordance, intervals }) => [concordance, ...(intervals?.concordance ?? [])]),
    )
    .filter(Number.isFinite);
  const domain = [Math.floor(50 * Math.min(...ends)) / 50, Math.ceil(50 * Math.max(...ends)) / 50] as const;
  return models.map(({ name, description, learners }) => ({
    title: `${name}: ${description}`,
    caption: `On the tested men${bootstrap ? `, with ${100 * bootstrap.level}% intervals` : ''}. More is better.`,
    x: { label: 'C-index', domain },
    estimates: learners.map(({ name, concordance, intervals }) => ({
      name,
      value: concordance,
      interval: intervals?.concordance,
      marked: learners.every((other) => other.concordance <= concordance),
    })),
  }));
}

function calibrationCharts({ name, learners }: StudyModel, hide: boolean): Chart[] {
  const isSafe = ({ calibration }: RiskFigures): boolean =>
    !calibration.some(({ rows, events }) => isSmall(events) || isSmall(rows - events));
  // Two learners' groups are nearly the same men, so their difference would be a few.
  const shown = hide ? learners.filter(isSafe).slice(0, 1) : learners;
  const series = shown.map(({ name, calibration }) => ({
    name,
    points: calibration
      .filter(({ observed }) => !Number.isNaN(observed))
      .map(({ predicted, observed }): Point => [predicted, observed]),
  }));
  return series.length > 0
    ? [calibrationOf(`Calibration of ${name}`, "by Kaplan-Meier's estimate", series)]
    : [];
}

function smoothTable({ models }: ProstateStudy): Block {
  const rows = models.flatMap(({ name, learners }) =>
    learners.map((one) => [`${name} ${one.name}`, ...SMOOTH.map((figure) => estimateText(one, figure))]),
  );
  return { table: [['Model', ...SMOOTH.map(titleOf)], ...rows] };
}

export async function prostateReport(
  analysis: Analysis,
  study: ProstateStudy,
  hide: boolean,
): Promise<Report> {
  const { simulated, models, men, deaths, horizon, trainRows, testRows, warnings } = study;
  const cohort = await cohortOfMen(analysis, horizon);
  const tested = sum(models[0].learners[0].calibration.map(({ events }) => events));
  const split = [tested, testRows - tested, deaths - tested, trainRows - deaths + tested];
  const results = [
    { heading: `The learners on each set of inputs${simulated ? ' (simulated)' : ''}` },
    { charts: [...concordanceCharts(study), ...calibrationCharts(models[models.length - 1], hide)] },
  ];
  const withheld = hide && (isSmallCohort(cohort) || split.some(isSmall));
  const described = await cohortBlocks(cohort, hide);
  return {
    kind: 'Study report',
    title: `The prostate cancer study${simulated ? ', on simulated men' : ''}`,
    summary: `${simulated ? 'No real patient is in these results. ' : ''}Death within ${horizon} months, from ${rowsText(men, hide)}, one a man.`,
    // The command's own text counts the men at each step of the cohort's building, which may be a few.
    blocks: hide
      ? [...(withheld ? [TOO_FEW] : [...results, smoothTable(study)]), ...described]
      : [...results, ...described, ...prostateBlocks(study)],
    warnings,
  };
}
