// Plain files are split and coded as bytes, by kernels. Files in quotes go through the general parser and a Map.
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { calendarNumber } from '../../src/clinical/codes/days.ts';
import { csvOf } from '../../src/clinical/cohort/analysis.ts';
import { buildCohort } from '../../src/clinical/cohort/build.ts';
import { openTable } from '../../src/io/index.ts';
import { sourceOf } from '../io/support.ts';

const IDS = ['1', '01', 'S0000001', 'S00000012', 'a-long-id-of-many-bytes-1', 'a-long-id-of-many-bytes-2'];
const HEAD = ['id', 'date', 'source', 'diagnosis1', 'diagnosis2', 'hcpcs'];
const PATIENTS = [
  ['id', 'birth_date', 'death_date', 'last_seen'],
  ...IDS.map((id) => [id, '19300101', '', '20121231']),
];
const REGISTRY = [['id', 'diagnosis_date'], ...IDS.map((id) => [id, '20100101'])];

const code = fc.constantFrom('4280', '428.0', ' 4280', '25000', 'v451', '496', '185', '42', '', 'NA');
const claim = fc.tuple(
  fc.constantFrom(...IDS, ' 1', 'stranger', 'a-long-id-of-many-bytes-3'),
  fc.constantFrom('20090105', '2009-06-01', '2009-12-31 10:00', '20080101', '20100201', ''),
  fc.constantFrom('carrier', 'outpatient', 'carrier', 'IP'),
  code,
  code,
  fc.constantFrom('', '55845', '99213'),
);
/** Rows that end the plain route, that are skipped, or that are refused. */
const oddRow = fc.constantFrom(
  ['é', '20090105', 'carrier', '4280', '', ''],
  ['"1"', '20090105', 'IP', '"5849"', '', ''],
  ['01', '20090105', 'IP', '5849', '', '\r'],
  ['x'.repeat(140_000), '20090105', 'IP', '', '', ''],
  [''],
  HEAD,
  ['1', '20091301', 'carrier', '4280', '', ''],
  ['', '20090105', 'carrier', '4280', '', ''],
  ['1', '20090105'],
);

const plain = (cell) => cell;
const quoted = (cell) => (/["\r]/.test(cell) ? cell : `"${cell}"`);

/** The table and the summary, or the error's message. */
async function outcome(claims, spell, { rule, chunk, end = '' }, library = { buildCohort, openTable }) {
  const file = async (name, rows) => {
    const text = rows.map((row) => row.map(spell).join()).join('\n') + end;
    return { name, table: await library.openTable(sourceOf(text, name, chunk)) };
  };
  try {
    const files = {
      patients: [await file('p.csv', PATIENTS)],
      registry: await file('r.csv', REGISTRY),
      claims: [await file('c.csv', [HEAD, ...claims])],
    };
    const { analysis, summary } = await library.buildCohort(files, { rule });
    return { summary, csv: Buffer.concat([...csvOf(analysis)].map((part) => Buffer.from(part))).toString() };
  } catch (error) {
    if (error.name !== 'ElrError') throw error;
    return error.message;
  }
}

afterEach(() => vi.unstubAllGlobals());

test('plain and quoted files give the same cohort, counts and errors', async () => {
  const settings = fc.record({
    rule: fc.constantFrom('any', 'same-code', 'same-category'),
    chunk: fc.constantFrom(1000, 50_001, 1 << 18),
    end: fc.constantFrom('', '\n'),
  });
  const odd = fc.array(fc.tuple(fc.nat(5000), oddRow), { maxLength: 2 });
  const met = new Set();
  const some = fc.array(claim, { minLength: 5, maxLength: 40, size: 'max' });
  const property = fc.asyncProperty(some, odd, settings, async (few, oddRows, options) => {
    // Enough for several pieces.
    const claims = Array.from({ length: 5000 }, (_, row) => few[row % few.length]);
    for (const [at, row] of oddRows) claims.splice(at, 0, row);
    const fast = await outcome(claims, plain, options);
    expect(fast).toEqual(await outcome(claims, quoted, options));
    met.add(typeof fast);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
  expect(met).toEqual(new Set(['object', 'string']));
});

test('where WebAssembly is forbidden, plain files give the same cohort', async () => {
  const claims = fc.sample(claim, { seed: 1, numRuns: 200 });
  const expected = await outcome(claims, plain, {});
  expect(expected.summary.men).toBe(IDS.length);
  vi.stubGlobal('WebAssembly', undefined);
  vi.resetModules();
  const library = {
    ...(await import('../../src/clinical/cohort/build.ts')),
    ...(await import('../../src/io/index.ts')),
  };
  expect(await outcome(claims, plain, {}, library)).toEqual(expected);
});

test("a day's calendar number is the date that `Date` gives it", () => {
  const property = fc.property(fc.integer({ min: -150_000, max: 150_000 }), (day) => {
    const written = new Date(day * 86_400_000).toISOString().slice(0, 10);
    expect(calendarNumber(day)).toBe(Number(written.replaceAll('-', '')));
  });
  fc.assert(property, { seed: 1, numRuns: 3000, examples: [[11_016], [11_017], [-25_509], [-25_508]] });
});
