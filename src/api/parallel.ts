// Raw scores on several threads, in order.

import type { Warning } from '../core/errors.js';
import type { Floats } from '../engine/feature-map.js';
import type { StartedJob, WorkerPool } from '../engine/worker-pool.js';
import { isPortable } from '../learners/portable.js';
import { scoreJob, scoreValues } from '../learners/score-job.js';
import { coreOf } from './model.js';
import { startWorkers } from './run.js';
import type { Model } from './types.js';

/** Idle workers never keep a process alive. After this long they are stopped, so nobody has to close them. */
const IDLE_MS = 5000;

/** Rows' values (see schema.ts), with whatever the caller needs to have back beside their scores. */
export interface Piece {
  /** All of its buffer, since that is what a worker is sent. */
  readonly values: Floats;
}

/** Scores are undefined where a value is infinite. */
export type ParallelScorer = <P extends Piece>(
  pieces: AsyncIterable<P> | Iterable<P>,
) => AsyncGenerator<[P, Float64Array | undefined]>;

/** Models that a worker cannot restore are scored on the calling thread. */
export function parallelScorer(
  model: Model,
  threads: number,
  onWarning?: (warning: Warning) => void,
): ParallelScorer {
  const { meta, scorer, arrays } = coreOf(model);
  if (threads === 1 || !isPortable(meta.learner)) {
    return async function* (pieces) {
      for await (const piece of pieces) yield [piece, scoreValues(scorer, meta, piece.values)];
    };
  }

  let running:
    | { workers: WorkerPool; job: Promise<StartedJob<Floats, Float64Array | undefined>> }
    | undefined;
  let users = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;
  function start(): NonNullable<typeof running> {
    const workers = startWorkers(threads, onWarning);
    const parts = { state: meta.state, arrays };
    return {
      workers,
      job: workers.start(scoreJob, {
        learner: meta.learner,
        parts,
        inputs: meta.inputs,
        outcome: meta.outcome,
      }),
    };
  }
  function stop(): void {
    running?.workers.close();
    running = undefined;
  }

  return async function* <P extends Piece>(pieces: AsyncIterable<P> | Iterable<P>) {
    clearTimeout(timer);
    if (running?.workers.broken) stop();
    running ??= start();
    users++;
    const waiting: P[] = [];
    async function* tasks(): AsyncGenerator<Floats> {
      for await (const piece of pieces) {
        waiting.push(piece);
        yield piece.values;
      }
    }
    try {
      for await (const scores of (await running.job).map(tasks()))
        yield [waiting.shift() as P, scores] as [P, typeof scores];
    } finally {
      if (--users === 0) {
        timer = setTimeout(stop, IDLE_MS);
        timer.unref?.();
      }
    }
  };
}
