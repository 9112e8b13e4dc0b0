import { Arena } from './arena.js';
import { trainBinary } from './generated/train.js';
import type { TrainKernels } from './kernels.js';

export type TrainArena = Arena<TrainKernels>;

/** A memory cannot shrink, so one that has grown past this is dropped after use. */
const KEPT_BYTES = 64 * 2 ** 20;
let spare: TrainArena | undefined;

/** An arena that dies with its owner. */
export const createTrainArena = (): TrainArena => new Arena<TrainKernels>(trainBinary);

/** Lends an empty arena for one synchronous piece of work. */
export function withArena<T>(work: (arena: TrainArena) => T): T {
  const arena = spare ?? createTrainArena();
  spare = undefined;
  try {
    return work(arena);
  } finally {
    if (arena.top <= KEPT_BYTES) spare = arena;
    arena.reset();
  }
}
