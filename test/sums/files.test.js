import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { accumulate, load, merge, solve } from '../../src/index.ts';
import { readContainer, writeContainer } from '../../src/io/container.ts';
import { projectPath, toCsv } from '../support/data.js';
import { largestGap } from '../support/plain.js';
import { elr, scratchFolder } from '../support/process.js';
import { expectRejection, expectThrow } from '../support/refusal.js';
import { registry, sumsOf } from './support.js';

const rows = registry(300);

test.each([1, 2])('a spec and sums of format %i still add and solve', async (format) => {
  const fixture = (extension) => readFileSync(projectPath(`test/fixtures/format-${format}.${extension}`));
  const { later, probabilities } = JSON.parse(fixture('sums.json'));
  const model = await solve(merge([fixture('sums'), await accumulate(fixture('spec'), later)]), {
    gamma: 10,
  });
  expect(model.summary.rows).toBe(120);
  expect(largestGap(model.probabilitiesBatch(later), probabilities)).toBeLessThan(1e-3);
});

test('a damaged, edited, later or other file is refused', async () => {
  const sums = await sumsOf(rows);
  const bytes = Buffer.from(sums.toBytes());
  const edited = (change) => {
    const container = readContainer(sums.toBytes());
    change(container);
    return writeContainer(container);
  };
  await expectRejection(solve(bytes.subarray(0, 5000)), 'BAD_MODEL', /sums file is truncated/);
  await expectRejection(solve(bytes.with(9000, bytes[9000] ^ 1)), 'BAD_MODEL', /checksum/);
  await expectRejection(solve(bytes.with(8, 99)), 'UNSUPPORTED_MODEL', /format version 99/);
  for (const name of ['0/fold/2', 'weights', '0/sample/values', 'penalties/0']) {
    const shortened = edited(({ arrays }) => Object.assign(arrays, { [name]: arrays[name].subarray(1) }));
    await expectRejection(solve(shortened), 'BAD_MODEL', /do not fit together/);
  }
  await expectRejection(solve((await solve(sums)).toBytes()), 'BAD_MODEL', /This is a model/);
  expectThrow(() => load(bytes), 'BAD_MODEL', /This is a sums file/);
  expectThrow(() => merge(bytes), 'BAD_OPTION', /an array of sums/);
});

describe('the commands', () => {
  const at = scratchFolder();
  const run = (line, input) => elr(line.split(' '), { cwd: at(), input });
  const read = (name) => readFileSync(at(name)).toString('base64');
  beforeAll(() => {
    writeFileSync(at('old.csv'), toCsv(rows.slice(0, 200)));
    writeFileSync(at('new.csv'), toCsv(rows.slice(200)));
    writeFileSync(at('bad.csv'), toCsv(rows.slice(200).with(50, { ...rows[250], age: 'old' })));
    run('spec old.csv --target died --hidden 16 --out m.spec');
    run('accumulate m.spec old.csv --id id --out old.sums');
  });

  test('merging and updating give one model, and say which files hold rows', () => {
    const piped = run('accumulate m.spec - --id id --out new.sums', readFileSync(at('new.csv')));
    expect(piped.stdout).toMatch(/Rows +100 from 1 shard\n.*by id\nPatient rows +100 can be read out/);
    expect(JSON.parse(run('merge new.sums old.sums --out all.sums --json').stdout)).toMatchObject({
      rows: 300,
      shards: 2,
    });
    expect(run('solve all.sums --out merged.elr').stdout).toMatch(/300 used/);
    writeFileSync(at('live.sums'), readFileSync(at('old.sums')));
    expect(run('update live.sums new.csv --out updated.elr').stdout).toMatch(/100 more rows/);
    expect(read('updated.elr')).toBe(read('merged.elr'));
    expect(read('live.sums')).toBe(read('all.sums'));
    expect(run('inspect m.spec').stdout).toMatch(/not stored in the spec/);
    expect(run('accumulate m.spec old.csv --id id --no-rows --out none.sums').stdout).toMatch(
      /not stored in the sums/,
    );
    expect(run('solve none.sums --calibrate-on old.csv --out own.elr')).toMatchObject({
      status: 0,
      stderr: '',
    });
  });

  test.each([
    ['a bad cell', 'bad.csv', /line 52 of bad.csv/],
    ['rows that were added before', 'old.csv', /in the sums already/],
    ['a fit that cannot be solved', 'new.csv --threshold 7', /threshold/],
  ])('an update that fails on %s leaves the old files whole', (_, rest, message) => {
    writeFileSync(at('kept.elr'), 'the old model');
    const before = read('old.sums');
    const { status, stderr } = run(`update old.sums ${rest} --out kept.elr`);
    expect([status > 0, stderr]).toEqual([true, expect.stringMatching(message)]);
    expect([read('old.sums'), readFileSync(at('kept.elr'), 'utf8')]).toEqual([before, 'the old model']);
  });

  test('if the sums cannot be written, neither is the model', () => {
    // The name is the longest that a folder allows, so the temporary file beside it cannot be made.
    mkdirSync(at('long'));
    const name = `long/${'s'.repeat(250)}`;
    writeFileSync(at(name), readFileSync(at('old.sums')));
    expect(run(`update ${name} new.csv --out long/m.elr`)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/Cannot write/),
    });
    expect([readdirSync(at('long')).length, read(name)]).toEqual([1, read('old.sums')]);
  });

  function copyOfSums(folder) {
    mkdirSync(at(folder));
    writeFileSync(at(`${folder}/live.sums`), readFileSync(at('old.sums')));
    mkdirSync(at(`${folder}/live.sums.lock`));
  }

  test('two updates at once keep both shards, even if one names the sums through a link', async () => {
    copyOfSums('race');
    symlinkSync('race/live.sums', at('link.sums'));
    // Each says when it asks for the lock, which is held until both have. By then both have read the old sums.
    const announce = `const fs = require('node:fs');
      const { mkdir } = fs;
      fs.mkdir = (...args) => { console.error('locking'); mkdir(...args); };`;
    writeFileSync(at('announce.cjs'), announce);
    const updates = ['race/live.sums', 'link.sums'].map((sums, k) => {
      writeFileSync(at(`shard${k}.csv`), toCsv(rows.slice(200 + 50 * k, 250 + 50 * k)));
      const args = ['update', sums, `shard${k}.csv`, '--out', 'race/m.elr'];
      return spawn(process.execPath, ['-r', './announce.cjs', projectPath('dist/cli.js'), ...args], {
        cwd: at(),
      });
    });
    const ends = Promise.all(updates.map((update) => once(update, 'exit')));
    await Promise.all(updates.map((update) => once(update.stderr, 'data')));
    rmdirSync(at('race/live.sums.lock'));
    expect((await ends).map(([status]) => status)).toEqual([0, 0]);
    expect(JSON.parse(run('inspect race/live.sums --json').stdout)).toMatchObject({ rows: 300, shards: 3 });
    expect(load(readFileSync(at('race/m.elr'))).summary.rows).toBe(300);
    expect(readdirSync(at('race'))).toEqual(['live.sums', 'm.elr']);
  });

  test('the lock of an update that was killed does not stop the next', () => {
    copyOfSums('stale');
    utimesSync(at('stale/live.sums.lock'), 0, 0);
    expect(run('update stale/live.sums new.csv --out stale/m.elr').stdout).toMatch(/100 more rows/);
    expect(readdirSync(at('stale'))).toEqual(['live.sums', 'm.elr']);
  });

  test('a shard that is merged twice is named, and nothing is written', () => {
    expect(run('merge old.sums old.sums --out twice.sums')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/again in old.sums/),
    });
    expect(existsSync(at('twice.sums'))).toBe(false);
  });
});

test('sums that are made today under a spec of format 1 are of format 2, and keep its fingerprint', async () => {
  const fixture = (extension) => readFileSync(projectPath(`test/fixtures/format-1.${extension}`));
  const { later } = JSON.parse(fixture('sums.json'));
  const bytes = (await accumulate(fixture('spec'), later)).toBytes();
  expect(bytes[8]).toBe(2);
  const merged = merge([fixture('sums'), bytes]);
  expect(merged.fingerprint).toBe(readContainer(new Uint8Array(fixture('spec'))).meta.plan.fingerprint);
  expect(merged.toBytes()).toEqual((await accumulate(fixture('sums'), later)).toBytes());
});
