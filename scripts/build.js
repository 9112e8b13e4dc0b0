// Compiles the kernels, embeds them and the worker as strings, then bundles each entry with its declarations.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { embedPages } from './pages.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const common = { bundle: true, target: 'es2022', logLevel: 'warning' };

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

for (const name of ['score', 'train']) {
  // Compiling is most of the build's time, so a binary that is newer than all its sources is kept.
  if (changedAt(`build/${name}.wasm`) <= Math.max(...kernelSources.map(changedAt))) {
    const { main } = await import('assemblyscript/asc');
    const { error, stderr } = await main([`assembly/${name}.ts`, '--outFile', `build/${name}.wasm`]);
    process.stderr.write(stderr.toString());
    if (error) throw error;
  }
  embed(name, `${name}Binary`, readFileSync(`build/${name}.wasm`, 'base64'));
}

/** A plugin that bundles `contents` in place of each file whose path matches. */
const replacing = (filter, contents) => ({
  name: 'replacing',
  setup: (bundler) => bundler.onLoad({ filter }, () => ({ contents })),
});

// A worker starts no workers, so its own bundle gets an empty source.
embed('worker', 'workerSource', '');
const worker = await build({
  ...common,
  entryPoints: ['src/worker.ts'],
  format: 'iife',
  minify: true,
  write: false,
});
embed('worker', 'workerSource', worker.outputFiles[0].text);
embed('version', 'version', manifest.version);
await embedPages(common);

rmSync('dist', { recursive: true, force: true });
const entries = Object.values(manifest.exports).flatMap((entry) => entry.default ?? []);
const { outputFiles } = await build({
  ...common,
  write: false,
  entryPoints: [...entries, manifest.bin.elr].map((file) => file.replace(/^.*dist\/(.*)\.js$/, 'src/$1.ts')),
  format: 'esm',
  platform: 'neutral',
  packages: 'external',
  external: ['node:*'],
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  outdir: 'dist',
});
for (const { path, text } of outputFiles) {
  mkdirSync(dirname(path), { recursive: true });
  // No chunk has side effects, and bundlers warn of imports that are there only for those.
  const code = text.replace(/^import "\.[^"]*";\n/gm, '');
  writeFileSync(path, code, { mode: code.startsWith('#!') ? 0o755 : 0o644 });
}

// The whole command as one file, for machines that have Node and no node_modules. It leaves out the pages' scripts.
const notice = 'This page needs the full extreme-logistic package. Write it again with `npx elr`.';
await build({
  ...common,
  stdin: {
    contents:
      "import { main } from './cli/main.js'; main(process.argv).then((code) => { process.exitCode = code; });",
    resolveDir: 'src',
  },
  platform: 'node',
  format: 'cjs',
  minify: true,
  outfile: 'dist/spark/elr.cjs',
  plugins: [
    replacing(
      /report[\\/]generated[\\/]/,
      `export const script = ${JSON.stringify(`document.body.textContent = ${JSON.stringify(notice)};`)};`,
    ),
  ],
});

const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
execFileSync(process.execPath, [join(typescript, 'bin/tsc'), '--noCheck'], { stdio: 'inherit' });
