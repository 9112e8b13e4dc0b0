import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { fit, openTable } from '../../src/index.ts';
import { readContainer } from '../../src/io/container.ts';
import { writeAtomically } from '../../src/io/node/files.ts';
import { loadModel, openFile, saveModel } from '../../src/node.ts';
import { patients, toCsv } from '../support/data.js';
import { scratchFolder } from '../support/process.js';
import { expectRejection } from '../support/refusal.js';

const at = scratchFolder();
const rows = patients(100);
const OPTIONS = { target: 'died', hidden: 10 };
let model;
beforeAll(async () => {
  model = await fit(rows, OPTIONS);
});

test('a file trains the model that its rows do, which is saved and loaded, by path or by URL', async () => {
  writeFileSync(at('rows.csv'), toCsv(rows));
  for (const place of [at, (name) => pathToFileURL(at(name))]) {
    await saveModel(await fit(await openFile(place('rows.csv')), OPTIONS), place('model.elr'));
    const { meta, arrays } = readContainer((await loadModel(place('model.elr'))).toBytes());
    // Only a model of a file remembers a decimal mark.
    for (const input of meta.inputs) delete input.reading;
    expect({ meta, arrays }).toEqual(readContainer(model.toBytes()));
  }
});

test('a write that fails leaves the old file, and nothing beside it', async () => {
  mkdirSync(at('atomic'));
  writeFileSync(at('atomic/old'), 'old');
  function* failing() {
    yield 'new';
    throw Object.assign(new Error('full'), { code: 'ENOSPC' });
  }
  await expectRejection(writeAtomically(at('atomic/old'), failing()), 'IO', /the disk is full/);
  expect(readdirSync(at('atomic'))).toEqual(['old']);
  expect(readFileSync(at('atomic/old'), 'utf8')).toBe('old');
});

test('a replaced file keeps its permissions, and a link to it stays a link', async () => {
  writeFileSync(at('private.elr'), 'old');
  chmodSync(at('private.elr'), 0o600);
  symlinkSync(at('private.elr'), at('latest.elr'));
  await saveModel(model, at('latest.elr'));
  expect(lstatSync(at('latest.elr')).isSymbolicLink()).toBe(true);
  expect(statSync(at('private.elr')).mode & 0o777).toBe(0o600);
  expect(new Uint8Array(readFileSync(at('private.elr')))).toEqual(model.toBytes());
});

test('a pipe is written to, not replaced', async () => {
  execFileSync('mkfifo', [at('pipe')]);
  const [received] = await Promise.all([readFile(at('pipe')), saveModel(model, at('pipe'))]);
  expect(new Uint8Array(received)).toEqual(model.toBytes());
  expect(statSync(at('pipe')).isFIFO()).toBe(true);
});

test('errors name the file and the cause', async () => {
  writeFileSync(at('cut.elr'), model.toBytes().subarray(0, 100));
  await expectRejection(loadModel(at('cut.elr')), 'BAD_MODEL', /cut\.elr: .*truncated/);
  await expectRejection(loadModel(at('absent.elr')), 'IO', /absent\.elr: there is no such file/);
  await expectRejection(openFile(at()), 'IO', /it is a folder/);
  await expectRejection(saveModel(model, at('absent/model.elr')), 'IO', /no such file or folder/);
  await expectRejection(saveModel(model, at('cut.elr/model.elr')), 'IO', /not a folder/);
  await expectRejection(saveModel(at('model.elr'), model), 'BAD_OPTION', /fit or load/);
  await expectRejection(saveModel(model), 'BAD_OPTION', /path/);
  await expectRejection(
    openFile(at('cut.elr'), { delimeter: ';' }),
    'BAD_OPTION',
    /Did you mean "delimiter"/,
  );
});

test('rows read whole from a file of numbers equal those read a column at a time', async () => {
  const cell = (i, j) => `${(i * 7 + j) % 100},${i % 9}`;
  const lines = Array.from({ length: 80_000 }, (_, i) => [0, 1, 2].map((j) => cell(i, j)).join(';'));
  const whole = [];
  for (const missing of [undefined, ['-999']]) {
    const table = await openTable(`a;b;c\n${lines.with(40_000, '1.500;;3').join('\n')}\n`, {
      missing,
      decimal: ',',
    });
    let taken = 0;
    for await (const batch of table.batches()) {
      const [rows, columns] = [0, 1].map(() => new Float64Array(2 * batch.rows));
      for (const [at, column] of [2, 0].entries()) batch.numbers(column, columns, at, 2);
      if (!batch.plainRows([2, 0], rows)) continue;
      taken++;
      expect(Buffer.compare(Buffer.from(rows.buffer), Buffer.from(columns.buffer))).toBe(0);
    }
    whole.push(taken > 0);
  }
  expect(whole).toEqual([true, false]);
});
