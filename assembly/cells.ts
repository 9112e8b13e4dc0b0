// The cells of delimited ASCII text that has no quotes. Cell k lies between the bytes `bounds[k]` and
// `bounds[k + 1]`, and row r has the cells from `firsts[r]` up to `firsts[r + 1]`.

const NEWLINE: u8 = 10;
const RETURN: u8 = 13;
const QUOTE: u8 = 34;
const COMMA: u32 = 44;
const MINUS: u32 = 45;
const POINT: u32 = 46;
const ZERO: u32 = 48;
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

/** The text is whole lines, and is followed by 64 zeros. Returns the rows, or -1 if it is not plain after all. */
export function findCells(text: usize, length: i32, separator: u8, bounds: usize, firsts: usize): i32 {
  let odd = i8x16.splat(0);
  let cells = 0;
  let rows = 0;
  store<i32>(bounds, -1);
  store<i32>(firsts, 0);
  for (let at = 0; at < length; at += 64) {
    let newlines: u64 = 0;
    let ends: u64 = 0;
    for (let part = 0; part < 64; part += 16) {
      const bytes = v128.load(text + at + part);
      const unwanted = v128.or(i8x16.eq(bytes, i8x16.splat(QUOTE)), i8x16.eq(bytes, i8x16.splat(RETURN)));
      odd = v128.or(odd, v128.or(bytes, unwanted));
      newlines |= (<u64>i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(NEWLINE)))) << part;
      ends |= (<u64>i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(separator)))) << part;
    }
    for (ends |= newlines; ends !== 0; ends &= ends - 1) {
      const bit = ctz(ends);
      store<i32>(bounds + ((<usize>++cells) << 2), at + <i32>bit);
      // Written for every cell and kept for a line's last, which spares a branch.
      store<i32>(firsts + ((<usize>rows) << 2), cells, 4);
      rows += <i32>(newlines >> bit) & 1;
    }
  }
  return i8x16.bitmask(odd) === 0 ? rows : -1;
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

/** As `scaled` in src/data/read/numbers.ts, which explains it. */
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

/**
 * Writes each cell's value if it is digits with at most a minus and a point or comma, and that mark or 0.
 * Any other cell, and a number that is too long to be sure of, is NaN.
 */
export function readNumbers(text: usize, bounds: usize, cells: i32, values: usize, marks: usize): void {
  for (let cell = 0; cell < cells; cell++) {
    const end = text + item(bounds, cell + 1);
    let at = text + item(bounds, cell) + 1;
    const negative = load<u8>(at) === MINUS;
    at += usize(negative);
    let whole: u64 = 0;
    let count = 0;
    let beforeMark = 0;
    let mark: u32 = 0;
    while (at < end) {
      const digits = load<u64>(at) ^ 0x3030303030303030;
      const run = <i32>ctz((digits + 0x7676767676767676) & 0x8080808080808080) >> 3;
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
    let value = NaN;
    const decimals = mark === 0 ? 0 : count - beforeMark;
    if (at === end && count > 0 && decimals <= MAX_DECIMALS) value = inline.always(scaled(whole, decimals));
    store<u64>(values + ((<usize>cell) << 3), reinterpret<u64>(value) | (u64(negative) << 63));
    store<u8>(marks + cell, mark);
  }
}
