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
  const bottom = held<f64>(-Infinity);
  for (let column: usize = 0; column < columns; column += 2, scaling += 128) {
    const squash = f64x2.ne(v128.load(scaling, 80), f64x2.splat(0));
    const squashed = v128.any_true(squash);
    const pair = column + 1 < columns;
    let cell = x + column * 8;
    for (let row = 0; row < rows; row++, cell += stride) {
      let v = pair ? v128.load(cell) : v128.load64_zero(cell);
      infinite = v128.or(infinite, v128.or(f64x2.eq(v, top), f64x2.eq(v, bottom)));
      v = v128.bitselect(v, v128.load(scaling), f64x2.eq(v, v));
      v = clamp<f64>(v, v128.load(scaling, 16), v128.load(scaling, 32));
      v = f64x2.mul(f64x2.sub(v, v128.load(scaling, 48)), v128.load(scaling, 64));
      if (squashed) {
        const tamed = fast
          ? f64x2.promote_low_f32x4(inline.always(asinh32(f32x4.demote_f64x2_zero(v))))
          : inline.always(asinh64(v));
        v = v128.bitselect(tamed, v, squash);
      }
      v = f64x2.add(f64x2.mul(v, v128.load(scaling, 96)), v128.load(scaling, 112));
      if (pair) v128.store(cell, v);
      else v128.store64_lane(cell, v, 0);
    }
  }
  return !v128.any_true(infinite);
}
