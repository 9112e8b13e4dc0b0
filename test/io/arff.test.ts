import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeShared, sharedPath } from '../support/shared.js';
import { columnsOf, read, refusal } from './support.js';

const HEADER = `% Made-up visits
@RELATION 'two words'
@attribute age real % years
@Attribute "the note" string
@attribute seen date "dd/MM/yyyy HH:mm"
@attribute class{well, 'very ill',NA}
@data
`;
const FILE = `${HEADER}63, 'it\\'s 5%, {so}', "01/02/2024 06:00", 'very ill'
% a comment

?\t'?'\t?\tNA, {1}
{1 x, 2 "02/01/1970 00:00"}
`;

test('reads quotes, comments, missing values, dates and sparse rows', async () => {
  const { table, columns, places } = await read(FILE, { chunk: 7 });
  expect(columns).toEqual({
    age: [63, null, 0],
    'the note': ["it's 5%, {so}", '?', 'x'],
    seen: [19754.25, null, 1],
    class: ['very ill', 'NA', 'well'],
  });
  expect(table.declared).toEqual(['number', undefined, 'number', ['well', 'very ill', 'NA']]);
  expect(table.defaultTarget).toBe('class');
  expect(places).toEqual([8, 11, 12].map((line) => `line ${line} of data`));
});

test.each([
  ['', '2024-02-01T12:00:00', 19754.5],
  ['yyyyMMdd', '20240201', 19754],
  ['"MMM d, yy h:mm a"', '"Feb 1, 24 6:00 PM"', 19754.75],
  ['"yyyy-MM-dd HH:mmZ"', '"2024-02-01 01:00+0100"', 19754],
  ['dd/MM/yy', '01/02/35', Date.UTC(2035, 1, 1) / 86_400_000],
  ['dd/MM/yy', '1/2/47', Date.UTC(1947, 1, 1) / 86_400_000],
  ['yyMMdd', '240201', 19754],
  ['hh:mm', '12:30', 1 / 48],
  ['"yyyy-MM-dd HH:mm a"', '"2024-02-01 18:00 PM"', 19754.75],
  ['"EEE MMM dd HH:mm:ss z yyyy"', '"Thu Feb 01 01:00:00 CET 2024"', 19754],
  ['"yyyy-MM-dd HH:mm z"', '"2024-02-01 02:00 GMT+02:00"', 19754],
  ['"d MMM yyyy"', '"1 February 2024"', 19754],
  [`"yyyy-MM-dd'T'HH:mm:ss.SSSXXX"`, '2024-02-01T12:00:00.000Z', 19754.5],
  [`"yyyy-MM-dd'T'HH:mm:ssX"`, '2024-02-01T07:00:00-05', 19754.5],
  [`"yyyy-MM-dd'T'HH:mm'Z'"`, '2024-02-01T12:00Z', 19754.5],
])('reads the date pattern %s', async (pattern, value, days) => {
  expect(await columnsOf(`@relation r\n@attribute d date ${pattern}\n@data\n${value}`)).toEqual({
    d: [days],
  });
});

test('reads escapes as Java does', async () => {
  const text = String.raw`'caf\351 \61\477 a\fb\\351'`;
  expect((await columnsOf(`@relation r\n@attribute s string\n@data\n${text}`)).s).toEqual([
    "café 1'7 a\fb\\351",
  ]);
});

test.each<[string, RegExp]>([
  [`${HEADER}old,x,?,well`, /Line 8 of data has "old" for "age", which takes a number/],
  [`${HEADER}1,x,?,ill`, /"ill" for "class", which takes one of its declared levels/],
  [`${HEADER}1,x,"31/02/2024 00:00",well`, /takes a date written dd\/MM\/yyyy HH:mm/],
  [`${HEADER}1,x,?`, /ends before its value of "class"/],
  [`${HEADER}1,x,?,well,2`, /has "2" where it should end/],
  [`${HEADER}1,'x,?,well`, /quote that is never closed/],
  [`${HEADER}{4 1}`, /has the index "4"/],
  [`${HEADER}1,x,?,well,{2}`, /`weights`/],
  ['@relation r\n@attribute bag relational', /Line 2 of data has the type "relational"/],
  ['@relation r\n@attribute x real', /has no @data line/],
])('refuses bad file %#', async (text, message) => {
  expect(await refusal(text)).toMatch(message);
});

test('any table that is written comes back, dense or sparse', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab,{}%?\'"\\ \n\té') }).map((inner) => `x${inner}x`);
  const quoted = (word: string): string => `'${word.replace(/['\\]/g, '\\$&').replaceAll('\n', '\\n')}'`;
  const number = fc.option(fc.oneof(fc.constant(0), fc.double({ min: 1e-30, max: 1e30, noNaN: true })));
  const rows = fc.array(fc.tuple(number, text, fc.nat(), fc.boolean()), { minLength: 1 });
  const property = fc.asyncProperty(fc.uniqueArray(text, { minLength: 1 }), rows, async (levels, records) => {
    const lines = records.map(([x, note, level, sparse]) => {
      const words = [String(x ?? '?'), quoted(note), quoted(levels[level % levels.length])];
      const pairs = words.flatMap((word, i) =>
        word === '0' || (i === 2 && word === quoted(levels[0])) ? [] : `${i} ${word}`,
      );
      return sparse ? `{${pairs.join(', ')}}` : words.join(',');
    });
    const header = `@relation r\n@attribute x numeric\n@attribute s string\n@attribute c {${levels.map(quoted)}}\n@data\n`;
    expect(await columnsOf(header + lines.join('\n'))).toEqual({
      x: records.map(([x]) => x),
      s: records.map(([, note]) => note),
      c: records.map(([, , level]) => levels[level % levels.length]),
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a damaged file is read or refused, and never crashes', async () => {
  const scrap = fc.oneof(
    fc.constantFrom(...'{}\'"\\%,?\n (', '@data', '@attribute', 'date', 'yyyy', '-1'),
    fc.string(),
  );
  const edits = fc.array(fc.tuple(fc.nat(FILE.length), fc.nat(12), scrap), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(edits, async (changes) => {
    const text = changes.reduce(
      (old, [at, cut, added]) => old.slice(0, at) + added + old.slice(at + cut),
      FILE,
    );
    expect(await refusal(text, { name: 'f.arff' })).toMatch(
      /^(?:accepted$|BAD_FILE: (?:Line \d+ of )?f\.arff )/,
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 3000 });
});

describeShared("Weka's own files", () => {
  test.each(['iris', 'diabetes', 'ionosphere'])('%s equals its CSV', async (name: string) => {
    const columns = (extension: string) => columnsOf(readFileSync(sharedPath(`data/${name}.${extension}`)));
    expect(await columns('arff')).toEqual(await columns('csv'));
  });
});
