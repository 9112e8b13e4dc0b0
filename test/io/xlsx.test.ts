import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { expect, onTestFinished, test, vi } from 'vitest';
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

const RELATIONS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

/** A workbook of these sheets. Style 1 has the number format `format`, which is a pattern or a built-in id. */
function workbookOf(
  sheets: string[],
  { format = 0 as string | number, properties = '', first = '' } = {},
): Uint8Array {
  const custom = typeof format === 'string';
  const parts: Record<string, string> = {
    'xl/workbook.xml': `<workbook xmlns:r="${RELATIONS}"><workbookPr ${properties}/><sheets>${sheets.map((_, i) => `<sheet name="S${i}" ${i ? '' : first} r:id="r${i}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${sheets.map((_, i) => `<Relationship Id="r${i}" Type="${RELATIONS}/worksheet" Target="/xl/s${i}.xml"/>`).join('')}</Relationships>`,
    'xl/styles.xml': `<styleSheet><numFmts>${custom ? `<numFmt numFmtId="60" formatCode='${format}'/>` : ''}</numFmts><cellXfs><xf/><xf numFmtId="${custom ? 60 : format}"/></cellXfs></styleSheet>`,
    ...Object.fromEntries(
      sheets.map((rows, i) => [`xl/s${i}.xml`, `<worksheet><sheetData>${rows}</sheetData></worksheet>`]),
    ),
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])));
}

const text = (content: string): string => `<c t="inlineStr"><is><t>${content}</t></is></c>`;
/** Rows and cells that state no position. */
const rowsOf = (...rows: string[]): string => rows.map((cells) => `<row>${cells}</row>`).join('');

async function onlyCell(cell: string, settings?: Parameters<typeof workbookOf>[1]): Promise<unknown> {
  const { table } = await read(workbookOf([rowsOf(text('a'), cell)], settings), { headerLine: 1 });
  for await (const batch of table.batches()) return batch.cells(0)[0];
}

test.each<[string | number, string, number, unknown]>([
  [14, '', 45323, '2024-02-01'],
  [14, 'date1904="1"', 43861, '2024-02-01'],
  [14, 'date1904="true"', 43861, '2024-02-01'],
  [14, 'date1904="false"', 45323, '2024-02-01'],
  [14, 'date1904="1"', 0, '1904-01-01'],
  [31, '', 45323, '2024-02-01'],
  ['yyyymmdd', '', 45323, '2024-02-01'],
  ['ddmmmyyyy', '', 45323.25, '2024-02-01T06:00:00'],
  ['[$-F800]dddd\\, mmmm dd', '', 45323, '2024-02-01'],
  ['0.0 "days"', '', 45323, 45323],
  ['[Red]0.00', '', 2.5, 2.5],
  ['[h]:mm', '', 1.5, 1.5],
  [46, '', 0.5, 0.5],
  ['h:mm', '', 0, '00:00:00'],
  ['h:mm', 'date1904="1"', 0.75, '18:00:00'],
  ['mm:ss.0', '', 1.5 / 86_400, '00:00:01.500'],
  [14, '', 1, '1900-01-01'],
  [14, '', 59, '1900-02-28'],
  [14, '', 60, '1900-02-29'],
  [14, '', 61, '1900-03-01'],
])('the format %s in a workbook with [%s] reads %d as %s', async (format, properties, value, cell) => {
  expect(await onlyCell(`<c s="1"><v>${value}</v></c>`, { format, properties })).toBe(cell);
});

test('a date that is stored as text is in UTC, wherever it is read', async () => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await onlyCell('<c t="d"><v>2024-02-01T10:00:00</v></c>')).toBe('2024-02-01T10:00:00');
  expect(await onlyCell('<c t="d"><v>2024-02-01T10:00:00+02:00</v></c>')).toBe('2024-02-01T08:00:00');
});

test('text is unescaped, joined from its runs and read without its phonetic guide', async () => {
  const runs = '<r><t>a&amp;</t></r><r><t>&#128512;_x000A_b</t></r><rPh><t>guide</t></rPh>';
  expect(await onlyCell(`<x:c t="inlineStr"><is>${runs}</is></x:c>`)).toBe('a&😀\nb');
});

test('a formula with no saved value is blank, with a warning that says why', async () => {
  const rows = rowsOf(
    text('a') + text('b'),
    '<c><v>1</v></c><c><f>A2*2</f><v/></c>',
    '<c><v>2</v></c><c><f>A3*2</f><v>4</v></c>',
  );
  expect(await read(workbookOf([rows]))).toMatchObject({
    columns: { a: [1, 2], b: [null, 4] },
    warnings: ['unsaved-formula'],
  });
});

test.each(['hidden', 'veryHidden'])('a %s sheet is read only when it is named', async (state) => {
  const sheets = [1, 2].map((n) => rowsOf(text('a') + text('b'), `<c><v>${n}</v></c>`.repeat(2)));
  const bytes = workbookOf(sheets, { first: `state="${state}"` });
  expect([(await columnsOf(bytes)).a, (await columnsOf(bytes, { sheet: 'S0' })).a]).toEqual([[2], [1]]);
});

test('a changed bit is refused, and never gives other cells', async () => {
  const sound = workbookOf([
    rowsOf(text('a'), ...Array.from({ length: 200 }, (_, i) => `<c><v>${Math.sin(i)}</v></c>`)),
  ]);
  const start = Buffer.from(sound).indexOf('xl/s0.xml') + 100;
  for (let at = start; at < start + 2000; at += 23) {
    const bytes = Uint8Array.from(sound);
    bytes[at] ^= 1 << (at % 8);
    expect(await refusal(bytes)).toMatch(/^BAD_FILE: data is a damaged or cut-off xlsx/);
  }
});

test('a part that unpacks to more than it states is refused', async () => {
  const bytes = Buffer.from(workbookOf([rowsOf(text('a'), '<c><v>1</v></c>') + ' '.repeat(1e6)]));
  bytes.writeUInt32LE(500, bytes.lastIndexOf('xl/s0.xml') - 22);
  expect(await refusal(bytes)).toMatch(/^BAD_FILE: data is a damaged/);
});

test('a long sheet is read', async () => {
  const { table } = await read(workbookOf([rowsOf(text('a')) + rowsOf('<c><v>1</v></c>').repeat(150_000)]));
  let rows = 0;
  for await (const batch of table.batches()) rows += batch.rows;
  expect(rows).toBe(150_000);
});
