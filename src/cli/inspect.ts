import type { Command } from 'commander';
import { load } from '../api/learners.js';
import { isStep, partsOf } from '../api/sums/files.js';
import { type ColumnDescription, describeTable } from '../data/describe.js';
import { isContainer } from '../io/container.js';
import type { ByteSource } from '../io/index.js';
import { readSaved } from '../io/node/files.js';
import { openDataArgument, replayable, withReadFlags } from './data.js';
import { clipped, inputTable, modelFacts, modelLines, valuesText } from './describe.js';
import { list } from './flags.js';
import { stepFacts, stepLines } from './sums-text.js';
import { columns, count, showResult, showWarning } from './terminal.js';

interface Flags {
  readonly json?: boolean;
  readonly categorical?: string[];
  readonly caseSensitive?: boolean;
}

async function isModelFile(source: ByteSource): Promise<boolean> {
  if (source.name.endsWith('.elr')) return true;
  for await (const start of source.open()) return isContainer(start);
  return false;
}

function columnText(column: ColumnDescription): string {
  if ('range' in column) return valuesText({ ...column, type: 'number' });
  if ('levels' in column) return valuesText(column);
  const shown = column.examples.map(clipped);
  return shown.length > 0 ? `${shown.join(', ')}, …` : '';
}

function tableText(rows: number, described: readonly ColumnDescription[]): string {
  const lines = described.map((column) => [
    column.name,
    column.type + (column.problem ? ' (!)' : column.type === 'id' ? ' (left out)' : ''),
    count(column.missing),
    columnText(column),
  ]);
  const problems = described.flatMap(({ problem }) => (problem ? `(!) ${problem}` : []));
  return [
    `${count(rows)} ${rows === 1 ? 'row' : 'rows'}`,
    columns([['column', 'kind', 'blanks', 'values'], ...lines]),
    ...(problems.length > 0 ? [`Training would stop at these:\n${problems.join('\n')}`] : []),
  ].join('\n\n');
}

export function addInspect(program: Command): void {
  const command = program
    .command('inspect')
    .description('describe a saved model, spec or sums, or show how each column of a table is understood')
    .argument('<file>', 'a model, a spec, sums or a table')
    .option('--categorical <columns>', 'columns whose numbers are codes', list)
    .option('--case-sensitive', 'keep levels apart that differ only in letter case')
    .option('--json', 'print the result as JSON');
  withReadFlags(command).action(async (argument: string, all: Flags) => {
    const file = await replayable(argument);
    if (await isModelFile(file)) {
      const saved = await readSaved(file, (bytes) => (isStep(bytes) ? partsOf(bytes) : load(bytes)));
      if ('header' in saved)
        return showResult(
          stepFacts(saved),
          all.json,
          () => `${columns(stepLines(saved))}\n\n${inputTable(stepFacts(saved).inputs)}`,
        );
      const model = saved;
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
    showResult(result, json, () => tableText(result.rows, result.columns));
  });
}
