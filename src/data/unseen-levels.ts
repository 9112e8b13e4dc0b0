// Counts the levels of new rows that a model or a spec does not have.
import { type Input, UNSEEN } from './schema.js';
import type { Batch, Cell } from './table.js';
import type { TableValues } from './table-values.js';

/** Only this many levels of an input are told apart, so that a column of ids cannot fill the memory. */
const COUNTED_LEVELS = 1000;
const NAMED_LEVELS = 5;

export interface LevelRows {
  readonly level: string;
  readonly rows: number;
}

export class UnseenLevels {
  /** For each input, the rows that have an unseen level. */
  readonly rows: number[];
  private readonly counts: Map<string, number>[];

  constructor(
    private readonly inputs: readonly Input[],
    private readonly reader: TableValues,
  ) {
    this.rows = inputs.map(() => 0);
    this.counts = inputs.map(() => new Map());
  }

  /** `values` is what the reader returned for the batch. */
  add(batch: Batch, values: Float64Array): void {
    for (const [j, { type }] of this.inputs.entries()) {
      if (type !== 'category') continue;
      const counts = this.counts[j];
      let cells: readonly Cell[] | undefined;
      for (let row = 0; row < batch.rows; row++) {
        if (values[row * this.inputs.length + j] !== UNSEEN) continue;
        this.rows[j]++;
        cells ??= this.reader.cells(batch, j);
        const level = String(cells[row]);
        const before = counts.get(level) ?? 0;
        if (before > 0 || counts.size < COUNTED_LEVELS) counts.set(level, before + 1);
      }
    }
  }

  /** The few commonest unseen levels of input `j`, commonest first. */
  commonest(j: number): LevelRows[] {
    return Array.from(this.counts[j], ([level, rows]) => ({ level, rows }))
      .sort((a, b) => b.rows - a.rows)
      .slice(0, NAMED_LEVELS);
  }
}
