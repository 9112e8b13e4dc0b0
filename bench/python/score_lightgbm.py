"""Scoring with LightGBM's models. They are fitted before the timing starts."""

import lightgbm as lgb
import numpy as np
from with_lightgbm import fit_bagged


def bagged(job):
    predict = fit_bagged(job["x"], job["y"], 2)
    rows = job["probe"].astype(np.float32)
    return lambda: predict(rows), np.asarray


def each_row(job):
    """A default model in native onnxruntime, with a fixed shape and no ZipMap, as its converter's docs advise."""
    import onnxmltools
    import onnxruntime
    from onnxmltools.convert.common.data_types import FloatTensorType

    model = lgb.train({"objective": "binary", "num_threads": 1, "verbose": -1}, lgb.Dataset(job["x"], job["y"]))
    rows = job["probe"].astype(np.float32)
    shape = FloatTensorType([1, rows.shape[1]])
    graph = onnxmltools.convert_lightgbm(model, initial_types=[("x", shape)], zipmap=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options, providers=["CPUExecutionProvider"])
    feeds = [{"x": row[np.newaxis]} for row in rows]
    outputs = ["probabilities"]
    return (
        lambda: [session.run(outputs, feed) for feed in feeds],
        lambda results: np.array([probabilities[0, 1] for (probabilities,) in results]),
        f"{model.num_trees()} trees, called from Python",
    )
