"""The peers' side of the arena's cases. ours/arena.js is the same for this package."""

import time
from statistics import geometric_mean

import numpy as np
import pandas as pd

TARGET = "y"
FOLDS = 3
LEAST_PROBABILITY = 1e-6
SCORING_SECONDS = 0.1


def read_table(table):
    """The first fold: training inputs and targets, test inputs and targets, and the number of classes or 0."""
    x = pd.read_csv(table["path"], keep_default_na=False, na_values=["", "NA"])
    y, classes = x.pop(TARGET).to_numpy(), 0
    if table["task"] != "regression":
        y, labels = pd.factorize(y)
        classes = len(labels)
    # LightGBM refuses some characters in names, and CatBoost a category that is missing.
    x.columns = [f"x{at}" for at in range(x.shape[1])]
    for name in x.select_dtypes(exclude=["number", "bool"]):
        x[name] = x[name].fillna("").astype(str).astype("category")
    test = np.arange(len(x)) % FOLDS == 0
    return x[~test], y[~test], x[test], y[test], classes


def test_loss(predicted, y, classes):
    if not classes:
        return np.sqrt(np.mean((predicted - y) ** 2))
    own = np.where(y == 1, predicted, 1 - predicted) if predicted.ndim == 1 else predicted[np.arange(len(y)), y]
    return -np.log(np.maximum(own, LEAST_PROBABILITY)).mean()


def time_scoring(predict, x):
    start, calls = time.perf_counter(), 0
    while (seconds := time.perf_counter() - start) < SCORING_SECONDS:
        predict(x)
        calls += 1
    return seconds / calls / len(x)


def fit_tables(job, fit, prepare=lambda x: x):
    """`fit(x, y, classes)` returns the function that predicts, whose rows have been through `prepare`."""
    splits = [read_table(table) for table in job["tables"]]
    fitting, scoring, losses = [], [], []

    def run():
        models = []
        for x, y, _, _, classes in splits:
            start = time.process_time()
            models.append(fit(x, y, classes))
            fitting.append(time.process_time() - start)
        return models

    def read(models):
        for predict, (_, _, frame, y, classes) in zip(models, splits):
            x = prepare(frame)
            losses.append(test_loss(predict(x), y, classes))
            scoring.append(time_scoring(predict, x))
        return np.array(losses)

    def measure():
        by_table = {
            table["name"]: {"seconds": seconds, "loss": float(loss)}
            for table, seconds, loss in zip(job["tables"], fitting, losses)
        }
        return {"seconds": geometric_mean(fitting), "scoring": geometric_mean(scoring), "byTable": by_table}

    return run, read, measure
