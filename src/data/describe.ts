// How each column of a table would be understood. What would stop a fit is noted beside its column.
import { ElrError, type Warning } from '../core/errors.js';
import { createRandom } from '../core/random.js';
import { ColumnSurvey, type LateFindings } from './column-survey.js';
import { findColumn } from './columns.js';
import { median, presentValues } from './quantiles.js';
import { Reservoir, type Rows } from './rows.js';
import type { CategoryInput, NumberInput } from './schema.js';
import { type InputOptions, sampleCapacity } from './survey.js';
import type { Batch, Cell, Table } from './table.js';

const EXAMPLES = 3;

/** A column that would not be an input. */
interface OtherColumn {
  readonly name: string;
  readonly type: 'id' | 'empty' | 'unclear';
  readonly missing: number;
  readonly examples: readonly Cell[];
}

export type ColumnDescription = (
  | (Omit<NumberInput, 'type'> & { readonly type: 'number' | 'date'; readonly median?: number })
  | CategoryInput
  | OtherColumn
) & {
  /** The error with which a fit would stop. */
  readonly problem?: string;
};

class ColumnWatch {
  readonly survey: ColumnSurvey;
  private readonly examples: Cell[] = [];
  private missing = 0;
  private problem?: string;
  private givenUp = false;

  constructor(table: Table, column: number, found: LateFindings, named: boolean, caseSensitive: boolean) {
    const onStray = ({ message }: ElrError): void => {
      this.problem ??= message;
    };
    this.survey = new ColumnSurvey(table, column, found.texts.has(column), caseSensitive, {
      named,
      largeCategories: true,
      repeats: found.repeats.has(column),
      onStray,
    });
  }

  /** Nothing if `step` refuses the column. */
  private attempt<T>(step: () => T): T | undefined {
    if (this.givenUp) return undefined;
    try {
      return step();
    } catch (error) {
      if (!(error instanceof ElrError)) throw error;
      this.problem ??= error.message;
      this.givenUp = true;
      return undefined;
    }
  }

  /** As `ColumnSurvey.read`. */
  read(batch: Batch, out: Float64Array, stride: number): boolean {
    const { column } = this.survey;
    for (const cell of batch.cells(column)) {
      if (cell === null) this.missing++;
      else if (this.examples.length < EXAMPLES) this.examples.push(cell);
    }
    return this.attempt(() => this.survey.read(batch, out, column, stride)) ?? true;
  }

  finish(sample: Float64Array, stride: number, warn: (warning: Warning) => void): ColumnDescription {
    const { survey, examples, missing } = this;
    const input = this.attempt(() => survey.finish([sample, stride, survey.column], warn))?.input;
    const { problem } = this;
    if (!input || examples.length === 0) {
      const type = this.givenUp ? 'unclear' : input ? 'empty' : 'id';
      return { name: survey.name, type, missing, examples, problem };
    }
    if (input.type !== 'number') return { ...input, problem };
    if (input.date) return { ...input, type: 'date', problem };
    // `fill` is always a value that occurs, so of an even count it is not quite the median.
    const values = presentValues(sample, stride, survey.column);
    return { ...input, median: values.length > 0 ? median(values) : input.fill, problem };
  }
}

/** One pass. If a column proves late to be text, or not to be an id, that is noted and the pass ends there. */
async function scan(
  table: Table,
  watches: readonly ColumnWatch[],
  found: LateFindings,
): Promise<{ rows: number; sample?: Rows } | undefined> {
  const reservoir = new Reservoir(sampleCapacity(watches.length), createRandom(1).integer);
  let rows = 0;
  for await (const batch of table.batches()) {
    const values = new Float64Array(batch.rows * watches.length);
    const late = watches.flatMap((watch, column) =>
      watch.read(batch, values, watches.length) ? [] : column,
    );
    for (const column of late) found[watches[column].survey.isText ? 'repeats' : 'texts'].add(column);
    if (late.length > 0) return undefined;
    const unused = new Float64Array(batch.rows);
    reservoir.offer({ count: batch.rows, values, targets: unused, weights: unused, groups: unused });
    rows += batch.rows;
  }
  return { rows, sample: reservoir.take() };
}

export async function describeTable(
  table: Table,
  { categorical = [], caseSensitive = false }: Pick<InputOptions, 'categorical' | 'caseSensitive'>,
): Promise<{ rows: number; columns: readonly ColumnDescription[]; warnings: Warning[] }> {
  const named = new Set(categorical.map((name) => findColumn(table, name, 'categorical')));
  const found = { texts: new Set(named), repeats: new Set<number>() };
  for (;;) {
    const watches = table.names.map((_, j) => new ColumnWatch(table, j, found, named.has(j), caseSensitive));
    const scanned = await scan(table, watches, found);
    if (!scanned) continue;
    const warnings: Warning[] = [];
    const sample = scanned.sample?.values ?? new Float64Array(0);
    const warn = (warning: Warning): void => void (scanned.rows > 0 && warnings.push(warning));
    return {
      rows: scanned.rows,
      columns: watches.map((watch) => watch.finish(sample, watches.length, warn)),
      warnings,
    };
  }
}
