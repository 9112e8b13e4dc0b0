// A model reads a row in the same way wherever the row comes from.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  accumulate,
  createPool,
  crossValidate,
  evaluate,
  fit,
  load,
  openTable,
  readRows,
  solve,
  specify,
} from '../../src/index.ts';
import { range } from '../support/plain.js';
import { expectRejection, expectThrow } from '../support/refusal.js';

const QUICK = { target: 'y', hidden: 8, gamma: 10, calibration: 'none' };

const quoted = (cell, delimiter) => (String(cell).includes(delimiter) ? `"${cell}"` : cell);
const file = (rows, delimiter = ';') =>
  rows.map((row) => `${row.map((cell) => quoted(cell, delimiter)).join(delimiter)}\n`).join('');

/** A file whose column x repeats these cells. The first cell marks the positive rows. */
const fileOf = (cells, delimiter) =>
  file(
    [['x', 'y'], ...range(60).map((i) => [cells[i % cells.length], i % cells.length ? 'a' : 'b'])],
    delimiter,
  );

/** A model of such a file, after saving and loading. */
async function train(cells, readOptions, options) {
  return load((await fit(await openTable(fileOf(cells), readOptions), { ...QUICK, ...options })).toBytes());
}

/** What a model takes from column x of a file. */
async function valuesOf(model, text, options) {
  return (await readRows(model, await openTable(text, options))).map(({ x }) => x);
}
const column = (cells) => file([['x', 'id'], ...cells.map((cell) => [cell, 'p'])]);
const warningsOf = (model, code) => model.summary.warnings.filter((warning) => warning.code === code);

describe('numbers and dates', () => {
  test('an ambiguous number is read as in training, unless the file or an option says otherwise', async () => {
    const model = await train(['3.100', '650,5', '820']);
    expect(model.inputs[0].reading).toEqual({ decimal: ',' });
    const cells = ['3.100', '650', '820'];
    expect(await valuesOf(model, column(cells))).toEqual([3100, 650, 820]);
    expect(await valuesOf(model, `x\n${cells.join('\n')}\n`)).toEqual([3100, 650, 820]);
    expect(await valuesOf(model, column(['3.100', '6.5']))).toEqual([3.1, 6.5]);
    expect(await valuesOf(model, 'x,other\n3.100,6.5\n')).toEqual([3.1]);
    expect(await valuesOf(model, column(cells), { decimal: '.' })).toEqual([3.1, 650, 820]);
    expect(model.probabilities({ x: '3.100' })).toEqual(model.probabilities([3100]));
    expect(model.probabilities({ x: '650.5' })).toEqual(model.probabilities([650.5]));
  });

  test('so is an ambiguous date', async () => {
    const model = await train(['01/02/2024', '13/02/2024']);
    // 1 February 2024 is day 19,754 in R.
    expect(await valuesOf(model, column(['01/02/2024']))).toEqual([19754]);
    expect(await valuesOf(model, column(['02/01/2024', '02/13/2024']))).toEqual([19754, 19766]);
    expect(await valuesOf(model, column(['02/01/2024']), { dateOrder: 'mdy' })).toEqual([19754]);
    expect(model.probabilities({ x: '01/02/2024' })).toEqual(model.probabilities([19754]));
    const iso = await train(['2024-02-01', '2024-02-13']);
    expectThrow(() => iso.predict({ x: '01/02/2024' }), 'BAD_VALUE', /takes a date/);
  });

  test.each(['2025-06-01 03:00:00 UTC', '2025-06-01 03:00:00+00', '1 Jun 2025 3:00 AM'])(
    '%s can be scored as an object',
    async (x) => {
      const model = await train([x, '2025-05-01']);
      expect(model.probabilities({ x })).toEqual(model.probabilities([Date.UTC(2025, 5, 1, 3) / 86_400_000]));
    },
  );

  test.each([
    ['an amount', [19_000, 21_000]],
    ['epoch milliseconds', [1.7e12, 1.8e12]],
  ])('an input that was %s takes no date', async (_, cells) => {
    const model = await train(cells);
    for (const x of ['2025-01-01', new Date('2025-01-01')]) {
      expectThrow(() => model.predict({ x }), 'BAD_VALUE', /"x", which takes a number/);
      await expectRejection(evaluate(model, [{ x, y: 'a' }]), 'BAD_VALUE', /"x" on row 0/);
    }
    await expectRejection(valuesOf(model, column(['2025-01-01'])), 'BAD_VALUE', /"x" on line 2/);
  });

  test('dates near 1970 are still known as dates', async () => {
    const rows = range(20).map((i) => ({ x: new Date(i * 86_400_000 * 2), y: i % 2 }));
    const model = await fit(rows, QUICK);
    expect(model.probabilities(rows[3])).toEqual(model.probabilities([6]));
    expect((await crossValidate(rows, { ...QUICK, folds: 2 })).rows).toBe(20);
  });
});

describe('blanks', () => {
  test('the words given to training stay blanks, in every way of scoring', async () => {
    const model = await train(['-999', '1', '2', 'n.d.'], { missing: ['-999', 'n.d.'] });
    const blank = model.probabilities([null]);
    expect(await valuesOf(model, column(['-999', 'n.d.', '-999,0', '2']))).toEqual([null, null, null, 2]);
    for (const x of [-999, '-999.0', ' n.d. ']) expect(model.probabilities({ x })).toEqual(blank);
    const flat = { data: Float64Array.of(-999), rows: 1, cols: 1 };
    expect([...model.probabilitiesBatch(flat)]).toEqual(blank);
    expect([...(await createPool(model, { threads: 1 }).probabilitiesBatch(flat))]).toEqual(blank);
    const measure = async (x) => evaluate(model, { x, y: ['b', 'a'] });
    const expected = await measure([[null], [1]]);
    expect(await measure([[-999], [1]])).toEqual(expected);
    expect(await measure({ data: Float64Array.of(-999, 1), rows: 2, cols: 1 })).toEqual(expected);
  });

  test.each(['NULL', 'NA', '#DIV/0!', '#NV', '#WERT!', '#N/D', '#¡VALOR!'])('%s is a blank', async (x) => {
    const model = await train([x, '1', '2']);
    expect(model.inputs[0]).toMatchObject({ type: 'number', missing: 20 });
    expect(model.probabilities({ x })).toEqual(model.probabilities([null]));
  });

  test('NA among short codes is a blank everywhere, with a warning', async () => {
    const model = await train(['NA', 'EU', 'APAC']);
    expect(model.probabilities({ x: 'NA' })).toEqual(model.probabilities([null]));
    expect(warningsOf(model, 'blank-code')).toMatchObject([
      { column: 'x', message: expect.stringContaining('`notMissing`') },
    ]);
    expect(warningsOf(await train(['NA', 'YES', 'NO']), 'blank-code')).toEqual([]);
  });

  test('or a level everywhere, if it is kept or came from objects', async () => {
    const cells = ['NA', 'EU', 'APAC'];
    const objects = range(60).map((i) => ({ x: cells[i % 3], y: i % 3 ? 'a' : 'b' }));
    for (const model of [await train(cells, { notMissing: ['NA'] }), await fit(objects, QUICK)]) {
      expect(model.inputs[0].levels).toEqual(['APAC', 'EU', 'NA']);
      expect(await valuesOf(model, column(['NA', 'NULL']))).toEqual(['NA', null]);
      expect(model.predict({ x: 'NA' })).toBe('b');
    }
    expect((await train(['NA', '1', '2'], { notMissing: ['NA'] })).inputs[0].type).toBe('number');
  });

  test('training says when it learned only whether a value is present', async () => {
    const model = await fit(
      range(40).map((i) => (i % 2 ? { spam: 1, y: 1 } : { y: 0 })),
      QUICK,
    );
    expect(warningsOf(model, 'constant-column')[0].message).toContain('only whether it is present');
  });
});

describe('levels and classes', () => {
  test.each([
    [
      ['0.2', '1.5', '5'],
      ['0,2', '1,5', '5,0'],
    ],
    [
      ['0,2', '1,5', 'high'],
      [0.2, '1.5', 'HIGH'],
    ],
    [
      ['TRUE', 'FALSE'],
      ['WAHR', 'FALSCH'],
    ],
    [
      ['VRAI', 'FAUX'],
      [true, 0],
    ],
    [
      ['0.2 mg', '5 mg'],
      ['0.2\u00a0mg', '5\u202fmg'],
    ],
  ])('%j are also written %j', async (levels, others) => {
    const model = await train(levels, {}, { categorical: ['x'] });
    const expected = model.probabilitiesBatch(levels.map((x) => [x]));
    expect(model.probabilitiesBatch(others.map((x) => [x]))).toEqual(expected);
    expect(model.probabilitiesBatch(await readRows(model, await openTable(column(others))))).toEqual(
      expected,
    );
  });

  test('long codes that round to one double stay apart', async () => {
    const model = await train(['1234567890123456789', '5'], {}, { categorical: ['x'] });
    expect(model.check(['1234567890123456700'])).toMatchObject([{ code: 'unseen-level' }]);
    expect(model.check([1234567890123456789n])).toEqual([]);
  });

  test('a no-break space makes no second level', async () => {
    expect((await train(['0.2 mg', '0.2 mg', '0.2\u00a0mg', '5 mg'])).inputs[0].levels).toEqual([
      '0.2 mg',
      '5 mg',
    ]);
  });

  test('nor do full-width letters, and a stray point gets a warning', async () => {
    const model = await train(['north', 'north', 'ｎｏｒｔｈ', 'north.', 'south']);
    expect(model.inputs[0].levels).toEqual(['north', 'north.', 'south']);
    expect(warningsOf(model, 'similar-levels')).toMatchObject([{ column: 'x', value: 'north.' }]);
  });

  const classify = (labels) =>
    fit(
      range(30).map((i) => ({ x: i % 7, y: labels[i % labels.length] })),
      QUICK,
    );

  test('spellings of one number are merged with a warning that names them', async () => {
    const model = await classify(['250.0', '250.00', '401.9']);
    expect(warningsOf(model, 'merged-levels')[0].message).toMatch(/"250.00?" = "250.00?"/);
  });

  test('classes have one order in composed and decomposed Unicode', async () => {
    for (const form of ['NFC', 'NFD']) {
      const { classes } = await classify(['élevé'.normalize(form), 'faible']);
      expect(classes.map((label) => label.normalize())).toEqual(['faible', 'élevé']);
    }
  });
});

describe('the outcome and the weights', () => {
  const header = ['x', 'y', 'w'];
  const first = range(40).map((i) => [
    i % 7,
    ['1.500', '900,5', '-1', '2.250'][i % 4],
    i % 2 ? '1,5' : '1.000',
  ]);
  const later = range(40).map((i) => [i % 5, ['1.500', '-1', '2.250'][i % 3], '1.000']);
  const plain = later.map(([x], i) => ({ x, y: [1500, null, 2250][i % 3], w: 1000 }));
  const options = { target: 'y', weights: 'w', model: 'elm', task: 'regression', hidden: 8, gamma: 10 };
  const open = (rows, readOptions) => openTable(file([header, ...rows]), readOptions);

  test('are read by `evaluate` as in training', async () => {
    const model = await fit(await open(first, { missing: ['-1'] }), options);
    const expected = await evaluate(model, plain, { weights: 'w' });
    expect(expected.rows).toBe(27);
    expect(await evaluate(model, await open(later), { weights: 'w' })).toEqual(expected);
  });

  test('and by `accumulate` as in the spec', async () => {
    const spec = (await specify(await open(first, { missing: ['-1'] }), options)).toBytes();
    const sums = await accumulate(spec, await open(later));
    expect(sums.toBytes()).toEqual((await accumulate(spec, plain)).toBytes());
    expect((await solve(sums)).inputs[0].reading).toEqual({ missing: ['-1'] });
  });
});

describe('records and lists', () => {
  const rows = range(40).map((i) => ({
    lab: i % 9 ? { ldl: Math.sin(i), 'a.b': { kind: i % 3 ? 'p' : 'q' } } : null,
    emb: i % 11 ? (i % 2 ? [i % 5, i % 3] : Float32Array.of(i % 5, i % 3)) : null,
    y: i % 2,
  }));
  const flat = rows.map(({ lab, emb, y }) => ({
    'emb[0]': emb?.[0],
    'emb[1]': emb?.[1],
    'lab.ldl': lab?.ldl,
    'lab.a.b.kind': lab?.['a.b'].kind,
    y,
  }));

  test('train and score as their flat columns do', async () => {
    const model = await fit(rows, QUICK);
    expect(model.toBytes()).toEqual((await fit(flat, QUICK)).toBytes());
    expect(model.probabilitiesBatch(rows)).toEqual(model.probabilitiesBatch(flat));
    expect(model.check({ ...rows[1], lab: { ldl: 0, 'a.b': { kind: 'z' } } })).toMatchObject([
      { value: 'z' },
    ]);
  });

  test('a generator may refill them', async () => {
    const row = { lab: { ldl: 0 }, emb: new Float64Array(1), y: 0 };
    function* refill() {
      for (const i of range(30)) {
        [row.lab.ldl, row.emb[0], row.y] = [i % 4, i % 5, i % 2];
        yield row;
      }
    }
    expect((await fit(refill, QUICK)).inputs).toMatchObject([{ range: [0, 3] }, { range: [0, 4] }]);
  });

  test('a model of nested JSON scores the records themselves', async () => {
    const records = rows.map(({ lab, y }) => ({ lab, y }));
    const table = await openTable(JSON.stringify(records));
    const model = await fit(table, QUICK);
    expect(model.probabilitiesBatch(records)).toEqual(model.probabilitiesBatch(await readRows(model, table)));
  });

  test('a list of another length is an error that names the row', async () => {
    const model = await fit(rows, QUICK);
    for (const emb of [[1], [1, 2, 3]]) {
      const ragged = rows.with(7, { ...rows[7], emb });
      await expectRejection(fit(ragged, QUICK), 'BAD_VALUE', /"emb" on row 7/);
      expectThrow(() => model.predictBatch(ragged), 'BAD_VALUE', /Row 7 has a list of length/);
    }
    const longer = rows.map((row) => ({ ...row, emb: [1, 2, 3] }));
    await expectRejection(evaluate(model, longer), 'BAD_VALUE', /"emb" are longer/);
  });

  test('`ignore` takes the name of a record or a list, even a ragged or circular one', async () => {
    const circle = {};
    circle.self = circle;
    const data = rows.map((row, i) => ({ ...row, circle, tags: range(i % 3) }));
    const { inputs } = await fit(data, { ...QUICK, ignore: ['lab', 'circle', 'tags'] });
    expect(inputs.map(({ name }) => name)).toEqual(['emb[0]', 'emb[1]']);
  });
});

describe("a data frame's index", () => {
  const sorted = (name, value = (i) => i) =>
    range(60).map((i) => ({ [name]: value(i), x: Math.sin(i), y: +(i >= 30) }));
  const names = (model) => model.inputs.map(({ name }) => name);

  test.each(['index', '__index_level_0__'])(
    '%s is left out with a warning, unless it is asked for',
    async (name) => {
      const rows = sorted(name);
      const text = file([Object.keys(rows[0]), ...rows.map(Object.values)], ',');
      for (const data of [rows, await openTable(text), await openTable(JSON.stringify({ data: rows }))]) {
        const model = await fit(data, QUICK);
        expect(names(model)).toEqual(['x']);
      }
      expect(warningsOf(await fit(rows, QUICK), 'index-column')).toMatchObject([{ column: name }]);
      expect(names(await specify(await openTable(text), QUICK))).toEqual(['x']);
      expect(names(await fit(rows, { ...QUICK, features: [name] }))).toEqual([name]);
    },
  );

  test('a measurement called index is an input', async () => {
    for (const value of [(i) => i / 7, (i) => i % 5])
      expect(names(await fit(sorted('index', value), QUICK))).toEqual(['index', 'x']);
  });
});

test('an error about a cell or a line carries its place', async () => {
  const model = await train(['1', '2']);
  const placeOf = (action) => (async () => action())().catch(({ place }) => place);
  const name = 'a.csv';
  expect(await placeOf(() => valuesOf(model, column(['1', 'old']), { name }))).toEqual({
    file: name,
    line: 3,
    column: 'x',
  });
  expect(await placeOf(() => valuesOf(model, 'x,id\n1,a\n2,b\n3\n', { name }))).toEqual({
    file: name,
    line: 4,
  });
  expect(await placeOf(() => model.predictBatch([[1], ['old']]))).toEqual({ row: 1, column: 'x' });
  expect(await placeOf(() => evaluate(model, [{ x: 1, y: 'c' }]))).toEqual({ row: 0, column: 'y' });
});

test('any row scores the same from the training file, from a file of one row, and as an object of its raw cells', async () => {
  const two = (number) => String(number).padStart(2, '0');
  const dated = (write) => (n) => write(two(1 + (n % 14)), two(1 + (n % 12)), 2020 + (n % 4));
  /** Ways to write a column. The first row, which is given 13, shows how a column is written where that is needed. */
  const styles = [
    (n) => String(n),
    (n) => (n / 8).toFixed(n % 2 ? 1 : 3),
    (n) => (n / 8).toFixed(n % 2 ? 1 : 3).replace('.', ','),
    (n) => (n % 2 ? `${n},5` : `${1 + (n % 9)}.${100 + n}`),
    (n) => (n % 2 ? `${n}.5` : `${1 + (n % 9)},${100 + n}`),
    (n) => `${n}%`,
    (n) => `${n},25 €`,
    (n) => dated((day, month, year) => `${day}/${month}/${year}`)(n === 13 ? 27 : n),
    (n) => dated((day, month, year) => `${month}/${day}/${year}`)(n === 13 ? 27 : n),
    (n) => dated((day, month, year) => `${month}.${day}.${year}`)(n === 13 ? 27 : n),
    dated((day, month, year) => `${year}-${month}-${day} 03:00:00 UTC`),
    dated((day, _, year) => `${day} Feb ${year}`),
    (n) => ['EU', 'NA', 'APAC', 'eu'][n % 4],
    (n) => ['TRUE', 'FALSE'][n % 2],
    (n) => ['="007"', '012', ' 7 '][n % 3],
  ];
  const ROWS = 14;
  const cell = fc.oneof(
    { weight: 8, arbitrary: fc.nat(400) },
    { weight: 1, arbitrary: fc.constantFrom('', 'NULL', '#NV', '-999', 'n.d.') },
  );
  const written = fc
    .tuple(fc.constantFrom(...styles), fc.array(cell, { minLength: ROWS - 1, maxLength: ROWS - 1 }))
    .map(([style, cells]) => [13, ...cells].map((n) => (typeof n === 'number' ? style(n) : n)));
  const tables = fc.tuple(
    fc.array(written, { minLength: 1, maxLength: 4 }),
    fc.constantFrom(',', ';', '\t'),
    fc.boolean(),
  );
  await fc.assert(
    fc.asyncProperty(tables, async ([columns, delimiter, keepNA]) => {
      const names = [...columns.map((_, j) => `c${j}`), 'y'];
      const rows = range(ROWS).map((i) => [...columns.map((cells) => cells[i]), i % 2 ? 'a' : 'b']);
      const options = { missing: ['-999', 'n.d.'], notMissing: keepNA ? ['NA'] : [], headerLine: 1 };
      const table = await openTable(file([names, ...rows], delimiter), options);
      // A file that is ambiguous is rightly refused, and then there is no model to ask.
      const model = await fit(table, QUICK).catch((error) => {
        fc.pre(error.code !== 'BAD_FILE');
        throw error;
      });
      const whole = await readRows(model, table);
      expect(whole).toHaveLength(ROWS);
      for (const [j, input] of model.inputs.entries()) {
        // What is scored is what was trained on.
        const values = whole.map((row) => row[input.name]).filter((value) => value !== null);
        expect(ROWS - values.length, `blanks of input ${j}`).toBe(input.missing);
        if (input.type === 'number') expect([Math.min(...values), Math.max(...values)]).toEqual(input.range);
      }
      for (const [i, row] of rows.entries()) {
        const expected = model.probabilities(whole[i]);
        const [alone] = await readRows(model, await openTable(file([names, row], delimiter)));
        expect(model.probabilities(alone)).toEqual(expected);
        expect(model.probabilities(Object.fromEntries(names.map((name, j) => [name, row[j]])))).toEqual(
          expected,
        );
      }
    }),
    { seed: 16, numRuns: 120 },
  );
});
