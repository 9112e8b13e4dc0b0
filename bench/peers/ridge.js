// What the JavaScript peers' fits share. LS-ELR is a ridge regression of z = 4(y − ½) on φ, with a penalty
// of 4/γ and a free bias.

function dot(a, from, b, at, length) {
  let [even, odd, k] = [0, 0, 0];
  for (; k + 1 < length; k += 2) {
    even += a[from + k] * b[at + k];
    odd += a[from + k + 1] * b[at + k + 1];
  }
  return even + odd + (k < length ? a[from + k] * b[at + k] : 0);
}

/**
 * Solves for the units' weights and then the bias, given the lower triangle of the Gram matrix of [φ, 1, z],
 * which it overwrites. It is for the libraries that have no Cholesky factorisation, or a slower one than this.
 */
export function solveRidge(gram, units, gamma) {
  const size = units + 2;
  for (let j = 0; j < units; j++) gram[j * size + j] += 4 / gamma;
  // Factorising the row of z too is the forward substitution.
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= Math.min(i, units); j++) {
      const rest = gram[i * size + j] - dot(gram, i * size, gram, j * size, j);
      gram[i * size + j] = i === j ? Math.sqrt(rest) : rest / gram[j * size + j];
    }
  }
  const beta = gram.slice((size - 1) * size, size * size - 1);
  for (let i = units; i >= 0; i--) {
    beta[i] /= gram[i * size + i];
    for (let j = 0; j < i; j++) beta[j] -= beta[i] * gram[i * size + j];
  }
  return beta;
}

/** The scores of the probe rows under a fitted β, by plain loops. */
export const probeScores =
  ({ probe: { data, rows, cols }, layer: { weights, biases } }) =>
  (beta) =>
    Array.from({ length: rows }, (_, i) =>
      biases.reduce(
        (score, bias, j) =>
          score + beta[j] / (1 + Math.exp(-bias - dot(data, i * cols, weights.data, j * cols, cols))),
        beta[biases.length],
      ),
    );
