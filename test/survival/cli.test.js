import { readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { load } from '../../src/index.ts';
import { toCsv } from '../support/data.js';
import { elr, scratchFolder } from '../support/process.js';
import { cohort } from './support.js';

const path = scratchFolder();
const rows = cohort(200).map((row) => ({ ...row, died: row.died ? 'dead' : 'alive' }));
const FOLLOW_UP = '--time months --event died --positive dead';
const call = (line) => elr(line.split(' '), { cwd: path() });

function run(line) {
  const { status, stdout, stderr } = call(line);
  expect(status, stderr).toBe(0);
  return stdout;
}

beforeAll(() => writeFileSync(path('d.csv'), toCsv(rows)));

test('train, predict and evaluate at several horizons', () => {
  const trained = run(
    `train d.csv ${FOLLOW_UP} --horizon 6,12 --censoring conditional --hidden 20 --out m.elr`,
  );
  expect(trained).toMatch(/the event is died = dead\n.*conditional on the inputs\n.*effective rows/);
  const [header, ...lines] = run('predict m.elr d.csv --threads 2').trim().split('\n');
  expect(header).toBe('risk_6,risk_12');
  const risks = load(readFileSync(path('m.elr'))).riskBatch(rows);
  expect(lines.flatMap((line) => line.split(',').map(Number))).toEqual([...risks]);
  expect(run('evaluate m.elr d.csv --bootstrap 20 --by stage')).toMatch(
    /horizon 12 *\nConcordance +0\.\d+ \(0.*horizon 6, by subgroup/s,
  );
});

test('cox prints hazard ratios, and one horizon is a column called risk', () => {
  run(`train d.csv ${FOLLOW_UP} --horizon 12 --model cox --ties breslow --out c.elr`);
  expect(run('inspect c.elr')).toMatch(/hazard ratio.*stage = II \(vs I\)/s);
  run(`validate d.csv ${FOLLOW_UP} --horizon 12 --model cox --folds 2 --predictions p.csv`);
  expect(readFileSync(path('p.csv'), 'utf8')).toMatch(
    /^row,repeat,fold,months,died,risk\n1,1,\d,[\d.]+,\w+,0\.\d+\n/,
  );
});

test('compare prints the difference from Cox, as a table or as CSV', () => {
  const line = `compare d.csv ${FOLLOW_UP} --horizon 6,12 --models logistic,cox --folds 2 --bootstrap 20`;
  expect(run(line)).toMatch(/horizon 12 .*logistic minus Cox +-?0\.\d+ \(.*Lowest Brier score/s);
  const records = run(`${line} --format csv`)
    .trim()
    .split('\n')
    .map((text) => text.split(','));
  expect(records.map((cells) => cells.slice(1, 3).join())).toEqual([
    'model,horizon',
    'logistic,6',
    'logistic,12',
    'cox,6',
    'cox,12',
  ]);
  expect(new Set(records.map(({ length }) => length)).size).toBe(1);
});

test('a negative time is refused with its line', () => {
  writeFileSync(path('bad.csv'), toCsv(rows.with(3, { ...rows[3], months: -2 })));
  const { status, stderr } = call(`train bad.csv ${FOLLOW_UP} --horizon 12 --out x.elr`);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/"months" on line 5 of bad.csv.*negative/)]);
});

test('a horizon with a thousands separator is not taken for two', () => {
  expect(call(`train d.csv ${FOLLOW_UP} --horizon 1,095 --out m.elr`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('thousands separators'),
  });
});

test('competing causes, late entry and splines go through the flags, the reports and the calculator', () => {
  const causes = cohort(300).map((row, i) => ({
    ...row,
    died: row.died ? ['dead', 'dead', 'other'][i % 3] : 'alive',
    joined: i % 2 ? 0 : row.months / 3,
  }));
  writeFileSync(path('c.csv'), toCsv(causes));
  const page = (name) => readFileSync(path(name), 'utf8');
  const flags =
    '--competing other --entry joined --horizon 6,12 --model cox --splines age --reference stage=II';
  const trained = run(`train c.csv ${FOLLOW_UP} ${flags} --out k.elr`);
  expect(trained).toMatch(
    /with entry at joined.*Competing +other.*observed risk +mean risk.*Aalen-Johansen/s,
  );
  expect(trained).toMatch(
    /Hazard of dead.*stage = I \(vs II\).*Hazard of other.*knots of age.*chi-squared.*Baseline hazard/s,
  );
  const evaluated = run('evaluate k.elr c.csv --horizon 9 --report e.html');
  expect(evaluated).toMatch(/horizon 9.*Cut for sensitivity and specificity.*Integrated calibration index/s);
  expect(page('e.html')).toContain('Aalen-Johansen by risk group');
  expect(run('recalibrate k.elr c.csv --level-only --out r.elr')).toMatch(/Observed \/ expected/);

  run(`train c.csv ${FOLLOW_UP} --horizon 12 --ignore joined --model trees --out t.elr`);
  run('export t.elr --out t.html');
  expect(page('t.html')).toContain('if none of these could prevent it: alive; other');
});
