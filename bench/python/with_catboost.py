"""CatBoost's task."""

from arena import fit_tables
from catboost import CatBoostClassifier, CatBoostRegressor


def fit_default(x, y, classes):
    learner = CatBoostClassifier if classes else CatBoostRegressor
    categories = list(x.select_dtypes("category"))
    model = learner(thread_count=1, verbose=False, allow_writing_files=False, cat_features=categories).fit(x, y)
    predict = model.predict_proba if classes else model.predict
    return lambda rows: predict(rows, thread_count=1)


def default(job):
    return fit_tables(job, fit_default)
