// Lane arithmetic chosen at compile time, so that one source serves both precisions.
// T is f32 or f64; in products it is f64, or i32 for a pair of 16-bit integers.

/** sum + a·b. For integer pairs, each lane gains the two products of its pair. */
export function multiplyAdd<T>(sum: v128, a: v128, b: v128): v128 {
  if (isFloat<T>()) return v128.add<T>(sum, v128.mul<T>(a, b));
  return i32x4.add(sum, i32x4.dot_i16x8_s(a, b));
}

/** The sum of a vector's lanes. */
export function total<T>(v: v128): f64 {
  if (sizeof<T>() === 8) return f64x2.extract_lane(v, 0) + f64x2.extract_lane(v, 1);
  const halves = f32x4.add(v, v128.shuffle<f32>(v, v, 2, 3, 0, 1));
  return <f64>(f32x4.extract_lane(halves, 0) + f32x4.extract_lane(halves, 1));
}

/** NaN lanes stay NaN. */
export function clamp<T extends number>(v: v128, low: v128, high: v128): v128 {
  return v128.pmin<T>(v128.pmax<T>(v, low), high);
}

/** Adding this to a small f32 rounds it to the nearest integer, which lands in the low bits. */
export const ROUND_F32: f32 = 12582912;
export const ROUND_F64: f64 = 6755399441055744;

const HOLDER: usize = memory.data(8, 8);

/**
 * A constant in every lane, which stays in its register. V8 rebuilds a plain vector constant with three
 * instructions at each use, even inside a loop; one that has been through memory it cannot see as a constant.
 */
export function held<T>(value: T): v128 {
  store<T>(HOLDER, value);
  return v128.load_splat<T>(HOLDER);
}

export function storeFour(to: usize, v0: v128, v1: v128, v2: v128, v3: v128): void {
  v128.store(to, v0);
  v128.store(to, v1, 16);
  v128.store(to, v2, 32);
  v128.store(to, v3, 48);
}
