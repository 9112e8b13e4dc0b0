// Plain numbers, read straight from a file's text without making a string of each.

const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const POINT = 46;

/** The upper half of a double's bits, so that products of halves are exact (Veltkamp's split). */
export function upperHalf(value: number): number {
  const spread = value * (2 ** 27 + 1);
  return spread - (spread - value);
}

/**
 * The double nearest to a whole number over 10^decimals, or NaN in the rare case that this cannot tell.
 * `digits` is the whole number as summed in doubles, and `low` is its last 32 bits, exactly.
 */
function scaled(digits: number, low: number, decimals: number): number {
  if (decimals > 22 || digits > 1e22) return Number.NaN;
  const power = POWERS_OF_TEN[decimals];
  // With both operands exact, the one rounding of the quotient gives the nearest double.
  return digits <= Number.MAX_SAFE_INTEGER
    ? digits / power
    : longQuotient(digits, (low - (digits | 0)) | 0, power);
}

/** (digits + lost) / power, for the 17 digits that programs write, which `Number` is slow to read. */
function longQuotient(digits: number, lost: number, power: number): number {
  const quotient = digits / power;
  const product = quotient * power;
  const q = upperHalf(quotient);
  const p = upperHalf(power);
  // What rounding took from the product (Dekker), which gives the remainder of the division exactly.
  const slip = q * p - product + q * (power - p) + (quotient - q) * p + (quotient - q) * (power - p);
  const correction = (digits - product - slip + lost) / power;
  const value = quotient + correction * (1 - 1e-9);
  return value === quotient + correction * (1 + 1e-9) ? value : Number.NaN;
}

/**
 * Reads `text[start..end)` if it is a plain number such as `-12.5` or `1e-3`, and otherwise gives NaN.
 * `mark` is the character code of the decimal mark, or 0 to take whole numbers only.
 */
export function plainNumber(text: string, start: number, end: number, mark: number): number {
  const negative = text.charCodeAt(start) === 45;
  const first = negative ? start + 1 : start;
  let digits = 0;
  let low = 0;
  let markAt = -1;
  for (let at = first; at < end; at++) {
    const code = text.charCodeAt(at);
    if (code >= 48 && code <= 57) {
      digits = digits * 10 + (code - 48);
      low = (Math.imul(low, 10) + code - 48) | 0;
    } else if (code === mark && markAt < 0 && mark !== 0) markAt = at;
    else return (code | 32) === 101 && at > first ? longNumber(text, start, end, mark) : Number.NaN;
  }
  if (end - first <= (markAt < 0 ? 0 : 1)) return Number.NaN;
  const value = scaled(digits, low, markAt < 0 ? 0 : end - markAt - 1);
  if (Number.isNaN(value)) return longNumber(text, start, end, mark);
  return negative ? -value : value;
}

function longNumber(text: string, start: number, end: number, mark: number): number {
  const value = mark === POINT ? Number(text.slice(start, end)) : Number.NaN;
  return Number.isFinite(value) ? value : Number.NaN;
}
