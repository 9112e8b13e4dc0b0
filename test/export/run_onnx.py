"""Checks and runs ONNX files. It reads a JSON list of { path, columns } and writes a result for each."""
import json
import sys
import time

import numpy as np
import onnx
import onnxruntime


def run(path, columns):
    model = onnx.load(path)
    onnx.checker.check_model(model, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    metadata = {key: json.loads(text) for key, text in session.get_modelmeta().custom_metadata_map.items()}
    # JSON has no NaN or infinity, so numbers come and go as text.
    feed = {
        each["name"]: np.array(columns[each["column"]], dtype=object if each["type"] == "category" else np.float64)
        for each in metadata["inputs"]
    }
    names = [output.name for output in session.get_outputs()]

    def outputs(rows):
        arrays = session.run(names, {name: values[:rows] for name, values in feed.items()})
        return {
            name: {"shape": array.shape, "values": [repr(value) for value in array.ravel().tolist()]}
            for name, array in zip(names, arrays)
        }

    def seconds():
        start = time.process_time()
        session.run(names, feed)
        return time.process_time() - start

    return {
        "metadata": metadata,
        "domains": sorted({node.domain for node in model.graph.node}),
        "all": outputs(None),
        "first": outputs(1),
        "none": outputs(0),
        "seconds": seconds(),
    }


def attempt(job):
    try:
        return run(**job)
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


json.dump([attempt(job) for job in json.load(sys.stdin)], sys.stdout)
