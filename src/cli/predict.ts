import { statSync } from 'node:fs';
import type { Command } from 'commander';
import { addedColumns } from '../api/added-columns.js';
import { loadModel } from '../api/node.js';
import { parallelScorer } from '../api/parallel.js';
import { WORK_OPTIONS } from '../api/run.js';
import type { Model } from '../api/types.js';
import { checkOptions } from '../core/options.js';
import { findColumns } from '../data/columns.js';
import type { Table } from '../data/table.js';
import { rowsToPredict } from '../data/table-values.js';
import { coreCount } from '../engine/host.js';
import { writeAtomically } from '../io/node/write.js';
import type { OutputColumn } from '../io/parquet-writer.js';
import { checkOutput, openDataArgument, withReadFlags } from './data.js';
import { addFlags } from './flags.js';

import { list, number } from './parsers.js';
import type { OutputBatches, OutputTable } from './table-output.js';
import { columnCopier, tableParts } from './table-output.js';
import { showWarning } from './terminal.js';

const BYTES_PER_THREAD = 4e6;

interface Flags {
  readonly keep?: string[];
  readonly out?: string;
  readonly json?: boolean;
  readonly threads?: number;
  readonly interval?: number;
  readonly notes?: boolean;
}

/** One row of output for each row of the table, in order. */
async function predictions(
  model: Model,
  table: Table,
  { keep = [], out = '-', json, threads = 1, interval, notes }: Flags,
): Promise<OutputTable> {
  const added = addedColumns(model, table, { interval, notes });
  const kept = keep.flatMap((name) => findColumns(table, name, 'to keep'));
  const names = [...kept.map((column) => table.names[column]), ...added.names];
  const copy = await columnCopier(table, kept, out, json);
  async function* pieces() {
    for await (const batch of rowsToPredict(table)) yield { ...added.read(batch), cells: copy(batch) };
  }
  async function* batches(): OutputBatches {
    for await (const [piece, scores] of parallelScorer(model, threads, showWarning)(pieces())) {
      // The reader has refused any infinity, so there are always scores.
      yield [...piece.cells, ...(added.columns(piece, scores as Float64Array) as OutputColumn[])];
    }
    added.reader.warnings().forEach(showWarning);
  }
  return { names, batches: batches() };
}

/** A small file is scored before a worker has started. A pipe's size is not known. */
function threadsFor(path: string): number {
  const stats = statSync(path, { throwIfNoEntry: false });
  return Math.min(coreCount(), stats?.isFile() ? Math.ceil((stats.size + 1) / BYTES_PER_THREAD) : 2);
}

export function addPredict(program: Command): void {
  const command = program
    .command('predict')
    .description("write a model's prediction for each row of a table")
    .argument('<model>', 'a saved model')
    .argument('<data>', 'the table; columns are matched by name')
    .option('--keep <columns>', 'Columns to copy to the output, such as an id.', list)
    .option(
      '--interval <level>',
      "Adds the low and high ends of an interval to each prediction. The level is the interval's coverage, such as 0.9.",
      number,
    )
    .option(
      '--notes',
      "Adds a column with each row's warnings: blanks, unseen levels and numbers out of range.",
    )
    .option(
      '--out <file>',
      'Writes to this file instead of stdout. It is CSV, or Parquet if the name ends in .parquet.',
    )
    .option('--json', 'Writes one JSON object for each row (JSON Lines) instead of CSV.')
    .addHelpText('after', '\nExample:\n  elr predict risk.elr new.csv --keep patient > scored.csv');
  withReadFlags(addFlags(command, WORK_OPTIONS)).action(
    async (modelPath: string, path: string, all: Flags) => {
      const out = all.out || '-';
      checkOutput(out, [modelPath, path]);
      checkOptions({ threads: all.threads }, { threads: WORK_OPTIONS.threads }, 'predict');
      const model = await loadModel(modelPath);
      const [table, flags] = await openDataArgument(path, all);
      const scored = await predictions(model, table, { threads: threadsFor(path), ...flags });
      await writeAtomically(out, tableParts(scored, out, flags.json));
    },
  );
}
