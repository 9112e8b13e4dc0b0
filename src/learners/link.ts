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

/** The largest log-odds at which neither probability rounds to 0 or 1. */
const SURE = 36;

/** Writes `rows` × classes probabilities from `out[at]` on. It may overwrite the scores. */
export function applyLink(
  link: Link,
  positive: number,
  scores: Float64Array,
  rows: number,
  out: Float32Array | Float64Array,
  at: number,
): void {
  const outputs = link.length;
  for (let row = 0; row < rows; row++) {
    if (outputs === 1) {
      const probability = sigmoid(Math.max(-SURE, Math.min(SURE, logitOf(link[0], scores[row]))));
      out[at + row * 2 + positive] = probability;
      out[at + row * 2 + 1 - positive] = 1 - probability;
      continue;
    }
    const first = row * outputs;
    let largest = -Infinity;
    let total = 0;
    for (let k = 0; k < outputs; k++) {
      scores[first + k] = logitOf(link[k], scores[first + k]);
      largest = Math.max(largest, scores[first + k]);
    }
    for (let k = 0; k < outputs; k++) {
      scores[first + k] = Math.exp(scores[first + k] - largest);
      total += scores[first + k];
    }
    for (let k = 0; k < outputs; k++) out[at + first + k] = scores[first + k] / total;
  }
}

/** The probabilities of all the scores' rows. */
export function probabilitiesOf(link: Link, positive: number, scores: Float64Array): Float64Array {
  const rows = scores.length / link.length;
  const out = new Float64Array(rows * Math.max(2, link.length));
  applyLink(link, positive, scores.slice(), rows, out, 0);
  return out;
}
