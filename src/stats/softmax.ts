/** Replaces `outputs` scores with their probabilities, and returns the logarithm of the softmax's divisor. */
export function softmax(scores: Float64Array, at: number, outputs: number): number {
  // With one output, the other class has a score of 0.
  let largest = outputs === 1 ? 0 : -Infinity;
  for (let k = 0; k < outputs; k++) largest = Math.max(largest, scores[at + k]);
  let total = outputs === 1 ? Math.exp(-largest) : 0;
  for (let k = 0; k < outputs; k++) {
    scores[at + k] = Math.exp(scores[at + k] - largest);
    total += scores[at + k];
  }
  for (let k = 0; k < outputs; k++) scores[at + k] /= total;
  return largest + Math.log(total);
}
