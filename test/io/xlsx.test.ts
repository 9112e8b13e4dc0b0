import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { columnsOf, read, refusal } from './support.js';

/** Made-up data written by openpyxl: notes, a table that starts at B3, a second table and a chart. */
const workbook = readFileSync(new URL('../fixtures/read/visits.xlsx', import.meta.url));

const withSheet = (rows: string): Uint8Array =>
  zipSync({
    ...unzipSync(workbook),
    'xl/worksheets/sheet2.xml': strToU8(`<worksheet><sheetData>${rows}</sheetData></worksheet>`),
  });

test('a sheet reads as it shows', async () => {
  const { columns, places, warnings } = await read(workbook, { name: 'v.xlsx' });
  expect(columns).toEqual({
    site: ['007', '042', '100'],
    zip: ['02134', '90210', '00501'],
    visit: [19754, -1, 11017],
    seen: [19754.4375, (19756 * 86_400 - 1) / 86_400, null],
    share: [0.125, 0.5, 0],
    smoker: [true, false, true],
    ldl: [3.5, null, 4.25],
    at: ['08:15:00', '17:00:00', null],
  });
  expect(places).toEqual([4, 6, 7].map((row) => `row ${row} of sheet "Visits" of v.xlsx`));
  expect(warnings).toEqual(['several-sheets', 'skipped-title', 'blank-row']);
});

test('`sheet` takes a name or a position', async () => {
  for (const sheet of ['2023', '3', 3])
    expect(await columnsOf(workbook, { sheet })).toEqual({ x: [1], y: ['a'] });
  expect((await read(workbook, { sheet: 'visits' })).places).toHaveLength(3);
  expect(await refusal(workbook, { sheet: 'Labs' })).toMatch(
    /^BAD_OPTION: .*`sheet` takes one of "Notes", "Visits"/,
  );
});

test('refuses what is not a whole workbook', async () => {
  expect(await refusal(workbook.subarray(0, 3000))).toMatch(/^BAD_FILE: data is a damaged or cut-off xlsx/);
  expect(await refusal(zipSync({ 'a.csv': strToU8('a\n1') }))).toMatch(
    /^BAD_FILE: data is a zip archive but not/,
  );
});

test('refuses a small file that would fill memory', async () => {
  expect(await refusal(withSheet('<row r="9000"><c r="XFD9000"><v>1</v></c></row>'))).toMatch(
    /^LIMIT: .* cells/,
  );
  expect(await refusal(withSheet('<row r="9000000000"></row>'))).toMatch(/^LIMIT: .* rows/);
  const large = Buffer.from(zipSync({ 'xl/large.xml': randomBytes(300_000) }));
  // The unpacked size stands 22 bytes before the name in the archive's directory.
  large.writeUInt32LE(2.6e8, large.lastIndexOf('xl/large.xml') - 22);
  expect(await refusal(large)).toMatch(/^LIMIT: .* bytes unpacked/);
});
