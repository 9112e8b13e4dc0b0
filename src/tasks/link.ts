/** From one raw score to a logit: a line through (knot, level) whose slope may change there. */
export type Curve = readonly [knot: number, level: number, slopeBelow: number, slopeAbove: number];

/**
 * From raw scores to probabilities. One curve gives the positive class's log-odds; several give a softmax.
 * A regression has none.
 */
export type Link = readonly Curve[];

/** The link that only multiplies each score by `slope`. */
export const plainLink = (outputs: number, slope: number): Link =>
  Array.from({ length: outputs }, (): Curve => [0, 0, slope, slope]);

export function logitOf(curve: Curve, score: number): number {
  const past = score - curve[0];
  return curve[1] + past * curve[past < 0 ? 2 : 3];
}

export const sigmoid = (logit: number): number => 1 / (1 + Math.exp(-logit));

/** Beyond these log-odds, a probability would round to 0 or 1. */
export const MAX_LOGIT = 36;

/** The probability that a curve gives a raw score. It is never exactly 0 or 1. */
export const probabilityOf = (curve: Curve, score: number): number =>
  sigmoid(Math.max(-MAX_LOGIT, Math.min(MAX_LOGIT, logitOf(curve, score))));

export const isSoundLink = (link: Link, outputs: number): boolean =>
  link.length === outputs && link.every((curve) => curve.length === 4 && curve.every(Number.isFinite));
