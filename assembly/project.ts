// Inputs times hidden weights. Integer sums are exact, so both routes give the same bits.
import { Layer } from './layer';
import { multiplyAdd, storeFour } from './simd';

/** Projects the four rows in `layer.rounded`, in tiles of 2 rows × 16 units. */
export function projectFour(layer: Layer): void {
  const rounded = layer.rounded;
  const last = rounded + layer.steps * 16;
  const stripBytes = layer.steps * 128;
  const stride = layer.strips * 128;
  const weights = layer.weights;
  const sums = layer.sums;
  // Each half of a strip is used twice running: for the first two rows, and for the last two.
  for (let turn: usize = 0; turn < layer.strips * 4; turn++) {
    let c0 = i32x4.splat(0);
    let c1 = c0;
    let c2 = c0;
    let c3 = c0;
    let c4 = c0;
    let c5 = c0;
    let c6 = c0;
    let c7 = c0;
    let w = weights + (turn >> 2) * stripBytes + (turn & 2) * 32;
    let x = rounded + (turn & 1) * 8;
    do {
      const upper = v128.load32_splat(x);
      const lower = v128.load32_splat(x, 4);
      let v = v128.load(w);
      c0 = multiplyAdd<i32>(c0, upper, v);
      c4 = multiplyAdd<i32>(c4, lower, v);
      v = v128.load(w, 16);
      c1 = multiplyAdd<i32>(c1, upper, v);
      c5 = multiplyAdd<i32>(c5, lower, v);
      v = v128.load(w, 32);
      c2 = multiplyAdd<i32>(c2, upper, v);
      c6 = multiplyAdd<i32>(c6, lower, v);
      v = v128.load(w, 48);
      c3 = multiplyAdd<i32>(c3, upper, v);
      c7 = multiplyAdd<i32>(c7, lower, v);
      w += 128;
      x += 16;
    } while (x < last);
    const to = sums + (turn & 1) * 2 * stride + (turn >> 1) * 64;
    storeFour(to, c0, c1, c2, c3);
    storeFour(to + stride, c4, c5, c6, c7);
  }
}

/** Projects one row, whose steps lie `stride` bytes apart, a strip at a time. It skips zeros. */
export function projectOne<T>(layer: Layer, x: usize, stride: usize, sums: usize): void {
  const first = layer.nonZero;
  const stripBytes = layer.steps * 128;
  let last = first;
  for (let offset: usize = 0; offset < stripBytes; offset += 128, x += stride) {
    const value = load<T>(x);
    store<T>(last, value);
    store<usize>(last, offset, 8);
    last += value !== 0 ? 16 : 0;
  }
  let strip = layer.weights;
  for (const end = sums + layer.strips * 128; sums < end; sums += 128, strip += stripBytes) {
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
      c4 = multiplyAdd<T>(c4, v, v128.load(w, 64));
      c5 = multiplyAdd<T>(c5, v, v128.load(w, 80));
      c6 = multiplyAdd<T>(c6, v, v128.load(w, 96));
      c7 = multiplyAdd<T>(c7, v, v128.load(w, 112));
    }
    storeFour(sums, c0, c1, c2, c3);
    storeFour(sums + 64, c4, c5, c6, c7);
  }
}
