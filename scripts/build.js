// Compiles the kernels, embeds them, the worker and the pages as strings, then writes each form of the package.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { writeBundles } from './bundles.js';
import { writeDeclarations } from './declarations.js';
import { noteBundled, writeNotices } from './notices.js';
import { embedPages } from './pages.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const common = {
  absWorkingDir: process.cwd(),
  bundle: true,
  target: 'es2022',
  logLevel: 'warning',
  plugins: [noteBundled],
};

function embed(name, constant, text) {
  mkdirSync('src/engine/generated', { recursive: true });
  const source = `export const ${constant}: string = ${JSON.stringify(text)};\n`;
  writeFileSync(`src/engine/generated/${name}.ts`, `// Written by scripts/build.js.\n${source}`);
}

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const kernelSources = [
  'asconfig.json',
  'package.json',
  ...readdirSync('assembly').map((file) => join('assembly', file)),
];

for (const name of ['score', 'train', 'scan', 'trees']) {
  // Compiling is most of the build's time, so a binary that is newer than all its sources is kept.
  if (changedAt(`build/${name}.wasm`) <= Math.max(...kernelSources.map(changedAt))) {
    const { main } = await import('assemblyscript/asc');
    const { error, stderr } = await main([`assembly/${name}.ts`, '--outFile', `build/${name}.wasm`]);
    process.stderr.write(stderr.toString());
    if (error) throw error;
  }
  embed(name, `${name}Binary`, readFileSync(`build/${name}.wasm`, name === 'score' ? 'hex' : 'base64'));
}

/** The training binary has all the scoring kernels, so a worker needs no other. */
const scoreWithTrainBinary = {
  name: 'score-with-train-binary',
  setup: (bundler) =>
    bundler.onLoad({ filter: /generated[\\/]score\.ts$/ }, () => ({
      contents: "export { trainBinary as scoreBinary } from './train.js';",
    })),
};

// A worker starts no workers, so its own bundle gets an empty source.
embed('worker', 'workerSource', '');
const worker = await build({
  ...common,
  entryPoints: ['src/worker.ts'],
  format: 'iife',
  minify: true,
  write: false,
  plugins: [...common.plugins, scoreWithTrainBinary],
});
embed('worker', 'workerSource', worker.outputFiles[0].text);
embed('version', 'version', manifest.version);
await embedPages(common);

rmSync('dist', { recursive: true, force: true });
/** Each entry has a file of its name in src. */
const entries = Object.entries(manifest.exports)
  .filter(([, forms]) => forms.default)
  .map(([path, forms]) => ({ name: path.slice(2) || 'index', forms }));
await Promise.all([
  writeBundles(common, entries, Object.keys(manifest.dependencies)),
  writeDeclarations(entries.map(({ name }) => name)),
]);
writeNotices('dist/THIRD-PARTY-NOTICES.txt');
