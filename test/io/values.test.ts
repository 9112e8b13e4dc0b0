import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Cell } from '../../src/data/table.js';
import { csvCell } from '../../src/io/csv-cell.js';
import { openTable, type ReadOptions } from '../../src/io/index.js';
import { columnsOf, read, refusal, sourceOf } from './support.js';

const file = (cells: readonly string[], delimiter = '\t'): string =>
  `x${delimiter}y\n${cells.map((cell) => `${cell}${delimiter}a\n`).join('')}`;
const column = async (cells: readonly string[], options?: ReadOptions): Promise<Cell[]> =>
  (await columnsOf(file(cells), options)).x;

async function numbersOf(cells: readonly string[]): Promise<[firstBad: number, values: number[]]> {
  const table = await openTable(sourceOf(file(cells)));
  const out = new Float64Array(cells.length);
  let firstBad = -1;
  for await (const batch of table.batches()) firstBad = batch.numbers(0, out, 0, 1);
  return [firstBad, [...out]];
}

describe('numbers', () => {
  test.each<[string[], Cell[]]>([
    [
      ['1e-3', '+2', '.5', '5.', '-1.5E+2'],
      [0.001, 2, 0.5, 5, -150],
    ],
    [
      ['1,234', '1,234,567.5', '12,34,567'],
      [1234, 1234567.5, 1234567],
    ],
    [
      ['1.234', '1.234,5', '1,5e2'],
      [1234, 1234.5, 150],
    ],
    [
      ['1,234', '0,125'],
      [1.234, 0.125],
    ],
    [
      ['1.234', '5.678'],
      [1.234, 5.678],
    ],
    [
      ['1 234,5', '1\u202f000', "2'500"],
      [1234.5, 1000, 2500],
    ],
    [
      ['1.5', '2,5'],
      [1.5, 2.5],
    ],
    [
      ['1.1%', '50 %', '0'],
      [0.011, 0.5, 0],
    ],
    [
      ['−3', '–4.5', '１２'],
      [-3, -4.5, 12],
    ],
    [
      ['$1,200.50', '-$3', '($4.00)', '5'],
      [1200.5, -3, -4, 5],
    ],
    [
      ['1', '', 'NA', 'N/A', 'NaN', 'null', '.', '?', '#N/A'],
      [1, ...Array(8).fill(null)],
    ],
  ])('%j', async (cells, values) => {
    expect(await column(cells)).toEqual(values);
  });

  test('every digit counts, with and without quotes', async () => {
    const digits = fc.stringMatching(/^[1-9]\d{0,24}$/);
    const written = fc
      .tuple(digits, fc.nat(25))
      .map(([text, at]) => `${text.slice(0, at) || 0}.${text.slice(at)}`);
    const doubles = fc.double({ noNaN: true, noDefaultInfinity: true }).map(String);
    const halfways = ['9007199254740993', '4503599627370497.5', '0.5', '-0.1'];
    const cells = [...halfways, ...fc.sample(fc.oneof(written, doubles), { seed: 1, numRuns: 20_000 })];
    expect(await column(cells)).toEqual(cells.map(Number));
    expect(await column(cells.map((cell) => `"${cell}"`))).toEqual(cells.map(Number));
  });

  test.each(['<0.1', '0x1F', 'Inf', '1e999', '1e', '-', '1.2.3', '1,5', '1-2', '12%', '2024-01-05'])(
    '%s among numbers is reported, and the others are still written',
    async (stray) => {
      const cells = [...Array(12_000).fill('1.5'), stray, '', '2'];
      const table = await openTable(sourceOf(file(cells.map((cell) => cell.padEnd(12)))));
      let last: unknown;
      for await (const batch of table.batches()) {
        const out = new Float64Array(batch.rows);
        last = [batch.place(batch.numbers(0, out, 0, 1)), ...out.subarray(-4)];
      }
      expect(last).toEqual(['line 12002 of data', 1.5, Number.NaN, Number.NaN, 2]);
    },
  );

  test('a bare number among percentages is not guessed', async () => {
    expect(await numbersOf(['10%', '20%', '30'])).toEqual([2, [0.1, 0.2, Number.NaN]]);
  });

  test('a value with two readings needs `decimal`', async () => {
    const message =
      /^BAD_FILE: Line 3 of data has "1,234" in column "x", which is 1234 with `decimal: '.'` and 1.234/;
    expect(await refusal(file(['7', '1,234']))).toMatch(message);
    expect(await refusal(file(['1.234'], ';'))).toMatch(/`decimal: ','`/);
    expect(await column(['7', '1,234'], { decimal: ',' })).toEqual([7, 1.234]);
    expect(await column(['7', '1,234'], { decimal: '.' })).toEqual([7, 1234]);
  });

  test('or is settled by another column, a late value, or the separator', async () => {
    expect((await columnsOf('x;y\n1.234;0,5\n')).x).toEqual([1234]);
    expect((await column([...Array(30_000).fill('1,234'), '1,5']))[0]).toBe(1.234);
    expect(await read('x,y\n"1,234",a\n')).toMatchObject({
      columns: { x: [1234] },
      warnings: ['thousands-separator'],
    });
  });

  test('and is only text in a column of text', async () => {
    expect(await column(['a', 'b', '1,234'])).toEqual(['a', 'b', '1,234']);
  });

  test('more missing values can be named', async () => {
    expect(await column(['1.5', '-999.0', 'n.d.'], { missing: ['-999', 'n.d.'] })).toEqual([1.5, null, null]);
  });

  test('codes keep their zeros, and can still feed a numeric input', async () => {
    expect(await column(['100', '007', '="042"'])).toEqual(['100', '007', '042']);
    expect(await numbersOf(['100', '007'])).toEqual([-1, [100, 7]]);
  });
});

describe('dates', () => {
  // 1 February 2024 is day 19,754 in R.
  test.each<[string, number]>([
    ['2024-02-01', 19754],
    ['2024/2/1', 19754],
    ['01.02.2024', 19754],
    ['1 Feb 2024', 19754],
    ['01FEB2024', 19754],
    ['01-Feb-24', 19754],
    ['Thursday, February 1st, 2024', 19754],
    ['2024-02-01 06:00', 19754.25],
    ['2024-02-01T14:00:00.000+02:00', 19754.5],
    ['2/13/2024 6:00 PM', 19766.75],
    ['13/02/2024', 19766],
    ['1969-12-31', -1],
  ])('%s', async (cell, days) => {
    expect(await column([cell])).toEqual([days]);
  });

  test.each(['2023-02-29', '13/13/2024', '1.2.10', '70-74', '10:30'])('%s is text', async (cell) => {
    expect(await column([cell])).toEqual([cell]);
  });

  test('the order comes from any row of the column, or from `dateOrder`', async () => {
    expect((await column([...Array(20_000).fill('01/02/2024'), '13/02/2024']))[0]).toBe(19754);
    expect(await column(['01/02/2024', '02/13/2024'])).toEqual([19724, 19766]);
    expect(await column(['01/02/2024'], { dateOrder: 'dmy' })).toEqual([19754]);
    expect(await column(['24/02/01'], { dateOrder: 'ymd' })).toEqual([19754]);
    expect(await refusal(file(['01/02/2024']))).toMatch(
      /^BAD_FILE: Line 2 .*"01\/02\/2024".*`dateOrder: 'dmy'`/,
    );
    expect(await refusal(file(['13/02/2024', '02/13/2024']))).toMatch(/some dates have the day first/);
  });

  test('a guessed century is announced', async () => {
    expect(await read(file(['31/12/69']))).toMatchObject({
      columns: { x: [-1] },
      warnings: ['two-digit-year'],
    });
  });
});

test.each([
  ['yes', 'yes'],
  ['-3.5', '-3.5'],
  ['+1e-3', '+1e-3'],
  ['-2,28', '"-2,28"'],
  ['-5%', '-5%'],
  ['-2,28+A1', `"'-2,28+A1"`],
  ['-', '-'],
  ['a,"b"', '"a,""b"""'],
  ['=1+1', "'=1+1"],
  ['-1+A1', "'-1+A1"],
  ['@A1', "'@A1"],
  [' =A1', "' =A1"],
  ['\tx', `"'\tx"`],
  ['a;=A1', '"a;=A1"'],
])('csvCell(%j)', (text, written) => {
  expect(csvCell(text)).toBe(written);
});
