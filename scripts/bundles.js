// The forms that the code is shipped in. Packages that are not among the dependencies are bundled.
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { build } from 'esbuild';

const sourcesOf = (names) => names.map((name) => `src/${name}.ts`);

function write(path, code) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, code, { mode: code.startsWith('#!') ? 0o755 : 0o644 });
}

/** Options that bundle `contents` in place of each file whose path matches. */
function replacing(options, filter, contents) {
  const setup = (bundler) => bundler.onLoad({ filter }, () => ({ contents }));
  return { ...options, plugins: [...options.plugins, { name: 'replacing', setup }] };
}

/** ES modules that share their code in chunks. /score is built apart, so that it shares none with the training kernels. */
async function modules(options, names, outdir) {
  const bundle = (entries) =>
    build({
      ...options,
      entryPoints: sourcesOf(entries),
      format: 'esm',
      splitting: true,
      outdir,
      write: false,
    });
  const built = await Promise.all([['score'], names.filter((name) => name !== 'score')].map(bundle));
  const outputFiles = built.flatMap((result) => result.outputFiles);
  // No chunk has side effects, and bundlers warn of imports that are there only for those.
  for (const { path, text } of outputFiles) write(path, text.replace(/(?<=^|;)import ?"\.[^"]*";\n?/gm, ''));
}

/** workerd compiles no bytes, but takes imported .wasm files. It has no threads. */
async function workerd(options, names) {
  let changed = replacing(
    { ...options, minify: true },
    /generated[\\/]worker\.ts$/,
    'export const workerSource = "";',
  );
  mkdirSync('dist/workerd', { recursive: true });
  for (const name of ['score', 'train', 'trees']) {
    copyFileSync(`build/${name}.wasm`, `dist/workerd/${name}.wasm`);
    const contents = `export { default as ${name}Binary } from './${name}.wasm';`;
    changed = replacing(changed, new RegExp(`engine.generated.${name}\\.ts$`), contents);
  }
  const keepImport = (bundler) =>
    bundler.onResolve({ filter: /\.wasm$/ }, () => ({ external: true, sideEffects: false }));
  changed.plugins.push({ name: 'wasm', setup: keepImport });
  await modules(changed, names, 'dist/workerd');
}

/** /score as a script that assigns its exports to `target`. esbuild's own wrappers for that would add 200 bytes. */
async function scoreAssignedTo(target, options) {
  const { metafile } = await build({
    entryPoints: sourcesOf(['score']),
    format: 'esm',
    metafile: true,
    write: false,
  });
  const names = Object.values(metafile.outputs)[0].exports.join(', ');
  const contents = `import { ${names} } from './score.js'; ${target} = { ${names} };`;
  return build({ ...options, stdin: { contents, resolveDir: 'src' }, banner: { js: '"use strict";' } });
}

/** CommonJS cannot be split, so the entries are views of one file. /score stays apart, and small. */
async function commonJs(options, names) {
  const shared = names.filter((name) => name !== 'score');
  const contents = shared.map((name) => `export * as ${name} from './${name}.js';`).join('\n');
  const cjs = { ...options, format: 'cjs' };
  await Promise.all([
    build({ ...cjs, stdin: { contents, resolveDir: 'src' }, outfile: 'dist/cjs/library.cjs' }),
    scoreAssignedTo('module.exports', { ...cjs, outfile: 'dist/cjs/score.cjs' }),
  ]);
  for (const name of shared)
    write(`dist/cjs/${name}.cjs`, `module.exports = require('./library.cjs').${name};\n`);
}

/** /score as one file, for a page with no bundler: a module, and a classic script. */
function pageScripts(common) {
  const options = { ...common, minify: true };
  return Promise.all([
    build({ ...options, entryPoints: sourcesOf(['score']), format: 'esm', outfile: 'dist/browser/score.js' }),
    scoreAssignedTo('globalThis.extremeLogistic', {
      ...options,
      format: 'iife',
      outfile: 'dist/browser/score.global.js',
    }),
  ]);
}

/** The whole command as one file, for machines that have Node and no node_modules. It leaves out the pages. */
function standaloneCommand(common) {
  // A page's script is imported only when the page is written.
  const refusal = `import { ElrError } from '../../core/errors.js';
    throw new ElrError('LIMIT', 'This one-file command writes no HTML pages. Use the full package: npx elr.');`;
  const contents = `import { main } from './cli/main.js';
    main(process.argv).then((code) => { process.exitCode = code; });`;
  return build({
    ...replacing(common, /report[\\/]generated[\\/]/, refusal),
    stdin: { contents, resolveDir: 'src' },
    platform: 'node',
    format: 'cjs',
    minify: true,
    outfile: 'dist/spark/elr.cjs',
  });
}

export function writeBundles(common, entries, dependencies) {
  const library = {
    ...common,
    platform: 'neutral',
    mainFields: ['main'],
    external: [...dependencies, 'node:*'],
  };
  const having = (form) => entries.filter(({ forms }) => forms[form]).map(({ name }) => name);
  return Promise.all([
    modules({ ...library, chunkNames: 'chunks/[name]-[hash]' }, [...having('default'), 'cli'], 'dist'),
    workerd(library, having('workerd')),
    commonJs(library, having('require')),
    pageScripts(common),
    standaloneCommand(common),
  ]);
}
