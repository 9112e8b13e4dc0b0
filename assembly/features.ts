// Encoded rows to centred features, block by block.
// A block may write up to three values past its end; the next block, or the row's padding, takes them.
import { cosines32, cosines64, gaussians32, gaussians64, sigmoids32, sigmoids64 } from './activation';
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

const PAIR_MASKS: usize = memory.data<i64>([-1, -1, 0]);

/** Two inputs, the second 0 where the row has ended. */
function loadPair(x: usize, at: usize, bytes: usize): v128 {
  return v128.and(v128.load(x + at), v128.load(PAIR_MASKS + select<usize>(0, 8, at + 8 < bytes)));
}

/** Stores what one count of a rounded row is worth, given the row's squares. Returns the factor that stretches it. */
function noteCount(squares: v128, to: usize): v128 {
  const count = max(sqrt(total<f64>(squares)), 1e-9) / ROW_NORM;
  store<f32>(to, <f32>count);
  return f64x2.splat(1 / count);
}

/** The low 32 bits of each of four doubles. */
function lowWords(a: v128, b: v128): v128 {
  return i32x4.shuffle(a, b, 0, 2, 4, 6);
}

/**
 * Rounds up to four rows into `layer.rounded`, which has a lane for each, and then notes what one count of each is
 * worth. Returns how many of the rows' steps are not zero.
 */
function roundRows(layer: Layer, x0: usize, rows: usize): usize {
  const bytes = layer.inputs * 8;
  // The last row stands in for those that are absent.
  const x1 = x0 + (rows > 1 ? bytes : 0);
  const x2 = x1 + (rows > 2 ? bytes : 0);
  const x3 = x2 + (rows > 3 ? bytes : 0);
  let s0 = f64x2.splat(0);
  let s1 = s0;
  let s2 = s0;
  let s3 = s0;
  for (let at: usize = 0; at < bytes; at += 16) {
    let v = loadPair(x0, at, bytes);
    s0 = multiplyAdd<f64>(s0, v, v);
    v = loadPair(x1, at, bytes);
    s1 = multiplyAdd<f64>(s1, v, v);
    v = loadPair(x2, at, bytes);
    s2 = multiplyAdd<f64>(s2, v, v);
    v = loadPair(x3, at, bytes);
    s3 = multiplyAdd<f64>(s3, v, v);
  }
  const to = layer.rounded;
  const counts = to + layer.steps * 16;
  s0 = noteCount(s0, counts);
  s1 = noteCount(s1, counts + 4);
  s2 = noteCount(s2, counts + 8);
  s3 = noteCount(s3, counts + 12);
  const round = held<f64>(ROUND_F64);
  let zeros = i32x4.splat(0);
  for (let at: usize = 0; at < bytes; at += 16) {
    const step = i16x8.narrow_i32x4_s(
      lowWords(
        multiplyAdd<f64>(round, loadPair(x0, at, bytes), s0),
        multiplyAdd<f64>(round, loadPair(x1, at, bytes), s1),
      ),
      lowWords(
        multiplyAdd<f64>(round, loadPair(x2, at, bytes), s2),
        multiplyAdd<f64>(round, loadPair(x3, at, bytes), s3),
      ),
    );
    v128.store(to + at, step);
    zeros = i32x4.sub(zeros, i32x4.eq(step, i32x4.splat(0)));
  }
  let nonZero = layer.steps * rows;
  v128.store(layer.nonZero, zeros);
  for (let row: usize = 0; row < rows; row++) nonZero -= load<usize>(layer.nonZero + row * 4);
  return nonZero;
}

/** The row's squared length in the Gaussians' metric. */
function squaredLength<T>(layer: Layer, x: usize, sums: usize): f64 {
  let along = f64x2.splat(0);
  for (let at: usize = 0; at < layer.axes * sizeof<T>(); at += 16) {
    const v = v128.load(sums + at);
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

function activate<T>(layer: Layer, x: usize, sums: usize, phi: usize): void {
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
      if (sizeof<T>() === 4) sigmoids32(layer, sums, from, end, out);
      else sigmoids64(layer, sums, from, end, out);
    } else if (block.activation === Activation.Gaussian) {
      const length = squaredLength<T>(layer, x, sums);
      if (sizeof<T>() === 4) gaussians32(layer, sums, length, from, end, out);
      else gaussians64(layer, sums, length, from, end, out);
    } else if (block.activation === Activation.Cosine) {
      if (sizeof<T>() === 4) cosines32(layer, sums, from, end, out);
      else cosines64(layer, sums, from, end, out);
    } else linears<T>(block, x, out + from);
    from = end;
  }
}

/** f32 features of up to four rows, from a 16-bit projection. Rows of `phi` lie `stride` bytes apart. */
export function featuresFast(layer: Layer, x: usize, rows: usize, phi: usize, stride: usize): void {
  const rowBytes = layer.inputs * 8;
  const sumBytes = layer.strips * 128;
  // Four rows at once reuse each weight, which pays unless about half of their steps can be skipped.
  const together = roundRows(layer, x, rows) > layer.steps * 2;
  if (together) projectFour(layer);
  for (let row: usize = 0; row < rows; row++) {
    const sums = layer.sums + (together ? row * sumBytes : 0);
    if (!together) projectOne<i32>(layer, layer.rounded + row * 4, 16, sums);
    activate<f32>(layer, x + row * rowBytes, sums, phi + row * stride);
  }
}

/** The same in f64 throughout. */
export function featuresExact(layer: Layer, x: usize, rows: usize, phi: usize, stride: usize): void {
  for (let row: usize = 0; row < rows; row++, x += layer.inputs * 8, phi += stride) {
    projectOne<f64>(layer, x, 8, layer.sums);
    activate<f64>(layer, x, layer.sums, phi);
  }
}
