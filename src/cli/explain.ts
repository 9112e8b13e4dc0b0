import type { Command } from 'commander';
import { loadModel } from '../api/node.js';
import type { Model } from '../api/types.js';
import { ElrError } from '../core/errors.js';
import { selectRows } from '../data/columns.js';
import type { Cell, Table } from '../data/table.js';
import { rowsToPredict, tableValues } from '../data/table-values.js';
import { count } from '../report/format.js';
import { effectsDocument } from '../report/results/effects.js';
import { explanationDocument, importanceDocument } from '../report/results/explanation.js';
import { EFFECTS_OPTIONS, effects } from '../validation/effects.js';
import { EXPLAIN_OPTIONS, type ExplainOptions, explain } from '../validation/explain.js';
import { IMPORTANCE_OPTIONS, type ImportanceOptions, importance } from '../validation/importance.js';
import { openDataArgument, withReadFlags } from './data.js';
import { hasSeveralTargets, targetsOf } from './fit-flags.js';
import { addFlags, pick } from './flags.js';
import { showResult, withJsonFlag } from './output.js';
import { number } from './parsers.js';
import { flagName } from './spelling.js';
import { showSteps, showWarning } from './terminal.js';

type Flags = ImportanceOptions &
  ExplainOptions & { target?: string; row?: number; effects?: boolean; json?: boolean };

const EXAMPLES = `
Examples:
  elr explain risk.elr test.csv            which columns the model relies on
  elr explain risk.elr new.csv --effects   how the risk changes with each column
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
      const row = inputs.map(({ type }, j) => (type === 'number' ? values[j] : reader.cells(one, j)[0]));
      return { row, place: one.place(0) };
    }
    seen += batch.rows;
  }
  throw new ElrError('BAD_OPTION', `--row is ${wanted}, but the data has only ${count(seen)} rows.`);
}

/** What is wrong, if a flag belongs to another of the command's three uses. */
function strayFlag(all: Flags): string | undefined {
  const [mode, own] =
    all.row !== undefined
      ? ['--row', { ...EXPLAIN_OPTIONS, row: true }]
      : all.effects
        ? ['--effects', { ...EFFECTS_OPTIONS, effects: true }]
        : [undefined, IMPORTANCE_OPTIONS];
  const names = ['effects', ...Object.keys({ ...IMPORTANCE_OPTIONS, ...EXPLAIN_OPTIONS })];
  const stray = names.find((name) => name in all && !(name in own));
  return stray && `${flagName(stray)} ${mode ? `cannot be used with ${mode}` : 'needs --row'}`;
}

export function addExplain(program: Command): void {
  const command = program
    .command('explain')
    .description("show which columns a model relies on and how, or explain one row's prediction")
    .argument('<model>', 'a saved model')
    .argument('<data>', 'the table; it needs the true labels unless --row or --effects is given')
    .addHelpText('after', EXAMPLES);
  addFlags(withJsonFlag(command), pick(IMPORTANCE_OPTIONS, ['seed']));
  addFlags(command.optionsGroup('Permutation importance:'), IMPORTANCE_OPTIONS);
  command
    .optionsGroup('Effect curves:')
    .option(
      '--effects',
      'Shows how the mean prediction changes with each column. --weights applies here too.',
    );
  command
    .optionsGroup("One row's contributions:")
    .option('--row <n>', 'The row to explain. The first row after the header is 1.', number);
  addFlags(command, EXPLAIN_OPTIONS);
  withReadFlags(command).action(async (modelPath: string, path: string, all: Flags) => {
    const fault = strayFlag(all);
    if (fault) command.error(`error: ${fault}`);
    const model = await loadModel(modelPath);
    const [table, { json, row: wanted, effects: wantsEffects, target, ...options }] = await openDataArgument(
      path,
      all,
    );
    if (wanted !== undefined) {
      const { row, place } = await readRow(model, table, wanted);
      const result = explain(model, row, options);
      result.warnings.forEach(showWarning);
      return showResult({ json }, result, explanationDocument(result, model, place));
    }
    if (wantsEffects) {
      const result = await effects(model, table, { ...options, onProgress: showSteps('tracing effects') });
      result.warnings.forEach(showWarning);
      return showResult({ json }, result, effectsDocument(result, model));
    }
    const result = await importance(model, table, {
      ...options,
      target: targetsOf(target, hasSeveralTargets(model)),
      onProgress: showSteps('shuffling'),
    });
    result.warnings.forEach(showWarning);
    showResult({ json }, result, importanceDocument(result));
  });
}
