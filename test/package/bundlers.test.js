// A small app, built by Vite and webpack with no configuration. browser.test.js is built by esbuild.
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { build, createLogger } from 'vite';
import { beforeAll, expect, test } from 'vitest';
import webpack from 'webpack';
import { load } from '../../src/index.ts';
import { patients, projectPath, toCsv } from '../support/data.js';
import { largestGap } from '../support/plain.js';
import { runNode, scratchFolder } from '../support/process.js';
import { describeBrowsers, serve } from './pages.js';

const at = scratchFolder();
const rows = patients(200);
/** They are few, because they count toward the 500 kB at which Vite warns. The library takes about 480 of those. */
const scored = rows.slice(0, 20);
const APP = `
  import { fit, openTable } from 'extreme-logistic';
  import { load } from 'extreme-logistic/score';
  globalThis.result = (async () => {
    let threads;
    const onProgress = (progress) => { threads = progress.threads; };
    const table = await openTable(${JSON.stringify(toCsv(rows))});
    const fitted = await fit(table, { target: 'died', hidden: 20, gamma: 10, threads: 2, onProgress });
    const model = load(fitted.toBytes());
    const all = [...model.probabilitiesBatch(${JSON.stringify(scored)})];
    return JSON.stringify({ threads, engine: model.engine, model, all });
  })();`;

beforeAll(() => {
  mkdirSync(at('node_modules'));
  symlinkSync(projectPath(''), at('node_modules/extreme-logistic'), 'junction');
  writeFileSync(at('package.json'), '{ "type": "module" }');
  writeFileSync(at('app.js'), APP);
  writeFileSync(at('index.html'), '<!doctype html><script type="module" src="/app.js"></script>');
});

function expectWorking(json) {
  const { model, all, ...how } = JSON.parse(json);
  expect(how).toEqual({ threads: 2, engine: 'wasm' });
  expect(largestGap(all, load(model).probabilitiesBatch(scored))).toBeLessThan(1e-12);
}

async function viteBuild(options) {
  const warnings = [];
  const customLogger = { ...createLogger('silent'), warn: (message) => warnings.push(message) };
  await build({ root: at(), configFile: false, logLevel: 'warn', customLogger, ...options });
  expect(warnings).toEqual([]);
}

test("Vite's build for server-side rendering runs in Node", async () => {
  await viteBuild({ build: { ssr: 'app.js', outDir: 'server' }, ssr: { noExternal: true } });
  const script = "await import('./server/app.js'); console.log(await result);";
  const { stdout, stderr } = runNode(['--input-type=module', '-e', script], { cwd: at() });
  expect(stderr).toBe('');
  expectWorking(stdout);
});

/** Each is built once, for all the browsers. */
const once = (make) => {
  let made;
  return () => {
    made ??= make();
    return made;
  };
};

const buildWithVite = once(() => viteBuild({ build: { outDir: 'vite' } }));
const buildWithWebpack = once(async () => {
  const stats = await promisify(webpack)({
    mode: 'production',
    context: at(),
    entry: './app.js',
    output: { path: at('webpack') },
    // Minifying would take most of this file's time.
    optimization: { minimize: false },
    performance: false,
  });
  expect(stats.toJson({ all: false, errors: true, warnings: true })).toEqual({ errors: [], warnings: [] });
  writeFileSync(
    at('webpack/index.html'),
    '<!doctype html><meta charset="utf-8"><script src="main.js"></script>',
  );
});

describeBrowsers('a page', ({ visit }) => {
  async function expectWorkingPage(folder) {
    const server = await serve((url) =>
      existsSync(at(folder + url)) ? readFileSync(at(folder + url)) : undefined,
    );
    try {
      const { page, faults } = await visit(`${server.origin}/index.html`);
      expectWorking(await page.evaluate(() => globalThis.result));
      expect(faults).toEqual([]);
    } finally {
      server.close();
    }
  }

  test('built by Vite trains and scores', async () => {
    await buildWithVite();
    await expectWorkingPage('vite');
  });

  test('built by webpack trains and scores', async () => {
    await buildWithWebpack();
    await expectWorkingPage('webpack');
  });
});
