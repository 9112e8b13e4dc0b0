// Bundles the page and the installed peers, and serves them from memory on loopback.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, relative, sep } from 'node:path';
import { build } from 'esbuild';
import { LIBRARIES } from '../harness/libraries.js';
import { inBench, npmVersion } from '../harness/machine.js';

const IN_PAGE = ['ours', 'tfjs-wasm', 'onnxruntime-web', 'numpy-ts', 'jax-js'];
const TYPES = {
  '': 'text/html',
  '.css': 'text/css',
  '.json': 'application/json',
  '.wasm': 'application/wasm',
};

/** What the peers fetch for themselves: the address, and the file in their package. */
const ASSETS = [
  ['tfjs-wasm', '/tfjs/', 'tfjs-backend-wasm-simd.wasm'],
  ['onnxruntime-web', '/onnxruntime/', 'ort-wasm-simd-threaded.mjs'],
  ['onnxruntime-web', '/onnxruntime/', 'ort-wasm-simd-threaded.wasm'],
];

async function bundle() {
  const installed = IN_PAGE.filter((name) => !LIBRARIES[name].npm || npmVersion(LIBRARIES[name].npm));
  const modules = [
    'browser/page.js',
    'browser/style.css',
    'browser/worker.js',
    ...installed.map((name) => LIBRARIES[name].module),
  ];
  const root = inBench('');
  const { outputFiles } = await build({
    entryPoints: modules.map(inBench),
    absWorkingDir: inBench('peers'),
    outbase: root,
    outdir: root,
    allowOverwrite: true,
    write: false,
    bundle: true,
    format: 'esm',
    external: ['node:*'],
    // Its build for the CPU alone.
    alias: { 'onnxruntime-web': 'onnxruntime-web/wasm' },
    logLevel: 'error',
  });
  return new Map([
    ['/', readFileSync(inBench('browser/index.html'))],
    ['/installed.json', JSON.stringify(installed)],
    ...outputFiles.map(({ path, contents }) => [`/${relative(root, path).replaceAll(sep, '/')}`, contents]),
    ...ASSETS.filter(([name]) => installed.includes(name)).map(([name, folder, file]) => [
      folder + file,
      readFileSync(inBench(`peers/node_modules/${LIBRARIES[name].npm}/dist/${file}`)),
    ]),
  ]);
}

/** The page is not cross-origin isolated, which keeps every peer to one thread. */
export async function servePage() {
  const files = await bundle();
  const server = createServer(({ url }, response) => {
    if (!files.has(url)) return response.writeHead(404).end();
    response.writeHead(200, { 'content-type': TYPES[extname(url)] ?? 'text/javascript' }).end(files.get(url));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}/`, close: () => server.close() };
}
