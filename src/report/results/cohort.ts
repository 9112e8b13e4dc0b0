// The parts of a report that say which rows it is about.
import { withRun } from '../../api/run.js';
import type { LeftOut } from '../../data/roles.js';
import type { Table } from '../../data/table.js';
import type { Outcome } from '../../tasks/outcome.js';
import {
  type LabelledTable,
  type LabelledTableOptions,
  readLabelledTable,
} from '../../validation/labelled-table.js';
import { type Block, revealing, twoForms } from '../blocks.js';
import { type CohortSource, characteristics } from '../characteristics.js';
import { counted } from '../format.js';
import { isSmall, SMALLEST_COUNT } from '../small-counts.js';
import { presenterOf } from '../tasks/index.js';

/** Gives the callback for a piece of work that a page needs, such as "shuffling". */
export type ProgressOf = (work: string) => (step: { done: number; total: number }) => void;

/** The table that a result came from, which a page reads again. */
export interface Source<Options> {
  readonly table: Table;
  readonly options: Options;
  readonly progressOf: ProgressOf;
}

export const TOO_FEW: Block = {
  notice: 'Performance is not shown, because its figures would give away a small count.',
};

/** A block that names the size of a table, which `make` is given in words. */
export const withRowCount = (rows: number, make: (text: string) => Block): Block =>
  revealing(
    [{ total: rows }],
    [make(counted(rows, 'row'))],
    [make(isSmall(rows) ? `fewer than ${SMALLEST_COUNT} rows` : 'a hidden number of rows')],
  );

export const predictingText = (outcome: Outcome, timeUnit?: string): string =>
  `Predicting ${presenterOf(outcome).subject(outcome, timeUnit)}`;

export const reportHeader = (
  kind: string,
  title: string,
  rows: number,
  summary: (rows: string) => string,
): Block => withRowCount(rows, (text) => ({ header: { kind, title, summary: summary(text) } }));

/** The table as a fit with these options sees it. The command has passed its warnings on already. */
export const readCohort = (table: Table, options: LabelledTableOptions): Promise<LabelledTable> =>
  withRun({}, false, (run) => readLabelledTable(table, options, run));

export const outcomeCounts = ({ outcome, targets }: { outcome: Outcome; targets: Float64Array }): number[] =>
  presenterOf(outcome).outcomeCounts(outcome, targets);

export function cohortSection(
  source: CohortSource & { readonly leftOut: LeftOut & { readonly missingScore?: number } },
): Block[] {
  const { missingTarget, zeroWeight, missingScore = 0 } = source.leftOut;
  const left = missingTarget + zeroWeight + missingScore;
  const reason = `no outcome${missingScore ? ', no score' : ''} or a weight of 0`;
  return [
    { heading: 'The cohort' },
    twoForms((coarse, mayShow) => characteristics(source, coarse, mayShow)),
    ...(left > 0 ? [withRowCount(left, (rows) => `The table leaves out ${rows} with ${reason}.`)] : []),
  ];
}
