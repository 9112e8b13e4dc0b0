import type { Command } from 'commander';
import { loadModel } from '../api/node.js';
import type { Model } from '../api/types.js';
import { ElrError } from '../core/errors.js';
import { findColumn, selectRows } from '../data/columns.js';
import { type Input, isEmpty, valueText } from '../data/schema.js';
import type { Cell, Table } from '../data/table.js';
import { rowsToPredict, tableValues } from '../data/table-values.js';
import { sigmoid } from '../tasks/link.js';
import { type ExplainOptions, type Explanation, explain } from '../validation/explain.js';
import { type Importance, type ImportanceOptions, importance } from '../validation/importance.js';
import { openDataArgument, withReadFlags } from './data.js';
import { figureText, showSteps, titleOf } from './figures.js';
import { list, number } from './flags.js';
import { brief, columns, count, fixed, showResult, showWarning } from './terminal.js';

type Flags = ImportanceOptions & ExplainOptions & { target?: string; row?: number; json?: boolean };

const EXAMPLES = `
Examples:
  elr explain risk.elr test.csv            which columns the model relies on
  elr explain risk.elr new.csv --row 12    why row 12 gets its risk`;

/** Row `wanted`, from 1, as the model's inputs in order. Numbers are read by the file's own conventions. */
async function readRow(
  { inputs }: Model,
  table: Table,
  wanted: number,
): Promise<{ row: Cell[]; place: string }> {
  if (!Number.isInteger(wanted) || wanted < 1)
    throw new ElrError('BAD_OPTION', `--row must be a whole number from 1, not ${wanted}.`);
  const reader = tableValues(inputs, table);
  let seen = 0;
  for await (const batch of rowsToPredict(table)) {
    if (seen + batch.rows >= wanted) {
      const one = selectRows(batch, [wanted - 1 - seen]);
      const values = reader.read(one);
      const row = inputs.map(({ name, type }, j) =>
        type === 'number' ? values[j] : one.cells(findColumn(table, name, 'an input'))[0],
      );
      return { row, place: one.place(0) };
    }
    seen += batch.rows;
  }
  throw new ElrError('BAD_OPTION', `--row is ${wanted}, but the data has only ${count(seen)} rows.`);
}

function explanationText(
  { output, units, baseline, prediction, exact, byInput }: Explanation,
  place: string,
  { kind, inputs }: Model,
): string {
  const odds = units === 'log-odds';
  const amount = odds ? fixed : brief;
  const byName = new Map(inputs.map((input) => [input.name, input]));
  const shown = (name: string, value: Cell): string => {
    const input = byName.get(name) as Input;
    return typeof value === 'number' && !isEmpty(input)
      ? valueText(input, value, brief)
      : String((isEmpty(input) ? null : value) ?? '(blank)');
  };
  const total = (value: number): string =>
    amount(value) + (odds ? ` (probability ${fixed(sigmoid(value))})` : '');
  const rows = byInput.map(({ name, value, typical, contribution, standardError }) => [
    name,
    shown(name, value),
    shown(name, typical),
    (contribution > 0 ? '+' : '') + amount(contribution),
    ...(exact ? [] : [amount(standardError)]),
  ]);
  return [
    `${odds ? `Log-odds of ${kind === 'survival' ? 'the event by ' : ''}${output}` : `Predicted ${output}`}, for ${place}`,
    columns([
      ['Typical row', total(baseline)],
      ['This row', total(prediction)],
    ]),
    columns(
      [['column', 'value', 'typical', 'contribution', ...(exact ? [] : ['standard error'])], ...rows],
      true,
    ),
  ].join('\n\n');
}

function importanceText({ metric, baseline, repeats, rows, sampled, byInput }: Importance): string {
  const used = `${sampled < rows ? `a sample of ${count(sampled)} of ` : ''}${count(rows)} rows`;
  const lines = byInput.map(({ name, mean, sd }) => [name, figureText(metric, mean), figureText(metric, sd)]);
  return [
    `${titleOf(metric)} is ${figureText(metric, baseline)} on ${used}. Shuffles of each column: ${repeats}`,
    columns([['column', 'worse by', 'sd'], ...lines], true),
  ].join('\n\n');
}

export function addExplain(program: Command): void {
  const command = program
    .command('explain')
    .description("show which columns a model relies on, or with --row what each adds to one row's prediction")
    .argument('<model>', 'a saved model')
    .argument('<data>', 'the table; it needs the true labels unless --row is given')
    .option('--seed <n>', 'decides the shuffles and orders (default: 1)', number)
    .option('--json', 'print the result as JSON')
    .optionsGroup('Permutation importance:')
    .option('--target <column>', 'the true labels (default: the column that the model was trained on)')
    .option('--weights <column>', 'row weights')
    .option('--metric <name>', 'logLoss (default), auc, brier or accuracy; rmse, mae or r2; concordance')
    .option('--repeats <n>', 'shuffles of each column (default: 5)', number)
    .optionsGroup("One row's contributions:")
    .option('--row <n>', 'which row; the first after the header is 1', number)
    .option(
      '--output <name>',
      'the class, target or horizon to explain (default: the positive or predicted class)',
    )
    .option('--orders <n>', 'random orders, where over 12 inputs are not typical (default: 100)', number)
    .addHelpText('after', EXAMPLES);
  withReadFlags(command).action(async (modelPath: string, path: string, all: Flags) => {
    const others = all.row === undefined ? ['output', 'orders'] : ['target', 'weights', 'metric', 'repeats'];
    const stray = others.find((name) => name in all);
    if (stray) command.error(`error: --${stray} ${all.row === undefined ? 'needs' : 'cannot go with'} --row`);
    const model = await loadModel(modelPath);
    const [table, { json, row: wanted, target, ...options }] = await openDataArgument(path, all);
    if (wanted !== undefined) {
      const { row, place } = await readRow(model, table, wanted);
      const result = explain(model, row, options);
      result.warnings.forEach(showWarning);
      return showResult(result, json, () => explanationText(result, place, model));
    }
    const several = model.kind === 'regressor' && model.targets.length > 1;
    const result = await importance(model, table, {
      ...options,
      target: several && target !== undefined ? list(target) : target,
      onProgress: showSteps('shuffling'),
    });
    result.warnings.forEach(showWarning);
    showResult(result, json, () => importanceText(result));
  });
}
