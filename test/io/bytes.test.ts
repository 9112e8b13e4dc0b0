import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { openTable, type ReadOptions } from '../../src/io/index.js';
import { columnsOf, refusal } from './support.js';

const TEXT = 'city,n\nZürich,1\n';
const COLUMNS = { city: ['Zürich'], n: [1] };

test('other encodings are read only when named', async () => {
  const western = Buffer.from('city,n\nZ\xfcrich \x80,1\n', 'latin1');
  expect(await refusal(western)).toMatch(/^BAD_FILE: data is not utf-8 text.*`encoding`/);
  expect((await columnsOf(western, { encoding: 'windows-1252' })).city).toEqual(['Zürich €']);
  const wide = Buffer.from(`\ufeff${TEXT}`, 'utf16le');
  expect(await refusal(wide)).toMatch(/`encoding`/);
  expect(await refusal(Buffer.from('a,b\n1,2', 'utf16le'))).toMatch(/`encoding`/);
  expect(await columnsOf(wide, { encoding: 'utf-16le', chunk: 3 })).toEqual(COLUMNS);
});

test('gzip is unpacked, in one part or several', async () => {
  expect(await columnsOf(gzipSync(TEXT), { chunk: 1 })).toEqual(COLUMNS);
  expect(await columnsOf(Buffer.concat([gzipSync('{"a":1}\n'), gzipSync('{"a":2}\n')]))).toEqual({
    a: [1, 2],
  });
  expect(await refusal(gzipSync(TEXT).subarray(0, -6))).toMatch(
    /^BAD_FILE: data is a damaged or cut-off gzip/,
  );
});

test.each([1, 7, 1 << 16])('zeros between gzip members lose no rows, in chunks of %d', async (chunk) => {
  const padded = ['a\n1\n', '2\n', '3\n'].flatMap((text, i) => [gzipSync(text), Buffer.alloc(1 + 200 * i)]);
  expect(await columnsOf(Buffer.concat(padded), { chunk })).toEqual({ a: [1, 2, 3] });
  expect(await refusal(Buffer.concat([...padded, Buffer.from('4\n5\n')]), { chunk })).toMatch(/damaged/);
});

test('a fault of the source comes through gzip as it is', async () => {
  const fault = new Error('unplugged');
  async function* open(): AsyncGenerator<Uint8Array> {
    yield gzipSync(TEXT).subarray(0, 20);
    throw fault;
  }
  await expect(openTable({ name: 'data', open })).rejects.toBe(fault);
});

test('other kinds of file are named', async () => {
  expect(await refusal(Buffer.from('d0cf11e0a1b11ae1', 'hex'))).toMatch(/is an old Excel file/);
  expect(await refusal('<!DOCTYPE html>\n<p>Not found')).toMatch(/is a web page/);
});

test.each<[object, string]>([
  [{ encoding: 'ansi' }, '`encoding` takes'],
  [{ delimiter: '::' }, '`delimiter` must be'],
  [{ decimal: 'comma' }, '`decimal` must be'],
  [{ headerLine: -1 }, '`headerLine` must be'],
  [{ missing: 'x' }, '`missing` must be'],
  [{ dateOrder: 'us' }, '`dateOrder` must be'],
])('refuses the option %j', async (options, flag) => {
  expect(await refusal(TEXT, options as ReadOptions)).toMatch(`BAD_OPTION: ${flag}`);
});

test.each<[string, () => string | Uint8Array, RegExp]>([
  ['columns', () => 'a,'.repeat(100_001), /Line 1 of data has more than 100,000 columns/],
  ['a cell', () => `a,b\n1,${'x'.repeat(1_000_001)}`, /Line 2 of data has a cell of more than 1,000,000/],
  ['a line', () => `a,b\n${'x'.repeat(16_000_001)}`, /Line 2 of data has a length of more than 16,000,000/],
  [
    'an open quote',
    () => `a,b\n1,"${`${'x'.repeat(999)}\n`.repeat(17_000)}`,
    /Line 2 of data has a quote that/,
  ],
  ['JSON nesting', () => '{"a":'.repeat(65), /Line 1 of data is nested more than 64 deep/],
  [
    'gzip',
    () => Buffer.concat([gzipSync('a\n'), ...Array(40).fill(gzipSync(`${' '.repeat(9999)}\n`.repeat(100)))]),
    /data unpacks to more than 32,000,000 bytes/,
  ],
])('limits %s', async (_, content, message) => {
  const found = await refusal(content());
  expect(found).toMatch(/^LIMIT/);
  expect(found).toMatch(message);
});
