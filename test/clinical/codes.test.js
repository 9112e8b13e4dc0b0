import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { CHARLSON_ICD9, CHARLSON_ICD10 } from '../../src/clinical/codes/charlson.ts';
import { expandRanges } from '../../src/clinical/codes/codes.ts';
import { ELIXHAUSER_1998, ELIXHAUSER_ICD9, ELIXHAUSER_ICD10 } from '../../src/clinical/codes/elixhauser.ts';
import { builtInTreatments } from '../../src/clinical/codes/treatments.ts';
import { codeGroups, comorbidities, comorbidityScore, confirmedComorbidities } from '../../src/clinical.ts';
import { projectPath } from '../support/data.js';
import { expectRejection, expectThrow } from '../support/refusal.js';
import { describeShared, reference, sharedPath } from '../support/shared.js';

const ICD9 = { index: 'elixhauser', system: 'icd9' };
const fixture = (name) => JSON.parse(readFileSync(projectPath(`test/fixtures/${name}.json`), 'utf8'));
const text = (path) => readFileSync(sharedPath(path), 'utf8');
const rowsOf = (path) => Papa.parse(text(path), { header: true, skipEmptyLines: true }).data;

function againstR(load) {
  test.each(['icd9', 'icd10'])('categories and scores in %s', (system) => {
    const { patients } = load(`comorbidity-${system}`);
    const ours = patients.map(({ id, codes }) => {
      const of = (index, hierarchy) => comorbidities(codes, { index, system, hierarchy });
      const [elixhauser, charlson] = [of('elixhauser'), of('charlson')];
      return {
        id,
        codes,
        elixhauser,
        elixhauserHierarchy: of('elixhauser', true),
        vanWalraven: comorbidityScore(elixhauser, { index: 'elixhauser' }),
        vanWalravenNoHierarchy: comorbidityScore(elixhauser, { index: 'elixhauser', hierarchy: false }),
        charlson,
        charlsonHierarchy: of('charlson', true),
        charlson1987: comorbidityScore(charlson, { index: 'charlson' }),
        quan2011: comorbidityScore(charlson, { index: 'charlson', weights: 'quan2011' }),
      };
    });
    expect(ours).toEqual(patients);
  });

  test('the three rules of confirmation', () => {
    const { patients } = load('comorbidity-dated');
    const ours = patients.map(({ id, index, claims }) => {
      const by = (rule) => confirmedComorbidities(claims, { ...ICD9, before: index, rule });
      return {
        id,
        index,
        claims,
        anyClaim: by('any'),
        sameCode: by('same-code'),
        sameCategory: by('same-category'),
      };
    });
    expect(ours).toEqual(patients);
  });
}

describe("a sample of R's answers", () => againstR(fixture));

describeShared('the reference tables', () => {
  againstR(reference);

  test.each([
    ['elixhauser', 'elixhauser1998-icd9', ELIXHAUSER_1998],
    ['elixhauser', 'quan2005-icd9', ELIXHAUSER_ICD9],
    ['elixhauser', 'quan2005-icd10', ELIXHAUSER_ICD10],
    ['charlson', 'quan2005-icd9', CHARLSON_ICD9],
    ['charlson', 'quan2005-icd10', CHARLSON_ICD10],
  ])('every prefix of %s, %s', (index, scheme, lists) => {
    const merged = (category) => (lists.hyp ? category.replace(/^hyp(un)?c$/, 'hyp') : category);
    const theirs = rowsOf(`codes/${index}.csv`).filter((row) => row.scheme === scheme);
    const ours = Object.entries(lists).flatMap(([category, ranges]) =>
      expandRanges(ranges).map((prefix) => `${category} ${prefix}`),
    );
    expect(ours.sort()).toEqual(theirs.map(({ category, prefix }) => `${merged(category)} ${prefix}`).sort());
  });

  test('every real code that has a category', () => {
    const rows = rowsOf('reference/comorbidity-icd9-by-code.csv');
    const of = (code, index) => comorbidities([code], { index, system: 'icd9' }).join(' ');
    expect(
      rows.map(({ code }) => ({ code, elixhauser: of(code, 'elixhauser'), charlson: of(code, 'charlson') })),
    ).toEqual(rows);
  });

  test('the treatment codes', () => {
    const listed = (rows) =>
      rows
        .map(({ treatment, system, code }) => `${treatment} ${system.replace('-diagnosis', '')} ${code}`)
        .sort();
    expect(listed(builtInTreatments())).toEqual(listed(rowsOf('codes/prostate-treatment.csv')));
  });

  test.each([
    ['dxref', 'diagnosis', 'icd9'],
    ['prref', 'procedure', 'icd9-procedure'],
  ])("AHRQ's %s file as published", async (published, tidy, system) => {
    const groups = await codeGroups(text(`codes/ahrq-${published}-2015.csv`), { system });
    const theirs = rowsOf(`codes/ccs-icd9-${tidy}.csv`).map(({ code, category }) => `${code} ${category}`);
    expect(
      [...groups]
        .map((entry) => entry.join(' '))
        .sort()
        .join(),
    ).toBe(theirs.sort().join());
  });
});

describe('codes as people write them', () => {
  test('blanks, repeats, dots and codes of two categories', () => {
    expect(comorbidities(['4280', null, ''], ICD9)).toEqual(['chf']);
    expect(comorbidityScore(comorbidities(['4280', '428.0', ' 4280'], ICD9), { index: 'elixhauser' })).toBe(
      7,
    );
    expect(comorbidities(['447.1'], ICD9)).toEqual(['pvd']);
    expect(comorbidities(['i42.6'], { ...ICD9, system: 'icd10' })).toEqual(['chf', 'alcohol']);
    expect(
      comorbidities(['4011', '40210', '185'], { ...ICD9, index: 'elixhauser1998', exclude: ['185'] }),
    ).toEqual(['hyp']);
  });

  test('a dot restores a lost zero, and without one the code is reported', () => {
    const warnings = [];
    const options = { index: 'three-digit', system: 'icd9', onWarning: (warning) => warnings.push(warning) };
    expect(comorbidities(['16.72', '42', '42', 'E849.0'], options)).toEqual(['016', 'E849']);
    expect(warnings).toEqual([
      { code: 'unknown-codes', value: 2, message: expect.stringMatching(/"42" \(2\).*zeros/) },
    ]);
    expect(comorbidities(['42'], ICD9)).toEqual([]);
  });

  test('a table of groups matches exactly', async () => {
    const index = await codeGroups('category;code\n55;276.6\n238;27661\n', { system: 'icd9' });
    const unknown = [];
    const options = { index, system: 'icd9', onWarning: ({ value }) => unknown.push(value) };
    expect(comorbidities(['27661', '2766', '27669'], options)).toEqual(['55', '238']);
    expect(unknown).toEqual([1]);
    const rows = ['1', '2'].map((category) => ({ code: '4280', category }));
    await expectRejection(codeGroups(rows, { system: 'icd9' }), 'BAD_VALUE', /two categories/);
  });

  test('what would be misread is refused', () => {
    expectThrow(() => comorbidities([4280], ICD9), 'BAD_VALUE', /must be text/);
    expectThrow(() => comorbidities(['185'], { index: 'elixhauser' }), 'BAD_OPTION', /needs "system"/);
    expectThrow(
      () => comorbidities([], { index: 'elixhauser1998', system: 'icd10' }),
      'BAD_OPTION',
      /defined for "icd9"/,
    );
    expectThrow(() => comorbidityScore(['4280'], { index: 'charlson' }), 'BAD_VALUE', /not a category/);
    expectThrow(() => comorbidityScore([], { index: 'charlson', weights: 'vanWalraven' }), 'BAD_OPTION');
    const confirm = (claim) => confirmedComorbidities([claim], { ...ICD9, before: '2010-01-01' });
    expectThrow(() => confirm({ source: 'carrier', date: '2009-02-30' }), 'BAD_VALUE', /date of claim 0/);
    expectThrow(() => confirm({ source: 'hospital', date: '2009-02-03' }), 'BAD_VALUE', /source of claim 0/);
  });
});

test('explain gives the claims that set each flag', () => {
  const claims = [
    { source: 'carrier', date: '2009-06-01', code: '4280' },
    { source: 'outpatient', date: '20090501', code: '428.0' },
    { source: 'carrier', date: '2009-05-15', code: '4280' },
    { source: 'inpatient', date: new Date('2009-01-01'), code: '496' },
    { source: 'inpatient', date: '2010-01-01', code: '311' },
  ];
  expect(confirmedComorbidities(claims, { ...ICD9, before: '2010-01-01', explain: true })).toEqual([
    { category: 'chf', claims: [claims[1], claims[0]] },
    { category: 'cpd', claims: [claims[3]] },
  ]);
});
