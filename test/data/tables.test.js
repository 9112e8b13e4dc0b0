// How a program's rows become a model's inputs, in training and in scoring.
import { runInNewContext } from 'node:vm';
import { beforeAll, describe, expect, test } from 'vitest';
import { evaluate, fit, load, openTable, readRows } from '../../src/index.ts';
import { patients } from '../support/data.js';
import { flat, normals, range } from '../support/plain.js';
import { expectRejection, expectThrow } from '../support/refusal.js';

const QUICK = { hidden: 10, gamma: 10, calibration: 'none' };
const rows = patients(200);

/** What training makes of a column with these cells: the input, and the codes of the warnings about it. */
async function understand(cells, options) {
  const data = cells.map((cell, i) => ({ cell, noise: Math.sin(i), died: i % 2 }));
  const model = await fit(data, { ...QUICK, target: 'died', ...options });
  const warnings = model.summary.warnings.filter(({ column }) => column === 'cell').map(({ code }) => code);
  return { ...model.inputs.find(({ name }) => name === 'cell'), warnings };
}
const cycle = (cells, count = 60) => range(count).map((i) => cells[i % cells.length]);

describe('kinds of column', () => {
  test.each([
    ['numbers, also as text', [1, '2', ' 6e0 '], { type: 'number', range: [1, 6], fill: 2, missing: 0 }],
    [
      'blanks of every kind',
      [5, 7, 6, null, undefined, NaN, '', '  ', 6, 6],
      { type: 'number', fill: 6, missing: 30 },
    ],
    ['text', ['b', 'a', 'C', 'b'], { type: 'category', levels: ['a', 'b', 'C'], commonest: 'b' }],
    ['booleans', [true, false], { type: 'category', levels: [false, true] }],
    ['codes with leading zeros', ['007', '7', '12'], { type: 'category', levels: ['007', '12', '7'] }],
    ['stages', [1, 2, '3b'], { type: 'category', levels: [1, 2, '3b'], warnings: ['numbers-as-categories'] }],
    ['dates', [new Date('1970-01-03'), '1970-01-11'], { type: 'number', range: [2, 10] }],
    [
      'spellings',
      ['Male', 'Male', 'male', 'Female'],
      { levels: ['Female', 'Male'], warnings: ['merged-levels'] },
    ],
    ['nothing', [null], { missing: 60, warnings: ['empty-column'] }],
    ['one text', ['x'], { levels: ['x'], warnings: ['constant-column'] }],
  ])('%s', async (_, cells, expected) => {
    expect(await understand(cycle(cells))).toMatchObject({ warnings: [], ...expected });
  });

  test('`categorical` and `caseSensitive` overrule the guess', async () => {
    expect((await understand(cycle([10, 9, 2]), { categorical: ['cell'] })).levels).toEqual([2, 9, 10]);
    expect((await understand(cycle(['a', 'A']), { caseSensitive: true })).levels).toEqual(['A', 'a']);
  });

  test('an id is left out with a warning, and a row number is warned of', async () => {
    for (const count of [60, 25_000])
      expect(await understand(range(count).map((i) => `P${i}`))).toEqual({ warnings: ['id-column'] });
    expect(await understand(range(60))).toMatchObject({ type: 'number', warnings: ['row-number'] });
  });

  test('a column may prove to be text, or gain a level, after thousands of rows', async () => {
    expect((await understand([...cycle([1, 2], 3000), '3b'])).levels).toEqual([1, 2, '3b']);
    expect((await understand([...cycle([null], 3000), 'b', 'a'])).levels).toEqual(['a', 'b']);
    expect((await understand([...cycle(['b', 'c'], 25_000), 'a'])).levels).toEqual(['a', 'b', 'c']);
  });

  test('text among measurements is an error that names the cell, early or late', async () => {
    for (const at of [0, 2500]) {
      const cells = range(3000).map((i) => (i === at ? '>100' : i / 7));
      await expectRejection(understand(cells), 'BAD_VALUE', `"cell" on row ${at} is ">100"`);
    }
  });

  test('so it is in a small table of whole numbers, and where the text is in most rows', async () => {
    await expectRejection(understand([61, 47, 'n.d.', 55, 72, 38]), 'BAD_VALUE', '"cell" on row 2 is "n.d."');
    const cells = range(300).map((i) => (i % 3 ? '<0.1' : i / 7));
    await expectRejection(understand(cells), 'BAD_VALUE', /row 1 is "<0.1".* 100 different numbers/);
    expect((await understand(cells, { categorical: ['cell'] })).levels).toHaveLength(101);
  });

  test('nor does a late text pass unnoticed in a sorted column whose first rows are all 0', async () => {
    const start = [...cycle([0], 3000), 'n.d.'];
    expect((await understand([...start, 1])).warnings).toEqual(['numbers-as-categories']);
    await expectRejection(
      understand([...start, ...cycle([0], 2000), ...range(200)]),
      'BAD_VALUE',
      'row 3000 is "n.d."',
    );
  });

  test('one padded number makes a category of many numbers, but not silently', async () => {
    expect((await understand([...cycle(range(20)), '07'])).warnings).toEqual(['numbers-as-categories']);
  });

  test('too many categories, or a cell that is no value or record, is an error', async () => {
    await expectRejection(
      understand(range(3003).map((i) => `c${i % 1001}`)),
      'LIMIT',
      /"cell" has more than 1000/,
    );
    await expectRejection(understand(cycle([new Map()])), 'BAD_VALUE', /"cell" on row 0/);
  });

  test('numbers beyond the arithmetic are an error that names the column', async () => {
    for (const cells of [
      [-1.7e308, 1.7e308],
      [0, 1e-320, 2e-320],
    ])
      await expectRejection(understand(cycle(cells)), 'LIMIT', /"cell" runs from/);
    const regression = { model: 'elm', task: 'regression', target: 'cell' };
    await expectRejection(understand(cycle([0, 1e200]), regression), 'LIMIT', /"cell" runs from/);
  });

  test('an infinite level is kept as text', async () => {
    expect((await understand(cycle([1, Infinity]), { categorical: ['cell'] })).levels).toEqual([
      1,
      'Infinity',
    ]);
  });

  test('a column of booleans is scored alike as 0 and 1, or as text', async () => {
    const model = await fit({ x: cycle([[true], [false]]), y: cycle([1, 0]) }, QUICK);
    expect(model.predictBatch([[1], [0], ['1'], ['0'], ['TRUE'], ['False']])).toEqual([1, 0, 1, 0, 1, 0]);
    expect(model.check([2])).toMatchObject([{ code: 'unseen-level' }]);
  });

  test('being blank can itself predict', async () => {
    const data = normals(200, 1).map(([value], i) => ({ value: i % 2 ? null : value, died: i % 2 }));
    const model = await fit(data, { target: 'died', hidden: 20 });
    expect([model.predict({ value: null }), model.predict({ value: model.inputs[0].fill })]).toEqual([1, 0]);
  });

  test('columns may have the names of what every object inherits', async () => {
    const data = rows.map(({ age, stage, died }) =>
      JSON.parse(`{"__proto__":${age},"constructor":"${stage}","died":"${died}"}`),
    );
    const model = await fit(data, { ...QUICK, target: 'died' });
    expect(model.inputs.map(({ name }) => name)).toEqual(['__proto__', 'constructor']);
    expect(model.probabilities(data[0])).toEqual(model.probabilities([rows[0].age, rows[0].stage]));
    expectThrow(() => model.predict({}), 'MISSING_COLUMN', /__proto__/);
  });
});

describe('forms of data', () => {
  const x = normals(80, 3).map((row) => row.map(Math.fround));
  const y = x.map(([a, b]) => +(a > b));
  const { data, ...shape } = flat(x);

  test.each([
    ['a flat Float64Array', { data, ...shape }],
    ['a flat Float32Array', { data: Float32Array.from(data), ...shape }],
    [
      'an array of another realm',
      { data: runInNewContext('Float64Array.from(values)', { values: data }), ...shape },
    ],
    ['rows of another realm', runInNewContext('rows.map((row) => Float32Array.from(row))', { rows: x })],
    ["ml-matrix's form", { to2DArray: () => x }],
  ])('%s trains and scores as arrays do', async (_, given) => {
    const model = await fit({ x, y }, QUICK);
    expect((await fit({ x: given, y: Uint8Array.from(y) }, QUICK)).toBytes()).toEqual(model.toBytes());
    expect(model.probabilitiesBatch(given)).toEqual(model.probabilitiesBatch(x));
  });

  test('a flat batch may hold blanks, but no infinity', async () => {
    const model = await fit({ x, y }, QUICK);
    expect([...model.probabilitiesBatch(flat([[1, NaN, 2]]))]).toEqual(model.probabilities([1, null, 2]));
    expectThrow(() => model.predictBatch(flat([x[0], [0, 0, Infinity]])), 'BAD_VALUE', /Row 1 .*"x2"/);
    expectThrow(() => model.predictBatch(flat([[1, 2]])), 'BAD_DATA', /2 values.*3 inputs/);
  });

  test('a generator may refill one object', async () => {
    function* refill() {
      const row = {};
      for (const next of rows) yield Object.assign(row, next);
    }
    const options = { ...QUICK, target: 'died' };
    expect((await fit(refill, options)).toBytes()).toEqual((await fit(rows, options)).toBytes());
  });

  test('`features` picks and orders the inputs', async () => {
    const model = await fit(rows, { ...QUICK, target: 'died', features: ['stage', 'age'] });
    expect(model.inputs.map(({ name }) => name)).toEqual(['stage', 'age']);
  });

  const spent = rows.values();
  test.each([
    [() => spent, { target: 'died' }, 'BAD_DATA', /fresh iterable/],
    [() => 5, { target: 'died' }, 'BAD_DATA', /must return an iterable/],
    [x, { target: '0' }, 'BAD_DATA', /Give a matrix as \{ x, y \}/],
    ['patients.csv', { target: 'died' }, 'BAD_DATA', /must be an array/],
    [null, {}, 'BAD_DATA', /must be an array/],
    [{ x }, {}, 'BAD_DATA', /y is missing/],
    [{ x, y: y.slice(1) }, {}, 'BAD_DATA', /79 values for 80 rows/],
    [{ x: x.with(4, [1]), y }, {}, 'BAD_DATA', /x\[4\] has 1 values/],
    [{ x, y, weights: y }, {}, 'BAD_DATA', /"weights"/],
    [{ x, y }, { target: 'y' }, 'BAD_OPTION', /the target is y/],
  ])('wrong data is refused (%#)', (given, options, code, message) =>
    expectRejection(fit(given, options), code, message),
  );
});

describe('scoring a raw row', () => {
  const row = { age: 63, marker: 0.5, stage: 'II' };
  let model;
  beforeAll(async () => {
    model = await fit(rows, { ...QUICK, target: 'died' });
  });

  test.each([
    ['keys in any order, and others beside them', { note: {}, stage: 'II', marker: 0.5, age: 63 }],
    ['an array', [63, 0.5, 'II']],
    ['numbers as text, and a level in another case', { age: '63', marker: ' .5', stage: 'ii ' }],
    ['inherited keys', Object.create(row)],
  ])('takes %s', (_, given) => {
    expect(model.probabilities(given)).toEqual(model.probabilities(row));
    expect(model.check(given)).toEqual([]);
  });

  test.each(['', null, NaN, undefined])('gives %s the saved fill', (age) => {
    const filled = model.probabilities({ ...row, age: model.inputs[0].fill });
    expect(model.probabilities({ ...row, age })).toEqual(filled);
    expect(model.check({ ...row, age })).toMatchObject([{ code: 'missing', column: 'age' }]);
  });

  test.each(['63 years', '0x3f', '1,5', 'Infinity', true, [63]])('refuses %j for a number', (age) =>
    expectThrow(() => model.predict({ ...row, age }), 'BAD_VALUE', /"age"/),
  );

  test('treats a new category as a blank, and names the column and the value', async () => {
    const unseen = { ...row, stage: 'IV' };
    expect(model.probabilities(unseen)).toEqual(model.probabilities({ ...row, stage: null }));
    const expected = [{ code: 'unseen-level', column: 'stage', value: 'IV' }];
    expect(model.check(unseen)).toMatchObject(expected);
    expect((await evaluate(model, [...rows, { ...unseen, died: 'no' }])).warnings).toMatchObject(expected);
  });

  test('notes a number outside the training range', () => {
    expect(model.check([630, 0, 'I'])).toMatchObject([{ code: 'out-of-range', column: 'age', value: 630 }]);
  });

  test('writes into `out`, and refuses one that is too short', () => {
    const out = new Float32Array(5).fill(9);
    expect(model.probabilitiesBatch([row, row], { out })).toBe(out);
    expect([...out]).toEqual([...model.probabilitiesBatch([row, row]), 9].map(Math.fround));
    expectThrow(() => model.probabilitiesBatch([row, row, row], { out }), 'BAD_OPTION', /at least 6/);
    expectThrow(() => model.probabilitiesBatch([row], { output: out }), 'BAD_OPTION');
  });
});

describe('dates and blank columns', () => {
  const day = (i) => new Date(Date.UTC(2020, 0, 13 + i));
  const iso = (i) => day(i).toISOString().slice(0, 10);
  const visits = range(40).map((i) => ({ seen: day(i), age: 40 + (i % 7), notes: null, died: i % 2 }));

  test('a model records which inputs were dates, however they were written', async () => {
    const dotted = (i) => iso(i).split('-').reverse().join('.');
    const lines = range(40).map((i) => `${i ? dotted(i) : ''},${18_274 + 2 * i},${i % 2}`);
    const head =
      '@relation r\n@attribute seen date yyyy-MM-dd\n@attribute date numeric\n@attribute died {0,1}\n@data\n';
    for (const data of [
      range(40).map((i) => ({ seen: day(i), date: 18_274 + 2 * i, died: i % 2 })),
      await openTable(`seen,date,died\n${lines.join('\n')}`),
      await openTable(
        head +
          range(40)
            .map((i) => `${iso(i)},${18_274 + 2 * i},${i % 2}\n`)
            .join(''),
      ),
    ]) {
      const { inputs } = load((await fit(data, { ...QUICK, target: 'died' })).toBytes());
      expect(inputs.map(({ date }) => date)).toEqual([true, undefined]);
    }
  });

  test('messages show a date as one', async () => {
    const model = await fit(visits, { ...QUICK, target: 'died' });
    const [{ message }] = model.check({ ...visits[0], seen: '2031-05-06' });
    expect(message).toBe('"seen" is 2031-05-06, outside the training range of 2020-01-13 to 2020-02-21.');
    expect(() => model.predict({ ...visits[0], seen: 1e300 })).toThrow('1e+300');
    expect(() => model.predict({ ...visits[0], seen: 'soon' })).toThrow('takes a date');
    const messages = [];
    await readRows(model, await openTable('seen,age\n2020,40\n'), {
      onWarning: (found) => messages.push(found.message),
    });
    expect(messages.join()).toMatch(/2020-02-21 in 1 row.*: 2020\.$/);
  });

  test('a column that was always blank may later hold anything, or be absent from a table', async () => {
    const model = await fit(visits, { ...QUICK, target: 'died' });
    const expected = model.probabilities(visits[0]);
    for (const notes of ['rang twice', 7, true]) {
      expect(model.probabilities({ ...visits[0], notes })).toEqual(expected);
      expect(model.check({ ...visits[0], notes })).toEqual([]);
    }
    const codes = [];
    const table = await openTable(`seen,age,notes\n${iso(0)},40,rang twice\n`);
    const [row] = await readRows(model, table, { onWarning: ({ code }) => codes.push(code) });
    expect(codes).toEqual(['empty-column']);
    expect(model.probabilities(row)).toEqual(expected);
    expect(await readRows(model, await openTable(`seen,age\n${iso(0)},40\n`))).toEqual([row]);
  });

  test('a row with no input is reported once, not for each column', async () => {
    const model = await fit(visits, { ...QUICK, target: 'died' });
    const messages = [];
    const table = await openTable(`id,seen,age,notes\na,${iso(0)},40,\nb,,,\nc,${iso(1)},41,\n`);
    await readRows(model, table, { onWarning: ({ message }) => messages.push(message) });
    expect(messages).toEqual([
      'Every input is blank in 1 row, first on line 3 of the data. Typical values were used in their place.',
    ]);
  });
});

test('a target of many whole numbers, such as ages, is taken for classes with a warning', async () => {
  const codes = async (classes) => {
    const data = range(120).map((i) => ({ x: Math.sin(i), age: 40 + (i % classes) }));
    return (await fit(data, { target: 'age', model: 'naive-bayes' })).summary.warnings.map(
      ({ code }) => code,
    );
  };
  expect(await codes(30)).toContain('numeric-classes');
  expect(await codes(10)).not.toContain('numeric-classes');
});
