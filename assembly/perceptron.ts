// Back-propagation with momentum, one row at a time, through one hidden layer of sigmoids. All in f32.
//
// A layer keeps its units in blocks of four. For each of its inputs, the last of which is a constant 1, a block
// holds 32 bytes: the four weights, then their last changes. One sweep over a layer both learns from a row and
// feeds the next row forward, so each weight is loaded once a row.
import { exp2Of32 } from './elementary';
import { clamp, multiplyAdd, total } from './simd';

/** A visit is the address of its row, its class, and its learning rate. */
const VISIT_BYTES: usize = 12;

/** Stopping at ±16 keeps 1 − sigmoid above 0, and so keeps denormal numbers out of the changes. */
function sigmoid(z: v128): v128 {
  const one = f32x4.splat(1);
  const t = f32x4.mul(clamp<f32>(z, f32x4.splat(-16), f32x4.splat(16)), f32x4.splat(<f32>-Math.LOG2E));
  return f32x4.div(one, f32x4.add(one, inline.always(exp2Of32(t))));
}

/** Writes the units' outputs for the inputs `x`, followed by the next layer's constant. */
function feed(layer: usize, inputs: usize, units: usize, x: usize, out: usize): void {
  for (let unit: usize = 0; unit < units; unit += 4) {
    let z = f32x4.splat(0);
    for (let i: usize = 0; i < inputs * 4; i += 4, layer += 32) {
      z = multiplyAdd<f32>(z, v128.load(layer), v128.load32_splat(x + i));
    }
    v128.store(out + unit * 4, inline.always(sigmoid(z)));
  }
  store<f32>(out + units * 4, 1);
}

/** Moves the weights by the units' `errors` on the inputs `x`, and then does as `feed` for `next`. */
function sweep(
  layer: usize,
  inputs: usize,
  units: usize,
  x: usize,
  errors: usize,
  momentum: v128,
  next: usize,
  out: usize,
): void {
  for (let unit: usize = 0; unit < units; unit += 4) {
    const error = v128.load(errors + unit * 4);
    let z = f32x4.splat(0);
    for (let i: usize = 0; i < inputs * 4; i += 4, layer += 32) {
      const change = multiplyAdd<f32>(
        f32x4.mul(v128.load(layer, 16), momentum),
        error,
        v128.load32_splat(x + i),
      );
      const weight = f32x4.add(v128.load(layer), change);
      v128.store(layer, weight);
      v128.store(layer, change, 16);
      z = multiplyAdd<f32>(z, weight, v128.load32_splat(next + i));
    }
    v128.store(out + unit * 4, inline.always(sigmoid(z)));
  }
  store<f32>(out + units * 4, 1);
}

/** Each output's step down the squared error. Lanes past the last output get 0. */
function outputErrors(out: usize, outputs: usize, label: i32, rate: f32, errors: usize): void {
  const one = f32x4.splat(1);
  for (let k: usize = 0; k < outputs; k += 4) {
    const lanes = i32x4.add(i32x4(0, 1, 2, 3), i32x4.splat(<i32>k));
    const o = v128.load(out + k * 4);
    const miss = f32x4.sub(v128.and(i32x4.eq(lanes, i32x4.splat(label)), one), o);
    const error = f32x4.mul(f32x4.mul(miss, f32x4.splat(rate)), f32x4.mul(o, f32x4.sub(one, o)));
    v128.store(errors + k * 4, v128.and(error, i32x4.lt_s(lanes, i32x4.splat(<i32>outputs))));
  }
}

/** Carries the outputs' errors back through the upper layer. */
function hiddenErrors(
  upper: usize,
  hidden: usize,
  outputs: usize,
  above: usize,
  h: usize,
  errors: usize,
): void {
  for (let j: usize = 0; j < hidden; j++) {
    let sum = f32x4.splat(0);
    for (let k: usize = 0, at = upper + j * 32; k < outputs; k += 4, at += (hidden + 1) * 32) {
      sum = multiplyAdd<f32>(sum, v128.load(at), v128.load(above + k * 4));
    }
    const value = load<f32>(h + j * 4);
    store<f32>(errors + j * 4, <f32>inline.always(total<f32>(sum)) * value * (1 - value));
  }
}

/**
 * Learns from `count` visits in turn, at least one. `inputs` counts the constant. `scratch` starts as zeros, and
 * holds five vectors of 4·(max(hidden, outputs) + 4) bytes.
 */
export function trainPerceptron(
  visit: usize,
  count: usize,
  inputs: usize,
  hidden: usize,
  outputs: usize,
  lower: usize,
  upper: usize,
  scratch: usize,
  momentum: f32,
): void {
  const length = (max(hidden, outputs) + 4) * 4;
  const out = scratch;
  const above = scratch + length;
  const below = scratch + 2 * length;
  let h = scratch + 3 * length;
  let nextH = scratch + 4 * length;
  const kept = f32x4.splat(momentum);
  const last = visit + (count - 1) * VISIT_BYTES;
  feed(lower, inputs, hidden, load<u32>(visit), h);
  feed(upper, hidden + 1, outputs, h, out);
  for (; visit <= last; visit += VISIT_BYTES) {
    inline.always(outputErrors(out, outputs, load<i32>(visit, 4), load<f32>(visit, 8), above));
    inline.always(hiddenErrors(upper, hidden, outputs, above, h, below));
    const next = load<u32>(min(visit + VISIT_BYTES, last));
    inline.always(sweep(lower, inputs, hidden, load<u32>(visit), below, kept, next, nextH));
    inline.always(sweep(upper, hidden + 1, outputs, h, above, kept, nextH, out));
    const used = h;
    h = nextH;
    nextH = used;
  }
}
