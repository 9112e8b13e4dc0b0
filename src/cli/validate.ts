import type { Command } from 'commander';
import type { FitOptions } from '../api/fit.js';
import { findColumn, findColumns } from '../data/columns.js';
import type { Table } from '../data/table.js';
import { rowsToPredict } from '../data/table-values.js';
import { writeAtomically } from '../io/node/write.js';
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
import type { OutputBatches, OutputTable } from './table-output.js';
import { columnCopier, tableParts } from './table-output.js';
import { showFits, showSteps } from './terminal.js';

type Flags = FitOptions & SplitOptions & { predictions?: string; keep?: string[]; json?: boolean };

/** Each repeat has a row for every row of the table, in order. */
async function predictionTable(
  result: Validation,
  table: Table,
  keep: number[],
  path: string,
): Promise<OutputTable> {
  const { columnOptions, resultNames } = taskOf(presenterOf(result).validationOutcome(result));
  const targets = Object.values(columnOptions).flat();
  const copied = [...new Set([...keep, ...targets.map((name) => findColumn(table, name, 'the target'))])];
  const names = ['row', 'repeat', 'fold', ...copied.map((column) => table.names[column]), ...resultNames];
  const copy = await columnCopier(table, copied, path);
  async function* batches(): OutputBatches {
    for (const [repeat, predicted] of result.predictions.entries()) {
      const values = answersIn(predicted);
      const width = values.length / predicted.fold.length;
      let first = 0;
      for await (const batch of rowsToPredict(table)) {
        const numbers = (of: (row: number) => number): Float64Array =>
          Float64Array.from({ length: batch.rows }, (_, at) => of(first + at));
        yield [
          numbers((row) => row + 1),
          numbers(() => repeat + 1),
          numbers((row) => predicted.fold[row] || Number.NaN),
          ...copy(batch),
          ...('labels' in predicted ? [predicted.labels.slice(first, first + batch.rows)] : []),
          ...Array.from({ length: width }, (_, k) => numbers((row) => values[row * width + k])),
        ];
        first += batch.rows;
      }
    }
  }
  return { names, batches: batches() };
}

export function addValidate(program: Command): void {
  const command = program
    .command('validate')
    .description('estimate by cross-validation how well a model will predict new rows')
    .argument('<data>', 'the table')
    .option(
      '--predictions <file>',
      "Writes each row's prediction by the model that was trained without it, as CSV or Parquet.",
    )
    .option('--keep <columns>', 'Columns to copy to the file of predictions, such as an id.', list)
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
    const kept = keep.flatMap((name) => findColumns(table, name, 'to keep'));
    const options = toFitOptions(flags);
    const result = await crossValidate(table, { ...options, onProgress: showFits('validating') });
    if (out) await writeAtomically(out, tableParts(await predictionTable(result, table, kept, out), out));
    const document = validationDocument(result, { table, options, progressOf: showSteps });
    showResult({ json }, { ...result, predictions: undefined }, document);
    await writeReport(document);
  });
}
