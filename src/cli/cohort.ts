import { type Command, Option } from 'commander';
import type { CodeSystem } from '../clinical/codes/codes.js';
import { CONFIRMATION_RULES } from '../clinical/codes/comorbidities.js';
import { readGroupsFile } from '../clinical/codes/groups.js';
import { INDEX_NAMES } from '../clinical/codes/indices.js';
import { readTreatments } from '../clinical/codes/treatments.js';
import { csvOf } from '../clinical/cohort/analysis.js';
import { buildCohort, type CohortSummary } from '../clinical/cohort/build.js';
import { type InputFile, type Layout, PRESETS } from '../clinical/cohort/layout.js';
import type { CohortOptions } from '../clinical/cohort/options.js';
import { ElrError } from '../core/errors.js';
import type { ReadOptions } from '../io/index.js';
import { writeAtomically } from '../io/node/files.js';
import { Reading } from '../io/source.js';
import { readStart, readText } from '../io/text.js';
import { percent } from './comparison-text.js';
import { checkOutput, openDataArgument, replayable, withReadFlags } from './data.js';
import { type Block, type FormatFlags, formatOf, showDocument, withFormatFlags } from './document.js';
import { showSteps } from './figures.js';
import { list, number } from './flags.js';
import { count, printable, showProgress, showWarning } from './terminal.js';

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

/** On a terminal, a line that is redrawn. Elsewhere, if `logs`, a line for each stage, so that a log shows life. */
export function stageShower(logs: boolean): (stage: string, done: number, total?: number) => void {
  let current: string | undefined;
  return (stage, done, total) => {
    if (logs && !process.stderr.isTTY && stage !== current) process.stderr.write(`${printable(stage)}\n`);
    current = stage;
    if (total) showSteps(stage)({ done, total });
    else showProgress({ stage: 'reading', done, threads: 1 });
  };
}

/** The flags that the study also takes, for its simulated claims. */
export const withDefinitionFlags = (command: Command): Command =>
  command
    .addOption(new Option('--index <name>', 'the comorbidities (default: elixhauser)').choices(INDEX_NAMES))
    .addOption(
      new Option(
        '--rule <rule>',
        'what must recur outside hospital, over 30 days apart (default: same-code)',
      ).choices(CONFIRMATION_RULES),
    )
    .option(
      '--ccs <file>',
      "AHRQ's CCS file of diagnoses, or any table of code and category (default: three-digit ICD)",
    )
    .option('--ccs-procedures <file>', 'the same for procedures')
    .option('--landmark', 'start follow-up when the window for treatment closes');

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
    throw new ElrError('BAD_OPTION', `The column map ${path} is not JSON: ${(cause as Error).message}`, {
      cause,
    });
  }
}

export function cohortBlocks(summary: CohortSummary): Block[] {
  const { settings, steps, men, meanAge, deaths, treated, withoutClaims, flags, claims } = summary;
  const rows = steps.map(({ step, removed, remaining, deaths: dead }) => [
    step,
    ...[removed, remaining, dead].map(count),
  ]);
  const columns = Object.entries(flags).map(([prefix, columnCount]) => `${columnCount} ${prefix}`);
  const lines = count(claims.reduce((sum, file) => sum + file.rows, 0));
  return [
    { table: [['step', 'removed', 'remaining', 'deaths'], ...rows] },
    `The cohort has ${count(men)} men of mean age ${meanAge.toFixed(1)}. Deaths during follow-up${settings.landmark ? ', which starts at the landmark' : ''}: ${count(deaths)}. ` +
      `Treated within ${settings.treatmentDays} days: ${count(treated)} (${percent(treated / men)}). With no claims: ${count(withoutClaims)}.`,
    `From ${lines} rows of claims, by the index ${settings.index} and the rule ${settings.rule}, over ${settings.lookbackDays} days. Columns of flags: ${columns.join(', ')}.`,
  ];
}

async function run(flags: Flags, command: Command): Promise<void> {
  const format = formatOf(flags);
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
    onProgress: stageShower(false),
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
  await writeAtomically(out, csvOf(analysis));
  const cohort = summary.simulated ? 'simulated' : 'file';
  showDocument(format, summary, {
    blocks: () => [
      { heading: `The ${summary.simulated ? 'SIMULATED ' : ''}cohort, written to ${out}` },
      ...cohortBlocks(summary),
    ],
    records: () => [
      ['cohort', 'step', 'removed', 'remaining', 'deaths'],
      ...summary.steps.map(({ step, removed, remaining, deaths }) => [
        cohort,
        step,
        removed,
        remaining,
        deaths,
      ]),
    ],
  });
}

export function addCohort(program: Command): void {
  const command = program
    .command('cohort')
    .description('turn patient, registry and claims files into one table of men with prostate cancer')
    .requiredOption(
      '--patients <files...>',
      'birth, death, sex and enrolment: a row for each person, spell or year',
    )
    .option('--registry <file>', 'diagnoses and tumour factors (default: the first claim with the cancer)')
    .option('--claims <files...>', 'claims with a column that tells their source')
    .option('--inpatient <files...>', 'claims of hospital stays')
    .option('--outpatient <files...>', 'outpatient claims')
    .option('--carrier <files...>', "physicians' claims")
    .requiredOption('--out <file>', 'the analysis table, as CSV')
    .addOption(new Option('--preset <name>', 'a known layout of the files').choices(Object.keys(PRESETS)))
    .option('--layout <file>', 'a column map, as JSON')
    .addHelpText(
      'after',
      '\nExamples:\n  elr cohort --patients patients.csv --registry registry.csv --claims claims.csv --out cohort.csv\n' +
        '  elr cohort --preset synpuf --patients beneficiary-*.csv --inpatient inpatient.csv \\\n' +
        '    --outpatient outpatient.csv --carrier carrier.csv.gz --out cohort.csv',
    );
  withDefinitionFlags(withFormatFlags(command).optionsGroup('Defining the cohort:'))
    .option('--no-groups', 'leave out the CCS or three-digit columns')
    .addOption(
      new Option('--system <name>', 'of the diagnoses and procedures (default: icd9)').choices([
        'icd9',
        'icd10',
      ]),
    )
    .option('--hierarchy', 'clear a comorbidity when its graver form is present')
    .option(
      '--score <weights>',
      'add a weighted score: vanWalraven, or for Charlson charlson1987 or quan2011',
    )
    .option('--exclude <codes>', 'diagnoses that are no comorbidity, by how they start, such as 185', list)
    .option('--lookback-days <n>', 'days of claims and enrolment before the diagnosis (default: 365)', number)
    .option('--min-age <n>', 'at diagnosis (default: 66)', number)
    .option('--exclude-managed-care', 'leave out men with any in the look-back or the window for treatment')
    .option('--treatments <file>', 'your own aggressive treatments: a table of treatment, system and code')
    .option('--treatment-days <n>', 'the window for treatment (default: 92)', number)
    .option('--require-diagnosis', 'count a treatment only if its claim also has prostate cancer')
    .option('--end <date>', 'the last day of follow-up (default: when each man was last seen or enrolled)')
    .option(
      '--paper',
      "the ELR paper's choices: Elixhauser's 30 categories of 1998, and treatment from HCPCS alone",
    );
  withReadFlags(command).action(run);
}
