// The cases that run in a page.
import { besideWasm } from '../cases/plain-fit.js';
import { learns, ourFit, trainingProblem } from '../cases/problems.js';
import { batch, oneRow } from '../cases/scoring.js';

import { count } from '../harness/format.js';
import { referenceJob } from '../simulate.js';

const inBrowser = (build, fitSize) => async (host) => {
  const contest = await build({ ...host, fitSize });
  return { ...contest, rows: contest.rows.map(({ work, peers }) => ({ work: `${work} (browser)`, peers })) };
};

function blocking({ quick }) {
  const job = { ...referenceJob(quick), rows: quick ? 3000 : 20_000 };
  const { data, outcomes } = trainingProblem(job);
  const contestants = ['auto', 'ls-elr'].map((model) => ({
    ...ourFit(model, data, { model }, learns(outcomes)),
    task: 'fitBesideTimer',
    onMainThread: true,
  }));
  return {
    size: `${count(job.rows)} × ${job.cols}, longest block of the main thread`,
    rounds: 2,
    contestants,
    rows: contestants.map(({ name }) => ({
      work: `Longest block of a page by a fit of ${name} (browser)`,
      ours: name,
      measure: 'seconds',
    })),
  };
}

export const BROWSER_CASES = {
  'browser-training': inBrowser(besideWasm, { rows: 20_000 }),
  'browser-small': inBrowser(besideWasm, { rows: 3000, hidden: 200 }),
  'browser-blocking': blocking,
  'browser-batch': inBrowser(batch(36)),
  'browser-row': inBrowser(oneRow),
};
