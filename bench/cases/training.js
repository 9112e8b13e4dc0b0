// Fits other than the plain one on one thread.
import { join } from 'node:path';
import { build } from 'esbuild';
import { near } from '../harness/checks.js';
import { count, jobSize } from '../harness/format.js';
import { inBench } from '../harness/machine.js';
import { referenceJob } from '../simulate.js';
import { learns, ourFit, plainOptions, trainingProblem } from './problems.js';

/** A fit gives the same bits on any number of threads, so each must repeat the first. */
function twoThreads(work, job, options) {
  const { data, outcomes } = trainingProblem(job);
  let first;
  function check(output) {
    first ??= output;
    return `${learns(outcomes)(output)}; ${near(first, { worst: 0 }, '|Δscore|')(output)}`;
  }
  const one = 'ours on one thread';
  return {
    size: `${count(job.rows)} × ${job.cols}`,
    rounds: 3,
    contestants: [
      ourFit('ours', data, { ...options, threads: 2 }, check),
      ourFit(one, data, { ...options, threads: 1 }, check),
    ],
    rows: [{ work, peers: [one] }],
  };
}

export function plainOnTwoThreads({ quick }) {
  const job = referenceJob(quick);
  return twoThreads('Plain fit, two threads', job, plainOptions(job));
}

export function defaultOnTwoThreads({ quick }) {
  const job = { ...referenceJob(quick), rows: quick ? 3000 : 20_000 };
  return twoThreads(`Default fit of ${count(job.rows)} rows, two threads`, job, {});
}

const TREE_SOURCES = `
  export { fitTrees } from './learners/trees/fit.ts';
  export { treeSettings } from './learners/trees/settings.ts';
  export { createLoss } from './tasks/losses.ts';
  export { createTreeScorer } from './engine/trees/scorer.ts';`;

export async function trees({ quick, folder }) {
  const job = { ...referenceJob(quick), rows: quick ? 10_000 : 1_000_000 };
  const bundle = join(folder, 'trees.mjs');
  const stdin = { contents: TREE_SOURCES, resolveDir: inBench('../src') };
  await build({ stdin, bundle: true, format: 'esm', outfile: bundle });
  const { data, outcomes } = trainingProblem(job);
  const input = { ...data, bundle, trees: 100, depth: 6, bins: 255 };
  const shared = { task: 'fit', input, cold: true, check: learns(outcomes) };
  return {
    size: `${count(job.rows)} × ${job.cols}, ${input.trees} trees of ${2 ** input.depth} leaves`,
    rounds: 1,
    contestants: [
      { ...shared, name: 'ours', library: 'trees' },
      { ...shared, name: 'LightGBM', library: 'LightGBM' },
    ],
    rows: [{ work: `Trees, ${count(job.rows)} rows`, peers: ['LightGBM'] }],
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
    rounds: 2,
    contestants: [
      contestant('sparse', { density: 0.05 }),
      contestant(peers[0], {}),
      contestant('repeated', { density: 0.05, distinct: job.rows / 10 }),
    ],
    rows: [
      { work: 'Plain fit, 236 flags, 5% set', ours: 'sparse', peers },
      { work: 'Plain fit, such flags, 90% repeats', ours: 'repeated', peers },
    ],
  };
}
