import type { Command } from 'commander';
import type { CodeSystem } from '../clinical/codes/codes.js';
import { readGroupsFile } from '../clinical/codes/groups.js';
import { readTreatments } from '../clinical/codes/treatments.js';
import type { Analysis } from '../clinical/cohort/analysis.js';
import { csvOf, tableOf } from '../clinical/cohort/analysis.js';
import { buildCohort } from '../clinical/cohort/build.js';
import type { InputFile, Layout } from '../clinical/cohort/layout.js';
import { COHORT_OPTIONS, type CohortOptions } from '../clinical/cohort/options.js';
import { ElrError } from '../core/errors.js';
import { checkOptions } from '../core/options.js';
import type { ReadOptions } from '../io/index.js';
import { writeAtomically } from '../io/node/write.js';
import { Reading } from '../io/source.js';
import { readStart, readText } from '../io/text.js';
import { claimsCohortDocument, claimsCohortRecords } from '../report/results/claims-cohort.js';
import { checkOutput, openDataArgument, replayable, withReadFlags } from './data.js';
import { addFlags, FILE, pick } from './flags.js';
import { type FormatFlags, formatOf, showResult, withFormatFlags } from './output.js';
import type { OutputBatches } from './table-output.js';
import { columnCopier, isParquetName, tableParts } from './table-output.js';
import { showStages, showWarning } from './terminal.js';

export interface GroupFlags {
  readonly ccs?: string;
  readonly ccsProcedures?: string;
  readonly system?: 'icd9' | 'icd10';
}

interface Flags
  extends Omit<CohortOptions, 'layout' | 'treatments' | keyof GroupFlags>,
    GroupFlags,
    FormatFlags,
    ReadOptions,
    Partial<Record<(typeof CLAIMS)[number], string[]>> {
  readonly patients: string[];
  readonly registry?: string;
  readonly layout?: string;
  readonly treatments?: string;
  readonly out: string;
}

const CLAIMS = ['claims', 'inpatient', 'outpatient', 'carrier'] as const;

/** The options that are loaded from the files which their flags name. */
export const COHORT_FILES = { layout: FILE, ccs: FILE, ccsProcedures: FILE, treatments: FILE };

/** The files are read according to some of the other options, so those are checked first. */
export function checkCohortFlags(flags: object): void {
  const given = Object.entries(flags).filter(([name]) => name in COHORT_OPTIONS && !(name in COHORT_FILES));
  checkOptions(Object.fromEntries(given), COHORT_OPTIONS, 'cohort');
}

export async function loadGroups({ ccs, ccsProcedures, system = 'icd9' }: GroupFlags) {
  const load = async (path: string | undefined, of: CodeSystem) =>
    path === undefined ? undefined : readGroupsFile(await replayable(path), of, { onWarning: showWarning });
  return { ccs: await load(ccs, system), ccsProcedures: await load(ccsProcedures, `${system}-procedure`) };
}

async function loadLayout(path: string): Promise<Layout> {
  const text = await readStart(readText(await replayable(path), new Reading(path, {})), 1 << 20);
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new ElrError(
      'BAD_OPTION',
      `The column map ${path} is not valid JSON: ${(cause as Error).message}`,
      {
        cause,
      },
    );
  }
}

/** An analysis table has a faster way to CSV than other tables, since it is nearly all flags. */
export async function writeAnalysis(analysis: Analysis, path: string): Promise<void> {
  const table = tableOf(
    analysis,
    Int32Array.from({ length: analysis.rows }, (_, row) => row),
  );
  const copy = await columnCopier(table, [...table.names.keys()], path);
  async function* batches(): OutputBatches {
    for await (const batch of table.batches()) yield copy(batch);
  }
  await writeAtomically(
    path,
    isParquetName(path) ? tableParts({ names: table.names, batches: batches() }, path) : csvOf(analysis),
  );
}

async function run(flags: Flags, command: Command): Promise<void> {
  const format = formatOf(flags);
  checkCohortFlags(flags);
  const given = CLAIMS.flatMap((kind) => (flags[kind] ?? []).map((path) => ({ kind, path })));
  if (given.length === 0)
    command.error('error: give claims with --claims, --inpatient, --outpatient or --carrier');
  const { patients, registry, layout, treatments, ccs, ccsProcedures, out } = flags;
  const inputs = [
    ...patients,
    ...given.map(({ path }) => path),
    registry,
    layout,
    treatments,
    ccs,
    ccsProcedures,
  ];
  checkOutput(
    out,
    inputs.flatMap((path) => path ?? []),
  );
  const open = async (name: string): Promise<InputFile> => ({
    name,
    table: (await openDataArgument(name, flags))[0],
  });
  const options = {
    ...flags,
    ...(await loadGroups(flags)),
    layout: layout === undefined ? undefined : await loadLayout(layout),
    treatments:
      treatments === undefined
        ? undefined
        : await readTreatments((await openDataArgument(treatments, {}))[0]),
    onProgress: showStages({ logs: false }),
    onWarning: showWarning,
  };
  const claims = given.map(async ({ kind, path }) => ({
    ...(await open(path)),
    inpatient: kind === 'claims' ? undefined : kind === 'inpatient',
  }));
  const files = {
    claims: await Promise.all(claims),
    patients: await Promise.all(patients.map(open)),
    registry: registry === undefined ? undefined : await open(registry),
  };
  const { analysis, summary } = await buildCohort(files, options);
  await writeAnalysis(analysis, out);
  showResult({ format }, summary, claimsCohortDocument(summary, out), claimsCohortRecords(summary));
}

export function addCohort(program: Command): void {
  const command = program
    .command('cohort')
    .description('turn patient, registry and claims files into one table of men with prostate cancer')
    .requiredOption(
      '--patients <files...>',
      'Files of birth, death, sex and enrolment, with one row for each person, period of enrolment or year.',
    )
    .option(
      '--registry <file>',
      "A cancer registry's file of diagnoses and tumour factors. Without one, the first claim that mentions prostate cancer counts as the diagnosis.",
    )
    .option(
      '--claims <files...>',
      'Claims files in which a column says whether each claim is inpatient, outpatient or carrier.',
    )
    .option('--inpatient <files...>', 'Claims of hospital stays.')
    .option('--outpatient <files...>', 'Outpatient claims.')
    .option('--carrier <files...>', "Physicians' claims.")
    .requiredOption('--out <file>', 'Where to write the analysis table, as CSV or Parquet.')
    .addHelpText(
      'after',
      '\nExamples:\n  elr cohort --patients patients.csv --registry registry.csv --claims claims.csv --out cohort.csv\n' +
        '  elr cohort --preset synpuf --patients beneficiary-*.csv --inpatient inpatient.csv \\\n' +
        '    --outpatient outpatient.csv --carrier carrier.csv.gz --out cohort.csv',
    );
  addFlags(command, pick(COHORT_OPTIONS, ['preset', 'layout']), COHORT_FILES);
  addFlags(withFormatFlags(command).optionsGroup('Defining the cohort:'), COHORT_OPTIONS, COHORT_FILES);
  withReadFlags(command).action(run);
}
