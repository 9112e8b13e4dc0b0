// The built package in real browsers: bundled with no configuration, and as it is shipped.
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { fit, load } from '../../src/index.ts';
import { patients, projectPath } from '../support/data.js';
import { largestGap, meanGap } from '../support/plain.js';
import { describeBrowsers, serve } from './pages.js';

/** The content security policy of each page. */
const POLICIES = {
  '/open': 'img-src *',
  '/no-workers': "script-src 'self' 'wasm-unsafe-eval'; worker-src 'none'",
  '/no-wasm': "script-src 'self'",
};
const SCRIPT = `
  import { fit } from 'extreme-logistic';
  import { load } from 'extreme-logistic/score';
  globalThis.elr = { fit, load };`;
const SCORE = `({ saved, rows }) => {
  const model = load(saved);
  return { engine: model.engine, all: [...model.probabilitiesBatch(rows)] };
}`;
const inWorker = (url, type) => `<script>score = (given) => new Promise((resolve) => {
  const worker = new Worker('${url}', { type: '${type}' });
  worker.onmessage = ({ data }) => resolve(data);
  worker.postMessage(given);
});</script>`;
const ANSWER = `onmessage = ({ data }) => postMessage((${SCORE})(data));`;
/** Pages with no bundler, each of which defines `score`, and their workers. */
const UNBUNDLED = {
  '/script-tag': `<script src="/score.global.js"></script><script>const { load } = extremeLogistic; score = ${SCORE}</script>`,
  '/module': `<script type="module">import { load } from '/score.js'; window.score = ${SCORE}</script>`,
  '/classic-worker': inWorker('/classic.js', 'classic'),
  '/module-worker': inWorker('/module.js', 'module'),
  '/classic.js': `importScripts('/score.global.js'); const { load } = extremeLogistic; ${ANSWER}`,
  '/module.js': `import { load } from '/score.js'; ${ANSWER}`,
};

describeBrowsers('the package', ({ name, visit }) => {
  const rows = patients(1500);
  const options = { target: 'died', hidden: 60, threads: 2 };
  let server;

  let inNode;

  beforeAll(async () => {
    const stdin = { contents: SCRIPT, resolveDir: projectPath('') };
    const { outputFiles } = await build({
      stdin,
      bundle: true,
      minify: true,
      write: false,
      logLevel: 'error',
    });
    const shipped = (name) => readFileSync(projectPath(`dist/browser/${name}`));
    const files = {
      '/elr.js': outputFiles[0].text,
      '/score.js': shipped('score.js'),
      '/score.global.js': shipped('score.global.js'),
      ...UNBUNDLED,
    };
    server = await serve(
      (url) => (url in POLICIES ? '<script src="/elr.js"></script>' : files[url]),
      POLICIES,
    );

    inNode = await fit(rows, options);
  });

  afterAll(() => server?.close());

  const open = async (path) => (await visit(server.origin + path)).page;

  const fitIn = (page) =>
    page.evaluate(
      async (json) => {
        const [data, given] = JSON.parse(json);
        const found = { warnings: [] };
        const model = await elr.fit(data, {
          ...given,
          onProgress: ({ threads }) => Object.assign(found, { threads }),
          onWarning: ({ code }) => found.warnings.push(code),
        });
        const scorer = elr.load(model.toBytes());
        return {
          ...found,
          engine: scorer.engine,
          saved: model.toJSON(),
          all: [...scorer.probabilitiesBatch(data)],
        };
      },
      JSON.stringify([rows, options]),
    );

  test.each(['script-tag', 'module', 'classic-worker', 'module-worker'])(
    'as a %s, /score gives the scores of Node',
    async (form) => {
      const { page, faults } = await visit(`${server.origin}/${form}`);
      const some = rows.slice(0, 100);
      const found = await page.evaluate(
        (json) => globalThis.score(JSON.parse(json)),
        JSON.stringify({ saved: inNode, rows: some }),
      );
      expect([found.engine, faults]).toEqual(['wasm', []]);
      expect(largestGap(found.all, inNode.probabilitiesBatch(some))).toBeLessThan(1e-12);
    },
  );

  test('a fit runs on a worker with no cross-origin isolation, and scores as in Node', async () => {
    const page = await open('/open');
    // Playwright is told of a new worker only by Chromium.
    const [found] = await Promise.all([fitIn(page), name === 'Chromium' && page.waitForEvent('worker')]);
    expect(await page.evaluate(() => crossOriginIsolated)).toBe(false);
    expect(found).toMatchObject({ threads: 2, warnings: [], engine: 'wasm' });
    expect(largestGap(found.all, load(found.saved).probabilitiesBatch(rows))).toBeLessThan(1e-12);
    expect(meanGap(found.all, inNode.probabilitiesBatch(rows))).toBeLessThan(1e-3);
  });

  test('where a policy blocks workers, the fit warns and runs on the page', async () => {
    const found = await fitIn(await open('/no-workers'));
    expect(found).toMatchObject({ threads: 1, warnings: ['no-workers'], engine: 'wasm' });
    expect(meanGap(found.all, inNode.probabilitiesBatch(rows))).toBeLessThan(1e-3);
  });

  test('where a policy forbids wasm, scoring runs in JavaScript within a mean of 1e-3', async () => {
    const page = await open('/no-wasm');
    const found = await page.evaluate(
      async (json) => {
        // From a timer, since the policy does not bind code that a debugger is running.
        await new Promise((resolve) => setTimeout(resolve));
        const [data, saved] = JSON.parse(json);
        const model = elr.load(saved);
        return { engine: model.engine, all: [...model.probabilitiesBatch(data)] };
      },
      JSON.stringify([rows, inNode]),
    );
    expect(found.engine).toBe('js');
    expect(meanGap(found.all, inNode.probabilitiesBatch(rows))).toBeLessThan(1e-3);
  });
});
