import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Command } from 'commander';
import { type Analysis, csvOf } from '../clinical/cohort/analysis.js';
import type { CohortSettings } from '../clinical/cohort/options.js';
import { readAnalysis } from '../clinical/prostate/inputs.js';
import { SIMULATION_OPTIONS, simulateCohort } from '../clinical/prostate/simulate.js';
import {
  PROSTATE_OPTIONS,
  type ProstateOptions,
  type ProstateStudy,
  readProstateOptions,
  studyProstate,
} from '../clinical/prostate/study.js';
import { checkOptions } from '../core/options.js';
import { ioError, writeAtomically } from '../io/node/files.js';
import { type GroupFlags, loadGroups, stageShower, withDefinitionFlags } from './cohort.js';
import { learnerChoices } from './compare-flags.js';
import { checkOutput, openDataArgument, withReadFlags } from './data.js';
import { type FormatFlags, formatOf, showDocument, withFormatFlags } from './document.js';
import { number, THREADS_FLAG } from './flags.js';
import { prostateBlocks, prostateRecords } from './prostate-text.js';
import { prostateReport } from './report/prostate.js';
import { planReport, withReportFlags } from './report/write.js';
import { showWarning } from './terminal.js';

interface Flags
  extends ProstateOptions,
    FormatFlags,
    GroupFlags,
    Partial<Pick<CohortSettings, 'index' | 'rule' | 'landmark'>> {
  readonly men?: number;
  readonly saveCohort?: string;
  readonly saveClaims?: string;
}

const ABOUT_THE_SIMULATION = [
  'men',
  'saveCohort',
  'saveClaims',
  'index',
  'rule',
  'ccs',
  'ccsProcedures',
  'landmark',
] as const;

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
  if (saveClaims)
    await mkdir(saveClaims, { recursive: true }).catch((cause) => {
      throw ioError('write', saveClaims, cause);
    });
  if (saveCohort) checkOutput(saveCohort, [flags.ccs ?? [], flags.ccsProcedures ?? []].flat());
  const { onProgress, onWarning } = options;
  const definition = { ...(await loadGroups(flags)), index, rule, landmark, paper, onProgress, onWarning };
  const { analysis, summary, files } = await simulateCohort({ men, seed, horizon }, definition);
  if (saveClaims) for (const file of files) await writeAtomically(join(saveClaims, file.name), file.open());
  if (saveCohort) await writeAtomically(saveCohort, csvOf(analysis));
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
    .description('death after prostate cancer, from claims: six sets of inputs and five learners')
    .argument('[data]', 'a table that elr cohort wrote (default: 105,000 simulated men)')
    .option(
      '--models <list>',
      `the learners, each with any options after a colon, as in cox,ls-elr:hidden=200 (default: ${PROSTATE_OPTIONS.models.default})`,
      learnerChoices,
    )
    .option('--horizon <months>', 'the time by which death is predicted (default: 120)', number)
    .option('--holdout <share>', 'the share of the men that trains (default: 0.66)', number)
    .option('--bootstrap <n>', 'resamples for the intervals (default: 200)', number)
    .option('--no-bootstrap', 'give no intervals')
    .option(
      '--paper',
      "the paper's choices to the letter: its codes, censoring weights, hidden layer and solver",
    )
    .option('--seed <n>', 'decides the simulated men, the split and the fits (default: 1)', number)
    .option(...THREADS_FLAG)
    .addHelpText(
      'after',
      '\nExamples:\n  elr study prostate --men 5000\n  elr study prostate cohort.csv --horizon 60 --format markdown > study.md',
    );
  withFormatFlags(command)
    .optionsGroup('With no table, for the simulated men:')
    .option('--men <n>', 'how many are eligible (default: 105000)', number)
    .option('--save-cohort <file>', 'also write their analysis table as CSV')
    .option('--save-claims <folder>', 'also write their raw files, which elr cohort reads');
  withReportFlags(command);
  withReadFlags(withDefinitionFlags(command)).action(async (path: string | undefined, all: Flags) => {
    const [writeReport, flags] = planReport(all, [path, all.ccs, all.ccsProcedures], [all.saveCohort]);
    const format = formatOf(flags);
    const idle = path !== undefined && ABOUT_THE_SIMULATION.find((name) => flags[name] !== undefined);
    if (idle) {
      const flag = command.options.find((option) => option.attributeName() === idle)?.long;
      command.error(`error: ${flag} is for the simulated men, so it takes no data file`);
    }
    const options = { ...flags, onProgress: stageShower(true), onWarning: showWarning };
    readProstateOptions(options);
    const [analysis, result] = await (path === undefined
      ? onSimulatedMen(flags, options)
      : onTable(path, flags, options));
    showDocument(format, result, {
      blocks: () => prostateBlocks(result),
      records: () => prostateRecords(result),
    });
    await writeReport((hide) => prostateReport(analysis, result, hide));
  });
}
