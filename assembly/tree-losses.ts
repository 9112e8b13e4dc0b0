// Weighted gradients and Hessian weights of the losses in src/tasks/loss.ts, in f32. All take the same arguments:
// each output has an array of its own, `stride` bytes after the last one's.
import { exp2Of32, LOG2_E } from './elementary';
import { clamp, held } from './simd';

/** The largest power of two that is formed. */
const LIMIT: f32 = 60;

/** A target is 0 or 1. */
export function logisticGradients(
  scores: usize,
  targets: usize,
  weights: usize,
  rows: usize,
  _outputs: usize,
  _stride: usize,
  gradients: usize,
  hessians: usize,
): void {
  const one = held<f32>(1);
  const gain = held<f32>(-LOG2_E);
  const low = held<f32>(-LIMIT);
  const high = held<f32>(LIMIT);
  for (let at: usize = 0; at < rows * 4; at += 16) {
    const odds = inline.always(exp2Of32(clamp<f32>(f32x4.mul(v128.load(scores + at), gain), low, high)));
    const p = f32x4.div(one, f32x4.add(one, odds));
    const weight = v128.load(weights + at);
    v128.store(gradients + at, f32x4.mul(f32x4.sub(p, v128.load(targets + at)), weight));
    v128.store(hessians + at, f32x4.mul(f32x4.mul(p, f32x4.mul(p, odds)), weight));
  }
}

/** A target is a class's index. */
export function softmaxGradients(
  scores: usize,
  targets: usize,
  weights: usize,
  rows: usize,
  outputs: usize,
  stride: usize,
  gradients: usize,
  hessians: usize,
): void {
  const one = held<f32>(1);
  const gain = held<f32>(LOG2_E);
  const low = held<f32>(-LIMIT);
  for (let first: usize = 0; first < rows * 4; first += 16) {
    const end = first + outputs * stride;
    let top = v128.load(scores + first);
    for (let at = first + stride; at < end; at += stride) top = f32x4.pmax(top, v128.load(scores + at));
    let sum = f32x4.splat(0);
    for (let at = first; at < end; at += stride) {
      const exponent = f32x4.pmax(f32x4.mul(f32x4.sub(v128.load(scores + at), top), gain), low);
      const power = inline.always(exp2Of32(exponent));
      v128.store(gradients + at, power);
      sum = f32x4.add(sum, power);
    }
    const inverse = f32x4.div(one, sum);
    const weight = v128.load(weights + first);
    let classesLeft = v128.load(targets + first);
    for (let at = first; at < end; at += stride) {
      const p = f32x4.mul(v128.load(gradients + at), inverse);
      const target = v128.and(f32x4.eq(classesLeft, f32x4.splat(0)), one);
      v128.store(gradients + at, f32x4.mul(f32x4.sub(p, target), weight));
      v128.store(hessians + at, f32x4.mul(f32x4.mul(p, f32x4.sub(one, p)), weight));
      classesLeft = f32x4.sub(classesLeft, one);
    }
  }
}

/** Each output has a target. */
export function squaredGradients(
  scores: usize,
  targets: usize,
  weights: usize,
  rows: usize,
  outputs: usize,
  stride: usize,
  gradients: usize,
  hessians: usize,
): void {
  for (let first: usize = 0; first < outputs * stride; first += stride) {
    for (let row: usize = 0; row < rows * 4; row += 16) {
      const at = first + row;
      const weight = v128.load(weights + row);
      v128.store(
        gradients + at,
        f32x4.mul(f32x4.sub(v128.load(scores + at), v128.load(targets + at)), weight),
      );
      v128.store(hessians + at, weight);
    }
  }
}

/** Each output has a target, and its score is the logarithm of the prediction. */
export function poissonGradients(
  scores: usize,
  targets: usize,
  weights: usize,
  rows: usize,
  outputs: usize,
  stride: usize,
  gradients: usize,
  hessians: usize,
): void {
  const gain = held<f32>(LOG2_E);
  const low = held<f32>(-LIMIT);
  const high = held<f32>(LIMIT);
  for (let first: usize = 0; first < outputs * stride; first += stride) {
    for (let row: usize = 0; row < rows * 4; row += 16) {
      const at = first + row;
      const mean = inline.always(exp2Of32(clamp<f32>(f32x4.mul(v128.load(scores + at), gain), low, high)));
      const weight = v128.load(weights + row);
      v128.store(gradients + at, f32x4.mul(f32x4.sub(mean, v128.load(targets + at)), weight));
      v128.store(hessians + at, f32x4.mul(mean, weight));
    }
  }
}
