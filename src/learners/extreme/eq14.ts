// The paper's large-scale system exactly as printed. It is another estimator than Eq 12: its last row makes
// only the projection of α on φ's columns sum to zero, and that needs the inverse of φᵀφ.

import type { Warning } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { type LuFactors, luFactor, luSubstitute, type Matrix, zeros } from '../../engine/dense.js';
import type { Readout } from '../../engine/network.js';
import { hiddenCount } from '../../engine/network.js';
import { dot } from '../../linalg/matrix.js';
import { BIAS } from '../../tasks/targets.js';
import { entryOf, rightSides, type System, scaledRidge, toReadout } from './ridge.js';

/** Past these condition numbers, the last row is decided by rounding. */
const ILL_CONDITIONED = { fast: 1e9, f64: 1e12 };

const column = (data: Float64Array): Matrix => ({ data, rows: data.length, cols: 1 });

/** The trace over the smallest eigenvalue, which a few steps of inverse iteration estimate. */
function conditionNumber(gram: Matrix, factors: LuFactors): number {
  let vector: Float64Array = new Float64Array(gram.rows).map((_, i) => Math.sin(i + 1));
  let growth = 1;
  for (let step = 0; step < 3; step++) {
    const length = Math.sqrt(dot(vector, vector));
    vector = luSubstitute(factors, column(vector.map((value) => value / length))).data;
    growth = Math.sqrt(dot(vector, vector));
  }
  return growth * vector.reduce((trace, _, i) => trace + gram.data[i * (gram.rows + 1)], 0);
}

export function solveEq14(system: System, warn?: (warning: Warning) => void): Readout {
  const { first, penalties } = system.variant;
  const entry = entryOf(system);
  const sides = rightSides(system, 0);
  const size = sides.rows - 1;
  const bias = first + size;
  // The sums are of centred features: a hidden unit's φ is its feature plus the bias column.
  const lift = (i: number): number => (first + i < hiddenCount(system.layer) ? 1 : 0);
  const withBias = new Float64Array(size).map((_, i) => entry(bias, first + i) + lift(i) * entry(bias, bias));
  const gram = zeros(size, size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      const value = entry(first + i, first + j) + lift(i) * withBias[j] + lift(j) * entry(bias, first + i);
      gram.data[i * size + j] = gram.data[j * size + i] = value;
    }
    for (let k = 0; k < sides.cols; k++)
      sides.data[i * sides.cols + k] += lift(i) * sides.data[size * sides.cols + k];
  }
  sides.data.fill(0, size * sides.cols);

  // A constant input, or indicators that add up to others, make φᵀφ exactly singular. The paper's generalised
  // inverse ignores such directions, and so does a diagonal that is larger by about one rounding error.
  const nudged = gram.data.map((value, at) =>
    at % (size + 1) === 0 ? value * (1 + 4 * Number.EPSILON) || 1 : value,
  );
  const factors = luFactor({ ...gram, data: nudged });
  const condition = warn ? conditionNumber(gram, factors) : 0;
  if (!(condition < ILL_CONDITIONED[system.sums.unit === 1 ? 'f64' : 'fast'])) {
    const found = `Equation 14 of the ELR paper inverts a matrix that is nearly singular here (its condition number is about ${condition.toExponential(0)})`;
    warn?.({
      code: 'ill-conditioned',
      message: `${found}, so the model's intercept depends on rounding errors. ${optionName('solver', 'auto')} does not have this problem.`,
    });
  }

  const ridge = scaledRidge(system);
  const bordered = zeros(size + 1, size + 1);
  for (let i = 0; i < size; i++) {
    bordered.data.set(gram.data.subarray(i * size, (i + 1) * size), i * (size + 1));
    bordered.data[i * (size + 2)] += ridge * penalties[first + i];
    bordered.data[i * (size + 1) + size] = withBias[i] / BIAS;
  }
  bordered.data.set(luSubstitute(factors, column(withBias)).data, size * (size + 1));
  const solution = luSubstitute(luFactor(bordered), sides);
  // Back to the weight of the bias column beside centred features.
  for (let k = 0; k < solution.cols; k++) {
    solution.data[size * solution.cols + k] /= BIAS;
    for (let i = 0; i < size; i++)
      solution.data[size * solution.cols + k] += lift(i) * solution.data[i * solution.cols + k];
  }
  return toReadout(system, solution);
}
