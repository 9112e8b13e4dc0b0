// Scoring in plain JavaScript, for hosts that forbid WebAssembly. It follows network.ts to the letter.

import { ACTIVATIONS } from './activations.js';
import type { Floats } from './feature-map.js';
import {
  type FeatureSpec,
  featureCount,
  metricOf,
  type Readout,
  SCALING_FIELDS,
  type Scaling,
  unitCount,
} from './network.js';

export function encodeValue(scaling: Scaling, column: number, raw: number): number {
  const at = column * SCALING_FIELDS;
  const clipped = Math.min(Math.max(Number.isNaN(raw) ? scaling[at] : raw, scaling[at + 1]), scaling[at + 2]);
  const u = (clipped - scaling[at + 3]) * scaling[at + 4];
  return (scaling[at + 5] ? Math.asinh(u) : u) * scaling[at + 6] + scaling[at + 7];
}

function dot(matrix: Float64Array, row: number, x: Float64Array): number {
  let sum = 0;
  for (let k = 0, at = row * x.length; k < x.length; k++) sum += matrix[at + k] * x[k];
  return sum;
}

export function scorePlainly(
  { scaling, layer }: FeatureSpec,
  { coefficients, intercepts }: Readout,
  raw: Floats,
  rows: number,
  out: Float64Array,
): boolean {
  const { diagonal, axes } = metricOf(layer);
  const x = new Float64Array(layer.inputs);
  const phi = new Float64Array(featureCount(layer));
  for (let row = 0; row < rows; row++) {
    let length = 0;
    for (let k = 0; k < x.length; k++) {
      const value = raw[row * x.length + k];
      if (Math.abs(value) === Infinity) return false;
      x[k] = encodeValue(scaling, k, value);
      length += diagonal[k] * x[k] * x[k];
    }
    for (let j = 0; j * x.length < axes.length; j++) length += dot(axes, j, x) ** 2;
    let to = 0;
    for (const block of layer.blocks) {
      const { kind, weights, biases, factors } = block;
      const { plain } = ACTIVATIONS[kind];
      for (let j = 0, units = unitCount(block); j < units; j++)
        phi[to++] = plain(weights.length > 0 ? dot(weights, j, x) + biases[j] : x[j], factors[j], length);
    }
    for (let k = 0; k < intercepts.length; k++) {
      out[row * intercepts.length + k] = dot(coefficients, k, phi) + intercepts[k];
    }
  }
  return true;
}
