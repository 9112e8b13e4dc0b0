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

export async function besideJavaScript({ quick }) {
  const job = { ...referenceJob(quick), rows: quick ? 2000 : 8000 };
  const { ours, peer } = await plainFitContest(job);
  const work = `${WORK}, ${count(job.rows)} rows`;
  return {
    size: jobSize(job),
    rounds: 3,
    contestants: [ours, peer('ml-matrix'), peer('blocked JavaScript')],
    rows: [
      { work, peers: ['ml-matrix'], must: 60 },
      { work, peers: ['blocked JavaScript'], must: 15 },
    ],
  };
}
