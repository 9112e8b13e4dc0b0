import { Arena } from './arena.js';
import { trainBinary } from './generated/train.js';
import type { TrainKernels } from './kernels.js';

export type TrainArena = Arena<TrainKernels>;

/** A memory cannot shrink, so arenas are kept for later use only as long as they hold no more than this together. */
const KEPT_BYTES = 64 * 2 ** 20;
const KEPT_ARENAS = 3;
const spares: TrainArena[] = [];

/** An empty arena. It dies with its owner, unless that releases it. */
export const createTrainArena = (): TrainArena => spares.pop() ?? new Arena<TrainKernels>(trainBinary);

/** Takes back an arena that will not be used again. New memories make V8 collect garbage, and with it compiled code. */
export function releaseArena(arena: TrainArena): void {
  const bytes = spares.reduce((sum, spare) => sum + spare.used, arena.used);
  arena.reset();
  if (spares.length < KEPT_ARENAS && bytes <= KEPT_BYTES) spares.push(arena);
}

/** Lends an empty arena for one synchronous piece of work. */
export function withArena<T>(work: (arena: TrainArena) => T): T {
  const arena = createTrainArena();
  try {
    return work(arena);
  } finally {
    releaseArena(arena);
  }
}
