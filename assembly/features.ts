// Encoded rows to centred features, block by block.
// A block may write up to three values past its end; the next block, or the row's padding, takes them.
import {
  cosines32,
  cosines64,
  gaussians32,
  gaussians64,
  projection32,
  sigmoids32,
  sigmoids64,
} from './activation';
import { Block, Layer } from './layer';
import { projectFour, projectOne } from './project';
import { held, multiplyAdd, ROUND_F64, total } from './simd';

enum Activation {
  Sigmoid,
  Gaussian,
  Cosine,
  Linear,
}

/** A row is stretched to this length before it is rounded, so that no integer sum can overflow. */
const ROW_NORM: f64 = 32767;

/** Two inputs, the second 0 where the row has ended. */
function loadPair(x: usize, at: usize, bytes: usize): v128 {
  return at + 8 < bytes ? v128.load(x + at) : v128.load64_zero(x + at);
}

/** Rounds a row into its lane of `layer.rounded`, notes what one count is worth, and counts non-zero steps. */
function roundRow(layer: Layer, x: usize, lane: usize): usize {
  const bytes = layer.inputs * 8;
  const to = layer.rounded + lane * 4;
  const first = layer.nonZero;
  let last = first;
  for (let at: usize = 0; at < bytes; at += 16) {
    store<i32>(to + at, 0);
    store<usize>(last, at);
    // Past an odd row's end this looks at a stranger, which at worst lists a step of zeros.
    last += select<usize>(4, 0, (load<i64>(x + at) | load<i64>(x + at, 8)) !== 0);
  }
  let squares = f64x2.splat(0);
  for (let entry = first; entry < last; entry += 4) {
    const v = loadPair(x, load<usize>(entry), bytes);
    squares = multiplyAdd<f64>(squares, v, v);
  }
  const count = max(sqrt(total<f64>(squares)), 1e-9) / ROW_NORM;
  const stretch = f64x2.splat(1 / count);
  const round = held<f64>(ROUND_F64);
  for (let entry = first; entry < last; entry += 4) {
    const at = load<usize>(entry);
    const v = multiplyAdd<f64>(round, loadPair(x, at, bytes), stretch);
    store<i32>(to + at, (i32x4.extract_lane(v, 0) & 0xffff) | (i32x4.extract_lane(v, 2) << 16));
  }
  store<f32>(to + layer.steps * 16, <f32>count);
  return (last - first) >> 2;
}

/** The row's squared length in the Gaussians' metric. */
function squaredLength<T>(layer: Layer, x: usize, sums: usize, count: v128): f64 {
  let along = f64x2.splat(0);
  for (let at: usize = 0; at < layer.axes * sizeof<T>(); at += 16) {
    const v = sizeof<T>() === 4 ? projection32(sums, layer.gains, at, count) : v128.load(sums + at);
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

function linears<T>(block: Block, x: usize, out: usize): void {
  const bytes = block.units * 8;
  const gains = block.inputFactors;
  for (let at: usize = 0; at < bytes; at += 16) {
    const v = f64x2.mul(loadPair(x, at, bytes), v128.load(gains + at));
    if (sizeof<T>() === 4) v128.store64_lane(out + (at >> 1), f32x4.demote_f64x2_zero(v), 0);
    else v128.store(out + at, v);
  }
}

function activate<T>(layer: Layer, x: usize, sums: usize, worth: T, phi: usize): void {
  const count = v128.splat<T>(worth);
  let from = layer.axes * sizeof<T>();
  const out = phi - from;
  for (
    let at = changetype<usize>(layer) + offsetof<Layer>();
    changetype<Block>(at).units;
    at += offsetof<Block>()
  ) {
    const block = changetype<Block>(at);
    const end = from + block.units * sizeof<T>();
    if (block.activation === Activation.Sigmoid) {
      if (sizeof<T>() === 4) sigmoids32(layer, sums, count, from, end, out);
      else sigmoids64(layer, sums, from, end, out);
    } else if (block.activation === Activation.Gaussian) {
      const length = squaredLength<T>(layer, x, sums, count);
      if (sizeof<T>() === 4) gaussians32(layer, sums, count, length, from, end, out);
      else gaussians64(layer, sums, length, from, end, out);
    } else if (block.activation === Activation.Cosine) {
      if (sizeof<T>() === 4) cosines32(layer, sums, count, from, end, out);
      else cosines64(layer, sums, from, end, out);
    } else linears<T>(block, x, out + from);
    from = end;
  }
}

/** f32 features of up to four rows, from a 16-bit projection. Rows of `phi` lie `stride` bytes apart. */
export function featuresFast(layer: Layer, x: usize, rows: usize, phi: usize, stride: usize): void {
  const rowBytes = layer.inputs * 8;
  const sumBytes = layer.strips * 128;
  let nonZero: usize = 0;
  for (let row: usize = 0; row < rows; row++) nonZero += roundRow(layer, x + row * rowBytes, row);
  // Four rows at once reuse each weight, which pays unless about half of their steps can be skipped.
  const together = nonZero > layer.steps * 2;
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
