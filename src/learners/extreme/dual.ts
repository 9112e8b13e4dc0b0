// Least squares by rows: the dual system on the kernel φφᵀ, which is the smaller one when rows are few.
import { multiply } from '../../engine/dense.js';
import { featureMatrix, gramMatrix } from '../../engine/matrix-kernels.js';
import { hiddenCount } from '../../engine/network.js';
import { sum, transpose } from '../../linalg/matrix.js';
import { BIAS, targetMatrix } from '../../tasks/targets.js';
import type { Run } from '../contract.js';
import { type DualSolution, dualScores, solveDual, weightShare } from '../dual.js';
import { tunableInMemory } from '../tuning/in-memory.js';
import type { Setting } from '../tuning/tune.js';
import type { RidgeProblem } from './primal.js';
import type { Solver } from './solve.js';
import { designMatrix } from './spec.js';

/** Needs all the rows in the sample. Its sums are small, so they are f64 whatever the precision. */
export function dualSolver(
  { data, spec, targets, ridgeFactor, freeBias, folds }: RidgeProblem,
  run: Run,
): Solver {
  const { sample } = data;
  const hidden = hiddenCount(spec.layer);
  const lift = freeBias ? 0 : BIAS;
  const phi = transpose(featureMatrix(spec, designMatrix(spec, sample)));
  for (let at = 0; at < hidden * phi.cols; at++) phi.data[at] += lift;
  const kernels = spec.variants.map(({ first, penalties }) => {
    const used = { data: phi.data.subarray(first * phi.cols), rows: phi.rows - first, cols: phi.cols };
    return gramMatrix(
      used,
      'f64',
      penalties.slice(first).map((penalty) => 1 / penalty),
    );
  });
  const wanted = targetMatrix(targets, sample);
  const solve = ({ gamma, variant }: Setting, rows: number[]): DualSolution => {
    const ridge = (ridgeFactor / gamma) * weightShare(sample.weights, rows);
    const solution = solveDual({
      kernel: kernels[variant],
      rows,
      targets: wanted,
      weights: sample.weights,
      ridge,
      freeBias,
    });
    return { ...solution, intercepts: solution.intercepts.map((value, k) => value + targets.offsets[k]) };
  };
  return {
    ...tunableInMemory(data, folds, run.seed, kernels.length, (setting, train, test) =>
      dualScores(kernels[setting.variant], test, solve(setting, train)),
    ),
    async finish(setting) {
      const { first, penalties } = spec.variants[setting.variant];
      const { alpha, intercepts } = solve(setting, [...sample.weights.keys()]);
      const whole = transpose(multiply(phi, alpha)).data.map((value, at) => value / penalties[at % phi.rows]);
      const lifted = (k: number): number =>
        lift * sum(whole.subarray(k * phi.rows + first, k * phi.rows + hidden));
      const readout = {
        coefficients: whole.filter((_, at) => at % phi.rows >= first),
        intercepts: intercepts.map((value, k) => value + lifted(k)),
      };
      return { readout, details: { solver: 'dual' } };
    },
  };
}
