// The built package, bundled with no configuration, in real Chromium.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { fit, load } from '../../src/index.ts';
import { patients, projectPath } from '../support/data.js';
import { largestGap, meanGap } from '../support/plain.js';
import { describeIf } from '../support/shared.js';

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
  .find(existsSync);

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

describeIf(executablePath, 'no chromium is on PATH')('in Chromium', () => {
  const rows = patients(3000);
  const options = { target: 'died', hidden: 60, threads: 2 };
  let server;
  let browser;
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
    server = createServer(({ url }, response) => {
      if (url === '/elr.js')
        response.setHeader('content-type', 'text/javascript; charset=utf-8').end(outputFiles[0].text);
      else if (url in POLICIES) {
        response.writeHead(200, { 'content-type': 'text/html', 'content-security-policy': POLICIES[url] });
        response.end('<!doctype html><script src="/elr.js"></script>');
      } else response.writeHead(404).end();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
    inNode = await fit(rows, options);
  });

  afterAll(async () => {
    await browser?.close();
    server?.close();
  });

  async function open(path) {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}${path}`);
    return page;
  }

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

  test('a fit runs on a worker, and scores as in Node', async () => {
    const page = await open('/open');
    const [found] = await Promise.all([fitIn(page), page.waitForEvent('worker')]);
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
