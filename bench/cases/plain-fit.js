import { fit } from 'extreme-logistic';
import { near } from '../harness/checks.js';
import { count, jobSize } from '../harness/format.js';
import { referenceJob } from '../simulate.js';
import { ourFit, plainFitContest, plainOptions } from './problems.js';

const EXACT = 'our exact plain fit';

const probabilities = (scores) => Array.from(scores, (score) => 1 / (1 + Math.exp(-score)));

/** The plain fit by conjugate gradients and by the exact Gram matrix, and `irls-elr` on the same units. */
export async function besideNumpy({ quick }) {
  const job = referenceJob(quick);
  const { data, isAccurate, peer } = await plainFitContest(job);
  const exactOptions = { ...plainOptions(job), solver: 'primal' };
  const exact = await fit({ x: data.x, y: data.y }, exactOptions);
  const isNear = near(
    probabilities(exact.scoresBatch(data.probe)),
    { mean: 1e-3, worst: 0.01 },
    '|ΔP| from exact',
  );
  return {
    size: jobSize(job),
    rounds: 3,
    contestants: [
      ourFit('ours', data, plainOptions(job), (output) => isNear(probabilities(output))),
      ourFit(EXACT, data, exactOptions, isAccurate),
      ourFit('irls-elr', data, { ...plainOptions(job), model: 'irls-elr' }, isAccurate),
      peer('NumPy', 'NumPy f64', { dtype: 'float64' }),
      peer('NumPy', 'NumPy f32', { dtype: 'float32' }),
    ],
    rows: [
      ...['NumPy f32', 'NumPy f64'].flatMap((name) => [
        { work: 'Plain fit by conjugate gradients', peers: [name] },
        { work: 'Plain fit by the exact Gram matrix', ours: EXACT, peers: [name] },
      ]),
      { work: 'irls-elr to convergence', ours: 'irls-elr', peers: [EXACT] },
    ],
  };
}

/** `fitSize` replaces some of the reference job's sizes. */
export async function besideWasm({ quick, fitSize }) {
  const job = { ...referenceJob(quick), ...(!quick && fitSize) };
  const { ours, peer } = await plainFitContest(job);
  const peers = ['tfjs-wasm', 'onnxruntime-web', 'numpy-ts', 'jax-js'];
  return {
    size: jobSize(job),
    // The whole reference job takes the peers half a minute a round.
    rounds: fitSize ? 3 : 1,
    contestants: [ours, ...peers.map((library) => peer(library))],
    rows: [{ work: fitSize ? `Plain fit, ${jobSize(job)}` : 'Plain fit by conjugate gradients', peers }],
  };
}

/** Plain JavaScript is slow, so it gets fewer rows and one round. */
export async function besideMlMatrix({ quick }) {
  const job = { ...referenceJob(quick), rows: quick ? 2000 : 10_000 };
  const { ours, peer } = await plainFitContest(job);
  return {
    size: jobSize(job),
    rounds: 1,
    contestants: [ours, peer('ml-matrix')],
    rows: [{ work: `Plain fit, ${count(job.rows)} rows`, peers: ['ml-matrix'] }],
  };
}
