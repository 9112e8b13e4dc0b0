"""LightGBM's tasks."""

import lightgbm as lgb
import numpy as np
from arena import fit_tables

COMMON = {"num_threads": 1, "verbose": -1}
BAGS = 5


def objective(classes):
    if classes > 2:
        return {"objective": "multiclass", "num_class": classes}
    return {"objective": "binary" if classes else "l2"}


def fit_default(x, y, classes):
    model = lgb.train({**COMMON, **objective(classes)}, lgb.Dataset(x, y))
    return lambda rows: model.predict(rows, num_threads=1)


def fit_bagged(x, y, classes):
    """Five models, each stopped early on its own fifth of the rows. They share one binning of the table."""
    settings = {**COMMON, **objective(classes), "learning_rate": 0.05, "feature_fraction": 0.7}
    whole, bags = lgb.Dataset(x, y, params=settings), np.arange(len(y)) % BAGS
    models = [
        lgb.train(
            settings,
            whole.subset(np.flatnonzero(bags != bag).tolist()),
            2000,
            valid_sets=[whole.subset(np.flatnonzero(bags == bag).tolist())],
            callbacks=[lgb.early_stopping(40, verbose=False)],
        )
        for bag in range(BAGS)
    ]
    return lambda rows: np.mean([model.predict(rows, num_threads=1) for model in models], axis=0)


def to_matrix(x):
    """LightGBM scores a matrix faster than a data frame."""
    columns = [x[name].cat.codes if x[name].dtype == "category" else x[name] for name in x]
    return np.column_stack(columns).astype(np.float64)


def default(job):
    return fit_tables(job, fit_default, to_matrix)


def bagged(job):
    return fit_tables(job, fit_bagged, to_matrix)


def fit(job):
    settings = {**COMMON, "objective": "binary", "num_leaves": 2 ** job["depth"], "max_bin": job["bins"]}
    return (
        lambda: lgb.train(settings, lgb.Dataset(job["x"], job["y"]), job["trees"]),
        lambda model: model.predict(job["probe"], raw_score=True),
    )
