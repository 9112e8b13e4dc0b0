// Least squares without the Gram matrix: conjugate gradients on features that are kept in memory, steered by a sketch.

import { featureCount, hiddenCount } from '../../engine/network.js';
import { EMPTY } from '../../features/block.js';
import { sum } from '../../linalg/matrix.js';
import { columnVariances } from '../../linalg/statistics.js';
import { squaredLoss, targetMeans } from '../../tasks/regression/loss.js';
import { targetMatrix } from '../../tasks/targets.js';
import type { Run } from '../contract.js';
import { hasRepeats } from './distinct.js';
import { keptRowLimit, LikelihoodSolver } from './likelihood.js';
import type { FoldedRows } from './panels.js';
import { primalSolver, type RidgeProblem } from './primal.js';
import type { Solver } from './solve.js';
import { variantSpec } from './spec.js';

/** The Gram matrix costs the square of the units for each row, and the passes cost the units times the outputs. */
const WORTHWHILE = { units: 600, rowsPerFeature: 25, outputs: 6 };
/** The tolerance leaves probabilities within a mean 1e-3 of the exact fit's. After more steps the Gram matrix is cheaper. */
const STOPPING = { tolerance: 4e-6, maxIterations: 14 };

/** Whether conjugate gradients can solve the problem, and faster than the Gram matrix would. */
export function suitsIteration({ data, spec, targets, folds, freeBias }: RidgeProblem): boolean {
  const outputs = targets.offsets.length;
  return (
    folds === 1 &&
    freeBias &&
    outputs <= WORTHWHILE.outputs &&
    hiddenCount(spec.layer) >= WORTHWHILE.units &&
    data.rows >= WORTHWHILE.rowsPerFeature * featureCount(spec.layer) &&
    data.rows <= keptRowLimit(spec, outputs) &&
    !hasRepeats(data.sample)
  );
}

/** A solver for one fold, which falls back on the Gram matrix if it converges slowly. */
export function iterativeSolver(problem: RidgeProblem, run: Run): Solver {
  const { data, targets, ridgeFactor } = problem;
  const outputs = targets.offsets.length;
  // The passes work in f32, so the targets are standardised and the weights given a mean of 1.
  const sampleTargets = targetMatrix(targets, data.sample);
  const means = targetMeans({ ...data.sample, targets: sampleTargets.data });
  const spreads = columnVariances(sampleTargets).map((variance) => Math.sqrt(variance) || 1);
  const meanWeight = sum(data.classWeights) / data.rows;

  async function* blocks(): AsyncGenerator<FoldedRows> {
    for await (const rows of data.blocks()) {
      const values = targetMatrix(targets, rows).data;
      for (let at = 0; at < values.length; at++)
        values[at] = (values[at] - means[at % outputs]) / spreads[at % outputs];
      const weights = rows.weights.map((weight) => weight / meanWeight);
      yield [{ ...rows, targets: values, weights }, new Uint8Array(rows.count)];
    }
  }

  return {
    variants: problem.spec.variants.length,
    rows: [],
    heldOut: async () => [],
    async finish(setting) {
      const spec = variantSpec(problem.spec, setting.variant);
      const { converged, readouts } = await new LikelihoodSolver(
        { spec, loss: squaredLoss(outputs), rows: data.rows, blocks, without: [-1] },
        run,
      ).fit(
        [ridgeFactor / setting.gamma / meanWeight],
        [{ coefficients: EMPTY, intercepts: new Float64Array(outputs) }],
        STOPPING,
      );
      if (!converged) return (await primalSolver(problem, false, run)).finish(setting);
      const [{ coefficients, intercepts }] = readouts;
      const features = featureCount(spec.layer);
      const readout = {
        coefficients: coefficients.map((value, at) => value * spreads[Math.floor(at / features)]),
        intercepts: intercepts.map((value, k) => value * spreads[k] + means[k] + targets.offsets[k]),
      };
      return { readout, details: { solver: 'conjugate-gradients' } };
    },
  };
}
