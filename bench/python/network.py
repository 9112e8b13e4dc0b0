"""The hidden layer in NumPy, computed in place."""

import numpy as np


def half_layer(layer, dtype):
    """Weights and biases for `twice_centred`."""
    return np.ascontiguousarray(layer["weights"].T / 2, dtype), (layer["biases"] / 2).astype(dtype)


def twice_centred(x, weights, biases, out=None):
    """2 * sigmoid(t) - 1, as tanh(t / 2): one vectorised ufunc where the sigmoid needs three."""
    out = np.matmul(x, weights, out=out)
    out += biases
    return np.tanh(out, out=out)


def scorer(layer, beta, intercept, block_rows=256):
    """A function from f32 rows to probabilities. It works in blocks that stay in the cache."""
    weights, biases = half_layer(layer, np.float32)
    beta = np.array(beta, np.float32) / 2
    intercept = np.float32(intercept + beta.sum(dtype=np.float64))
    block = np.empty((block_rows, len(biases)), np.float32)

    def probabilities(x):
        scores = np.empty(len(x), np.float32)
        for first in range(0, len(x), block_rows):
            part = x[first : first + block_rows]
            features = twice_centred(part, weights, biases, block[: len(part)])
            np.matmul(features, beta, out=scores[first : first + block_rows])
        return 1 / (1 + np.exp(-scores - intercept))

    return probabilities
