import type { Place, Warning } from '../core/errors.js';
import type { ColumnReading } from './schema.js';

/** One value of a table. `null` is missing. */
export type Cell = string | number | boolean | null;

/**
 * Some consecutive rows of a table, read by column. A column is converted only when it is asked for.
 * `trained` is how a model's training read the column. A batch that wraps another must pass it on.
 */
export interface Batch {
  readonly rows: number;
  /** Where a row stands in its source, for messages: `'line 12 of visits.csv'`, `'row 11'`. */
  place(row: number): string;
  /** The same place as data, for an error to carry. */
  locate?(row: number): Place;
  /** A column as it was written: text is trimmed and keeps its leading zeros, and a missing cell is null. */
  cells(column: number, trained?: ColumnReading): readonly Cell[];
  /**
   * Writes a column as numbers to `out[offset + row * stride]`, NaN where a cell is missing.
   * Returns -1, or the first row whose cell is not a finite number; every such cell is written as NaN too.
   * A file's dates are days since 1970. Throws if a file's cell has two readings, as `01/02/2024` may.
   */
  numbers(column: number, out: Float64Array, offset: number, stride: number, trained?: ColumnReading): number;
  /**
   * Whether some cell is a code such as `007`, which makes its column categorical. `numbers` reads that cell
   * as 7 all the same, so that a model with a numeric input can score a file that pads it.
   */
  hasLeadingZeros?(column: number): boolean;
  /** These columns' numbers row by row, if they already lie so in memory and none is infinite. Not to be changed. */
  inPlace?(columns: readonly number[]): Float64Array | undefined;
  /** For a file: the column under `Table.written.headings[position]`, with words such as NA left as they are. */
  written?(position: number): readonly Cell[];
  /** Writes these columns row by row if every cell is a plain number, which is quicker than a column at a time. */
  plainRows?(columns: readonly number[], out: Float64Array, trained?: readonly ColumnReading[]): boolean;
}

/** What a format itself says of a column: that it is numeric, or its levels in their order. */
export type Declared = 'number' | readonly string[];

/** Rows that can be read again and again: a fit takes more than one pass. */
export interface Table {
  readonly names: readonly string[];
  readonly declared?: readonly (Declared | undefined)[];
  /** The column to predict when the user names none. */
  readonly defaultTarget?: string;
  /** What training should warn of, for a table that was opened with no one to tell. */
  readonly warnings?: readonly Warning[];
  /** For a file: its separator, and the heading of every column, including row labels, which `names` leaves out. */
  readonly written?: { readonly delimiter?: string; readonly headings: readonly string[] };
  /** How a column's cells have been read. It is complete after a pass over all the rows. */
  reading?(column: number): ColumnReading;
  /** Whether a pass took the text `NA` in this column for a blank, though the user did not ask for that. */
  blankedNA?(column: number): boolean;
  /** A fresh pass over all the rows. A batch stays valid after the next one is read. */
  batches(): AsyncIterable<Batch>;
  /** For a file: the same pass with its rows of empty cells, which `batches` skips. */
  everyRow?(): AsyncIterable<Batch>;
}

/** A `Table` of the apache-arrow package, described loosely enough for any version of it. */
export interface ArrowLike {
  readonly schema: { readonly fields: readonly unknown[] };
  readonly batches: readonly unknown[];
}
