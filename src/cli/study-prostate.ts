import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { Analysis } from '../clinical/cohort/analysis.js';
import { COHORT_OPTIONS, type CohortSettings } from '../clinical/cohort/options.js';
import { readAnalysis } from '../clinical/prostate/inputs.js';
import { SIMULATION_OPTIONS, simulateCohort } from '../clinical/prostate/simulate.js';
import {
  PROSTATE_OPTIONS,
  type ProstateOptions,
  type ProstateStudy,
  readProstateOptions,
  studyProstate,
} from '../clinical/prostate/study.js';
import { ElrError } from '../core/errors.js';
import { checkOptions } from '../core/options.js';
import { ioError } from '../io/node/files.js';
import { writeTogether } from '../io/node/write.js';
import { prostateDocument } from '../report/results/prostate-study.js';
import { prostateRecords } from '../report/results/prostate-tables.js';
import { COHORT_FILES, checkCohortFlags, type GroupFlags, loadGroups, writeAnalysis } from './cohort.js';
import { COMPARISON_ARGUMENTS } from './compare-flags.js';
import { checkOutput, openDataArgument, withReadFlags } from './data.js';
import { addFlags, pick } from './flags.js';
import { type FormatFlags, formatOf, showResult, withFormatFlags } from './output.js';
import { planReport, withReportFlags } from './report.js';
import { flagName } from './spelling.js';
import { showStages, showWarning } from './terminal.js';

interface Flags
  extends ProstateOptions,
    FormatFlags,
    GroupFlags,
    Partial<Pick<CohortSettings, 'index' | 'rule' | 'landmark'>> {
  readonly men?: number;
  readonly saveCohort?: string;
  readonly saveClaims?: string;
}

const DEFINITION = ['index', 'rule', 'ccs', 'ccsProcedures', 'landmark'] as const;
const ABOUT_THE_SIMULATION = ['men', 'saveCohort', 'saveClaims', ...DEFINITION] as const;

/** Makes the folder for the raw files, and checks that it takes one. */
async function prepareFolder(folder: string): Promise<void> {
  if (folder === '-')
    throw new ElrError('BAD_OPTION', '--save-claims writes several files, so it needs a folder.');
  await mkdir(folder, { recursive: true }).catch((cause) => {
    throw ioError('write', folder, cause);
  });
  checkOutput(join(folder, 'simulated-claims.csv'), []);
}

async function onSimulatedMen(flags: Flags, options: ProstateOptions): Promise<[Analysis, ProstateStudy]> {
  const {
    men = SIMULATION_OPTIONS.men.default,
    seed = 1,
    horizon = PROSTATE_OPTIONS.horizon.default,
    saveCohort,
    saveClaims,
    index,
    rule,
    landmark,
    paper,
  } = flags;
  checkOptions({ men }, SIMULATION_OPTIONS, 'the study');
  if (saveClaims) await prepareFolder(saveClaims);
  if (saveCohort) checkOutput(saveCohort, [flags.ccs ?? [], flags.ccsProcedures ?? []].flat());
  const { onProgress, onWarning } = options;
  const definition = { ...(await loadGroups(flags)), index, rule, landmark, paper, onProgress, onWarning };
  const { analysis, summary, files } = await simulateCohort({ men, seed, horizon }, definition);
  if (saveClaims) await writeTogether(files.map((file) => [join(saveClaims, file.name), file.open()]));
  if (saveCohort) await writeAnalysis(analysis, saveCohort);
  return [analysis, await studyProstate(analysis, options, summary)];
}

async function onTable(
  path: string,
  flags: Flags,
  options: ProstateOptions,
): Promise<[Analysis, ProstateStudy]> {
  const [table] = await openDataArgument(path, flags);
  const analysis = await readAnalysis(table, (rows) => options.onProgress?.(`reading ${path}`, rows));
  return [analysis, await studyProstate(analysis, options)];
}

export function addProstateStudy(study: Command): void {
  const command = study
    .command('prostate')
    .description(
      'compare six sets of inputs and six learners that predict death after prostate cancer from insurance claims',
    )
    .argument('[data]', 'a table that elr cohort wrote (default: 105,000 simulated men)')
    .addHelpText(
      'after',
      '\nExamples:\n  elr study prostate --men 5000\n  elr study prostate cohort.csv --horizon 60 --format markdown > study.md',
    );
  addFlags(withFormatFlags(command), PROSTATE_OPTIONS, COMPARISON_ARGUMENTS).option(
    '--no-bootstrap',
    'Skips the confidence intervals, which saves time.',
  );
  addFlags(command.optionsGroup('With no table, for the simulated men:'), SIMULATION_OPTIONS)
    .option('--save-cohort <file>', 'Also writes their analysis table, as CSV or Parquet.')
    .option(
      '--save-claims <folder>',
      'Also writes their patient, registry and claims files, which elr cohort can read.',
    );
  addFlags(command, pick(COHORT_OPTIONS, DEFINITION), COHORT_FILES);
  withReadFlags(withReportFlags(command)).action(async (path: string | undefined, all: Flags) => {
    const [writeReport, flags] = planReport(all, [path, all.ccs, all.ccsProcedures], [all.saveCohort]);
    const format = formatOf(flags);
    const idle = path !== undefined && ABOUT_THE_SIMULATION.find((name) => flags[name] !== undefined);
    if (idle) command.error(`error: ${flagName(idle)} is for the simulated men, so it takes no data file`);
    const options = { ...flags, onProgress: showStages({ logs: true }), onWarning: showWarning };
    checkCohortFlags(flags);
    readProstateOptions(options);
    const [analysis, result] = await (path === undefined
      ? onSimulatedMen(flags, options)
      : onTable(path, flags, options));
    const document = prostateDocument(result, analysis);
    showResult({ format }, result, document, prostateRecords(result));
    await writeReport(document);
  });
}
