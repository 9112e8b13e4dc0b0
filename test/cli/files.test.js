import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, watch, writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { patients, projectPath, toCsv } from '../support/data.js';
import { range } from '../support/plain.js';
import { elr, scratchFolder } from '../support/process.js';

const at = scratchFolder();
const CLI = projectPath('dist/cli.js');
const run = (line, input) => elr(line.split(' '), { cwd: at(), input });
const text = (name) => readFileSync(at(name), 'utf8');
/** `elr` is a command in the script. */
const shell = (script) =>
  spawnSync('bash', ['-c', `elr() { "$NODE" "$CLI" "$@"; }; set -o pipefail; ${script}`], {
    cwd: at(),
    encoding: 'utf8',
    env: { ...process.env, NODE: process.execPath, CLI },
  });

const rows = patients(40).map((row, i) => ({
  ['__proto__']: row.age,
  '=note': i === 2 ? '@SUM(A1)' : 'ab'[i % 2],
  w: i === 4 ? 0 : 1,
  died: i === 2 ? '' : { yes: '=1+1', no: 'no' }[row.died],
}));
const many = `__proto__,=note\n${'60,a\n'.repeat(300_000)}`;
beforeAll(() => {
  writeFileSync(at('rows.csv'), toCsv(rows));
  writeFileSync(at('many.csv'), many);
  run('train rows.csv --target died --weights w --hidden 5 --gamma 10 --out model.elr --left-out left.csv');
});

test('--left-out gives the place, the reason and the cells of each row', () => {
  const [third, fifth] = [2, 4].map((i) => Object.values(rows[i]));
  expect(text('left.csv').split('\n')).toEqual([
    "left_out_from,left_out_because,__proto__,'=note,w,died",
    `line 4 of rows.csv,died is missing,${third[0]},'@SUM(A1),1,`,
    `line 6 of rows.csv,the weight is 0,${fifth[0]},a,0,${fifth[3].replace('=', "'=")}`,
    '',
  ]);
});

test('predict writes no formula, in a cell or a name, and __proto__ is only a column', () => {
  const { stdout } = run('predict model.elr rows.csv --keep =note,died');
  expect(stdout).toMatch(/^'=note,died,label,p_=1\+1,p_no\n[\s\S]*\n'@SUM\(A1\),,/);
  expect(stdout).not.toMatch(/(^|,)[=@]/m);
  const json = run('predict model.elr - --keep __proto__ --json', '{"__proto__":61,"=note":"a"}\n');
  expect(Object.entries(JSON.parse(json.stdout))[0]).toEqual(['__proto__', 61]);
});

test('predict gives a row of empty cells its line', () => {
  const { stdout } = run('predict model.elr - --keep =note', '__proto__,=note\n60,a\n,\n70,b\n');
  expect(stdout.split('\n').map((line) => line.split(',')[0])).toEqual(["'=note", 'a', '', 'b', '']);
});

test('inspect shows every column, and what would stop a fit', () => {
  const table = range(20).map((i) => ({
    id: `P${i}`,
    seen: `2024-02-${10 + i}`,
    ldl: i === 3 ? '<0.1' : i / 4,
    born: '01/02/1950',
    spare: '',
  }));
  const { stdout, status } = run('inspect -', toCsv(table));
  expect(status).toBe(0);
  for (const line of [
    /id +id \(left out\) +0 +P0, P1, P2/,
    /seen +date +0 +2024-02-10 to 2024-02-29, median 2024-02-20/,
    /ldl +number \(!\) +0 +0 to 4\.75/,
    /born +unclear \(!\)/,
    /spare +empty +20/,
    /"ldl" on line 5 of stdin is "<0\.1".*--missing/,
    /--date-order dmy/,
  ])
    expect(stdout).toMatch(line);
});

test('--missing takes a list, in which a detection limit may have a decimal comma', () => {
  const { stdout } = run('inspect - --missing n.d.,<0,1,-9', 'a;b\n2,5;x\n1;x\n<0,1;y\nn.d.;y\n-9;y\n');
  expect(stdout).toMatch(/a +number +3 +1 to 2\.5/);
});

describe.skipIf(process.platform === 'win32')('faults', () => {
  test.each([
    'elr predict model.elr - --out rows.csv < rows.csv',
    'elr predict model.elr rows.csv >> rows.csv',
    'ln -s rows.csv link.csv; elr train rows.csv --target died --out new.elr --left-out link.csv',
  ])('`%s` is refused', (script) => {
    expect(shell(script)).toMatchObject({ status: 2, stderr: expect.stringMatching(/also an input/) });
    expect(text('rows.csv')).toBe(toCsv(rows));
  });

  test('a reader that has had enough ends predict quietly', () => {
    expect(shell('elr predict model.elr many.csv | head -1')).toMatchObject({
      status: 0,
      stdout: 'label,p_=1+1,p_no\n',
      stderr: '',
    });
  });

  function folderWithOldOutput(name) {
    mkdirSync(at(name));
    writeFileSync(at(`${name}/out.csv`), 'old');
    return () => expect([readdirSync(at(name)), text(`${name}/out.csv`)]).toEqual([['out.csv'], 'old']);
  }

  test('with no room to write, the old output stays and nothing else does', () => {
    const expectUntouched = folderWithOldOutput('full');
    for (const data of ['many.csv', '- < many.csv']) {
      const result = shell(`ulimit -f 100; TMPDIR=full elr predict model.elr ${data} --out full/out.csv`);
      expect(result).toMatchObject({
        status: 1,
        stderr: expect.stringMatching(/^error: Cannot write .*\n$/),
      });
      expectUntouched();
    }
  });

  test('a worker that dies stops predict with an error, and the old output stays', () => {
    const expectUntouched = folderWithOldOutput('worker');
    writeFileSync(
      at('dying.cjs'),
      `const { prototype } = require('node:worker_threads').Worker;
      const post = prototype.postMessage;
      prototype.postMessage = function (message, ...rest) {
        return message?.task ? this.terminate() : post.call(this, message, ...rest);
      };`,
    );
    const result = shell(
      'NODE_OPTIONS="-r ./dying.cjs" elr predict model.elr many.csv --threads 2 --out worker/out.csv',
    );
    expect(result).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^error: A worker thread stopped/),
    });
    expectUntouched();
  });

  test.each(['SIGINT', 'SIGTERM'])(
    'after %s the old output stays, with no part of the new and no copy of stdin',
    async (signal) => {
      const expectUntouched = folderWithOldOutput(signal);
      const child = spawn(
        process.execPath,
        [CLI, 'predict', at('model.elr'), '-', '--out', at(`${signal}/out.csv`)],
        {
          env: { ...process.env, TMPDIR: at(signal) },
        },
      );
      const watcher = watch(
        at(signal),
        (_, name) => /^out\.csv\.\d+$/.test(name) && !child.killed && child.kill(signal),
      );
      child.stdin.end(many + '60,a\n'.repeat(2_000_000));
      const ended = await once(child, 'exit');
      watcher.close();
      expect(ended).toEqual([null, signal]);
      expectUntouched();
    },
  );
});
