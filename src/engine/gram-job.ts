import { FeatureMap, GROUP_ROWS } from './feature-map.js';
import type { FeatureSpec } from './network.js';
import { Panel, triangleLength } from './panel.js';
import { createTrainArena } from './train-arena.js';
import type { Job } from './worker-pool.js';

export interface GramSetup {
  readonly spec: FeatureSpec;
  /** Columns that follow the features: the bias and the targets. */
  readonly extras: number;
}

/** Rows of one fold. Each counts `factor`·scale² times. */
export interface GramBlock {
  readonly fold: number;
  readonly factor: number;
  readonly rows: number;
  readonly x: Float64Array;
  /** `extras` values within ±½ for each row. */
  readonly extras: Float64Array;
  readonly scales: Float64Array;
}

/**
 * Sums the Gram matrix of [features, extras] for each fold. A block is added to its fold's triangle, and its x is
 * handed back to be filled again, so that no worker piles up garbage. A fold's number fetches its triangle, if it had rows.
 */
export const gramJob: Job<GramSetup, GramBlock | number, Float64Array | undefined> = {
  name: 'gram',
  start({ spec, extras }) {
    const arena = createTrainArena();
    const map = new FeatureMap(arena, spec, extras);
    const panel = new Panel(arena, map.features + extras, map.fast);
    const length = triangleLength(map.features + extras);
    const triangles: (number | undefined)[] = [];

    function add(block: GramBlock): Float64Array {
      const triangle = triangles[block.fold] ?? arena.allocate(length * 8);
      triangles[block.fold] = triangle;
      panel.aim(triangle, block.factor);
      const { values } = map;
      for (let first = 0; first < block.rows; first += map.windowRows) {
        const count = Math.min(map.windowRows, block.rows - first);
        map.load(block.x, first, count);
        for (let row = 0; row < count; row += GROUP_ROWS) {
          const group = Math.min(GROUP_ROWS, count - row);
          map.activate(row, group);
          for (let r = 0, from = (first + row) * extras; r < group; r++) {
            const to = (map.phi + r * map.stride) / values.BYTES_PER_ELEMENT + map.features;
            for (let k = 0; k < extras; k++) values[to + k] = block.extras[from++];
          }
          panel.add(map.phi, map.stride, group, block.scales, first + row);
        }
      }
      panel.flush();
      return block.x;
    }

    return (task) => {
      if (typeof task !== 'number') return add(task);
      const triangle = triangles[task];
      return triangle === undefined ? undefined : arena.f64.slice(triangle / 8, triangle / 8 + length);
    };
  },
};
