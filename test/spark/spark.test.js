import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { createRandom } from '../../bench/simulate.js';
import { load } from '../../src/index.ts';
import { projectPath } from '../support/data.js';
import { elr, scratchFolder } from '../support/process.js';
import { describeIf } from '../support/shared.js';
import { hasSpark, INSTALL_SPARK, lastLine, submit } from './submit.js';

const describeSpark = describeIf(hasSpark, `spark-submit is not on PATH. Install it: ${INSTALL_SPARK}`);
const path = scratchFolder();
const ROWS = 1200;
const PATIENCE = 400_000;
const NAMES = ['patient', 'age', 'dose', 'seen', 'smoker', 'ward', 'site', 'died'];
const FIT = ['--target', 'died', '--id', 'patient', '--hidden', '24', '--not-missing', 'NA'];

/** Simulated patients, with cells that a careless reader would change. */
function patients(wards) {
  const { uniform, normal } = createRandom(5);
  const pick = (items) => items[Math.floor(uniform() * items.length)];
  return Array.from({ length: ROWS }, (_, row) => {
    const age = 60 + 10 * normal();
    return [
      String(row).padStart(6, '0'),
      row % 50 === 7 ? 'NaN' : String(row % 40 ? age : age * 1e-9),
      row % 30 === 3 ? null : (5 * uniform()).toFixed(3),
      `2024-0${pick([1, 2, 3])}-1${pick([0, 5, 9])}`,
      pick(['true', 'false']),
      pick(wards),
      pick(['007', '07', '7', 'NA']),
      row % 100 === 9 ? null : String(Number(age + 10 * normal() > 62)),
    ];
  });
}
const plain = patients(['east', 'NA', 'west; "old"', 'süd, 2']);
const broken = patients(['east', 'west\n"old"\n\nwing', 'süd, 2']);

function csv(rows, { names = NAMES, separator = ',', end = '\n' } = {}) {
  const cell = (text) => (/[",;\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return [names, ...rows].map((row) => row.map(cell).join(separator) + end).join('');
}

function write(name, text, options) {
  mkdirSync(path(name.replace(/[^/]*$/, '')), { recursive: true });
  writeFileSync(path(name), text, options);
}

function run(...args) {
  const { status, stdout, stderr } = elr(args, { cwd: path() });
  expect(status, stderr).toBe(0);
  return stdout;
}

/** Whether a job's model is that of one machine under the same spec. */
function expectSameModel(name, data) {
  run('accumulate', `${name}.spec`, data, '--out', 'alone.sums');
  run('solve', 'alone.sums', '--out', 'alone.elr');
  expect(readFileSync(path(`${name}.elr`)).equals(readFileSync(path('alone.elr')))).toBe(true);
}

const inputsOf = (model) => load(readFileSync(path(model))).inputs;
const saving = (name) => ['--out', `${name}.elr`, '--save-spec', `${name}.spec`];
const within = (settings) => ({ cwd: path(), timeout: PATIENCE, env: { TMPDIR: path('tmp') }, settings });
// The jobs are too short for Java's optimising compiler to pay.
const QUICK_JAVA = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';
const SETTINGS = {
  'spark.driver.extraJavaOptions': QUICK_JAVA,
  'spark.executor.extraJavaOptions': QUICK_JAVA,
  'spark.local.dir': path('tmp'),
};

describeSpark('Spark', () => {
  beforeAll(() => {
    mkdirSync(path('tmp'));
    write('plain.csv', `\ufeff${csv(plain, { separator: ';', end: '\r\n' })}`);
    write('broken.csv', csv(broken));
  });

  describe('training on a cluster of two executors', () => {
    let job;
    beforeAll(() => {
      // Node, except that the first partition to finish its work then dies.
      const wrapper = `#!/bin/sh
        "$REAL_NODE" "$@" || exit
        echo "$2 $1" >> "$NOTES/calls"
        if [ "$2" = accumulate ] && mkdir "$NOTES/died" 2>/dev/null; then kill -9 $$; fi`;
      const known = { REAL_NODE: process.execPath, NOTES: path() };
      write(
        'flaky-node',
        wrapper.replace(/\$([A-Z_]+)/g, (_, name) => known[name]),
        { mode: 0o755 },
      );
      write('private.sums', 'old', { mode: 0o600 });
      symlinkSync('private.sums', path('cluster.sums'));
      const flags = ['--sample', '500', '--partitions', '9', '--save-sums', 'cluster.sums', '--json'];
      const args = ['plain.csv', ...FIT, ...saving('cluster'), ...flags, '--node', path('flaky-node')];
      job = submit('local-cluster[2,1,1024]', [projectPath('spark/train.py'), ...args], within(SETTINGS));
      expect(job.status, job.stdout + job.stderr).toBe(0);
    }, PATIENCE);

    test('gives the model of one machine, though a task failed once', () => {
      const calls = readFileSync(path('calls'), 'utf8').split('\n');
      const sums = calls.filter((call) => call.startsWith('accumulate'));
      const { rows, partitions, sampleRows } = JSON.parse(lastLine(job.stdout));
      expect({ rows, partitions, sampleRows }).toEqual({ rows: ROWS, partitions: 9, sampleRows: 500 });
      expect(sums).toHaveLength(partitions + 1);
      // Each executor has its own copy of the bundle.
      expect(new Set(sums).size).toBe(2);
      expect(calls.filter((call) => call.startsWith('merge'))).toHaveLength(3);
      expectSameModel('cluster', 'plain.csv');
    });

    test('says once what every partition warned of', () => {
      expect(job.stdout.match(/^warning: .*no target.*/gm)).toEqual([expect.stringContaining('8 more')]);
    });

    test('saves sums through a link, and keeps a private file private', () => {
      expect(lstatSync(path('cluster.sums')).isSymbolicLink()).toBe(true);
      expect(statSync(path('private.sums')).mode & 0o777).toBe(0o600);
      expect(JSON.parse(run('inspect', 'private.sums', '--json')).kind).toBe('sums');
    });

    test('keeps NA as a level when it is told to', () => {
      expect(inputsOf('cluster.elr').find(({ name }) => name === 'ward').levels).toContain('NA');
    });

    test('saves sums that elr update goes on from', () => {
      write('later.csv', csv(plain.slice(10, 60).map(([id, ...cells]) => [`9${id}`, ...cells])));
      const before = JSON.parse(run('inspect', 'cluster.sums', '--json')).rows;
      run('update', 'cluster.sums', 'later.csv', '--out', 'updated.elr');
      expect(JSON.parse(run('inspect', 'cluster.sums', '--json')).rows).toBe(before + 50);
    });
  });

  describe('jobs in one local session', () => {
    let results;
    beforeAll(() => {
      const separator = ';';
      write('folder/a.csv', csv(plain.slice(700), { separator }));
      write('folder/b.csv', `${csv(plain.slice(0, 700), { separator })}\n;;;;;;;\n`);
      write('folder/none.csv', csv([], { separator }));
      write('folder/_SUCCESS', '');
      write('hidden/a.csv', csv(plain));
      write('hidden/more/_b.csv', csv(plain));
      write('frozen.sums', 'old', { mode: 0o444 });
      write('bad/a.csv', csv(plain.slice(0, 100)));
      write('bad/b.csv', csv(plain.with(1000, plain[1000].with(1, 'old')).slice(100)));
      write('ragged.csv', csv(broken.with(2, ['1', '2'])));
      write('swapped/a.csv', csv(plain));
      write('swapped/b.csv', csv(plain, { names: NAMES.with(1, 'dose').with(2, 'age') }));
      // As a failed job leaves it.
      mkdirSync(path('scored'));
      write('rows.jsonl', broken.map((cells) => JSON.stringify(cells)).join('\n'));
      run('spec', 'broken.csv', ...FIT, '--out', 'given.spec');
      run(
        'train',
        'broken.csv',
        '--target',
        'died',
        '--ignore',
        'patient',
        '--effort',
        'quick',
        '--out',
        'm.elr',
      );
      const train = (data, ...flags) => ['train.py', data, ...flags];
      const score = (data, out) => ['score.py', 'm.elr', data, '--keep', 'patient,ward', '--out', out];
      const survival = ['--time', 'age', '--event', 'smoker', '--horizon', '60', '--ignore', 'patient'];
      // As a pattern, this file's name would match the other's.
      const followed = plain.filter((row) => row[1] !== 'NaN').map((row, index) => [String(index), ...row]);
      write('all[1].csv', csv(followed, { names: ['index', ...NAMES] }));
      write('all1.csv', csv(plain.slice(0, 100)));
      const plan = {
        names: NAMES,
        scoredParquet: 'scored.parquet',
        jobs: {
          folder: train('folder', ...FIT, ...saving('folder'), '--sample', '500'),
          parquet: train('table', ...FIT, ...saving('parquet')),
          noId: train('all[1].csv', ...survival, '--hidden', '24', ...saving('noId'), '--json'),
          badCell: train('bad', '--spec', 'given.spec', '--out', 'bad.elr', '--partitions', '3'),
          ragged: train('ragged.csv', ...FIT, '--out', 'bad.elr'),
          swapped: train('swapped', ...FIT, '--out', 'bad.elr'),
          hidden: train('hidden', '--spec', 'given.spec', '--out', 'bad.elr'),
          frozen: train('folder', ...FIT, '--out', 'bad.elr', '--save-sums', 'frozen.sums'),
          typo: train('folder', ...FIT, '--hiden', '3', '--out', 'bad.elr'),
          score: score('broken.csv', 'scored'),
          taken: score('broken.csv', 'folder'),
          scoreParquet: score('table', 'scored.parquet'),
        },
      };
      write('plan.json', JSON.stringify(plan));
      const job = submit('local[2]', [projectPath('test/spark/jobs.py')], within(SETTINGS));
      expect(job.status, job.stdout + job.stderr).toBe(0);
      results = JSON.parse(readFileSync(path('results.json'), 'utf8'));
    }, PATIENCE);

    const succeeded = (name) => expect(results[name].status, results[name].stdout).toBe(0);

    test('a folder of CSV files gives the model of one file', () => {
      succeeded('folder');
      expectSameModel('folder', 'plain.csv');
      expect(results.folder.stdout).toMatch(/Every cell is empty on line 703 of .*b\.csv/);
    });

    test("the sample does not depend on the partitions, the files or the rows' order", () => {
      expect(readFileSync(path('folder.spec')).equals(readFileSync(path('cluster.spec')))).toBe(true);
    });

    test('Parquet gives the model of one machine, with nanosecond times and lists, and without its index', () => {
      succeeded('parquet');
      expectSameModel('parquet', 'whole.parquet');
      const inputs = inputsOf('parquet.elr');
      expect(inputs.map(({ name }) => name)).toEqual([...NAMES.slice(1, -1), 'marker[0]', 'marker[1]']);
      expect(inputs.find(({ name }) => name === 'seen').date).toBe(true);
    });

    test('follow-up without ids keeps every row of the file that was named, and leaves out its index', () => {
      succeeded('noId');
      const { rows, model } = JSON.parse(lastLine(results.noId.stdout));
      expect([rows, model.kind, model.horizons]).toEqual([ROWS - ROWS / 50, 'survival', [60]]);
      expect(results.noId.stdout).toMatch(/^warning: .*"index"/m);
      expect(inputsOf('noId.elr').map(({ name }) => name)).not.toContain('index');
    });

    test.each([
      ['badCell', 1, /^error: partition \d: "age" on line 902 of .*bad\/b\.csv is "old"/],
      [
        'ragged',
        1,
        new RegExp(`^error: Line ${csv(broken.slice(0, 2)).split('\n').length} of .*ragged.csv has 2`),
      ],
      ['swapped', 1, /^error: The header of .*b\.csv differs from that of .*a\.csv/],
      ['hidden', 1, /^error: Spark would leave out .*hidden\/more\/_b\.csv/],
      ['frozen', 1, /^error: Cannot write frozen\.sums: it is read-only/],
      ['taken', 2, /^error: folder already holds data/],
      ['typo', 2, /^error: unknown option '--hiden'/],
    ])('%s fails with its cause and place, and writes no model', (name, status, message) => {
      expect(results[name]).toEqual({ status, stdout: expect.stringMatching(message) });
      expect(readdirSync(path())).not.toContain('bad.elr');
    });

    test('scores of the default model are those of elr predict, with the ids as written', () => {
      succeeded('score');
      const parts = readdirSync(path('scored')).filter((name) => name.startsWith('part-'));
      const scored = parts.map((name) => readFileSync(path(`scored/${name}`), 'utf8')).join('');
      expect(scored).toBe(run('predict', 'm.elr', 'broken.csv', '--keep', 'patient,ward'));
      expect(scored).toContain('\n000007,');
    });

    test('so are scores from Parquet to Parquet', () => {
      succeeded('scoreParquet');
      const lines = run('predict', 'm.elr', 'whole.parquet', '--keep', 'patient,ward', '--json')
        .trim()
        .split('\n');
      const expected = lines
        .map((line) => JSON.parse(line))
        .map((row) => ({ ...row, label: String(row.label) }));
      expect(results.scoredParquet.toSorted((a, b) => a.patient - b.patient)).toEqual(expected);
    });

    test('no temporary file is left', () => {
      expect(readdirSync(path('tmp'), { recursive: true })).toEqual([]);
    });
  });
});
