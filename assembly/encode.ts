import { asinh32, asinh64 } from './elementary';
import { clamp, held } from './simd';

/**
 * Fills, clips and scales `rows` × `columns` f64 values in place; false if one of them is infinite.
 * `scaling` holds, for each pair of columns, eight vectors:
 * fill, low, high, centre, gain, squash, stretch and shift (see `Scaling` in src/engine/network.ts).
 */
export function encode(x: usize, rows: i32, columns: usize, scaling: usize, fast: bool): bool {
  const stride = columns * 8;
  let infinite = i64x2.splat(0);
  const top = held<f64>(Infinity);
  const magnitude = held<i64>(i64.MAX_VALUE);
  for (let column: usize = 0; column < columns; column += 2, scaling += 128) {
    const fill = v128.load(scaling);
    const low = v128.load(scaling, 16);
    const high = v128.load(scaling, 32);
    const centre = v128.load(scaling, 48);
    const gain = v128.load(scaling, 64);
    const stretch = v128.load(scaling, 96);
    const shift = v128.load(scaling, 112);
    const squash = f64x2.ne(v128.load(scaling, 80), f64x2.splat(0));
    const squashed = v128.any_true(squash);
    const pair = column + 1 < columns;
    let cell = x + column * 8;
    for (let row = 0; row < rows; row++, cell += stride) {
      let v = pair ? v128.load(cell) : v128.load64_zero(cell);
      infinite = v128.or(infinite, f64x2.eq(v128.and(v, magnitude), top));
      v = v128.bitselect(v, fill, f64x2.eq(v, v));
      v = clamp<f64>(v, low, high);
      v = f64x2.mul(f64x2.sub(v, centre), gain);
      if (squashed) {
        const tamed = fast
          ? f64x2.promote_low_f32x4(inline.always(asinh32(f32x4.demote_f64x2_zero(v))))
          : inline.always(asinh64(v));
        v = v128.bitselect(tamed, v, squash);
      }
      v = f64x2.add(f64x2.mul(v, stretch), shift);
      if (pair) v128.store(cell, v);
      else v128.store64_lane(cell, v, 0);
    }
  }
  return !v128.any_true(infinite);
}
