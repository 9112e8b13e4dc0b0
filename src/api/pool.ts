import { ElrError } from '../core/errors.js';
import type { OptionValues } from '../core/options.js';
import { checkOptions, option } from '../core/options.js';
import { unwrapRows } from '../data/arrow-rows.js';
import { takesNumbersAsGiven } from '../data/cell-value.js';
import { createRowReader, type Row } from '../data/row-reader.js';
import type { RowBatch } from '../data/row-scorer.js';
import { coreCount } from '../engine/host.js';
import { taskOf } from '../tasks/index.js';
import { coreOf } from './model.js';
import { type Piece, parallelScorer } from './parallel.js';
import { WORK_OPTIONS } from './run.js';
import type { Classifier, Model, Regressor, SurvivalModel } from './types.js';

export const POOL_OPTIONS = {
  threads: option(
    WORK_OPTIONS.threads,
    'The number of threads, counting the calling one. The default is one for each core.',
  ),
  onWarning: WORK_OPTIONS.onWarning,
};
export type PoolOptions = OptionValues<typeof POOL_OPTIONS>;

type Batches<In extends Row> = Iterable<RowBatch<In>> | AsyncIterable<RowBatch<In>>;

/** A classifier on several threads. Results equal the model's own. */
export interface ClassifierPool<In extends Row = Row> {
  probabilitiesBatch(x: RowBatch<In>): Promise<Float64Array>;
  /** One result for each batch, in order. It reads only a little ahead of what its consumer has taken. */
  probabilitiesStream(batches: Batches<In>): AsyncGenerator<Float64Array>;
}

/** The same for a regressor. */
export interface RegressorPool<In extends Row = Row> {
  predictBatch(x: RowBatch<In>): Promise<Float64Array>;
  predictStream(batches: Batches<In>): AsyncGenerator<Float64Array>;
}

/** The same for a survival model: rows × horizons. */
export interface SurvivalPool<In extends Row = Row> {
  riskBatch(x: RowBatch<In>): Promise<Float64Array>;
  riskStream(batches: Batches<In>): AsyncGenerator<Float64Array>;
}

type Pool<In extends Row = Row> = ClassifierPool<In> | RegressorPool<In> | SurvivalPool<In>;

/** A few milliseconds of work: long beside a message, short beside a frame. */
const PIECE_ROWS = 2048;
const PIECE_VALUES = 1 << 17;
/** Toward the end of a batch a piece is the remaining rows over this, down to a full piece over this. */
const TAPER = 8;

interface BatchPiece extends Piece {
  readonly batch: RowBatch;
  readonly first: number;
  readonly total: number;
}

/** Spreads large batches and streams over all cores. Its workers start on first use and stop when idle. */
export function createPool<In extends Row = Row>(
  model: Classifier<In>,
  options?: PoolOptions,
): ClassifierPool<In>;
export function createPool<In extends Row = Row>(
  model: Regressor<number | number[], In>,
  options?: PoolOptions,
): RegressorPool<In>;
export function createPool<In extends Row = Row>(
  model: SurvivalModel<In>,
  options?: PoolOptions,
): SurvivalPool<In>;
export function createPool<In extends Row = Row>(model: Model<In>, options?: PoolOptions): Pool<In>;
export function createPool(model: Model, options: PoolOptions = {}): Pool {
  checkOptions(options, POOL_OPTIONS, 'createPool');
  const { inputs, outcome, link } = coreOf(model).meta;
  const score = parallelScorer(model, options.threads ?? coreCount(), options.onWarning);
  const { answers, answer, method } = taskOf(outcome);
  const names = inputs.map(({ name }) => name);
  const width = inputs.length;
  const step = Math.min(PIECE_ROWS, Math.ceil(PIECE_VALUES / width));
  const numeric = inputs.every(takesNumbersAsGiven);
  const read = createRowReader(inputs);

  /** With `tapered`, a batch's last pieces are smaller, so that the threads finish together. */
  async function* pieces(batches: Batches<Row>, tapered: boolean): AsyncGenerator<BatchPiece> {
    if (!(Symbol.iterator in Object(batches) || Symbol.asyncIterator in Object(batches))) {
      throw new ElrError('BAD_DATA', 'A stream must be an iterable of batches.');
    }
    for await (const batch of batches) {
      const given = unwrapRows(batch, 'The batch', names);
      const total = 'cols' in given ? given.rows : given.length;
      for (let first = 0, end = -1; end < total; first = end) {
        const rows = tapered ? Math.min(step, Math.ceil(Math.max(step, total - first) / TAPER)) : step;
        end = Math.min(first + rows, total);
        const ready = 'cols' in given && numeric && given.cols === width;
        const values = ready
          ? given.data.slice(first * width, end * width)
          : new Float64Array((end - first) * width);
        for (let i = first; i < end && !ready; i++) {
          const row =
            'cols' in given
              ? given.data.subarray(i * given.cols, (i + 1) * given.cols)
              : (given.at(i) as Row);
          read(row, values as Float64Array, (i - first) * width, i);
        }
        yield { values, batch, first, total };
      }
    }
  }

  async function* results(batches: Batches<Row>, tapered: boolean): AsyncGenerator<Float64Array> {
    let out = new Float64Array(0);
    for await (const [{ values, batch, first, total }, scores] of score(pieces(batches, tapered))) {
      const rows = values.length / width;
      if (first === 0) out = new Float64Array(total * answers);
      if (scores) answer(link, scores, rows, out, first * answers);
      // A value is infinite. The model itself throws the error that names it and its row.
      else Reflect.get(model, `${method}Batch`)(batch);
      if (first + rows === total) yield out;
    }
  }

  async function one(x: RowBatch): Promise<Float64Array> {
    let result: Float64Array = new Float64Array(0);
    for await (result of results([x], true));
    return result;
  }

  const stream = (batches: Batches<Row>): AsyncGenerator<Float64Array> => results(batches, false);
  return Object.freeze({ [`${method}Batch`]: one, [`${method}Stream`]: stream }) as unknown as Pool;
}
