// The readers that load on demand, bundled for a page and run in browsers.
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { projectPath } from '../support/data.js';
import { describeBrowsers, serve } from './pages.js';

const FORMATS = ['csv', 'xlsx', 'parquet', 'feather', 'arrows', 'json'];
const APP = `
  import { openTable } from 'extreme-logistic';
  globalThis.read = async (bytes) => {
    const table = await openTable(new Blob([Uint8Array.from(bytes)]));
    const values = [];
    for await (const batch of table.batches()) values.push(...batch.cells(table.names.indexOf('emb[1]')).map(Number));
    return values;
  };`;

describeBrowsers('reading files', ({ visit }) => {
  test('every format gives the same cells from a Blob', async ({ onTestFinished }) => {
    const { outputFiles } = await build({
      stdin: { contents: APP, resolveDir: projectPath('') },
      bundle: true,
      format: 'esm',
      splitting: true,
      outdir: '/',
      write: false,
    });
    const files = new Map(outputFiles.map(({ path, text }) => [path, text]));
    files.set('/', '<!doctype html><script type="module" src="/stdin.js"></script>');
    const server = await serve((url) => files.get(url));
    onTestFinished(() => void server.close());
    const { page, faults } = await visit(`${server.origin}/`);
    const found = [];
    for (const format of FORMATS) {
      const bytes = [...readFileSync(projectPath(`test/fixtures/typed/cohort.${format}`))];
      found.push(await page.evaluate((content) => globalThis.read(content), bytes));
    }
    expect(found[0]).toHaveLength(80);
    expect(found).toEqual(FORMATS.map(() => found[0]));
    expect(faults).toEqual([]);
  });
});
