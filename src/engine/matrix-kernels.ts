// The streaming kernels applied to whole matrices.
import { roundUp } from './arena.js';
import { type Matrix, zeros } from './dense.js';
import { FeatureMap, GROUP_ROWS } from './feature-map.js';
import { type FeatureSpec, type Precision, type Readout, SCALING_FIELDS, type Scaling } from './network.js';
import { packScaling } from './pack-layer.js';
import { FAST_SCALE, Panel, triangleLength, triangleRow } from './panel.js';
import { withArena } from './train-arena.js';

/** A scaling that changes nothing. */
export function identityScaling(columns: number): Scaling {
  const scaling = new Float64Array(columns * SCALING_FIELDS);
  for (let k = 0; k < columns; k++) scaling.set([0, -Infinity, Infinity, 0, 1, 0, 1, 0], k * SCALING_FIELDS);
  return scaling;
}

export function encodeMatrix(scaling: Scaling, { data, rows, cols }: Matrix): Matrix {
  return withArena((arena) => {
    const packed = packScaling(arena, scaling);
    const step = Math.ceil(4096 / cols);
    const window = arena.allocate(step * cols * 8);
    const result = zeros(rows, cols);
    for (let first = 0; first < rows; first += step) {
      const part = data.subarray(first * cols, (first + step) * cols);
      arena.f64.set(part, window / 8);
      arena.kernels.encode(window, part.length / cols, cols, packed, false);
      result.data.set(arena.f64.subarray(window / 8, window / 8 + part.length), first * cols);
    }
    return result;
  });
}

/** The centred features of raw rows. */
export function featureMatrix(spec: FeatureSpec, x: Matrix): Matrix {
  return withArena((arena) => {
    const map = new FeatureMap(arena, spec);
    const { values, features } = map;
    const phi = zeros(x.rows, features);
    for (let first = 0; first < x.rows; first += GROUP_ROWS) {
      const count = Math.min(GROUP_ROWS, x.rows - first);
      map.load(x.data, first, count);
      map.activate(0, count);
      for (let row = 0; row < count; row++) {
        const from = (map.phi + row * map.stride) / values.BYTES_PER_ELEMENT;
        phi.data.set(values.subarray(from, from + features), (first + row) * features);
      }
    }
    return phi;
  });
}

/** The scores of raw rows, for a readout that is used once. */
export function scoreMatrix(spec: FeatureSpec, readout: Readout, x: Matrix): Matrix {
  return withArena((arena) => {
    const map = new FeatureMap(arena, spec);
    const scores = zeros(x.rows, readout.intercepts.length);
    map.score(map.pack(readout), x.data, x.rows, scores.data);
    return scores;
  });
}

/** For each column, the span that brings its weighted values within ±½. */
function columnSpans({ data, rows, cols }: Matrix, roots: Float64Array): Float64Array {
  const spans = new Float64Array(cols).fill(1e-150);
  for (let i = 0; i < rows; i++) {
    for (let j = 0; j < cols; j++) spans[j] = Math.max(spans[j], 2 * Math.abs(data[i * cols + j]) * roots[i]);
  }
  return spans;
}

/** xᵀ·diag(weights)·x. The fast path rounds each column to 12 bits of its largest magnitude. */
export function gramMatrix(x: Matrix, precision: Precision, weights?: Float64Array): Matrix {
  const { data, rows, cols } = x;
  const fast = precision === 'fast';
  const roots = weights?.map(Math.sqrt) ?? new Float64Array(rows).fill(1);
  const spans = fast ? columnSpans(x, roots) : new Float64Array(cols).fill(1);
  const gains = spans.map((span) => 1 / span);
  const ones = new Float64Array(2).fill(1);
  return withArena((arena) => {
    const panel = new Panel(arena, cols, fast);
    const stride = roundUp(cols, 16) * (fast ? 4 : 8);
    const pair = arena.allocate(2 * stride);
    const triangle = arena.allocate(triangleLength(cols) * 8);
    const { f32, f64 } = arena;
    panel.aim(triangle, fast ? FAST_SCALE ** -2 : 1);
    for (let first = 0; first < rows; first += 2) {
      const count = Math.min(2, rows - first);
      for (let i = first; i < first + count; i++) {
        const to = pair + (i - first) * stride;
        if (fast) for (let j = 0; j < cols; j++) f32[to / 4 + j] = data[i * cols + j] * gains[j] * roots[i];
        else f64.set(data.subarray(i * cols, (i + 1) * cols), to / 8);
      }
      panel.add(pair, stride, count, fast ? ones : roots, fast ? 0 : first);
    }
    panel.flush();
    const gram = zeros(cols, cols);
    for (let i = 0; i < cols; i++) {
      for (let j = 0, from = triangle / 8 + triangleRow(i); j <= i; j++) {
        gram.data[i * cols + j] = gram.data[j * cols + i] = f64[from + j] * spans[i] * spans[j];
      }
    }
    return gram;
  });
}
