// Encoded rows to centred features: sigmoids − ½, Gaussians − ½, then the linear units.
// Each kind may write up to three values past its end; the next kind, or the row's padding, takes them.
import { centredSigmoid32, exp2Of32, exp64 } from './elementary';
import { Layer } from './layer';
import { projectFour, projectOne } from './project';
import { multiplyAdd, ROUND_F64, total } from './simd';

/** A row is stretched to this length before it is rounded, so that no integer sum can overflow. */
const ROW_NORM: f64 = 32767;

/** Two inputs, the second 0 where the row has ended. */
function loadPair(x: usize, at: usize, bytes: usize): v128 {
  return at + 8 < bytes ? v128.load(x + at) : v128.load64_zero(x + at);
}

/** Rounds a row into its lane of `layer.rounded`, notes what one count is worth, and counts non-zero steps. */
function roundRow(layer: Layer, x: usize, lane: usize): usize {
  const bytes = layer.inputs * 8;
  let squares = f64x2.splat(0);
  for (let at: usize = 0; at < bytes; at += 16) {
    const v = loadPair(x, at, bytes);
    squares = multiplyAdd<f64>(squares, v, v);
  }
  const count = max(sqrt(total<f64>(squares)), 1e-9) / ROW_NORM;
  const stretch = f64x2.splat(1 / count);
  const to = layer.rounded + lane * 4;
  let nonZero: usize = 0;
  for (let at: usize = 0; at < bytes; at += 16) {
    const v = multiplyAdd<f64>(f64x2.splat(ROUND_F64), loadPair(x, at, bytes), stretch);
    const pair = i32x4.extract_lane(v128.shuffle<i16>(v, v, 0, 4, 0, 4, 0, 4, 0, 4), 0);
    store<i32>(to + at, pair);
    nonZero += pair !== 0 ? 1 : 0;
  }
  store<f32>(to + layer.steps * 16, <f32>count);
  return nonZero;
}

/** The projections at byte `at`, without their biases. */
function projection<T>(sums: usize, gains: usize, at: usize, count: v128): v128 {
  const sum = v128.load(sums + at);
  if (sizeof<T>() === 8) return sum;
  return f32x4.mul(f32x4.mul(f32x4.convert_i32x4_s(sum), count), v128.load(gains + at));
}

/** The row's squared length in the Gaussians' metric. */
function squaredLength<T>(layer: Layer, x: usize, sums: usize, count: v128): f64 {
  let along = f64x2.splat(0);
  for (let at: usize = 0; at < layer.axes * sizeof<T>(); at += 16) {
    const v = projection<T>(sums, layer.gains, at, count);
    along = multiplyAdd<T>(along, v, v);
  }
  const bytes = layer.inputs * 8;
  const diagonal = layer.diagonal;
  let across = f64x2.splat(0);
  for (let at: usize = 0; at < bytes; at += 16) {
    const v = loadPair(x, at, bytes);
    across = multiplyAdd<f64>(across, f64x2.mul(v, v), v128.load(diagonal + at));
  }
  return total<T>(along) + total<f64>(across);
}

function activate<T>(layer: Layer, x: usize, sums: usize, worth: T, phi: usize): void {
  const gains = layer.gains;
  const biases = layer.biases;
  const count = v128.splat<T>(worth);
  const half = v128.splat<T>(<T>0.5);
  const start = layer.axes * sizeof<T>();
  const middle = start + layer.sigmoids * sizeof<T>();
  const end = middle + layer.gaussians * sizeof<T>();
  const out = phi - start;

  for (let at = start; at < middle; at += 16) {
    const z = v128.add<T>(projection<T>(sums, gains, at, count), v128.load(biases + at));
    if (sizeof<T>() === 4) v128.store(out + at, inline.always(centredSigmoid32(z)));
    else {
      const one = f64x2.splat(1);
      v128.store(out + at, f64x2.sub(half, f64x2.div(one, f64x2.add(one, inline.always(exp64(z))))));
    }
  }

  if (end > middle) {
    const falloffs = layer.falloffs;
    const length = v128.splat<T>(<T>squaredLength<T>(layer, x, sums, count));
    for (let at = middle; at < end; at += 16) {
      const offset = v128.sub<T>(v128.load(biases + at), v128.mul<T>(length, v128.load(falloffs + at)));
      const z = v128.add<T>(projection<T>(sums, gains, at, count), offset);
      if (sizeof<T>() === 4) v128.store(out + at, f32x4.sub(inline.always(exp2Of32(z)), half));
      else v128.store(out + at, f64x2.sub(inline.always(exp64(z)), half));
    }
  }

  const bytes = layer.linears * 8;
  const linearGains = layer.linearGains;
  for (let at: usize = 0; at < bytes; at += 16) {
    const v = f64x2.mul(loadPair(x, at, bytes), v128.load(linearGains + at));
    if (sizeof<T>() === 4) v128.store64_lane(out + end + (at >> 1), f32x4.demote_f64x2_zero(v), 0);
    else v128.store(out + end + at, v);
  }
}

/** f32 features of up to four rows, from a 16-bit projection. Rows of `phi` lie `stride` bytes apart. */
export function featuresFast(layer: Layer, x: usize, rows: usize, phi: usize, stride: usize): void {
  const rowBytes = layer.inputs * 8;
  const sumBytes = layer.strips * 128;
  let nonZero: usize = 0;
  for (let row: usize = 0; row < rows; row++) nonZero += roundRow(layer, x + row * rowBytes, row);
  // Four rows at once reuse each weight, which pays unless over a third of their steps can be skipped.
  const together = nonZero * 2 > layer.steps * 5;
  if (together) projectFour(layer);
  for (let row: usize = 0; row < rows; row++) {
    const lane = layer.rounded + row * 4;
    const sums = layer.sums + (together ? row * sumBytes : 0);
    if (!together) projectOne<i32>(layer, lane, 16, sums);
    activate<f32>(layer, x + row * rowBytes, sums, load<f32>(lane + layer.steps * 16), phi + row * stride);
  }
}

/** The same in f64 throughout. */
export function featuresExact(layer: Layer, x: usize, rows: usize, phi: usize, stride: usize): void {
  for (let row: usize = 0; row < rows; row++, x += layer.inputs * 8, phi += stride) {
    projectOne<f64>(layer, x, 8, layer.sums);
    activate<f64>(layer, x, layer.sums, 1, phi);
  }
}
