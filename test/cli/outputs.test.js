// What holds for every output of every command.
import {
  chmodSync,
  chownSync,
  closeSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tableFromJSON, tableToIPC } from 'apache-arrow';
import { parquetReadObjects } from 'hyparquet';
import { beforeAll, describe, expect, test } from 'vitest';
import { createProgram } from '../../src/cli/main.ts';
import { load } from '../../src/index.ts';
import { writeAtomically } from '../../src/io/node/write.ts';
import { parquetBytes } from '../../src/io/parquet-writer.ts';
import { patients, projectPath, toCsv } from '../support/data.js';
import { elr, runNode, scratchFolder } from '../support/process.js';

const at = scratchFolder();
const run = (line, options) => elr(line.split(' '), { cwd: at(), ...options });
const text = (name) => readFileSync(at(name), 'utf8');
const parquetRows = (name) => parquetReadObjects({ file: new Uint8Array(readFileSync(at(name))).buffer });

const rows = patients(60).map(({ age, died }, i) => ({
  id: 100 + i,
  code: `0${i}`,
  dose: i === 3 ? null : i / 4,
  age,
  region: ['EU', 'NA', 'APAC'][i % 3],
  died: i === 5 ? null : died,
}));
const FIT = '--target died --features age,region --hidden 5 --gamma 10';
beforeAll(() => {
  writeFileSync(at('rows.csv'), toCsv(rows));
  run(`train rows.csv ${FIT} --not-missing NA --out model.elr`);
});

describe('standard output', () => {
  test.each(['-', '/dev/stdout', '/dev/fd/1'])('--out %s adds to the file that stdout appends to', (out) => {
    writeFileSync(at('log'), 'old\n');
    const log = openSync(at('log'), 'a');
    run(`predict model.elr rows.csv --out ${out}`, { stdio: ['ignore', log, 'inherit'] });
    closeSync(log);
    expect(text('log')).toMatch(/^old\nlabel,p_\w+,p_\w+\n(.+\n){60}$/);
    expect(existsSync(at('-'))).toBe(false);
  });

  test('a model goes there whole, and its summary to stderr', () => {
    const { stdout, stderr } = run(`train rows.csv ${FIT} --not-missing NA --out -`, { encoding: 'buffer' });
    expect(stdout.equals(readFileSync(at('model.elr')))).toBe(true);
    expect(String(stderr)).toMatch(/59 used/);
  });

  test('two outputs cannot share it, nor a file under two names', () => {
    symlinkSync('new.elr', at('alias'));
    for (const outputs of ['--out - --left-out /dev/stdout', '--out new.elr --report alias'])
      expect(run(`train rows.csv ${FIT} ${outputs}`)).toMatchObject({ status: 2, stdout: '' });
  });
});

describe('as an ordinary user', () => {
  const isRoot = process.getuid() === 0;
  const [USER, TEAM] = isRoot ? [4321, 8765] : [process.getuid(), process.getgroups().at(-1)];
  /** Root may write anywhere, so it becomes another user first. That user can read the command's one-file form. */
  const asUser = (line) => runNode(['-r', './user.cjs', 'elr.cjs', ...line.split(' ')], { cwd: at() });
  beforeAll(() => {
    const become = `process.setgroups([${TEAM}]); process.setgid(${USER}); process.setuid(${USER});`;
    writeFileSync(at('user.cjs'), isRoot ? become : '');
    copyFileSync(projectPath('dist/spark/elr.cjs'), at('elr.cjs'));
    for (const name of ['', 'elr.cjs', 'rows.csv', 'model.elr']) chmodSync(at(name), 0o777);
    mkdirSync(at('closed'), { mode: 0o555 });
  });

  // No input exists, so a command that looked at its output only after its work would name the input.
  test.each([
    'train x.csv --target y --out closed/file',
    'train x.csv --target y --out m.elr --left-out closed/file',
    'train x.csv --target y --out m.elr --report closed/file',
    'predict x.elr x.csv --out closed/file',
    'validate x.csv --target y --predictions closed/file',
    'recalibrate x.elr x.csv --out closed/file',
    'export x.elr --out closed/file',
    'spec x.csv --target y --out closed/file',
    'accumulate x.spec x.csv --out closed/file',
    'merge x.sums --out closed/file',
    'solve x.sums --out closed/file',
    'update x.sums x.csv --out closed/file',
    'update closed/file x.csv --out m.elr',
    'cml-scores x.csv --out closed/file',
    'cohort --patients x.csv --claims x.csv --out closed/file',
    'study cml --save-cohort closed/file',
    'study prostate --save-cohort closed/file',
    'study prostate --save-claims closed',
  ])('`elr %s` finds first that the folder cannot be written', (line) => {
    expect(asUser(line)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^error: Cannot write closed\/.*: permission is denied\.\n$/),
    });
  });

  test("a team's file keeps its group and mode, even where its owner cannot be kept", () => {
    writeFileSync(at('team.csv'), 'old');
    chownSync(at('team.csv'), process.getuid(), TEAM);
    chmodSync(at('team.csv'), 0o660);
    expect(asUser('predict model.elr rows.csv --out team.csv')).toMatchObject({ status: 0, stderr: '' });
    expect(statSync(at('team.csv'))).toMatchObject({ uid: USER, gid: TEAM, mode: 0o100660 });
  });

  test('a file that only others may write is refused', () => {
    writeFileSync(at('theirs.csv'), 'old');
    chmodSync(at('theirs.csv'), isRoot ? 0o644 : 0o464);
    expect(asUser('predict model.elr rows.csv --out theirs.csv').stderr).toMatch(/permission is denied/);
    expect(text('theirs.csv')).toBe('old');
  });
});

describe('Parquet', () => {
  test('predict writes the scores that it prints, with numbers as numbers and codes as text', async () => {
    run('predict model.elr rows.csv --keep id,code,dose --out scores.parquet');
    const printed = run('predict model.elr rows.csv --json').stdout.trim().split('\n');
    expect(await parquetRows('scores.parquet')).toEqual(
      rows.map(({ id, code, dose }, i) => ({ id, code, dose, ...JSON.parse(printed[i]) })),
    );
  });

  test('a kept column is text if a late cell is, and a decimal comma is understood', async () => {
    const lines = Array.from({ length: 9000 }, (_, i) => `${i < 8999 ? i : 'A1'};${i},5;60;EU\n`);
    writeFileSync(at('late.csv'), `id;dose;age;region\n${lines.join('')}`);
    run('predict model.elr late.csv --keep id,dose --out late.parquet');
    const written = await parquetRows('late.parquet');
    expect([written[1], written[8999]]).toMatchObject([
      { id: '1', dose: 1.5 },
      { id: 'A1', dose: 8999.5 },
    ]);
  });

  test('the columns of a typed file keep their types', async () => {
    const typed = rows.map(({ id, age, region }) => ({
      zip: String(id),
      id,
      smoker: id % 2 === 0,
      age,
      region,
    }));
    writeFileSync(at('typed.arrow'), tableToIPC(tableFromJSON(typed)));
    run('predict model.elr typed.arrow --keep zip,id,smoker --out typed.parquet');
    expect((await parquetRows('typed.parquet'))[0]).toMatchObject({ zip: '100', id: 100, smoker: true });
  });

  test('so do the other tables that commands write', async () => {
    run(`train rows.csv ${FIT} --out other.elr --left-out left.parquet`);
    expect(await parquetRows('left.parquet')).toMatchObject([
      { left_out_because: 'died is missing', id: 105, code: '05' },
    ]);
    run(`validate rows.csv ${FIT} --folds 2 --keep id --predictions folds.parquet`);
    expect((await parquetRows('folds.parquet'))[5]).toMatchObject({ row: 6, repeat: 1, fold: null, id: 105 });
    run('cml-scores - --scores eutos --out cml.parquet', { input: 'basophils,spleen\n3,5\n' });
    expect(await parquetRows('cml.parquet')).toEqual([
      { basophils: 3, spleen: 5, eutos: 41, eutos_group: 'low' },
    ]);
  });
});

describe('reading', () => {
  test('every command that reads a table has --not-missing', () => {
    const leaves = (command) => (command.commands.length ? command.commands.flatMap(leaves) : [command]);
    const without = leaves(createProgram()).filter(
      ({ options }) => !options.some(({ long }) => long === '--not-missing'),
    );
    expect(without.map((command) => command.name())).toEqual(['merge']);
  });

  test('the steps of a fit keep NA as a level, and give one model from CSV, Parquet and Arrow', async () => {
    const names = Object.keys(rows[0]);
    await writeAtomically(
      at('rows.parquet'),
      parquetBytes(names, [names.map((name) => rows.map((row) => row[name]))]),
    );
    writeFileSync(at('rows.arrow'), tableToIPC(tableFromJSON(rows)));
    run(`spec rows.parquet ${FIT} --not-missing NA --out m.spec`);
    const models = ['csv', 'parquet', 'arrow'].map((extension) => {
      const sums = run(`accumulate m.spec rows.${extension} --out -`, { encoding: 'buffer' }).stdout;
      return run('solve - --out -', { input: sums, encoding: 'buffer' }).stdout;
    });
    expect(load(models[0]).inputs[1].levels).toContain('NA');
    expect(models.map((model) => model.equals(models[0]))).toEqual([true, true, true]);
  });
});
