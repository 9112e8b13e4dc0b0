import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  chownSync,
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { fit, load, openTable } from '../../src/index.ts';
import { readContainer } from '../../src/io/container.ts';
import { readSaved } from '../../src/io/node/files.ts';
import { writeAtomically, writeTogether } from '../../src/io/node/write.ts';
import { loadModel, openFile, saveModel } from '../../src/node.ts';
import { patients, projectPath, toCsv } from '../support/data.js';
import { runNode, scratchFolder } from '../support/process.js';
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

test('of several files, none is replaced unless all are whole', async () => {
  mkdirSync(at('several'));
  const paths = ['a', 'b', 'c'].map((name) => at(`several/${name}`));
  for (const path of paths) writeFileSync(path, 'old');
  function* failing() {
    yield 'new';
    throw new Error('it broke');
  }
  for (const bad of paths) {
    const files = paths.map((path) => [path, path === bad ? failing() : ['new']]);
    await expectRejection(writeTogether(files), 'IO', new RegExp(`several/${bad.at(-1)}: it broke`));
    expect(readdirSync(at('several')).map((name) => readFileSync(at(`several/${name}`), 'utf8'))).toEqual([
      'old',
      'old',
      'old',
    ]);
  }
});

test('a replaced file keeps its owner, its group and a mode that the umask would cut', async () => {
  // Root can give the file to anyone. Other users can give it only to another of their groups.
  const [uid, gid] = process.getuid() === 0 ? [4321, 8765] : [process.getuid(), process.getgroups().at(-1)];
  writeFileSync(at('shared.elr'), 'old');
  chownSync(at('shared.elr'), uid, gid);
  chmodSync(at('shared.elr'), 0o660);
  await saveModel(model, at('shared.elr'));
  expect(statSync(at('shared.elr'))).toMatchObject({
    uid,
    gid,
    mode: 0o100660,
    size: model.toBytes().length,
  });
});

test('a read-only file is refused, even to root', async () => {
  writeFileSync(at('frozen.elr'), 'old', { mode: 0o444 });
  await expectRejection(saveModel(model, at('frozen.elr')), 'IO', /frozen\.elr: it is read-only/);
  expect(readFileSync(at('frozen.elr'), 'utf8')).toBe('old');
});

test('links to a file that does not exist yet are followed, and a circle of links is refused', async () => {
  mkdirSync(at('versions/2025'), { recursive: true });
  symlinkSync('versions/2025', at('year'));
  symlinkSync('../next.elr', at('versions/2025/link.elr'));
  symlinkSync('year/link.elr', at('dangling.elr'));
  await saveModel(model, at('dangling.elr'));
  expect(lstatSync(at('dangling.elr')).isSymbolicLink()).toBe(true);
  expect(new Uint8Array(readFileSync(at('versions/next.elr')))).toEqual(model.toBytes());
  symlinkSync('circle', at('circle'));
  await expectRejection(saveModel(model, at('circle')), 'IO', /form a loop/);
});

test('an open descriptor is written where it stands', async () => {
  writeFileSync(at('log'), 'old\n');
  const descriptor = openSync(at('log'), 'a');
  await writeAtomically(`/dev/fd/${descriptor}`, ['new', '\n']);
  closeSync(descriptor);
  expect(readFileSync(at('log'), 'utf8')).toBe('old\nnew\n');
});

test('to the library, - is the name of a file, and a save leaves no listener for signals', () => {
  writeFileSync(at('saved.elr'), model.toBytes());
  const script = `const { loadModel, saveModel } = require(${JSON.stringify(projectPath('dist/cjs/node.cjs'))});
    loadModel('saved.elr').then((model) => saveModel(model, '-')).then(() => console.log(process.listenerCount('SIGINT')));`;
  expect(runNode(['-e', script], { cwd: at() })).toMatchObject({ stdout: '0\n', stderr: '' });
  expect(new Uint8Array(readFileSync(at('-')))).toEqual(model.toBytes());
});

test.each([
  ['a whole model', (bytes) => bytes, 'model', 'BAD_MODEL', /checksum/],
  ['the magic number', (bytes) => bytes.subarray(0, 8), 'model', 'BAD_MODEL', /corrupt/],
  ['a header that states 501 MB', (bytes) => stating(bytes, 501e6), 'model', 'LIMIT', /model file is 500 MB/],
  ['a header that states 2,001 MB', (bytes) => stating(bytes, 2001e6), 'sums', 'LIMIT', /is 2,000 MB/],
])('600 MB of zeros after %s are refused without being read', async (_, start, kind, code, message) => {
  let megabytes = 0;
  async function* open() {
    yield start(model.toBytes());
    while (++megabytes <= 600) yield new Uint8Array(1e6);
  }
  await expectRejection(readSaved({ name: 'big.elr', open }, load, kind), code, message);
  expect(megabytes).toBeLessThan(2);
});

function stating(bytes, length) {
  const header = Buffer.from(bytes.subarray(0, 100));
  header.writeUInt32LE(length, 16);
  return header;
}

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
