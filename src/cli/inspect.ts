import type { Command } from 'commander';
import { isContainer } from '../api/container.js';
import { describeTable } from '../data/describe.js';
import { loadNamed, readBytes } from '../node/files.js';
import { openDataArgument, replayable, withReadFlags } from './data.js';
import { inputTable, modelFacts, modelLines } from './describe.js';
import { list } from './flags.js';
import { columns, count, showResult, showWarning } from './terminal.js';

interface Flags {
  readonly json?: boolean;
  readonly categorical?: string[];
  readonly caseSensitive?: boolean;
}

async function isModelFile(path: string): Promise<boolean> {
  if (path.endsWith('.elr')) return true;
  for await (const start of readBytes(path)) return isContainer(start);
  return false;
}

export function addInspect(program: Command): void {
  const command = program
    .command('inspect')
    .description('describe a saved model, or show how each column of a table is understood')
    .argument('<file>', 'a model or a table')
    .option('--categorical <columns>', 'columns whose numbers are codes', list)
    .option('--case-sensitive', 'keep levels apart that differ only in letter case')
    .option('--json', 'print the result as JSON');
  withReadFlags(command).action(async (argument: string, all: Flags) => {
    const file = await replayable(argument);
    if (await isModelFile(file.path)) {
      const model = await loadNamed(file.path, file.name);
      const warnings = model.summary.warnings.map(({ message }) => ['Warning', message]);
      return showResult(
        modelFacts(model),
        all.json,
        () => `${columns([...modelLines(model), ...warnings])}\n\n${inputTable(model.inputs)}`,
      );
    }
    const [table, { json, ...options }] = await openDataArgument(file, all);
    const result = await describeTable(table, options);
    result.warnings.forEach(showWarning);
    showResult(result, json, () => `${count(result.rows)} rows\n\n${inputTable(result.columns)}`);
  });
}
