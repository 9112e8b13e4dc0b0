import threads from 'node:worker_threads';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { gramJob } from '../../src/engine/gram-job.ts';
import { WorkerPool } from '../../src/engine/worker-pool.ts';
import { fit } from '../../src/index.ts';
import { patients } from '../support/data.js';
import { normals, range } from '../support/plain.js';
import { expectRejection } from '../support/refusal.js';
import { network } from './support.js';

const { Worker } = threads;
const SETUP = { spec: network({ inputs: 2, sigmoids: 3 }, 'fast').spec, extras: 0 };
const OPTIONS = { target: 'died', hidden: 30, gamma: 10, calibration: 'none', threads: 2 };

const oneRow = (fold) => ({
  fold,
  factor: 1,
  rows: 1,
  x: Float64Array.from(normals(1, 2, fold)[0]),
  extras: new Float64Array(0),
  scales: Float64Array.of(1),
});

function hire(size, onFailure = () => {}) {
  const crew = new WorkerPool(size, onFailure);
  onTestFinished(() => crew.close());
  return crew;
}

/** Records the workers that start, each with its exit. They run `source` if it is given. */
function watchWorkers(source) {
  const started = [];
  vi.spyOn(threads, 'Worker').mockImplementation(function start(given, options) {
    const worker = new Worker(source ?? given, options);
    started.push({ worker, exit: new Promise((resolve) => worker.on('exit', resolve)) });
    return worker;
  });
  return started;
}

async function collect(results) {
  const all = [];
  for await (const result of results) all.push(result);
  return all;
}

afterEach(() => vi.restoreAllMocks());

test('threads take turns at fixed tasks, and results come back in order', async () => {
  const folds = range(40);
  const alone = gramJob.start(SETUP);
  for (const fold of folds) alone(oneRow(fold));
  const team = await hire(3).start(gramJob, SETUP);
  await collect(team.map(folds.map(oneRow), true));
  expect(await collect(team.map(folds, true))).toEqual(folds.map(alone));
  for (const fold of range(3))
    expect((await team.all(fold)).map(Boolean)).toEqual(range(3).map((thread) => thread === fold));
});

test('a task that throws in a worker rejects, and the worker goes on', async () => {
  const team = await hire(2).start(gramJob, SETUP);
  await expectRejection(collect(team.map([null], true)), 'ENGINE', /TypeError/);
  expect(await team.all(0)).toEqual([undefined, undefined]);
});

test('closing a crew that is still starting reports nothing', async () => {
  const onFailure = vi.fn();
  const crew = hire(3, onFailure);
  crew.close();
  await crew.start(gramJob, SETUP);
  expect(crew.threads).toBe(1);
  expect(onFailure).not.toHaveBeenCalled();
});

test.each([
  ['dies at once', () => watchWorkers('throw new Error("no room")')],
  [
    'is forbidden',
    () =>
      vi.spyOn(threads, 'Worker').mockImplementation(function start() {
        throw new Error('no room');
      }),
  ],
])('a fit whose worker %s warns, and gives the same model on one thread', async (_, sabotage) => {
  const rows = patients(600);
  const expected = await fit(rows, { ...OPTIONS, threads: 1 });
  sabotage();
  const onWarning = vi.fn();
  const model = await fit(rows, { ...OPTIONS, onWarning });
  expect(onWarning.mock.calls).toEqual([
    [{ code: 'no-workers', message: expect.stringContaining('no room') }],
  ]);
  expect(model.toBytes()).toEqual(expected.toBytes());
});

test('a worker lost in mid-fit fails the fit, since its rows are lost with it', async () => {
  const started = watchWorkers();
  const onProgress = ({ stage }) => stage === 'training' && started[0].worker.terminate();
  await expectRejection(fit(patients(3000), { ...OPTIONS, onProgress }), 'ENGINE', /worker thread stopped/);
});

test.each(['reading', 'training', 'tuning'])(
  'an abort while %s stops the fit and its workers',
  async (when) => {
    const started = watchWorkers();
    const controller = new AbortController();
    const afterAbort = [];
    const onProgress = ({ stage }) => {
      if (controller.signal.aborted) afterAbort.push(stage);
      // From the event loop, as a button or a timer would.
      if (stage === when) setImmediate(() => controller.abort());
    };
    const options = { ...OPTIONS, gamma: 'auto', signal: controller.signal, onProgress };
    await expectRejection(fit(patients(3000), options), 'ABORTED');
    expect(afterAbort).toEqual([]);
    // Reading may end, and the worker start, before the event loop next turns.
    const stopped = await Promise.all(started.map(({ exit }) => exit));
    expect(when === 'reading' ? [0, 1] : [1]).toContain(stopped.length);
  },
);
