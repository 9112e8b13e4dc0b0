import type { Command } from 'commander';
import { loadModel, saveModel } from '../api/node.js';
import type { Classifier, Model } from '../api/types.js';
import type { Table } from '../data/table.js';
import { evaluate } from '../validation/evaluate.js';
import { scalarsOf } from '../validation/figures.js';
import { type RecalibrateOptions, recalibrate } from '../validation/recalibrate.js';
import type { LabelOptions } from '../validation/scored.js';
import { checkOutput, openDataArgument, withReadFlags } from './data.js';
import { modelFacts } from './describe.js';
import { type Figures, namesIn, titleOf } from './figures.js';
import { THRESHOLD_HELP } from './fit-flags.js';
import { pairsOrWord } from './flags.js';
import { columns, count, fixed, showResult, showWarning } from './terminal.js';

const SHOWN = /^(logLoss|brier|sensitivity|specificity|calibration|observed)/;

type Shown = Figures & { readonly threshold?: number };

/** A classifier's figures, or a survival model's at each horizon. */
async function figuresOf(model: Model, table: Table, labels: LabelOptions): Promise<Shown[]> {
  if (model.kind === 'survival') return (await evaluate(model, table, labels)).byHorizon.map(scalarsOf);
  const classifier = model as Classifier;
  return [{ ...scalarsOf(await evaluate(classifier, table, labels)), threshold: classifier.threshold }];
}

function comparison(title: string, before: Shown, after: Shown): string {
  const rows = namesIn(after)
    .filter((name) => SHOWN.test(name))
    .map((name) => [titleOf(name), fixed(before[name]), fixed(after[name])]);
  if (after.threshold !== undefined)
    rows.push(['Threshold', fixed(before.threshold), fixed(after.threshold)]);
  return columns([[title, 'before', 'after'], ...rows], true);
}

export function addRecalibrate(program: Command): void {
  const command = program
    .command('recalibrate')
    .description("fit a saved model's probabilities to new labelled rows, such as another site's")
    .argument('<model>', 'a saved classifier or survival model')
    .argument('<data>', 'the table')
    .requiredOption('--out <model>', 'where to save the new model')
    .option('--target <column>', 'the true labels (default: the column that the model was trained on)')
    .option('--time <column>', 'for survival: the follow-up (default: as in training)')
    .option('--event <column>', 'for survival: the event (default: as in training)')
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
      const [before, after] = [await figuresOf(old, table, labels), await figuresOf(model, table, labels)];
      const titles = model.kind === 'survival' ? model.horizons.map((horizon) => `At ${horizon}`) : [''];
      const figures = model.kind === 'survival' ? { before, after } : { before: before[0], after: after[0] };
      showResult({ ...modelFacts(model), ...figures }, json, () =>
        [
          `Recalibrated on ${count(model.summary.recalibratedRows ?? 0)} rows and saved as ${out}`,
          ...titles.map((title, k) => comparison(title, before[k], after[k])),
          'The figures after are from the rows that were fitted, so they flatter: evaluate on others.',
        ].join('\n\n'),
      );
    },
  );
}
