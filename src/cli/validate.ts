import type { Command } from 'commander';
import type { FitOptions } from '../api/fit.js';
import { findColumn } from '../data/columns.js';
import type { Table } from '../data/table.js';
import { rowsToPredict } from '../data/table-values.js';
import { csvLine } from '../io/csv-cell.js';
import { writeAtomically } from '../io/node/files.js';
import { answersIn, validationDocument } from '../report/results/validation.js';
import { presenterOf } from '../report/tasks/index.js';
import { taskOf } from '../tasks/index.js';
import { crossValidate, type Validation } from '../validation/cross-validate.js';
import { SPLIT_OPTIONS, type SplitOptions } from '../validation/splits.js';
import { checkOutput, openDataArgument, withReadFlags } from './data.js';
import { toFitOptions, withFitFlags } from './fit-flags.js';
import { addFlags } from './flags.js';
import { showResult, withJsonFlag } from './output.js';
import { list } from './parsers.js';
import { planReport, withReportFlags } from './report.js';
import { showFits, showSteps } from './terminal.js';

type Flags = FitOptions & SplitOptions & { predictions?: string; keep?: string[]; json?: boolean };

/** Each repeat has a line for every row of the table, in order. */
async function* predictionLines(result: Validation, table: Table, keep: number[]): AsyncGenerator<string> {
  const { columnOptions, resultNames } = taskOf(presenterOf(result).validationOutcome(result));
  const targets = Object.values(columnOptions).flat();
  const copied = [...new Set([...keep, ...targets.map((name) => findColumn(table, name, 'the target'))])];
  yield csvLine(['row', 'repeat', 'fold', ...copied.map((column) => table.names[column]), ...resultNames]);
  for (const [repeat, predicted] of result.predictions.entries()) {
    const values = answersIn(predicted);
    const width = values.length / predicted.fold.length;
    let row = 0;
    for await (const batch of rowsToPredict(table)) {
      const cells = copied.map((column) => batch.cells(column));
      let text = '';
      for (let at = 0; at < batch.rows; at++, row++) {
        text += csvLine([
          row + 1,
          repeat + 1,
          predicted.fold[row] || null,
          ...cells.map((column) => column[at]),
          ...('labels' in predicted ? [predicted.labels[row]] : []),
          ...values.subarray(row * width, (row + 1) * width),
        ]);
      }
      yield text;
    }
  }
}

export function addValidate(program: Command): void {
  const command = program
    .command('validate')
    .description('cross-validate a way of training: every row is scored by a model that never saw it')
    .argument('<data>', 'the table')
    .option('--predictions <file>', 'Writes the out-of-fold predictions as CSV.')
    .option('--keep <columns>', 'Columns to copy to that file, such as an id.', list)
    .addHelpText(
      'after',
      '\nExample:\n  elr validate patients.csv --target died --group patient --predictions held-out.csv',
    );
  addFlags(withJsonFlag(command), SPLIT_OPTIONS);
  withReadFlags(withReportFlags(withFitFlags(command))).action(async (path: string, all: Flags) => {
    if (all.predictions) checkOutput(all.predictions, [path]);
    else if (all.keep) command.error('error: --keep needs --predictions');
    const [writeReport, rest] = planReport(all, [path], [all.predictions]);
    const [table, { predictions: out, keep = [], json, ...flags }] = await openDataArgument(path, rest);
    const kept = keep.map((name) => findColumn(table, name, 'to keep'));
    const options = toFitOptions(flags);
    const result = await crossValidate(table, { ...options, onProgress: showFits('validating') });
    if (out) await writeAtomically(out, predictionLines(result, table, kept));
    const document = validationDocument(result, { table, options, progressOf: showSteps });
    showResult({ json }, { ...result, predictions: undefined }, document);
    await writeReport(document);
  });
}
