// From the f32 gradients of all rows to the integer gradients of a sample, on which a tree's splits are chosen.
import { held, multiplyAdd, total } from './simd';

/** Four well-spread words from four counters. */
export function hashLanes(counters: v128): v128 {
  let h = i32x4.mul(counters, i32x4.splat(0x9e3779b1));
  h = i32x4.mul(v128.xor(h, i32x4.shr_u(h, 15)), i32x4.splat(0x85ebca6b));
  return v128.xor(h, i32x4.shr_u(h, 13));
}

/** Adds an output's gradients times `factor`, and its Hessian weights times its square, to the sums over the outputs. */
export function addOutput(
  gradients: usize,
  hessians: usize,
  rows: usize,
  factor: f32,
  gradientSums: usize,
  hessianSums: usize,
): void {
  const factors = f32x4.splat(factor);
  const squares = f32x4.splat(factor * factor);
  for (let at: usize = 0; at < rows * 4; at += 16) {
    v128.store(
      gradientSums + at,
      multiplyAdd<f32>(v128.load(gradientSums + at), v128.load(gradients + at), factors),
    );
    v128.store(
      hessianSums + at,
      multiplyAdd<f32>(v128.load(hessianSums + at), v128.load(hessians + at), squares),
    );
  }
}

/** Writes Σ|g|, Σg² and Σh as three f64. */
export function measureGradients(gradients: usize, hessians: usize, rows: usize, sums: usize): void {
  memory.fill(sums, 0, 24);
  // Short runs keep the f32 sums accurate.
  for (let first: usize = 0; first < rows * 4; first += 4096) {
    let absolute = f32x4.splat(0);
    let squares = absolute;
    let curvature = absolute;
    for (let at = first, end = min(first + 4096, rows * 4); at < end; at += 16) {
      const size = f32x4.abs(v128.load(gradients + at));
      absolute = f32x4.add(absolute, size);
      squares = f32x4.add(squares, f32x4.mul(size, size));
      curvature = f32x4.add(curvature, v128.load(hessians + at));
    }
    store<f64>(sums, load<f64>(sums) + total<f32>(absolute));
    store<f64>(sums, load<f64>(sums, 8) + total<f32>(squares), 8);
    store<f64>(sums, load<f64>(sums, 16) + total<f32>(curvature), 16);
  }
}

/**
 * Draws each row with the chance min(1, floor + gain·|g|). Its factor is the inverse of that chance, or 0 if it was not
 * drawn, and its byte of `sampled` is 255 or 0.
 */
export function sampleRows(
  gradients: usize,
  rows: usize,
  floor: f32,
  gain: f32,
  seed: i32,
  factors: usize,
  sampled: usize,
): void {
  const one = held<f32>(1);
  const unit = held<f32>(1.0 / 16777216);
  const four = held<i32>(4);
  const floors = f32x4.splat(floor);
  const gains = f32x4.splat(gain);
  let counters = i32x4.add(i32x4.splat(seed), i32x4(0, 1, 2, 3));
  for (let row: usize = 0; row < rows; row += 4) {
    const chance = f32x4.pmin(
      f32x4.add(floors, f32x4.mul(f32x4.abs(v128.load(gradients + row * 4)), gains)),
      one,
    );
    const uniform = f32x4.mul(
      f32x4.convert_i32x4_s(i32x4.shr_u(inline.always(hashLanes(counters)), 8)),
      unit,
    );
    const drawn = f32x4.lt(uniform, chance);
    v128.store(factors + row * 4, v128.and(f32x4.div(one, chance), drawn));
    const halves = i16x8.narrow_i32x4_s(drawn, drawn);
    v128.store32_lane(sampled + row, i8x16.narrow_i16x8_s(halves, halves), 0);
    counters = i32x4.add(counters, four);
  }
}

/**
 * Writes each row's Hessian weight and gradient, times its factor and their scales, as a pair of i32. The first of a
 * pair is never negative, so one 64-bit addition sums both.
 */
export function quantise(
  gradients: usize,
  hessians: usize,
  factors: usize,
  rows: usize,
  gradientScale: f32,
  hessianScale: f32,
  pairs: usize,
): void {
  const gradientScales = f32x4.splat(gradientScale);
  const hessianScales = f32x4.splat(hessianScale);
  for (let at: usize = 0; at < rows * 4; at += 16) {
    const factor = v128.load(factors + at);
    const gradient = f32x4.mul(f32x4.mul(v128.load(gradients + at), factor), gradientScales);
    const hessian = f32x4.mul(f32x4.mul(v128.load(hessians + at), factor), hessianScales);
    const g = i32x4.trunc_sat_f32x4_s(f32x4.nearest(gradient));
    const h = i32x4.trunc_sat_f32x4_s(f32x4.nearest(f32x4.abs(hessian)));
    v128.store(pairs + at * 2, v128.shuffle<i32>(h, g, 0, 4, 1, 5));
    v128.store(pairs + at * 2, v128.shuffle<i32>(h, g, 2, 6, 3, 7), 16);
  }
}
