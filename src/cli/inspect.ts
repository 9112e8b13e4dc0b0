import type { Command } from 'commander';
import { load } from '../api/learners.js';
import { isStep, partsOf } from '../api/sums/files.js';
import { describeTable } from '../data/describe.js';
import { INPUT_OPTIONS } from '../data/survey.js';
import { isContainer } from '../io/container.js';
import type { ByteSource } from '../io/index.js';
import { readSaved } from '../io/node/files.js';
import { tableDocument } from '../report/results/columns.js';
import { modelDocument, modelJson } from '../report/results/model.js';
import { sumsDocument, sumsJson } from '../report/results/sums.js';
import { openDataArgument, replayable, withReadFlags } from './data.js';
import { addFlags, pick } from './flags.js';
import { showResult, withJsonFlag } from './output.js';
import { showWarning } from './terminal.js';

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

async function inspectSaved(file: ByteSource, flags: Flags): Promise<void> {
  const kind = file.name.endsWith('.elr') ? 'model' : 'sums';
  const saved = await readSaved(file, (bytes) => (isStep(bytes) ? partsOf(bytes) : load(bytes)), kind);
  if ('header' in saved) showResult(flags, sumsJson(saved), sumsDocument(saved));
  else showResult(flags, modelJson(saved), modelDocument(saved));
}

export function addInspect(program: Command): void {
  const command = program
    .command('inspect')
    .description('describe a saved model, spec or sums, or show how each column of a table is understood')
    .argument('<file>', 'a model, a spec, sums or a table');
  addFlags(withJsonFlag(command), pick(INPUT_OPTIONS, ['categorical', 'caseSensitive']));
  withReadFlags(command).action(async (argument: string, all: Flags) => {
    const file = await replayable(argument);
    if (await isModelFile(file)) return inspectSaved(file, all);
    const [table, { json, ...options }] = await openDataArgument(file, all);
    const result = await describeTable(table, options);
    result.warnings.forEach(showWarning);
    showResult({ json }, result, tableDocument(result.rows, result.columns));
  });
}
