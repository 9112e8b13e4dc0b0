import type { Command } from 'commander';
import { simulateCmlCohort } from '../clinical/cml/simulate.js';
import { CML_STUDY_OPTIONS, type CmlStudyOptions, studyCml } from '../clinical/cml/study.js';
import { writeAtomically } from '../io/node/write.js';
import { cmlDocument, cmlRecords } from '../report/results/cml-study.js';
import { withMeasurementFlags } from './cml-scores.js';
import { COMPARISON_ARGUMENTS, loadLosses } from './compare-flags.js';
import { checkOutput, openDataArgument, withReadFlags } from './data.js';
import { addFlags, omit } from './flags.js';
import { type FormatFlags, formatOf, showResult, withFormatFlags } from './output.js';
import { planReport, withReportFlags } from './report.js';
import type { OutputBatches, OutputTable } from './table-output.js';
import { tableParts } from './table-output.js';
import { showFits, showWarning } from './terminal.js';

interface Flags extends Omit<CmlStudyOptions, 'losses'>, FormatFlags {
  readonly losses?: string[];
  readonly saveCohort?: string;
}

const MEASURED = ['basophils', 'spleen'] as const;
const ABOUT_A_FILE = ['target', 'low', ...MEASURED, 'units'] as const;

function simulatedTable(seed: number): OutputTable {
  const patients = simulateCmlCohort(seed);
  const names = ['basophils', 'spleen', 'risk'] as const;
  async function* batches(): OutputBatches {
    yield [
      patients.map((_, at) => `simulated-${at + 1}`),
      ...names.map((name) => patients.map((patient) => patient[name])),
    ];
  }
  return { names: ['patient', ...names], batches: batches() };
}

export function addCmlStudy(study: Command): void {
  const command = study
    .command('cml')
    .description(
      'compare five classifiers that predict low or high risk in chronic myeloid leukaemia from basophils and spleen size',
    )
    .argument('[data]', "a clinic's table (default: 1,640 simulated patients)")
    .option('--save-cohort <file>', 'Also writes the simulated patients, as CSV or Parquet.')
    .addHelpText(
      'after',
      '\nExamples:\n  elr study cml\n  elr study cml clinic.csv --target group --format markdown > study.md',
    );
  addFlags(withFormatFlags(command), omit(CML_STUDY_OPTIONS, MEASURED), COMPARISON_ARGUMENTS);
  withReadFlags(withReportFlags(withMeasurementFlags(command, MEASURED))).action(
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
        onProgress: showFits('comparing'),
        onWarning: showWarning,
      });
      if (flags.saveCohort)
        await writeAtomically(
          flags.saveCohort,
          tableParts(simulatedTable(flags.seed ?? 1), flags.saveCohort),
        );
      const document = cmlDocument(result, table, { ...flags, losses });
      showResult({ format }, result, document, cmlRecords(result));
      await writeReport(document);
    },
  );
}
