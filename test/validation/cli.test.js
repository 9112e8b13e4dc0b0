import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { crossValidate, evaluate, explain, fit, importance, load, recalibrate } from '../../src/index.js';
import { elr, patients, QUICK, toCsv } from './support.js';

const rows = patients(150, 2).map((row, i) => ({
  id: `=p${i >> 1}`,
  ...row,
  points: Math.round(10 * row.a),
}));
rows[3].died = null;
const asJson = (value) => JSON.parse(JSON.stringify(value));
let folder;
let model;

function run(line) {
  const { status, stdout, stderr } = elr(folder, line);
  expect(status, stderr).toBe(0);
  return stdout;
}

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'elr-validation-'));
  model = await fit(patients(300), QUICK);
  writeFileSync(join(folder, 'm.elr'), model.toBytes());
  writeFileSync(join(folder, 'd.csv'), toCsv(rows));
});
afterAll(() => rmSync(folder, { recursive: true }));

test("validate prints the library's figures and writes a line for every row", async () => {
  const text = run(
    'validate d.csv --target died --hidden 12 --gamma 1 --group id --folds 3 --repeats 2 --predictions p.csv --keep id',
  );
  const { mean, predictions } = await crossValidate(rows, { ...QUICK, group: 'id', folds: 3, repeats: 2 });
  expect(text).toMatch(new RegExp(`^AUC +${mean.auc.toFixed(4)} `, 'm'));
  const lines = readFileSync(join(folder, 'p.csv'), 'utf8').trimEnd().split('\n');
  const { fold, labels, probabilities } = predictions[1];
  expect([lines.length, lines[0], lines[4], lines[151]]).toEqual([
    301,
    'row,repeat,fold,id,died,label,p_no,p_yes',
    "4,1,,'=p1,,,,",
    `1,2,${fold[0]},'=p0,${rows[0].died},${labels[0]},${probabilities[0]},${probabilities[1]}`,
  ]);
});

test('evaluate sets a model beside a score, with intervals and subgroups', async () => {
  const text = run(
    'evaluate m.elr d.csv --score points --group id --bootstrap 30 --level 0.9 --seed 4 --by site',
  );
  const options = { score: 'points', group: 'id', bootstrap: 30, level: 0.9, seed: 4, by: 'site' };
  const { difference, subgroups } = await evaluate(model, rows, options);
  const shown = ({ auc, intervals }) =>
    `${auc.toFixed(4)} (${intervals.auc.map((end) => end.toFixed(4)).join(' to ')})`;
  const line = (start) => text.split('\n').find((candidate) => candidate.startsWith(start));
  expect(line('AUC')).toContain(shown(difference));
  expect(line('site: north')).toContain(shown(subgroups[1]));
  expect(text).toContain('90% intervals from 30 resamples of the 75 groups');
});

test('evaluate takes a score with no model', async () => {
  const result = JSON.parse(run('evaluate d.csv --score points --target died --json'));
  expect(result).toEqual(asJson(await evaluate('points', rows, { target: 'died' })));
});

test('recalibrate saves what the library makes', async () => {
  expect(run('recalibrate m.elr d.csv --threshold sensitivity=0.8 --out new.elr')).toContain('on 149 rows');
  const expected = await recalibrate(model, rows, { threshold: { sensitivity: 0.8 } });
  expect(load(readFileSync(join(folder, 'new.elr'))).toBytes()).toEqual(expected.toBytes());
});

test("explain gives importance, or one row's contributions", async () => {
  const { byInput } = await importance(model, rows, { repeats: 2, metric: 'auc' });
  expect(run('explain m.elr d.csv --repeats 2 --metric auc')).toMatch(
    new RegExp(`^a +${byInput[0].mean.toFixed(4)} `, 'm'),
  );
  expect(JSON.parse(run('explain m.elr d.csv --row 4 --json'))).toEqual(asJson(explain(model, rows[3])));
});

test.each([
  ['validate d.csv --target died --predictions d.csv', 'also an input'],
  ['evaluate m.elr --score points', "argument 'data'"],
  ['explain m.elr d.csv --row 151', 'only 150 rows'],
  ['explain m.elr d.csv --row 1 --repeats 2', 'cannot be used with --row'],
])('elr %s is a wrong call', (line, message) => {
  expect(elr(folder, line)).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});
