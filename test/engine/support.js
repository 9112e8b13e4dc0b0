import { identityScaling } from '../../src/engine/matrix-kernels.ts';
import { featureCount } from '../../src/engine/network.ts';
import { restoreLayer } from '../../src/features/layer.ts';
import { dot, normals, range, sigmoid } from '../support/plain.js';

const doubles = (rows) => Float64Array.from(rows.flat());

/** A layer in the engine's form, and the centred features of a row computed from its definition. */
export function network(
  { inputs, sigmoids = 0, gaussians = 0, cosines = 0, axes = 0, linear = false },
  precision,
) {
  const shrunk = (rows, seed) =>
    normals(rows, inputs, seed).map((row) => row.map((v) => v / Math.sqrt(inputs)));
  const [slopes, directions, centres] = [shrunk(sigmoids, 2), shrunk(axes, 3), normals(gaussians, inputs, 4)];
  const offsets = normals(1, sigmoids, 5)[0];
  const [waves, phases] = [shrunk(cosines, 7), normals(1, cosines, 8)[0]];
  const diagonal = range(inputs).map((k) => (k % 3) / inputs + 0.01);
  const falloffs = range(gaussians).map((j) => (0.1 + (j % 5) / 10) / (1 + axes / 2));
  const linearGains = linear ? range(inputs).map((k) => 0.05 + (k % 4) / 100) : [];
  const metric = (v) =>
    v.map((value, k) => directions.reduce((sum, axis) => sum + axis[k] * dot(axis, v), diagonal[k] * value));
  const squaredLength = (v) => dot(v, metric(v));
  const layer = restoreLayer(
    {
      weights: doubles([
        ...slopes,
        ...centres.map((c, j) => metric(c).map((value) => 2 * falloffs[j] * value)),
      ]),
      biases: doubles([offsets, centres.map((c, j) => -falloffs[j] * squaredLength(c))]),
      falloffs: doubles(falloffs),
      diagonal: doubles(diagonal),
      axes: doubles(directions),
      cosineWeights: doubles(waves),
      cosineBiases: doubles(phases),
      linearGains: doubles(linearGains),
    },
    inputs,
  );
  const featuresOf = (row) => [
    ...slopes.map((w, j) => sigmoid(dot(w, row) + offsets[j]) - 0.5),
    ...centres.map((c, j) => Math.exp(-falloffs[j] * squaredLength(row.map((v, k) => v - c[k]))) - 0.5),
    ...waves.map((w, j) => Math.cos(dot(w, row) + phases[j]) / 2),
    ...linearGains.map((gain, k) => gain * row[k]),
  ];
  return { spec: { scaling: identityScaling(inputs), layer, precision }, featuresOf };
}

/** Output weights of length about 1, and the scores that they give a row of features. */
export function readoutFor({ layer }, outputs) {
  const features = featureCount(layer);
  const rows = normals(outputs, features, 6).map((row) => row.map((value) => value / Math.sqrt(features)));
  return {
    readout: { coefficients: doubles(rows), intercepts: doubles(range(outputs).map((k) => k - 0.25)) },
    scoresOf: (phi) => rows.map((row, k) => dot(row, phi) + k - 0.25),
  };
}
