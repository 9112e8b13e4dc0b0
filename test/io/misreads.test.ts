// Delimited files that could be read wrongly without a word.
import { expect, test } from 'vitest';
import { read, refusal } from './support.js';

const file = (cells: readonly string[], delimiter: string): string =>
  `x${delimiter}y\n${cells.map((cell) => `${cell}${delimiter}a\n`).join('')}`;

test.each([
  [['1.125', '8.375', '2,125']],
  [['1.125', '2.5', '2,125']],
  [['1,125', '2,5', '2.125']],
  [[...Array(12_000).fill('1.125'), '2,125']],
])('a cell with the other mark among numbers of three decimals is refused (%#)', async (cells) => {
  expect(await refusal(file(cells, '\t'))).toMatch(/^BAD_FILE: .* has "2.125" in column "x".*`decimal/);
});

test('among other small numbers it is read as thousands with a warning, and among large ones without', async () => {
  expect(await read(file(['1.5', '8.25', '2,125'], '\t'))).toMatchObject({
    warnings: ['thousands-separator'],
  });
  expect(await read(file(['650.5', '2,125'], '\t'))).toMatchObject({
    columns: { x: [650.5, 2125] },
    warnings: [],
  });
});

test('commas that may join two answers get a warning in a comma-separated file', async () => {
  const text = file(['2', '6', '"1,4"', '3', '"2,3"'], ',');
  expect((await read(text)).warnings).toEqual(['decimal-comma']);
  expect((await read(text, { decimal: ',' })).warnings).toEqual([]);
  expect((await read(file(['"0,25"', '"7,5"', '3'], ','))).warnings).toEqual([]);
});

test.each(['-,,,-,-,', '---,---,---,---,---,---', '[-],,,–,-,'])(
  'the units row %s is skipped',
  async (units) => {
    const text = `a,b,c,d,e,f\n${units}\n${'1,2,p,4,5,q\n'.repeat(4)}`;
    expect(await read(text)).toMatchObject({ columns: { a: [1, 1, 1, 1] }, warnings: ['units-row'] });
  },
);

test('but not where a dash is named as a blank', async () => {
  const { columns } = await read(`a,b\n-,-\n${'1,2\n'.repeat(3)}`, { missing: ['-'] });
  expect(columns.a).toEqual([null, 1, 1, 1]);
});

test.each(['a,b', '"a","b"'])(
  'the second of two joined files may have a byte-order mark (%s)',
  async (header) => {
    for (const chunk of [7, 1 << 16])
      expect(await read(`${header}\n1,2\n3,4\n\ufeff"a","b"\r\n5,6\r\n`, { chunk })).toMatchObject({
        columns: { a: [1, 3, 5] },
        warnings: ['repeated-header'],
      });
  },
);

test.each(['x1', '1st'])(
  'a header that starts with %s is found again among rows of numbers',
  async (name) => {
    const part = `${name},b\n${'1,2\n-3,4\n'.repeat(3000)}`;
    const { columns, warnings } = await read(part.repeat(3), { chunk: 4096 });
    expect([columns[name].length, warnings]).toEqual([18_000, ['repeated-header']]);
  },
);
