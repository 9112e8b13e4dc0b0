// The kernels of iterative fits. On the fast path they work on a strip of rows whose features are 16-bit integers.
// Scores and residuals are f32, with STRIP_ROWS values for each output in turn.
import { clamp, held, multiplyAdd, ROUND_F32 } from './simd';

export const STRIP_ROWS: usize = 128;
const OUTPUT_BYTES: usize = STRIP_ROWS * 4;
/** A feature of 1 would be this many counts. */
export const FEATURE_COUNTS: f32 = 16384;
/** Features times integers whose magnitudes add up to this cannot overflow an i32, even after rounding. */
export const MAX_TOTAL: f32 = 260000;

/** Sixteen features of a strip, with the values of each two rows side by side. */
const PAIRED_ROWS: usize = memory.data(128 * 32, 64);

/** Adds to each output's row of sums four rows of f64 features, times their residuals (4 × `outputs`). */
export function gradientExact(
  phi: usize,
  stride: usize,
  residuals: usize,
  outputs: usize,
  sums: usize,
): void {
  for (let output: usize = 0; output < outputs; output++, residuals += 8) {
    const r0 = v128.load64_splat(residuals);
    const r1 = v128.load64_splat(residuals + outputs * 8);
    const r2 = v128.load64_splat(residuals + outputs * 16);
    const r3 = v128.load64_splat(residuals + outputs * 24);
    for (let f = phi; f < phi + stride; f += 16, sums += 16) {
      let sum = multiplyAdd<f64>(v128.load(sums), r0, v128.load(f));
      sum = multiplyAdd<f64>(sum, r1, v128.load(f + stride));
      sum = multiplyAdd<f64>(sum, r2, v128.load(f + stride * 2));
      v128.store(sums, multiplyAdd<f64>(sum, r3, v128.load(f + stride * 3)));
    }
  }
}

/** Rounds `bytes` bytes of f32, times `gain` and clamped to ±`limit`, to half as many at `to`. */
function narrow(from: usize, bytes: usize, gain: f32, limit: f32, to: usize): void {
  const gains = f32x4.splat(gain);
  const round = held<f32>(ROUND_F32);
  const low = f32x4.splat(ROUND_F32 - limit);
  const high = f32x4.splat(ROUND_F32 + limit);
  for (const end = from + bytes; from < end; from += 32, to += 16) {
    const a = clamp<f32>(multiplyAdd<f32>(round, v128.load(from), gains), low, high);
    const b = clamp<f32>(multiplyAdd<f32>(round, v128.load(from, 16), gains), low, high);
    v128.store(to, i16x8.narrow_i32x4_s(i32x4.sub(a, round), i32x4.sub(b, round)));
  }
}

/** Rounds `bytes` bytes of f32 features to counts. */
export function narrowFeatures(phi: usize, bytes: usize, to: usize): void {
  narrow(phi, bytes, FEATURE_COUNTS, FEATURE_COUNTS / 2, to);
}

/** Adds the total of each of four integer vectors, times the f32 at `unit` and plus the next f32, to four scores. */
function addTotals(scores: usize, unit: usize, v0: v128, v1: v128, v2: v128, v3: v128): void {
  const a = f32x4.convert_i32x4_s(v0);
  const b = f32x4.convert_i32x4_s(v1);
  const c = f32x4.convert_i32x4_s(v2);
  const d = f32x4.convert_i32x4_s(v3);
  const ab = f32x4.add(v128.shuffle<f32>(a, b, 0, 4, 1, 5), v128.shuffle<f32>(a, b, 2, 6, 3, 7));
  const cd = f32x4.add(v128.shuffle<f32>(c, d, 0, 4, 1, 5), v128.shuffle<f32>(c, d, 2, 6, 3, 7));
  const totals = f32x4.add(v128.shuffle<i64>(ab, cd, 0, 2), v128.shuffle<i64>(ab, cd, 1, 3));
  const added = multiplyAdd<f32>(v128.load32_splat(unit, 4), totals, v128.load32_splat(unit));
  v128.store(scores, f32x4.add(v128.load(scores), added));
}

/** One row's features times one output's weights, in four lanes. */
function rowProducts(phi: usize, stride: usize, weights: usize): v128 {
  let even = i32x4.splat(0);
  let odd = even;
  for (const end = phi + stride; phi < end; phi += 32, weights += 32) {
    even = multiplyAdd<i32>(even, v128.load(phi), v128.load(weights));
    odd = multiplyAdd<i32>(odd, v128.load(phi, 16), v128.load(weights, 16));
  }
  return i32x4.add(even, odd);
}

/**
 * Adds features times weights to the scores of `rows` rows, a multiple of 4. Each output has a row of 16-bit weights,
 * `stride` bytes long like those of `phi`, and two f32 in `units`: what a product of 1 is worth, and an intercept.
 */
export function addScores(
  phi: usize,
  stride: usize,
  rows: usize,
  weights: usize,
  units: usize,
  outputs: usize,
  scores: usize,
): void {
  for (const last = phi + rows * stride; phi < last; phi += 4 * stride, scores += 16) {
    // An odd output goes first and one row at a time, since memory is read fastest in order.
    if (outputs & 1) {
      const v0 = inline.always(rowProducts(phi, stride, weights));
      const v1 = inline.always(rowProducts(phi + stride, stride, weights));
      const v2 = inline.always(rowProducts(phi + stride * 2, stride, weights));
      const v3 = inline.always(rowProducts(phi + stride * 3, stride, weights));
      inline.always(addTotals(scores, units, v0, v1, v2, v3));
    }
    for (let output = outputs & 1; output < outputs; output += 2) {
      let a0 = i32x4.splat(0);
      let a1 = a0;
      let a2 = a0;
      let a3 = a0;
      let b0 = a0;
      let b1 = a0;
      let b2 = a0;
      let b3 = a0;
      let w = weights + output * stride;
      for (let f = phi, end = phi + stride; f < end; f += 16, w += 16) {
        const a = v128.load(w);
        const b = v128.load(w + stride);
        let v = v128.load(f);
        a0 = multiplyAdd<i32>(a0, v, a);
        b0 = multiplyAdd<i32>(b0, v, b);
        v = v128.load(f + stride);
        a1 = multiplyAdd<i32>(a1, v, a);
        b1 = multiplyAdd<i32>(b1, v, b);
        v = v128.load(f + stride * 2);
        a2 = multiplyAdd<i32>(a2, v, a);
        b2 = multiplyAdd<i32>(b2, v, b);
        v = v128.load(f + stride * 3);
        a3 = multiplyAdd<i32>(a3, v, a);
        b3 = multiplyAdd<i32>(b3, v, b);
      }
      const to = scores + output * OUTPUT_BYTES;
      const unit = units + output * 8;
      inline.always(addTotals(to, unit, a0, a1, a2, a3));
      inline.always(addTotals(to + OUTPUT_BYTES, unit + 8, b0, b1, b2, b3));
    }
  }
}

/** Rounds one output's residuals in place, to the first half of their bytes. What a count is worth follows them. */
function roundResiduals(residuals: usize): void {
  let sums = f32x4.splat(0);
  let peaks = sums;
  for (let at = residuals; at < residuals + OUTPUT_BYTES; at += 16) {
    const size = f32x4.abs(v128.load(at));
    sums = f32x4.add(sums, size);
    peaks = f32x4.pmax(peaks, size);
  }
  v128.store(PAIRED_ROWS, sums);
  v128.store(PAIRED_ROWS, peaks, 16);
  let sum: f32 = 0;
  let peak: f32 = 1e-30;
  for (let lane = PAIRED_ROWS; lane < PAIRED_ROWS + 16; lane += 4) {
    sum += load<f32>(lane);
    peak = max(peak, load<f32>(lane, 16));
  }
  const unit = max(sum / MAX_TOTAL, peak / 32767);
  narrow(residuals, OUTPUT_BYTES, 1 / unit, 32767, residuals);
  store<f32>(residuals + OUTPUT_BYTES / 2, unit / FEATURE_COUNTS);
}

function addFour(sums: usize, unit: v128, integers: v128): void {
  v128.store(sums, multiplyAdd<f32>(v128.load(sums), f32x4.convert_i32x4_s(integers), unit));
}

function addSixteen(sums: usize, residuals: usize, v0: v128, v1: v128, v2: v128, v3: v128): void {
  const unit = v128.load32_splat(residuals + OUTPUT_BYTES / 2);
  inline.always(addFour(sums, unit, v0));
  inline.always(addFour(sums + 16, unit, v1));
  inline.always(addFour(sums + 32, unit, v2));
  inline.always(addFour(sums + 48, unit, v3));
}

/** Adds sixteen columns of φᵀr for a single output, which needs no copy of the paired rows. */
function addOneGradient(phi: usize, stride: usize, rows: usize, residuals: usize, sums: usize): void {
  let a0 = i32x4.splat(0);
  let a1 = a0;
  let a2 = a0;
  let a3 = a0;
  for (let r = residuals, end = residuals + rows * 2; r < end; r += 4, phi += 2 * stride) {
    const pair = v128.load32_splat(r);
    const a = v128.load(phi);
    const b = v128.load(phi + stride);
    const c = v128.load(phi, 16);
    const d = v128.load(phi + stride, 16);
    a0 = multiplyAdd<i32>(a0, v128.shuffle<i16>(a, b, 0, 8, 1, 9, 2, 10, 3, 11), pair);
    a1 = multiplyAdd<i32>(a1, v128.shuffle<i16>(a, b, 4, 12, 5, 13, 6, 14, 7, 15), pair);
    a2 = multiplyAdd<i32>(a2, v128.shuffle<i16>(c, d, 0, 8, 1, 9, 2, 10, 3, 11), pair);
    a3 = multiplyAdd<i32>(a3, v128.shuffle<i16>(c, d, 4, 12, 5, 13, 6, 14, 7, 15), pair);
  }
  inline.always(addSixteen(sums, residuals, a0, a1, a2, a3));
}

/** Adds φᵀr to each output's row of f32 sums, which is 2·`stride` bytes long. `rows` is even. It overwrites the residuals. */
export function addGradients(
  phi: usize,
  stride: usize,
  rows: usize,
  residuals: usize,
  outputs: usize,
  sums: usize,
): void {
  for (let output: usize = 0; output < outputs; output++) roundResiduals(residuals + output * OUTPUT_BYTES);
  const end = PAIRED_ROWS + rows * 32;
  for (let column: usize = 0; column < stride; column += 32) {
    if (outputs & 1) addOneGradient(phi + column, stride, rows, residuals, sums + column * 2);
    if (outputs === 1) continue;
    for (let from = phi + column, to = PAIRED_ROWS; to < end; from += 2 * stride, to += 64) {
      const a = v128.load(from);
      const b = v128.load(from + stride);
      const c = v128.load(from, 16);
      const d = v128.load(from + stride, 16);
      v128.store(to, v128.shuffle<i16>(a, b, 0, 8, 1, 9, 2, 10, 3, 11));
      v128.store(to, v128.shuffle<i16>(a, b, 4, 12, 5, 13, 6, 14, 7, 15), 16);
      v128.store(to, v128.shuffle<i16>(c, d, 0, 8, 1, 9, 2, 10, 3, 11), 32);
      v128.store(to, v128.shuffle<i16>(c, d, 4, 12, 5, 13, 6, 14, 7, 15), 48);
    }
    for (let output = outputs & 1; output < outputs; output += 2) {
      const own = residuals + output * OUTPUT_BYTES;
      let a0 = i32x4.splat(0);
      let a1 = a0;
      let a2 = a0;
      let a3 = a0;
      let b0 = a0;
      let b1 = a0;
      let b2 = a0;
      let b3 = a0;
      for (let f = PAIRED_ROWS, r = own; f < end; f += 64, r += 4) {
        const a = v128.load32_splat(r);
        const b = v128.load32_splat(r, OUTPUT_BYTES);
        let v = v128.load(f);
        a0 = multiplyAdd<i32>(a0, v, a);
        b0 = multiplyAdd<i32>(b0, v, b);
        v = v128.load(f, 16);
        a1 = multiplyAdd<i32>(a1, v, a);
        b1 = multiplyAdd<i32>(b1, v, b);
        v = v128.load(f, 32);
        a2 = multiplyAdd<i32>(a2, v, a);
        b2 = multiplyAdd<i32>(b2, v, b);
        v = v128.load(f, 48);
        a3 = multiplyAdd<i32>(a3, v, a);
        b3 = multiplyAdd<i32>(b3, v, b);
      }
      const to = sums + (output * stride + column) * 2;
      inline.always(addSixteen(to, own, a0, a1, a2, a3));
      inline.always(addSixteen(to + stride * 2, own + OUTPUT_BYTES, b0, b1, b2, b3));
    }
  }
}

/** Adds one row of 16-bit features, `bytes` bytes long, times `factor` to a row of f32. */
export function addFeatures(phi: usize, bytes: usize, factor: f32, sums: usize): void {
  const unit = f32x4.splat(factor / FEATURE_COUNTS);
  for (const end = phi + bytes; phi < end; phi += 32, sums += 64) {
    inline.always(addFour(sums, unit, v128.load16x4_s(phi)));
    inline.always(addFour(sums + 16, unit, v128.load16x4_s(phi, 8)));
    inline.always(addFour(sums + 32, unit, v128.load16x4_s(phi, 16)));
    inline.always(addFour(sums + 48, unit, v128.load16x4_s(phi, 24)));
  }
}

/** Raises each of `peaks` to the largest magnitude in its column of an f32 matrix. */
export function raisePeaks(matrix: usize, rows: usize, stride: usize, peaks: usize): void {
  for (const end = matrix + rows * stride; matrix < end; matrix += stride)
    for (let at: usize = 0; at < stride; at += 16)
      v128.store(peaks + at, f32x4.pmax(v128.load(peaks + at), f32x4.abs(v128.load(matrix + at))));
}

/** Multiplies each column of an f32 matrix by its gain. */
export function scaleColumns(matrix: usize, rows: usize, stride: usize, gains: usize): void {
  for (const end = matrix + rows * stride; matrix < end; matrix += stride)
    for (let at: usize = 0; at < stride; at += 16)
      v128.store(matrix + at, f32x4.mul(v128.load(matrix + at), v128.load(gains + at)));
}
