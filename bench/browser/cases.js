// The cases that run in a page.
import { besideWasm } from '../cases/plain-fit.js';
import { batch, oneRow } from '../cases/scoring.js';

const inBrowser = (build, fitSize) => async (host) => {
  const contest = await build({ ...host, fitSize });
  return { ...contest, rows: contest.rows.map(({ work, peers }) => ({ work: `${work} (browser)`, peers })) };
};

export const BROWSER_CASES = {
  'browser-training': inBrowser(besideWasm, { rows: 20_000 }),
  'browser-small': inBrowser(besideWasm, { rows: 3000, hidden: 200 }),
  'browser-batch': inBrowser(batch(36)),
  'browser-row': inBrowser(oneRow),
};
