import { FeatureMap, GROUP_ROWS } from './feature-map.js';
import type { FeatureSpec, Readout } from './network.js';
import { createTrainArena } from './train-arena.js';

/** Replaces one row's scores, which start at `scores[at]`, with the loss's derivative in each. */
export type Differentiate = (scores: Float64Array, at: number, row: number) => void;

/** Writes a loss's gradient over some raw rows: in each output's coefficients, and then in the intercepts. */
export type Gradient = (
  readout: Readout,
  x: Float64Array,
  differentiate: Differentiate,
  out: Float64Array,
) => void;

/** Features are made once, and serve both the scores and the gradient while they are in cache. */
export function createGradient(spec: FeatureSpec, outputs: number): Gradient {
  const arena = createTrainArena();
  const map = new FeatureMap(arena, spec);
  const packed = map.pack({ coefficients: new Float64Array(0), intercepts: new Float64Array(outputs) });
  const sums = arena.allocate(outputs * map.stride);
  const add = map.fast ? arena.kernels.gradientFast : arena.kernels.gradientExact;
  const { f64 } = arena;
  const { values, features } = map;
  const index = (output: number): number => (sums + output * map.stride) / values.BYTES_PER_ELEMENT;

  return (readout, x, differentiate, out) => {
    const rows = x.length / map.inputs;
    map.pack(readout, packed);
    values.fill(0, index(0), index(outputs));
    for (let first = 0; first < rows; first += map.windowRows) {
      const count = Math.min(map.windowRows, rows - first);
      map.load(x, first, count);
      for (let row = 0; row < count; row += GROUP_ROWS) {
        const group = Math.min(GROUP_ROWS, count - row);
        map.activate(row, group);
        map.read(packed, 0, group);
        for (let r = 0, at = packed.scores / 8; r < GROUP_ROWS; r++, at += outputs) {
          for (let k = 0; k < outputs; k++) f64[at + k] = r < group ? f64[at + k] + readout.intercepts[k] : 0;
          if (r < group) differentiate(f64, at, first + row + r);
          for (let k = 0; k < outputs; k++) out[outputs * features + k] += f64[at + k];
        }
        add(map.phi, map.stride, packed.scores, outputs, sums);
      }
    }
    for (let k = 0; k < outputs; k++) out.set(values.subarray(index(k), index(k) + features), k * features);
  };
}
