"""What `elr predict` does, in pandas and NumPy: predict_csv.py NETWORK.json IN.csv OUT.csv"""

import json
import sys

import numpy as np
import pandas as pd
from network import half_layer, twice_centred

BLOCK_ROWS = 256
network_path, source, destination = sys.argv[1:]

with open(network_path, encoding="utf-8") as file:
    network = json.load(file)
names = network["names"]
layer = {"weights": np.reshape(network["weights"], (-1, len(names))), "biases": np.array(network["biases"])}
weights, biases = half_layer(layer, np.float32)
beta = np.array(network["beta"], np.float32) / 2
intercept = network["intercept"] + beta.sum(dtype=np.float64)

x = pd.read_csv(source, usecols=names, dtype=np.float32)[names].to_numpy()
scores = np.empty(len(x), np.float32)
block = np.empty((BLOCK_ROWS, len(biases)), np.float32)
for first in range(0, len(x), BLOCK_ROWS):
    part = x[first : first + BLOCK_ROWS]
    np.matmul(twice_centred(part, weights, biases, block[: len(part)]), beta, out=scores[first : first + BLOCK_ROWS])
p = 1 / (1 + np.exp(-scores - np.float32(intercept)))
pd.DataFrame({"label": (p >= 0.5).astype(np.int8), "p_0": 1 - p, "p_1": p}).to_csv(destination, index=False)
