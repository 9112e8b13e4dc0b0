import { count, jobSize } from '../harness/format.js';
import { referenceJob } from '../simulate.js';
import { plainFitContest } from './problems.js';

const WORK = 'Plain fit, one thread';

export async function besideNumpy({ quick, avx512 }) {
  const job = referenceJob(quick);
  const { ours, peer } = await plainFitContest(job);
  return {
    size: jobSize(job),
    rounds: 5,
    contestants: [
      ours,
      peer('NumPy', 'NumPy f64', { dtype: 'float64' }),
      peer('NumPy', 'NumPy f32', { dtype: 'float32' }),
    ],
    // Native code can use AVX-512 and WebAssembly cannot, so the targets depend on it.
    rows: [
      { work: WORK, peers: ['NumPy f64'], ...(avx512 ? { must: 1.25, aim: 1.6 } : { must: 1.7 }) },
      { work: WORK, peers: ['NumPy f32'], aim: avx512 ? undefined : 1 },
    ],
  };
}

export async function besideWasm({ quick, fitRows }) {
  const reference = referenceJob(quick);
  const job = { ...reference, rows: Math.min(reference.rows, fitRows ?? Infinity) };
  const { ours, peer } = await plainFitContest(job);
  const peers = ['tfjs-wasm', 'onnxruntime-web', 'numpy-ts', 'jax-js'];
  const work = job.rows < reference.rows ? `${WORK}, ${count(job.rows)} rows` : WORK;
  return {
    size: jobSize(job),
    rounds: 3,
    contestants: [ours, ...peers.map((library) => peer(library))],
    rows: [{ work, peers, must: 3, aim: 5 }],
  };
}

/** Plain JavaScript takes the better part of a minute, so it gets two rounds, and ml-matrix fewer rows. */
const besideJavaScript =
  (name, rows, must) =>
  async ({ quick }) => {
    const job = { ...referenceJob(quick), rows: quick ? 2000 : rows };
    const { ours, peer } = await plainFitContest(job);
    return {
      size: jobSize(job),
      rounds: 2,
      contestants: [ours, peer(name)],
      rows: [{ work: `${WORK}, ${count(job.rows)} rows`, peers: [name], must }],
    };
  };

export const besideMlMatrix = besideJavaScript('ml-matrix', 40_000, 60);
export const besideBlocked = besideJavaScript('blocked JavaScript', referenceJob(false).rows, 15);
