// All models score in one arena, because browsers allow few live memories. A model is packed into it on first
// use; when it is full it is emptied, and each model is packed again on its next use.
import { ElrError } from '../core/errors.js';
import { BaseArena } from './base-arena.js';
import { FeatureMap, type Floats } from './feature-map.js';
import { scoreBinary } from './generated/score.js';
import type { FeatureSpec, Readout } from './network.js';
import { scorePlainly } from './plain-scorer.js';

/** The arena's room doubles up to the most, as long as it is filled by models that are still in use. */
const [LEAST_BYTES, MOST_BYTES] = [2 ** 21, 2 ** 26];

export interface Scorer {
  readonly engine: 'wasm' | 'js';
  /** Scores the first `rows` rows of x into `out`, row by row; false if one of them holds an infinity. */
  score(x: Floats, rows: number, out: Float64Array): boolean;
}

/** Copies a model into the arena, and returns the function that scores with that copy. */
type Pack = (arena: BaseArena) => Scorer['score'];

let arena: BaseArena | undefined;
let residents = new WeakMap<Pack, Scorer['score']>();
let room = LEAST_BYTES;
let returnedBytes = 0;

function admit(pack: Pack, returns = false): Scorer['score'] {
  arena ??= new BaseArena(scoreBinary);
  if (arena.top > room) {
    if (returnedBytes > room / 2 && room < MOST_BYTES) room *= 2;
    else {
      arena.reset();
      residents = new WeakMap();
      returnedBytes = 0;
    }
  }
  const start = arena.top;
  const score = pack(arena);
  residents.set(pack, score);
  if (returns) returnedBytes += arena.top - start;
  return score;
}

/** A scorer that works in the shared arena, or with `plain` where WebAssembly cannot run. */
export function arenaScorer(pack: Pack, plain: Scorer['score']): Scorer {
  try {
    admit(pack);
  } catch (error) {
    if (!(error instanceof ElrError)) throw error;
    return { engine: 'js', score: plain };
  }
  return {
    engine: 'wasm',
    score: (x, rows, out) => (residents.get(pack) ?? admit(pack, true))(x, rows, out),
  };
}

export const createScorer = (spec: FeatureSpec, readout: Readout): Scorer =>
  arenaScorer(
    (arena) => {
      const map = new FeatureMap(arena, spec);
      const packed = map.pack(readout);
      return (x, rows, out) => map.score(packed, x, rows, out);
    },
    (x, rows, out) => scorePlainly(spec, readout, x, rows, out),
  );
