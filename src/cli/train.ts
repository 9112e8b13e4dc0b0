import { resolve } from 'node:path';
import type { Command } from 'commander';
import { type FitOptions, fit } from '../api/fit.js';
import { saveModel } from '../api/node.js';
import { ElrError } from '../core/errors.js';
import { writeAtomically } from '../io/node/files.js';
import { modelJson } from '../report/results/model.js';
import { trainingDocument } from '../report/results/validation.js';
import { checkOutput, openDataArgument, withReadFlags } from './data.js';
import { toFitOptions, withFitFlags } from './fit-flags.js';
import { leftOutLines } from './left-out.js';
import { showResult, withJsonFlag } from './output.js';
import { planReport, withReportFlags } from './report.js';
import { showSteps } from './terminal.js';

export function addTrain(program: Command): void {
  const command = program
    .command('train')
    .description('train a model on a table and save it')
    .argument('<data>', 'the table')
    .requiredOption('--out <model>', 'Where to save the model.')
    .option('--left-out <file>', 'Writes the rows that were not used, with the reasons, as CSV.')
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
        if (resolve(all.leftOut) === resolve(all.out))
          throw new ElrError('BAD_OPTION', '--out and --left-out name the same file.');
      }
      const [writeReport, rest] = planReport(all, [path], [all.out, all.leftOut]);
      const [table, { out, leftOut, json, ...flags }] = await openDataArgument(path, rest);
      const options = toFitOptions(flags);
      const model = await fit(table, options);
      await saveModel(model, out);
      if (leftOut) await writeAtomically(leftOut, leftOutLines(table, options));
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
