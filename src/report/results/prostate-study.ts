// What the prostate study found.
import { type Analysis, PREFIXES, tableOf } from '../../clinical/cohort/analysis.js';
import { FACTORS } from '../../clinical/cohort/registry.js';
import type { RiskFigures } from '../../clinical/prostate/figures.js';
import type { ProstateStudy, StudyModel } from '../../clinical/prostate/study.js';
import { sum } from '../../linalg/matrix.js';
import type { LabelledTable } from '../../validation/labelled-table.js';
import { ANY_COUNT, type Block, once, onPage, revealing, twoForms } from '../blocks.js';
import type { Chart, Point } from '../chart.js';
import { calibrationOf } from '../curves.js';
import { estimateText, roundedFigureText, titleOf } from '../figures.js';
import { present } from '../format.js';
import { isSmall } from '../small-counts.js';
import { cohortSection, outcomeCounts, readCohort, reportHeader, TOO_FEW } from './cohort.js';
import { prostateTables } from './prostate-tables.js';

const DESCRIBED: readonly string[] = ['months', 'died', 'age', ...FACTORS, 'aggressive'];
const CONTINUOUS = ['concordance', 'auc', 'brier'] as const;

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
  return readCohort(table, { time: 'months', event: 'died', horizon });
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
    caption: `Each dot is a learner's C-index on the tested men, and higher is better.${bootstrap ? ` The lines are ${100 * bootstrap.level}% intervals.` : ''}`,
    x: { label: 'C-index', domain },
    estimates: learners.map(({ name, concordance, intervals }) => ({
      name,
      value: concordance,
      interval: intervals?.concordance,
      marked: learners.every((other) => other.concordance <= concordance),
    })),
  }));
}

function calibrationCharts({ name, learners }: StudyModel, coarse: boolean): Chart[] {
  const isSafe = ({ calibration }: RiskFigures): boolean =>
    !calibration.some(({ rows, events }) => isSmall(events) || isSmall(rows - events));
  // Two learners' groups are nearly the same men, so their difference would be a few.
  const shown = coarse ? learners.filter(isSafe).slice(0, 1) : learners;
  const series = shown.map(({ name, calibration }) => ({
    name,
    points: calibration
      .filter(({ observed }) => !Number.isNaN(observed))
      .map(({ predicted, observed }): Point => [predicted, observed]),
  }));
  return series.length > 0
    ? [calibrationOf(`Calibration of ${name}`, 'The observed risks are Kaplan-Meier estimates.', series)]
    : [];
}

function continuousTable({ models }: ProstateStudy): Block {
  const rows = models.flatMap(({ name, learners }) =>
    learners.map((one) => [`${name} ${one.name}`, ...CONTINUOUS.map((figure) => estimateText(one, figure))]),
  );
  return { table: [['Model', ...CONTINUOUS.map(titleOf)], ...rows] };
}

/** Which learner ranks the tested men best with the fullest set of inputs, and how it stands against Cox's model. */
function conclusionOf({ models, simulated }: ProstateStudy): string[] {
  const { name, description, learners } = models[models.length - 1];
  const ranked = learners.filter(({ concordance }) => Number.isFinite(concordance));
  const [best] = ranked.sort((a, b) => b.concordance - a.concordance);
  if (!best) return [];
  const lead = estimateText(best.difference, 'concordance', roundedFigureText);
  return present(
    `With the inputs of ${name} (${description}), ${best.name} ranks the tested ${simulated ? 'simulated ' : ''}men best. Its C-index is ${estimateText(best, 'concordance', roundedFigureText)}, where 0.5 is chance and 1 is perfect.`,
    lead && `Its C-index minus that of Cox's model is ${lead}.`,
  );
}

export function prostateDocument(study: ProstateStudy, analysis: Analysis): Block[] {
  const { simulated, models, men, deaths, horizon, trainRows, testRows, warnings } = study;
  const cohort = once(() => cohortOfMen(analysis, horizon));
  const counts = async (): Promise<number[]> => {
    const tested = sum(models[0].learners[0].calibration.map(({ events }) => events));
    return [
      ...outcomeCounts(await cohort()),
      tested,
      testRows - tested,
      deaths - tested,
      trainRows - deaths + tested,
    ];
  };
  const overview = twoForms((coarse) => [
    { conclusion: conclusionOf(study) },
    { heading: `The learners on each set of inputs${simulated ? ' (simulated)' : ''}` },
    { charts: [...concordanceCharts(study), ...calibrationCharts(models[models.length - 1], coarse)] },
  ]);
  return [
    reportHeader(
      'Study report',
      `The prostate cancer study${simulated ? ', on simulated men' : ''}`,
      men,
      (rows) =>
        `${simulated ? 'No real patient is in these results. ' : ''}The learners predict death within ${horizon} months from ${rows}, one for each man.`,
    ),
    // The full tables count the men at each step of building the cohort, and those may be few.
    revealing(
      counts,
      [overview, revealing(ANY_COUNT, prostateTables(study), [continuousTable(study)])],
      [TOO_FEW],
    ),
    onPage(async () => cohortSection(await cohort())),
    { warnings },
  ];
}
