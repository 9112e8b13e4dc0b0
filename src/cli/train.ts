import type { Command } from 'commander';
import { type FitOptions, fit } from '../api/fit.js';
import { saveModel } from '../node/files.js';
import { checkOutput, openDataArgument, withReadFlags } from './data.js';
import { modelFacts, modelLines } from './describe.js';
import { toFitOptions, withFitFlags } from './fit-flags.js';
import { columns, showResult } from './terminal.js';

export function addTrain(program: Command): void {
  const command = program
    .command('train')
    .description('train a model on a table and save it')
    .argument('<data>', 'the table')
    .requiredOption('--out <model>', 'where to save the model')
    .option('--json', 'print the summary as JSON')
    .addHelpText(
      'after',
      '\nExample:\n  elr train patients.csv --target died --group patient --out risk.elr',
    );
  withReadFlags(withFitFlags(command)).action(
    async (path: string, all: FitOptions & { out: string; json?: boolean }) => {
      const started = performance.now();
      checkOutput(all.out, [path]);
      const [table, { out, json, ...flags }] = await openDataArgument(path, all);
      const model = await fit(table, toFitOptions(flags));
      await saveModel(model, out);
      const seconds = Math.round(performance.now() - started) / 1000;
      showResult({ ...modelFacts(model), seconds }, json, () =>
        columns([...modelLines(model), ['Time', `${seconds.toFixed(2)} s`], ['Saved', out]]),
      );
    },
  );
}
