import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { beforeAll, describe, expect, test } from 'vitest';
import { projectPath } from '../support/data.js';

const COMMON = {
  absWorkingDir: projectPath(''),
  bundle: true,
  write: false,
  format: 'esm',
  metafile: true,
  logLevel: 'error',
};

describe('imports', () => {
  /** A folder may import from its own line and from those below. Entry files sit above them all. */
  const LAYERS = [
    ['cli'],
    ['report'],
    ['clinical'],
    ['validation'],
    ['api'],
    ['learners', 'features'],
    ['tasks'],
    ['stats'],
    ['io'],
    ['data'],
    ['linalg'],
    ['engine'],
    ['core'],
  ];
  const top = (path) => path.split('/')[1];
  const depth = (path) => LAYERS.findIndex((names) => names.includes(top(path)));
  let files;
  let imports;
  beforeAll(async () => {
    files = readdirSync(projectPath('src'), { recursive: true })
      .filter((name) => name.endsWith('.ts'))
      .map((name) => `src/${name.replaceAll('\\', '/')}`);
    const { metafile } = await build({
      ...COMMON,
      entryPoints: files,
      outdir: 'unused',
      platform: 'node',
      packages: 'external',
      splitting: true,
    });
    imports = Object.entries(metafile.inputs).flatMap(([from, input]) =>
      input.imports.map(({ path }) => [from, path]),
    );
  });

  test('run one way', () => {
    expect(files.filter((file) => depth(file) < 0 && file.split('/').length > 2)).toEqual([]);
    const inner = imports.filter(([, to]) => to.startsWith('src/'));
    expect(inner).toContainEqual(['src/api/model.ts', 'src/tasks/scoring.ts']);
    expect(inner.filter(([from, to]) => depth(to) < depth(from))).toEqual([]);
  });

  test("of Node's modules, or of the folder that has them, are only in cli and node", () => {
    const users = imports.filter(([, to]) => isBuiltin(to) || /^src\/(io\/node|api\/node)/.test(to));
    expect(users).toContainEqual(['src/io/node/files.ts', 'node:fs']);
    expect(users.filter(([from]) => !/^src\/(cli|io\/node|(api\/)?node\.ts)/.test(from))).toEqual([]);
  });
});

test('/score bundles to at most 18 kB gzipped with its wasm, and needs no package but the loader', async () => {
  const stdin = { contents: "export * from 'extreme-logistic/score'", resolveDir: projectPath('') };
  const { outputFiles, metafile } = await build({ ...COMMON, stdin, minify: true });
  expect(outputFiles[0].text).toContain('AGFzbQ');
  expect(gzipSync(outputFiles[0].contents).length).toBeLessThanOrEqual(18_000);
  const packages = Object.keys(metafile.inputs).filter((path) => path.includes('node_modules'));
  expect(packages).toEqual([expect.stringContaining('@assemblyscript/loader')]);
});

test('/score is at most 18 kB gzipped in each of its other forms', async () => {
  const bundled = async (contents, options) => {
    const stdin = { contents, resolveDir: projectPath('') };
    return (await build({ ...COMMON, stdin, minify: true, ...options })).outputFiles[0].contents;
  };
  const shipped = (path) => readFileSync(projectPath(`dist/${path}`));
  const workerd = { conditions: ['workerd'], external: ['*.wasm'] };
  const forms = {
    module: [shipped('browser/score.js')],
    script: [shipped('browser/score.global.js')],
    require: [await bundled("globalThis.score = require('extreme-logistic/score')")],
    workerd: [
      await bundled("export * from 'extreme-logistic/score'", workerd),
      shipped('workerd/score.wasm'),
    ],
  };
  for (const [form, files] of Object.entries(forms))
    expect(
      files.reduce((sum, file) => sum + gzipSync(file).length, 0),
      form,
    ).toBeLessThanOrEqual(18_000);
});
