import type { Warning } from '../errors.js';
import { type DatasetOptions, surveyData } from './dataset.js';
import type { Input } from './schema.js';
import type { Table } from './table.js';

/** How each column of a table would be understood as an input. */
export async function describeTable(
  table: Table,
  options: Pick<DatasetOptions, 'categorical' | 'caseSensitive'>,
): Promise<{ rows: number; columns: readonly Input[]; warnings: Warning[] }> {
  const warnings: Warning[] = [];
  const observer = {
    seed: 1,
    warn: (warning: Warning) => void warnings.push(warning),
    onRows: async () => {},
  };
  // A regression on no target has every column as an input.
  const { rows, inputs } = await surveyData(
    { table, targets: [] },
    { ...options, task: 'regression' },
    observer,
  );
  return { rows, columns: inputs, warnings };
}
