import type { Command } from 'commander';
import { loadModel } from '../api/node.js';
import { driftDocument } from '../report/results/drift.js';
import { DRIFT_OPTIONS, type DriftOptions, drift } from '../validation/drift/drift.js';
import { openDataArgument, withReadFlags } from './data.js';
import { addFlags } from './flags.js';
import { showResult, withJsonFlag } from './output.js';
import { planReport, withReportFlags } from './report.js';
import { showProgress, showWarning } from './terminal.js';

type Flags = DriftOptions & { readonly json?: boolean; readonly failOnDrift?: boolean };

/** Ends the command, once it has written its results, with an exit code that no error has. */
export class DriftFound extends Error {}

const EXAMPLES = `
Examples:
  elr drift risk.elr new.csv --report drift.html
  elr drift risk.elr today.csv --fail-on-drift      for a scheduled job`;

export function addDrift(program: Command): void {
  const command = program
    .command('drift')
    .description(
      "check whether new rows, and a model's predictions for them, still look like its training rows",
    )
    .argument('<model>', 'a saved model')
    .argument('<data>', 'the new rows, which need no outcome')
    .option('--fail-on-drift', 'Exits with the code 3 if an input or a prediction has drifted.')
    .addHelpText('after', EXAMPLES);
  addFlags(withJsonFlag(command), DRIFT_OPTIONS);
  withReadFlags(withReportFlags(command)).action(async (modelPath: string, path: string, all: Flags) => {
    const [writeReport, rest] = planReport(all, [modelPath, path]);
    const model = await loadModel(modelPath);
    const [table, { json, failOnDrift, ...options }] = await openDataArgument(path, rest);
    const result = await drift(model, table, {
      ...options,
      onProgress: ({ done }) => showProgress({ stage: 'reading', done }),
    });
    result.warnings.forEach(showWarning);
    const document = driftDocument(result, model);
    showResult({ json }, result, document);
    await writeReport(document);
    if (failOnDrift && result.drifted) throw new DriftFound();
  });
}
