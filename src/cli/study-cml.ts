import type { Command } from 'commander';
import { simulateCmlCohort } from '../clinical/cml/simulate.js';
import { type CmlStudy, type CmlStudyOptions, readStudyRows, studyCml } from '../clinical/cml/study.js';
import { openData } from '../data/memory-table.js';
import type { Cell, Table } from '../data/table.js';
import { csvLine } from '../io/csv-cell.js';
import { writeAtomically } from '../io/node/files.js';
import { withMeasurementFlags } from './cml-scores.js';
import { loadLosses, showFits, withComparisonFlags } from './compare-flags.js';
import {
  comparisonBlocks,
  comparisonRecords,
  PAPER_CAVEAT,
  paperBlocks,
  percent,
  splitText,
} from './comparison-text.js';
import { checkOutput, openDataArgument, withReadFlags } from './data.js';
import { type Block, type FormatFlags, formatOf, showDocument, withFormatFlags } from './document.js';
import { number, THREADS_FLAG } from './flags.js';
import { cohortBlocks, cohortOf, rowsText, TOO_FEW } from './report/cohort.js';
import { comparisonSection, isSmallCohort } from './report/comparison.js';
import { planReport, type Report, withReportFlags } from './report/write.js';
import { count, showWarning } from './terminal.js';

interface Flags extends Omit<CmlStudyOptions, 'losses'>, FormatFlags {
  readonly losses?: string[];
  readonly saveCohort?: string;
}

const ABOUT_A_FILE = ['target', 'low', 'basophils', 'spleen', 'units'] as const;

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

const markOf = ({ simulated }: CmlStudy): string => (simulated ? ' (simulated)' : '');

const choiceBlocks = (study: CmlStudy): Block[] => [
  { heading: `The paper's loss and two-stage choice${markOf(study)}` },
  ...paperBlocks(study.choice, study.holdout.classes),
  PAPER_CAVEAT,
];

function blocksOf(study: CmlStudy): Block[] {
  const { simulated, holdout, crossValidation, published } = study;
  const { rows, shares } = holdout;
  return [
    { heading: `The CML study, on ${count(rows)} ${simulated ? 'SIMULATED ' : ''}patients` },
    `${aboutText(study)} Low risk, the positive class, is ${percent(shares[0])} of the cohort.`,
    ...[holdout, crossValidation].flatMap((part) => [
      { heading: splitText(part) + markOf(study) },
      ...comparisonBlocks(part),
    ]),
    ...choiceBlocks(study),
    ...publishedBlocks(published),
  ];
}

async function reportOf(
  study: CmlStudy,
  clinic: Table | undefined,
  flags: Flags,
  hide: boolean,
): Promise<Report> {
  const { simulated, holdout, crossValidation, published, warnings } = study;
  const source = clinic ?? (await openData(simulateCmlCohort(flags.seed ?? 1))).table;
  const { rows } = await readStudyRows(source, flags, () => {});
  const named = rows.map(({ basophils, spleen, risk }) => ({
    'basophils, %': basophils,
    'spleen, cm': spleen,
    risk,
  }));
  const cohort = await cohortOf((await openData(named)).table, { target: 'risk' });
  const withheld = hide && isSmallCohort(cohort);
  const sections = (withheld ? [] : [holdout, crossValidation]).map(async (part) => [
    { heading: splitText(part) + markOf(study) },
    ...(await comparisonSection(part, hide)),
  ]);
  const formula =
    'The label is a formula of the inputs, so accuracy near 100% is to be expected and says nothing about prognosis.';
  return {
    kind: 'Study report',
    title: `The CML study${simulated ? ', on simulated patients' : ''}`,
    summary: `${aboutText(study)} There are ${rowsText(cohort.rows, hide)}, and low risk is the positive class.`,
    blocks: [
      ...(warnings.some(({ code }) => code === 'label-is-formula') ? [{ notice: formula }] : []),
      ...(withheld ? [TOO_FEW] : (await Promise.all(sections)).flat()),
      // That loss is made of counts of right labels.
      ...(hide ? [] : choiceBlocks(study)),
      ...(await cohortBlocks(cohort, hide)),
      ...publishedBlocks(published),
    ],
    warnings,
  };
}

function recordsOf({ simulated, holdout, crossValidation, choice }: CmlStudy): Cell[][] {
  return [holdout, crossValidation].flatMap((part) => {
    const [head, ...records] = comparisonRecords(part, choice);
    const marked = records.map((record) => [simulated ? 'simulated' : 'file', part.method, ...record]);
    return part === holdout ? [['cohort', 'method', ...head], ...marked] : marked;
  });
}

async function* cohortLines(seed: number): AsyncGenerator<string> {
  yield csvLine(['patient', 'basophils', 'spleen', 'risk']);
  yield simulateCmlCohort(seed)
    .map(({ basophils, spleen, risk }, at) => csvLine([`simulated-${at + 1}`, basophils, spleen, risk]))
    .join('');
}

export function addCmlStudy(study: Command): void {
  const command = study
    .command('cml')
    .description(
      'low or high risk in CML from basophils and spleen size: four classifiers and ELR, compared by loss',
    )
    .argument('[data]', "a clinic's table (default: 1,640 simulated patients)")
    .option(
      '--target <column>',
      'the risk group (default: a column "risk" or "risk group", or else the EUTOS group)',
    )
    .option('--low <label>', 'how that column writes low risk (default: low)')
    .option('--save-cohort <file>', 'also write the simulated patients as CSV')
    .option('--seed <n>', 'decides the simulated patients, the splits and the fits (default: 1)', number)
    .option(...THREADS_FLAG)
    .addHelpText(
      'after',
      '\nExamples:\n  elr study cml\n  elr study cml clinic.csv --target group --format markdown > study.md',
    );
  withFormatFlags(withComparisonFlags(command, 'bayes-net,mlp,part,logistic,ls-elr:hidden=100'));
  withReadFlags(withReportFlags(withMeasurementFlags(command, ['basophils', 'spleen']))).action(
    async (path: string | undefined, all: Flags) => {
      const [writeReport, flags] = planReport(all, [path], [all.saveCohort]);
      const format = formatOf(flags);
      const idle = path === undefined && ABOUT_A_FILE.find((name) => flags[name] !== undefined);
      if (idle) command.error(`error: --${idle} needs a data file`);
      if (flags.saveCohort && path !== undefined)
        command.error('error: --save-cohort is for the simulated patients, so it takes no data file');
      if (flags.saveCohort) checkOutput(flags.saveCohort, []);
      const losses = await loadLosses(flags.losses);
      const table = path === undefined ? undefined : (await openDataArgument(path, flags))[0];
      const result = await studyCml(table, {
        ...flags,
        losses,
        onProgress: showFits,
        onWarning: showWarning,
      });
      if (flags.saveCohort) await writeAtomically(flags.saveCohort, cohortLines(flags.seed ?? 1));
      showDocument(format, result, { blocks: () => blocksOf(result), records: () => recordsOf(result) });
      await writeReport((hide) => reportOf(result, table, flags, hide));
    },
  );
}
