import { expect, test } from 'vitest';
import { columnsOf, read, refusal } from './support.js';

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
