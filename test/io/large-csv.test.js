import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { openFile } from '../../src/api/node.ts';
import { range } from '../support/plain.js';

const folder = mkdtempSync(join(tmpdir(), 'elr-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  ['nothing unusual', 'plain', 1],
  ['a line break in a cell', 'two\nlines', 2],
  ['a line that is longer than a piece', 'x'.repeat(150_000), 1],
])('a large file of long lines gives each row once, with %s late in it', async (_, odd, lines) => {
  const notes = range(4000).map((row) => (row === 3300 ? odd : `${row}, ${'n'.repeat(500)}`));
  const path = join(folder, 'large.csv');
  writeFileSync(path, `"id","note"\n${notes.map((note, row) => `${row},"${note}"\n`).join('')}`);
  const read = [];
  let lastLine;
  for await (const batch of (await openFile(path)).batches()) {
    read.push(...batch.cells(1));
    lastLine = batch.locate(batch.rows - 1).line;
  }
  expect(read).toEqual(notes);
  expect(lastLine).toBe(notes.length + lines);
});
