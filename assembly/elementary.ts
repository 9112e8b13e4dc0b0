// Branch-free elementary functions on vectors. None uses fused multiply-add, so every CPU gives the same bits.
import { clamp, horner, ROUND_F32, ROUND_F64 } from './simd';

/** `centredSigmoid32` takes its argument times this, which makes both of its polynomials monic. */
export const SIGMOID_GAIN: f64 = 0.01295449795376255;
const GAIN_2: f64 = SIGMOID_GAIN * SIGMOID_GAIN;

/** sigmoid(z) − ½ from t = z·SIGMOID_GAIN: a minimax 5/4 rational on |z| ≤ 10, within 2.5e-5 everywhere. */
export function centredSigmoid32(t: v128): v128 {
  const x = clamp<f32>(t, f32x4.splat(<f32>(-10 * SIGMOID_GAIN)), f32x4.splat(<f32>(10 * SIGMOID_GAIN)));
  const u = f32x4.mul(x, x);
  const p = f32x4.add(u, f32x4.splat(<f32>(621.27402035 * GAIN_2)));
  const q = f32x4.add(u, f32x4.splat(<f32>(137.51161992 * GAIN_2)));
  return f32x4.div(
    f32x4.mul(x, horner<f32>(p, u, <f32>(24425.477528 * GAIN_2 * GAIN_2))),
    horner<f32>(q, u, <f32>(1265.9195768 * GAIN_2 * GAIN_2)),
  );
}

/** 2^t for t ≤ 1, within 3e-6 of it relatively: a minimax quartic for the fraction, then the exponent. */
export function exp2Of32(t: v128): v128 {
  const x = f32x4.pmax(t, f32x4.splat(-60));
  const rounded = f32x4.add(x, f32x4.splat(ROUND_F32));
  const f = f32x4.sub(x, f32x4.sub(rounded, f32x4.splat(ROUND_F32)));
  let p = horner<f32>(f32x4.splat(0.0095828534), f, 0.0559064285);
  p = horner<f32>(horner<f32>(horner<f32>(p, f, 0.2402409863), f, 0.693124193), f, 1);
  return i32x4.add(p, i32x4.shl(rounded, 23));
}

/** e^z to double precision, saturating at |z| = 700: ln 2 split in two, then Taylor's series to r¹². */
export function exp64(z: v128): v128 {
  const x = clamp<f64>(z, f64x2.splat(-700), f64x2.splat(700));
  const rounded = horner<f64>(x, f64x2.splat(Math.LOG2E), ROUND_F64);
  const n = f64x2.sub(rounded, f64x2.splat(ROUND_F64));
  let r = f64x2.sub(x, f64x2.mul(n, f64x2.splat(0.6931471803691238)));
  r = f64x2.sub(r, f64x2.mul(n, f64x2.splat(1.9082149292705877e-10)));
  let p = horner<f64>(f64x2.splat(1.0 / 479001600), r, 1.0 / 39916800);
  p = horner<f64>(horner<f64>(horner<f64>(p, r, 1.0 / 3628800), r, 1.0 / 362880), r, 1.0 / 40320);
  p = horner<f64>(horner<f64>(horner<f64>(p, r, 1.0 / 5040), r, 1.0 / 720), r, 1.0 / 120);
  p = horner<f64>(horner<f64>(horner<f64>(p, r, 1.0 / 24), r, 1.0 / 6), r, 0.5);
  p = horner<f64>(horner<f64>(p, r, 1), r, 1);
  return i64x2.add(p, i64x2.shl(rounded, 52));
}

/** asinh(x) = ±ln(|x| + √(x² + 1)) for |x| < 1e150, within a few 1e-16 of it absolutely. */
export function asinh64(x: v128): v128 {
  const one = f64x2.splat(1);
  const y = f64x2.add(f64x2.abs(x), f64x2.sqrt(horner<f64>(x, x, 1)));
  // y = 2^e · m with m in √½..√2, and ln m = 2 atanh(s).
  const e = i64x2.shr_u(i64x2.sub(y, f64x2.splat(Math.SQRT1_2)), 52);
  const m = i64x2.sub(y, i64x2.shl(e, 52));
  const s = f64x2.div(f64x2.sub(m, one), f64x2.add(m, one));
  const u = f64x2.mul(s, s);
  let p = horner<f64>(horner<f64>(f64x2.splat(2.0 / 17), u, 2.0 / 15), u, 2.0 / 13);
  p = horner<f64>(horner<f64>(horner<f64>(p, u, 2.0 / 11), u, 2.0 / 9), u, 2.0 / 7);
  p = horner<f64>(horner<f64>(horner<f64>(p, u, 2.0 / 5), u, 2.0 / 3), u, 2);
  const exponent = f64x2.sub(v128.or(e, f64x2.splat(ROUND_F64)), f64x2.splat(ROUND_F64));
  const log = f64x2.add(f64x2.mul(p, s), f64x2.mul(exponent, f64x2.splat(Math.LN2)));
  return v128.or(log, v128.and(x, i64x2.splat(i64.MIN_VALUE)));
}
