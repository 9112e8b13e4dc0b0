// The built package in hosts that are short of something, or that do something unusual.
import { writeFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { beforeAll, expect, test } from 'vitest';
import { ElrError, fit, load } from '../../src/index.ts';
import { patients, toCsv } from '../support/data.js';
import { largestGap } from '../support/plain.js';
import { runNode, scratchFolder } from '../support/process.js';

const at = scratchFolder();
const rows = patients(600).map((row, i) => (i % 9 ? row : { ...row, marker: null, stage: null }));
let model;
beforeAll(async () => {
  model = await fit(rows, { target: 'died', hidden: 100, gamma: 10 });
  writeFileSync(at('given.json'), JSON.stringify({ rows, saved: model }));
});

/** Runs a module that has `rows` and the `saved` model, and returns the JSON that it prints. */
function runScript(body, flags = []) {
  const given = `const { rows, saved } = JSON.parse((await import('node:fs')).readFileSync(process.argv[1]));`;
  const { status, stdout, stderr } = runNode([
    ...flags,
    '--input-type=module',
    '-e',
    given + body,
    at('given.json'),
  ]);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

test('importing touches no window, compiles nothing and prints nothing', () => {
  const touched = runScript(`
    const touched = [];
    for (const name of ['window', 'document', 'WebAssembly', 'Worker'])
      Object.defineProperty(globalThis, name, { get: () => void touched.push(name) });
    for (const entry of ['', '/score', '/linalg', '/metrics', '/survival', '/clinical', '/onnx']) await import('extreme-logistic' + entry);
    console.log(JSON.stringify(touched));`);
  expect(touched).toEqual([]);
});

test('errors, tables and models pass between entries, imported or required', () => {
  writeFileSync(at('rows.csv'), toCsv(rows));
  const found = runScript(`
    const require = (await import('node:module')).createRequire(process.cwd() + '/');
    const systems = [(name) => import(name), require];
    const found = [];
    for (const first of systems) for (const second of systems) {
      const [main, node, score] = [await first('extreme-logistic'),
        await second('extreme-logistic/node'), await second('extreme-logistic/score')];
      const table = await node.openFile(${JSON.stringify(at('rows.csv'))});
      const errors = await Promise.all([async () => score.load('no'), async () => node.loadModel('absent.elr')]
        .map((fail) => fail().catch((error) => error instanceof main.ElrError)));
      found.push([(await main.evaluate(score.load(saved), table)).rows, ...errors]);
    }
    console.log(JSON.stringify(found));`);
  expect(found).toEqual(Array(4).fill([600, true, true]));
});

test('nothing else passes for an ElrError, or for a subclass of it', () => {
  class Own extends ElrError {}
  const values = [new Own('IO', ''), new ElrError('IO', ''), new Error(), { name: 'ElrError' }, null];
  expect(values.map((value) => value instanceof ElrError)).toEqual([true, true, false, false, false]);
  expect(values.map((value) => value instanceof Own)).toEqual([true, false, false, false, false]);
});

test.each([
  ['is absent', 'delete globalThis.WebAssembly;'],
  ['gets no memory', 'WebAssembly.Memory = function () { throw new RangeError("out of memory"); };'],
])('where wasm %s, scoring runs in JavaScript within 1e-3, and fitting says why it cannot', (_, sabotage) => {
  const found = runScript(`${sabotage}
    const { fit, load } = await import('extreme-logistic');
    const model = load(saved);
    const code = await fit(rows, { target: 'died' }).catch((error) => error.code);
    console.log(JSON.stringify({ code, engine: model.engine, all: [...model.probabilitiesBatch(rows)] }));`);
  expect([model.engine, found.engine, found.code]).toEqual(['wasm', 'js', 'ENGINE']);
  expect(largestGap(found.all, model.probabilitiesBatch(rows))).toBeLessThan(1e-3);
});

test('a script that fits with threads ends by itself, and not before the fit is done', () => {
  const found = runScript(`
    const { fit } = await import('extreme-logistic');
    let threads;
    const onProgress = (progress) => { threads = progress.threads; };
    fit(rows, { target: 'died', hidden: 100, gamma: 10, threads: 3, onProgress }).then((model) => {
      const timers = process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout');
      console.log(JSON.stringify({ threads, timers, model }));
    });`);
  expect(found).toEqual({ threads: 3, timers: [], model: model.toJSON() });
});

test('over 1,000 batches of mixed sizes and as many models, wasm memory levels off and results stay intact', () => {
  const { sizes, intact } = runScript(`
    const memories = [];
    WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
      construct: (Memory, args) => memories[memories.push(new Memory(...args)) - 1],
    });
    const { fit, load } = await import('extreme-logistic');
    const wide = Array.from({ length: 40 }, (_, i) => Array.from({ length: 60 }, (_, j) => Math.sin(i * j)));
    const options = { hidden: 300, layer: 'sigmoid', gamma: 1, calibration: 'none', precision: 'f64' };
    const bytes = (await fit({ x: wide, y: wide.map((_, i) => i % 2) }, options)).toBytes();
    const first = load(saved);
    const early = first.probabilitiesBatch(rows);
    const copy = early.join();
    const sizes = [];
    for (let i = 0; i < 1000; i++) {
      load(bytes).probabilitiesBatch(wide.slice(0, 1 + (i * 7) % 40));
      sizes.push(memories.reduce((sum, memory) => sum + memory.buffer.byteLength, 0));
    }
    const intact = early.join() === copy && first.probabilitiesBatch(rows).join() === copy;
    console.log(JSON.stringify({ sizes, intact }));`);
  expect(sizes[499]).toBeGreaterThan(sizes[0]);
  expect(sizes[999] - sizes[0]).toBeLessThan(2 ** 22);
  expect(sizes[999] - sizes[499]).toBeLessThan(2 ** 20);
  expect(intact).toBe(true);
});

test("a model behind a deep Proxy, as Vue's `reactive` makes, gives the same scores", () => {
  const reactive = (value) =>
    typeof value === 'object' && value !== null && Object.isExtensible(value)
      ? new Proxy(value, { get: (...access) => reactive(Reflect.get(...access)) })
      : value;
  const state = reactive({ model: new Proxy(model, {}), rows });
  expect(state.model.probabilitiesBatch(state.rows)).toEqual(model.probabilitiesBatch(rows));
  expect(JSON.stringify(state.model)).toBe(JSON.stringify(model));
});

test("another realm's bytes load, and its array takes the results", () => {
  const [bytes, out] = runInNewContext('[Uint8Array.from(given), new Float64Array(2)]', {
    given: model.toBytes(),
  });
  for (const saved of [bytes, bytes.buffer])
    expect([...load(saved).probabilitiesBatch([rows[1]], { out })]).toEqual(model.probabilities(rows[1]));
});
