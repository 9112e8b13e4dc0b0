// Branch-free elementary functions. Those on doubles have more constants than there are registers, so they
// read them from tables.
import { clamp, multiplyAdd, ROUND_F32, ROUND_F64 } from './simd';

export const LOG2_E: f32 = 1.44269504;

const EXP_CONSTANTS: usize = memory.data<f64>([
  -700,
  700,
  Math.LOG2E,
  ROUND_F64,
  -0.6931471803691238,
  -1.9082149292705877e-10,
]);
/** 1/k! */
const EXP_SERIES: usize = memory.data<f64>([
  1,
  1,
  1.0 / 2,
  1.0 / 6,
  1.0 / 24,
  1.0 / 120,
  1.0 / 720,
  1.0 / 5040,
  1.0 / 40320,
  1.0 / 362880,
  1.0 / 3628800,
  1.0 / 39916800,
  1.0 / 479001600,
]);
const LOG_CONSTANTS: usize = memory.data<f64>([1, Math.SQRT1_2, ROUND_F64, Math.LN2, -0.0]);
/** 2/(2k + 1) */
const LOG_SERIES: usize = memory.data<f64>([
  2,
  2.0 / 3,
  2.0 / 5,
  2.0 / 7,
  2.0 / 9,
  2.0 / 11,
  2.0 / 13,
  2.0 / 15,
  2.0 / 17,
]);

function entry(table: usize, index: usize): v128 {
  return v128.load64_splat(table + index * 8);
}

/** Horner's rule for four more terms: the series' entries from `first`, below the part `p` that is done. */
function fourTerms(series: usize, first: usize, p: v128, x: v128): v128 {
  p = multiplyAdd<f64>(entry(series, first + 2), multiplyAdd<f64>(entry(series, first + 3), p, x), x);
  return multiplyAdd<f64>(entry(series, first), multiplyAdd<f64>(entry(series, first + 1), p, x), x);
}

/** e^z to double precision, saturating at |z| = 700: ln 2 split in two, then Taylor's series to r¹². */
export function exp64(z: v128): v128 {
  const x = clamp<f64>(z, entry(EXP_CONSTANTS, 0), entry(EXP_CONSTANTS, 1));
  const round = entry(EXP_CONSTANTS, 3);
  const whole = multiplyAdd<f64>(round, x, entry(EXP_CONSTANTS, 2));
  const n = f64x2.sub(whole, round);
  const r = multiplyAdd<f64>(multiplyAdd<f64>(x, n, entry(EXP_CONSTANTS, 4)), n, entry(EXP_CONSTANTS, 5));
  let p = inline.always(fourTerms(EXP_SERIES, 8, entry(EXP_SERIES, 12), r));
  p = inline.always(fourTerms(EXP_SERIES, 4, p, r));
  p = inline.always(fourTerms(EXP_SERIES, 0, p, r));
  return i64x2.add(p, i64x2.shl(whole, 52));
}

/** asinh(x) = ±ln(|x| + √(x² + 1)) for |x| < 1e150, within a few 1e-16 of it absolutely. */
export function asinh64(x: v128): v128 {
  const one = entry(LOG_CONSTANTS, 0);
  const sign = v128.and(x, entry(LOG_CONSTANTS, 4));
  const y = f64x2.add(v128.xor(x, sign), f64x2.sqrt(multiplyAdd<f64>(one, x, x)));
  // y = 2^e · m with m in √½..√2, and ln m = 2 atanh(s).
  const e = i64x2.shr_u(i64x2.sub(y, entry(LOG_CONSTANTS, 1)), 52);
  const m = i64x2.sub(y, i64x2.shl(e, 52));
  const s = f64x2.div(f64x2.sub(m, one), f64x2.add(m, one));
  const u = f64x2.mul(s, s);
  let p = inline.always(fourTerms(LOG_SERIES, 4, entry(LOG_SERIES, 8), u));
  p = inline.always(fourTerms(LOG_SERIES, 0, p, u));
  const round = entry(LOG_CONSTANTS, 2);
  const exponent = f64x2.sub(v128.or(e, round), round);
  return v128.or(multiplyAdd<f64>(f64x2.mul(p, s), exponent, entry(LOG_CONSTANTS, 3)), sign);
}

const LOG_CONSTANTS_32: usize = memory.data<f32>([
  1,
  <f32>Math.SQRT1_2,
  <f32>Math.LN2,
  -0.0,
  2,
  0.66655,
  0.41204,
]);

function entry32(index: usize): v128 {
  return v128.load32_splat(LOG_CONSTANTS_32 + index * 4);
}

/** The same for four f32, within 1e-6 of it up to 10: plenty for a row that is then rounded to 16 bits. */
export function asinh32(x: v128): v128 {
  const one = entry32(0);
  const sign = v128.and(x, entry32(3));
  const y = f32x4.add(v128.xor(x, sign), f32x4.sqrt(multiplyAdd<f32>(one, x, x)));
  const e = i32x4.shr_u(i32x4.sub(y, entry32(1)), 23);
  const m = i32x4.sub(y, i32x4.shl(e, 23));
  const s = f32x4.div(f32x4.sub(m, one), f32x4.add(m, one));
  const u = f32x4.mul(s, s);
  const p = multiplyAdd<f32>(entry32(4), multiplyAdd<f32>(entry32(5), entry32(6), u), u);
  return v128.or(multiplyAdd<f32>(f32x4.mul(p, s), f32x4.convert_i32x4_s(e), entry32(2)), sign);
}

/** A minimax quartic for 2^f on |f| ≤ ½, within 3e-6 of it relatively. Its constant term is 1. */
export const EXP2_C1: f32 = 0.693124193;
export const EXP2_C2: f32 = 0.2402409863;
export const EXP2_C3: f32 = 0.0559064285;
export const EXP2_C4: f32 = 0.0095828534;

/** 2^t for |t| < 120: the quartic for its fraction, with its whole part added to the exponent. The caller holds the constants. */
export function exp2With(t: v128, round: v128, one: v128, c1: v128, c2: v128, c3: v128, c4: v128): v128 {
  const whole = f32x4.add(t, round);
  const f = f32x4.sub(t, f32x4.sub(whole, round));
  const p = multiplyAdd<f32>(c1, multiplyAdd<f32>(c2, multiplyAdd<f32>(c3, c4, f), f), f);
  return i32x4.add(multiplyAdd<f32>(one, p, f), i32x4.shl(whole, 23));
}

export function exp2Of32(t: v128): v128 {
  return inline.always(
    exp2With(
      t,
      f32x4.splat(ROUND_F32),
      f32x4.splat(1),
      f32x4.splat(EXP2_C1),
      f32x4.splat(EXP2_C2),
      f32x4.splat(EXP2_C3),
      f32x4.splat(EXP2_C4),
    ),
  );
}
