import { fit } from 'extreme-logistic';
import { jobSize } from '../harness/format.js';
import { referenceJob, simulate } from '../simulate.js';
import { nearExact, scoringModels } from './problems.js';

const PEERS = ['onnxruntime-web', 'tfjs-wasm'];

async function contest(job, common, row) {
  const { model, exact, network } = await scoringModels(job);
  const { x } = simulate(job);
  const shared = { ...common, amount: job.rows, check: nearExact(exact, x) };
  return {
    size: jobSize(job),
    rounds: 7,
    contestants: [
      { ...shared, name: 'ours', library: 'ours', input: { x, model: model.toJSON() } },
      ...PEERS.map((library) => ({ ...shared, name: library, library, input: { x, ...network } })),
    ],
    rows: [{ ...row, peers: PEERS }],
  };
}

const BATCH = { task: 'score', unit: 'rows' };
const batchJob = (quick, shape) => ({ ...referenceJob(quick), rows: quick ? 1000 : 16_384, ...shape });

export const batch =
  (cols) =>
  ({ quick }) =>
    contest(batchJob(quick, { cols }), BATCH, { work: `Batch scoring, d = ${cols}`, must: 2, aim: 3 });

export const flags = ({ quick }) =>
  contest(batchJob(quick, { cols: 236, density: 0.05 }), BATCH, {
    work: 'Scoring 236 flags, 5% set',
    must: 5,
  });

export const oneRow = ({ quick }) =>
  contest(
    batchJob(quick, { rows: 1000 }),
    { task: 'scoreEach' },
    { work: 'One row, d = 36', must: 3, aim: 10 },
  );

/** A batch allocates a little for each window of rows. An object for each row would take 12 bytes or more. */
export async function allocation({ quick }) {
  const job = batchJob(quick);
  const { model, exact } = await scoringModels(job);
  const { x } = simulate(job);
  const ours = { ...BATCH, name: 'ours', library: 'allocation', task: 'scoreCounted', amount: job.rows };
  return {
    size: jobSize(job),
    rounds: 5,
    contestants: [{ ...ours, input: { x, model: model.toJSON() }, check: nearExact(exact, x) }],
    rows: [{ work: 'Batch scoring, heap allocated', measure: 'bytes', must: 4 }],
  };
}

export async function pool({ quick }) {
  const job = batchJob(quick, { rows: quick ? 10_000 : 100_000 });
  const { model, exact } = await scoringModels(job);
  const { x } = simulate(job);
  const input = { x, model: model.toJSON(), threads: 2 };
  const shared = { ...BATCH, library: 'ours', input, amount: job.rows, check: nearExact(exact, x) };
  return {
    size: jobSize(job),
    rounds: 5,
    contestants: [
      { ...shared, name: 'ours', task: 'scorePooled' },
      { ...shared, name: 'ours on one thread' },
    ],
    rows: [{ work: 'Scoring pool, two threads', peers: ['ours on one thread'] }],
  };
}

/** A model at default settings, on the fast path and in f64: what 16 bits gain, and what they cost. */
export async function defaultModel({ quick }) {
  const job = batchJob(quick);
  const data = simulate({ ...job, rows: 10_000, seed: 3 });
  const options = quick ? { hidden: job.hidden } : {};
  const model = await fit(data, options);
  const exact = await fit(data, { ...options, gamma: model.summary.gamma, precision: 'f64' });
  const { x } = simulate(job);
  const shared = { ...BATCH, library: 'ours', amount: job.rows, check: nearExact(exact, x) };
  return {
    size: jobSize(job),
    rounds: 5,
    contestants: [
      { ...shared, name: 'ours', input: { x, model: model.toJSON() } },
      { ...shared, name: 'ours in f64', input: { x, model: exact.toJSON() } },
    ],
    rows: [{ work: 'Batch scoring, default model, d = 36', peers: ['ours in f64'] }],
  };
}
