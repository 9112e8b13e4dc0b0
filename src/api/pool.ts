import { ElrError, type Warning } from '../core/errors.js';
import { checkOptions, FUNCTION } from '../core/options.js';
import { createRowReader, type Row } from '../data/row-reader.js';
import { outputCount } from '../data/schema.js';
import { coreCount } from '../engine/host.js';
import { applyLink } from '../learners/link.js';
import { unwrapMatrix } from '../linalg/matrix.js';
import { coreOf } from './model.js';
import { type Piece, parallelScorer } from './parallel.js';
import { applyRisks } from './risk.js';
import { THREADS } from './run.js';
import type { Classifier, Model, Regressor, RowBatch, SurvivalModel } from './types.js';

export interface PoolOptions {
  /** Threads in all, the caller's among them. By default, one for each core. */
  readonly threads?: number;
  readonly onWarning?: (warning: Warning) => void;
}

type Batches = Iterable<RowBatch> | AsyncIterable<RowBatch>;

/** A classifier on several threads. Results equal the model's own. */
export interface ClassifierPool {
  probabilitiesBatch(x: RowBatch): Promise<Float64Array>;
  /** One result for each batch, in order. It reads only a little ahead of what its consumer has taken. */
  probabilitiesStream(batches: Batches): AsyncGenerator<Float64Array>;
}

/** The same for a regressor. */
export interface RegressorPool {
  predictBatch(x: RowBatch): Promise<Float64Array>;
  predictStream(batches: Batches): AsyncGenerator<Float64Array>;
}

/** The same for a survival model: rows × horizons. */
export interface SurvivalPool {
  riskBatch(x: RowBatch): Promise<Float64Array>;
  riskStream(batches: Batches): AsyncGenerator<Float64Array>;
}

type Pool = ClassifierPool | RegressorPool | SurvivalPool;

function batchMethod(model: Model): (x: RowBatch) => unknown {
  if (model.kind === 'survival') return model.riskBatch;
  return model.kind === 'classifier' ? model.probabilitiesBatch : model.predictBatch;
}

/** A few milliseconds of work: long beside a message, short beside a frame. */
const PIECE_ROWS = 2048;
const PIECE_VALUES = 1 << 17;

interface BatchPiece extends Piece {
  readonly batch: RowBatch;
  readonly first: number;
  readonly total: number;
}

/** Spreads large batches and streams over all cores. Its workers start on first use and stop when idle. */
export function createPool(model: Classifier, options?: PoolOptions): ClassifierPool;
export function createPool(model: Regressor, options?: PoolOptions): RegressorPool;
export function createPool(model: SurvivalModel, options?: PoolOptions): SurvivalPool;
export function createPool(model: Model, options?: PoolOptions): Pool;
export function createPool(model: Model, options: PoolOptions = {}): Pool {
  checkOptions(options, { threads: THREADS, onWarning: FUNCTION }, 'createPool');
  const { inputs, outcome, link } = coreOf(model).meta;
  const score = parallelScorer(model, options.threads ?? coreCount(), options.onWarning);
  const resultWidth = outcome.kind === 'classifier' ? outcome.classes.length : outputCount(outcome);
  const width = inputs.length;
  const step = Math.min(PIECE_ROWS, Math.ceil(PIECE_VALUES / width));
  const numeric = inputs.every(({ type }) => type === 'number');
  const read = createRowReader(inputs);

  async function* pieces(batches: Batches): AsyncGenerator<BatchPiece> {
    if (!(Symbol.iterator in Object(batches) || Symbol.asyncIterator in Object(batches))) {
      throw new ElrError('BAD_DATA', 'A stream must be an iterable of batches.');
    }
    for await (const batch of batches) {
      const given = unwrapMatrix(batch, 'The batch');
      const total = 'cols' in given ? given.rows : given.length;
      for (let first = 0; first === 0 || first < total; first += step) {
        const end = Math.min(first + step, total);
        const ready = 'cols' in given && numeric && given.cols === width;
        const values = ready
          ? given.data.slice(first * width, end * width)
          : new Float64Array((end - first) * width);
        for (let i = first; i < end && !ready; i++) {
          const row =
            'cols' in given ? given.data.subarray(i * given.cols, (i + 1) * given.cols) : (given[i] as Row);
          read(row, values as Float64Array, (i - first) * width, i);
        }
        yield { values, batch, first, total };
      }
    }
  }

  async function* stream(batches: Batches): AsyncGenerator<Float64Array> {
    let out = new Float64Array(0);
    for await (const [{ values, batch, first, total }, scores] of score(pieces(batches))) {
      const rows = values.length / width;
      if (first === 0) out = new Float64Array(total * resultWidth);
      // The model itself names an infinite value and its row.
      if (!scores) batchMethod(model)(batch);
      else if (outcome.kind === 'survival') applyRisks(link, scores, rows, out, first * resultWidth);
      else if (outcome.kind === 'regressor') out.set(scores, first * resultWidth);
      else applyLink(link, outcome.positive, scores, rows, out, first * resultWidth);
      if (first + rows === total) yield out;
    }
  }

  async function one(x: RowBatch): Promise<Float64Array> {
    let result: Float64Array = new Float64Array(0);
    for await (result of stream([x]));
    return result;
  }

  if (outcome.kind === 'survival') return Object.freeze({ riskBatch: one, riskStream: stream });
  return Object.freeze(
    outcome.kind === 'classifier'
      ? { probabilitiesBatch: one, probabilitiesStream: stream }
      : { predictBatch: one, predictStream: stream },
  );
}
