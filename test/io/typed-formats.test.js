// Parquet and Arrow, against files that pyarrow, pandas and DuckDB wrote: see test/fixtures/typed/write.py.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { tableFromArrays, tableFromIPC } from 'apache-arrow';
import { parquetMetadata } from 'hyparquet';
import { describe, expect, test } from 'vitest';
import { arrowTable, isArrowTable } from '../../src/data/arrow-table.ts';
import { openTable } from '../../src/index.ts';
import { parquetBytes } from '../../src/io/parquet-writer.ts';
import { range } from '../support/plain.js';
import { expectRejection } from '../support/refusal.js';

const fixture = (name) => readFileSync(new URL(`../fixtures/typed/${name}`, import.meta.url));

async function cellsOf(table, name) {
  const cells = [];
  for await (const batch of table.batches()) cells.push(...batch.cells(table.names.indexOf(name)));
  return cells;
}

async function columnsOf(table, names = table.names) {
  const columns = {};
  for (const name of names) columns[name] = await cellsOf(table, name);
  return columns;
}

const MOMENTS = ['2024-02-01T10:30:15', null, '1969-12-31'];
const UUID = '00000000-0000-0000-0000-0000000000ff';
const TYPES = {
  double: [1.5, null, null],
  float: [0.25, -2, null],
  half: [0.5, -1, 2],
  int8: [-128, null, 127],
  uint32: [4294967295, 0, 1],
  int64: ['9007199254740993', -5, null],
  uint64: ['18446744073709551615', 7, null],
  flag: [true, null, false],
  text: ['Zürich', null, '007'],
  level: ['b', null, 'a'],
  money: [0.3, -1234.57, null],
  long_id: ['12345678901234567890123', -1, null],
  fine: [1.1, -0.7, null],
  day: ['2024-02-01', null, '1969-12-31'],
  at_s: MOMENTS,
  at_ms: MOMENTS,
  at_us: MOMENTS,
  at_ns: MOMENTS,
  at_tokyo: MOMENTS,
  at_fraction: ['2024-02-01T10:30:15.123', '1969-12-31T23:59:59.999', null],
  clock: ['08:15:00', '00:00:00', null],
  stay: [1.5, null, 0],
  bytes: ['abc', null, 'd'],
  key: [UUID, null, null],
  nothing: [null, null, null],
  'lab.ldl': [3.5, null, null],
  'lab.unit.name': ['mM', null, null],
  'emb[0]': [1, null, null],
  'emb[1]': [2, null, 0.5],
  'fixed[0]': [1, 3, 5],
  'fixed[1]': [2, 4, 6],
};

describe.each([
  ...['snappy', 'gzip', 'zstd', 'int96'].map((form) => `types-${form}.parquet`),
  'types-lz4.feather',
  'types-zstd.feather',
  'types.arrows',
  'an apache-arrow Table',
])('%s', (name) => {
  const isFile = name.includes('.');
  const open = () => (isFile ? openTable(fixture(name)) : arrowTable(tableFromIPC(fixture('types.arrows'))));

  test('gives the cells of every type', async () => {
    const table = await open();
    expect(table.names.slice(0, Object.keys(TYPES).length)).toEqual(Object.keys(TYPES));
    expect(await columnsOf(table, Object.keys(TYPES))).toEqual(TYPES);
  });

  test('refuses a column that holds no cells only when it is used', async () => {
    const table = await open();
    const ragged = table.names.find((each) => each.startsWith('ragged'));
    const third = isFile ? 'row 3 of the data' : 'row 2';
    await expectRejection(
      cellsOf(table, ragged),
      'BAD_VALUE',
      `"ragged" has a list of length 2 on ${third}, where the lists before it have length 1`,
    );
    await expectRejection(
      cellsOf(table, 'tags'),
      'BAD_VALUE',
      /"tags" holds lists of something other than numbers.*`ignore`/,
    );
    await expectRejection(cellsOf(table, 'pairs'), 'BAD_VALUE', /"pairs" holds values of the type Map/);
    await expectRejection(cellsOf(table, 'image'), 'BAD_VALUE', /"image" holds binary data/);
  });
});

test("reads DuckDB's types", async () => {
  const table = await openTable(fixture('duckdb.parquet'));
  expect(await columnsOf(table, table.names.slice(0, -1))).toEqual({
    id: ['9007199254740993', null],
    dose: [0.3, null],
    cost: [1.25, -1.25],
    level: ['b', null],
    day: ['2024-02-01', Infinity],
    seen: ['2024-02-01T10:00:00', null],
    fine: ['2024-02-01T10:00:00.250', null],
    clock: ['08:15:00', null],
    key: [UUID, null],
    'emb[0]': [1, null],
    'emb[1]': [2, null],
    'lab.ldl': [3, null],
  });
  await expectRejection(cellsOf(table, 'gap'), 'BAD_VALUE', /values of the type INTERVAL/);
});

test('reads across pages and row groups, and a batch stays valid after the next', async () => {
  const table = await openTable(fixture('pages.parquet'));
  const batches = [];
  for await (const batch of table.batches()) batches.unshift(batch);
  expect(batches.length).toBeGreaterThan(2);
  const backwards = (column) =>
    batches
      .map((batch) => batch.cells(column))
      .reverse()
      .flat();
  expect(backwards(0)).toEqual(range(5000).map((i) => (i % 7 ? i : null)));
  expect(backwards(2)).toEqual(range(5000).map((i) => (i % 5 ? i % 4 : null)));
  await expectRejection(cellsOf(table, 'late[0]'), 'BAD_VALUE', /length 1 on row 4990 of the data/);
});

test('a Parquet column is decoded only if it is asked for', async () => {
  const table = await openTable(fixture('brotli.parquet'));
  expect(await cellsOf(table, 'x')).toEqual([1]);
  await expectRejection(cellsOf(table, 'y'), 'BAD_FILE', /"y" of the data is compressed with BROTLI/);
});

test("a stream's dictionary may be replaced", async () => {
  expect(await cellsOf(await openTable(fixture('dictionaries.arrows')), 'level')).toEqual([...'abca']);
});

test.each(['types-snappy.parquet', 'types-lz4.feather'])(
  '%s is read from a Blob, gzip or unaligned bytes',
  async (name) => {
    const bytes = fixture(name);
    for (const content of [new Blob([bytes]), gzipSync(bytes), Uint8Array.of(0, ...bytes).subarray(1)])
      expect(
        await columnsOf(await openTable(content, { missing: ['Zürich', '-128'] }), ['text', 'int8', 'int64']),
      ).toEqual({
        text: [null, null, '007'],
        int8: [null, null, 127],
        int64: TYPES.int64,
      });
  },
);

describe('a damaged file', () => {
  test.each([
    ['cohort.parquet', 'Parquet'],
    ['cohort.feather', 'Arrow'],
    ['types.arrows', 'Arrow'],
  ])('%s is refused wherever it is cut', async (name, format) => {
    const bytes = fixture(name);
    for (let length = 9; length < bytes.length; length += 202) {
      const reading = openTable(bytes.subarray(0, length)).then((table) => cellsOf(table, table.names[0]));
      await expectRejection(reading, 'BAD_FILE', `the data is a damaged or cut-off ${format} file.`);
    }
  });

  test.each([
    ['types.arrows', 1794],
    ['types-lz4.feather', 5098],
    ['types-zstd.feather', 12230],
  ])('%s is refused at once when byte %d makes a length huge', async (name, at) => {
    const bytes = Uint8Array.from(fixture(name));
    bytes[at] = 127;
    await expectRejection(openTable(bytes).then(columnsOf), 'BAD_FILE', /damaged/);
  });

  test('fails the checksum of its page', async () => {
    const bytes = Uint8Array.from(fixture('pages.parquet'));
    bytes[3 + Number(parquetMetadata(bytes).row_groups[0].columns[0].meta_data.total_compressed_size)] ^= 1;
    await expectRejection(
      openTable(bytes).then((table) => cellsOf(table, 'i')),
      'BAD_FILE',
      /damaged/,
    );
  });

  test.each(['cohort.parquet', 'cohort.feather', 'dictionaries.arrows'])(
    '%s is read or refused, whichever byte changes',
    async (name) => {
      const sound = fixture(name);
      const outcomes = new Set();
      for (let at = 8; at < sound.length; at += Math.ceil(sound.length / 150)) {
        const bytes = Uint8Array.from(sound);
        bytes[at] ^= 1 << (at % 8);
        outcomes.add(
          await openTable(bytes)
            .then(columnsOf)
            .then(
              () => 'read',
              ({ name }) => name,
            ),
        );
      }
      expect([...outcomes].sort()).toEqual(['ElrError', 'read']);
    },
  );
});

test('an apache-arrow Table is told from other data, and its text is read as that of objects', async () => {
  const arrow = tableFromArrays({ x: Float64Array.of(1, NaN, 3), code: [' 007', '', '12'] });
  const table = await arrowTable(arrow.slice(0, 2).concat(arrow.slice(2)));
  expect([arrow, table, [], null, { x: [], y: [] }].map(isArrowTable)).toEqual([
    true,
    false,
    false,
    false,
    false,
  ]);
  expect(await columnsOf(table)).toEqual({ x: [1, null, 3], code: ['007', null, '12'] });
  await expectRejection(arrowTable(arrow.slice(0, 0)), 'BAD_DATA', /no rows/);
});

describe('the Parquet writer', () => {
  async function written(names, batches) {
    const parts = [];
    for await (const part of parquetBytes(names, batches)) parts.push(part);
    return Buffer.concat(parts);
  }

  test('writes numbers, text, booleans and missing values', async () => {
    const bytes = await written(
      ['risk', 'id', 'flag', 'mixed', 'blank'],
      [
        [Float64Array.of(0.1, NaN), ['007', null], [true, null], [1, 'é'], [null, null]],
        [Float64Array.of(1e-300), ['x'], [false], [null], [null]],
      ],
    );
    expect(await columnsOf(await openTable(bytes))).toEqual({
      risk: [0.1, null, 1e-300],
      id: ['007', null, 'x'],
      flag: [true, null, false],
      mixed: ['1', 'é', null],
      blank: [null, null, null],
    });
    expect((await openTable(await written(['a', 'b'], []))).names).toEqual(['a', 'b']);
  });

  test('writes a long table in row groups, whose types must agree', async () => {
    const batches = range(3).map((batch) => [range(50_000).map((row) => 50_000 * batch + row)]);
    const bytes = await written(['n'], batches);
    expect(parquetMetadata(bytes).row_groups.map(({ num_rows }) => num_rows)).toEqual([100_000n, 50_000n]);
    expect(await cellsOf(await openTable(bytes), 'n')).toEqual(range(150_000));
    await expectRejection(
      written(['n'], [...batches, [['x']]]),
      'BAD_VALUE',
      /"n" has "x" after many rows of only numbers/,
    );
    await expectRejection(written(['n', 'n'], []), 'BAD_OPTION', /Two columns would be called "n"/);
  });
});
