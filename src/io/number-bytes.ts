// Writes a number as JSON does, with the fewest digits that read back as the same double. Probabilities, which are
// most of what is written, take a route that is several times faster than making a string.
import { upperHalf } from './numbers.js';

export const MAX_NUMBER_BYTES = 25;
const [POINT, ZERO] = [46, 48];
/** For a value with this many zeros after its point, the power of ten that gives it 17 whole digits. All are exact. */
const SCALES = Float64Array.of(1e17, 1e18, 1e19, 1e20, 1e21, 1e22);
const LEAST = Float64Array.of(1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6);
/** A choice that is closer than this, in units of the 17th digit, is left to the engine. */
const DOUBT = 1e-6;
const BITS = new DataView(new ArrayBuffer(8));

/** Writes a whole number below 2³¹ as `count` digits. */
function writeDigits(whole: number, count: number, bytes: Uint8Array, at: number): void {
  for (let left = whole | 0, to = at + count - 1; to >= at; to--) {
    const tens = (left / 10) | 0;
    bytes[to] = ZERO + left - 10 * tens;
    left = tens;
  }
}

/** Writes a value from 1e-6 up to 1, and returns where it ends, or 0 if the digits are in doubt. */
function writeFraction(value: number, bytes: Uint8Array, at: number): number {
  let zeros = 0;
  while (value < LEAST[zeros]) zeros++;
  const scale = SCALES[zeros];
  // The scaled value is `product` + `slip` exactly. It is split into nine upper digits and the rest.
  const product = value * scale;
  const v = upperHalf(value);
  const s = upperHalf(scale);
  const slip = v * s - product + v * (scale - s) + (value - v) * s + (value - v) * (scale - s);
  const upper = Math.floor(product / 1e8);
  const lower = product - upper * 1e8 + slip;

  // Any decimal within half the gap to the next double reads back as this one. Below a power of two the gap is smaller.
  BITS.setFloat64(0, value);
  BITS.setUint32(0, BITS.getUint32(0) & 0x7ff00000);
  BITS.setUint32(4, 0);
  const power = BITS.getFloat64(0);
  const reach = power * 2 ** -53 * scale;
  if (power === value || upper < 1e8 || upper >= 1e9) return 0;

  // The nearest decimals of 15, 16 and 17 digits are tried in turn. Any shorter one is the first, without its last zeros.
  for (let unit = 100; unit >= 1; unit /= 10) {
    const rounded = Math.floor(lower / unit + 0.5) * unit;
    const miss = Math.abs(rounded - lower);
    if (miss > reach + DOUBT) continue;
    if (miss > Math.min(reach, unit / 2) - DOUBT || rounded < 0 || rounded >= 1e8) return 0;
    bytes[at] = ZERO;
    bytes[at + 1] = POINT;
    writeDigits(upper, zeros + 9, bytes, at + 2);
    writeDigits(rounded, 8, bytes, at + zeros + 11);
    let end = at + zeros + 19;
    while (bytes[end - 1] === ZERO) end--;
    return end;
  }
  return 0;
}

/** Writes the value from `at` on, and returns where it ends. */
export function writeNumber(value: number, bytes: Uint8Array, at: number): number {
  const end = value >= 1e-6 && value < 1 ? writeFraction(value, bytes, at) : 0;
  if (end > 0) return end;
  const text = JSON.stringify(value);
  for (let k = 0; k < text.length; k++) bytes[at + k] = text.charCodeAt(k);
  return at + text.length;
}
