// Cloudflare's runtime on loopback, with a worker bundled as Wrangler does it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { fit, load } from '../../src/index.ts';
import { patients, projectPath } from '../support/data.js';
import { largestGap, meanGap } from '../support/plain.js';
import { scratchFolder } from '../support/process.js';

const WORKER = `
  import { ElrError, fit } from 'extreme-logistic';
  import { load } from 'extreme-logistic/score';
  export default {
    async fetch(request) {
      const { saved, rows, options } = await request.json();
      try {
        const model = saved ? load(saved) : await fit(rows, options);
        return Response.json({ engine: model.engine, model, all: [...model.probabilitiesBatch(rows)] });
      } catch (error) {
        return Response.json({ known: error instanceof ElrError, message: error.message });
      }
    },
  };`;

const at = scratchFolder();
const rows = patients(300);
const options = { target: 'died', hidden: 40, gamma: 10 };
let workerd;
let ask;

beforeAll(async () => {
  await build({
    stdin: { contents: WORKER, resolveDir: projectPath('') },
    bundle: true,
    format: 'esm',
    conditions: ['workerd', 'worker', 'browser'],
    loader: { '.wasm': 'copy' },
    outfile: at('worker.js'),
  });
  const binaries = readdirSync(at()).filter((name) => name.endsWith('.wasm'));
  writeFileSync(
    at('config.capnp'),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [(name = "main", worker = (compatibilityDate = "2024-09-01", modules = [
        (name = "worker.js", esModule = embed "worker.js"),
        ${binaries.map((name) => `(name = "${name}", wasm = embed "${name}")`)}
      ]))],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
    );`,
  );
  const program = createRequire(import.meta.url)('workerd').default;
  workerd = spawn(program, ['serve', at('config.capnp'), '--control-fd=3'], {
    stdio: ['ignore', 'ignore', 'inherit', 'pipe'],
  });
  const ended = once(workerd, 'exit').then(([code]) => [JSON.stringify({ code })]);
  const started = JSON.parse(await Promise.race([once(workerd.stdio[3], 'data'), ended]));
  expect(started).toMatchObject({ event: 'listen' });
  ask = async (body) =>
    (await fetch(`http://127.0.0.1:${started.port}/`, { method: 'POST', body: JSON.stringify(body) })).json();
});
afterAll(() => workerd?.kill('SIGKILL'));

test('/score runs on wasm, with the scores of Node', async () => {
  const saved = await fit(rows, options);
  const { engine, all } = await ask({ saved, rows });
  expect(engine).toBe('wasm');
  expect(largestGap(all, saved.probabilitiesBatch(rows))).toBeLessThan(1e-12);
});

test('/score sends another learner to the main entry', async () => {
  const saved = await fit(rows, { target: 'died', model: 'naive-bayes' });
  const message = expect.stringMatching(/"naive-bayes".*import \{ load \} from 'extreme-logistic'/);
  expect(await ask({ saved, rows })).toEqual({ known: true, message });
});

test('the main entry trains, on one thread whatever is asked', async () => {
  const { engine, model, all } = await ask({ rows, options: { ...options, threads: 2 } });
  expect(engine).toBe('wasm');
  expect(largestGap(all, load(model).probabilitiesBatch(rows))).toBeLessThan(1e-12);
  expect(meanGap(all, (await fit(rows, options)).probabilitiesBatch(rows))).toBeLessThan(1e-3);
});
