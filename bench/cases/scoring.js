import { fit } from 'extreme-logistic';
import { near } from '../harness/checks.js';
import { count, jobSize } from '../harness/format.js';
import { referenceJob, simulate } from '../simulate.js';
import { learns, nearExact, scoringModels } from './problems.js';

const PEERS = ['onnxruntime-web', 'tfjs-wasm'];

/** With `withNumpy`, which a page cannot run, there is a second row for NumPy in f32. */
async function contest(job, common, row, withNumpy = false) {
  const { model, exact, network } = await scoringModels(job);
  const { x } = simulate(job);
  const shared = { ...common, amount: job.rows, check: nearExact(exact, x) };
  const libraries = withNumpy ? [...PEERS, 'NumPy'] : PEERS;
  return {
    size: jobSize(job),
    // A shared machine's speed changes from one second to the next, so the turns are short and many.
    rounds: 25,
    turnSeconds: 0.04,
    contestants: [
      { ...shared, name: 'ours', library: 'ours', input: { x, model: model.toJSON() } },
      ...libraries.map((library) => ({ ...shared, name: library, library, input: { x, ...network } })),
    ],
    rows: [PEERS, ['NumPy']].slice(0, withNumpy ? 2 : 1).map((peers) => ({ ...row, peers })),
  };
}

const BATCH = { task: 'score', unit: 'rows' };
const batchJob = (quick, shape) => ({ ...referenceJob(quick), rows: quick ? 1000 : 4096, ...shape });

export const batch =
  (cols, { withNumpy } = {}) =>
  ({ quick }) =>
    contest(batchJob(quick, { cols }), BATCH, { work: `Batch scoring, d = ${cols}` }, withNumpy);

export const flags = ({ quick }) =>
  contest(batchJob(quick, { cols: 236, density: 0.05 }), BATCH, {
    work: 'Scoring 236 flags, 5% set',
  });

export const oneRow = ({ quick }) =>
  contest(batchJob(quick, { rows: 1000 }), { task: 'scoreEach' }, { work: 'One row, d = 36' });

/** A batch allocates a little for each window of rows. An object for each row would take 12 bytes or more. */
export async function allocation({ quick }) {
  const job = batchJob(quick, { rows: quick ? 1000 : 16_384 });
  const { model, exact } = await scoringModels(job);
  const { x } = simulate(job);
  const ours = { ...BATCH, name: 'ours', library: 'allocation', task: 'scoreCounted', amount: job.rows };
  return {
    size: jobSize(job),
    rounds: 5,
    contestants: [{ ...ours, input: { x, model: model.toJSON() }, check: nearExact(exact, x) }],
    rows: [{ work: 'Batch scoring, heap allocated', measure: 'bytes' }],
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
    rounds: 9,
    contestants: [
      { ...shared, name: 'ours', task: 'scorePooled' },
      { ...shared, name: 'ours on one thread' },
    ],
    rows: [{ work: 'Scoring pool, two threads', peers: ['ours on one thread'] }],
  };
}

/** The default model beside a peer that fits its own model to the same rows. Both must rank new rows well. */
async function defaultContest(quick, rows, task, peer, work) {
  const job = batchJob(quick, { rows });
  const training = simulate({ ...job, rows: quick ? 2000 : 10_000, seed: 3 });
  const model = await fit(training);
  const { x, y } = simulate(job);
  const saved = near(
    model.probabilitiesBatch(x).filter((_, at) => at % 2),
    { worst: 1e-3 },
    '|ΔP| from the fitted model',
  );
  const ranksWell = learns(y);
  const shared = { amount: rows, unit: task === 'score' ? 'rows' : undefined };
  const { hidden = 0, trees = 0 } = model.summary;
  return {
    size: `${count(rows)} × ${job.cols}, ${count(hidden)} units and ${count(trees)} trees from ${count(training.y.length)} rows`,
    rounds: 5,
    contestants: [
      {
        ...shared,
        name: 'ours',
        library: 'ours',
        task,
        input: { x, model: model.toJSON() },
        check: (output) => `${ranksWell(output)}; ${saved(output)}`,
      },
      { ...shared, ...peer, input: { ...training, probe: x }, check: ranksWell },
    ],
    rows: [{ work, peers: [peer.name] }],
  };
}

export const defaultBatch = ({ quick }) =>
  defaultContest(
    quick,
    quick ? 1000 : 8192,
    'score',
    { name: 'bagged LightGBM', library: 'LightGBM scoring', task: 'bagged' },
    'Batch scoring, default model, d = 36',
  );

export const defaultRow = ({ quick }) =>
  defaultContest(
    quick,
    1000,
    'scoreEach',
    { name: 'onnxruntime on LightGBM', library: 'onnxruntime', task: 'each_row' },
    'One row, default model, d = 36',
  );
