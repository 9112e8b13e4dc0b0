// The cells of delimited ASCII text. Cell k lies between the bytes `bounds[k]` and `bounds[k + 1]`, with its quotes
// and the carriage return that may end its line. Row r has the cells from `firsts[r]` up to `firsts[r + 1]`.
import { held } from './simd';

const NEWLINE: u8 = 10;
const RETURN: u8 = 13;
const QUOTE: u8 = 34;
const COMMA: u32 = 44;
const MINUS: u32 = 45;
const POINT: u32 = 46;
const ZERO: u32 = 48;
const ZEROS: u64 = 0x3030303030303030;
const WHOLE_POWERS = memory.data<u64>([1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000]);
/** All that a double holds exactly. */
const POWERS_OF_TEN = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
  1e20, 1e21, 1e22,
]);
const MAX_DECIMALS = 22;

export function item(array: usize, index: i32): i32 {
  return load<i32>(array + ((<usize>index) << 2));
}

/** Where the content of the cell that follows the bound at `bound` starts. */
export function contentStart(text: usize, bound: usize): usize {
  const start = text + load<i32>(bound) + 1;
  return start + usize(load<u8>(start) === QUOTE);
}

/** Where it ends. The byte before the text must not be a carriage return. */
export function contentEnd(text: usize, bound: usize): usize {
  const end = text + load<i32>(bound, 4);
  return end - usize(load<u8>(end - 1) === RETURN) - usize(load<u8>(text + load<i32>(bound) + 1) === QUOTE);
}

/** A bit for each of 64 bytes, which is set if the byte is the one that fills `wanted`. */
function matches(at: usize, wanted: v128): u64 {
  return (
    <u64>i8x16.bitmask(i8x16.eq(v128.load(at), wanted)) |
    ((<u64>i8x16.bitmask(i8x16.eq(v128.load(at, 16), wanted))) << 16) |
    ((<u64>i8x16.bitmask(i8x16.eq(v128.load(at, 32), wanted))) << 32) |
    ((<u64>i8x16.bitmask(i8x16.eq(v128.load(at, 48), wanted))) << 48)
  );
}

/** Sets each bit that has an odd number of set bits at or below it. */
function runningParity(bits: u64): u64 {
  bits ^= bits << 1;
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ (bits << 32);
}

let doubledQuotes: u64 = 0;

/** Whether the text that `findCells` last took has a quote inside a cell. */
export function hasDoubledQuotes(): bool {
  return doubledQuotes !== 0;
}

/**
 * The text is whole lines, and is followed by 64 zeros. Returns the rows, or -1 if the text needs a full parser: it
 * has a byte beyond ASCII, a line break inside quotes, a lone carriage return, or a quote that is out of place.
 */
export function findCells(text: usize, length: i32, separator: u8, bounds: usize, firsts: usize): i32 {
  const newline = held<u8>(NEWLINE);
  const carriageReturn = held<u8>(RETURN);
  const quote = held<u8>(QUOTE);
  const delimiter = held<u8>(separator);
  let allBytes = i8x16.splat(0);
  // What the last of 64 bytes means for the first of the next. No line ends inside quotes, so no text does.
  let insideBefore: u64 = 0;
  let mayOpenBefore: u64 = 1;
  let closingBefore: u64 = 0;
  let returnBefore: u64 = 0;
  let cells = 0;
  let rows = 0;
  doubledQuotes = 0;
  store<i32>(bounds, -1);
  store<i32>(firsts, 0);
  for (let at = 0; at < length; at += 64) {
    const bytes = text + at;
    allBytes = v128.or(allBytes, v128.or(v128.load(bytes), v128.load(bytes, 16)));
    allBytes = v128.or(allBytes, v128.or(v128.load(bytes, 32), v128.load(bytes, 48)));
    const newlines = inline.always(matches(bytes, newline));
    const returns = inline.always(matches(bytes, carriageReturn));
    const quotes = inline.always(matches(bytes, quote));
    // A quote that is written twice counts as a closing one and an opening one.
    const inside = inline.always(runningParity(quotes)) ^ insideBefore;
    const closing = quotes & ~inside;
    let ends = (inline.always(matches(bytes, delimiter)) & ~inside) | newlines;
    const mayOpen = ends | closing;
    const afterClosing = (closing << 1) | closingBefore;
    const faults =
      (newlines & inside) |
      (quotes & inside & ~((mayOpen << 1) | mayOpenBefore)) |
      (afterClosing & ~(ends | returns | quotes)) |
      (((returns << 1) | returnBefore) & ~newlines);
    if (faults !== 0) return -1;
    doubledQuotes |= afterClosing & quotes;
    insideBefore = <i64>inside >> 63;
    mayOpenBefore = mayOpen >> 63;
    closingBefore = closing >> 63;
    returnBefore = returns >> 63;

    for (let left = newlines; left !== 0; left &= left - 1)
      store<i32>(firsts + ((<usize>++rows) << 2), cells + <i32>popcnt(ends & (left ^ (left - 1))));
    let to = bounds + ((<usize>cells) << 2);
    cells += <i32>popcnt(ends);
    // Four at a time, so that the loop's end is easier to predict. The next round overwrites any that are too many.
    for (; ends !== 0; to += 16) {
      store<i32>(to, at + <i32>ctz(ends), 4);
      ends &= ends - 1;
      store<i32>(to, at + <i32>ctz(ends), 8);
      ends &= ends - 1;
      store<i32>(to, at + <i32>ctz(ends), 12);
      ends &= ends - 1;
      store<i32>(to, at + <i32>ctz(ends), 16);
      ends &= ends - 1;
    }
  }
  return i8x16.bitmask(allBytes) === 0 ? rows : -1;
}

/** Whether all rows are equally wide, and have a digit in their first cell. */
export function isRegular(text: usize, bounds: usize, firsts: usize, rows: i32): bool {
  const width = item(firsts, 1);
  for (let row = 0, first = 0; row < rows; row++, first += width) {
    const start = item(bounds, first);
    let at = item(bounds, first + 1) - 1;
    while (at > start && <u32>load<u8>(text + at) - ZERO > 9) at--;
    if (at === start || item(firsts, row + 1) !== first + width) return false;
  }
  return true;
}

/** The upper half of a double's bits, so that products of halves are exact (Veltkamp's split). */
function upperHalf(value: f64): f64 {
  const spread = value * 134217729;
  return spread - (spread - value);
}

/** As `scaled` in src/io/numbers.ts, which explains it. */
function scaled(whole: i64, decimals: i32): f64 {
  const digits = <f64>whole;
  const power = load<f64>(POWERS_OF_TEN + ((<usize>decimals) << 3));
  const quotient = digits / power;
  if (whole < (<i64>1) << 53) return quotient;
  const product = quotient * power;
  const q = inline.always(upperHalf(quotient));
  const p = inline.always(upperHalf(power));
  const slip = q * p - product + q * (power - p) + (quotient - q) * p + (quotient - q) * (power - p);
  const correction = (digits - product - slip + <f64>(whole - <i64>digits)) / power;
  const value = quotient + correction * (1 - 1e-9);
  return value === quotient + correction * (1 + 1e-9) ? value : NaN;
}

/** The value of eight digits, less their '0's, of which the first is in the lowest byte. */
function eightDigits(digits: u64): u64 {
  const pairs = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  const fours = (pairs * 100 + (pairs >> 16)) & 0x0000ffff0000ffff;
  return (fours * 10000 + (fours >> 32)) & 0xffffffff;
}

/** The top bit of each byte that is not a digit less its '0'. */
function nonDigits(digits: u64): u64 {
  return (digits + 0x7676767676767676) & 0x8080808080808080;
}

/** Reads any number of digits, in runs of up to eight, and writes their mark to `markAt`. */
function longNumber(at: usize, end: usize, markAt: usize): f64 {
  let whole: u64 = 0;
  let count = 0;
  let beforeMark = 0;
  let mark: u32 = 0;
  while (at < end) {
    const digits = load<u64>(at) ^ ZEROS;
    const run = <i32>ctz(nonDigits(digits)) >> 3;
    const shifted = select<u64>(digits << (64 - 8 * run), 0, run > 0);
    const power = load<u64>(WHOLE_POWERS + ((<usize>run) << 3));
    // The product could pass 62 bits.
    if (clz(whole) + clz(power) < 66) break;
    whole = whole * power + inline.always(eightDigits(shifted));
    count += run;
    at += run;
    if (run === 8 || at === end) continue;
    const next = <u32>load<u8>(at);
    if (mark !== 0 || (next !== POINT && next !== COMMA)) break;
    mark = next;
    beforeMark = count;
    at++;
  }
  store<u8>(markAt, mark);
  const decimals = mark === 0 ? 0 : count - beforeMark;
  return at === end && count > 0 && decimals <= MAX_DECIMALS ? inline.always(scaled(whole, decimals)) : NaN;
}

/** The same for one to eight bytes, with no loop. */
function shortNumber(at: usize, length: usize, markAt: usize): f64 {
  // The shift drops what follows the cell, and leaves leading zeros.
  const digits = (load<u64>(at) ^ ZEROS) << (64 - 8 * length);
  const others = nonDigits(digits);
  if (others === 0) {
    store<u8>(markAt, 0);
    return <f64>(<i32>inline.always(eightDigits(digits)));
  }
  const place = ctz(others) - 7;
  const mark = (<u32>(digits >> place) & 255) ^ ZERO;
  store<u8>(markAt, mark);
  if ((others & (others - 1)) !== 0 || (mark !== POINT && mark !== COMMA) || length === 1) return NaN;
  // The digits before the mark move up into its place.
  const joined = (digits & ((<u64>-256) << place)) | ((digits & ((others >> 7) - 1)) << 8);
  return <f64>(<i32>inline.always(eightDigits(joined))) / load<f64>(POWERS_OF_TEN + 56 - <usize>place);
}

/**
 * Writes each cell's value if it is digits with at most a minus and a point or comma, and that mark or 0.
 * Any other cell, and a number that is too long to be sure of, is NaN.
 */
export function readNumbers(text: usize, bounds: usize, cells: i32, values: usize, marks: usize): void {
  for (const last = marks + cells; marks < last; marks++, bounds += 4, values += 8) {
    const start = inline.always(contentStart(text, bounds));
    const end = inline.always(contentEnd(text, bounds));
    const negative = load<u8>(start) === MINUS;
    const at = start + usize(negative);
    const value =
      end - at - 1 < 8
        ? inline.always(shortNumber(at, end - at, marks))
        : inline.always(longNumber(at, end, marks));
    store<u64>(values, reinterpret<u64>(value) | (u64(negative) << 63));
  }
}
