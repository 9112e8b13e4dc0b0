// IRLS-KLR: Eq 10 and 11 repeated, with a step halved whenever it would raise the objective.
import { zeros } from '../../engine/dense.js';
import { sigmoid } from '../../tasks/link.js';
import type { Details } from '../details.js';
import { type DualSolution, type DualSystem, dualScores, solveDual } from '../dual.js';

const MAX_ITERATIONS = 100;

export interface NewtonResult extends DualSolution {
  readonly convergence: NonNullable<Details['convergence']>;
}

/** One class against the rest: `y` is 0 or 1 for every row of the kernel. It stops when no score moves by `tolerance`. */
async function fitOne(system: DualSystem, y: Float64Array, tolerance: number, pause: () => Promise<void>) {
  const { kernel, rows, weights, ridge } = system;
  const all = [...y.keys()];
  const at = (alpha: Float64Array, intercept: number) => {
    const scores = dualScores(kernel, all, {
      alpha: { data: alpha, rows: y.length, cols: 1 },
      intercepts: Float64Array.of(intercept),
    });
    const objective = rows.reduce((total, i) => {
      const loss = Math.max(scores[i], 0) + Math.log1p(Math.exp(-Math.abs(scores[i]))) - y[i] * scores[i];
      return total + (alpha[i] * (scores[i] - intercept)) / 2 + (weights[i] * loss) / ridge;
    }, 0);
    return { alpha, intercept, scores, objective };
  };
  let here = at(new Float64Array(y.length), 0);
  for (let iterations = 1; ; iterations++) {
    await pause();
    const from = here;
    const curvatures = from.scores.map((score) => Math.max(1e-12, sigmoid(score) * sigmoid(-score)));
    const working = from.scores.map((score, i) => score + (y[i] - sigmoid(score)) / curvatures[i]);
    const full = solveDual({
      ...system,
      targets: { data: working, rows: y.length, cols: 1 },
      weights: weights.map((weight, i) => weight * curvatures[i]),
    });
    let length = 2;
    do {
      length /= 2;
      const toward = (old: number, next: number): number => old + length * (next - old);
      here = at(
        from.alpha.map((old, i) => toward(old, full.alpha.data[i])),
        toward(from.intercept, full.intercepts[0]),
      );
    } while (!(here.objective <= from.objective * (1 + 1e-9)) && length > 1e-6);
    const converged = rows.every((i) => Math.abs(here.scores[i] - from.scores[i]) <= tolerance * length);
    if (converged || iterations === MAX_ITERATIONS || length <= 1e-6)
      return { ...here, iterations, converged };
  }
}

/** The system's targets are positive for each output's own class, and its ridge is 1/γ. */
export async function solveKernelNewton(
  system: DualSystem,
  tolerance: number,
  pause: () => Promise<void>,
): Promise<NewtonResult> {
  const { data, rows, cols } = system.targets;
  const alpha = zeros(rows, cols);
  const intercepts = new Float64Array(cols);
  const convergence = { converged: true, iterations: 0, objective: 0 };
  for (let k = 0; k < cols; k++) {
    const y = new Float64Array(rows).map((_, i) => (data[i * cols + k] > 0 ? 1 : 0));
    const fitted = await fitOne(system, y, tolerance, pause);
    for (let i = 0; i < rows; i++) alpha.data[i * cols + k] = fitted.alpha[i];
    intercepts[k] = fitted.intercept;
    convergence.converged &&= fitted.converged;
    convergence.iterations = Math.max(convergence.iterations, fitted.iterations);
    convergence.objective += fitted.objective;
  }
  return { alpha, intercepts, convergence };
}
