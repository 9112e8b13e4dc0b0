import type { Command } from 'commander';
import { loadModel, saveModel } from '../node/files.js';
import { evaluate } from '../validation/evaluate.js';
import { scalarsOf } from '../validation/figures.js';
import { type RecalibrateOptions, recalibrate } from '../validation/recalibrate.js';
import { checkOutput, openDataArgument, withReadFlags } from './data.js';
import { modelFacts } from './describe.js';
import { type Figures, namesIn, titleOf } from './figures.js';
import { THRESHOLD_HELP } from './fit-flags.js';
import { pairsOrWord } from './flags.js';
import { columns, count, fixed, showResult, showWarning } from './terminal.js';

const SHOWN = /^(logLoss|brier|sensitivity|specificity|calibration|observed)/;

export function addRecalibrate(program: Command): void {
  const command = program
    .command('recalibrate')
    .description("fit a saved model's probabilities to new labelled rows, such as another site's")
    .argument('<model>', 'a saved classifier')
    .argument('<data>', 'the table')
    .requiredOption('--out <model>', 'where to save the new model')
    .option('--target <column>', 'the true labels (default: the column that the model was trained on)')
    .option('--weights <column>', 'row weights')
    .option('--threshold <rule>', THRESHOLD_HELP, pairsOrWord)
    .option('--json', 'print the summary as JSON')
    .addHelpText(
      'after',
      '\nExample:\n  elr recalibrate risk.elr clinic.csv --threshold sensitivity=0.9 --out clinic.elr',
    );
  withReadFlags(command).action(
    async (modelPath: string, path: string, all: RecalibrateOptions & { out: string; json?: boolean }) => {
      checkOutput(all.out, [modelPath, path]);
      const old = await loadModel(modelPath);
      const [table, { out, json, threshold, ...labels }] = await openDataArgument(path, all);
      const model = await recalibrate(old, table, { ...labels, threshold, onWarning: showWarning });
      await saveModel(model, out);
      const given = old as typeof model;
      const before = { ...scalarsOf(await evaluate(given, table, labels)), threshold: given.threshold };
      const after = { ...scalarsOf(await evaluate(model, table, labels)), threshold: model.threshold };
      showResult({ ...modelFacts(model), before, after }, json, () => {
        const rows = namesIn(after)
          .filter((name) => SHOWN.test(name))
          .map((name) => [titleOf(name), ...[before, after].map((figures: Figures) => fixed(figures[name]))]);
        if (model.threshold !== undefined)
          rows.push(['Threshold', fixed(before.threshold), fixed(after.threshold)]);
        return [
          `Recalibrated on ${count(model.summary.recalibratedRows ?? 0)} rows and saved as ${out}`,
          columns([['', 'before', 'after'], ...rows], true),
          'The figures after are from the rows that were fitted, so they flatter: evaluate on others.',
        ].join('\n\n');
      });
    },
  );
}
