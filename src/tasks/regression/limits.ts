// The limits of a regressor's predictions, which no input can take it beyond.

export type Range = readonly [low: number, high: number];

/** A prediction may lie this share of the targets' range beyond it, so that a trend can be followed a little way. */
const MARGIN = 3 / 8;

/**
 * Widens a range to multiples of a power of two, which is at most an eighth of `width`. Its ends are then no longer
 * the values of two rows. Neither end crosses 0.
 */
export function roundedOutward([low, high]: Range, width: number): Range {
  const step = 2 ** Math.floor(Math.log2(width / 8));
  return step > 0 ? [Math.floor(low / step) * step, Math.ceil(high / step) * step] : [low, high];
}

/** The limits for a target with this range. A target that never changes its sign gets no prediction that does. */
export function limitsOf([low, high]: Range): Range {
  const margin = MARGIN * (high - low);
  return roundedOutward(
    [Math.max(low - margin, low >= 0 ? 0 : -Infinity), Math.min(high + margin, high <= 0 ? 0 : Infinity)],
    high - low,
  );
}
