import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { projectPath } from '../support/data.js';

const COMMON = {
  absWorkingDir: projectPath(''),
  bundle: true,
  write: false,
  format: 'esm',
  metafile: true,
  logLevel: 'error',
};

test('/score bundles to at most 18 kB gzipped with its wasm, and holds no other package', async () => {
  const stdin = { contents: "export * from 'extreme-logistic/score'", resolveDir: projectPath('') };
  const { outputFiles, metafile } = await build({ ...COMMON, stdin, minify: true });
  expect(outputFiles[0].text).toContain('0061736d');
  expect(gzipSync(outputFiles[0].contents).length).toBeLessThanOrEqual(18_000);
  const packages = Object.entries(Object.values(metafile.outputs)[0].inputs).filter(
    ([path, { bytesInOutput }]) => path.includes('node_modules') && bytesInOutput > 0,
  );
  expect(packages).toEqual([]);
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
