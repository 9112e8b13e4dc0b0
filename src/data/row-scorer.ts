// A program's rows to raw scores, a window at a time, so that scoring allocates nothing for a row.

import { ElrError } from '../core/errors.js';
import type { Scorer } from '../engine/scorer.js';
import type { MatrixLike } from '../linalg/matrix.js';
import { type FlatMatrix, unwrapMatrix } from '../linalg/matrix.js';
import { takesNumbersAsGiven } from './cell-value.js';
import { badRow, createRowReader, type Row } from './row-reader.js';
import type { Input } from './schema.js';
import type { ArrowLike } from './table.js';

/** Rows to score: an array of objects or of arrays, a flat matrix, ml-matrix's `Matrix`, or an apache-arrow `Table`. */
export type RowBatch<In extends Row = Row> = readonly In[] | MatrixLike | ArrowLike;

/** Reduces a batch to a flat matrix, or to rows that are asked for in order. `names` are the model's inputs. */
export type Unwrap = (
  x: unknown,
  label: string,
  names: readonly string[],
) => FlatMatrix | { readonly length: number; at(row: number): unknown };

const WINDOW_VALUES = 16_384;

/** Takes the scores of `rows` rows from `first` on. They last only until it returns. */
export type Consumer = (scores: Float64Array, first: number, rows: number) => void;

export interface RowScorer {
  /** The result lasts until the next call. */
  one(row: Row): Float64Array;
  /** `prepare` is told the number of rows before any is scored. */
  many(x: RowBatch, prepare: (rows: number) => Consumer): void;
}

export function createRowScorer(
  inputs: readonly Input[],
  scorer: Scorer,
  outputs: number,
  unwrap: Unwrap = unwrapMatrix,
): RowScorer {
  const names = inputs.map(({ name }) => name);
  const width = inputs.length;
  const windowRows = 4 * Math.ceil(Math.min(1024, WINDOW_VALUES / width) / 4);
  const numeric = inputs.every(takesNumbersAsGiven);
  const read = createRowReader(inputs);
  const single = new Float64Array(width);
  const singleScores = new Float64Array(outputs);

  /** Scores rows where they lie. Only numbers can, and only until an infinity needs to be named. */
  function scoreInPlace({ data }: FlatMatrix, first: number, rows: number, scores: Float64Array): boolean {
    return numeric && scorer.score(data.subarray(first * width, (first + rows) * width), rows, scores);
  }

  return {
    one(row) {
      read(row, single, 0);
      scorer.score(single, 1, singleScores);
      return singleScores;
    },
    many(x, prepare) {
      const given = unwrap(x, 'The batch', names);
      const flat = 'cols' in given ? given : undefined;
      const total = 'cols' in given ? given.rows : given.length;
      if (flat && flat.cols !== width)
        throw badRow('BAD_DATA', `has ${flat.cols} values, but the model has ${width} inputs`, 0);
      const consume = prepare(total);
      const scores = new Float64Array(Math.min(total, windowRows) * outputs);
      let values: Float64Array | undefined;
      for (let first = 0; first < total; first += windowRows) {
        const rows = Math.min(windowRows, total - first);
        if (!(flat && scoreInPlace(flat, first, rows, scores))) {
          values ??= new Float64Array(rows * width);
          for (let i = first; i < first + rows; i++) {
            const row = flat
              ? flat.data.subarray(i * width, (i + 1) * width)
              : ((given as Row[]).at(i) as Row);
            read(row, values, (i - first) * width, i);
          }
          scorer.score(values, rows, scores);
        }
        consume(scores, first, rows);
      }
    },
  };
}

/** The caller's array for `length` results, or a new one. */
export function outputArray(
  length: number,
  options: { out?: Float32Array | Float64Array } = {},
): Float32Array | Float64Array {
  const { out = new Float64Array(length), ...others } = options ?? {};
  const typed = /Float(32|64)Array/.test(Object.prototype.toString.call(out));
  if (typed && out.length >= length && Object.keys(others).length === 0) return out;
  throw new ElrError(
    'BAD_OPTION',
    `The only option is "out": a Float64Array or Float32Array of at least ${length} values.`,
  );
}

/** The raw scores of all the rows. */
export function rawScores(rows: RowScorer, outputs: number, x: RowBatch): Float64Array {
  let out = new Float64Array(0);
  rows.many(x, (total) => {
    out = new Float64Array(total * outputs);
    return (scores, first, count) => out.set(scores.subarray(0, count * outputs), first * outputs);
  });
  return out;
}
