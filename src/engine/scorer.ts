// All models score in one arena, because browsers allow few live memories. A model is packed into it on first
// use; when it is full it is emptied, and each model is packed again on its next use.
import { ElrError } from '../errors.js';
import { Arena } from './arena.js';
import { FeatureMap, type Floats, type PackedReadout } from './feature-map.js';
import { scoreBinary } from './generated/score.js';
import type { FeatureSpec, Readout } from './network.js';
import { scorePlainly } from './plain-scorer.js';

const ARENA_BYTES = 64 * 2 ** 20;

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

function admit(scorer: Scorer, spec: FeatureSpec, readout: Readout): Resident {
  arena ??= new Arena(scoreBinary);
  if (arena.top > ARENA_BYTES) {
    arena.reset();
    residents = new WeakMap();
  }
  const map = new FeatureMap(arena, spec);
  const resident = { map, readout: map.pack(readout) };
  residents.set(scorer, resident);
  return resident;
}

export function createScorer(spec: FeatureSpec, readout: Readout): Scorer {
  const scorer: Scorer = {
    engine: 'wasm',
    score(x, rows, out) {
      const resident = residents.get(scorer) ?? admit(scorer, spec, readout);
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
