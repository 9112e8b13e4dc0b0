import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openFile } from '../../src/api/node.ts';
import { csvOf } from '../../src/clinical/cohort/analysis.ts';
import { buildCohort } from '../../src/clinical/cohort/build.ts';
import { Coder } from '../../src/io/coder.ts';
import { openTable } from '../../src/io/index.ts';
import { projectPath } from '../support/data.js';
import { elr, scratchFolder } from '../support/process.js';
import { expectRejection } from '../support/refusal.js';
import { describeShared, reference, sharedPath } from '../support/shared.js';

const scratch = scratchFolder();
const RULES = { any: 'anyClaim', 'same-code': 'sameCode', 'same-category': 'sameCategory' };

async function file(name, lines) {
  async function* open() {
    yield new TextEncoder().encode(lines.join('\n'));
  }
  return { name, table: await openTable({ name, open }) };
}

const PATIENTS = 'id,birth_date,death_date,enrolled_from,enrolled_to';
const ONE_MAN = {
  patients: [PATIENTS, 'a,1930-01-01,,2000-01-01,2012-12-31'],
  registry: ['id,diagnosis_date', 'a,2010-01-01'],
};
const CLAIMS = 'id,date,source,diagnosis';

async function build(given, options) {
  const { patients, registry, claims } = {
    ...ONE_MAN,
    claims: [CLAIMS, 'a,2009-01-01,carrier,4280'],
    ...given,
  };
  const { analysis, summary } = await buildCohort(
    {
      patients: [await file('p.csv', patients)],
      registry: await file('r.csv', registry),
      claims: [await file('c.csv', claims)],
    },
    options,
  );
  return { analysis, summary, column: (name) => [...analysis.columns.get(name)] };
}

const flagsOf = ({ rows, columns }, prefix = 'elix_') =>
  Array.from({ length: rows }, (_, row) =>
    [...columns].flatMap(([name, values]) =>
      name.startsWith(prefix) && values[row] ? name.slice(prefix.length) : [],
    ),
  );

function datedPatients(load) {
  test.each(Object.keys(RULES))('streamed claims give the flags of the rule %s', async (rule) => {
    const { patients } = load();
    const lines = patients.flatMap(({ id, claims }) =>
      claims.map(({ date, source, code }) => [date, id, source, code].join()),
    );
    const { analysis } = await build(
      {
        patients: [PATIENTS, ...patients.map(({ id }) => `${id},19200101,,19900101,20200101`)],
        registry: ['id,diagnosis_date', ...patients.map(({ id, index }) => `${id},${index}`)],
        claims: ['date,id,source,code', ...lines.sort()],
      },
      { rule },
    );
    expect(flagsOf(analysis)).toEqual(patients.map((patient) => patient[RULES[rule]]));
  });
}

describe("a sample of R's answers", () =>
  datedPatients(() => JSON.parse(readFileSync(projectPath('test/fixtures/comorbidity-dated.json'), 'utf8'))));

describe('the cohort', () => {
  test('a year with no months of enrolment is no follow-up', async () => {
    const years = [12, 12, 0].map((months, k) => `a,1930-01-01,,${2008 + k},${months}`);
    const patients = ['id,birth_date,death_date,year,enrolled_months', ...years];
    const { column } = await build({ patients, registry: ['id,diagnosis_date', 'a,2009-06-01'] });
    expect(column('months')[0]).toBeCloseTo(213 / (365.25 / 12), 3);
  });

  test.each([
    ['2010-01-11', 0],
    ['2010-02-01', 1],
    ['2010-02-20', 1],
  ])('with a death on %s, surgery on 20 February counts as %i', async (death, aggressive) => {
    const patients = [PATIENTS, `a,1930-01-01,${death},2000-01-01,2012-12-31`];
    const { column } = await build({
      patients,
      claims: [`${CLAIMS},hcpcs`, 'a,2010-02-20,carrier,185,55845'],
    });
    expect(column('aggressive')).toEqual([aggressive]);
  });

  test('a registry row with no site is counted, and an undated second tumour excludes him', async () => {
    const patients = [PATIENTS, ...['a', 'b', 'c'].map((id) => `${id},1930-01-01,,2000-01-01,2012-12-31`)];
    const rows = ['a,2010-01-01,185,6', 'a,,185,6', 'b,,185,9', 'b,2010-01-01,185,6', 'c,2010-01-01,,7'];
    const { column, summary } = await build({
      patients,
      registry: ['id,diagnosis_date,site,gleason', ...rows],
    });
    expect(column('id')).toEqual(['a']);
    expect(summary.warnings.slice(0, 2)).toMatchObject([
      { code: 'undated-registry', value: 2 },
      { code: 'siteless-registry', value: 1 },
    ]);
  });

  test('each step removes its man, and a man with no claims keeps his row', async () => {
    const { summary, column } = await build(
      {
        patients: [
          `${PATIENTS},sex,managed_care`,
          'a,1944-01-01,,2009-01-01,2009-06-30,M,no',
          'a,1944-01-01,,2009-07-01,2010-12-31,M,no',
          '007,1930-01-01,2011-01-01,2000-01-01,2010-12-31,M,no',
          'woman,1930-01-01,,2000-01-01,2010-12-31,F,no',
          'well,1930-01-01,,2000-01-01,2010-12-31,M,no',
          'twice,1930-01-01,,2000-01-01,2010-12-31,M,no',
          'young,1944-01-02,,2000-01-01,2010-12-31,M,no',
          'gap,1930-01-01,,2000-01-01,2009-06-29,M,no',
          'gap,1930-01-01,,2009-07-01,2010-12-31,M,no',
          'managed,1930-01-01,,2000-01-01,2010-12-31,M,yes',
          'dead,1930-01-01,2009-12-30,2000-01-01,2010-12-31,M,no',
          'early,1930-01-01,2010-02-01,2000-01-01,2010-12-31,M,no',
        ],
        registry: [
          'id,diagnosis_date',
          ...'a a 007 woman twice young gap managed dead early'.split(' ').map((id) => `${id},2010-01-01`),
          'twice,2010-06-01',
        ],
      },
      { excludeManagedCare: true, landmark: true },
    );
    expect(summary.steps.map(({ removed }) => removed)).toEqual([0, 1, 1, 1, 1, 0, 1, 1, 1, 1]);
    expect(column('id')).toEqual(['a', '007']);
    expect(column('age')).toEqual([66, 80]);
    expect(column('died')).toEqual([0, 1]);
    expect(column('months').map((months) => Math.round((months * 365.25) / 12))).toEqual([
      364 - 92,
      365 - 92,
    ]);
    expect(summary.withoutClaims).toBe(1);
  });

  test('follow-up needs an end, and a later death does not count', async () => {
    const patients = ['id,birth_date,death_date', 'a,1930-01-01,2013-01-01', 'b,1930-01-01,'];
    const given = { patients, registry: [...ONE_MAN.registry, 'b,2010-01-01'] };
    await expectRejection(build(given), 'BAD_OPTION', /"b" ends.*`end`/);
    const { column } = await build(given, { end: '2011-01-01' });
    expect([column('died'), column('months')]).toEqual([
      [0, 0],
      [11.992, 11.992],
    ]);
  });

  test('unknown tumour factors stay unknown', async () => {
    const ids = ['a', 'b', 'c'];
    const patients = [PATIENTS, ...ids.map((id) => `${id},1930-01-01,,2000-01-01,2012-12-31`)];
    const registry = [
      'id,diagnosis_date,stage,psa,gleason',
      'a,20100101,T2,4.5,3+4',
      'b,20100101,Unknown,unknown,99',
      'c,20100101,,0,',
    ];
    await expectRejection(build({ patients, registry }), 'BAD_VALUE', /"gleason" on line 3 of r.csv is "99"/);
    const { column } = await build({ patients, registry }, { layout: { unknown: { gleason: [99] } } });
    expect(['stage', 'psa', 'gleason'].map(column)).toEqual([
      ['T2', 'unknown', 'unknown'],
      [4.5, NaN, 0],
      [7, NaN, NaN],
    ]);
  });

  test.each([
    [['a,2010-04-03,carrier,hcpcs,j9217'], {}, 'hormone'],
    [['a,2010-04-04,carrier,hcpcs,J9217', 'a,2009-12-31,carrier,hcpcs,J9217'], {}, 'none'],
    [['a,2010-03-01,carrier,hcpcs,J9217', 'a,2010-02-01,inpatient,procedure,60.5'], {}, 'surgery'],
    [['a,2010-02-01,inpatient,diagnosis,605'], {}, 'none'],
    [['a,2010-02-01,inpatient,procedure,605'], { paper: true }, 'none'],
    [['a,2010-02-01,carrier,hcpcs,77427', 'a,2010-02-02,carrier,dx,185'], { requireDiagnosis: true }, 'none'],
    [
      ['a,2010-02-01,carrier,hcpcs,77427', 'a,2010-02-01,carrier,dx,185'],
      { requireDiagnosis: true },
      'external-beam',
    ],
    [
      ['a,2010-02-01,carrier,hcpcs,99213'],
      { treatments: [{ treatment: 'own', system: 'hcpcs', code: '99213' }] },
      'own',
    ],
  ])('treatment from %j with %j is %s', async (lines, options, treatment) => {
    const { column } = await build({ claims: ['id,date,source,code_type,code', ...lines] }, options);
    expect([column('treatment'), column('aggressive')]).toEqual([
      [treatment],
      [Number(treatment !== 'none')],
    ]);
  });

  test('wide claims have holes, and a continuation takes the date of its claim', async () => {
    const claims = [
      'who,claim,day,source,dx1,dx2,dx3,admit_dx1',
      'a,1,,inpatient,1960,,,',
      'a,1,03/31/2009,inpatient,,,1629,311',
      'a,2,,inpatient,496,,,',
    ];
    const layout = { claims: { id: 'who', date: 'day', diagnoses: 'dx#' } };
    const { analysis, summary, column } = await build(
      { claims },
      { layout, hierarchy: true, score: 'vanWalraven' },
    );
    expect([flagsOf(analysis), flagsOf(analysis, 'icd_')]).toEqual([[['metacanc']], [['162', '196']]]);
    expect(column('score_vanWalraven')).toEqual([12]);
    expect(summary.claims[0]).toMatchObject({ rows: 3, continued: 1, undated: 1 });
  });

  test.each([
    [[CLAIMS, 'a,40000,carrier,4280'], {}, 'BAD_VALUE', /"date" on line 2 of c.csv is "40000", not a date/],
    [[CLAIMS, 'a,01/02/2009,carrier,4280'], {}, 'BAD_FILE', /`dateOrder/],
    [[CLAIMS, 'a,20090101,home,4280'], {}, 'BAD_VALUE', /"home", not inpatient/],
    [[CLAIMS, 'b,20090101,carrier,4280'], {}, 'BAD_DATA', /No id of c.csv/],
    [[CLAIMS, '8.1E+14,20090101,carrier,4280'], {}, 'BAD_VALUE', /spreadsheet has rounded/],
    [[CLAIMS, 'a,20090101,carrier,I50.9'], {}, 'BAD_DATA', /`system`/],
    [
      ['id,date,source,hcpcs', ...Array(20).fill('a,20100201,carrier,55845.0')],
      {},
      'BAD_DATA',
      /saved as numbers/,
    ],
    [['id,date,source,dx', 'a,20090101,carrier,4280'], {}, 'MISSING_COLUMN', /no column of codes/],
    [
      [CLAIMS, 'a,20090101,carrier,4280'],
      { layout: { claims: { hcpcs: 'cpt#' } } },
      'MISSING_COLUMN',
      /c.csv has no column "cpt#"/,
    ],
    [
      [CLAIMS, 'a,20090101,carrier,4280'],
      { layout: { claims: { dat: 'date' } } },
      'BAD_OPTION',
      /Did you mean "date"/,
    ],
  ])('wrong claims, case %#, are refused', (claims, options, code, message) =>
    expectRejection(build({ claims }, options), code, message),
  );

  test('an id is written as text', async () => {
    const own = (lines) => lines.map((line) => line.replace(/^a,/, '=é+1,'));
    const { analysis } = await build({
      patients: own(ONE_MAN.patients),
      registry: own(ONE_MAN.registry),
      claims: own([CLAIMS, 'a,20090101,inpatient,4280']),
    });
    const written = Buffer.concat([...csvOf(analysis)].map((part) => Buffer.from(part))).toString();
    expect(written).toMatch(
      /^id,.*,aggressive,elix_chf,elix_carit,.*\n'=é\+1,2010-01-01,35.975,0,80,none,0,1,0,/,
    );
  });
});

test('a coder tells cells apart exactly as their texts differ', () => {
  const cell = fc.string({ unit: fc.constantFrom('a', '1'), maxLength: 4 });
  const cells = fc.array(fc.tuple(fc.constantFrom('', 'abcdefg', 'abcdefghijk'), cell), {
    minLength: 1,
    maxLength: 60,
  });
  const many = Array.from({ length: 6000 }, (_, at) => ['a long id ', String(at % 2500)]);
  const property = fc.asyncProperty(cells, async (parts) => {
    const texts = parts.map((part) => part.join(''));
    const { table } = await file('t.csv', ['n,text', ...texts.map((text, at) => `${at},${text}`)]);
    const seen = [];
    const coder = new Coder((value) => seen.push(value ?? '') - 1);
    const read = [];
    for await (const batch of table.batches()) read.push(...coder.read(batch, 1));
    expect(read.map((number) => seen[number])).toEqual(texts);
    expect(seen).toEqual([...new Set(texts)]);
  });
  return fc.assert(property, { seed: 1, numRuns: 30, examples: [[many]] });
});

describeShared('the synthetic Medicare extract', () => {
  datedPatients(() => reference('comorbidity-dated'));
  const path = (name) => sharedPath(`claims/${name}`);
  const SOURCES = { inpatient: 'inpatient.csv', outpatient: 'outpatient.csv', carrier: 'carrier.csv.gz' };

  test('the command gives its known counts, and the study refuses a cohort in which nobody dies', () => {
    const patients = [2008, 2009, 2010].map((year) => path(`beneficiary-${year}.csv`));
    const claims = Object.entries(SOURCES).flatMap(([source, name]) => [`--${source}`, path(name)]);
    const { stdout } = elr([
      'cohort',
      '--preset',
      'synpuf',
      '--patients',
      ...patients,
      ...claims,
      '--out',
      scratch('cohort.csv'),
      '--json',
    ]);
    const { steps, unknownCodes, claims: counts } = JSON.parse(stdout);
    expect(steps.slice(0, 5).map(({ remaining, deaths }) => [remaining, deaths])).toEqual([
      [500, 22],
      [243, 12],
      [30, 0],
      [23, 0],
      [16, 0],
    ]);
    expect(unknownCodes.icd9.OTHER).toBe(32);
    expect(counts[1]).toMatchObject({ rows: 3454, continued: 70, undated: 1 });
    const { status, stderr } = elr(['study', 'prostate', scratch('cohort.csv')]);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/error: Nobody dies during follow-up/)]);
  });

  test("its claims of 2009 give R's flags", async () => {
    const { patients } = reference('comorbidity-synpuf');
    const files = {
      patients: [
        await file('p.csv', [
          'DESYNPUF_ID,BENE_BIRTH_DT,BENE_DEATH_DT',
          ...patients.map(({ id }) => `${id},19200101,`),
        ]),
      ],
      registry: await file('r.csv', ['id,diagnosis_date', ...patients.map(({ id }) => `${id},20100101`)]),
      claims: await Promise.all(
        Object.entries(SOURCES).map(async ([source, name]) => ({
          name,
          table: await openFile(path(name)),
          inpatient: source === 'inpatient',
        })),
      ),
    };
    for (const [rule, field] of Object.entries(RULES)) {
      const { analysis, summary } = await buildCohort(files, {
        preset: 'synpuf',
        layout: { claims: { claim: null } },
        end: '2010-12-31',
        rule,
      });
      expect(flagsOf(analysis)).toEqual(patients.map((patient) => patient[field]));
      expect(summary.withoutClaims).toBe(76);
    }
  });
});

test('the command writes nothing when a file is wrong', () => {
  writeFileSync(scratch('p.csv'), ONE_MAN.patients.join('\n'));
  const { status, stderr } = elr([
    'cohort',
    '--patients',
    scratch('p.csv'),
    '--carrier',
    scratch('p.csv'),
    '--out',
    scratch('no.csv'),
  ]);
  expect([status, stderr, existsSync(scratch('no.csv'))]).toEqual([
    1,
    expect.stringMatching(/p.csv has no column "date"/),
    false,
  ]);
});
