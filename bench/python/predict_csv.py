"""What `elr predict` does, with NumPy: predict_csv.py pandas|polars NETWORK.json IN.csv OUT.csv"""

import json
import os
import sys

import numpy as np
from network import scorer

library, network_path, source, destination = sys.argv[1:]

with open(network_path, encoding="utf-8") as file:
    network = json.load(file)
names = network["names"]
layer = {"weights": np.reshape(network["weights"], (-1, len(names))), "biases": np.array(network["biases"])}
probabilities = scorer(layer, network["beta"], network["intercept"])


def results(x):
    p = probabilities(x)
    return {"label": (p >= 0.5).astype(np.int8), "p_0": 1 - p, "p_1": p}


if library == "polars":
    # Polars reads its number of threads when it is imported.
    os.environ["POLARS_MAX_THREADS"] = "1"
    import polars as pl

    table = pl.read_csv(source, columns=names, schema_overrides=dict.fromkeys(names, pl.Float32))
    pl.DataFrame(results(table.select(names).to_numpy())).write_csv(destination)
else:
    import pandas as pd

    table = pd.read_csv(source, usecols=names, dtype=np.float32)
    pd.DataFrame(results(table[names].to_numpy())).to_csv(destination, index=False)
