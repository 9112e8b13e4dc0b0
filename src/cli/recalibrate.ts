import type { Command } from 'commander';
import { loadModel } from '../api/node.js';
import { writeAtomically } from '../io/node/write.js';
import { type Measured, recalibrationDocument, recalibrationJson } from '../report/results/recalibration.js';
import { evaluate } from '../validation/evaluate.js';
import { RECALIBRATE_OPTIONS, type RecalibrateOptions, recalibrate } from '../validation/recalibrate.js';
import { checkOutput, openDataArgument, withReadFlags } from './data.js';
import { addFlags } from './flags.js';
import { showResult, withJsonFlag } from './output.js';
import { showWarning } from './terminal.js';

export function addRecalibrate(program: Command): void {
  const command = program
    .command('recalibrate')
    .description("adjust a saved model's probabilities to a new population, such as another site's")
    .argument('<model>', 'a saved classifier or survival model')
    .argument('<data>', 'the table')
    .requiredOption('--out <model>', 'Where to save the new model.')
    .addHelpText(
      'after',
      '\nExample:\n  elr recalibrate risk.elr clinic.csv --threshold sensitivity=0.9 --out clinic.elr',
    );
  withReadFlags(addFlags(withJsonFlag(command), RECALIBRATE_OPTIONS)).action(
    async (modelPath: string, path: string, all: RecalibrateOptions & { out: string; json?: boolean }) => {
      checkOutput(all.out, [modelPath, path]);
      const old = await loadModel(modelPath);
      const [table, { out, json, threshold, levelOnly, ...labels }] = await openDataArgument(path, all);
      const model = await recalibrate(old, table, {
        ...labels,
        threshold,
        levelOnly,
        onWarning: showWarning,
      });
      await writeAtomically(out, [model.toBytes()]);
      const before: Measured = [old, await evaluate(old, table, labels)];
      const after: Measured = [model, await evaluate(model, table, labels)];
      showResult({ json }, recalibrationJson(before, after), recalibrationDocument(before, after, out));
    },
  );
}
