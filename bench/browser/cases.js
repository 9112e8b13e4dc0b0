// The cases that run in a page. The targets are set for Node, so these rows have none.
import { besideWasm } from '../cases/plain-fit.js';
import { batch, oneRow } from '../cases/scoring.js';

const inBrowser = (build) => async (host) => {
  const contest = await build({ ...host, fitRows: 20_000 });
  return { ...contest, rows: contest.rows.map(({ work, peers }) => ({ work: `${work} (browser)`, peers })) };
};

export const BROWSER_CASES = {
  'browser-training': inBrowser(besideWasm),
  'browser-batch': inBrowser(batch(36)),
  'browser-row': inBrowser(oneRow),
};
