// What the CML study found.
import { simulateCmlCohort } from '../../clinical/cml/simulate.js';
import { type CmlStudy, type CmlStudyOptions, readStudyRows } from '../../clinical/cml/study.js';
import { openData } from '../../data/memory-table.js';
import type { Cell, Table } from '../../data/table.js';
import type { LabelledTable } from '../../validation/labelled-table.js';
import { type Block, once, onPage, revealing, twoForms, withoutCounts } from '../blocks.js';
import { count, percent } from '../format.js';
import { paperBlocks, paperSection } from '../paper-choice.js';
import { cohortSection, outcomeCounts, readCohort, reportHeader, TOO_FEW } from './cohort.js';
import { comparisonRecords, conclusionOf, learnerBlocks, splitText, testedCounts } from './comparison.js';

function publishedBlocks({ table, choice }: CmlStudy['published']): Block[] {
  const rows = (['holdout', 'crossValidation'] as const).flatMap((method) =>
    table.map((row) => [
      `${row.learner}, ${method === 'holdout' ? method : 'cross-validation'}`,
      ...row[method].map((figure) => figure.toFixed(2)),
    ]),
  );
  return [
    { heading: 'As published' },
    "Olaniyan et al.'s figures for their own 1,640 patients, whose data is not public. The table is quoted; the losses are computed from their counts.",
    { table: [['learner', 'accuracy %', 'seconds', 'kappa %', 'sensitivity %', 'specificity %'], ...rows] },
    ...paperBlocks(choice, ['low', 'high']),
    ...choice.warnings.map(({ message }) => `Warning: ${message}`),
  ];
}

function aboutText({ simulated, columns }: CmlStudy): string {
  const label = simulated || columns.risk === undefined ? 'their EUTOS group' : `the column ${columns.risk}`;
  return `${simulated ? "No real patient is in these results, and they are not the paper's. " : ''}The inputs are ${columns.basophils} and ${columns.spleen}, and the label is ${label}.`;
}

async function readPatients(clinic: Table | undefined, options: CmlStudyOptions): Promise<LabelledTable> {
  const table = clinic ?? (await openData(simulateCmlCohort(options.seed ?? 1))).table;
  const { rows } = await readStudyRows(table, options, () => {});
  const named = rows.map(({ basophils, spleen, risk }) => ({
    'basophils, %': basophils,
    'spleen, cm': spleen,
    risk,
  }));
  return readCohort((await openData(named)).table, { target: 'risk' });
}

/** Without a `clinic`, the patients were simulated. */
export function cmlDocument(study: CmlStudy, clinic: Table | undefined, options: CmlStudyOptions): Block[] {
  const { simulated, holdout, crossValidation, choice, published, warnings } = study;
  const cohort = once(() => readPatients(clinic, options));
  const mark = simulated ? ' (simulated)' : '';
  const title = `The CML study${simulated ? ', on simulated patients' : ''}`;
  const conclusion = twoForms((coarse, mayShow) => {
    const parts = [
      [crossValidation, `In cross-validation${mark}`],
      [holdout, `In the holdout${mark}`],
    ] as const;
    const sentences = parts.flatMap(([part, when]) =>
      mayShow(testedCounts(part)) ? conclusionOf(part, coarse, when) : [],
    );
    return [{ conclusion: sentences }];
  });
  const results = [
    { heading: `The CML study, on ${count(holdout.rows)} ${simulated ? 'SIMULATED ' : ''}patients` },
    `${aboutText(study)} Low risk, the positive class, is ${percent(holdout.shares[0])} of the cohort.`,
    conclusion,
    ...[holdout, crossValidation].map((part) =>
      revealing(testedCounts(part), [{ heading: splitText(part) + mark }, ...learnerBlocks(part)], [TOO_FEW]),
    ),
    paperSection(`The paper's loss and two-stage choice${mark}`, choice, holdout.classes),
  ];
  return [
    reportHeader(
      'Study report',
      title,
      holdout.rows,
      (rows) =>
        `${simulated ? 'No real patient is in these results. ' : ''}The learners tell low risk from high risk in ${rows}, one for each patient.`,
    ),
    revealing(async () => outcomeCounts(await cohort()), results, [aboutText(study), TOO_FEW]),
    onPage(async () => cohortSection(await cohort())),
    withoutCounts(publishedBlocks(published)),
    { warnings },
  ];
}

export function cmlRecords({ simulated, holdout, crossValidation, choice }: CmlStudy): Cell[][] {
  return [holdout, crossValidation].flatMap((part) => {
    const [head, ...records] = comparisonRecords({ ...part, paper: choice });
    const marked = records.map((record) => [simulated ? 'simulated' : 'file', part.method, ...record]);
    return part === holdout ? [['cohort', 'method', ...head], ...marked] : marked;
  });
}
