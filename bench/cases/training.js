// Fits other than the plain one on one thread.
import { fit } from 'extreme-logistic';
import { near } from '../harness/checks.js';
import { count, jobSize } from '../harness/format.js';
import { referenceJob, simulateLayer } from '../simulate.js';
import { learns, ourFit, plainOptions, sharedOptions, trainingProblem } from './problems.js';

export function twoThreads({ quick }) {
  const job = referenceJob(quick);
  const { data, outcomes } = trainingProblem(job);
  // The fast path gives the same bits on any number of threads, so each fit must repeat the first.
  let first;
  function check(output) {
    first ??= output;
    return `${learns(outcomes)(output)}; ${near(first, { worst: 0 }, '|Δscore|')(output)}`;
  }
  const apart = 'two one-thread processes';
  return {
    size: jobSize(job),
    rounds: 5,
    contestants: [
      ourFit('ours', data, plainOptions(job, 2), check),
      { ...ourFit(apart, data, plainOptions(job), check), copies: 2 },
    ],
    rows: [{ work: 'Plain fit, two threads', peers: [apart], measure: 'share', must: 0.85, aim: 0.95 }],
  };
}

function defaultContest(job, name, task) {
  const { data, outcomes } = trainingProblem(job);
  const check = learns(outcomes);
  const ours = ourFit('ours', data, { hidden: job.hidden, threads: 1 }, check);
  return { data, check, contestants: [ours, { name, library: 'scikit-learn', task, input: data, check }] };
}

export function defaultFit({ quick }) {
  const job = referenceJob(quick);
  const boosting = 'scikit-learn gradient boosting';
  const { data, check, contestants } = defaultContest(job, boosting, 'boosting');
  const work = 'Default fit, one thread';
  return {
    size: jobSize(job),
    rounds: 3,
    contestants: [ourFit('our plain fit', data, plainOptions(job), check), ...contestants],
    rows: [
      { work, peers: ['our plain fit'], measure: 'time', must: 2.5, aim: 1.5 },
      { work, peers: [boosting] },
    ],
  };
}

export function besideSvm({ quick }) {
  const job = { ...referenceJob(quick), rows: quick ? 2000 : 10_000 };
  const svm = 'scikit-learn RBF SVM';
  return {
    size: jobSize(job),
    rounds: 3,
    contestants: defaultContest(job, svm, 'svm').contestants,
    rows: [{ work: `Default fit, one thread, ${count(job.rows)} rows`, peers: [svm] }],
  };
}

export async function irls({ quick }) {
  const job = referenceJob(quick);
  const { data } = trainingProblem(job);
  const layer = simulateLayer(job);
  const options = { ...sharedOptions(layer, job.gamma), model: 'irls-elr' };
  const exact = await fit({ x: data.x, y: data.y }, { ...options, precision: 'f64' });
  const optimum = exact.scoresBatch(data.probe);
  const limit = 2e-3;
  const check = near(optimum, { mean: limit, worst: 0.05 }, '|Δlogit| from the optimum');
  const input = { ...data, layer, gamma: job.gamma, optimum, limit };
  return {
    size: jobSize(job),
    rounds: 3,
    contestants: [
      ourFit('ours', data, { ...options, threads: 1 }, check),
      { name: 'scikit-learn', library: 'scikit-learn', task: 'logistic', input, check },
    ],
    rows: [
      { work: `irls-elr to convergence, ${count(job.rows)} rows`, peers: ['scikit-learn'], must: 1, aim: 2 },
    ],
  };
}

/** Rows like those of claims data: a few flags set, and many rows alike. */
export function sparseRows({ quick }) {
  const job = { ...referenceJob(quick), rows: quick ? 10_000 : 50_000, cols: 236 };
  function contestant(name, shape) {
    const { data, outcomes } = trainingProblem({ ...job, ...shape });
    return ourFit(name, data, plainOptions(job), learns(outcomes));
  }
  const peers = ['our fit on dense rows'];
  return {
    size: jobSize(job),
    rounds: 3,
    contestants: [
      contestant('sparse', { density: 0.05 }),
      contestant(peers[0], {}),
      contestant('repeated', { density: 0.05, distinct: job.rows / 10 }),
    ],
    rows: [
      { work: 'Plain fit, 236 flags, 5% set', ours: 'sparse', peers, must: 1 },
      { work: 'Plain fit, such flags, 90% repeats', ours: 'repeated', peers, must: 1 },
    ],
  };
}
