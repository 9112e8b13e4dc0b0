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
