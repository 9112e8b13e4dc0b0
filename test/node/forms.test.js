// One simulated table, saved in the ways that people save it.
import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { strToU8, zipSync } from 'fflate';
import { beforeAll, describe, expect, test } from 'vitest';
import { fit, openTable, readRows } from '../../src/index.ts';
import { openFile } from '../../src/node.ts';
import { patients, toCsv } from '../support/data.js';
import { range } from '../support/plain.js';
import { scratchFolder } from '../support/process.js';
import { expectRejection } from '../support/refusal.js';

const at = scratchFolder();
const OPTIONS = { target: 'died', hidden: 10, gamma: 10, calibration: 'none' };
const rows = patients(60).map(({ age, marker, stage, died }, i) => ({
  cost: Math.round(age * 2000) / 100,
  marker: i % 9 === 4 ? null : Number(marker.toFixed(2)),
  seen: new Date(Date.UTC(2023, 0, 1 + 7 * i)),
  zip: ['02139', '10001', '00501'][i % 3],
  smoker: i % 4 === 0,
  stage,
  died,
}));
const names = Object.keys(rows[0]);
const iso = (date) => date.toISOString().slice(0, 10);
const serial = (date) => date / 86_400_000 + 25_569;
const written = (write) => rows.map((row) => Object.values(row).map(write));
const plain = (cell) => (cell instanceof Date ? iso(cell) : cell);
const lines = (table, separator, end = '\n') => table.map((cells) => cells.join(separator) + end).join('');

function german(cell) {
  if (cell instanceof Date) return iso(cell).split('-').reverse().join('.');
  return typeof cell === 'number' ? cell.toLocaleString('de-DE') : (cell ?? 'NA');
}

function workbook(table) {
  const cell = (value, ref) => {
    if (value === null) return '';
    if (value instanceof Date) return `<c r="${ref}" s="1"><v>${serial(value)}</v></c>`;
    if (typeof value === 'string') return `<c r="${ref}" t="inlineStr"><is><t>${value}</t></is></c>`;
    return `<c r="${ref}"${typeof value === 'boolean' ? ' t="b"' : ''}><v>${+value}</v></c>`;
  };
  const row = (cells, i) =>
    `<row r="${i + 1}">${cells.map((value, j) => cell(value, 'ABCDEFG'[j] + (i + 1))).join('')}</row>`;
  const relations = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const parts = {
    'xl/workbook.xml': `<workbook xmlns:r="${relations}"><sheets><sheet name="Data" sheetId="1" r:id="a"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships><Relationship Id="a" Type="${relations}/worksheet" Target="worksheets/sheet1.xml"/><Relationship Id="b" Type="${relations}/styles" Target="styles.xml"/></Relationships>`,
    'xl/styles.xml': '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
    'xl/worksheets/sheet1.xml': `<worksheet><sheetData>${table.map(row).join('')}</sheetData></worksheet>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])));
}

const csv = lines([names, ...written(plain)], ',');
const FORMS = {
  'clean.csv': csv,
  'packed.csv.gz': gzipSync(csv),
  'german.csv': `\ufeffKohorte 2\r\n\r\n${lines([names.map((name) => ` ${name.toUpperCase()}`), ...written(german)], ';', ';;\r\n')}`,
  'pandas.tsv': lines(
    [['', ...names], ...written(plain).map((cells, i) => [i, ...cells.with(4, cells[4] ? 'True' : 'False')])],
    '\t',
  ),
  'records.jsonl': rows
    .map((row) => JSON.stringify(row, (_, value) => value ?? undefined))
    .reduce((text, line) => `${text}${line}\n`, ''),
  'records.json': JSON.stringify(rows),
  'sheet.xlsx': workbook([['Cohort 2'], [], names, ...written((cell) => cell)]),
  'weka.arff': `@relation r\n@attribute cost numeric\n@attribute marker numeric\n@attribute seen date yyyy-MM-dd\n@attribute zip string\n@attribute smoker {false,true}\n@attribute stage {I,II,III}\n@attribute died {no,yes}\n@data\n${lines(
    written((cell) => plain(cell) ?? '?'),
    ',',
  )}`,
};

let model;
beforeAll(async () => {
  model = await fit(rows, OPTIONS);
  for (const [name, content] of Object.entries(FORMS)) writeFileSync(at(name), content);
});

test.each(Object.keys(FORMS))(
  'a model trained from %s gives every form the scores of the rows themselves',
  async (name) => {
    const trained = await fit(await openFile(at(name)), OPTIONS);
    const expected = model.probabilitiesBatch(rows);
    expect(new Set(expected).size).toBeGreaterThan(100);
    for (const other of Object.keys(FORMS))
      expect(trained.probabilitiesBatch(await readRows(trained, await openFile(at(other)))), other).toEqual(
        expected,
      );
  },
);

async function read(content, options) {
  const warnings = [];
  const onWarning = (warning) => warnings.push(warning);
  const found = await readRows(model, await openTable(content, { onWarning }), { ...options, onWarning });
  return { found, warnings, codes: warnings.map(({ code }) => code) };
}

describe('openTable', () => {
  test('takes text, bytes, a buffer and a Blob', async () => {
    const bytes = new TextEncoder().encode(`  ${csv}`).subarray(2);
    for (const content of [csv, bytes, bytes.slice().buffer, new Blob([FORMS['sheet.xlsx']])])
      expect(model.probabilitiesBatch((await read(content)).found)).toEqual(model.probabilitiesBatch(rows));
  });

  test('names a File in its messages, and refuses a wrong call', async () => {
    await expectRejection(
      read(new File([csv.replace('\n', '\nx')], 'new.csv')),
      'BAD_VALUE',
      /"cost" on line 2 of new\.csv/,
    );
    await expectRejection(openTable('data/visits.csv'), 'BAD_OPTION', /content, not its name/);
    await expectRejection(openTable(undefined), 'BAD_OPTION', /a File, a Blob/);
    await expectRejection(openTable(csv, { shet: 1 }), 'BAD_OPTION', /Did you mean "sheet"/);
    await expectRejection(readRows(model, rows), 'BAD_DATA', /openTable/);
  });
});

describe('rows to predict', () => {
  const [header, first, second] = csv.split('\n');

  test('a row of empty cells is one, but not a blank line, the header again, or what trails the last record', async () => {
    const { found, codes } = await read(
      [header, ',,,,,,', first, '', header, ',,,,,,', second, ',,,,,,'].join('\n'),
      { keep: ['died'] },
    );
    expect(found.map(({ cost, died }) => [cost, died])).toEqual([
      [null, null],
      [rows[0].cost, rows[0].died],
      [null, null],
      [rows[1].cost, rows[1].died],
    ]);
    expect(codes).toEqual(expect.arrayContaining(['blank-row', 'repeated-header', 'blank-end']));
  });

  test('a blank line is one in a file of one column, however long the run', async () => {
    const narrow = await fit(rows, { ...OPTIONS, features: ['cost'] });
    const cells = [1, null, 2, ...range(70_000).map(() => null), 3];
    const found = await readRows(narrow, await openTable(`cost\n${cells.join('\n')}\n\n`));
    expect(found.map(({ cost }) => cost)).toEqual(cells);
  });

  test("Excel's serial numbers for dates are warned of, once", async () => {
    const { warnings } = await read(toCsv(rows.map((row) => ({ ...row, seen: serial(row.seen) }))));
    expect(warnings).toMatchObject([
      {
        code: 'out-of-range',
        column: 'seen',
        message: expect.stringMatching(/in 60 rows, farthest on line 61 .*: 45340\. .*serial/),
      },
    ]);
    expect((await read(csv)).warnings).toEqual([]);
  });

  test('one value a little out of range is no news, but one far out is', async () => {
    const codesWith = async (marker) =>
      (
        await read(
          toCsv(rows.with(0, { ...rows[0], marker }).map((row) => ({ ...row, seen: iso(row.seen) }))),
        )
      ).codes;
    const [, high] = model.inputs[1].range;
    expect([await codesWith(high + 0.5), await codesWith(999)]).toEqual([[], ['out-of-range']]);
  });
});

test('an accent is the same in either of its encodings, and a minus may trail', async () => {
  const cities = ['Zürich', 'Zürich'.normalize('NFD'), 'Bern'];
  const table = await openTable(
    toCsv(rows.map(({ died }, i) => ({ city: cities[i % 3], due: i % 2 ? `${i}.5-` : i, died }))),
  );
  const trained = await fit(table, OPTIONS);
  expect(trained.inputs).toMatchObject([{ levels: { length: 2 } }, { range: [-59.5, 58] }]);
  expect([trained.summary.warnings, ...cities.map((city) => trained.check([city, 1]))].flat()).toEqual([]);
});

test('a Date in a categorical column is the level that a file spells in ISO', async () => {
  const waves = rows.map((row, i) => ({ ...row, seen: rows[i % 3].seen }));
  const trained = await fit(waves, { ...OPTIONS, features: ['seen'], categorical: ['seen'] });
  expect(trained.inputs[0].levels).toEqual(['2023-01-01', '2023-01-08', '2023-01-15']);
  expect(trained.check(waves[1])).toEqual([]);
  expect(trained.probabilities(waves[1])).toEqual(trained.probabilities(['2023-01-08']));
  expect(() => trained.predict([{}])).toThrow(/takes a category/);
});

test('a file sorted by class, whose last rows bring a new level, trains as a shuffled one does', async () => {
  const all = patients(24_000).map((row, i) => (i % 100 ? row : { ...row, stage: 'IV', died: 'yes' }));
  const order = ({ died, stage }) => (died === 'yes') + (stage === 'IV');
  const train = async (table) =>
    fit(await openTable(toCsv(table)), { target: 'died', hidden: 40, gamma: 10 });
  const [shuffled, sorted] = [await train(all), await train(all.toSorted((a, b) => order(a) - order(b)))];
  const fresh = patients(2000, 2);
  const loss = (each) =>
    fresh.reduce((sum, row) => sum - Math.log(each.probabilities(row)[+(row.died === 'yes')]), 0) /
    fresh.length;
  expect(Math.abs(loss(sorted) - loss(shuffled))).toBeLessThan(0.015);
  const risk = (stage) => sorted.probabilities({ age: 50, marker: 0, stage })[1];
  expect(risk('IV')).toBeGreaterThan(risk('III') + 0.4);
});
