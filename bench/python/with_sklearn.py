"""scikit-learn's tasks."""

import time
import warnings

import numpy as np
from network import half_layer, twice_centred
from sklearn import set_config
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

set_config(assume_finite=True)
# Whether a solver converged is judged from its scores.
warnings.simplefilter("ignore")

# sag, saga and liblinear are for sparse or small data, and take many times longer on a dense phi.
# The usual winner is first, so that the search gives up on the others sooner.
SOLVERS = ["newton-cholesky", "newton-cg", "lbfgs"]
TOLERANCES = [1e-4, 3e-5, 1e-5, 3e-6, 1e-6, 1e-7, 1e-8]


def logistic_with(job, solver, dtype, tol):
    x = job["x"].astype(dtype)
    layer = half_layer(job["layer"], dtype)

    def run():
        # Features twice as large need four times the penalty.
        model = LogisticRegression(C=job["gamma"] / 4, solver=solver, tol=tol, max_iter=5000)
        return model.fit(twice_centred(x, *layer), job["y"])

    def read(model):
        return model.decision_function(twice_centred(job["probe"], *layer))

    return run, read, f"{solver}, {dtype}, tol {tol:g}"


def logistic(job):
    """The fastest solver and precision, at the loosest tolerance that comes within `limit` of the optimum."""
    best, best_seconds = None, np.inf
    for dtype in ["float32", "float64"]:
        for solver in SOLVERS:
            for tol in TOLERANCES:
                run, read, note = logistic_with(job, solver, dtype, tol)
                start = time.perf_counter()
                model = run()
                seconds = time.perf_counter() - start
                if seconds > best_seconds:
                    break
                if np.abs(read(model) - job["optimum"]).mean() <= job["limit"]:
                    best, best_seconds = (run, read, note), seconds
                    break
        # f64 is slower, so it is tried only if f32 cannot come near enough.
        if best:
            return best
    raise RuntimeError("No solver reached the optimum that ours found.")


def classifier(job, model):
    return lambda: model.fit(job["x"], job["y"]), lambda fitted: fitted.decision_function(job["probe"])


def boosting(job):
    return classifier(job, HistGradientBoostingClassifier(random_state=1))


def svm(job):
    return classifier(job, SVC(kernel="rbf", cache_size=2000))
