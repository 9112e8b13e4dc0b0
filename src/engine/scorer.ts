// All models score in one arena, because browsers allow few live memories. A model is packed into it on first
// use; when it is full it is emptied, and each model is packed again on its next use.
import { ElrError } from '../core/errors.js';
import { Arena } from './arena.js';
import { FeatureMap, type Floats, type PackedReadout } from './feature-map.js';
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

interface Resident {
  readonly map: FeatureMap;
  readonly readout: PackedReadout;
}

let arena: Arena | undefined;
let residents = new WeakMap<Scorer, Resident>();
let room = LEAST_BYTES;
let returnedBytes = 0;

function admit(scorer: Scorer, spec: FeatureSpec, readout: Readout, returns = false): Resident {
  arena ??= new Arena(scoreBinary);
  if (arena.top > room) {
    if (returnedBytes > room / 2 && room < MOST_BYTES) room *= 2;
    else {
      arena.reset();
      residents = new WeakMap();
      returnedBytes = 0;
    }
  }
  const start = arena.top;
  const map = new FeatureMap(arena, spec);
  const resident = { map, readout: map.pack(readout) };
  residents.set(scorer, resident);
  if (returns) returnedBytes += arena.top - start;
  return resident;
}

export function createScorer(spec: FeatureSpec, readout: Readout): Scorer {
  const scorer: Scorer = {
    engine: 'wasm',
    score(x, rows, out) {
      const resident = residents.get(scorer) ?? admit(scorer, spec, readout, true);
      return resident.map.score(resident.readout, x, rows, out);
    },
  };
  try {
    admit(scorer, spec, readout);
    return scorer;
  } catch (error) {
    if (!(error instanceof ElrError)) throw error;
    return { engine: 'js', score: (x, rows, out) => scorePlainly(spec, readout, x, rows, out) };
  }
}
