// Each row's loss, without its weight, in f32. The arrays are laid out as for the gradients in tree-losses.ts.
import { exp2Of32, LOG2_E } from './elementary';
import { held, multiplyAdd, total } from './simd';

/** 2/(2k + 1) */
const LOG_SERIES: usize = memory.data<f32>([2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13]);

/** e^z for z ≤ 0. */
function expOfNegative(z: v128): v128 {
  return inline.always(exp2Of32(f32x4.pmax(f32x4.mul(z, f32x4.splat(LOG2_E)), f32x4.splat(-60))));
}

/** ln(1 + x) = 2 atanh(x / (2 + x)), for x from 0 to 1. */
function logOnePlus(x: v128): v128 {
  const s = f32x4.div(x, f32x4.add(x, v128.load32_splat(LOG_SERIES)));
  const square = f32x4.mul(s, s);
  let p = v128.load32_splat(LOG_SERIES, 24);
  for (let at = LOG_SERIES + 20; at >= LOG_SERIES; at -= 4)
    p = multiplyAdd<f32>(v128.load32_splat(at), p, square);
  return f32x4.mul(p, s);
}

export function logisticLosses(
  scores: usize,
  targets: usize,
  rows: usize,
  _outputs: usize,
  _stride: usize,
  losses: usize,
): void {
  const zero = held<f32>(0);
  for (let at: usize = 0; at < rows * 4; at += 16) {
    const score = v128.load(scores + at);
    const wrong = f32x4.sub(f32x4.pmax(score, zero), f32x4.mul(score, v128.load(targets + at)));
    const odds = inline.always(expOfNegative(f32x4.neg(f32x4.abs(score))));
    v128.store(losses + at, f32x4.add(wrong, inline.always(logOnePlus(odds))));
  }
}

export function softmaxLosses(
  scores: usize,
  targets: usize,
  rows: usize,
  outputs: usize,
  stride: usize,
  losses: usize,
): void {
  for (let first: usize = 0; first < rows * 4; first += 16) {
    const end = first + outputs * stride;
    let top = v128.load(scores + first);
    for (let at = first + stride; at < end; at += stride) top = f32x4.pmax(top, v128.load(scores + at));
    let sum = f32x4.splat(0);
    for (let at = first; at < end; at += stride)
      sum = f32x4.add(sum, inline.always(expOfNegative(f32x4.sub(v128.load(scores + at), top))));
    // The sum is at least 1. It is 2^exponent times a number from 1 to 2.
    const exponent = i32x4.sub(i32x4.shr_u(sum, 23), i32x4.splat(127));
    const fraction = f32x4.sub(i32x4.sub(sum, i32x4.shl(exponent, 23)), f32x4.splat(1));
    const whole = f32x4.mul(f32x4.convert_i32x4_s(exponent), f32x4.splat(<f32>Math.LN2));
    for (let at = first; at < first + 16; at += 4)
      store<f32>(losses + at, load<f32>(scores + at + <usize>load<f32>(targets + at) * stride));
    const gap = f32x4.sub(top, v128.load(losses + first));
    v128.store(losses + first, f32x4.add(gap, f32x4.add(whole, inline.always(logOnePlus(fraction)))));
  }
}

export function squaredLosses(
  scores: usize,
  targets: usize,
  rows: usize,
  outputs: usize,
  stride: usize,
  losses: usize,
): void {
  const half = held<f32>(0.5);
  for (let first: usize = 0; first < rows * 4; first += 16) {
    let sum = f32x4.splat(0);
    for (let at = first; at < first + outputs * stride; at += stride) {
      const error = f32x4.sub(v128.load(scores + at), v128.load(targets + at));
      sum = multiplyAdd<f32>(sum, error, error);
    }
    v128.store(losses + first, f32x4.mul(sum, half));
  }
}

/** Copies the weights of the rows that are in `fold` to `inside`, and of the others to `outside`. The rest become 0. */
export function splitWeights(
  weights: usize,
  folds: usize,
  rows: usize,
  fold: f32,
  inside: usize,
  outside: usize,
): void {
  for (let at: usize = 0; at < rows * 4; at += 16) {
    const isInside = f32x4.eq(v128.load(folds + at), f32x4.splat(fold));
    v128.store(inside + at, v128.and(v128.load(weights + at), isInside));
    v128.store(outside + at, v128.andnot(v128.load(weights + at), isInside));
  }
}

/** The sum of f32 values times their weights, added up in f64. */
export function weightedSum(values: usize, weights: usize, rows: usize): f64 {
  let sum = f64x2.splat(0);
  for (let at: usize = 0; at < rows * 4; at += 16) {
    const terms = f32x4.mul(v128.load(values + at), v128.load(weights + at));
    const high = f64x2.promote_low_f32x4(v128.shuffle<i64>(terms, terms, 1, 1));
    sum = f64x2.add(sum, f64x2.add(f64x2.promote_low_f32x4(terms), high));
  }
  return total<f64>(sum);
}
