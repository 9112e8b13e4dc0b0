import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openTable } from '../../src/io/index.js';
import { columnsOf, read, refusal, sourceOf } from './support.js';

const CLEAN = { site: ['007', '042'], ldl: [3.5, null] };

test.each([
  ['lines', '{"site":"007","ldl":3.5}\r\n\r\n{"site":"042","ldl":null}'],
  ['an array', '[\n  {\n "site": "007",\n "ldl": "3.5"\n },\n  {"site": "042"}\n]\n'],
  ["Python's NaN", '{"site":"007","ldl":3.5}\n{"ldl": NaN, " site ":"042"}\n'],
  ['a wrapper', '{"count":2,"rows":[{"site":"007","ldl":3.5},{"site":"042","ldl":"NA"}]}'],
  ['columns', '{"site":["007","042"],"ldl":[3.5,null]}'],
  ["pandas' default", '{"site":{"0":"007","1":"042"},"ldl":{"0":3.5,"1":null}}'],
  ["pandas' split", '{"columns":["site","ldl"],"index":[0,1],"data":[["007",3.5],["042",null]]}'],
  ["pandas' index", '{"0":{"site":"007","ldl":3.5},"1":{"site":"042","ldl":null}}'],
  ['arrays under a header', '[["site","ldl"],["007",3.5],["042",null]]'],
  ['lines of arrays', '["site","ldl"]\n["007",3.5]\n["042",null]'],
])('reads %s', async (_, text) => {
  for (const chunk of [1, 1000]) expect(await columnsOf(text, { chunk })).toEqual(CLEAN);
});

test('nested objects become columns, and arrays text', async () => {
  const text = '{"lab":{"ldl":3},"tags":["a"],"ok":true,"s":"}\\"\\\\"}\n{"lab":null,"ok":false}';
  expect(await columnsOf(text)).toEqual({
    'lab.ldl': [3, null],
    tags: ['["a"]', null],
    ok: [true, false],
    s: ['}"\\', null],
  });
});

test('a key that comes late is a column, and so is __proto__', async () => {
  const { table, columns, places } = await read(`${'{"a":1}\n'.repeat(20_000)}\n{"__proto__":2}`);
  expect(table.names).toEqual(['a', '__proto__']);
  expect(Object.values(columns).map((cells) => cells.at(-1))).toEqual([null, 2]);
  expect(places.at(-1)).toBe('line 20002 of data');
});

test('a long identifier keeps its digits', async () => {
  const { table } = await read('{"id":12345678901234567891,"note":"x:1234567890123456789"}');
  const cells = [];
  for await (const batch of table.batches()) cells.push(...batch.cells(0), ...batch.cells(1));
  expect(cells).toEqual(['12345678901234567891', 'x:1234567890123456789']);
});

test.each<[string, RegExp]>([
  ['{"a":1}\n{"a":}', /^BAD_FILE: Line 2 of data starts a record that is not valid JSON/],
  ['{"a":1}\n{"a":2', /^BAD_FILE: Line 2 of data starts a record that is never closed/],
  ['[{"a":1},', /^BAD_FILE: Line 1 of data ends before the "]"/],
  ['[{"a":1},2]', /^BAD_FILE: Line 1 of data has "2" where a record should start/],
  ['[{"a":1},[2]]', /^BAD_FILE: Record 2 of data is not an object/],
  ['{"a":[1,2],"b":[1]}', /^BAD_FILE: data has columns of different lengths/],
  ['{"a":[{"x":1}],"b":[{"x":2}]}', /^BAD_FILE: data holds several lists of records: "a", "b"/],
  ['[]', /^BAD_FILE: data is empty/],
])('refuses %s', async (text, message) => {
  expect(await refusal(text)).toMatch(message);
});

test.each([
  ['lines', '{"emb":[1,2],"y":"a"}\n{"emb":NaN,"y":"b"}\n{"emb":[NaN,0.5],"y":"NA"}\n'],
  ['columns', '{"emb":[[1,2],null,[null,0.5]],"y":["a","b",null]}'],
  ['arrays under a header', '[["emb","y"],[[1,2],"a"],[null,"b"],[[null,0.5],null]]'],
])('a list of numbers is that many columns, in %s', async (_, text) => {
  expect(await columnsOf(text)).toEqual({
    'emb[0]': [1, null, null],
    'emb[1]': [2, null, 0.5],
    y: ['a', 'b', null],
  });
});

test('an infinite item stays a number of its list', async () => {
  expect(await columnsOf('[{"e":[1,2]},{"e":[3,-Infinity]}]')).toEqual({
    'e[0]': [1, 3],
    'e[1]': [2, -Infinity],
  });
});

test('an empty list is the same text alone as among lists of text', async () => {
  expect((await columnsOf('[{"tags":[]},{"tags":["a"]}]')).tags).toEqual(['[]', '["a"]']);
  expect((await columnsOf('[{"tags":[]}]')).tags).toEqual(['[]']);
});

test('a list of another length is refused with its line, when its column is used', async () => {
  for (const before of [1, 5000]) {
    const text = `${'{"y":1,"emb":[1,2]}\n'.repeat(before)}{"y":2,"emb":[1]}`;
    expect(await refusal(text)).toMatch(
      `BAD_VALUE: Column "emb" has a list of length 1 on line ${before + 1} of data`,
    );
    const labels = [];
    for await (const batch of (await openTable(sourceOf(text))).batches()) labels.push(...batch.cells(0));
    expect(labels.at(-1)).toBe(2);
  }
});

test("pandas' index is left out with a warning, but a column called index is not", async () => {
  const data = '"data":[{"index":0,"x":1},{"index":0,"x":2}]';
  const schema = '"schema":{"fields":[{"name":"index"},{"name":"x"}],"pandas_version":"1.4.0"}';
  for (const text of [`{${schema},${data}}`, '[{"__index_level_0__":0,"x":1}]'])
    expect(await read(text)).toMatchObject({ table: { names: ['x'] }, warnings: ['index-column'] });
  expect((await read(`{${data}}`)).table.names).toEqual(['index', 'x']);
});

test('a new key in each record passes the limit of columns', async () => {
  const text = Array.from({ length: 20_000 }, (_, i) => `{"y":1,"k${i}":1}`).join('\n');
  expect(await refusal(text)).toMatch(/^LIMIT: data has more than 4,000 columns.*"k19999"/);
});

test('a document of too many objects is refused before it fills memory', async () => {
  expect(await refusal(`{"a":[${'[],'.repeat(4_000_000)}[]]}`)).toMatch(
    /^LIMIT: .* more than 4,000,000 objects and arrays/,
  );
});

test('so is an object of too many keys', async () => {
  expect(await refusal(`{"a":{${'"":1,'.repeat(4_000_000)}"":1}}`)).toMatch(
    /^LIMIT: .* 4,000,000 keys in one object/,
  );
});

test('records read the same in every layout, wherever the text is cut', async () => {
  const words = fc.constantFrom(
    'NaN',
    '-Infinity',
    '},{',
    '],[',
    '"',
    '\\',
    'é😀',
    ' ',
    '1234567890123456789',
  );
  const note = fc.array(words).map((parts) => `${parts.join('')}x`.trim());
  const records = fc.array(fc.record({ note, x: fc.option(fc.integer()) }), { minLength: 2 });
  const property = fc.asyncProperty(records, fc.integer({ min: 1, max: 60 }), async (rows, chunk) => {
    const layouts = [
      JSON.stringify(rows),
      JSON.stringify({ rows }, null, 1),
      rows.map((row) => JSON.stringify(row)).join('\n'),
      rows.map((row) => JSON.stringify(row, null, 1)).join(''),
    ];
    for (const text of layouts)
      expect(await columnsOf(text.replaceAll('null', 'NaN'), { chunk })).toEqual({
        note: rows.map((row) => row.note),
        x: rows.map((row) => row.x),
      });
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
