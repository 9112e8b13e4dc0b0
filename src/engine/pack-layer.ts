import { type Arena, roundUp } from './arena.js';
import { type Layer, SCALING_FIELDS, type Scaling } from './network.js';

/** With rows rounded to a length of 32767, weights of this length keep every sum inside an i32. */
const WEIGHT_NORM = 64000;

function put(arena: Arena, values: ArrayLike<number>, bytes: 4 | 8): number {
  // The kernels may read one vector past the end.
  const at = arena.allocate(values.length * bytes + 16);
  (bytes === 4 ? arena.f32 : arena.f64).set(values, at / bytes);
  return at;
}

/** Lays a scaling out by pairs of columns, for the `encode` kernel. */
export function packScaling(arena: Arena, scaling: Scaling): number {
  const at = arena.allocate((scaling.length + SCALING_FIELDS) * 8);
  scaling.forEach((value, i) => {
    const column = Math.floor(i / SCALING_FIELDS);
    arena.f64[at / 8 + (column >> 1) * 2 * SCALING_FIELDS + (i % SCALING_FIELDS) * 2 + (column & 1)] = value;
  });
  return at;
}

/** Writes one unit's weights as pairs of 16-bit integers, a strip's step apart. Returns what a count is worth. */
function roundWeights(row: Float64Array, i32: Int32Array, first: number): number {
  let squares = 0;
  let largest = 1e-30;
  for (let k = 0; k < row.length; k++) {
    squares += row[k] * row[k];
    largest = Math.max(largest, Math.abs(row[k]));
  }
  const count = Math.max(largest / 32767, Math.sqrt(squares) / WEIGHT_NORM);
  for (let k = 0; k < row.length; k++) {
    i32[first + (k >> 1) * 32] |= (Math.round(row[k] / count) & 0xffff) << ((k & 1) * 16);
  }
  return count;
}

/** Writes the `Layer` record of assembly/layer.ts and all that it points to. */
export function packLayer(arena: Arena, layer: Layer, fast: boolean): number {
  const inputs = layer.diagonal.length;
  const givenAxes = layer.axes.length / inputs;
  const axes = roundUp(givenAxes, 4);
  const gaussians = layer.falloffs.length;
  const sigmoids = layer.biases.length - gaussians;
  const projections = axes + sigmoids + gaussians;
  const stripUnits = fast ? 32 : 16;
  const strips = Math.ceil(projections / stripUnits);
  const steps = fast ? Math.ceil(inputs / 2) : inputs;
  const weights = arena.allocate(strips * steps * 128);
  const [gains, biases, falloffs] = [0, 1, 2].map(() => new Float64Array(projections));
  const sigmoidGain = arena.kernels.SIGMOID_GAIN.value;

  for (let j = 0; j < projections; j++) {
    const unit = j - axes;
    if (unit < 0 && j >= givenAxes) continue;
    const start = (unit < 0 ? j : unit) * inputs;
    const row = (unit < 0 ? layer.axes : layer.weights).subarray(start, start + inputs);
    const strip = weights + Math.floor(j / stripUnits) * steps * 128;
    // The fast activations take their arguments in units of their own.
    const argument = !fast || unit < 0 ? 1 : unit < sigmoids ? sigmoidGain : Math.LOG2E;
    if (fast) gains[j] = argument * roundWeights(row, arena.i32, strip / 4 + (j % stripUnits));
    else for (let k = 0; k < inputs; k++) arena.f64[strip / 8 + k * stripUnits + (j % stripUnits)] = row[k];
    if (unit >= 0) biases[j] = argument * layer.biases[unit];
    if (unit >= sigmoids) falloffs[j] = argument * layer.falloffs[unit - sigmoids];
  }

  const record = [
    ...[inputs, steps, strips, axes, sigmoids, gaussians, layer.linearGains.length, weights],
    ...[gains, biases, falloffs].map((values) => put(arena, values, fast ? 4 : 8)),
    ...[layer.diagonal, layer.linearGains].map((values) => put(arena, values, 8)),
    ...[(steps + 1) * 16, (steps + 1) * 16, strips * 128 * 4 + 16].map((bytes) => arena.allocate(bytes)),
  ];
  const at = arena.allocate(record.length * 4);
  arena.i32.set(record, at / 4);
  return at;
}
