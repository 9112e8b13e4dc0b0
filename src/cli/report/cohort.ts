// The rows that a report is about.
import { withRun } from '../../api/run.js';
import type { LeftOut } from '../../data/roles.js';
import type { Table } from '../../data/table.js';
import type { Block } from '../../report/blocks.js';
import { type CohortSource, characteristics } from '../../report/characteristics.js';
import { horizonText } from '../../report/format.js';
import { isSmall } from '../../report/small-counts.js';
import type { Outcome } from '../../tasks/outcome.js';
import {
  type LabelledTable,
  type LabelledTableOptions,
  readLabelledTable,
} from '../../validation/labelled-table.js';
import { count } from '../terminal.js';

export const TOO_FEW: Block = {
  notice: 'Performance is not shown: its figures would give away a count under 11.',
};

export const rowsText = (rows: number, hide: boolean): string =>
  `${hide && isSmall(rows) ? 'fewer than 11' : count(rows)} row${rows === 1 && !hide ? '' : 's'}`;

export function outcomeText(outcome: Outcome, timeUnit?: string): string {
  if (outcome.kind === 'survival')
    return `${outcome.event} by ${horizonText(outcome, outcome.horizons, timeUnit)}`;
  return outcome.kind === 'classifier' ? outcome.target : outcome.targets.join(', ');
}

/** The table as a fit with these options sees it. The command has passed its warnings on already. */
export const cohortOf = (table: Table, options: LabelledTableOptions): Promise<LabelledTable> =>
  withRun({}, false, (run) => readLabelledTable(table, options, run));

export async function cohortBlocks(
  source: CohortSource & { readonly leftOut: LeftOut & { readonly missingScore?: number } },
  hide: boolean,
): Promise<Block[]> {
  const { missingTarget, zeroWeight, missingScore = 0 } = source.leftOut;
  const left = missingTarget + zeroWeight + missingScore;
  const reason = `no outcome${missingScore ? ', no score' : ''} or a weight of 0`;
  return [
    { heading: 'The cohort' },
    ...(await characteristics(source, hide)),
    ...(left > 0 ? [`Left out for having ${reason}: ${rowsText(left, hide)}.`] : []),
  ];
}
