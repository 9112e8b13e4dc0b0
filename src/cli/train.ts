import type { Command } from 'commander';
import { type FitOptions, fit } from '../api/fit.js';
import { ElrError } from '../core/errors.js';
import type { OutputFile } from '../io/node/write.js';
import { writeTogether } from '../io/node/write.js';
import { modelJson } from '../report/results/model.js';
import { trainingDocument } from '../report/results/validation.js';
import { checkOutput, isSameOutput, openDataArgument, withReadFlags } from './data.js';
import { toFitOptions, withFitFlags } from './fit-flags.js';
import { leftOutTable } from './left-out.js';
import { showResult, withJsonFlag } from './output.js';
import { planReport, withReportFlags } from './report.js';
import { tableParts } from './table-output.js';
import { showSteps } from './terminal.js';

export function addTrain(program: Command): void {
  const command = program
    .command('train')
    .description('train a model on a table and save it')
    .argument('<data>', 'the table')
    .requiredOption('--out <model>', 'Where to save the model.')
    .option('--left-out <file>', 'Writes the rows that were not used, with the reasons, as CSV or Parquet.')
    .addHelpText(
      'after',
      '\nExample:\n  elr train patients.csv --target died --group patient --out risk.elr',
    );
  withReadFlags(withReportFlags(withFitFlags(withJsonFlag(command)))).action(
    async (path: string, all: FitOptions & { out: string; leftOut?: string; json?: boolean }) => {
      const started = performance.now();
      checkOutput(all.out, [path]);
      if (all.leftOut) {
        checkOutput(all.leftOut, [path]);
        if (isSameOutput(all.leftOut, all.out))
          throw new ElrError('BAD_OPTION', '--out and --left-out name the same file.');
      }
      const [writeReport, rest] = planReport(all, [path], [all.out, all.leftOut]);
      const [table, { out, leftOut, json, ...flags }] = await openDataArgument(path, rest);
      const options = toFitOptions(flags);
      const model = await fit(table, options);
      const files: OutputFile[] = [[out, [model.toBytes()]]];
      if (leftOut) files.push([leftOut, tableParts(await leftOutTable(table, options, leftOut), leftOut)]);
      await writeTogether(files);
      const seconds = Math.round(performance.now() - started) / 1000;
      const document = trainingDocument(model, { table, options, progressOf: showSteps }, [
        ['Time', `${seconds.toFixed(2)} s`],
        ['Saved', out],
      ]);
      showResult({ json }, { ...modelJson(model), seconds }, document);
      await writeReport(document);
    },
  );
}
