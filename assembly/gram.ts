// φᵀφ, a panel of rows at a time. One packed panel serves as both operands.
//
// The sums are the lower triangle in bands of 16 rows: the rows of band i hold 16(i + 1) values each.
import { clamp, held, multiplyAdd, ROUND_F32 } from './simd';
import { multiplyPairs, OWN_BYTES, PAIR_BYTES, prepareOperands } from './strassen';
import { addIntegers, tileExact, tileFast } from './tile';

/** Steps in a full panel: 512 rows of 12 bits fill an i32 sum, and three strips stay in the first cache. */
export const PANEL_STEPS: usize = 256;
/** One cache line more than the steps need, so that strips do not compete for the same cache sets. */
export const STRIP_BYTES: usize = PANEL_STEPS * 32 + 64;
/** In a shallower panel, Strassen's additions cost more than his product saves. */
const STRASSEN_STEPS: usize = 64;

/** A panel's strips, and for a fast one the scratch after them. */
export function panelBytes(bands: usize, fast: bool): usize {
  return fast
    ? bands * 2 * STRIP_BYTES + OWN_BYTES + (bands / 2) * (PAIR_BYTES + 32 * 128)
    : bands * 4 * STRIP_BYTES;
}

/** Scales two f32 rows and rounds them into one step of a panel. A scale of 0 blanks its row. */
export function packFast(phi: usize, stride: usize, bands: i32, even: f32, odd: f32, step: usize): void {
  const evenScale = f32x4.splat(even);
  const oddScale = f32x4.splat(odd);
  const round = held<f32>(ROUND_F32);
  const low = held<f32>(ROUND_F32 - 2047);
  const high = held<f32>(ROUND_F32 + 2047);
  const lowHalves = held<i32>(0xffff);
  // Four columns a turn, which is half of a strip's step.
  for (let at: usize = 0; at < <usize>bands * 64; at += 16) {
    const a = clamp<f32>(multiplyAdd<f32>(round, v128.load(phi + at), evenScale), low, high);
    const b = clamp<f32>(multiplyAdd<f32>(round, v128.load(phi + at + stride), oddScale), low, high);
    v128.store(step + (at >> 5) * STRIP_BYTES + (at & 16), v128.or(v128.and(a, lowHalves), i32x4.shl(b, 16)));
  }
}

/** Scales one f64 row into one step of a panel. */
export function packExact(phi: usize, bands: i32, scale: f64, step: usize): void {
  const factor = f64x2.splat(scale);
  for (let strip = 0; strip < bands * 4; strip++, phi += 32, step += STRIP_BYTES) {
    v128.store(step, f64x2.mul(v128.load(phi), factor));
    v128.store(step, f64x2.mul(v128.load(phi, 16), factor), 16);
  }
}

/** Of the first `pairs` pairs of bands, only the blocks on the diagonal are summed. */
function gram<T>(panel: usize, steps: usize, columns: usize, pairs: usize, sums: usize, factor: f64): void {
  const width: usize = 32 / sizeof<T>();
  for (let i: usize = 0; i < columns; i += width) {
    const a = panel + (i / width) * STRIP_BYTES;
    const stride = ((i >> 4) + 1) * 128;
    for (let j: usize = i < pairs * 32 ? i & ~31 : 0; j <= i; j += width * 2) {
      const left = panel + (j / width) * STRIP_BYTES;
      for (let row: usize = 0; row < min(width, columns - i); row += 2) {
        const c = sums + row * stride + j * 8;
        if (isFloat<T>()) tileExact(a + row * 8, left, left + STRIP_BYTES, steps, c, stride, factor);
        else tileFast(a + row * 4, left, left + STRIP_BYTES, steps, c, stride, factor);
      }
    }
    sums += stride * width;
  }
}

function addRow(sums: usize, integers: usize, bytes: usize, factor: f64): void {
  const scale = f64x2.splat(factor);
  for (let at: usize = 0; at < bytes; at += 16)
    inline.always(addIntegers(sums + at * 2, v128.load(integers + at), scale));
}

/** Adds `factor` times a 12-bit panel's Gram matrix to the sums. */
export function gramFast(panel: usize, steps: usize, columns: usize, sums: usize, factor: f64): void {
  const bands = (columns + 15) / 16;
  const pairs: usize = steps < STRASSEN_STEPS ? 0 : bands / 2;
  gram<i32>(panel, steps, columns, pairs, sums, factor);
  const own = panel + bands * 2 * STRIP_BYTES;
  const operands = own + OWN_BYTES;
  const gathered = operands + pairs * PAIR_BYTES;
  const half = (steps + 1) / 2;
  for (let i: usize = 0; i < pairs; i++) {
    const strips = panel + i * 4 * STRIP_BYTES;
    // An odd depth is made even with a step of zeros.
    for (let strip: usize = 0; strip < 4 * (steps & 1); strip++)
      memory.fill(strips + strip * STRIP_BYTES + steps * 32, 0, 32);
    prepareOperands(strips, STRIP_BYTES, half, operands + i * PAIR_BYTES, own);
    // The pair's rows are gathered as i32 and added whole: block by block, the sums would miss the cache.
    const width = i * 128 + 64;
    for (let j: usize = 0; j < i; j++)
      multiplyPairs(panel, STRIP_BYTES, operands, own, i, j, half, gathered + j * 128, width);
    for (let row: usize = 0; row < 32; row++) {
      addRow(sums, gathered + row * width, i * 128, factor);
      sums += (i * 2 + 1 + (row >> 4)) * 128;
    }
  }
}

export function gramExact(panel: usize, steps: usize, columns: usize, sums: usize, factor: f64): void {
  gram<f64>(panel, steps, columns, 0, sums, factor);
}
