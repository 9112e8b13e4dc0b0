import { ACTIVATIONS } from './activations.js';
import { type BaseArena, roundUp } from './base-arena.js';
import { hiddenCount, type Layer, metricOf, SCALING_FIELDS, type Scaling, unitCount } from './network.js';

/** With rows rounded to a length of 32767, weights of this length keep every sum inside an i32. */
const WEIGHT_NORM = 64000;

function put(arena: BaseArena, values: ArrayLike<number>, bytes: 4 | 8): number {
  // The kernels may read one vector past the end.
  const at = arena.allocate(values.length * bytes + 16);
  (bytes === 4 ? arena.f32 : arena.f64).set(values, at / bytes);
  return at;
}

/** Lays a scaling out by pairs of columns, for the `encode` kernel. */
export function packScaling(arena: BaseArena, scaling: Scaling): number {
  const at = arena.allocate((scaling.length + SCALING_FIELDS) * 8);
  scaling.forEach((value, i) => {
    const column = Math.floor(i / SCALING_FIELDS);
    arena.f64[at / 8 + (column >> 1) * 2 * SCALING_FIELDS + (i % SCALING_FIELDS) * 2 + (column & 1)] = value;
  });
  return at;
}

/** Writes one unit's weights as pairs of 16-bit integers, a step of half a strip apart. Returns what a count is worth. */
function roundWeights(row: Float64Array, i32: Int32Array, first: number): number {
  let squares = 0;
  let largest = 1e-30;
  for (let k = 0; k < row.length; k++) {
    squares += row[k] * row[k];
    largest = Math.max(largest, Math.abs(row[k]));
  }
  const count = Math.max(largest / 32767, Math.sqrt(squares) / WEIGHT_NORM);
  for (let k = 0; k < row.length; k++) {
    i32[first + (k >> 1) * 16] |= (Math.round(row[k] / count) & 0xffff) << ((k & 1) * 16);
  }
  return count;
}

/** Writes the `Layer` record of assembly/layer.ts and all that it points to. */
export function packLayer(arena: BaseArena, layer: Layer, fast: boolean): number {
  const { inputs } = layer;
  const metric = metricOf(layer);
  const axes = roundUp(metric.axes.length / inputs, 4);
  const projections = axes + hiddenCount(layer);
  const stripUnits = fast ? 32 : 16;
  const halfUnits = stripUnits / 2;
  const strips = Math.ceil(projections / stripUnits);
  const steps = fast ? Math.ceil(inputs / 2) : inputs;
  const weights = arena.allocate(strips * steps * 128);
  const [gains, biases, factors] = [0, 1, 2].map(() => new Float64Array(strips * stripUnits));

  /** Writes the rows of `matrix` as the projections from `first` on. */
  function putWeights(matrix: Float64Array, first: number, gain: number): void {
    for (let j = first, from = 0; from < matrix.length; j++, from += inputs) {
      const row = matrix.subarray(from, from + inputs);
      const half = weights + Math.floor(j / halfUnits) * steps * 64;
      if (fast) gains[j] = gain * roundWeights(row, arena.i32, half / 4 + (j % halfUnits));
      else for (let k = 0; k < inputs; k++) arena.f64[half / 8 + k * halfUnits + (j % halfUnits)] = row[k];
    }
  }

  putWeights(metric.axes, 0, 1);
  let next = axes;
  const blocks = layer.blocks.filter(unitCount).flatMap((block) => {
    const gain = fast ? ACTIVATIONS[block.kind].gain(arena.kernels) : 1;
    putWeights(block.weights, next, gain);
    block.biases.forEach((bias, unit) => {
      biases[next] = gain * bias;
      factors[next++] = gain * (block.factors[unit] ?? 0);
    });
    const inputFactors = block.weights.length > 0 ? 0 : put(arena, block.factors, 8);
    return [Object.keys(ACTIVATIONS).indexOf(block.kind), unitCount(block), inputFactors];
  });

  const record = [
    ...[inputs, steps, strips, axes, weights],
    ...[gains, biases, factors].map((values) => put(arena, values, fast ? 4 : 8)),
    put(arena, metric.diagonal, 8),
    ...[(steps + 1) * 16, (steps + 1) * 16, strips * 128 * 4 + 16].map((bytes) => arena.allocate(bytes)),
    ...blocks,
  ];
  // New memory is zero, so the room for one more block ends the list.
  const at = arena.allocate((record.length + 3) * 4);
  arena.i32.set(record, at / 4);
  return at;
}
