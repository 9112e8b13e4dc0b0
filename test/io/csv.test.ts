import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openTable } from '../../src/io/index.js';
import { columnsOf, read, refusal, sourceOf } from './support.js';

const CLEAN = { age: [63, 41, 58], ldl: [3.5, 2.25, null], sex: ['m', 'f', 'f'] };
const ROWS = '63,3.5,m\n41,2.25,f\n58,,f\n';
const PLAIN = `age,ldl,sex\n${ROWS}`;

describe('the same table', () => {
  test.each<[string, string, string[]?]>([
    ['plain', PLAIN],
    ['no last line end', PLAIN.trimEnd()],
    ['a byte-order mark and CRLF', `\ufeff${PLAIN.replaceAll('\n', '\r\n')}`],
    ['CR', PLAIN.replaceAll('\n', '\r')],
    ['doubled line ends', PLAIN.replaceAll('\n', '\r\r\n')],
    ['tabs', PLAIN.replaceAll(',', '\t')],
    ['bars', PLAIN.replaceAll(',', '|')],
    ['semicolons and decimal commas', PLAIN.replaceAll(',', ';').replaceAll('.', ',')],
    ['a sep= line', `sep=^\n${PLAIN.replaceAll(',', '^')}`],
    ['quotes and spaces', ' age , "ldl", "sex"\r\n"63", 3.5 , "m"\r\n41,"2.25",f \r\n58,"","f"\r\n'],
    ['blank lines', `\n\nage,ldl,sex\n\n${ROWS} \n,,\n`],
    ['empty cells between rows', `age,ldl,sex\n,,\n${ROWS}`, ['blank-row']],
    ['empty columns', PLAIN.replace(/^(.+)$/gm, ',$1,,')],
    ['a separator after each record', `age,ldl,sex\n${ROWS.replaceAll('\n', ',\n')}`],
    ['titles', `Lipids\nSite 2, 2024\n\n${PLAIN}`, ['skipped-title']],
    ['padded titles', `Lipids,,\nExported,2024-01-05,\n${PLAIN}`, ['skipped-title']],
    ['a title as wide as the header', `Lipids, site two, spring\n\n${PLAIN}`, ['skipped-title']],
    ['a title over semicolons', `Lipids, site 2\n${PLAIN.replaceAll(',', ';')}`, ['skipped-title']],
    ['comments', `# a, b, c, d\n${PLAIN}`, ['skipped-title']],
    ['units', `age,ldl,sex\nyears,mmol/l,\n${ROWS}`, ['units-row']],
    ['totals', `${PLAIN}Total,5.75,\n`, ['total-row']],
    ['a repeated header', 'age,ldl,sex\n63,3.5,m\n\ufeffAge,ldl,sex\n41,2.25,f\n58,,f', ['repeated-header']],
    ["pandas' index", ',age,ldl,sex\n0,63,3.5,m\n1,41,2.25,f\n2,58,,f', ['index-column']],
    [
      'an index saved twice',
      ',Unnamed: 0,age,ldl,sex\n0,0,63,3.5,m\n1,1,41,2.25,f\n2,2,58,,f',
      ['index-column'],
    ],
    [
      "R's short header",
      '"age" "ldl" "sex"\n"1" 63 3.5 "m"\n"2" 41 2.25 "f"\n"3" 58 NA "f"',
      ['index-column'],
    ],
    [
      "R's short header and decimal commas",
      'age;ldl;sex\na;63;3,5;m\nb;41;2,25;f\nc;58;NA;f',
      ['index-column'],
    ],
  ])('with %s', async (_, text, warnings = []) => {
    for (const chunk of [1, 1000]) {
      const found = await read(text, { chunk });
      expect(found.columns).toEqual(CLEAN);
      expect(found.warnings).toEqual(warnings);
    }
  });

  test('with the layout given', async () => {
    const text = `"Lipids" 2024\nx y z\n${PLAIN.replaceAll(',', ' ')}`;
    expect(await columnsOf(text, { headerLine: 3, delimiter: ' ' })).toEqual(CLEAN);
  });
});

describe('names', () => {
  test('repeats are numbered, blanks are filled, and __proto__ is a name', async () => {
    const { table, warnings } = await read('dose,dose,dose_2,,__proto__,"body\nmass"\n1,2,3,4,5,6\n');
    expect(table.names).toEqual(['dose', 'dose_3', 'dose_2', 'column4', '__proto__', 'body mass']);
    expect(warnings).toEqual(['repeated-name']);
  });

  test('a first row of data is never taken for names', async () => {
    expect(await refusal(ROWS)).toMatch(/^BAD_FILE: Line 1 of data looks like data.*`headerLine: 0`/);
    expect(await columnsOf(ROWS, { headerLine: 0 })).toEqual({
      column1: CLEAN.age,
      column2: CLEAN.ldl,
      column3: CLEAN.sex,
    });
  });

  test('years are names', async () => {
    expect((await read('land,2019,2020\nA,5,6\nB,7,1\n')).table.names).toEqual(['land', '2019', '2020']);
  });
});

test.each<[string, string, object]>([
  ['one column with decimal commas', 'x\n1,5\n2,25\n', { x: [1.5, 2.25] }],
  ['one column of text', 'x\na;b\nc\nd\n', { x: ['a;b', 'c', 'd'] }],
  ['semicolons inside cells', 'x,y\na;b,1\nc;d,2\n', { x: ['a;b', 'c;d'], y: [1, 2] }],
  ['a header alone', 'x,y\n', { x: [], y: [] }],
  ['a level called total', 'x,y\npartial,1\ntotal,2\n', { x: ['partial', 'total'], y: [1, 2] }],
  ['text beyond ASCII', 'x,y\n😀é,1.5\nü,2\n', { x: ['😀é', 'ü'], y: [1.5, 2] }],
])('reads %s', async (_, text, columns) => {
  expect(await columnsOf(text)).toEqual(columns);
});

test('rows know their lines, across batches and quoted line ends', async () => {
  const text = `sep=,\nx,y\n\n${'1,"a\r\nb"\r\n'.repeat(9000)}${'2,c\n'.repeat(20_000)}`;
  const { places, columns } = await read(text, { name: 'v.csv', chunk: 1001 });
  const lines = places.map((_, row) => (row < 9000 ? 4 + 2 * row : 9004 + row));
  expect(places).toEqual(lines.map((line) => `line ${line} of v.csv`));
  expect(columns.y).toEqual([...Array(9000).fill('a\nb'), ...Array(20_000).fill('c')]);
});

test('a batch stays valid after later ones are read', async () => {
  const table = await openTable(sourceOf(`x\n${Array.from({ length: 30_000 }, (_, i) => i).join('\n')}`));
  const batches = [];
  for await (const batch of table.batches()) batches.push(batch);
  const out = new Float64Array(2 * batches[0].rows + 1);
  expect(batches[0].numbers(0, out, 1, 2)).toBe(-1);
  expect([...out.subarray(0, 6)]).toEqual([0, 0, 0, 1, 0, 2]);
  expect(Math.max(...batches.map(({ rows }) => rows))).toBeLessThanOrEqual(4096);
});

test('any text in quotes comes back', async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'ab,;" \né') }).map((text) => `x${text}x`);
  const rows = fc.array(fc.tuple(fc.nat(), cell), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(rows, fc.integer({ min: 1, max: 50 }), async (records, chunk) => {
      const lines = records.map(([n, text]) => `${n},"${text.replaceAll('"', '""')}"`);
      const columns = await columnsOf(['n,text', ...lines].join('\r\n'), { chunk });
      expect(columns).toEqual({ n: records.map(([n]) => n), text: records.map(([, text]) => text) });
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each<[string, string, RegExp]>([
  ['a short row', `${PLAIN}70,1\n`, /^BAD_FILE: Line 5 of data has 2 cells where there are 3 columns/],
  ['a long row', `${PLAIN}70,1,5,m\n`, /^BAD_FILE: Line 5 of data has 4 cells/],
  ['a short first row', `age,ldl,sex\n70\n${ROWS}`, /^BAD_FILE: Line 2 of data has 1 cell /],
  [
    'an open quote',
    `${PLAIN}70,1,"m\n71,2,f\n`,
    /^BAD_FILE: Line 5 of data has a quote that is never closed/,
  ],
  ['a stray quote', `${PLAIN}70,1,"m"f\n`, /^BAD_FILE: Line 5 of data has a quoted cell with a stray quote/],
  ['a late value with no name', `a,,b\n${'1,,2\n'.repeat(300)}1,9,2`, /Line 302 of data has "9" in column 2/],
  ['nothing', ' \n', /^BAD_FILE: data is empty/],
])('refuses %s', async (_, text, message) => {
  expect(await refusal(text)).toMatch(message);
});
