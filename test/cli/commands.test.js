import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { evaluate, fit, load, openTable } from '../../src/index.ts';
import { auc } from '../../src/metrics.ts';
import { patients, readLabelled, toCsv } from '../support/data.js';
import { elr, scratchFolder } from '../support/process.js';
import { describeShared, sharedPath } from '../support/shared.js';

const at = scratchFolder();
const run = (line, input) => elr(line.split(' '), { cwd: at(), input });
const cells = (csv) =>
  csv
    .trimEnd()
    .split('\n')
    .map((line) => line.split(','));
const saved = (name) => load(readFileSync(at(name)));

const rows = patients(200).map((row, i) => ({ id: `P${i}`, ...row, marker: i % 20 ? row.marker : null }));
let trained;
beforeAll(() => {
  writeFileSync(at('rows.csv'), toCsv(rows));
  writeFileSync(at('bad.csv'), toCsv(rows.with(5, { ...rows[5], age: 'old' })));
  writeFileSync(at('narrow.csv'), 'age,stage\n60,I\n');
  writeFileSync(at('page.elr'), '<html>Not found</html>');
  trained = run('train rows.csv --target died --hidden 20 --out model.elr');
});

describe('train', () => {
  test('saves the model that the library fits, and sums it up', async () => {
    expect(trained.status).toBe(0);
    expect(saved('model.elr').toBytes()).toEqual(
      (await fit(await openTable(toCsv(rows)), { target: 'died', hidden: 20 })).toBytes(),
    );
    for (const line of [
      /Rows +200 used/,
      /2 numeric \(age, marker\)/,
      /1 categorical \(stage\)/,
      /Blanks +10 in marker \(given their own effect\)/,
      /Positive +yes/,
      /Gamma +[\d.]+ \(chosen by cross-validation\)/,
      /AUC 0\.\d{4}, log loss 0\.\d{4}/,
      /Time +[\d.]+ s/,
    ])
      expect(trained.stdout).toMatch(line);
    expect(trained.stderr).toMatch(/^warning: "id" .*left out\.\n$/);
  });

  test('passes its flags on, reads stdin and prints JSON', async () => {
    const flags =
      '--model elm --positive no --features stage,age --weights w --group id --hidden 12 --gamma 3 --seed 7 ' +
      '--precision f64 --scale standard --no-clip --class-weights yes=2 --threshold sensitivity=0.9';
    const weighted = rows.map((row, i) => ({ ...row, w: 1 + (i % 3) }));
    const { stdout } = run(`train - --target died ${flags} --out flags.elr --json`, toCsv(weighted));
    expect(JSON.parse(stdout)).toMatchObject({
      learner: 'elm',
      positive: 'no',
      rows: 200,
      gamma: 3,
      seed: 7,
    });
    const expected = await fit(await openTable(toCsv(weighted)), {
      ...{
        target: 'died',
        model: 'elm',
        positive: 'no',
        features: ['stage', 'age'],
        weights: 'w',
        group: 'id',
      },
      ...{ hidden: 12, gamma: 3, seed: 7, precision: 'f64', scale: 'standard', clip: false },
      ...{ classWeights: { yes: 2 }, threshold: { sensitivity: 0.9 } },
    });
    expect(saved('flags.elr').toBytes()).toEqual(expected.toBytes());
  });

  test('fits a regression, which predict scores', () => {
    const { stdout } = run(
      'train rows.csv --model elm --task regression --target age --hidden 10 --out age.elr',
    );
    expect(stdout).toMatch(/RMSE/);
    const expected = rows.map((row) => [String(saved('age.elr').predict(row))]);
    expect(cells(run('predict age.elr rows.csv').stdout)).toEqual([['predicted_age'], ...expected]);
  });
});

describe('predict', () => {
  test('matches columns by name, and prints kept columns, the label and every digit', () => {
    const model = saved('model.elr');
    const shuffled = rows.map(({ id, age, marker, stage }) => ({ stage, marker, id, age }));
    const { stdout, stderr, status } = run('predict model.elr - --keep id', toCsv(shuffled));
    expect([status, stderr]).toEqual([0, '']);
    expect(cells(stdout)).toEqual([
      ['id', 'label', 'p_no', 'p_yes'],
      ...rows.map((row) => [row.id, model.predict(row), ...model.probabilities(row).map(String)]),
    ]);
  });

  test('writes JSON lines to a file, and warns of a new level and a new blank', () => {
    const { stdout, stderr } = run('predict model.elr - --json --out out.jsonl', 'age,marker,stage\n,1,IV\n');
    const [p_no, p_yes] = saved('model.elr').probabilities([null, 1, 'IV']);
    expect(JSON.parse(readFileSync(at('out.jsonl'), 'utf8'))).toMatchObject({ p_no, p_yes });
    expect(stdout).toBe('');
    expect(stderr).toMatch(/"age" is blank in 1 row.*\n.*"stage" .*line 2 of stdin: "IV"/);
  });
});

test('evaluate prints the figures that the library gives', async () => {
  const expected = await evaluate(saved('model.elr'), rows);
  expect(JSON.parse(run('evaluate model.elr rows.csv --json').stdout)).toEqual(
    JSON.parse(JSON.stringify(expected)),
  );
  const { stdout } = run('evaluate model.elr rows.csv');
  expect(stdout).toMatch(new RegExp(`AUC +${expected.auc.toFixed(4)}`));
  expect(stdout).toMatch(new RegExp(`yes +${expected.confusion[1].join(' +')}\n`));
});

describe('inspect', () => {
  test('describes a model, whatever its name and also from stdin', () => {
    const bytes = readFileSync(at('model.elr'));
    writeFileSync(at('model.bin'), bytes);
    expect(run('inspect model.bin').stdout).toMatch(/Positive +yes[\s\S]*stage +category +0 +I, II, III/);
    expect(JSON.parse(run('inspect - --json', bytes).stdout).inputs).toEqual(saved('model.elr').inputs);
  });

  test('describes a table, and keeps its text from steering the terminal', () => {
    const { stdout } = run('inspect -', 'age,note\n1,\x1b[2Jx\n3,"y\nforged"\n,\x1b[2Jx\n2,\n');
    expect(stdout).toMatch(/^4 rows[\s\S]*age +number +1 +1 to 3, median 2/);
    expect(stdout).toMatch(/note +category +1 +\?\[2Jx, y\?forged\n/);
  });
});

test('--help succeeds, and lists the flags', () => {
  expect(run('train --help')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('--target <column>'),
  });
});

test.each([
  ['train absent.csv --target died --out no.elr', 1, /Cannot read absent\.csv/],
  ['train rows.csv/x --target died --out no.elr', 1, /Cannot read rows\.csv\/x/],
  ['train bad.csv --target died --out no.elr', 1, /"age" on line 7 of bad\.csv is "old"/],
  ['train rows.csv --target deid --out no.elr', 1, /no column "deid".*Did you mean "died"/],
  ['train rows.csv --target died --out rows.csv/no.elr', 1, /Cannot write/],
  ['predict model.elr narrow.csv', 1, /no column "marker"/],
  ['predict model.elr bad.csv --out no.elr', 1, /"age" on line 7/],
  ['predict page.elr rows.csv', 1, /web page/],
  ['evaluate rows.csv model.elr', 1, /rows\.csv: This is not an extreme-logistic model/],
  [
    'cohort --patients rows.csv --claims rows.csv --ccs rows.csv --system icd8 --out no.elr',
    2,
    /--system must be/,
  ],
  ['trian', 2, /unknown command/],
  ['train rows.csv --target died', 2, /--out/],
  ['train rows.csv --out no.elr', 2, /--target/],
  ['train rows.csv --target died --hidden many --out no.elr', 2, /hidden must be/],
  ['train rows.csv --target died --seed x --out no.elr', 2, /must be a number/],
  ['train rows.csv --target died --out ./rows.csv', 2, /also an input/],
])('`elr %s` exits with %d, a message and no stack trace', (line, code, message) => {
  const { status, stdout, stderr } = run(line);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect([status, stdout, existsSync(at('no.elr'))]).toEqual([code, '', false]);
});

describeShared('magic.csv', () => {
  test('trains to a cross-validated AUC of at least 0.925, and predicts', () => {
    const path = sharedPath('data/magic.csv');
    const summary = JSON.parse(
      elr(['train', path, '--target', 'class', '--out', at('m.elr'), '--json']).stdout,
    );
    expect(summary.tuning.auc).toBeGreaterThanOrEqual(0.925);
    const risks = cells(elr(['predict', at('m.elr'), path]).stdout)
      .slice(1)
      .map((line) => Number(line[2]));
    expect(
      auc(
        readLabelled(path).y.map((label) => +(label === summary.positive)),
        risks,
      ),
    ).toBeGreaterThan(0.925);
  });
});
