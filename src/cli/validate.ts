import type { Command } from 'commander';
import type { FitOptions } from '../api/fit.js';
import { findColumn } from '../data/columns.js';
import type { Table } from '../data/table.js';
import { rowsToPredict } from '../data/table-values.js';
import { csvLine } from '../io/csv-cell.js';
import { writeAtomically } from '../io/node/files.js';
import { riskNames } from '../tasks/survival/task.js';
import { crossValidate, type Validation } from '../validation/cross-validate.js';
import type { SplitOptions } from '../validation/splits.js';
import { checkOutput, openDataArgument, withReadFlags } from './data.js';
import { type FigureName, type Figures, figureText, namesIn, showSteps, titleOf } from './figures.js';
import { toFitOptions, withFitFlags } from './fit-flags.js';
import { list, number } from './flags.js';
import { validationReport } from './report/validation.js';
import { planReport, withReportFlags } from './report/write.js';
import { columns, count, showProgress, showResult } from './terminal.js';

type Flags = FitOptions & SplitOptions & { predictions?: string; keep?: string[]; json?: boolean };

interface Summarised extends Record<'mean' | 'sd' | 'pooled', Figures> {
  readonly byFold: readonly (Figures & Record<'repeat' | 'fold' | 'trainRows' | 'testRows', number>)[];
}

const BY_FOLD: FigureName[] = ['concordance', 'auc', 'logLoss', 'brier', 'accuracy', 'rmse', 'mae', 'r2'];

function tables(heading: string, { mean, sd, pooled, byFold }: Summarised, repeated: boolean): string[] {
  const overall = namesIn(pooled).map((name) => [
    titleOf(name),
    ...[mean, sd, pooled].map((figures) => figureText(name, figures[name])),
  ]);
  const names = BY_FOLD.filter((name) => name in mean);
  const folds = byFold.map((fold) => [
    repeated ? `${fold.repeat}.${fold.fold}` : String(fold.fold),
    count(fold.trainRows),
    count(fold.testRows),
    ...names.map((name) => figureText(name, fold[name])),
  ]);
  return [
    columns([[heading, 'mean', 'sd', 'pooled'], ...overall], true),
    columns([[repeated ? 'repeat.fold' : 'fold', 'train', 'test', ...names.map(titleOf)], ...folds], true),
  ];
}

function validationText(result: Validation, { group, orderBy, stratify }: Flags): string {
  const { rows, folds, repeats, leftOut } = result;
  const left = leftOut.missingTarget + leftOut.zeroWeight;
  const stratified = result.kind !== 'regressor' && orderBy === undefined && stratify !== false;
  const facts = [
    `${count(rows)} rows in ${folds} ${stratified ? 'stratified ' : ''}fold${folds > 1 ? 's' : ''}`,
    orderBy && `going forward by ${orderBy}`,
    group && `grouped by ${group}`,
    repeats > 1 && `repeated ${repeats} times`,
    result.kind === 'classifier' && result.positive !== undefined && `positive class ${result.positive}`,
  ];
  const heading = `${facts.filter(Boolean).join(', ')}${left > 0 ? `; ${count(left)} more had no target or weight 0` : ''}`;
  const parts =
    result.kind === 'survival'
      ? result.byHorizon.map((part) => ({ ...part, target: `horizon ${part.horizon}` }))
      : result.kind === 'classifier'
        ? [result]
        : result.byTarget;
  return [heading, ...parts.flatMap((part) => tables(part.target, part, repeats > 1))].join('\n\n');
}

/** The names of the columns that say what happened, and of those that say what was predicted. */
function columnNames(result: Validation): [targets: string[], results: string[]] {
  if (result.kind === 'classifier')
    return [[result.target], ['label', ...result.classes.map((label) => `p_${label}`)]];
  if (result.kind === 'survival')
    return [[result.time, result.event], riskNames(result.byHorizon.map(({ horizon }) => horizon))];
  const targets = result.byTarget.map(({ target }) => target);
  return [targets, targets.map((target) => `predicted_${target}`)];
}

/** Each repeat has a line for every row of the table, in order. */
async function* predictionLines(result: Validation, table: Table, keep: number[]): AsyncGenerator<string> {
  const [targets, results] = columnNames(result);
  const copied = [...new Set([...keep, ...targets.map((name) => findColumn(table, name, 'the target'))])];
  yield csvLine(['row', 'repeat', 'fold', ...copied.map((column) => table.names[column]), ...results]);
  for (const [repeat, predicted] of result.predictions.entries()) {
    const values =
      'values' in predicted
        ? predicted.values
        : 'risks' in predicted
          ? predicted.risks
          : predicted.probabilities;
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
    .option('--folds <n>', 'folds (default: 10, or 5 with --order-by)', number)
    .option('--repeats <n>', 'times to deal the rows afresh (default: 1)', number)
    .option('--no-stratify', 'do not give each fold its share of each class')
    .option('--order-by <column>', 'a date or number: train on earlier rows and test on the next ones')
    .option('--predictions <file>', 'write the out-of-fold predictions as CSV')
    .option('--keep <columns>', 'columns to copy to that file, such as an id', list)
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      '\nExample:\n  elr validate patients.csv --target died --group patient --predictions held-out.csv',
    );
  withReadFlags(withReportFlags(withFitFlags(command))).action(async (path: string, all: Flags) => {
    if (all.predictions) checkOutput(all.predictions, [path]);
    else if (all.keep) command.error('error: --keep needs --predictions');
    const [writeReport, rest] = planReport(all, [path], [all.predictions]);
    const [table, { predictions: out, keep = [], json, ...flags }] = await openDataArgument(path, rest);
    const kept = keep.map((name) => findColumn(table, name, 'to keep'));
    const result = await crossValidate(table, {
      ...toFitOptions(flags),
      // Commander sets a --no- flag's option to true when the flag is absent.
      stratify: flags.stratify === false ? false : undefined,
      onProgress: ({ fit, fits, ...progress }) =>
        fit ? showSteps('validating')({ done: fit - 1, total: fits }) : showProgress(progress),
    });
    if (out) await writeAtomically(out, predictionLines(result, table, kept));
    showResult({ ...result, predictions: undefined }, json, () => validationText(result, flags));
    await writeReport((hide) => validationReport(table, toFitOptions(flags), result, hide));
  });
}
