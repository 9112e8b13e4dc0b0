// The third step of a fit: from sums to output weights.
//
// LS-ELR's dual system (Eq 12) is ridge regression of 4(y − ½) on φ with a free bias, so it is solved here as
// that positive definite system of one row a feature. ELM (Eq 15) is the same with no bias.

import { type Matrix, solveDefinite, zeros } from '../../engine/dense.js';
import { featureCount, hiddenCount, type Layer, type Readout } from '../../engine/network.js';
import { triangleRow } from '../../engine/panel.js';
import type { Steps } from '../../engine/steps.js';
import { dot } from '../../linalg/matrix.js';
import { BIAS, type Targets } from '../../tasks/targets.js';
import type { FoldGrams } from './accumulate.js';
import type { Variant } from './spec.js';

export interface System {
  readonly layer: Layer;
  readonly sums: Omit<FoldGrams, 'folds'>;
  readonly targets: Pick<Targets, 'mixes' | 'offsets'>;
  readonly variant: Variant;
  readonly ridge: number;
  /** The sums of a fold to leave out. */
  readonly without?: Float64Array;
}

/** Entry (i, j) of the sums, for i ≥ j. */
export function entryOf({ sums, without }: System): (i: number, j: number) => number {
  return (i, j) => sums.total[triangleRow(i) + j] - (without ? without[triangleRow(i) + j] : 0);
}

/**
 * The ridge in the sums' units. With a fold left out it shrinks as the rows' weight does, so that the fold's
 * scores are on the scale of the final model's.
 */
export function scaledRidge(system: System): number {
  const bias = featureCount(system.layer);
  const share = entryOf(system)(bias, bias) / system.sums.total[triangleRow(bias) + bias];
  return system.ridge * system.sums.unit * share;
}

/** The products of the variant's features and the bias with each target, and `spare` empty columns. */
export function rightSides(system: System, spare: number): Matrix {
  const { mixes } = system.targets;
  const { first } = system.variant;
  const bias = featureCount(system.layer);
  const entry = entryOf(system);
  const sides = zeros(bias + 1 - first, mixes.length + spare);
  mixes.forEach((mix, k) => {
    mix.forEach((factor, extra) => {
      if (factor === 0) return;
      for (let j = first; j <= bias; j++)
        sides.data[(j - first) * sides.cols + k] += factor * entry(bias + extra, j);
    });
  });
  return sides;
}

/** A solution has a column for each output, and a row for each of the variant's features and then the bias. */
export function toReadout({ targets }: System, { data, rows, cols }: Matrix): Readout {
  const features = rows - 1;
  const coefficients = new Float64Array(targets.offsets.length * features);
  const intercepts = Float64Array.from(targets.offsets, (offset, k) => {
    for (let j = 0; j < rows - 1; j++) coefficients[k * features + j] = data[j * cols + k];
    return offset + BIAS * data[(rows - 1) * cols + k];
  });
  return { coefficients, intercepts };
}

export function* solveRidge(system: System, freeBias: boolean): Steps<Readout> {
  const { sums, variant, without } = system;
  const { first, penalties } = variant;
  const { total } = sums;
  const ridge = scaledRidge(system);
  const sides = rightSides(system, freeBias ? 0 : 1);
  const { rows, cols } = sides;
  // The features are φ − ½. So a model with no bias of its own has, on the bias column, the sum of its hidden
  // units' weights: a constraint cᵀθ = 0, which takes one more right-hand side.
  const hidden = hiddenCount(system.layer) - first;
  const constraint = (j: number): number => (j < hidden ? 1 : j === rows - 1 ? -1 : 0);
  if (!freeBias) for (let j = 0; j < rows; j++) sides.data[(j + 1) * cols - 1] = constraint(j);

  const solution = yield* solveDefinite((i, into, at) => {
    const from = triangleRow(first + i) + first;
    if (without) for (let j = 0; j <= i; j++) into[at + j] = total[from + j] - without[from + j];
    else into.set(total.subarray(from, from + i + 1), at);
    if (i < rows - 1) into[at + i] += ridge * penalties[first + i];
  }, sides);

  const { data } = solution;
  const violation = (k: number): number => {
    let sum = 0;
    for (let j = 0; j < rows; j++) sum += constraint(j) * data[j * cols + k];
    return sum;
  };
  for (let k = 0; !freeBias && k < cols - 1; k++) {
    const multiplier = violation(k) / violation(cols - 1);
    for (let j = 0; j < rows; j++) data[j * cols + k] -= multiplier * data[(j + 1) * cols - 1];
  }
  return toReadout(system, solution);
}

/** Σ weight·(target − score)² over the rows behind `triangle`, for each output and added up. No row is needed. */
export function squaredError(
  system: System,
  { coefficients, intercepts }: Readout,
  triangle: Float64Array,
): number {
  const { variant, targets, sums } = system;
  const features = coefficients.length / intercepts.length;
  let error = 0;
  targets.mixes.forEach((mix, k) => {
    // A row's error is its features and extra columns times these.
    const factors = new Float64Array(features + mix.length);
    factors.set(coefficients.subarray(k * features, (k + 1) * features));
    factors.set(
      mix.map((factor) => -factor),
      features,
    );
    factors[features] += (intercepts[k] - targets.offsets[k]) / BIAS;
    factors.forEach((factor, i) => {
      const from = triangleRow(variant.first + i) + variant.first;
      error += factor * (2 * dot(triangle.subarray(from, from + i), factors) + factor * triangle[from + i]);
    });
  });
  return error / sums.unit;
}
