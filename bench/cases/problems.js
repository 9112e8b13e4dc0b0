// The simulated problems that several cases share, with the answers to check against.
import { fit } from 'extreme-logistic';
import { features, ridge } from 'extreme-logistic/linalg';
import { auc } from 'extreme-logistic/metrics';
import { near, ranks } from '../harness/checks.js';
import { simulate, simulateLayer } from '../simulate.js';

/** A plain fit has a fixed γ and no calibration. */
export const plainOptions = ({ hidden, gamma }, threads = 1) => ({
  model: 'ls-elr',
  layer: 'sigmoid',
  hidden,
  gamma,
  calibration: 'none',
  threads,
});

/** The same on a layer that the peers are given too, and on the inputs as they are. */
export const sharedOptions = (layer, gamma) => ({
  model: 'ls-elr',
  layer,
  gamma,
  calibration: 'none',
  scale: false,
  clip: false,
});

/** Training rows, and held-out rows to probe each model with. */
export function trainingProblem(job) {
  const held = simulate({ ...job, rows: 1000, seed: 2 });
  return { data: { ...simulate(job), probe: held.x }, outcomes: held.y };
}

/** Learners that differ by design must each rank held-out rows well above chance. */
export const learns = (outcomes) => ranks(outcomes, 0.6);

/** Our fit as a contestant: the first of a new process. */
export const ourFit = (name, data, options, check) => ({
  name,
  library: 'ours',
  task: 'fit',
  input: { ...data, options },
  cold: true,
  check,
});

/** Our plain fit, and a maker of peers that must give the scores that ours gives on their layer. */
export async function plainFitContest(job) {
  const { data, outcomes } = trainingProblem(job);
  const layer = simulateLayer(job);
  const model = await fit({ x: data.x, y: data.y }, { ...sharedOptions(layer, job.gamma), solver: 'primal' });
  const expected = model.scoresBatch(data.probe);
  const check = near(expected, { mean: 0.01, worst: 0.05 }, '|Δscore|');
  const peer = (library, name = library, extra = {}) => ({
    name,
    library,
    task: 'fit',
    input: { ...data, layer, gamma: job.gamma, ...extra },
    cold: true,
    check,
  });
  // The timed fit draws a layer of its own, so it is held to the shared layer's accuracy.
  const isAccurate = ranks(outcomes, auc(outcomes, expected) - 0.04);
  return { data, isAccurate, ours: ourFit('ours', data, plainOptions(job), isAccurate), peer };
}

/** A model's output weights, which it keeps private: the same ridge regression, by the linear algebra. */
function outputWeights({ x, y }, layer, gamma) {
  const phi = features(x, layer);
  const means = new Float64Array(phi.cols);
  for (let at = 0; at < phi.data.length; at++) means[at % phi.cols] += phi.data[at] / phi.rows;
  for (let at = 0; at < phi.data.length; at++) phi.data[at] -= means[at % phi.cols];
  const z = y.map((outcome) => 4 * (outcome - 0.5));
  const beta = ridge(phi, z, 4 / gamma);
  const zMean = z.reduce((sum, value) => sum + value) / z.length;
  return { beta, intercept: beta.reduce((rest, value, j) => rest - value * means[j], zMean) };
}

/** One model three ways: on the fast path, in f64, and as the weights that a peer needs. */
export async function scoringModels(job) {
  const data = simulate({ ...job, rows: 2 * job.hidden, seed: 3 });
  const layer = simulateLayer(job);
  const options = sharedOptions(layer, job.gamma);
  return {
    model: await fit(data, options),
    exact: await fit(data, { ...options, precision: 'f64' }),
    network: { layer, ...outputWeights(data, layer, job.gamma) },
  };
}

/** Probabilities must stay within a mean 1e-3 of f64. */
export const nearExact = (exact, x) =>
  near(
    exact.probabilitiesBatch(x).filter((_, at) => at % 2),
    { mean: 1e-3, worst: 0.05 },
    '|ΔP| from f64',
  );
