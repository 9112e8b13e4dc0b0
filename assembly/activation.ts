// Projections to centred features, for the units between two byte offsets. `sums`, `out` and the layer's arrays
// share those offsets. Nothing here uses fused multiply-add, so every CPU gives the same bits.
import { EXP2_C1, EXP2_C2, EXP2_C3, EXP2_C4, exp2With, exp64 } from './elementary';
import { Layer } from './layer';
import { clamp, held, multiplyAdd, ROUND_F32 } from './simd';

/** The fast sigmoid takes its argument times this, which makes both of its polynomials monic. */
export const SIGMOID_GAIN: f64 = 0.01295449795376255;
const GAIN_2: f64 = SIGMOID_GAIN * SIGMOID_GAIN;

function rational(x: v128, p0: v128, p1: v128, q0: v128, q1: v128): v128 {
  const u = f32x4.mul(x, x);
  const p = multiplyAdd<f32>(p0, f32x4.add(u, p1), u);
  return f32x4.div(f32x4.mul(x, p), multiplyAdd<f32>(q0, f32x4.add(u, q1), u));
}

/** sigmoid(z) − ½ as a minimax 5/4 rational on |z| ≤ 10: within 2.5e-5 everywhere. */
export function sigmoids32(layer: Layer, sums: usize, from: usize, end: usize, out: usize): void {
  const biases = layer.biases;
  const low = held<f32>(<f32>(-10 * SIGMOID_GAIN));
  const high = held<f32>(<f32>(10 * SIGMOID_GAIN));
  const p1 = held<f32>(<f32>(621.27402035 * GAIN_2));
  const p0 = held<f32>(<f32>(24425.477528 * GAIN_2 * GAIN_2));
  const q1 = held<f32>(<f32>(137.51161992 * GAIN_2));
  const q0 = held<f32>(<f32>(1265.9195768 * GAIN_2 * GAIN_2));
  let at = from;
  // Two vectors a turn share the arithmetic on their addresses.
  for (; at + 16 < end; at += 32) {
    const x = clamp<f32>(f32x4.add(v128.load(sums + at), v128.load(biases + at)), low, high);
    const y = clamp<f32>(f32x4.add(v128.load(sums + at, 16), v128.load(biases + at, 16)), low, high);
    v128.store(out + at, inline.always(rational(x, p0, p1, q0, q1)));
    v128.store(out + at, inline.always(rational(y, p0, p1, q0, q1)), 16);
  }
  if (at < end) {
    const x = clamp<f32>(f32x4.add(v128.load(sums + at), v128.load(biases + at)), low, high);
    v128.store(out + at, inline.always(rational(x, p0, p1, q0, q1)));
  }
}

/** 2^t − ½, where t is the Gaussian's exponent in base 2. */
export function gaussians32(
  layer: Layer,
  sums: usize,
  length: f64,
  from: usize,
  end: usize,
  out: usize,
): void {
  const biases = layer.biases;
  const falloffs = layer.factors;
  const inward = f32x4.splat(<f32>-length);
  const floor = held<f32>(-60);
  const round = held<f32>(ROUND_F32);
  const c4 = held<f32>(EXP2_C4);
  const c3 = held<f32>(EXP2_C3);
  const c2 = held<f32>(EXP2_C2);
  const c1 = held<f32>(EXP2_C1);
  const one = held<f32>(1);
  const half = held<f32>(0.5);
  for (let at = from; at < end; at += 16) {
    const offset = multiplyAdd<f32>(v128.load(biases + at), inward, v128.load(falloffs + at));
    const t = f32x4.pmax(f32x4.add(v128.load(sums + at), offset), floor);
    v128.store(out + at, f32x4.sub(inline.always(exp2With(t, round, one, c1, c2, c3, c4)), half));
  }
}

export function sigmoids64(layer: Layer, sums: usize, from: usize, end: usize, out: usize): void {
  const biases = layer.biases;
  const one = held<f64>(1);
  const half = held<f64>(0.5);
  for (let at = from; at < end; at += 16) {
    const e = inline.always(exp64(f64x2.add(v128.load(sums + at), v128.load(biases + at))));
    v128.store(out + at, f64x2.sub(half, f64x2.div(one, f64x2.add(one, e))));
  }
}

export function gaussians64(
  layer: Layer,
  sums: usize,
  length: f64,
  from: usize,
  end: usize,
  out: usize,
): void {
  const biases = layer.biases;
  const falloffs = layer.factors;
  const inward = f64x2.splat(-length);
  const half = held<f64>(0.5);
  for (let at = from; at < end; at += 16) {
    const offset = multiplyAdd<f64>(v128.load(biases + at), inward, v128.load(falloffs + at));
    v128.store(out + at, f64x2.sub(inline.always(exp64(f64x2.add(v128.load(sums + at), offset))), half));
  }
}

/** cos(z)/2, where the argument is z in turns. A minimax polynomial gives it within 1e-6. */
export function cosines32(layer: Layer, sums: usize, from: usize, end: usize, out: usize): void {
  const biases = layer.biases;
  const quarter = held<f32>(0.25);
  const turn = held<f32>(<f32>(2 * Math.PI));
  const c1 = held<f32>(0.4999983);
  const c3 = held<f32>(-0.08332412);
  const c5 = held<f32>(0.004153145);
  const c7 = held<f32>(-0.000091815);
  for (let at = from; at < end; at += 16) {
    const turns = f32x4.add(v128.load(sums + at), v128.load(biases + at));
    // The sine of this angle, which lies within ±π/2, is the cosine.
    const x = f32x4.mul(f32x4.sub(quarter, f32x4.abs(f32x4.sub(turns, f32x4.nearest(turns)))), turn);
    const u = f32x4.mul(x, x);
    v128.store(
      out + at,
      f32x4.mul(x, multiplyAdd<f32>(c1, u, multiplyAdd<f32>(c3, u, multiplyAdd<f32>(c5, u, c7)))),
    );
  }
}

/** cos(z)/2, by Taylor's series of the sine. */
export function cosines64(layer: Layer, sums: usize, from: usize, end: usize, out: usize): void {
  const half = held<f64>(0.5);
  const turn = held<f64>(2 * Math.PI);
  for (let at = from; at < end; at += 16) {
    const turns = f64x2.div(f64x2.add(v128.load(sums + at), v128.load(layer.biases + at)), turn);
    const part = f64x2.abs(f64x2.sub(turns, f64x2.nearest(turns)));
    const x = f64x2.mul(f64x2.sub(f64x2.mul(half, half), part), turn);
    const u = f64x2.mul(x, x);
    let p = half;
    for (let n = 21.0; n > 1; n -= 2)
      p = multiplyAdd<f64>(half, p, f64x2.mul(u, f64x2.splat(1 / (n - n * n))));
    v128.store(out + at, f64x2.mul(x, p));
  }
}
