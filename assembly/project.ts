// Inputs times hidden weights. Integer sums are exact, so both routes give the same bits.
import { Layer } from './layer';
import { multiplyAdd, storeFour } from './simd';

/** Four integer sums as f32 projections, given what one count of the row is worth, and one of each unit's weights. */
function scaleSums(sums: v128, count: v128, gains: v128): v128 {
  return f32x4.mul(f32x4.mul(f32x4.convert_i32x4_s(sums), count), gains);
}

/** Stores eight projections of one row. `count` points to what one count of that row is worth. */
function storeRow(to: usize, left: v128, right: v128, count: usize, leftGains: v128, rightGains: v128): void {
  const worth = v128.load32_splat(count);
  v128.store(to, scaleSums(left, worth, leftGains));
  v128.store(to, scaleSums(right, worth, rightGains), 16);
}

/** Projects the four rows in `layer.rounded`, in tiles of 4 rows × 8 units, and writes the projections as f32. */
export function projectFour(layer: Layer): void {
  const rounded = layer.rounded;
  const counts = rounded + layer.steps * 16;
  const halfBytes = layer.steps * 64;
  const stride = layer.strips * 128;
  const weights = layer.weights;
  const gains = layer.gains;
  const sums = layer.sums;
  for (let at: usize = 0; at < stride; at += 32) {
    let c0 = i32x4.splat(0);
    let c1 = c0;
    let c2 = c0;
    let c3 = c0;
    let c4 = c0;
    let c5 = c0;
    let c6 = c0;
    let c7 = c0;
    let w = weights + (at >> 6) * halfBytes + (at & 63);
    let x = rounded;
    do {
      const left = v128.load(w);
      const right = v128.load(w, 16);
      let v = v128.load32_splat(x);
      c0 = multiplyAdd<i32>(c0, v, left);
      c1 = multiplyAdd<i32>(c1, v, right);
      v = v128.load32_splat(x, 4);
      c2 = multiplyAdd<i32>(c2, v, left);
      c3 = multiplyAdd<i32>(c3, v, right);
      v = v128.load32_splat(x, 8);
      c4 = multiplyAdd<i32>(c4, v, left);
      c5 = multiplyAdd<i32>(c5, v, right);
      v = v128.load32_splat(x, 12);
      c6 = multiplyAdd<i32>(c6, v, left);
      c7 = multiplyAdd<i32>(c7, v, right);
      w += 64;
      x += 16;
    } while (x < counts);
    const leftGains = v128.load(gains + at);
    const rightGains = v128.load(gains + at, 16);
    inline.always(storeRow(sums + at, c0, c1, counts, leftGains, rightGains));
    inline.always(storeRow(sums + at + stride, c2, c3, counts + 4, leftGains, rightGains));
    inline.always(storeRow(sums + at + stride * 2, c4, c5, counts + 8, leftGains, rightGains));
    inline.always(storeRow(sums + at + stride * 3, c6, c7, counts + 12, leftGains, rightGains));
  }
}

/**
 * Projects one row, whose steps lie `stride` bytes apart, a strip at a time. It skips zeros. After the steps of a
 * rounded row comes what one of its counts is worth.
 */
export function projectOne<T>(layer: Layer, x: usize, stride: usize, sums: usize): void {
  const first = layer.nonZero;
  const halfBytes = layer.steps * 64;
  let last = first;
  for (let offset: usize = 0; offset < halfBytes; offset += 64, x += stride) {
    const value = load<T>(x);
    store<T>(last, value);
    store<usize>(last, offset, 8);
    last += value !== 0 ? 16 : 0;
  }
  let strip = layer.weights;
  let gains = layer.gains;
  for (const end = sums + layer.strips * 128; sums < end; sums += 128, strip += 2 * halfBytes) {
    let c0 = i32x4.splat(0);
    let c1 = c0;
    let c2 = c0;
    let c3 = c0;
    let c4 = c0;
    let c5 = c0;
    let c6 = c0;
    let c7 = c0;
    for (let entry = first; entry < last; entry += 16) {
      const v = v128.load_splat<T>(entry);
      const w = strip + load<usize>(entry, 8);
      c0 = multiplyAdd<T>(c0, v, v128.load(w));
      c1 = multiplyAdd<T>(c1, v, v128.load(w, 16));
      c2 = multiplyAdd<T>(c2, v, v128.load(w, 32));
      c3 = multiplyAdd<T>(c3, v, v128.load(w, 48));
      // Never true. Without it V8 loads all eight vectors first, and spills.
      if (w === 0) break;
      const second = w + halfBytes;
      c4 = multiplyAdd<T>(c4, v, v128.load(second));
      c5 = multiplyAdd<T>(c5, v, v128.load(second, 16));
      c6 = multiplyAdd<T>(c6, v, v128.load(second, 32));
      c7 = multiplyAdd<T>(c7, v, v128.load(second, 48));
    }
    if (isFloat<T>()) {
      storeFour(sums, c0, c1, c2, c3);
      storeFour(sums + 64, c4, c5, c6, c7);
    } else {
      inline.always(storeRow(sums, c0, c1, x, v128.load(gains), v128.load(gains, 16)));
      inline.always(storeRow(sums + 32, c2, c3, x, v128.load(gains, 32), v128.load(gains, 48)));
      inline.always(storeRow(sums + 64, c4, c5, x, v128.load(gains, 64), v128.load(gains, 80)));
      inline.always(storeRow(sums + 96, c6, c7, x, v128.load(gains, 96), v128.load(gains, 112)));
      gains += 128;
    }
  }
}
