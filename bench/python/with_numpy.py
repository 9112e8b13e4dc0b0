"""NumPy and LAPACK's tasks."""

import numpy as np
from network import half_layer, scorer, twice_centred
from scipy import linalg

BLOCK_ROWS = 4096


def fit(job):
    dtype = np.dtype(job["dtype"])
    x, y = job["x"].astype(dtype), job["y"]
    weights, biases = half_layer(job["layer"], dtype)
    units = len(biases)

    def run():
        z = (4 * (y - 0.5)).astype(dtype)
        sides = np.stack([np.ones_like(z), z])
        gram, cross = np.zeros((units, units)), np.zeros((2, units))
        block, product = np.empty((BLOCK_ROWS, units), dtype), np.empty((units, units), dtype)
        for first in range(0, len(x), BLOCK_ROWS):
            part = x[first : first + BLOCK_ROWS]
            t = twice_centred(part, weights, biases, block[: len(part)])
            gram += np.matmul(t.T, t, out=product)  # NumPy sees the transpose, and calls syrk.
            cross += sides[:, first : first + BLOCK_ROWS] @ t
        mean, z_mean = cross[0] / len(x), z.mean(dtype=np.float64)
        gram -= np.outer(cross[0], mean)
        # Features twice as large need four times the penalty.
        gram.flat[:: units + 1] += 4 * 4 / job["gamma"]
        factor = linalg.cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
        beta = linalg.cho_solve(factor, cross[1] - cross[0] * z_mean, check_finite=False)
        return beta, z_mean - mean @ beta

    return run, lambda model: twice_centred(job["probe"], weights, biases) @ model[0] + model[1]


def score(job):
    probabilities, x = scorer(job["layer"], job["beta"], job["intercept"]), job["x"].astype(np.float32)
    return lambda: probabilities(x), np.asarray


def cholesky(job):
    a, b = np.asfortranarray(job["a"]), job["b"]

    def run():
        factor = linalg.cho_factor(a, lower=True, check_finite=False)
        return linalg.cho_solve(factor, b, check_finite=False)

    return run, np.asarray


def lu(job):
    a, b = np.asfortranarray(job["a"]), job["b"]
    return lambda: linalg.lu_solve(linalg.lu_factor(a, check_finite=False), b, check_finite=False), np.asarray
