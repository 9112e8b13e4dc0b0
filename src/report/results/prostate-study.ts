// What the prostate study found.
import { type Analysis, tableOf } from '../../clinical/cohort/analysis.js';
import { FACTORS } from '../../clinical/cohort/registry.js';
import type { RiskFigures } from '../../clinical/prostate/figures.js';
import type { ProstateStudy, StudyModel } from '../../clinical/prostate/study.js';
import { sum } from '../../linalg/matrix.js';
import type { LabelledTable } from '../../validation/labelled-table.js';
import { ANY_COUNT, type Block, once, onPage, revealing, twoForms } from '../blocks.js';
import type { Chart, Point } from '../chart.js';
import { comorbidityName } from '../comorbidity-names.js';
import { calibrationOf } from '../curves.js';
import { brierCountsMistakes, estimateText, figureMeanings, roundedFigureText, titleOf } from '../figures.js';
import { present } from '../format.js';
import { isSmall } from '../small-counts.js';
import { cohortSection, outcomeCounts, readCohort, reportHeader, TOO_FEW } from './cohort.js';
import { landmarkBlocks, prostateTables } from './prostate-tables.js';

const DESCRIBED: readonly string[] = ['months', 'died', 'age', ...FACTORS, 'aggressive'];
const CONTINUOUS = ['concordance', 'auc', 'brier'] as const;

/** The men, with their tumours and comorbidities but not their hundreds of categories. */
function cohortOfMen({ rows, columns }: Analysis, horizon: number): Promise<LabelledTable> {
  const described = [...columns].flatMap(([column, values]) => {
    const name = DESCRIBED.includes(column) ? column : comorbidityName(column);
    return name === undefined ? [] : [[name, values] as const];
  });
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

function continuousTable({ models, testRows }: ProstateStudy): Block {
  const rows = models.flatMap(({ name, learners }) =>
    learners.map((one) => [
      `${name} ${one.name}`,
      ...CONTINUOUS.map((figure) =>
        figure === 'brier' && brierCountsMistakes(one, testRows) ? 'hidden' : estimateText(one, figure),
      ),
    ]),
  );
  return { table: [['Model', ...CONTINUOUS.map(titleOf)], ...rows], caption: figureMeanings(CONTINUOUS) };
}

/** Which learner and set of inputs rank the tested men best, and how that stands against Cox's model. */
function conclusionOf({ models, simulated }: ProstateStudy): string[] {
  const [best] = models
    .flatMap(({ learners, ...model }) => learners.map((learner) => ({ ...learner, model })))
    .filter(({ concordance }) => Number.isFinite(concordance))
    .sort((a, b) => b.concordance - a.concordance);
  if (!best) return [];
  const [own, lead] = [best, best.difference].map((one) =>
    estimateText(one, 'concordance', roundedFigureText),
  );
  const sentences = present(
    `The tested ${simulated ? 'simulated ' : ''}men were ranked best by ${best.name}, with the inputs of ${best.model.name} (${best.model.description}).`,
    `Its C-index is ${own}, where 0.5 is chance and 1 is perfect.`,
    lead && `Its lead over Cox's model with the same inputs is ${lead}.`,
    'It was picked on these same men, so its figure may be a little high.',
  );
  return [sentences.join(' ')];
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
      [
        overview,
        revealing(ANY_COUNT, prostateTables(study), [...landmarkBlocks(study), continuousTable(study)]),
      ],
      [TOO_FEW],
    ),
    onPage(async () => cohortSection(await cohort())),
    { warnings },
  ];
}
